package forecast_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"example.com/accrete"
	"example.com/accrete/forecast"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/internal/rig"
)

var chain = []shop{weekly("a", 5), weekly("b", 800), weekly("c", 60).between(20, 1000), weekly("d", 9), weekly("e", 30)}

func TestDailyFilesGiveTheModelOfOneFile(t *testing.T) {
	whole, daily := learn(t, spec(3), days(0, 45, chain...)), learn(t, spec(3))
	for day := range 45 {
		rig.Must(t, daily.Learn(days(day, day+1, chain...)))
		daily = modeltest.Reload(t, daily)
	}
	rig.Want(t, "the forecast", ask(t, daily, nil), ask(t, whole, nil))
	rig.Want(t, "the scores", rig.Lines(daily.Tables()["ahead"]), rig.Lines(whole.Tables()["ahead"]))
	rig.Want(t, "the next step's", daily.Summary().Metrics, whole.Summary().Metrics)
}

func TestSeriesMayComeOneAfterAnother(t *testing.T) {
	m := learn(t, spec(7))
	for _, s := range chain {
		rig.Must(t, m.Learn(days(0, 90, s)))
	}
	wantNear(t, ask(t, m, nil), "e", 0.05, func(step int) float64 { return 30 * week(89+step) })
	rig.Want(t, "steps scored", m.Tables()["ahead"].Len(), 7)
}

func TestNoPredictionDependsOnItsOwnTimeOrLater(t *testing.T) {
	rows := days(0, 36, chain...)
	before, err := learn(t, spec(3)).PredictThenLearn(rows)
	rig.Must(t, err)
	for _, day := range []int{9, 21, 30, 31, 32, 33, 34} {
		changed, first := days(0, 36, chain...), slices.Index(rows.Columns[0].Text, date(day))
		for i := first; i < rows.Len(); i++ {
			changed.Columns[2].Numbers[i] *= 1.5
		}
		after, err := learn(t, spec(3)).PredictThenLearn(changed)
		rig.Must(t, err)
		end := days(0, day+1, chain...).Len()
		rig.Want(t, "answered", math.IsNaN(after.Mean[end-1]), false)
		rig.Want(t, date(day), fmt.Sprint(after.Mean[:end], after.Upper[:end]),
			fmt.Sprint(before.Mean[:end], before.Upper[:end]))
	}
}

// Were a fit scored on values that it had seen, it would seem to foretell noise.
func TestNoiseIsNotForetold(t *testing.T) {
	var shops []shop
	for seed := range 6 {
		shops = append(shops, shop{fmt.Sprint(seed), func(day int) float64 { return noise(seed, day) }})
	}
	for _, miss := range learn(t, spec(2), days(0, 300, shops...)).Tables()["ahead"].Column("mae").Numbers {
		modeltest.Near(t, "the error", miss, math.Sqrt(2/math.Pi)+0.03, 0.05)
	}
}

func TestAnyRowsGiveSoundForecasts(t *testing.T) {
	values := rapid.OneOf(rapid.Float64Range(-5, 5), rapid.SampledFrom([]float64{0, 1e-300, 1e99, -1e99, math.NaN()}))
	times := rapid.OneOf(rapid.Float64Range(0, 40), rapid.SampledFrom([]float64{1, 2, 3, 5, 8, -1e90, 1e18}))
	rapid.Check(t, func(r *rapid.T) {
		rows := accrete.NewTable("date", "shop", "x", "y")
		for range rapid.IntRange(1, 40).Draw(r, "rows") {
			rows.AddRow(math.Round(times.Draw(r, "t")), rapid.IntRange(0, 1).Draw(r, "shop"), values.Draw(r, "x"),
				values.Draw(r, "y"))
		}
		f, err := modeltest.Reload(t, learn(t, spec(2), rows)).Forecast(nil, accrete.Query{Steps: 4})
		for i := 0; err == nil && i < f.Len(); i++ {
			if !(f.Lower[i] <= f.Mean[i] && f.Mean[i] <= f.Upper[i] && f.SD[i] >= 0) || math.IsInf(f.Upper[i]-f.Lower[i], 0) {
				r.Fatalf("the forecast is %v, from %v to %v", f.Mean[i], f.Lower[i], f.Upper[i])
			}
		}
	})
}

func TestTheBudgetHolds(t *testing.T) {
	small := spec(2)
	small.MaxMemory = 1 << 20
	var shops []shop
	for i := range 80 {
		shops = append(shops, weekly(fmt.Sprint("shop ", i), float64(10+i)))
	}
	m := learn(t, small, days(0, 150, shops...))
	wantNear(t, ask(t, m, nil), "shop 79", 0.05, func(step int) float64 { return 89 * week(149+step) })
	rig.Want(t, "history is cut", m.Tables()["series"].Column("values").Numbers[0] < 110, true)

	crowd := accrete.NewTable("date", "shop", "y")
	for i := range 3000 {
		crowd.AddRow(date(150+i/1500), fmt.Sprint("stall ", i), 50)
	}
	rig.Must(t, m.Learn(crowd))
	if s := m.Summary(); s.Bytes > small.MaxMemory || !bytes.Contains(fmt.Append(nil, s.Doubts), []byte("ended first")) {
		t.Errorf("the model takes %d bytes, and has the doubts %q", s.Bytes, s.Doubts)
	}
}

func TestSitesMerge(t *testing.T) {
	sites := []*accrete.Model{learn(t, spec(7), days(0, 60, chain[:2]...)), learn(t, spec(7), days(0, 60, chain[2:]...))}
	m, _, err := accrete.Merge(sites, accrete.MergeOptions{})
	rig.Must(t, err)
	rig.Must(t, m.Learn(days(60, 62, chain...)))
	central := ask(t, learn(t, spec(7), days(0, 62, chain...)), nil)
	for _, name := range []string{"b", "e"} {
		first := slices.Index(central.Series, name)
		wantNear(t, ask(t, m, nil), name, 0.02, func(step int) float64 { return central.Mean[first+step-1] })
	}
}

func TestAForgottenSeriesLeavesNoTrace(t *testing.T) {
	m := modeltest.Reload(t, learn(t, spec(3), days(0, 45, chain...)))
	for day := 45; day < 300; day += 51 { // past the early rows, so that the learner's own are used
		rig.Must(t, m.Learn(days(day, day+51, chain...)))
	}
	_, err := m.Forget(t.Context(), accrete.ForgetOptions{Where: map[string][]string{"shop": {"e"}}})
	rig.Must(t, err)
	want := ask(t, learn(t, spec(3), days(0, 300, chain[:4]...)), nil)
	want.Learned += 300 // forgetting does not renumber the stream
	rig.Want(t, "the forecast", ask(t, m, nil), want)
}

func TestForecastingWhileLearning(t *testing.T) {
	m := learn(t, spec(3), days(0, 20, chain...))
	var askers sync.WaitGroup
	for range 2 {
		askers.Go(func() {
			for range 10 {
				if _, err := m.Forecast(nil, accrete.Query{}); err != nil || m.Tables()["ahead"] == nil {
					t.Errorf("there is no forecast or no score (%v)", err)
				}
			}
		})
	}
	rig.Must(t, m.Learn(days(20, 45, chain...)))
	askers.Wait()
	rig.Want(t, "the forecast", ask(t, m, nil), ask(t, learn(t, spec(3), days(0, 45, chain...)), nil))
}

func TestGoldenModel(t *testing.T) {
	plan, truth := promoted(160, 167)
	modeltest.Golden{
		Kind: forecast.Kind(),
		Train: func() *accrete.Model {
			past, _ := promoted(0, 160)
			return learn(t, spec(7), past)
		},
		Answers: func(m *accrete.Model) []float64 { return ask(t, m, plan).Mean },
		Loss: func(answers []float64) (loss float64) {
			for i, y := range truth {
				loss += math.Abs(answers[i] - y)
			}
			return loss
		},
		GoOn: func(m *accrete.Model) {
			more, _ := promoted(160, 200)
			rig.Must(t, m.Learn(more))
			plan, truth := promoted(200, 207)
			wantNear(t, ask(t, m, plan), "a", 0.08, func(step int) float64 { return truth[step-1] })
		},
	}.Check(t)
}
