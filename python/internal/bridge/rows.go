package bridge

import (
	"errors"
	"fmt"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/drift"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/margins"
	"example.com/accrete/internal/schema"
	"example.com/accrete/table"
	"example.com/accrete/tableio"
)

func learn(c *call, m *accrete.Model) error {
	source, err := c.open(frontend.ReadFor(m, tableio.Options{SkipBlank: !c.Predictions}))
	if err != nil {
		return err
	}
	if b, ok := source.(*block); ok {
		if !c.Predictions {
			c.dropTotals(b)
		}
		if err := c.checkAll(m, *b); err != nil {
			return err
		}
	}
	opts := accrete.LearnOptions{Again: c.Again, KeepOrder: c.KeepOrder}
	opts.Accept, opts.Decimal, opts.DateOrder = c.Query.Accept, c.Query.Decimal, c.Query.DateOrder
	if c.Predictions {
		opts.OnRows = func(_ *accrete.Table, p *accrete.Prediction) error {
			c.attach(answers(p))
			return nil
		}
	}
	rows := m.Rows()
	progress, err := m.LearnFrom(c.ctx, opts, source)
	c.noteDirty(&progress.Findings)
	c.note(progress.Notes()...)
	c.noteGoal(m, rows)
	c.noteFaults(m, frontend.ChangesAfter(m, rows), nil)
	if rows == 0 {
		c.note(m.Summary().Doubts...)
	}
	return err
}

// noteFaults warns of the changes that look like faults. A new class is none, nor is a column that was accepted.
func (c *call) noteFaults(m *accrete.Model, changes []accrete.Change, absent []string) {
	expected := func(change accrete.Change) bool {
		accepted := func(name string) bool { return name == schema.AllColumns || cell.SameName(name, change.Column) }
		if !slices.Contains([]drift.Kind{drift.NewCategories, drift.Rescaled, drift.OutOfRange}, change.Kind) {
			return false
		}
		newClass := change.Kind == drift.NewCategories && change.Column == m.Spec().Target
		return newClass || slices.ContainsFunc(c.Query.Accept, accepted)
	}
	c.note(frontend.Faults(slices.DeleteFunc(changes, expected), absent)...)
}

// dropTotals leaves out a closing row of totals, as the reader of a file does.
func (c *call) dropTotals(b *block) {
	if b.sparse != nil || b.table.Check() != nil || b.table.Len() != b.rows {
		return
	}
	if at := new(margins.Totals).Add(&b.table); at < b.rows {
		b.rows = at
		c.note(fmt.Sprintf("skipped row %d, which holds totals", at))
	}
}

// checkAll finds a fault in a later table before any is learned.
func (c *call) checkAll(m *accrete.Model, rows block) error {
	check := func(t *accrete.Table) error {
		_, err := m.CheckWith(t, accrete.TableOptions{Accept: c.Query.Accept})
		return err
	}
	spelled := &schema.Speller{Source: &rows, Decimal: c.Query.Decimal, DateOrder: c.Query.DateOrder}
	spelled.Ambiguous = func(t *accrete.Table) bool { return errors.Is(check(t), accrete.ErrAmbiguous) }
	return table.Each(c.ctx, spelled, func(t *accrete.Table) error {
		if t.Len() == rows.rows {
			return nil // learning checks it
		}
		return check(t)
	})
}

func predict(c *call, m *accrete.Model) error {
	source, err := c.open(frontend.ReadFor(m, tableio.Options{}))
	if err != nil {
		return err
	}
	var all accrete.Findings
	watcher := new(accrete.Watcher)
	if b, ok := source.(*block); ok && b.rows < drift.LeastRows { // which saves copying what the model knows
		watcher = nil
	}
	err = watcher.PredictFrom(c.ctx, m, c.Query, source, func(t *accrete.Table, p *accrete.Prediction) error {
		if all.Unlike == nil {
			all.Unlike = p.Findings.Unlike
		}
		if len(c.reply.parts) == 0 && !c.Ragged {
			if err := frontend.CheckColumns(m, t, p.Findings.Absent); err != nil {
				return err
			}
			all.Absent = p.Findings.Absent
		}
		if all.DirtyCells += p.Findings.DirtyCells; all.Examples == nil {
			all.Examples = p.Findings.Examples
		}
		c.attach(answers(p))
		return nil
	})
	c.noteDirty(&all)
	if !c.Query.Impute {
		c.noteAbsent(&all)
		c.noteFaults(m, watcher.Conclude(m), all.Absent)
	}
	return err
}

func answers(p *accrete.Prediction) *accrete.Table {
	if p.Imputed != nil {
		return p.Imputed
	}
	return frontend.WithAnomaly(p)
}

func evaluate(c *call, m *accrete.Model) error {
	source, err := c.open(frontend.ReadFor(m, tableio.Options{SkipBlank: true}))
	if err != nil {
		return err
	}
	if b, ok := source.(*block); ok {
		c.dropTotals(b)
	}
	e, err := m.Evaluate(c.ctx, c.Query, source)
	if err != nil {
		return err
	}
	c.noteDirty(&e.Findings)
	c.noteAbsent(&e.Findings)
	c.noteFaults(m, e.Changes, e.Absent)
	if c.Value = e.Metrics; c.Name == "" {
		return nil
	}
	t, err := frontend.Table(e.Tables, c.Name)
	if err == nil {
		c.attach(t)
	}
	return err
}

func forget(c *call, m *accrete.Model) (err error) {
	var sources []accrete.Source
	if len(c.Rows) > 0 {
		source, err := c.open(frontend.ReadFor(m, tableio.Options{SkipBlank: true}))
		if err != nil {
			return err
		}
		sources = append(sources, source)
	}
	c.Value, err = m.Forget(c.ctx, c.Forget, sources...)
	return err
}
