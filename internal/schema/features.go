package schema

import (
	"iter"

	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/table"
)

// A Feature is a column that learners are shown.
type Feature struct {
	Name    string
	Input   int // the first of its inputs
	Reading Reading
}

// A Reading says what a [Feature]'s first input tells of its cell.
type Reading int

// Model files store these numbers.
const (
	AsNumber   Reading = iota
	AsCategory         // its index, or NaN if the cell is blank or its category has none
	AsBoolean
	AsDate // only whether it is blank
	AsText // nothing
	Readings
)

// Features yields the columns that have inputs now, but for the one that holds the rows' own times
// and the features of wide sparse data.
func (s *Schema) Features() iter.Seq[Feature] {
	readings := [role.Count]Reading{
		role.Category: AsCategory, role.Boolean: AsBoolean, role.Time: AsDate, role.Text: AsText,
	}
	return func(yield func(Feature) bool) {
		for _, c := range s.columns {
			at := c.inputAt[c.role] - 1
			if at < 0 || c.axis || s.wide && c.role == role.Number && s.inputs[at].Sparse {
				continue
			}
			if !yield(Feature{c.name, at, readings[c.role]}) {
				return
			}
		}
	}
}

// Selective reports whether a column has so many categories that a new one is at first taken as missing.
func (s *Schema) Selective(f Feature) bool { return len(s.Categories(f.Input)) >= freeCategories }

// Column returns the table's cells for one of the schema's columns, or nil if it lacks that.
func (b *Binding) Column(name string) *table.Column {
	for i := range b.fields {
		if f := &b.fields[i]; f.column != nil && f.column.name == name {
			return f.cells
		}
	}
	return nil
}
