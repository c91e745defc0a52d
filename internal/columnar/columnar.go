// Package columnar writes a table as JSON that loses nothing, for the Python client and the server.
// Rows of JSON cannot hold a column's type, the rows' weights, or the columns of an empty table.
package columnar

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/margins"
	"example.com/accrete/table"
)

// MediaType names the format in requests.
const MediaType = "application/vnd.accrete.columns+json"

// The types of column. Those that Python's own tables have keep their letters.
const (
	number   = 'n'
	single   = 'f' // numbers that were float32
	code     = 'i' // numbers that are names
	weight   = 'w' // the rows' weights
	text     = 't'
	category = 'c'
	label    = 'l' // text in which every spelling is a name of its own
	class    = 'k' // both
)

// A message is flat, so that it takes little more memory than it has bytes.
type message struct {
	Rows    int      `json:"count"`
	Names   []string `json:"names"`
	Types   string   `json:"types"`   // a letter for each name
	Numbers []byte   `json:"numbers"` // a little-endian float64 for each cell, column after column
	Text    []string `json:"text"`    // column after column

	Entries [][]table.Entry `json:"entries,omitempty"`
	Lines   []int           `json:"lines,omitempty"`

	Sparse    bool   `json:"sparse,omitempty"`
	Decimal   string `json:"decimal,omitempty"`
	DateOrder string `json:"date_order,omitempty"`
	Delimiter rune   `json:"delimiter,omitempty"`
	Source    string `json:"source,omitempty"`

	Totals bool `json:"totals,omitempty"` // may close the rows, and are then to be skipped
}

// Append writes t as one line of JSON, with its times as text.
func Append(dst []byte, t *table.Table) ([]byte, error) {
	m := message{
		Rows: t.Len(), Names: []string{}, Numbers: []byte{}, Text: []string{}, Entries: t.Entries, Lines: t.Lines,
		Sparse: t.Sparse, Decimal: t.Decimal, DateOrder: t.DateOrder, Delimiter: t.Delimiter, Source: t.Source,
	}
	var types []byte
	for i := range t.Columns {
		c := &t.Columns[i]
		m.Names, types = append(m.Names, c.Name), append(types, typeOf(c))
		m.addNumbers(c.Numbers)
		m.Text = append(m.Text, c.Text...)
		for row, at := range c.Times {
			if m.Text = append(m.Text, c.Cell(row)); at.Location() == cell.NoZone && !at.IsZero() {
				m.Text[len(m.Text)-1] = at.Format("2006-01-02T15:04:05.999999999")
			}
		}
	}
	if len(t.Weights) > 0 {
		m.Names, types = append(m.Names, ""), append(types, weight)
		m.addNumbers(t.Weights)
	}
	m.Types = string(types)
	line, err := json.Marshal(m)
	return append(dst, line...), err
}

func (m *message) addNumbers(numbers []float64) {
	for _, v := range numbers {
		m.Numbers = binary.LittleEndian.AppendUint64(m.Numbers, math.Float64bits(v))
	}
}

func typeOf(c *table.Column) byte {
	switch numeric := len(c.Numbers) > 0 || c.Text == nil && c.Times == nil; {
	case numeric && c.Categorical:
		return code
	case numeric:
		return number
	case c.Categorical && c.Verbatim:
		return class
	case c.Categorical:
		return category
	case c.Verbatim:
		return label
	}
	return text
}

var errParts = errors.New("the names, types and cells of the columns do not agree; send them again")

// Decode returns the table that data holds, and notes on what it has skipped.
func Decode(data []byte, maxCells int) (t *table.Table, notes []string, err error) {
	const maxColumns = 100_000 // as in a model
	var m message
	if err := json.Unmarshal(data, &m); err != nil {
		return nil, nil, fmt.Errorf("the columns cannot be read (%w); send rows as JSON or CSV", err)
	}
	if m.Rows < 0 || len(m.Names) > maxColumns || m.Rows > maxCells/max(1, len(m.Names)) {
		return nil, nil, fmt.Errorf("there are more than %d cells or %d columns; give the rows in parts",
			maxCells, maxColumns)
	}
	if t, err = m.table(); err != nil {
		return nil, nil, err
	}
	if m.Totals {
		if at := new(margins.Totals).Add(t); at < t.Len() {
			t, notes = t.Slice(0, at), []string{fmt.Sprintf("skipped row %d, which holds totals", at)}
		}
	}
	return t, notes, nil
}

func (m *message) table() (*table.Table, error) {
	t := &table.Table{
		Entries: m.Entries, Lines: m.Lines,
		Sparse: m.Sparse, Decimal: m.Decimal, DateOrder: m.DateOrder, Delimiter: m.Delimiter, Source: m.Source,
	}
	if len(m.Types) != len(m.Names) {
		return nil, errParts
	}
	for i, name := range m.Names {
		letter := m.Types[i]
		c := table.Column{Name: name, Verbatim: letter == label || letter == class}
		c.Categorical = letter == code || letter == category || letter == class
		switch {
		case slices.Contains([]byte{number, single, code, weight}, letter) && len(m.Numbers) >= 8*m.Rows:
			c.Numbers = m.takeNumbers(letter == single)
		case slices.Contains([]byte{text, category, label, class}, letter) && len(m.Text) >= m.Rows:
			c.Text, m.Text = m.Text[:m.Rows:m.Rows], m.Text[m.Rows:]
		default:
			return nil, errParts
		}
		if letter == weight {
			t.Weights = c.Numbers
		} else {
			t.Columns = append(t.Columns, c)
		}
	}
	if len(m.Numbers)+len(m.Text) > 0 || t.Len() != m.Rows {
		return nil, errParts
	}
	return t, t.Check()
}

func (m *message) takeNumbers(widen bool) []float64 {
	numbers := make([]float64, m.Rows)
	for i := range numbers {
		if numbers[i] = math.Float64frombits(binary.LittleEndian.Uint64(m.Numbers[8*i:])); widen {
			numbers[i] = cell.Widen(float32(numbers[i])) // as the readers of files take them
		}
	}
	m.Numbers = m.Numbers[8*m.Rows:]
	return numbers
}
