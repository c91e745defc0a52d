package onehot

import (
	"cmp"
	"maps"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/codec"
)

const (
	// FreeCategories is how many of a column's categories get a dimension as soon as they are met.
	FreeCategories = 64

	// CommonOneIn is the number of rows in which a later one must occur more than once.
	CommonOneIn = 256
)

// A Tally finds the common ones among the categories that have no dimension, by lossy counting
// (Manku and Motwani 2002). So a column of ids stays narrow, yet a category that comes late is not lost.
type Tally struct{ counts map[Slot]int }

// Advance begins the row of that number.
func (t *Tally) Advance(row int64) {
	if row%CommonOneIn != 0 {
		return
	}
	for s := range t.counts {
		if t.counts[s]--; t.counts[s] == 0 {
			delete(t.counts, s)
		}
	}
}

// Admits counts a row that uses a slot, and reports whether that has earned a dimension. The more
// that its input already holds, the more rows it takes, which keeps out those that recur by chance.
func (t *Tally) Admits(s Slot, held int) bool {
	if crowding := float64(held+1) / FreeCategories; float64(t.counts[s]+1) >= crowding*crowding {
		delete(t.counts, s)
		return true
	}
	if t.counts == nil {
		t.counts = map[Slot]int{}
	}
	t.counts[s]++
	return false
}

// Size returns about how many bytes the tally holds.
func (t *Tally) Size() int64 { return 48 * int64(len(t.counts)) }

// Code saves or reads the tally. It needs the schema only to decode.
func (t *Tally) Code(c *codec.Coder, schema *accrete.Schema) {
	const mostCount = 1 << 20
	slots := slices.SortedFunc(maps.Keys(t.counts), func(a, b Slot) int {
		return cmp.Or(a.Input-b.Input, a.Category-b.Category)
	})
	read := map[Slot]int{}
	codec.Slice(c, &slots, func(s *Slot) {
		count := t.counts[*s]
		s.Code(c, schema)
		c.Index(&count, 1, mostCount)
		read[*s] = count
	})
	if c.Decoded() {
		t.counts = read
	}
}
