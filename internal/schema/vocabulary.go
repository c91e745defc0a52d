package schema

import (
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/table"
)

// A vocabulary numbers names in order of first appearance. It takes a spelling that it
// lacks for the name that it resembles, unless a survey has found that the two differ.
type vocabulary struct {
	names    []string
	rarities []rarity // by name
	rivals   []rival
	traits

	// What the latest survey decided: the name to add for a spelling, whatever that resembles.
	spelled map[string]string

	// Derived from names. Where several names have one form, the first holds it.
	exact, folded map[string]int
	values        map[float64]int
	nameBytes     int64
}

// A term is a cell used as a name. Its memory is reused from cell to cell.
type term struct {
	text     string // empty if the cell is a number
	key      []byte
	verbatim bool
}

// read sets t to cell i of c, and reports whether there is anything in it.
func (t *term) read(c *table.Column, i int) bool {
	t.verbatim = c.Verbatim
	if len(c.Numbers) > 0 {
		t.text, t.key = "", cell.AppendNumber(t.key[:0], c.Numbers[i]+0)
		return !math.IsNaN(c.Numbers[i])
	}
	t.text = cell.Composed(cell.Trim(c.Cell(i)))
	t.key = cell.AppendKey(t.key[:0], t.text)
	return !cell.Blank(t.text)
}

// name returns the term as written, in memory of its own.
func (t *term) name() string {
	if t.text == "" {
		return string(t.key)
	}
	return strings.Clone(t.text)
}

func termOf(name string) *term {
	return &term{text: cell.Composed(name), key: cell.AppendKey(nil, name)}
}

// read is that of a term, for a column whose names are v's.
func (v *vocabulary) read(t *term, c *table.Column, i int) bool {
	return t.read(c, i) || v.regions && t.text == northAmerica
}

func (v *vocabulary) findExact(t *term) (i int, ok bool) {
	if t.text == "" {
		i, ok = v.exact[string(t.key)]
	} else {
		i, ok = v.exact[t.text]
	}
	return i, ok
}

// find returns the index of the name that t stands for.
func (v *vocabulary) find(t *term) (int, bool) {
	if i, ok := v.findExact(t); ok || t.verbatim {
		return i, ok
	}
	if name, ok := v.spelled[t.text]; ok {
		i, ok := v.exact[name]
		return i, ok
	}
	if t.text == "" {
		return v.resembling(string(t.key), true)
	}
	return v.resembling(t.text, false)
}

// resembling returns the first name of which text may be another spelling. A cell
// that came as a number has lost its spelling, so it matches even a code by value.
func (v *vocabulary) resembling(text string, number bool) (int, bool) {
	folded := cell.Fold(text)
	if i, ok := v.folded[cell.Spaced(folded)]; ok {
		return i, true
	}
	if value, ok := cell.NameNumber(folded); ok && (number || !v.codes && !isCode(folded)) {
		if i, ok := v.values[value]; ok {
			return i, true
		}
	}
	if truth, ok := cell.Truth(folded); ok && v.boolean() {
		i := v.truths[count(truth)] - 1
		// Two letters or digits may be the first of an alphabet, until one has met its opposite.
		return i, i >= 0 && (len(folded) > 1 || len(v.names[i]) > 1 || v.met[count(!truth)])
	}
	return 0, false
}

// intern returns the index of t, adding it if it is new.
func (v *vocabulary) intern(t *term) int {
	if i, ok := v.find(t); ok {
		return i
	}
	if name, ok := v.spelled[t.text]; ok {
		return v.add(name)
	}
	return v.add(t.name())
}

func (v *vocabulary) add(name string) int {
	if v.exact == nil {
		v.exact, v.folded, v.values = map[string]int{}, map[string]int{}, map[float64]int{}
	}
	i, folded := len(v.names), cell.Fold(name)
	v.names, v.nameBytes = append(v.names, name), v.nameBytes+sizeOfName(name)
	v.rarities = append(v.rarities, rarity{})
	setFirst(v.exact, cell.Composed(name), i)
	setFirst(v.folded, cell.Spaced(folded), i)
	if value, ok := cell.NameNumber(folded); ok {
		setFirst(v.values, value, i)
	}
	if truth, ok := cell.Truth(folded); !ok {
		v.others++
	} else if v.truths[count(truth)] == 0 {
		v.truths[count(truth)] = i + 1
	}
	v.note(folded)
	return i
}

func setFirst[K comparable](m map[K]int, key K, i int) {
	if _, taken := m[key]; !taken {
		m[key] = i
	}
}

// internVerbatim returns the index of each name, adding those that v lacks in just that spelling.
func (v *vocabulary) internVerbatim(names []string) []int {
	indices := make([]int, len(names))
	for i, name := range names {
		at, ok := v.findExact(termOf(name))
		if indices[i] = at; !ok {
			indices[i] = v.add(name)
		}
	}
	return indices
}

// match returns the index in v of each of other's names, or -1. Those that other keeps
// apart stay apart. It gives v the traits of other.
func (v *vocabulary) match(other *vocabulary) []int {
	v.codes, v.alphabet, v.regions = v.codes || other.codes, v.alphabet || other.alphabet, v.regions || other.regions
	indices, taken := slices.Repeat([]int{-1}, len(other.names)), map[int]bool{}
	for _, find := range []func(*term) (int, bool){v.findExact, v.find} {
		for i, name := range other.names {
			if at, ok := find(termOf(name)); ok && indices[i] < 0 && !taken[at] {
				indices[i], taken[at] = at, true
			}
		}
	}
	return indices
}

// unite is match, and adds the names that v lacks.
func (v *vocabulary) unite(other *vocabulary) []int {
	indices := v.match(other)
	for i, name := range other.names {
		if indices[i] < 0 {
			indices[i] = v.add(name)
		}
		v.rarities[indices[i]].absorb(other.rarities[i])
	}
	return indices
}

func (v *vocabulary) clone() vocabulary {
	c := *v
	c.names, c.rarities, c.rivals = slices.Clone(v.names), slices.Clone(v.rarities), slices.Clone(v.rivals)
	c.exact, c.folded, c.values = maps.Clone(v.exact), maps.Clone(v.folded), maps.Clone(v.values)
	return c
}

func (v *vocabulary) code(c *codec.Coder, limit, version int) {
	names := v.names
	codec.Slice(c, &names, c.String)
	c.Check(len(names) <= limit, "number of names")
	for i := 0; c.Decoded() && i < len(names); i++ {
		v.add(names[i])
	}
	for i := range v.rarities {
		v.rarities[i].code(c, version)
	}
}
