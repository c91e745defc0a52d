package features_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete"
	"example.com/accrete/internal/modeltest"
)

// drawn returns n rows with the columns x0, x1 and so on.
func drawn(n int, seed uint64, row func(*rand.Rand) []float64) *accrete.Table {
	random, table := newRandom(seed), new(accrete.Table)
	for i := range n {
		for j, v := range row(random) {
			if i == 0 {
				table.Columns = append(table.Columns, accrete.Column{Name: fmt.Sprint("x", j)})
			}
			table.Columns[j].Numbers = append(table.Columns[j].Numbers, v)
		}
	}
	return table
}

func oneRow(x ...float64) *accrete.Table {
	return drawn(1, 0, func(*rand.Rand) []float64 { return x })
}

// skewed is far from any normal distribution.
func skewed(r *rand.Rand) []float64 {
	size := math.Exp(r.NormFloat64())
	return []float64{size, size * r.Float64(), r.ExpFloat64(), float64(r.IntN(20) / 19)}
}

func scores(t *testing.T, m *accrete.Model, table *accrete.Table) []float64 {
	t.Helper()
	p, err := m.Predict(table)
	must(t, err)
	return p.Anomaly
}

func TestAThresholdGivesItsRateOfAlarms(t *testing.T) {
	const models, rows = 6, 1000
	var learned, pooled []float64
	for seed := range uint64(models) {
		first, second := learn(t, nil, drawn(600, 3*seed, skewed)), learn(t, nil, drawn(300, 3*seed+1, skewed))
		unseen := drawn(rows, 3*seed+2, skewed)
		learned = append(learned, scores(t, first, unseen)...)
		pooled = append(pooled, scores(t, merged(t, first, second), unseen)...)
	}
	for name, all := range map[string][]float64{"learned": learned, "merged": pooled} {
		for threshold, factor := range map[float64]float64{0.3: 1.1, 1: 1.25, 2: 1.7} {
			alarms := float64(floats.Count(func(score float64) bool { return score > threshold }, all))
			if want := models * rows * math.Pow(10, -threshold); alarms > want*factor || alarms < want/factor {
				t.Errorf("%s: %v rows score over %v; want about %.0f", name, alarms, threshold, want)
			}
		}
	}
}

// A model of the density would learn the group, and then find it usual.
func TestATightGroupOfAnomaliesDoesNotHideItself(t *testing.T) {
	rows := drawn(1000, 1, func(r *rand.Rand) []float64 {
		centre, sd := 0.0, 1.0
		if r.Float64() < 0.05 {
			centre, sd = 4, 0.05
		}
		return []float64{centre + sd*r.NormFloat64(), centre + sd*r.NormFloat64(), centre + sd*r.NormFloat64()}
	})
	m := learn(t, nil, rows)
	if group, fringe := scores(t, m, oneRow(4, 4, 4))[0], scores(t, m, oneRow(2, -2, 2))[0]; !(group > fringe) {
		t.Errorf("the group scores %v, and a row on the fringe of the rest %v", group, fringe)
	}
}

func TestOneImpossibleCellIsNotAveragedAway(t *testing.T) {
	row := func(r *rand.Rand) []float64 {
		x := []float64{18 + 50*r.Float64()}
		for range 6 {
			x = append(x, math.Exp(r.NormFloat64()), float64(r.IntN(10)/9), float64(r.IntN(3)/2))
		}
		return x
	}
	m := learn(t, nil, drawn(600, 1, row))
	for _, age := range []float64{-40, 120} {
		x := row(newRandom(2))
		x[0] = age
		p, err := m.PredictWith(oneRow(x...), accrete.Query{Explain: true})
		must(t, err)
		if blamed := p.Explanations[0].Columns[0].Name; !(p.Anomaly[0] > 3) || blamed != "x0" {
			t.Errorf("an age of %v scores %v, for %s", age, p.Anomaly[0], blamed)
		}
	}
}

func TestExplainingNamesTheColumnToBlame(t *testing.T) {
	rows := drawn(600, 1, func(r *rand.Rand) []float64 {
		v := r.NormFloat64()
		return []float64{v + r.NormFloat64()/20, v + r.NormFloat64()/20, v + r.NormFloat64()/20, r.NormFloat64(), 0}
	})
	rows.Columns = append(rows.Columns, accrete.Column{Name: "kind", Text: slices.Repeat([]string{"u", "v"}, 300)})
	asked := func(kind string, x ...float64) *accrete.Table {
		return &accrete.Table{Columns: append(oneRow(x...).Columns, accrete.Column{Name: "kind", Text: []string{kind}})}
	}
	whole := learn(t, nil, rows)
	for name, m := range map[string]*accrete.Model{"whole": whole, "row-free": rowFree(t, whole)} {
		if usual := scores(t, m, asked("", 0, 0, 0, 0, 0))[0]; !(usual < 1) {
			t.Errorf("%s: a usual row with a blank scores %v", name, usual)
		}
		for want, row := range map[string]*accrete.Table{
			"x1": asked("u", -1, 1.5, -1, 0, 0), "x3": asked("u", 0, 0, 0, 9, 0),
			"x4": asked("u", 0, 0, 0, 0, 1e-3), "kind": asked("new", 0, 0, 0, 0, 0),
		} {
			p, err := m.PredictWith(row, accrete.Query{Explain: true})
			must(t, err)
			e := p.Explanations[0]
			sum := e.Baseline
			for _, r := range e.Columns {
				sum += r.Effect
			}
			if !(p.Anomaly[0] > 3) || e.Columns[0].Name != want || math.Abs(sum-p.Anomaly[0]) > 1e-9 {
				t.Errorf("%s: the score is %v, for %v; want over 3, for %s", name, p.Anomaly[0], e, want)
			}
		}
	}
}

func TestANewMonthIsNoAnomaly(t *testing.T) {
	rows, when := drawn(501, 1, skewed), accrete.Column{Name: "when"}
	for i := range rows.Len() {
		when.Times = append(when.Times, time.Date(2025, time.Month(1+i/500), 1, i%500, 0, 0, 0, time.UTC))
	}
	want := scores(t, learn(t, nil, rows.Slice(0, 500)), rows.Slice(500, 501))[0]
	rows.Columns = append(rows.Columns, when)
	if got := scores(t, learn(t, nil, rows.Slice(0, 500)), rows.Slice(500, 501))[0]; math.Abs(got-want) > 1e-6 {
		t.Errorf("the score is %v with the time, and %v without", got, want)
	}
}

func TestALastingChangeStopsBeingAnomalous(t *testing.T) {
	around := func(centre float64) func(*rand.Rand) []float64 {
		return func(r *rand.Rand) []float64 { return []float64{centre + r.NormFloat64()} }
	}
	m := modeltest.Reload(t, learn(t, nil, drawn(1000, 1, around(0))))
	before := scores(t, m, oneRow(10))[0]
	must(t, m.Learn(drawn(1000, 2, around(10))))
	if after := scores(t, m, oneRow(10))[0]; !(before > 3 && after < 1) {
		t.Errorf("the new level scores %v at first, and %v later", before, after)
	}
}
