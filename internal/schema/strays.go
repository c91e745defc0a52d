package schema

import (
	"fmt"
	"slices"
	"strings"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/fault"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// Readers flatten nested values, so one row with a long array where others have a number would
// give the schema hundreds of columns for life. A row that brings so many is a burst, and its
// columns are left out until bursts recur in that field, as they do for a vector or a bag of words.

const (
	// A row may bring so many columns that other rows lack: under one name, as an address does,
	// and with names of their own, as when a form is redesigned.
	mostNestedColumns, mostPlainColumns = 10, 100

	// What [learner.CommonRows] have within so many rows recurs.
	recurrenceRows = 1000

	maxBursts = 256
)

// A burst is a row that filled many new columns of one field.
type burst struct {
	field, columns uint64 // hashes of their names
	row            int    // of the table in hand, so negative for an earlier one
}

// A stray is a burst that was left out.
type stray struct {
	row, cells int
	field      string
}

// fieldOf returns the name of the nested value that a column is part of, if any.
func fieldOf(column string) string {
	if name, _, nested := strings.Cut(cell.Trim(column), "."); nested {
		return name
	}
	return ""
}

// recurs takes rising rows.
func recurs(rows []int) bool {
	for i := learner.CommonRows - 1; i < len(rows); i++ {
		if rows[i]-rows[i-learner.CommonRows+1] < recurrenceRows {
			return true
		}
	}
	return false
}

// leaveOutStrays takes the columns of bursts that do not recur out of a table to be learned.
func (b *Binding) leaveOutStrays() error {
	if b.bursts = b.schema.bursts; b.given.Sparse || b.Len() == 0 {
		return nil
	}
	var fields []string
	fresh := map[string][]int{}
	for i := range b.fields {
		if f := &b.fields[i]; f.column == nil {
			name := fieldOf(f.cells.Name)
			if fresh[name] = append(fresh[name], i); len(fresh[name]) == 1 {
				fields = append(fields, name)
			}
		}
	}
	var out []int
	for _, name := range fields {
		out = append(out, b.strayColumns(name, fresh[name])...)
	}
	if out == nil {
		return nil
	}
	slices.Sort(out)
	t, bursts, strays := *b.table, b.bursts, b.strays
	t.Columns = nil
	for i, c := range b.table.Columns {
		if _, isOut := slices.BinarySearch(out, i); !isOut {
			t.Columns = append(t.Columns, c)
		}
	}
	for len(t.Columns) == 0 && len(t.Lines) < b.Len() { // which then give its length
		t.Lines = append(t.Lines, len(t.Lines)+1)
	}
	slices.SortStableFunc(strays, func(a, b stray) int { return a.row - b.row })
	wide, err := b.wide, b.pair(b.schema, b.given, &t)
	b.wide, b.bursts, b.strays, b.leftOut = wide, bursts, strays, out
	return err
}

// strayColumns returns those of a field's new columns that are to be left out.
func (b *Binding) strayColumns(field string, columns []int) (out []int) {
	most := mostNestedColumns
	if field == "" {
		most = mostPlainColumns
	}
	if len(columns) <= most {
		return nil
	}
	cells, names := map[int]int{}, map[int]uint64{} // of rare columns, by row
	rare := map[int][]int{}
	for _, i := range columns {
		rows, common := b.filledRows(b.fields[i].cells)
		if !common && len(rows) == 0 {
			out = append(out, i)
		} else if !common {
			rare[i] = rows
			for _, row := range rows {
				cells[row], names[row] = cells[row]+1, names[row]+hashName(b.fields[i].cells.Name)
			}
		}
	}
	// A file's reader keeps a stray's columns in its later tables, blank. A header's are meant.
	if len(out) <= most || field == "" && len(b.schema.inputs) == 0 {
		out = nil
	}
	var bursts []burst
	for row := 0; len(cells) > 0 && row < b.Len(); row++ {
		if cells[row] > most {
			bursts = append(bursts, burst{hashName(field), names[row], row})
		}
	}
	if bursts == nil || b.addBursts(bursts) {
		return out
	}
	for _, burst := range bursts {
		b.strays = append(b.strays, stray{burst.row, cells[burst.row], field})
	}
	for i, rows := range rare {
		if !slices.ContainsFunc(rows, func(row int) bool { return cells[row] <= most }) {
			out = append(out, i)
		}
	}
	return out
}

// filledRows lists them, unless c is common. In a model's first table, most of its rows make it so.
func (b *Binding) filledRows(c *table.Column) (rows []int, common bool) {
	for row := range c.Len() {
		if _, filled := hashCell(c, row); filled {
			if rows = append(rows, row); recurs(rows[max(0, len(rows)-learner.CommonRows):]) {
				return nil, true
			}
		}
	}
	return rows, len(b.schema.inputs) == 0 && 2*len(rows) > c.Len()
}

// addBursts notes some of one field, and reports whether they recur.
func (b *Binding) addBursts(bursts []burst) bool {
	b.bursts = slices.Concat(b.bursts, bursts)
	inField := func(other burst) bool { return other.field == bursts[0].field }
	var rows []int
	alike := true
	for _, other := range b.bursts {
		if inField(other) {
			rows, alike = append(rows, other.row), alike && other.columns == bursts[0].columns
		}
	}
	recurring := recurs(rows[max(0, len(rows)-len(bursts)-learner.CommonRows+1):])
	if recurring && alike { // a vector, which now has all its columns, so a longer one is a stray
		b.bursts = slices.DeleteFunc(b.bursts, inField)
	}
	return recurring
}

// commitBursts keeps those that a later one may recur with.
func (b *Binding) commitBursts() {
	var kept []burst
	for _, burst := range b.bursts[max(0, len(b.bursts)-maxBursts):] {
		if burst.row -= b.Len(); burst.row > -recurrenceRows {
			kept = append(kept, burst)
		}
	}
	b.schema.bursts = kept
}

func (s *Schema) codeBursts(c *codec.Coder) {
	codec.Slice(c, &s.bursts, func(b *burst) {
		c.Uint64(&b.field)
		c.Uint64(&b.columns)
		age := -b.row
		if c.Index(&age, 0, recurrenceRows); c.Decoded() {
			b.row = -age
		}
	})
}

// noteStrays counts each as a dirty cell.
func (b *Binding) noteStrays(found *table.Findings) {
	for _, s := range b.strays {
		if found.DirtyCells++; len(found.Examples) >= maxExamples {
			continue
		}
		place := b.table.Place(s.row)
		if s.field != "" {
			place += ", column " + fault.Quote(s.field)
		}
		found.Examples = append(found.Examples, fmt.Sprintf("%s: %d values would be new columns, "+
			"and are left out until %d rows in %d have such", place, s.cells, learner.CommonRows, recurrenceRows))
	}
}
