package accrete_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/accrete"
)

// A rig is a model whose learner is a recorder. Its methods end the test at any error.
type rig struct {
	*accrete.Model
	*testing.T
	got *recorder
}

// newRig returns a model that has learned the tables. Its target is y by default.
func newRig(t *testing.T, spec accrete.Spec, tables ...*accrete.Table) *rig {
	t.Helper()
	r := &rig{T: t, got: new(recorder)}
	r.Model = newModel(t, r.got.kind(), spec)
	r.learn(tables...)
	return r
}

func newModel(t testing.TB, kind accrete.Kind, spec accrete.Spec) *accrete.Model {
	t.Helper()
	if spec.Target == "" {
		spec.Target = "y"
	}
	m, err := accrete.New(kind, spec)
	must(t, err)
	return m
}

func (r *rig) learn(tables ...*accrete.Table) {
	r.Helper()
	for _, table := range tables {
		must(r, r.Learn(table))
	}
}

func (r *rig) learnFrom(opts accrete.LearnOptions, sources ...accrete.Source) accrete.Progress {
	r.Helper()
	progress, err := r.LearnFrom(r.Context(), opts, sources...)
	must(r, err)
	return progress
}

// read returns the inputs with which the learner is asked to predict table.
func (r *rig) read(table *accrete.Table) [][]float64 {
	r.Helper()
	r.got.asked = nil
	_, err := r.Predict(table)
	must(r, err)
	return each(r.got.asked, func(row askedRow) []float64 { return row.x })
}

// inputs returns the inputs of the rows learned.
func (r *rig) inputs() [][]float64 {
	return each(r.got.learned, func(row learnedRow) []float64 { return row.x })
}

func (r *rig) labels() []float64 {
	return each(r.got.learned, func(row learnedRow) float64 { return row.label })
}

func (r *rig) typeOf(column string) string {
	for _, c := range r.Summary().Columns {
		if c.Name == column {
			return c.Type
		}
	}
	return ""
}

func (r *rig) bytes() []byte { return encode(r, r.Model) }

// reloaded returns a copy of r that has been through a file.
func (r *rig) reloaded() *rig {
	r.Helper()
	copied := &rig{T: r.T, got: new(recorder)}
	var err error
	copied.Model, err = decode(r.bytes(), copied.got.kind())
	must(r, err)
	return copied
}

// refuses checks that learning table fails, says why, and changes nothing.
func (r *rig) refuses(table *accrete.Table, phrases ...string) {
	r.Helper()
	before := r.bytes()
	wantError(r, r.Learn(table), phrases...)
	if !bytes.Equal(r.bytes(), before) {
		r.Errorf("the refusal with %q changed the model", phrases)
	}
}

func encode(t testing.TB, m *accrete.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	must(t, m.Encode(&file))
	return file.Bytes()
}

func decode(file []byte, kinds ...accrete.Kind) (*accrete.Model, error) {
	return accrete.Decode(bytes.NewReader(file), int64(len(file)), kinds...)
}

// parse returns a table of text from lines of cells between bars, the header first.
func parse(lines ...string) *accrete.Table {
	reader := csv.NewReader(strings.NewReader(strings.Join(lines, "\n")))
	reader.Comma = '|'
	records, err := reader.ReadAll()
	if err != nil {
		panic(err)
	}
	table := new(accrete.Table)
	for j, name := range records[0] {
		table.Columns = append(table.Columns, accrete.Column{Name: name, Text: each(records[1:], func(cells []string) string { return cells[j] })})
	}
	return table
}

// withX returns a table whose column x holds the cells, beside a number z and a label y.
func withX(cells ...string) *accrete.Table {
	return &accrete.Table{Columns: []accrete.Column{
		{Name: "x", Text: cells},
		{Name: "z", Numbers: make([]float64, len(cells))},
		{Name: "y", Text: slices.Repeat([]string{"a"}, len(cells))},
	}}
}

// counting returns rows [from, to), each with its number as x and as y.
func counting(from, to int) *accrete.Table {
	numbers := series(to-from, func(i int) float64 { return float64(from + i) })
	return &accrete.Table{Columns: []accrete.Column{{Name: "x", Numbers: numbers}, {Name: "y", Numbers: slices.Clone(numbers)}}}
}

// cut returns a source that yields table this many rows at a time.
func cut(table *accrete.Table, rows int) accrete.Source {
	var p []*accrete.Table
	for from := 0; from < table.Len(); from += rows {
		p = append(p, table.Slice(from, min(from+rows, table.Len())))
	}
	return accrete.SourceOf(p...)
}

func series[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

// formatted returns n cells, of which the i-th shows i modulo period.
func formatted(format string, n, period int) []string {
	return series(n, func(i int) string { return fmt.Sprintf(format, i%period) })
}

func repeat(n int, cells ...string) []string { return slices.Repeat(cells, n) }

func each[From, To any](s []From, convert func(From) To) []To {
	return series(len(s), func(i int) To { return convert(s[i]) })
}

func first(rows [][]float64) []float64 {
	return each(rows, func(x []float64) float64 { return x[0] })
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// want compares values as they print, so that NaN equals NaN.
func want[T any](t testing.TB, what string, got, wanted T) {
	t.Helper()
	if g, w := fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", wanted); g != w {
		t.Errorf("%s:\n got %.600s\nwant %.600s", what, g, w)
	}
}

func wantError(t testing.TB, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got error %v; want one with %q", err, phrase)
		}
	}
}
