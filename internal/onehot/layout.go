package onehot

import (
	"iter"
	"math"

	"example.com/accrete"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/linalg"
)

// A Dimension is a [Slot], or a struct that embeds one beside what a learner knows of it.
type Dimension interface{ slot() Slot }

func (s Slot) slot() Slot { return s }

// A Layout gives each slot a place in a vector. A learner adds slots as rows first use
// them, since the schema's order depends on how the stream is cut into tables.
type Layout[D Dimension] struct {
	Dimensions []D
	places     [][]int32 // by Input+1, then Category+1: 1 + the place, or 0 for none
}

// NewLayout returns a layout of the dimensions.
func NewLayout[D Dimension](dimensions []D) (l Layout[D]) {
	for _, d := range dimensions {
		l.Add(d)
	}
	return l
}

// Add appends a dimension, and returns its place.
func (l *Layout[D]) Add(d D) int {
	s := d.slot()
	l.Dimensions, l.places = append(l.Dimensions, d), reaching(l.places, s.Input+1)
	l.places[s.Input+1] = reaching(l.places[s.Input+1], s.Category+1)
	l.places[s.Input+1][s.Category+1] = int32(len(l.Dimensions))
	return len(l.Dimensions) - 1
}

// reaching pads s until it has an element i.
func reaching[T any](s []T, i int) []T { return append(s, make([]T, max(0, i+1-len(s)))...) }

func (l *Layout[D]) placesOf(input int) []int32 {
	if input+1 < len(l.places) {
		return l.places[input+1]
	}
	return nil
}

// Find returns the place of a slot, or None.
func (l *Layout[D]) Find(s Slot) (place int, ok bool) {
	if places := l.placesOf(s.Input); s.Category+1 < len(places) {
		return int(places[s.Category+1]) - 1, places[s.Category+1] > 0
	}
	return None, false
}

// Held returns how many slots of an input the layout has.
func (l *Layout[D]) Held(input int) (count int) {
	for _, place := range l.placesOf(input) {
		count += int(min(place, 1))
	}
	return count
}

// Earned yields the slots that a row of inputs uses, the layout lacks, and the tally admits.
func (l *Layout[D]) Earned(row []float64, inputs []accrete.Input, t *Tally) iter.Seq[Slot] {
	return func(yield func(Slot) bool) {
		for s := range l.Lacking(row, inputs, math.MaxInt32) {
			if t.Admits(s, l.Held(s.Input)) && !yield(s) {
				return
			}
		}
	}
}

// Lacking yields the slots that a row of inputs uses and the layout lacks, among the
// first so many categories of each input.
func (l *Layout[D]) Lacking(row []float64, inputs []accrete.Input, categories int) iter.Seq[Slot] {
	return func(yield func(Slot) bool) {
		for i, v := range row {
			in, s := &inputs[i], Number(i)
			if math.IsNaN(v) || in.Sparse && v == 0 || in.Categorical && v >= float64(categories) {
				continue
			}
			if in.Categorical {
				s.Category = int(v)
			}
			if _, ok := l.Find(s); !ok && !yield(s) {
				return
			}
		}
	}
}

// InSchemaOrder returns the places, sorted by input.
func (l *Layout[D]) InSchemaOrder() []int {
	return linalg.Ranking(linalg.Map(l.Dimensions, func(d D) int { return d.slot().Input }))
}

// Code saves or reads the layout, given how to code one dimension.
func (l *Layout[D]) Code(c *codec.Coder, code func(*D)) {
	dimensions := l.Dimensions
	if codec.Slice(c, &dimensions, code); !c.Decoded() {
		return
	}
	for _, d := range dimensions {
		_, repeated := l.Find(d.slot())
		c.Check(!repeated, "dimension")
		l.Add(d)
	}
}

// None is the place of a slot that has none.
const None = -1

// An Origin says what a slot's value is in the vectors of a layout, which may lack it.
type Origin struct {
	From int  // the place that holds the value, or tells when it is missing, or else None
	Zero bool // the value is zero unless missing: a category never met, or a sparse input
}

// Held reports whether the layout has the slot itself.
func (o Origin) Held() bool { return o.From != None && !o.Zero }

// Read returns the slot's value in a vector of the layout.
func (o Origin) Read(x []float64) float64 {
	switch {
	case o.From != None && (!o.Zero || math.IsNaN(x[o.From])):
		return x[o.From]
	case o.Zero:
		return 0
	}
	return math.NaN()
}

// Origin returns the origin of one of the inputs' slots.
func (l *Layout[D]) Origin(s Slot, inputs []accrete.Input) Origin {
	if place, ok := l.Find(s); ok {
		return Origin{From: place}
	}
	if siblings := l.placesOf(s.Input); len(siblings) > 0 {
		return Origin{From: int(siblings[len(siblings)-1]) - 1, Zero: true}
	}
	return Origin{From: None, Zero: inputs[s.Input].Sparse}
}

// Origins returns the origin of each dimension in the vectors of some others.
func Origins[To, From Dimension](to []To, from []From, inputs []accrete.Input) []Origin {
	old := NewLayout(from)
	return linalg.Map(to, func(d To) Origin { return old.Origin(d.slot(), inputs) })
}

// United returns what a site's dimensions are in the united schema. A category that
// found no room there equals none of its slots.
func United[D Dimension](dimensions []D, site *accrete.Site) []Slot {
	return linalg.Map(dimensions, func(d D) Slot {
		s, _ := d.slot().United(site)
		return s
	})
}
