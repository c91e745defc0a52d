// Package sheet builds, row by row, the tables in which learners describe themselves.
package sheet

import (
	"fmt"

	"example.com/accrete"
	"example.com/accrete/internal/array"
)

// New returns a table with the named columns and no rows.
func New(names ...string) *accrete.Table {
	return &accrete.Table{Columns: array.Map(names, func(name string) accrete.Column { return accrete.Column{Name: name} })}
}

// Events returns the empty table that reports and summaries know as events.
func Events() *accrete.Table { return New("row", "event", "detail") }

// Add appends a row, which has a string or a number for each column.
func Add(t *accrete.Table, cells ...any) {
	for j, cell := range cells {
		switch c := &t.Columns[j]; cell := cell.(type) {
		case string:
			c.Text = append(c.Text, cell)
		case float64:
			c.Numbers = append(c.Numbers, cell)
		case int:
			c.Numbers = append(c.Numbers, float64(cell))
		case int64:
			c.Numbers = append(c.Numbers, float64(cell))
		default:
			panic(fmt.Sprintf("sheet: a cell of type %T", cell))
		}
	}
}
