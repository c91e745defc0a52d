package entity

import (
	"math"
	"slices"

	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/schema"
)

// Code encodes the store, or decodes into an empty one. It follows the schema.
func (s *Store) Code(c *codec.Coder, to *schema.Schema) {
	c.Version(1)
	c.Count(&s.Dropped)
	codec.Slice(c, &s.layout.columns, func(t *tracked) { c.String(&t.name) })
	if c.Check(len(s.layout.columns) <= mostColumns, "columns with a history"); c.Decoded() && len(to.Inputs()) > 0 {
		s.Fit(to)
	}
	entities := make([]*entity, 0, s.Len())
	for e := s.oldest; e != nil; e = e.newer {
		entities = append(entities, e)
	}
	codec.Slice(c, &entities, func(e **entity) {
		codec.Pointer(c, e, func(e *entity) {
			if e.code(c); c.Decoded() {
				c.Check(s.entities[e.key] == nil && e.suits(len(s.layout.columns), to), "history")
			}
			if c.Decoded() {
				s.insert(e)
			}
		})
	})
}

func (e *entity) code(c *codec.Coder) {
	c.Uint64(&e.key)
	c.Finites((*[]float64)(&e.times))
	c.Count(&e.earlier)
	c.Index(&e.width, 0, mostColumns+2)
	c.Float64s((*[]float64)(&e.values))
	codec.Slice(c, &e.labels, func(l *label) {
		c.Finite(&l.value, &l.wall, &l.due)
		c.Count(&l.row)
	})
	if c.Between(0, math.MaxFloat64, &e.folded); e.folded > 0 {
		c.Finite(&e.foldedDue)
		c.Finites(&e.sums)
	}
}

// suits reports whether a history that has been decoded can be used with a schema.
func (e *entity) suits(columns int, s *schema.Schema) bool {
	classes := len(s.Classes())
	unknown := func(l label) bool { return l.value < 0 || l.value >= float64(classes) }
	return len(e.times) > 0 && slices.IsSorted(e.times) && len(e.labels) <= mostLabels &&
		e.width <= 1+columns && (len(e.values) == 0 || e.width > 0 && len(e.values)%e.width == 0) &&
		(s.Goal.Numeric() || len(e.sums) <= classes && !slices.ContainsFunc(e.labels, unknown))
}
