package schema

import (
	"fmt"
	"math"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
)

// A rarity counts the rows that have had a name, as far as [learner.CommonRows].
type rarity struct {
	rows      int
	uncounted bool // the first release met it, and counted no rows
	withheld  bool // it has been replaced by a placeholder
}

func (r *rarity) add(rows int) { r.rows = min(r.rows+rows, learner.CommonRows) }

func (r *rarity) absorb(other rarity) {
	r.add(other.rows)
	r.uncounted, r.withheld = r.uncounted || other.uncounted, r.withheld || other.withheld
}

func (r *rarity) code(c *codec.Coder, version int) {
	if version == 1 {
		r.uncounted = true
		return
	}
	c.Index(&r.rows, 0, learner.CommonRows+1)
	c.Bool(&r.uncounted)
	c.Bool(&r.withheld)
}

// countNames counts a learned row for its task, its categories and its sparse columns.
func (s *Schema) countNames(x []float64, notes *learner.Notes) {
	if notes.Origin.Again {
		return
	}
	if s.Declared.Task != "" {
		s.tasks.rarities[notes.Task].add(1)
	}
	for _, c := range s.columns {
		if at := c.inputAt[role.Category] - 1; at >= 0 && !math.IsNaN(x[at]) {
			c.categories.rarities[int(x[at])].add(1)
		} else if at := c.inputAt[role.Number] - 1; at >= 0 && s.inputs[at].Sparse && math.Abs(x[at]) > 0 {
			c.rarity.add(1)
		}
	}
}

// eachName visits each name that may be rare, with the column that it belongs to. The name of a
// sparse column is among them, as it is often a word.
func (s *Schema) eachName(visit func(name *string, r *rarity, column string)) {
	declared := len(New(s.Declared).columns)
	for i := range s.tasks.names {
		visit(&s.tasks.names[i], &s.tasks.rarities[i], s.Declared.Task)
	}
	for _, c := range s.columns {
		for i := range c.categories.names {
			visit(&c.categories.names[i], &c.categories.rarities[i], c.name)
		}
		at := c.inputAt[role.Number] - 1
		if at >= 0 && s.inputs[at].Sparse && c.index >= declared && !cell.AllDigits(c.name) {
			visit(&c.name, &c.rarity, c.name)
		}
	}
}

// recount counts the names anew from some rows.
func (s *Schema) recount(rows []Row) {
	s.eachName(func(_ *string, r *rarity, _ string) { r.rows = 0 })
	var block learner.Batch
	for some := range slices.Chunk(rows, s.BlockRows()) {
		s.Fill(&block, some)
		for i := range some {
			s.countNames(block.Row(i), block.Notes(i))
		}
	}
}

// WithholdRare replaces by a placeholder each category, task and sparse column that few rows have
// had. Stored rows, if the learner has any, make up for missing counts. The schema must then be
// encoded and decoded before it is used.
func (s *Schema) WithholdRare(stored []Row) (err error) {
	var counted []int
	placeholders := 0
	s.eachName(func(_ *string, r *rarity, _ string) {
		counted, placeholders = append(counted, r.rows), placeholders+count(r.withheld)
	})
	s.recount(stored)
	s.eachName(func(name *string, r *rarity, column string) {
		if r.rows, counted = max(r.rows, counted[0]), counted[1:]; r.rows == learner.CommonRows || r.withheld {
			return
		}
		if r.uncounted && stored == nil {
			err = fault.Spec("the first release did not count the rows of each name in column %s, so rare ones cannot "+
				"be left out; learn more rows, or share them all (`keep_rare`)", fault.Quote(column))
		}
		placeholders++
		*name, *r = fmt.Sprintf("(rare %d)", placeholders), rarity{withheld: true}
	})
	for i, in := range s.inputs {
		if c := s.named(in.Column); c != nil && c.rarity.withheld { // the index still has its former name
			s.inputs[i].Name, s.inputs[i].Column = c.name, c.name
		}
	}
	revised := func(r Revision) bool { c := s.named(r.Column); return c != nil && c.rarity.withheld }
	s.Revisions.Latest = slices.DeleteFunc(s.Revisions.Latest, revised)
	return err
}
