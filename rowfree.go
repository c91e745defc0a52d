package accrete

import "example.com/accrete/internal/fault"

// WithoutRows returns a copy of the model that stores no training rows, and names no
// category, word or task that fewer than five rows had. It predicts, learns and merges,
// though usually less well. What it has learned still says much about the rows, so it is
// not private: see docs/merge.md.
func (m *Model) WithoutRows() (*Model, error) { return m.WithoutRowsWith(RowFreeOptions{}) }

// RowFreeOptions adjusts [Model.WithoutRowsWith].
type RowFreeOptions struct {
	// KeepRare keeps the names of rare categories and tasks.
	KeepRare bool `json:"keep_rare"`
}

// WithoutRowsWith is [Model.WithoutRows] with options.
func (m *Model) WithoutRowsWith(opts RowFreeOptions) (*Model, error) {
	c, err := m.Clone()
	if err != nil {
		return nil, err
	}
	dropper, ok := c.trainer.Learner.(RowDropper)
	if !ok {
		return nil, fault.Spec("the %s learner cannot drop its rows; share the whole model or none of it", m.kind.Name)
	}
	if err := c.trainer.LearnPending(); err != nil {
		return nil, err
	}
	stored := c.storedRows()
	dropper.DropRows()
	c.resetQuarantine()
	c.trainer.Scores.DropOutcomes()
	c.schema.DropCells()
	c.history.DropRows()
	c.history.Forgotten.Unnumbered = c.trainer.Rows
	c.trainer.Clock.DropTimes()
	if c.entities != nil {
		c.entities.Clear()
	}
	if c.rowFree = true; opts.KeepRare {
		c.trainer.Watch = c.trainer.Watch.WithoutCells()
		return c, nil
	}
	if err := c.schema.WithholdRare(stored); err != nil {
		return nil, err
	}
	c.trainer.Watch = c.trainer.Watch.WithoutCells()
	c.sharing.KeepOnly("task", c.schema.Tasks())
	c.sharing.KeepOnly("column", c.schema.Columns().Columns[0].Text)
	return c.Clone()
}
