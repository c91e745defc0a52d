package accrete

// WithoutRows returns a copy of the model that stores no training rows. It
// predicts, learns and merges, though usually less well. What it has learned still
// says much about those rows, so it is not private: see docs/merge.md.
func (m *Model) WithoutRows() (*Model, error) {
	c, err := m.Clone()
	if err != nil {
		return nil, err
	}
	learner, ok := c.learner.(RowDropper)
	if !ok {
		return nil, invalidSpec("the %s learner cannot drop its rows; share the whole model or none of it", m.kind.Name)
	}
	if err := c.learnPending(); err != nil {
		return nil, err
	}
	learner.DropRows()
	c.tracker.DropOutcomes()
	c.position, c.scratch, c.rowFree = position{}, learnScratch{}, true
	for _, col := range c.schema.columns {
		if col.role != roleEmpty {
			col.profile = nil // it lists the column's first values
		}
		c.schema.categoryBytes -= col.categories.size()
		col.categories.sightings = nil
		c.schema.categoryBytes += col.categories.size()
	}
	return c, nil
}
