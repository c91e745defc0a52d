package features_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.com/accrete"
	"example.com/accrete/features"
	"example.com/accrete/internal/modeltest"
)

var must = modeltest.Must

var families = []string{"gauss", "binary", "nonneg", "laplace"}

func learn(t testing.TB, params accrete.Params, tables ...*accrete.Table) *accrete.Model {
	t.Helper()
	return modeltest.Learn(t, features.Kind(), accrete.Spec{Params: params}, tables...)
}

func predict(t testing.TB, m *accrete.Model, table *accrete.Table) *accrete.Prediction {
	t.Helper()
	p, err := m.PredictWith(table, accrete.Query{Impute: true})
	must(t, err)
	return p
}

// components returns a model's features by id, with the columns x0, x1 and so on in
// that order.
func components(m *accrete.Model) map[int][]float64 {
	columns, found := m.Tables()["components"].Columns, map[int][]float64{}
	slices.SortStableFunc(columns[1:], func(a, b accrete.Column) int {
		return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name))
	})
	for k, id := range columns[0].Numbers {
		for _, c := range columns[1:] {
			found[int(id)] = append(found[int(id)], c.Numbers[k])
		}
	}
	return found
}

// closest returns the id of the feature most like want, and its absolute cosine.
func closest(found map[int][]float64, want []float64) (id int, cosine float64) {
	for candidate, part := range found {
		if c := math.Abs(floats.Dot(part, want)) / floats.Norm(part, 2) / floats.Norm(want, 2); c > cosine {
			id, cosine = candidate, c
		}
	}
	return id, cosine
}

// recovery returns the number of features, and their mean cosine with the truth,
// matching each at most once.
func recovery(m *accrete.Model, truth [][]float64) (count int, cosine float64) {
	found := components(m)
	count = len(found)
	for _, want := range truth {
		id, c := closest(found, want)
		delete(found, id)
		cosine += c / float64(len(truth))
	}
	return count, cosine
}

func wantRecovery(t *testing.T, m *accrete.Model, truth [][]float64, least float64) {
	t.Helper()
	if count, cosine := recovery(m, truth); count != len(truth) || !(cosine >= least) {
		t.Errorf("found %d features at a cosine of %.3f; want %d at %v", count, cosine, len(truth), least)
	}
}

// edited returns a copy of a table of numbers with edit applied to each cell.
func edited(table *accrete.Table, edit func(row, column int, v float64) float64) *accrete.Table {
	out := &accrete.Table{Columns: slices.Clone(table.Columns)}
	for j := range out.Columns {
		cells := slices.Clone(out.Columns[j].Numbers)
		for i, v := range cells {
			cells[i] = edit(i, j, v)
		}
		out.Columns[j].Numbers = cells
	}
	return out
}

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 99)) }

// hidden returns table with 30% of its cells blank.
func hidden(table *accrete.Table) *accrete.Table {
	random := newRandom(1)
	return edited(table, func(_, _ int, v float64) float64 {
		if random.Float64() < 0.3 {
			return math.NaN()
		}
		return v
	})
}

// imputationError returns the root mean square error over the blanks of gappy.
func imputationError(t testing.TB, m *accrete.Model, gappy, truth *accrete.Table) float64 {
	t.Helper()
	var squares []float64
	for j, c := range predict(t, m, gappy).Imputed.Columns[:len(gappy.Columns)] {
		for i, want := range truth.Columns[j].Numbers {
			if math.IsNaN(gappy.Columns[j].Numbers[i]) && !math.IsNaN(want) {
				squares = append(squares, (c.Numbers[i]-want)*(c.Numbers[i]-want))
			}
		}
	}
	return math.Sqrt(stat.Mean(squares, nil))
}
