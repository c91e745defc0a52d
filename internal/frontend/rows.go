// Package frontend has what the command, the server and Python must do alike.
package frontend

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/phrase"
	"example.com/accrete/internal/timeline"
	"example.com/accrete/tableio"
)

// ReadFor adds to opts what a model can tell the reader of a file. For a learner of
// text, whatever is not a table is a document in its text column.
func ReadFor(m *accrete.Model, opts tableio.Options) tableio.Options {
	opts.Expect = append(opts.Expect, NamedColumns(m.Spec())...)
	opts.Dense = !m.Kind().Terms
	for _, c := range m.Columns() {
		opts.Expect = append(opts.Expect, c.Name)
		if m.Kind().Text && c.Type == "text" {
			opts.TextColumn = cmp.Or(opts.TextColumn, c.Name)
		}
	}
	if m.Kind().Text {
		opts.TextColumn = cmp.Or(opts.TextColumn, "text")
	}
	return opts
}

// NamedColumns returns the columns to which a spec gives a use.
func NamedColumns(s accrete.Spec) []string {
	roles := []string{s.Target, s.Task, s.Sequence, s.RowWeight, s.Time, s.LabelTime}
	names := slices.Concat(roles, s.Ignore, s.Categorical, s.Numeric, s.Text)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// SetDelay gives a spec the delay that a user wrote: a whole number of rows, or a length of time.
func SetDelay(s *accrete.Spec, text string) error {
	if rows, err := strconv.Atoi(text); err == nil && rows >= 0 {
		s.Delay, s.TimeDelay = rows, ""
		return nil
	}
	span, err := timeline.ParseSpan(text)
	if err != nil || text == "" {
		return errors.New("use a whole number of rows, at least 0, or a time such as 90s, 15m, 6h, 3d or 2w, " +
			"or 2steps if the times are plain numbers")
	}
	s.Delay, s.TimeDelay = 0, span.String()
	return nil
}

// SharesColumn reports whether t has any of the model's columns.
func SharesColumn(m *accrete.Model, t *accrete.Table) bool {
	given := map[string]bool{}
	for i := range t.Columns {
		given[cell.NameKey(t.Columns[i].Name)] = true
	}
	return slices.ContainsFunc(m.Columns(), func(c accrete.ColumnInfo) bool { return given[cell.NameKey(c.Name)] })
}

// CheckColumns refuses a table that was plainly not meant for the model, given the
// inputs that it lacks. Sparse rows name only the cells that are not zero, so they prove nothing.
func CheckColumns(m *accrete.Model, t *accrete.Table, absent []string) error {
	if len(absent) == 0 || len(t.Columns) == 0 || t.Sparse || SharesColumn(m, t) {
		return nil
	}
	return fmt.Errorf("%s has none of the model's columns (%s), but %s; check its header, and that the model is right",
		cmp.Or(t.Source, "the input"), phrase.Listed(absent), phrase.Listed(ColumnNames(t)))
}

// ColumnNames returns those of t.
func ColumnNames(t *accrete.Table) []string {
	names := make([]string, len(t.Columns))
	for i := range t.Columns {
		names[i] = t.Columns[i].Name
	}
	return names
}

// WithAnomaly is p's table as Python has it, with the anomaly that the command leaves out for components.
func WithAnomaly(p *accrete.Prediction) *accrete.Table {
	t := p.Table()
	if p.Components != nil {
		t.Columns = append(t.Columns, accrete.Column{Name: "anomaly", Numbers: p.Anomaly})
	}
	return t
}
