// Package profile gathers the evidence on what a column holds, and gives the verdict.
package profile

import (
	"math"
	"strings"
	"unicode"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/table"
)

const (
	// SampleCells is the most that a first verdict rests on. Sketches are exact up to it.
	SampleCells = 1000

	// A smaller sketch does for numbers that cannot be ids.
	sampleNumbers = 16

	// Fewer still are kept of plain quantities, in a table that is too wide for the budget.
	thinnedNumbers = 4
)

// A Profile counts what the cells of a column look like.
type Profile struct {
	cells, varied int // varied cells differ from the first
	first         uint64
	unseen        int  // earlier cells, of which only the verdict is left
	wereCodes     bool // by those

	numbers, others sketch
	whole, bits     int // numbers that are whole, and that are 0 or 1
	falls           int // numbers no greater than the one before
	serials         int // numbers that could stand for dates
	last            float64

	booleans, times, words, phrases int
	letters                         letterSet

	surelyID, likelyID bool // by the column's name
}

// New returns the profile of a column that has this name, and no cells yet.
func New(name string) *Profile {
	p := new(Profile)
	p.Name(name)
	return p
}

// Standing returns the profile of a column whose verdict rests on so many cells, of which
// nothing else is known.
func Standing(name string, cells int) *Profile {
	p := New(name)
	p.unseen = cells
	return p
}

// WithoutCells returns a profile of the same weight that has no trace of any cell.
func (p *Profile) WithoutCells(name string) *Profile {
	standing := Standing(name, p.unseen+p.cells)
	standing.wereCodes = p.MayBeCodes()
	return standing
}

// Name tells a decoded profile its column's name.
func (p *Profile) Name(name string) { p.surelyID, p.likelyID = NamedAsID(name) }

// Cells returns how many it has counted.
func (p *Profile) Cells() int { return p.cells }

// OnlyBits reports whether all its numbers are 0 or 1.
func (p *Profile) OnlyBits() bool { return p.bits == p.numbers.all }

// Set makes p a copy of other, in its own memory.
func (p *Profile) Set(other *Profile) {
	numbers, others := p.numbers.kept[:0], p.others.kept[:0]
	*p = *other
	p.numbers.kept, p.others.kept = append(numbers, p.numbers.kept...), append(others, p.others.kept...)
}

// Updated returns a copy of draft, in p's memory if it has any. Either may be nil.
func (p *Profile) Updated(draft *Profile) *Profile {
	if draft == nil {
		return nil
	}
	if p == nil {
		p = new(Profile)
	}
	p.Set(draft)
	return p
}

// Thin saves memory in a column of many fractions and no words, whose verdict is hardly in doubt.
func (p *Profile) Thin() {
	if p != nil && p.numbers.full && p.whole < p.numbers.all && p.others.all == 0 {
		p.numbers.thin(thinnedNumbers)
	}
}

// Size returns the bytes of its sketches. p may be nil.
func (p *Profile) Size() int64 {
	if p == nil {
		return 0
	}
	return int64(16 * (len(p.numbers.kept) + len(p.others.kept)))
}

// Read counts a cell. An id that comes again with all its row says nothing.
func (p *Profile) Read(c *table.Column, row int, id bool, rowHash func(int) int32) {
	v, text, ok := NumberOrText(c, row)
	if !ok {
		return
	}
	var hash uint64
	values, size := &p.others, SampleCells
	if text != "" {
		hash = cell.Hash(text)
	} else if values, hash = &p.numbers, cell.Mix(math.Float64bits(v)+1); !p.surelyID && !p.likelyID {
		size = sampleNumbers
	}
	if values.full {
		size = min(size, len(values.kept)) // it may have been thinned
	}
	// A column that starts constant is judged by what follows.
	if hash == p.first && p.cells-p.varied >= max(SampleCells/2, p.varied) {
		return
	}
	var mark int32
	if at, found := values.find(hash); found && id && values.kept[at].row == rowHash(row) {
		return
	} else if !found && at < size && size == SampleCells {
		mark = rowHash(row)
	}
	if p.cells++; p.cells == 1 {
		p.first = hash
	}
	p.varied += count(hash != p.first)
	if text == "" {
		p.addNumber(v)
	} else {
		p.addText(text)
	}
	values.add(hash, mark, size)
}

// NumberOrText returns a cell's number, or else its text, and reports whether it has either.
func NumberOrText(c *table.Column, row int) (v float64, text string, ok bool) {
	if len(c.Numbers) > 0 {
		return c.Numbers[row] + 0, "", !math.IsNaN(c.Numbers[row])
	}
	text = cell.Trim(c.Cell(row))
	if cell.Blank(text) {
		return 0, "", false
	}
	if v, _, _, ok := cell.Amount(text, false); ok {
		return v + 0, "", true
	}
	return 0, text, true
}

func (p *Profile) addNumber(v float64) {
	p.falls += count(p.numbers.all > 0 && v <= p.last)
	p.whole += count(v == math.Trunc(v))
	p.bits += count(v == 0 || v == 1)
	_, serial := cell.TimeOfNumber(v)
	p.serials, p.last = p.serials+count(serial), v
}

func (p *Profile) addText(text string) {
	if _, ok := cell.Truth(text); ok {
		p.booleans++
		if at := strings.IndexRune(truthLetters, unicode.ToLower(rune(text[0]))); at >= 0 && len(text) == 1 {
			p.letters |= 1 << at
		} else {
			p.letters |= spelledOut
		}
	}
	_, isTime := cell.Time(text, false)
	p.times += count(isTime)
	words := 0
	for range cell.Words(text) {
		words++
	}
	p.words += words
	// Scripts without spaces have about as many words as letters.
	unspaced := len(text) <= 4*words && text[0] >= 0xE0
	p.phrases += count(words > 1 && (unspaced || strings.ContainsFunc(text, unicode.IsSpace)))
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Code writes or reads the profile, in a version of the schema's format.
func (p *Profile) Code(c *codec.Coder, version int) {
	if version == 1 {
		p.decodeVersion1(c)
		return
	}
	for _, n := range []*int{
		&p.cells, &p.varied, &p.unseen, &p.whole, &p.bits, &p.falls, &p.serials,
		&p.booleans, &p.times, &p.words, &p.phrases, (*int)(&p.letters),
	} {
		c.Int(n)
	}
	c.Bool(&p.wereCodes)
	c.Uint64(&p.first)
	c.Float64(&p.last)
	p.numbers.code(c)
	p.others.code(c)
}

// decodeVersion1 keeps only the weight of the evidence. Version 1 had a profile just for
// a column that had hardly varied.
func (p *Profile) decodeVersion1(c *codec.Coder) {
	var counts [11]int
	for i := range counts {
		c.Int(&counts[i])
	}
	var hashes []uint64
	c.Uint64(new(uint64))
	c.Float64(new(float64))
	codec.Slice(c, &hashes, c.Uint64)
	p.unseen = counts[1]
}
