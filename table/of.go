package table

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"example.com/accrete/internal/fault"
)

// Of returns a table of some structs, or of maps whose keys are strings, or of pointers to either.
//
// A struct's exported fields are columns, in their order. Each is named by its tag `accrete`, or
// else by its tag `json`, or else as the field is. The name "-" leaves it out, and the option
// "categorical" makes codes of numbers:
//
//	Zip   int    `accrete:"zip,categorical"`
//	Notes string `accrete:"-"`
//
// A map's keys are columns in sorted order, and one that a row lacks is blank there.
//
// A cell is a number, a string, a bool, a [time.Time], or a type made from one of those. A
// [time.Duration] is its seconds, and an integer past 2^53 is text, so that ids stay exact. A
// [database/sql/driver.Valuer] gives its value, and an [encoding.TextMarshaler] its text. Nil, NaN,
// the empty string and the zero time are blank. Zero and false are not, so use a pointer for
// what may be unknown, such as a label.
//
// Nested structs, maps and slices are flattened as in JSON, into the likes of user.age and v.0.
// Any other type is an error.
func Of[Row any](rows ...Row) (*Table, error) {
	var b builder
	for b.row = range rows {
		if err := b.addRow(reflect.ValueOf(&rows[b.row]).Elem()); err != nil {
			return nil, fmt.Errorf("row %d: %w", b.row+1, err)
		}
	}
	t := &Table{Columns: b.columns}
	for i := range t.Columns {
		t.Columns[i].pad(len(rows))
	}
	for len(t.Columns) == 0 && len(t.Lines) < len(rows) {
		t.Lines = append(t.Lines, len(t.Lines)+1)
	}
	return t, nil
}

// A builder gathers cells into columns, which have none until they meet a value.
type builder struct {
	columns []Column
	row     int
	next    int            // the column that is likely to come next
	index   map[string]int // of columns, once rows have proved to differ
}

var errTwice = errors.New("the row has two of this name; rename one")

// column returns the one that a cell belongs in. Names that the first row repeats are left for a
// model to refuse, so that a table of one row needs no index.
func (b *builder) column(at place) (*Column, error) {
	i := b.next
	if b.row > 0 && (i == len(b.columns) || b.columns[i].Name != at.name) {
		i = b.find(at.name)
	}
	if b.next = i + 1; i == len(b.columns) {
		b.columns = append(b.columns, Column{Name: at.name, Categorical: at.categorical})
	} else if b.columns[i].Len() > b.row {
		return nil, at.fault(errTwice)
	}
	return &b.columns[i], nil
}

// find returns the index that the named column has, or is about to have.
func (b *builder) find(name string) int {
	if b.index == nil {
		b.index = make(map[string]int, len(b.columns))
		for i := range b.columns {
			b.index[b.columns[i].Name] = i
		}
	}
	i, known := b.index[name]
	if !known {
		i, b.index[name] = len(b.columns), len(b.columns)
	}
	return i
}

// A place is where in a row a value lies.
type place struct {
	name        string
	depth       int
	categorical bool
}

func (p place) inner(name string) place {
	if p.depth > 0 {
		name = p.name + "." + name
	}
	return place{name, p.depth + 1, p.categorical}
}

func (p place) fault(err error) error { return fmt.Errorf("column %s: %w", fault.Quote(p.name), err) }

// set gives a row of c the one cell of value. If their types differ, c becomes text.
func (c *Column) set(row int, value *Column) {
	switch {
	case value.Numbers != nil && c.Text == nil && c.Times == nil:
		c.Numbers = append(padded(c.Numbers, row, math.NaN()), value.Numbers[0])
	case value.Times != nil && c.Text == nil && c.Numbers == nil:
		c.Times = append(padded(c.Times, row, time.Time{}), value.Times[0])
	default:
		if c.Text == nil {
			text := make([]string, c.Len(), row+1)
			for i := range text {
				text[i] = c.Cell(i)
			}
			c.Text, c.Numbers, c.Times = text, nil, nil
		}
		c.Text = append(padded(c.Text, row, ""), value.Cell(0))
	}
}

func (c *Column) pad(rows int) {
	switch {
	case c.Text != nil:
		c.Text = padded(c.Text, rows, "")
	case c.Times != nil:
		c.Times = padded(c.Times, rows, time.Time{})
	default:
		c.Numbers = padded(c.Numbers, rows, math.NaN())
	}
}

func padded[T any](cells []T, rows int, blank T) []T {
	for len(cells) < rows {
		cells = append(cells, blank)
	}
	return cells
}
