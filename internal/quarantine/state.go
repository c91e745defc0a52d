package quarantine

import (
	"fmt"
	"math"
	"slices"

	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/phrase"
)

// Doubts tells the user of any rows that are held.
func (q *Quarantine) Doubts() []string {
	if q == nil || len(q.held) == 0 {
		return nil
	}
	first, last := &q.held[0], &q.held[len(q.held)-1]
	s := &q.tasks[last.Task].span
	return []string{fmt.Sprintf("the model has not learned %s among rows %d to %d, whose %s is far outside the usual "+
		"%.4g to %.4g, such as %.4g; it will if more like them keep coming. If they are wrong, forget them",
		phrase.Counted(len(q.held), "row"), first.Origin.Row, last.Origin.Row, fault.Quote(q.Schema.Declared.Target),
		s.lowest[1], -s.highest[1], first.Label)}
}

// Clone returns a quarantine that goes on as q would.
func (q *Quarantine) Clone() *Quarantine {
	if q == nil {
		return nil
	}
	c := &Quarantine{
		Schema: q.Schema, Budget: q.Budget,
		held: slices.Clone(q.held), tasks: slices.Clone(q.tasks), met: slices.Clone(q.met), groups: slices.Clone(q.groups),
	}
	for i := range c.tasks {
		t := &c.tasks[i]
		t.lowest, t.highest = slices.Clone(t.lowest), slices.Clone(t.highest)
	}
	return c
}

// Size returns roughly how many bytes q holds.
func (q *Quarantine) Size() (size int64) {
	if q == nil {
		return 0
	}
	for i := range q.held {
		size += q.held[i].Size()
	}
	return size + int64(len(q.tasks)*(16*keptExtremes+96))
}

// Code encodes or decodes q.
func (q *Quarantine) Code(c *codec.Coder) {
	inputs := q.Schema.Inputs()
	codec.Slice(c, &q.tasks, func(t *task) {
		t.code(c)
		c.Index(&t.run, 0, math.MaxInt32)
		c.Bool(&t.absurd)
		c.Bool(&t.wasTiny)
		c.Count(&t.calm)
		c.Index(&t.trailing, 0, calmRows+1)
		c.Index(&t.occasions, 0, occasions+1)
		c.Count(&t.sinceLast)
		c.Check(t.run == 0 || t.rows >= leastRows, "run of wild rows")
	})
	codec.Slice(c, &q.met, c.Int)
	codec.Slice(c, &q.groups, func(g *group) {
		c.Index(&g.input, 0, len(inputs))
		c.Int(&g.category)
	})
	q.Schema.CodeRows(c, &q.held)
	for i := 0; i < len(q.held) && c.Decoded(); i++ {
		r := &q.held[i]
		c.Check(r.Task < len(q.tasks) && q.tasks[r.Task].rows >= leastRows && !math.IsNaN(r.Label), "held row")
	}
}
