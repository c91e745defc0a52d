package spill

import (
	"math"
	"slices"
	"time"

	"example.com/accrete/table"
)

// A rowRef is a row of a block.
type rowRef struct {
	block *Block
	row   int
}

func (r rowRef) key() Key { return r.block.Keys[r.row] }

// Join copies the rows of some tables, of which one at least has any, into one table.
func Join(tables ...*table.Table) *table.Table {
	var rows []rowRef
	for _, t := range tables {
		block := &Block{Rows: t, Keys: make([]Key, t.Len())}
		for row := range t.Len() {
			rows = append(rows, rowRef{block, row})
		}
	}
	return gather(rows).Rows
}

// gather copies rows into one block, which has every column that any of their tables has.
func gather(rows []rowRef) *Block {
	t := new(table.Table)
	*t = *rows[0].block.Rows
	t.Columns, t.Lines, t.Weights, t.Entries = nil, nil, nil, nil
	out := &Block{Rows: t, Keys: make([]Key, len(rows))}
	union := columnUnion{table: t, byName: map[string][]int{}, rows: len(rows)}
	places := map[*Block][]int{}
	for i, r := range rows {
		from := r.block.Rows
		if _, ok := places[r.block]; !ok {
			places[r.block] = union.add(from)
		}
		for j, place := range places[r.block] {
			copyCell(&t.Columns[place], i, &from.Columns[j], r.row)
		}
		out.Keys[i] = r.key()
		t.Lines = setAt(t.Lines, len(rows), 0, i, from.Lines, r.row)
		t.Entries = setAt(t.Entries, len(rows), nil, i, from.Entries, r.row)
		t.Weights = setAt(t.Weights, len(rows), 1, i, from.Weights, r.row)
	}
	if t.Entries != nil { // a column of one table may be entries in another
		out.Rows = union.absorbEntries()
	}
	return out
}

// setAt copies src[row] to dst[i], unless src is unused. A new dst starts as n of absent.
func setAt[T any](dst []T, n int, absent T, i int, src []T, row int) []T {
	if len(src) == 0 {
		return dst
	}
	if dst == nil {
		dst = slices.Repeat([]T{absent}, n)
	}
	dst[i] = src[row]
	return dst
}

func copyCell(dst *table.Column, i int, src *table.Column, row int) {
	switch {
	case dst.Numbers != nil:
		dst.Numbers[i] = src.Numbers[row]
	case dst.Times != nil:
		dst.Times[i] = src.Times[row]
	default:
		dst.Text[i] = src.Cell(row)
	}
}

// A columnUnion grows a table to have the columns of others.
type columnUnion struct {
	table  *table.Table
	byName map[string][]int // several, if a table repeats a name
	rows   int
}

// add returns the place of each of t's columns. One whose type differs between tables becomes text.
func (u *columnUnion) add(t *table.Table) []int {
	places, met := make([]int, len(t.Columns)), make(map[string]int, len(t.Columns))
	for j := range t.Columns {
		c := &t.Columns[j]
		if met[c.Name] == len(u.byName[c.Name]) {
			u.byName[c.Name] = append(u.byName[c.Name], len(u.table.Columns))
			u.table.Columns = append(u.table.Columns, u.blankLike(c))
		}
		places[j] = u.byName[c.Name][met[c.Name]]
		met[c.Name]++
		own := &u.table.Columns[places[j]]
		own.Categorical = own.Categorical || c.Categorical
		if own.Numbers != nil && len(c.Numbers) == 0 || own.Times != nil && len(c.Times) == 0 {
			spell(own)
		}
	}
	return places
}

// absorbEntries returns the table with each entry that names one of its columns moved there.
func (u *columnUnion) absorbEntries() *table.Table {
	t := u.table.Expand(func(name string) bool { return u.byName[name] != nil })
	t.Sparse = true
	own := len(u.table.Columns)
	for _, c := range t.Columns[own:] {
		for row, v := range c.Numbers {
			if v != 0 {
				copyCell(&t.Columns[u.byName[c.Name][0]], row, &c, row)
			}
		}
	}
	t.Columns = t.Columns[:own]
	return t
}

func (u *columnUnion) blankLike(c *table.Column) table.Column {
	blank := table.Column{Name: c.Name}
	switch {
	case len(c.Numbers) > 0 && u.table.Sparse:
		blank.Numbers = make([]float64, u.rows)
	case len(c.Numbers) > 0:
		blank.Numbers = slices.Repeat([]float64{math.NaN()}, u.rows)
	case len(c.Times) > 0:
		blank.Times = make([]time.Time, u.rows)
	default:
		blank.Text = make([]string, u.rows)
	}
	return blank
}

func spell(c *table.Column) {
	text := make([]string, c.Len())
	for i := range text {
		text[i] = c.Cell(i)
	}
	c.Text, c.Numbers, c.Times = text, nil, nil
}
