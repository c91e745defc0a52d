// Package rows keeps the training rows that experts are fitted from. A forest has one
// [Store], and each of its tasks a [Memory] of references into it.
package rows

import (
	"iter"

	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/codec"
	"example.com/accrete/learner"
)

// An Example is a row with its label. Both goals share one form: a class is that
// output with the value 1, and a number is output 0 with that value.
type Example struct {
	X      []float32
	Terms  []learner.Term
	Value  float64
	Weight float32
	Output int32
}

// A Store holds each row once, for as long as something refers to it.
type Store struct {
	Features *feature.Set

	slots   []Slot
	origins origins // apart, as trees never read them
	free    []int32
	stamps  int32 // rows ever added; it may wrap around
	terms   int   // in all rows
	width   int   // features that every row is known to have; not saved
}

// A Slot holds a row, which may lack the features adopted since it came.
type Slot struct {
	Example
	Stamp   int32 // tells this row from earlier ones in the slot
	refs    int32
	StandIn bool // it was drawn to replace a row
}

// Add copies e into a slot, to which the caller holds one reference.
func (s *Store) Add(e Example) int32 {
	if len(s.free) == 0 {
		s.free, s.slots = append(s.free, int32(len(s.slots))), append(s.slots, Slot{})
		s.origins.basics = append(s.origins.basics, basics{})
	}
	at := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	s.stamps++
	e.X, e.Terms = append(s.slots[at].X[:0], e.X...), append(s.slots[at].Terms[:0], e.Terms...)
	s.terms += len(e.Terms)
	s.slots[at] = Slot{Example: e, Stamp: s.stamps, refs: 1}
	return at
}

// AddUnlabelled is Add for a row that has only inputs.
func (s *Store) AddUnlabelled(x []float32) int32 { return s.Add(Example{X: x, Value: 1, Weight: 1}) }

// At returns a slot, which is valid until the next Add.
func (s *Store) At(at int32) *Slot { return &s.slots[at] }

// Len returns the number of slots, some of which may be free.
func (s *Store) Len() int { return len(s.slots) }

// All yields the slots in use.
func (s *Store) All() iter.Seq[*Slot] {
	return func(yield func(*Slot) bool) {
		for i := range s.slots {
			if s.slots[i].refs > 0 && !yield(&s.slots[i]) {
				return
			}
		}
	}
}

// Retain adds a reference to each row.
func (s *Store) Retain(slots ...int32) {
	for _, at := range slots {
		s.slots[at].refs++
	}
}

// Release gives up a reference to each row.
func (s *Store) Release(slots ...int32) {
	for _, at := range slots {
		if s.slots[at].refs--; s.slots[at].refs == 0 {
			s.vacate(at)
		}
	}
}

func (s *Store) vacate(at int32) {
	row := &s.slots[at]
	s.terms -= len(row.Terms)
	s.SetOrigin(at, Origin{})
	row.Example, row.StandIn = Example{X: row.X[:0], Terms: row.Terms[:0]}, false
	s.free = append(s.free, at)
	if len(s.free) > max(spareSlots, len(s.slots)/spareShare) {
		row.X, row.Terms = nil, nil
	}
}

// Complete gives every row all the features, after which several goroutines may read them.
func (s *Store) Complete() {
	if s.width < len(s.Features.List) {
		for row := range s.All() {
			row.X = s.Features.Complete(row.X)
		}
	}
	s.width = len(s.Features.List)
}

// Size returns roughly how many bytes the store holds.
func (s *Store) Size() int64 {
	cells := int64(len(s.slots)-len(s.free)) * int64(len(s.Features.List))
	return int64(len(s.slots))*slotBytes + 4*cells + learner.TermBytes*int64(s.terms) + s.origins.bytes
}

// RowBytes returns the mean size of a row.
func (s *Store) RowBytes() int {
	uneven := learner.TermBytes*s.terms + int(s.origins.bytes)
	return slotBytes + 4*len(s.Features.List) + uneven/max(len(s.slots)-len(s.free), 1)
}

// Age returns how many rows have been added since the one with this stamp.
func (s *Store) Age(stamp int32) int32 { return s.stamps - stamp }

// Code writes or reads the rows. Reading must go on to each reference, and end with
// [Store.Sweep].
func (s *Store) Code(c *codec.Coder, version int) {
	features := s.Features.List
	c.Int32(&s.stamps)
	codec.Slice(c, &s.slots, func(row *Slot) {
		c.Int32(&row.Stamp)
		c.Bool(&row.StandIn)
		c.Float32s(&row.X)
		c.Finite(&row.Value)
		c.Float32(&row.Weight)
		c.Int32(&row.Output)
		if version > 1 {
			learner.CodeTerms(c, &row.Terms)
		}
		if c.Decoded() {
			s.terms += len(row.Terms)
		}
		c.Check(len(row.X) <= len(features), "row length")
		for j := 0; j < len(row.X) && c.Decoded(); j++ {
			c.Check(features[j].Valid(row.X[j]), "cell")
		}
	})
	codec.Slice(c, &s.free, func(at *int32) { c.Index32(at, 0, len(s.slots)) })
	s.codeOrigins(c, version)
}

// CodeRefs codes references to rows whose outputs are below a limit.
func (s *Store) CodeRefs(c *codec.Coder, refs *[]int32, outputs int) {
	codec.Slice(c, refs, func(at *int32) {
		if c.Index32(at, 0, len(s.slots)); c.Decoded() {
			row := &s.slots[*at]
			c.Check(row.Output >= 0 && int(row.Output) < outputs, "row's class")
			c.Check(row.Weight >= leastWeight/2 && row.Weight < num.Largest, "row's weight")
			row.refs++
		}
	})
}

// Sweep checks the free slots, and frees the rows that only a skipped expert referred to.
func (s *Store) Sweep(c *codec.Coder) {
	listed := make([]bool, len(s.slots))
	for _, at := range s.free {
		c.Check(!listed[at] && s.slots[at].refs == 0, "free list")
		listed[at] = true
	}
	for at := range s.slots {
		if !listed[at] && s.slots[at].refs == 0 {
			s.vacate(int32(at))
		}
	}
}
