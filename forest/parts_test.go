package forest

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

func TestQuickLog(t *testing.T) {
	for v := 1.0; v < 1e6; v *= 1.013 {
		near(t, "quickLog", quickLog(v), math.Log(v), 2e-5)
	}
}

// gini returns the weighted Gini impurity of some items, from its definition.
func gini(items []item) float64 {
	weights, total := map[int32]float64{}, 0.0
	for _, it := range items {
		weights[it.output] += float64(it.weight)
		total += float64(it.weight)
	}
	impurity := 0.0
	for _, w := range weights {
		impurity += w * (1 - w/total)
	}
	return impurity
}

func TestHistogramFindsTheBestEdge(t *testing.T) {
	for seed := range uint64(200) {
		rng, own := rand.New(rand.NewPCG(seed, 0)), random(seed)
		items := make([]item, 8+rng.IntN(100))
		for i := range items {
			items[i] = item{x: []float32{rng.Float32()}, value: 1, weight: 1 + rng.Float32(), output: rng.Int32N(2 + int32(seed/2%4))}
			if seed%2 == 1 && i%5 == 4 {
				items[i].x[0] = float32(math.NaN())
			}
		}
		var s sample
		if !s.take(items, 2+int(seed/2%4), &own) {
			continue
		}
		var c candidate
		s.read(&c, 0)
		c.binning = randomBinning(c.low, c.high, maxBins, &own)
		new(histogram).score(&c, &s, maxBins)

		gain := func(last int32, missingRight bool) float64 {
			var sides [2][]item
			for _, it := range items {
				right := bit(missing(it.x[0]) && missingRight || !missing(it.x[0]) && c.binning.of(it.x[0]) > last)
				sides[right] = append(sides[right], it)
			}
			return gini(items) - gini(sides[0]) - gini(sides[1])
		}
		best := 0.0
		for last := range int32(maxBins) {
			best = max(best, gain(last, true), gain(last, false))
		}
		near(t, "gain of the chosen cut", gain(c.cut.last, c.cut.missingRight), best, 1e-3)
		near(t, "share of the impurity", float64(c.cut.gain/s.impurity()), best/gini(items), 1e-4)
	}
}

func TestProjectionWeightIsTheRegressionSlope(t *testing.T) {
	rng, own := rand.New(rand.NewPCG(1, 0)), random(1)
	var items []item
	var xs, zs, weights []float64
	for range 50 {
		x := 100 + 3*rng.Float32()
		items = append(items, item{x: []float32{x}, value: 2*x + rng.Float32(), weight: 1 + rng.Float32()})
	}
	var b builder
	b.sample.take(items, 0, &own)
	for i, it := range items {
		xs, zs, weights = append(xs, float64(it.x[0])), append(zs, float64(b.sample.z[i]/it.weight)), append(weights, float64(it.weight))
	}
	fitted, _ := b.fitTerm(0)
	_, slope := stat.LinearRegression(xs, zs, weights, false)
	near(t, "weight", float64(fitted.weight), slope, 1e-5)
	near(t, "mean", float64(fitted.mean), stat.Mean(xs, weights), 1e-4)
}

// Without drift, the stack's covariance is the inverse of the summed outer products
// of the gradients, and each step is that times the gradient.
func TestNewtonStepInvertsTheCurvature(t *testing.T) {
	d, rng := newDemon(2, &temper{doubt: 0.02}), rand.New(rand.NewPCG(1, 0))
	n := len(d.weights)
	curvature, want := mat.NewSymDense(n, nil), mat.NewVecDense(n, slices.Clone(d.weights))
	for i := range n {
		curvature.SetSym(i, i, 1/0.02)
	}
	for range 100 {
		d.gradient = d.gradient[:0]
		for range n {
			d.gradient = append(d.gradient, 3*rng.NormFloat64())
		}
		gradient := mat.NewVecDense(n, d.gradient)
		curvature.SymRankOne(curvature, 1, gradient)
		var step mat.VecDense
		if err := step.SolveVec(curvature, gradient); err != nil {
			t.Fatal(err)
		}
		want.AddVec(want, &step)
		d.newtonStep()
	}
	for i, w := range d.weights {
		near(t, "weight", w, want.AtVec(i), 1e-9)
	}
}

func TestCalibrationCorrectsButKeepsTheWinner(t *testing.T) {
	var c calibration
	for i := range 5000 {
		c.learn([]float64{0.92, 0.05, 0.03}, int(bit(i%10 >= 7)))
		c.learn([]float64{0.41, 0.39, 0.2}, 2)
	}
	sure, wrong := []float64{0.92, 0.05, 0.03}, []float64{0.41, 0.39, 0.2}
	c.apply(sure)
	c.apply(wrong)
	near(t, "probability that has been right 7 times in 10", sure[0], 0.7, 0.02)
	near(t, "total", sum(sure)+sum(wrong), 2, 1e-12)
	if greatest(wrong) != 0 {
		t.Errorf("the winner changed: %v", wrong)
	}
}

func TestResidualsKeepTheLatestQuantiles(t *testing.T) {
	var r residuals
	var all []float64
	for rng := rand.New(rand.NewPCG(1, 0)); len(all) < 2500; {
		all = append(all, rng.ExpFloat64()*float64(len(all)))
		r.add(all[len(all)-1])
	}
	latest := slices.Sorted(slices.Values(all[len(all)-keptResiduals:]))
	near(t, "90% reach", r.reach(0.9), latest[900], 0)
}

func TestReservoirIsUniformAndKeepsRareClasses(t *testing.T) {
	const capacity, rows = 400, 40_000
	var s store
	var r reservoir
	rng := random(1)
	for i := range rows {
		at := s.add(example{value: float64(i), output: bit(i%200 == 0)})
		r.offer(at, capacity, &s, &rng)
		s.release(at)
	}
	var ages [2][]float64
	var weights [2]float64
	for _, at := range r.slots {
		row := s.slots[at]
		ages[row.output] = append(ages[row.output], row.value/rows)
		weights[row.output] += float64(r.weight(row.output)) / capacity
	}
	near(t, "rare rows held", float64(len(ages[1])), capacity/16, 2)
	near(t, "weighted share of the rare class", weights[1], 1.0/200, 1e-6)
	near(t, "mean position of common rows", stat.Mean(ages[0], nil), 0.5, 0.05)
	near(t, "mean position of rare rows", stat.Mean(ages[1], nil), 0.5, 0.18)
	near(t, "rows in the store", float64(len(s.slots)-len(s.free)), capacity, 0)
}

func TestFenceTamesOnlyWhatIsAbsurd(t *testing.T) {
	var f fence
	f.add(1e9)
	for i := range 100 {
		f.add(float64(i % 10))
	}
	near(t, "an absurd target", f.bounds().tame(1e9), 9, 0)
	near(t, "a large one", f.bounds().tame(500), 500, 0)
	for range 3 {
		f.add(1e9)
	}
	near(t, "one that recurs", f.bounds().tame(1e9), 1e9, 0)
}

func TestValleyLiesBetweenClusters(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	draw := func(value func(i int) float64) (values []float32) {
		for i := range looseRows {
			values = append(values, float32(value(i)))
		}
		return values
	}
	at, depth := valley(draw(func(i int) float64 { return float64(10+6*(i%2)) + rng.NormFloat64() }))
	near(t, "valley", float64(at), 13, 0.3)
	near(t, "depth", float64(depth), 1, 0)
	for name, value := range map[string]func(int) float64{
		"one cluster":   func(int) float64 { return rng.NormFloat64() },
		"whole numbers": func(int) float64 { return float64(rng.IntN(2)) },
	} {
		_, depth := valley(draw(value))
		near(t, "depth in "+name, float64(depth), 0, 0)
	}
}

func TestGroups(t *testing.T) {
	groups, err := parseGroups("image=P00..P11:3x4; series=t*:sequence;form=age, city")
	if err != nil {
		t.Fatal(err)
	}
	var places []place
	for _, column := range []string{"p05", "t_a", "City", "p5", "t_b"} {
		places = append(places, locate(column, groups, places))
	}
	if want := []place{{1, 5}, {2, 0}, {3, 1}, {}, {2, 1}}; !slices.Equal(places, want) || groups[0].width != 4 {
		t.Errorf("got places %v and width %d, want %v and 4", places, groups[0].width, want)
	}
	for text, want := range map[string]string{
		"image":            "equals sign",
		"a=x;a=y":          "two groups",
		"a=p0..p8:2x2":     "9 columns for 4 cells",
		"a=p9..p1":         "rising range",
		"a=p0..p999999999": "rising range",
		"a=x,t*":           "one prefix",
		"a=p*:99999x99999": "cells",
	} {
		if _, err := parseGroups(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want an error with %q", text, err, want)
		}
	}
}

func TestEventsAreDebounced(t *testing.T) {
	var log eventLog
	for row := int64(100); row < 5000; row += 100 {
		log.note(newSetting+eventKind(row/100%2), row, 0, 0)
		log.note(newClass, row, 0, int(row))
	}
	log.note(settingReturned, 9000, 0, 0)
	var repeats []int64
	for _, e := range log.events {
		repeats = append(repeats, e.repeats)
	}
	if want := []int64{48, 0, 0, 46, 0}; !slices.Equal(repeats, want) {
		t.Errorf("events have %v repeats, want %v", repeats, want)
	}
}

func TestFaithFindsTheBestMixture(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for slope, want := range map[float64]float64{-1: 0, 0.3: 0.3, 1.5: 1} {
		var f faith
		for range 5000 {
			blend, departure := 100*rng.Float64(), rng.NormFloat64()
			label := blend + slope*departure + 0.2*rng.NormFloat64()
			f.learn([]float64{blend}, []float64{blend + departure}, judge{numeric: true, value: label}, 2)
		}
		near(t, "the stack's share", f.share(), want, 0.02)
	}
}
