package schema

import (
	"math"
	"strconv"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
)

const (
	// After this many categories, a new one must occur twice to be kept, so that
	// one-off strings do not crowd out those that matter.
	freeCategories = 64
	candidateSlots = 4096

	maxCategories   = 4096 // in one column; further ones count as missing
	longestCategory = 256
	bytesPerName    = 80 // beyond the text itself
)

// A categorySet is the vocabulary of a column that may hold any number of
// distinct strings.
type categorySet struct {
	vocabulary
	candidates []int32 // hashes of names met once; a collision forgets the older
}

// index returns the category of t, or NaN if it has none. With room bytes to
// spare, it may admit a new one.
func (s *categorySet) index(t *term, room int64) float64 {
	if len(t.key) > longestCategory {
		t.text = t.text[:longestCategory/2] + "…" + strconv.FormatUint(cell.Hash(t.text), 16)
		t.key = append(t.key[:0], t.text...)
	}
	i, ok := s.find(t)
	if !ok {
		if room <= 0 || len(s.names) >= maxCategories || len(s.names) >= freeCategories && !s.metBefore(t) {
			return math.NaN()
		}
		i = s.intern(t)
	}
	return float64(i)
}

func (s *categorySet) metBefore(t *term) bool {
	if s.candidates == nil {
		s.candidates = make([]int32, candidateSlots)
	}
	h := cell.Hash(string(t.key))
	slot, mark := &s.candidates[h%candidateSlots], int32(h>>32)|1
	met := *slot == mark
	*slot = mark
	return met
}

func sizeOfName(name string) int64 { return int64(2*len(name) + bytesPerName) }

func (s *categorySet) size() int64 { return s.nameBytes + int64(4*len(s.candidates)) }

func (s *categorySet) code(c *codec.Coder, version int) {
	s.vocabulary.code(c, maxCategories, version)
	c.Int32s(&s.candidates)
	if !c.Decoded() {
		return
	}
	c.Check(len(s.candidates) == 0 || len(s.candidates) == candidateSlots, "candidates")
	if len(s.candidates) == 0 {
		s.candidates = nil
	}
}
