package history

import (
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/accrete/internal/cell"
	"example.com/accrete/table"
)

// Prints are the fingerprints of a table's rows. A row's is the same in any format, whatever the
// order of its columns and the spelling of its names, words, numbers, booleans and dates.
// Model files store them, so they must never change.
type Prints struct {
	Rows []uint64

	// Rows with dates, or with fractions, seldom come twice by chance.
	Dated, Measured bool
}

// A Spelling says how a column's cells are meant, where they could be read in two ways.
type Spelling func(column int) (comma, dayFirst bool)

// Read replaces p with the prints of t. It asks for the spelling only of columns that need one.
func (p *Prints) Read(t *table.Table, spelling Spelling) {
	*p = Prints{Rows: slices.Grow(p.Rows[:0], t.Len())[:t.Len()]}
	clear(p.Rows)
	for j := range t.Columns {
		p.addColumn(&t.Columns[j], t.Sparse, func() (comma, dayFirst bool) { return spelling(j) })
	}
	for i, entries := range t.Entries {
		for _, e := range entries {
			if hash := p.hashNumber(e.Value); hash != 0 {
				p.Rows[i] += term(cell.HashFolded(e.Name, true), hash)
			}
		}
	}
	for i := range p.Rows {
		p.Rows[i] &^= endsInput
	}
}

// Terms returns what each cell of an ignored column adds to its row's fingerprint.
func Terms(c *table.Column, sparse bool) Prints {
	p := Prints{Rows: make([]uint64, c.Len())}
	p.addColumn(c, sparse, func() (comma, dayFirst bool) { return false, false })
	return p
}

func (p *Prints) addColumn(c *table.Column, sparse bool, spelling func() (comma, dayFirst bool)) {
	name := cell.HashFolded(c.Name, true)
	var how reading
	for i := range p.Rows {
		if len(c.Text) > 0 {
			if mask, ok := cell.Masked(c.Text[i]); ok {
				p.Rows[i], p.Dated, p.Measured = p.Rows[i]+mask.Print, p.Dated || mask.Dated, p.Measured || mask.Measured
				continue
			}
		}
		hash, ok := p.hashCell(c, i, &how)
		if how.needed && !how.settled {
			how.comma, how.dayFirst = spelling()
			how.settled = true
			hash, ok = p.hashCell(c, i, &how)
		}
		if ok && (hash != 0 || !sparse) {
			p.Rows[i] += term(name, hash)
		}
	}
}

// term adds its input back in. Mixing alone can be undone, and a number is its own hash.
func term(name, hash uint64) uint64 { return cell.Mix(name^hash) + hash }

// A reading is how a column's cells are being read.
type reading struct {
	comma, dayFirst bool
	needed, settled bool // a cell has depended on those; they have been asked for
}

func (p *Prints) hashCell(c *table.Column, i int, how *reading) (hash uint64, ok bool) {
	switch {
	case len(c.Numbers) > 0:
		return p.hashNumber(c.Numbers[i]), !math.IsNaN(c.Numbers[i])
	case len(c.Times) > 0:
		p.Dated = true
		return hashTime(c.Times[i]), !c.Times[i].IsZero()
	}
	text := cell.Trim(c.Text[i])
	if cell.Blank(text) {
		return 0, false
	}
	if strings.ContainsFunc(text, unicode.IsDigit) {
		if v, mark, ok := cell.Number(text, how.comma); ok {
			if how.needed = mark == cell.MaybePoint || mark == cell.MaybeComma; how.needed && !how.settled {
				return 0, false // before it is taken for a fraction
			}
			return p.hashNumber(v), true
		}
		if moment, ok := cell.Time(text, how.dayFirst); ok {
			how.needed = moment.Order == cell.EitherOrder
			p.Dated = p.Dated || moment.HasDate
			return hashTime(moment.Time), true
		}
	}
	hash = cell.HashFolded(cell.Spaced(text), false)
	if truth := slices.Index(booleans, hash); truth >= 0 {
		return math.Float64bits(float64(truth % 2)), true
	}
	return hash, true
}

// hashNumber rounds fractions to 40 bits, as programs differ in the last digits that they print.
func (p *Prints) hashNumber(v float64) uint64 {
	const dropped = 12
	if v == 0 || math.IsNaN(v) {
		return 0
	}
	if v == math.Trunc(v) {
		return math.Float64bits(v)
	}
	p.Measured = true
	return (math.Float64bits(v) + 1<<(dropped-1)) >> dropped << dropped
}

// hashTime takes a day for the number that spreadsheets write in its place.
func hashTime(t time.Time) uint64 {
	const unixSerial, secondsPerDay = 25569, 86400
	return math.Float64bits(unixSerial + float64(t.Unix())/secondsPerDay)
}

// booleans has the hashes of the words for false at its even places, and for true at the odd ones.
var booleans = func() (hashes []uint64) {
	for word := range strings.FieldsSeq("false true no yes f t n y") {
		hashes = append(hashes, cell.HashFolded(word, false))
	}
	return hashes
}()
