package accrete

import "example.com/accrete/internal/fault"

// WithoutRows returns a copy of the model that stores no training rows. It
// predicts, learns and merges, though usually less well. What it has learned still
// says much about those rows, so it is not private: see docs/merge.md.
func (m *Model) WithoutRows() (*Model, error) {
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
	dropper.DropRows()
	c.trainer.Scores.DropOutcomes()
	c.schema.DropCells()
	c.history.DropRows()
	c.history.Forgotten.Unnumbered = c.trainer.Rows
	c.rowFree = true
	return c, nil
}
