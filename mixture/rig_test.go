package mixture_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/mixture"
)

var must, predict = modeltest.Must, modeltest.Predict

// A blob is a planted cluster: its centre, plus a normal multiple of each axis, plus
// round noise.
type blob struct {
	centre []float64
	axes   [][]float64
	noise  float64
	weight float64
}

type scene []blob

func normals(n int, sd float64, random *rand.Rand) []float64 {
	x := make([]float64, n)
	for j := range x {
		x[j] = sd * random.NormFloat64()
	}
	return x
}

func distance(a, b []float64) (sum float64) {
	for j := range a {
		sum += (a[j] - b[j]) * (a[j] - b[j])
	}
	return math.Sqrt(sum)
}

// round returns k clusters of sd 1, whose centres are at least gap apart.
func round(k, width int, gap float64, seed uint64) (s scene) {
	random := rand.New(rand.NewPCG(seed, 1))
	for sd := gap / math.Sqrt(2*float64(width)); len(s) < k; sd *= 1.01 {
		centre := normals(width, sd, random)
		if !slices.ContainsFunc(s, func(b blob) bool { return distance(b.centre, centre) < gap }) {
			s = append(s, blob{centre: centre, noise: 1, weight: 1})
		}
	}
	return s
}

// stretched gives each cluster a long axis of its own, or all of them the same one.
func (s scene) stretched(length float64, parallel bool) scene {
	random, width := rand.New(rand.NewPCG(uint64(len(s)), 2)), len(s[0].centre)
	var axis []float64
	for k := range s {
		if k == 0 || !parallel {
			axis = normals(width, length/math.Sqrt(float64(width)), random)
		}
		s[k].axes = [][]float64{axis}
	}
	return s
}

// needles returns k parallel clusters, 15 times as long as wide, that lie side by side askew.
func needles(k, width int) (s scene) {
	for i := range k {
		centre, axis := make([]float64, width), slices.Repeat([]float64{15 / math.Sqrt(float64(width))}, width)
		centre[0], centre[1] = 5.5*float64(i), -5.5*float64(i)
		s = append(s, blob{centre: centre, axes: [][]float64{axis}, noise: 1, weight: 1})
	}
	return s
}

func (s scene) weighted(weights ...float64) scene {
	for k, w := range weights {
		s[k].weight = w
	}
	return s
}

// data is some rows, and the cluster of each, or -1 for a row that is not scored.
type data struct {
	*accrete.Table
	truth []int
}

func (s scene) rows(n int, seed uint64) data {
	random, total := rand.New(rand.NewPCG(seed, 3)), 0.0
	for _, b := range s {
		total += b.weight
	}
	d := data{Table: new(accrete.Table), truth: make([]int, n)}
	for j := range s[0].centre {
		d.Columns = append(d.Columns, accrete.Column{Name: fmt.Sprint("x", j), Numbers: make([]float64, n)})
	}
	for i := range n {
		for at := total * random.Float64(); at >= s[d.truth[i]].weight; d.truth[i]++ {
			at -= s[d.truth[i]].weight
		}
		b := s[d.truth[i]]
		along := normals(len(b.axes), 1, random)
		for j, c := range d.Columns {
			c.Numbers[i] = b.centre[j] + b.noise*random.NormFloat64()
			for a, axis := range b.axes {
				c.Numbers[i] += along[a] * axis[j]
			}
		}
	}
	return d
}

// changed replaces every cell.
func (d data) changed(by func(i, j int, v float64, random *rand.Rand) float64) data {
	random := rand.New(rand.NewPCG(4, 5))
	for j, c := range d.Columns {
		for i, v := range c.Numbers {
			c.Numbers[i] = by(i, j, v, random)
		}
	}
	return d
}

// sorted puts the rows in order of their clusters.
func (d data) sorted() data {
	order := make([]int, d.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return d.truth[a] - d.truth[b] })
	for _, c := range d.Columns {
		old := slices.Clone(c.Numbers)
		for i, from := range order {
			c.Numbers[i] = old[from]
		}
	}
	slices.Sort(d.truth)
	return d
}

func learn(t testing.TB, spec accrete.Spec, tables ...*accrete.Table) *accrete.Model {
	t.Helper()
	return modeltest.Learn(t, mixture.Kind(), spec, tables...)
}

func wantClusters(t *testing.T, m *accrete.Model, d data, count int, least float64) {
	t.Helper()
	got, index := m.Tables()["components"].Len(), modeltest.AdjustedRand(d.truth, predict(t, m, d.Table).Components)
	if got != count || !(index >= least) {
		t.Errorf("%d clusters, with an adjusted Rand index of %.3f; want %d, and at least %v", got, index, count, least)
	}
}
