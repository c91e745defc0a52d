package tableio

import (
	"math"
	"time"

	"example.com/accrete"
)

// A grid gathers the rows of a typed format into tables. Columns may be added
// at any time, and stay in all later tables.
type grid struct {
	cutter
	names   nameSet
	index   map[string]int
	columns []column
	width   int // columns that existed when the last row ended

	// The row being read is kept apart, so that a table can be cut meanwhile.
	row     []field
	weights []float64 // up to the last row that has one
}

type field struct {
	column int
	value
}

func (j *job) newGrid() *grid {
	g := &grid{names: nameSet{job: j}, index: map[string]int{}}
	g.cutter = cutter{job: j, take: g.table}
	return g
}

// reserve makes room for some columns, which is much of the cost of reading one row.
func (g *grid) reserve(columns int) {
	g.index, g.names.uses = make(map[string]int, columns), make(map[string]int, columns)
	g.columns, g.row = make([]column, 0, columns), make([]field, 0, columns)
}

// addColumn returns the index of a new column.
func (g *grid) addColumn(name string, declared kind) (int, error) {
	name, err := g.names.add(name)
	if err != nil {
		return 0, err
	}
	g.columns = append(g.columns, column{Column: accrete.Column{Name: name}, declared: declared})
	return len(g.columns) - 1, nil
}

// columnAt returns the index of the column for a path through nested data,
// adding one if the path is new.
func (g *grid) columnAt(path []byte, declared kind) (i int, err error) {
	i, known := g.index[string(path)]
	if !known {
		name := string(path)
		i, err = g.addColumn(name, declared)
		g.index[name] = i
	}
	return i, err
}

func (g *grid) put(column int, v value) {
	g.row = append(g.row, field{column, v})
}

// addRow stores the values put since the last row.
func (g *grid) addRow(line int, weight float64) error {
	if err := g.makeRoom(len(g.columns)); err != nil {
		return err
	}
	long := 0
	for i := range g.row {
		f := &g.row[i]
		g.columns[f.column].set(g.rows(), f.value)
		long += longBytes(len(f.text))
	}
	if weight != 1 {
		g.weights = append(padded(g.weights, g.rows(), 1), weight)
	}
	g.row, g.width = g.row[:0], len(g.columns)
	return g.endRow(line, g.width, long)
}

func (g *grid) table(rows int) *accrete.Table {
	if rows == 0 {
		g.width = len(g.columns)
	}
	t := &accrete.Table{Columns: make([]accrete.Column, g.width)}
	for i := range t.Columns {
		t.Columns[i] = g.columns[i].take(rows)
	}
	if g.weights != nil {
		t.Weights, g.weights = padded(g.weights, rows, 1), nil
	}
	return t
}

// A column gathers values, and falls back on text if their kinds differ.
type column struct {
	accrete.Column
	kind     kind // of the cells so far
	declared kind // what it is if all are missing; numbers by default
}

func (c *column) set(row int, v value) {
	switch {
	case v.kind == missingKind, v.kind == textKind && v.text == "":
		return
	case c.kind == missingKind:
		c.kind = v.kind
	case c.kind != v.kind && c.kind != textKind:
		c.spellOut()
	}
	c.pad(row + 1)
	switch c.kind {
	case numberKind:
		c.Numbers[row] = v.number
	case timeKind:
		c.Times[row] = v.time
	default:
		c.Text[row] = v.String()
	}
}

func (c *column) spellOut() {
	text := make([]string, c.Len())
	for i := range text {
		text[i] = c.Cell(i)
	}
	c.kind, c.Text, c.Numbers, c.Times = textKind, text, nil, nil
}

func (c *column) pad(rows int) {
	switch c.kind {
	case textKind:
		c.Text = padded(c.Text, rows, "")
	case timeKind:
		c.Times = padded(c.Times, rows, time.Time{})
	default:
		c.Numbers = padded(c.Numbers, rows, math.NaN())
	}
}

func padded[T any](s []T, size int, filler T) []T {
	for len(s) < size {
		s = append(s, filler)
	}
	return s
}

// take returns the cells, with missing ones up to the given length, and starts afresh.
func (c *column) take(rows int) accrete.Column {
	if c.kind == missingKind {
		c.kind = c.declared
	}
	c.pad(rows)
	taken := c.Column
	c.kind, c.Numbers, c.Text, c.Times = missingKind, nil, nil, nil
	return taken
}
