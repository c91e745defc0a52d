package accrete

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
)

// A vocabulary numbers names in order of first appearance, and keeps the first
// spelling of each.
type vocabulary struct {
	names []string
	byKey map[string]int
}

// appendKey appends the form in which names are compared: 1 and 1.0 are one
// name, and so are TRUE and true, and both encodings of é.
func appendKey(dst []byte, name string) []byte {
	// Longer numbers may differ in digits that a float64 drops.
	const longestNumber = 15
	if name != "" && len(name) <= longestNumber && name[len(name)-1]-'0' <= 9 && strings.IndexByte("0123456789+-.", name[0]) >= 0 {
		if v, _, ok := cell.Number(name, false); ok && !math.IsInf(v, 0) && !strings.ContainsAny(name, "eE ") {
			return cell.AppendNumber(dst, v+0) // adding zero turns -0 into 0
		}
	}
	if strings.EqualFold(name, "true") || strings.EqualFold(name, "false") {
		return strconv.AppendBool(dst, len(name) == len("true"))
	}
	return append(dst, cell.Composed(name)...)
}

// A term is a cell used as a name. Its memory is reused from cell to cell.
type term struct {
	text string // empty if the cell is a number
	key  []byte
}

// read sets t to cell i of c, and reports whether there is anything in it.
func (t *term) read(c *Column, i int) bool {
	if len(c.Numbers) > 0 {
		t.text, t.key = "", cell.AppendNumber(t.key[:0], c.Numbers[i]+0)
		return !math.IsNaN(c.Numbers[i])
	}
	t.text = cell.Trim(c.Cell(i))
	t.key = appendKey(t.key[:0], t.text)
	return !cell.Blank(t.text)
}

// name returns the term as written, in memory of its own.
func (t *term) name() string {
	if t.text == "" {
		return string(t.key)
	}
	return strings.Clone(t.text)
}

func (v *vocabulary) find(t *term) (int, bool) {
	i, ok := v.byKey[string(t.key)]
	return i, ok
}

// intern returns the index of t, adding it if it is new.
func (v *vocabulary) intern(t *term) int {
	if i, ok := v.find(t); ok {
		return i
	}
	if v.byKey == nil {
		v.byKey = map[string]int{}
	}
	v.byKey[string(t.key)] = len(v.names)
	v.names = append(v.names, t.name())
	return len(v.names) - 1
}

func (v *vocabulary) internName(name string) int {
	return v.intern(&term{text: name, key: appendKey(nil, name)})
}

func (v *vocabulary) clone() vocabulary {
	return vocabulary{names: slices.Clone(v.names), byKey: maps.Clone(v.byKey)}
}

func (v *vocabulary) code(c *codec.Coder, limit int) {
	codec.Slice(c, &v.names, c.String)
	c.Check(len(v.names) <= limit, "number of names")
	if c.Decoded() && len(v.names) > 0 {
		v.byKey = make(map[string]int, len(v.names))
		for i, name := range v.names {
			v.byKey[string(appendKey(nil, name))] = i
		}
	}
}

const (
	// After this many categories, a new one must occur twice to be kept, so that
	// one-off strings do not crowd out those that matter.
	freeCategories = 64
	sightingSlots  = 4096

	longestCategory = 256
	bytesPerName    = 80 // beyond the text itself
)

// A categorySet is the vocabulary of a column that may hold any number of
// distinct strings.
type categorySet struct {
	vocabulary
	sightings []int32 // hashes of names met once; a collision forgets the older
	nameBytes int64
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
		s.nameBytes += sizeOfName(s.names[i])
	}
	return float64(i)
}

func (s *categorySet) metBefore(t *term) bool {
	if s.sightings == nil {
		s.sightings = make([]int32, sightingSlots)
	}
	h := cell.Hash(string(t.key))
	slot, mark := &s.sightings[h%sightingSlots], int32(h>>32)|1
	met := *slot == mark
	*slot = mark
	return met
}

func sizeOfName(name string) int64 { return int64(2*len(name) + bytesPerName) }

func (s *categorySet) size() int64 { return s.nameBytes + int64(4*len(s.sightings)) }

func (s *categorySet) code(c *codec.Coder) {
	s.vocabulary.code(c, maxCategories)
	c.Int32s(&s.sightings)
	if !c.Decoded() {
		return
	}
	c.Check(len(s.sightings) == 0 || len(s.sightings) == sightingSlots, "sightings")
	if len(s.sightings) == 0 {
		s.sightings = nil
	}
	for _, name := range s.names {
		s.nameBytes += sizeOfName(name)
	}
}
