package bridge

import (
	"example.com/accrete"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/tableio"
)

// forecast answers with the table, and with the name of its column of times if they are dates.
func forecast(c *call, m *accrete.Model) error {
	var known []accrete.Source
	if len(c.Rows) > 0 {
		source, err := c.open(frontend.ReadFor(m, tableio.Options{SkipBlank: true}))
		if err != nil {
			return err
		}
		known = append(known, source)
	}
	f, err := m.ForecastFrom(c.ctx, c.Query, known...)
	if err != nil {
		return err
	}
	c.noteDirty(&f.Findings)
	c.note(f.Notes...)
	t := f.Table()
	if c.attach(t); len(f.Times) > 0 && f.Times[0].IsDate() {
		c.Value = t.Columns[min(len(f.SequenceColumn), 1)].Name
	}
	return nil
}
