package forest_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/modeltest"
)

func merged(sites ...*accrete.Model) *accrete.Model {
	m, _, err := accrete.Merge(sites, accrete.MergeOptions{})
	return reload(must(m, err))
}

func rowFree(m *accrete.Model) *accrete.Model { return reload(must(m.WithoutRows())) }

func TestTasksAndGroupsSurviveMerging(t *testing.T) {
	t.Parallel()
	spec, first := everything(60, 1)
	_, second := everything(60, 2)
	spec.Params["preset"] = "fast"
	shapes := generate("classes", 3000, 1)
	ungrouped := accrete.Spec{Task: "task", Params: accrete.Params{"preset": "fast"}}
	other := learn(ungrouped, second[1], inTask("shapes", shapes.Slice(0, 100)), second[0])
	m, test := merged(learn(spec, first...), rowFree(other)), shapes.Slice(100, 200)
	for _, m := range []*accrete.Model{m, rowFree(m)} {
		atLeast(t, "accuracy in a task", accuracy(m, inTask("shapes", test)), 90)
		atLeast(t, "accuracy with the task unnamed", accuracy(m, test), 90)
		teach(m, first...)
	}
}

// The sites have opposite concepts, and so half the pooled rows contradict either.
func TestEachSitesConceptWakesAfterAMerge(t *testing.T) {
	t.Parallel()
	rows := generate("sea", 4000, 1).Slice(0, 1000)
	flipped := unlabel(rows, func(int) bool { return true })
	names := slices.Compact(slices.Sorted(slices.Values(target(flipped).Text)))
	for i, label := range target(flipped).Text {
		target(flipped).Text[i] = names[1-slices.Index(names, label)]
	}
	m := merged(learn(accrete.Spec{}, rows.Slice(0, 400)), learn(accrete.Spec{}, flipped.Slice(400, 800)))
	atLeast(t, "concepts", float64(m.Tables()["settings"].Len()), 3)
	teach(m, flipped.Slice(800, 860))
	atLeast(t, "accuracy", running(m, flipped.Slice(860, 1000)), 80)
}

// Errors vary by a tenth with a site's rows and with the merge's seed, so both are averaged.
func TestManySitesMergeWithinTheBudget(t *testing.T) {
	t.Parallel()
	const rows = 40
	spec, test := with(0, "preset", "fast"), generate("friedman", 500, 100)
	spec.MaxMemory = 1 << 20
	var sites []*accrete.Model
	for site := range uint64(100) {
		sites = append(sites, learn(spec, generate("friedman", rows, site)))
	}
	scores := means(3, func(seed uint64) []float64 {
		spec.Seed = seed // the merge takes the first site's
		sites[0] = learn(spec, generate("friedman", rows, 0))
		m := merged(sites...)
		atMost(t, "bytes", float64(m.Summary().Bytes), float64(spec.MaxMemory))
		scores := evaluate(m, test)
		return []float64{scores["coverage"], scores["mae"]}
	})
	alone := mean(10, func(site uint64) float64 { return evaluate(sites[site], test)["mae"] })
	between(t, "coverage", scores[0], 0.85, 0.96)
	atMost(t, "error against a site's", scores[1]/alone, 0.85)
}

// priced returns rows whose number mostly depends on two categories together.
func priced(rows int, seed uint64) *accrete.Table {
	random := rand.New(rand.NewPCG(seed, 0))
	var kind, size []string
	var x, y []float64
	for range rows {
		a, b, u := random.IntN(8), random.IntN(8), random.Float64()
		kind, size = append(kind, string(rune('a'+a))), append(size, string(rune('p'+b)))
		x, y = append(x, u), append(y, float64(a*5%8+b*3%8)+8*math.Sin(9*u)+random.NormFloat64())
	}
	return &accrete.Table{Columns: []accrete.Column{
		{Name: "kind", Text: kind}, {Name: "size", Text: size}, {Name: "x", Numbers: x}, {Name: "y", Numbers: y},
	}}
}

func TestRowFreeMergeBeatsEverySite(t *testing.T) {
	t.Parallel()
	test, best := priced(400, 0), math.Inf(1)
	var shared []*accrete.Model
	for seed := range uint64(3) {
		site := learn(accrete.Spec{}, priced(120, 1+seed))
		best, shared = min(best, rmse(site, test)), append(shared, rowFree(site))
	}
	scores := evaluate(merged(shared...), test)
	atMost(t, "error against the best site's", scores["rmse"]/best, 1)
	between(t, "coverage", scores["coverage"], 0.86, 0.98)
}

func TestRowFreeCopiesAreNoSurerOfNoisyLabels(t *testing.T) {
	t.Parallel()
	test := generate("customers", 1500, 0)
	var shared []*accrete.Model
	losses := means(3, func(seed uint64) []float64 {
		site := learn(accrete.Spec{}, generate("customers", 300, 1+seed))
		shared = append(shared, rowFree(site))
		return []float64{evaluate(site, test)["log_loss"], evaluate(shared[seed], test)["log_loss"]}
	})
	scores := evaluate(merged(shared...), test)
	atMost(t, "a copy's log loss against its site's", losses[1]/losses[0], 1.1)
	atMost(t, "the merge's against a site's", scores["log_loss"]/losses[0], 1.05)
	atMost(t, "the merge's calibration error", scores["calibration_error"], 0.05)
}

func TestRowFreeIntervalsCoverNoisyNumbers(t *testing.T) {
	t.Parallel()
	noisy := func(rows int, seed uint64) *accrete.Table {
		table, random := priced(rows, seed), rand.New(rand.NewPCG(seed, 1))
		for i := range target(table).Numbers {
			target(table).Numbers[i] += 5 * random.NormFloat64()
		}
		return table
	}
	whole, test := learn(accrete.Spec{}, noisy(600, 1)), noisy(1500, 2)
	before := evaluate(whole, test)["coverage"]
	between(t, "coverage without rows", evaluate(rowFree(whole), test)["coverage"], before-0.04, before+0.04)
}

// stamped returns rows whose target y follows a time that float32 cannot resolve. The
// column rare has one value, and the first and last rows are extreme.
func stamped(rows int, seed uint64) *accrete.Table {
	random := rand.New(rand.NewPCG(seed, 0))
	var time, x, y []float64
	for i := range rows {
		u, extreme := random.Float64(), 0.0
		if i == 0 || i == rows-1 {
			extreme = 30
		}
		time, x, y = append(time, 1.7e12+1000*u), append(x, random.NormFloat64()+extreme), append(y, 100*u+extreme)
	}
	rare := slices.Repeat([]float64{math.NaN()}, rows)
	rare[rows/2] = 1234567 + random.Float64()
	return &accrete.Table{Columns: []accrete.Column{
		{Name: "time", Numbers: time}, {Name: "x", Numbers: x}, {Name: "rare", Numbers: rare}, {Name: "y", Numbers: y},
	}}
}

func TestLargeValuesKeepTheirPrecisionInAMerge(t *testing.T) {
	spec := with(0, "preset", "fast")
	m := merged(rowFree(learn(spec, stamped(200, 1))), learn(spec, stamped(200, 2)))
	atMost(t, "error", evaluate(m, stamped(200, 3))["mae"], 4)
}

// cellsIn counts the table's cells that the file holds, as given or less the column's
// first value, in either precision.
func cellsIn(file []byte, rows *accrete.Table) (found int) {
	for _, c := range rows.Columns {
		for _, v := range c.Numbers {
			forms := [][]byte{binary.LittleEndian.AppendUint64(nil, math.Float64bits(v))}
			for _, stored := range []float64{v, v - c.Numbers[0]} {
				if stored != 0 && math.Abs(stored) < 1e9 {
					forms = append(forms, binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(stored))))
				}
			}
			if !math.IsNaN(v) && slices.ContainsFunc(forms, func(form []byte) bool { return bytes.Contains(file, form) }) {
				found++
			}
		}
	}
	return found
}

func TestRowFreeFileHoldsNoCell(t *testing.T) {
	t.Parallel()
	for _, n := range []int{1, 2, 4, 5, 11, 40} {
		rows := stamped(n, uint64(n))
		m := learn(accrete.Spec{Goal: accrete.Regress}, rows, unlabel(rows, never))
		atLeast(t, "cells in the whole file", float64(cellsIn(modeltest.Encode(m), rows)), float64(3*n))
		if n < 3 { // the model's own scores hold the mean target
			rows.Columns = rows.Columns[:3]
		}
		atMost(t, "cells in the row-free file", float64(cellsIn(modeltest.Encode(rowFree(m)), rows)), 0)
	}
}

func TestRowFreeForestKeepsWhatItKnew(t *testing.T) {
	t.Parallel()
	whole, test := learn(with(0, "preset", "fast"), generate("friedman", 1000, 1)), generate("friedman", 500, 2)
	m := rowFree(whole)
	before := evaluate(m, test)["mae"]
	atMost(t, "error without rows, against that with them", before/evaluate(whole, test)["mae"], 1.15)
	atMost(t, "error after a second export, against before", evaluate(rowFree(m), test)["mae"]/before, 1.1)
	teach(m, generate("friedman", 300, 3))
	atMost(t, "error after more rows, against before", evaluate(m, test)["mae"]/before, 1.05)
}
