package boost

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/internal/histtree"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/learner"
)

func TestDerivativesAreThoseOfTheLikelihood(t *testing.T) {
	for objective, logLikelihood := range map[objective]func(s []float64, y float64) float64{
		squared:  func(s []float64, y float64) float64 { return -(s[0] - y) * (s[0] - y) / 2 },
		poisson:  func(s []float64, y float64) float64 { return y*s[0] - math.Exp(s[0]) },
		logistic: func(s []float64, y float64) float64 { return y*s[0] - math.Log1p(math.Exp(s[0])) },
		softmax: func(s []float64, y float64) float64 {
			return s[int(y)] - math.Log(math.Exp(s[0])+math.Exp(s[1])+math.Exp(s[2]))
		},
	} {
		l := link{objective: objective, width: 3}
		for _, y := range []float64{0, 1} {
			const step = 1e-4
			at := func(move float64) float64 { return logLikelihood([]float64{0.7 + move, -1, 0.2}, y) }
			means := []float64{0.7, -1, 0.2}
			l.means(means)
			residual, curvature := l.derivatives(means[0], 0, float32(y))
			modeltest.Near(t, "residual", residual, (at(step)-at(-step))/(2*step), 1e-5)
			modeltest.Near(t, "curvature", curvature, (2*at(0)-at(step)-at(-step))/(step*step), 1e-5)
		}
	}
}

func fitted(examples []rows.Example, features []feature.Feature) *fit {
	f := &fit{features: features, gains: make([]float64, len(features)), rounds: 64, rng: 1}
	f.rows, f.model = examples, &model{link: link{objective: squared, width: 1, scale: 1}, rate: 0.15}
	f.run()
	for stage := range f.model.shares {
		f.model.shares[stage] = 1
	}
	return f
}

func (m *model) path(e *rows.Example) *path {
	var s scratch
	m.route(&s.routes, [][]float32{e.X}, [][]learner.Term{e.Terms})
	m.follow(&s.path, s.routes.of(0))
	return &s.path
}

func (m *model) predict(e *rows.Example) float64 {
	var out [1]float64
	m.answer(m.path(e), out[:])
	return out[0]
}

func TestRoutingRepeatsTheFit(t *testing.T) {
	r, examples := rand.New(rand.NewPCG(4, 0)), make([]rows.Example, 500)
	for i := range examples {
		x := []float32{float32(r.NormFloat64()), float32(r.IntN(6)), float32(r.IntN(3))}
		examples[i] = rows.Example{X: x, Value: math.Sin(float64(x[0] * x[1])), Weight: 1}
		if r.IntN(10) == 0 {
			x[r.IntN(len(x))] = float32(math.NaN())
		}
	}
	f := fitted(examples, []feature.Feature{{}, {Categorical: true}, {}})
	for i := range examples {
		modeltest.Near(t, "the answer", f.model.predict(&examples[i]), f.linked[i], 1e-6)
	}

	var together, alone routes
	for _, n := range []int{leastBlockRows, histtree.BlockRows - 1, histtree.BlockRows} {
		x, terms := make([][]float32, n), make([][]learner.Term, n)
		for i := range x {
			x[i] = examples[r.IntN(len(examples))].X
		}
		f.model.route(&together, x, terms)
		for i := range x {
			if f.model.route(&alone, x[i:i+1], terms); !slices.Equal(together.of(i), alone.of(0)) {
				t.Fatalf("row %d of %d ends at %v, and alone at %v", i, n, together.of(i), alone.of(0))
			}
		}
	}
}

// Were a row's own label in its statistic, the trees would fit noise and be sure of it.
func TestStatisticsUseIdsWithoutLeaking(t *testing.T) {
	const ids = 1500
	for effect, want := range map[float64]float64{0: 0, 3: 2.5} {
		r, examples := rand.New(rand.NewPCG(5, 0)), make([]rows.Example, 4*ids)
		for i := range examples {
			id := i % ids
			terms := []learner.Term{{Column: 1, Key: uint32(id), Value: 1}}
			examples[i] = rows.Example{Terms: terms, Value: effect*float64(2*(id%2)-1) + r.NormFloat64(), Weight: 1}
		}
		m, size := fitted(examples, nil).model, 0.0
		for i := range ids {
			size += math.Abs(m.predict(&examples[i])) / ids
		}
		modeltest.Near(t, "the mean size of an answer", size, want, 0.25+want/5)
	}
}

func TestLeavesFollowALaterLevel(t *testing.T) {
	r, examples := rand.New(rand.NewPCG(6, 0)), make([]rows.Example, 200)
	draw := func(level float64) rows.Example {
		x := r.Float32()
		return rows.Example{X: []float32{x}, Value: level + float64(x), Weight: 1}
	}
	for i := range examples {
		examples[i] = draw(0)
	}
	m := fitted(examples, []feature.Feature{{}}).model
	for range 400 {
		row := draw(1)
		m.learn(m.path(&row), &row)
	}
	modeltest.Near(t, "the answer", m.predict(&rows.Example{X: []float32{0.5}}), 1.5, 0.15)
}

func TestWideTablesAreScreened(t *testing.T) {
	const width, useful = 300, 250
	r, examples := rand.New(rand.NewPCG(7, 0)), make([]rows.Example, 200)
	for i := range examples {
		x := make([]float32, width)
		for j := range x {
			x[j] = 5 + r.Float32()
		}
		examples[i] = rows.Example{X: x, Value: float64(x[useful]) + 0.3*r.NormFloat64(), Weight: 1}
	}
	chosen := fitted(examples, make([]feature.Feature, width)).choose()
	if len(chosen) != mostFeatures || chosen[0] != useful {
		t.Errorf("chose %v", chosen)
	}
}

func TestSlopesAreTheWeightedDerivatives(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 0))
	for objective := range objectives {
		f := &fit{table: table{model: &model{link: link{objective, 1, 0, 1}}}}
		m := f.model
		if objective == softmax {
			m.width = 3
		}
		for range 11 { // two vectors, and some more
			f.rows = append(f.rows, rows.Example{Value: r.Float64(), Weight: r.Float32(), Output: r.Int32N(int32(m.outputs()))})
		}
		f.start()
		for i := range f.linked {
			f.linked[i] = r.Float64()
		}
		f.differentiate()
		for k, got := range f.sums {
			var want sums
			for i, s := range of(f, f.slopes, k) {
				means, w := make([]float64, m.width), float64(f.weights[i])
				for j := range means {
					if means[j] = of(f, f.linked, j)[i]; objective != squared {
						means[j] = math.Log(means[j])
					}
				}
				m.means(means)
				g, h := m.derivatives(means[k], k, f.targets[i])
				modeltest.Near(t, "a residual", float64(s.residual), w*g, 1e-6)
				modeltest.Near(t, "a curvature", float64(s.curvature), w*h, 1e-6)
				want = sums{want.squares + w*g*g, want.sizes + math.Abs(w*g), want.curvature + w*h}
			}
			modeltest.Near(t, "the squares", got.squares, want.squares, 1e-9)
			modeltest.Near(t, "the sizes", got.sizes, want.sizes, 1e-9)
			modeltest.Near(t, "the curvature", got.curvature, want.curvature, 1e-9)
		}
	}
}
