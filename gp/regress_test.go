package gp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/accrete"
	"example.com/accrete/gp"
)

// small keeps a test quick while it still evicts rows.
var small = accrete.Params{"inducing": 50, "replay": 100}

func TestEqualsExactProcessIfAllRowsInduce(t *testing.T) {
	const rows = 200
	train, test := field(rows, 1, noisyWave), field(50, 2, noisyWave)
	m := trained(t, accrete.Spec{Batch: 95, Params: accrete.Params{"inducing": rows}}, train)
	prior, scales := m.Tables()["prior"].Column("value").Numbers, m.Tables()["lengthscales"].Column("lengthscale").Numbers
	mean, signal, noise := prior[0], prior[1]*prior[1], prior[2]*prior[2]
	covariances := func(table *accrete.Table, i int) []float64 {
		return column(rows, func(j int) float64 {
			along := func(d int) float64 { return (table.Columns[d].Numbers[i] - train.Columns[d].Numbers[j]) / scales[d] }
			r := math.Sqrt(5) * math.Hypot(along(0), along(1))
			return signal * (1 + r + r*r/3) * math.Exp(-r)
		})
	}
	gram := mat.NewDense(rows, rows, nil)
	for i := range rows {
		gram.SetRow(i, covariances(train, i))
		gram.Set(i, i, signal+noise)
	}
	var inverse mat.Dense
	if err := inverse.Inverse(gram); err != nil {
		t.Fatal(err)
	}
	centred := mat.NewVecDense(rows, column(rows, func(i int) float64 { return train.Column("y").Numbers[i] - mean }))
	p, worst := must(m.Predict(test)), 0.0
	for i := range test.Len() {
		k := mat.NewVecDense(rows, covariances(test, i))
		sd := math.Sqrt(signal + noise - mat.Inner(k, &inverse, k))
		worst = max(worst, math.Abs(p.Mean[i]-mean-mat.Inner(k, &inverse, centred)), math.Abs(p.SD[i]-sd))
	}
	wantBetween(t, "the largest difference", worst, 0, 1e-5)
}

func TestIntervalsCoverTheirShare(t *testing.T) {
	for _, kernel := range []string{"matern32", "matern52", "rbf"} {
		m := trained(t, accrete.Spec{Batch: 1000, Params: accrete.Params{"kernel": kernel}}, field(2000, 1, noisyWave))
		wantBetween(t, kernel+" coverage", coverage(m, field(3000, 2, noisyWave)), 0.87, 0.93)
		wantBetween(t, kernel+" error", rmse(m, field(500, 2, wave)), 0, 0.1)
	}
}

func TestFewInducingPointsGoWhereTheDetailIs(t *testing.T) {
	bump := func(a, b float64, _ *rand.Rand) float64 { return math.Exp(-2*(a*a+b*b)) * math.Sin(4*a) }
	noisy := func(a, b float64, random *rand.Rand) float64 { return bump(a, b, nil) + 0.02*random.NormFloat64() }
	m := trained(t, accrete.Spec{Batch: 500, Params: accrete.Params{"inducing": 25}}, field(3000, 1, noisy))
	wantBetween(t, "the error", rmse(m, field(1000, 2, bump)), 0, 0.075) // 0.1 if they spread evenly
}

func TestDegenerateStreams(t *testing.T) {
	constant := field(1000, 1, func(_, _ float64, _ *rand.Rand) float64 { return 7 })
	copies := field(1000, 1, wave)
	for _, c := range copies.Columns {
		copy(c.Numbers, slices.Repeat([]float64{7}, 1000))
	}
	cases := map[string]*accrete.Table{"constant": constant, "copies": copies, "one row": constant.Slice(0, 1)}
	for name, table := range cases {
		m := trained(t, accrete.Spec{Params: small}, table)
		wantBetween(t, name+": error", rmse(m, table), 0, 1e-9)
		wantBetween(t, name+": sd", must(m.Predict(table)).SD[0], 1e-9, 7)
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	for _, unit := range []struct{ scale, offset float64 }{{1, 0}, {1e-30, 0}, {1e60, 0}, {1, 1e9}} {
		train, test := field(600, 1, noisyWave), field(200, 2, wave)
		for _, c := range slices.Concat(train.Columns, test.Columns) {
			for i, v := range c.Numbers {
				c.Numbers[i] = v*unit.scale + unit.offset
			}
		}
		m := trained(t, accrete.Spec{Params: small, Batch: 100}, train)
		wantBetween(t, fmt.Sprint("the error in units of ", unit), rmse(m, test)/unit.scale, 0, 0.14)
	}
}

func TestAbsurdFirstRowIsOutgrown(t *testing.T) {
	for _, name := range []string{"a", "y"} {
		train := field(600, 1, noisyWave)
		train.Column(name).Numbers[0] = -1e100
		m := trained(t, accrete.Spec{Params: small}, train)
		wantBetween(t, "the error with an absurd "+name, rmse(m, field(200, 2, wave)), 0, 0.15)
	}
}

func TestRecoversFromAStuckStart(t *testing.T) {
	stuck := field(300, 1, wave)
	for _, c := range stuck.Columns {
		clear(c.Numbers)
	}
	m := trained(t, accrete.Spec{Params: small}, stuck, field(1500, 2, noisyWave))
	wantBetween(t, "the error", rmse(m, field(200, 3, wave)), 0, 0.35)
}

func TestWeightCountsAsCopies(t *testing.T) {
	y := []accrete.Column{{Name: "y", Numbers: []float64{0, 10, 99}}}
	table := &accrete.Table{Columns: y, Weights: []float64{30, 10, 0}}
	wantBetween(t, "the mean", must(trained(t, accrete.Spec{Batch: 3}, table).Predict(table)).Mean[0], 2.499, 2.501)
}

func TestForgettingFollowsAChange(t *testing.T) {
	flipped := func(a, b float64, random *rand.Rand) float64 { return -noisyWave(a, b, random) }
	errorWith := func(factor float64) float64 {
		spec := accrete.Spec{Params: accrete.Params{"inducing": 50, "replay": 100, "forgetting": factor}}
		return rmse(trained(t, spec, field(800, 1, noisyWave), field(800, 2, flipped)), field(500, 3, flipped))
	}
	wantBetween(t, "the error with forgetting", errorWith(0.995), 0, 0.4)
	wantBetween(t, "the error without", errorWith(1), 0.8, 2)
}

func TestForgettingFollowsAColumnThatOnlyRises(t *testing.T) {
	const rows = 1500
	series := &accrete.Table{Columns: []accrete.Column{
		{Name: "time", Numbers: column(rows, func(i int) float64 { return float64(i) + 0.5 })},
		{Name: "y", Numbers: column(rows, func(i int) float64 { return math.Sin(float64(i) / 15) })},
	}}
	m := trained(t, accrete.Spec{Params: accrete.Params{"inducing": 40, "replay": 60, "forgetting": 0.98}}, series)
	wantBetween(t, "the error on the latest rows", rmse(m, series.Slice(rows-40, rows)), 0, 0.1)
}

func TestTasksAndCategoriesAreInputs(t *testing.T) {
	withSide := func(table *accrete.Table) *accrete.Table {
		table.Columns = append(table.Columns, accrete.Column{Name: "side", Text: column(table.Len(), func(i int) string {
			table.Column("y").Numbers[i] += float64(3 * (i % 2))
			return []string{"low", "high"}[i%2]
		})})
		return table
	}
	for _, task := range []string{"", "side"} {
		m := trained(t, accrete.Spec{Task: task, Batch: 800, Params: fixedSize}, withSide(field(800, 1, noisyWave)))
		wantBetween(t, "the error", rmse(m, withSide(field(200, 2, wave))), 0, 0.15)
	}
}

func TestCounts(t *testing.T) {
	for _, level := range []float64{1, 9} {
		rate := func(a, b float64, _ *rand.Rand) float64 { return math.Exp(level + wave(a, b, nil)/2) }
		counts := func(a, b float64, random *rand.Rand) float64 {
			return distuv.Poisson{Lambda: rate(a, b, nil), Src: random}.Rand()
		}
		m := trained(t, accrete.Spec{Goal: accrete.Count, Batch: 750, Params: fixedSize}, field(1500, 1, counts))
		wantBetween(t, "the relative error", rmse(m, field(300, 2, rate))/math.Exp(level), 0, 0.17)
		// Intervals of whole numbers cover more than their share.
		wantBetween(t, "coverage", coverage(m, field(1000, 2, counts)), 0.87, 0.98)
	}
}

func TestSizeStopsGrowing(t *testing.T) {
	var learner accrete.Learner
	kind := gp.Kind()
	kind.New = func(config accrete.Config) (accrete.Learner, error) {
		learner = must(gp.Kind().New(config))
		return learner, nil
	}
	params := accrete.Params{"inducing": 20, "replay": 200}
	m := must(accrete.New(kind, accrete.Spec{Target: "y", Batch: 100, Params: params}))
	sizes := column(5, func(i int) int64 {
		must(m.PredictThenLearn(field(1000, uint64(i), noisyWave)))
		return learner.Size()
	})
	if slices.Min(sizes) != slices.Max(sizes) {
		t.Errorf("the sizes after each 1,000 rows are %v, want them equal", sizes)
	}
}
