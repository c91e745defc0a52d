// Package rig tests the parts of a model from outside, through a learner that records what it is given.
package rig

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/accrete"
)

// A Rig is a model whose learner is a recorder. Its methods end the test at any error.
type Rig struct {
	*accrete.Model
	*testing.T
	Got *Recorder
}

// New returns a model that has learned the tables. Its target is y by default.
func New(t *testing.T, spec accrete.Spec, tables ...*accrete.Table) *Rig {
	t.Helper()
	r := &Rig{T: t, Got: new(Recorder)}
	r.Model = NewModel(t, r.Got.Kind(), spec)
	r.MustLearn(tables...)
	return r
}

// NewModel returns an untrained model, whose target is y by default.
func NewModel(t testing.TB, kind accrete.Kind, spec accrete.Spec) *accrete.Model {
	t.Helper()
	if spec.Target == "" {
		spec.Target = "y"
	}
	m, err := accrete.New(kind, spec)
	Must(t, err)
	return m
}

// MustLearn learns the tables.
func (r *Rig) MustLearn(tables ...*accrete.Table) {
	r.Helper()
	for _, table := range tables {
		Must(r, r.Learn(table))
	}
}

// MustLearnFrom learns the sources.
func (r *Rig) MustLearnFrom(opts accrete.LearnOptions, sources ...accrete.Source) accrete.Progress {
	r.Helper()
	progress, err := r.LearnFrom(r.Context(), opts, sources...)
	Must(r, err)
	return progress
}

// Read returns the inputs with which the learner is asked to predict table.
func (r *Rig) Read(table *accrete.Table) [][]float64 {
	r.Helper()
	r.Got.Asked = nil
	_, err := r.Predict(table)
	Must(r, err)
	return Each(r.Got.Asked, func(row AskedRow) []float64 { return row.X })
}

// Inputs returns the inputs of the rows learned.
func (r *Rig) Inputs() [][]float64 {
	return Each(r.Got.Learned, func(row LearnedRow) []float64 { return row.X })
}

// Labels returns those of the rows learned.
func (r *Rig) Labels() []float64 {
	return Each(r.Got.Learned, func(row LearnedRow) float64 { return row.Label })
}

// TypeOf returns what the model takes a column to be.
func (r *Rig) TypeOf(column string) string {
	for _, c := range r.Summary().Columns {
		if c.Name == column {
			return c.Type
		}
	}
	return ""
}

// Bytes returns the model's file.
func (r *Rig) Bytes() []byte { return Encode(r, r.Model) }

// Reloaded returns a copy of r that has been through a file.
func (r *Rig) Reloaded() *Rig {
	r.Helper()
	copied := &Rig{T: r.T, Got: new(Recorder)}
	var err error
	copied.Model, err = Decode(r.Bytes(), copied.Got.Kind())
	Must(r, err)
	return copied
}

// Refuses checks that learning table fails, says why, and changes nothing.
func (r *Rig) Refuses(table *accrete.Table, phrases ...string) {
	r.Helper()
	before := r.Bytes()
	WantError(r, r.Learn(table), phrases...)
	if !bytes.Equal(r.Bytes(), before) {
		r.Errorf("the refusal with %q changed the model", phrases)
	}
}

// Encode returns m's file.
func Encode(t testing.TB, m *accrete.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	Must(t, m.Encode(&file))
	return file.Bytes()
}

// Decode opens a file.
func Decode(file []byte, kinds ...accrete.Kind) (*accrete.Model, error) {
	return accrete.Decode(bytes.NewReader(file), int64(len(file)), kinds...)
}

// Parse returns a table of text from lines of cells between bars, the header first.
func Parse(lines ...string) *accrete.Table {
	reader := csv.NewReader(strings.NewReader(strings.Join(lines, "\n")))
	reader.Comma = '|'
	records, err := reader.ReadAll()
	if err != nil {
		panic(err)
	}
	table := new(accrete.Table)
	for j, name := range records[0] {
		table.Columns = append(table.Columns, accrete.Column{
			Name: name, Text: Each(records[1:], func(cells []string) string { return cells[j] }),
		})
	}
	return table
}

// WithX returns a table whose column x holds the cells, beside a number z and a label y.
func WithX(cells ...string) *accrete.Table {
	return &accrete.Table{Columns: []accrete.Column{
		{Name: "x", Text: cells},
		{Name: "z", Numbers: make([]float64, len(cells))},
		{Name: "y", Text: slices.Repeat([]string{"a"}, len(cells))},
	}}
}

// Counting returns rows [from, to), each with its number as x and as y.
func Counting(from, to int) *accrete.Table {
	numbers := Series(to-from, func(i int) float64 { return float64(from + i) })
	return &accrete.Table{
		Columns: []accrete.Column{{Name: "x", Numbers: numbers}, {Name: "y", Numbers: slices.Clone(numbers)}},
	}
}

// Cut returns a source that yields table this many rows at a time.
func Cut(table *accrete.Table, rows int) accrete.Source {
	var p []*accrete.Table
	for from := 0; from < table.Len(); from += rows {
		p = append(p, table.Slice(from, min(from+rows, table.Len())))
	}
	return accrete.SourceOf(p...)
}

// Series returns value(0) to value(n-1).
func Series[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

// Formatted returns n cells, of which the i-th shows i modulo period.
func Formatted(format string, n, period int) []string {
	return Series(n, func(i int) string { return fmt.Sprintf(format, i%period) })
}

// Repeat returns the cells n times over.
func Repeat(n int, cells ...string) []string { return slices.Repeat(cells, n) }

// Each converts the elements of s.
func Each[From, To any](s []From, convert func(From) To) []To {
	return Series(len(s), func(i int) To { return convert(s[i]) })
}

// First returns the first input of each row.
func First(rows [][]float64) []float64 {
	return Each(rows, func(x []float64) float64 { return x[0] })
}

// Must ends the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Want compares values as they print, so that NaN equals NaN.
func Want[T any](t testing.TB, what string, got, wanted T) {
	t.Helper()
	if g, w := fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", wanted); g != w {
		same := 0
		for same < min(len(g), len(w)) && g[same] == w[same] {
			same++
		}
		from := max(0, same-300) // so that the first difference is shown
		t.Errorf("%s:\n got %.600s\nwant %.600s", what, g[from:], w[from:])
	}
}

// WantError checks that err has all the phrases.
func WantError(t testing.TB, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("got no error; want one with %q", phrases)
		return
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("got error %v; want one with %q", err, phrase)
		}
	}
}

// WantDoubt checks that the last doubt ends in remedy, or that there is none if that is empty.
func (r *Rig) WantDoubt(name, remedy string) {
	r.Helper()
	doubts := strings.Join(r.Summary().Doubts, "\n")
	if (doubts == "") != (remedy == "") || !strings.HasSuffix(doubts, remedy) {
		r.Errorf("%s: the doubts are %q; want the advice %q", name, doubts, remedy)
	}
}

// Labelled returns a table with only the labels y.
func Labelled(labels ...string) *accrete.Table {
	return &accrete.Table{Columns: []accrete.Column{{Name: "y", Text: labels}}}
}

// Lines is the reverse of parse.
func Lines(table *accrete.Table) []string {
	header := strings.Join(Each(table.Columns, func(c accrete.Column) string { return c.Name }), "|")
	return append([]string{header}, Series(table.Len(), func(i int) string {
		return strings.Join(Each(table.Columns, func(c accrete.Column) string { return c.Cell(i) }), "|")
	})...)
}

// MixedRows returns a column of every type, with classes in y.
func MixedRows(n int) *accrete.Table {
	table := WithX(Formatted("1,%03d.5", n, 1000)...)
	table.Column("y").Text = Formatted("class %d", n, 3)
	table.Columns = append(table.Columns,
		accrete.Column{Name: "Colour", Text: Formatted("c%d", n, 5)},
		accrete.Column{Name: "code", Numbers: Series(n, func(i int) float64 { return float64(i % 4) }), Categorical: true},
		accrete.Column{Name: "member", Text: Series(n, func(i int) string { return fmt.Sprint(i%2 == 0) })},
		accrete.Column{Name: "at", Text: Formatted("2025-03-04 10:%02d", n, 60)},
		accrete.Column{Name: "id", Text: Formatted("u%d", n, n)},
		accrete.Column{Name: "constant", Text: Repeat(n, "1")},
		accrete.Column{Name: "never", Text: Repeat(n, "")},
		accrete.Column{Name: "note", Text: Formatted("parcel %d came late", n, n)},
	)
	return table
}
