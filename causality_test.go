package accrete_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/rig"
)

// A visit is a row of a stream with ties, gaps and bursts. Times are in hours.
type visit struct {
	at, told int
	who      string
	x, y     float64
}

func randomVisits(random *rand.Rand, n int) (visits []visit) {
	for at := 0; len(visits) < n; at += []int{0, 0, 1, 1, 2, 20}[random.IntN(6)] {
		v := visit{at: at, told: at + random.IntN(30)}
		v.redraw(random)
		visits = append(visits, v)
	}
	return visits
}

func (v *visit) redraw(random *rand.Rand) {
	v.who, v.x = fmt.Sprint("shop ", random.IntN(4)), random.NormFloat64()
	v.y = float64(random.IntN(2)) + float64(int(v.x+9)%2)
}

func hourly(hours int) string {
	return time.Date(2025, 3, 1, hours, 0, 0, 0, time.UTC).Format(time.DateTime)
}

func visitTable(visits []visit, spec accrete.Spec) *accrete.Table {
	return tabulated(visits, spec, hourly)
}

func stepTable(visits []visit, spec accrete.Spec) *accrete.Table {
	return tabulated(visits, spec, strconv.Itoa)
}

func tabulated(visits []visit, spec accrete.Spec, spell func(int) string) *accrete.Table {
	t := accrete.NewTable("at", "who", "x", "y", "told")
	for _, v := range visits {
		t.AddRow(spell(v.at), v.who, v.x, v.y, spell(v.told))
	}
	if spec.LabelTime == "" {
		t.Columns = t.Columns[:4]
	}
	return t
}

// eachWayToWait runs a test with each kind of delay, and tells it when a label is due.
func eachWayToWait(t *testing.T, test func(t *testing.T, spec accrete.Spec, due func(visit) int)) {
	for name, way := range map[string]struct {
		spec accrete.Spec
		due  func(visit) int
	}{
		"none":   {accrete.Spec{Goal: accrete.Regress}, func(v visit) int { return v.at }},
		"time":   {accrete.Spec{Goal: accrete.Classify, TimeDelay: "12h"}, func(v visit) int { return v.at + 12 }},
		"column": {accrete.Spec{Goal: accrete.Regress, LabelTime: "told"}, func(v visit) int { return v.told }},
		"rows":   {accrete.Spec{Goal: accrete.Classify, Delay: 3, Batch: 2}, func(v visit) int { return v.at }},
	} {
		spec := way.spec
		spec.Target, spec.Time, spec.Sequence, spec.Params = "y", "at", "who", accrete.Params{"preset": "fast"}
		t.Run(name, func(t *testing.T) { test(t, spec, way.due) })
	}
}

// answers spells each row's prediction, whatever the order of the classes.
func answers(t *testing.T) func(*accrete.Prediction, error) []string {
	return func(p *accrete.Prediction, err error) []string {
		rig.Must(t, err)
		return rig.Series(p.Len(), func(i int) string {
			if p.Mean != nil {
				return fmt.Sprint(p.Mean[i], p.SD[i])
			}
			shares := map[string]float64{}
			for class, share := range p.Probabilities[i] {
				if share > 0 {
					shares[p.Classes[class]] = share
				}
			}
			return fmt.Sprint(shares)
		})
	}
}

// inputsAsked returns the inputs of each row by name, as a learner is shown them to predict.
func inputsAsked(t *testing.T, spec accrete.Spec, table *accrete.Table) []string {
	var got rig.Recorder
	kind := got.Kind()
	kind.Histories, spec.Params = true, nil
	rig.Must(t, rig.NewModel(t, kind, spec).Learn(table))
	return rig.Each(got.Asked, func(row rig.AskedRow) string {
		named := map[string]float64{}
		for j, v := range row.X {
			if in := got.Schema.Inputs()[j]; !math.IsNaN(v) && v != in.Absent() {
				named[in.Name] = v
			}
		}
		return fmt.Sprint(named, row.Known)
	})
}

func reloaded(t *testing.T, m *accrete.Model) *accrete.Model {
	m, err := rig.Decode(rig.Encode(t, m), m.Kind())
	rig.Must(t, err)
	return m
}

func TestNothingDependsOnWhatIsKnownOnlyLater(t *testing.T) {
	eachWayToWait(t, func(t *testing.T, spec accrete.Spec, due func(visit) int) {
		for seed := range uint64(2) {
			random := rand.New(rand.NewPCG(seed, 1))
			visits := randomVisits(random, 150)
			now, other := visits[60+random.IntN(60)].at, slices.Clone(visits)
			for i := range other {
				if v := &other[i]; v.at > now {
					v.redraw(random)
				} else if due(*v) >= now {
					v.y = math.Mod(v.y+1, 3)
				}
			}
			past := slices.IndexFunc(visits, func(v visit) bool { return v.at > now })
			// Some rows of the future come early, and so those after them late.
			early := func(visits []visit) *accrete.Table {
				return visitTable(slices.Concat(visits[:40], visits[140:], visits[40:140]), spec)
			}
			a, b := inputsAsked(t, spec, early(visits)), inputsAsked(t, spec, early(other))
			rig.Want(t, "inputs", b[:past], a[:past])

			first, second := rig.NewModel(t, forest.Kind(), spec), rig.NewModel(t, forest.Kind(), spec)
			a, b = answers(t)(first.PredictThenLearn(early(visits))), answers(t)(second.PredictThenLearn(early(other)))
			rig.Want(t, "predictions", slices.Concat(b[:40], b[50:past+10]), slices.Concat(a[:40], a[50:past+10]))
			rig.Want(t, "later ones agree", slices.Equal(a, b), false)
		}
	})
}

func TestTimesIgnoreHowRowsAreCutAndAsked(t *testing.T) {
	eachWayToWait(t, func(t *testing.T, spec accrete.Spec, _ func(visit) int) {
		spec.Batch = 1 // as each call ends its batch
		random := rand.New(rand.NewPCG(2, 2))
		table := visitTable(randomVisits(random, 200), spec)
		whole, cut := rig.NewModel(t, forest.Kind(), spec), rig.NewModel(t, forest.Kind(), spec)
		want, got := answers(t)(whole.PredictThenLearn(table)), []string{}
		probe := table.Slice(199, 200)
		for from, to := 0, 40; from < table.Len(); from, to = to, min(table.Len(), to+1+random.IntN(7)) {
			got = append(got, answers(t)(cut.PredictThenLearn(table.Slice(from, to)))...)
			asked := table.Slice(min(to, 199), min(to+3, 200))
			if answer := answers(t)(cut.Predict(asked)); random.IntN(6) == 0 {
				fresh := reloaded(t, cut)
				rig.Want(t, "a fresh copy's answer", answers(t)(fresh.Predict(asked)), answer)
				cut = fresh
			}
		}
		rig.Want(t, "predictions", got, want)
		rig.Want(t, "scores", cut.Summary().Metrics, whole.Summary().Metrics)
		rig.Want(t, "the last answer", answers(t)(cut.Predict(probe)), answers(t)(whole.Predict(probe)))
	})
}

func TestPredictAnswersAsLearnWould(t *testing.T) {
	eachWayToWait(t, func(t *testing.T, spec accrete.Spec, _ func(visit) int) {
		if spec.Delay > 0 {
			t.Skip("rows that are only predicted do not shorten a delay in rows")
		}
		visits := randomVisits(rand.New(rand.NewPCG(3, 3)), 160)
		cut := 120
		for visits[cut].at == visits[cut-1].at {
			cut++
		}
		horizon, tableOf := accrete.Next, visitTable
		if spec.TimeDelay+spec.LabelTime != "" { // times are steps, as the far horizon holds dates back
			horizon, tableOf, spec.TimeDelay = accrete.Far, stepTable, strings.Replace(spec.TimeDelay, "h", "steps", 1)
		}
		m := rig.NewModel(t, forest.Kind(), spec)
		rig.Must(t, m.Learn(tableOf(visits[:cut], spec)))
		saved := rig.Encode(t, m)
		// Rows that are learned without labels teach the forest nothing, but do join the histories.
		for i := range visits[cut:] {
			visits[cut+i].y = math.NaN()
		}
		slices.SortStableFunc(visits[cut:], func(a, b visit) int { return strings.Compare(a.who, b.who) })
		later := tableOf(visits[cut:], spec)
		got := answers(t)(m.PredictWith(later, accrete.Query{Horizon: horizon}))
		rig.Want(t, "unchanged by predicting", bytes.Equal(rig.Encode(t, m), saved), true)
		rig.Want(t, "predictions", got, answers(t)(m.PredictThenLearn(later)))
	})
}

func TestDistinctTimesCostNoAccuracy(t *testing.T) {
	visits := randomVisits(rand.New(rand.NewPCG(4, 4)), 100)
	for i := range visits {
		visits[i].at = i
	}
	spec := accrete.Spec{Target: "y", Params: accrete.Params{"preset": "fast"}}
	table, plain := visitTable(visits, spec), rig.NewModel(t, forest.Kind(), spec)
	spec.Time = "at"
	timed := rig.NewModel(t, forest.Kind(), spec)
	rig.Want(t, "predictions", answers(t)(timed.PredictThenLearn(table)), answers(t)(plain.PredictThenLearn(table)))
	last := table.Slice(99, 100)
	rig.Want(t, "what predict knows", answers(t)(timed.Predict(last)), answers(t)(plain.Predict(last)))
}

func TestForgettingLeavesNoTraceInHistoriesOrWaitingRows(t *testing.T) {
	eachWayToWait(t, func(t *testing.T, spec accrete.Spec, _ func(visit) int) {
		for name, opts := range map[string]accrete.ForgetOptions{
			"entity": {Where: map[string][]string{"who": {"shop 1"}}},
			"rows":   {From: 70, To: 78},
		} {
			var after [2]string
			for i := range after {
				visits := randomVisits(rand.New(rand.NewPCG(5, 5)), 90)
				for row := range visits[:80] {
					if v := &visits[row]; i == 1 && (opts.From == 0 && v.who == "shop 1" || opts.From > 0 && row >= 69 && row < 78) {
						v.x, v.y = v.x+5, math.Mod(v.y+1, 3)
					}
				}
				m := rig.NewModel(t, forest.Kind(), spec)
				rig.Must(t, m.Learn(visitTable(visits[:80], spec)))
				_, err := m.Forget(t.Context(), opts)
				rig.Must(t, err)
				rig.Want(t, "histories", m.Summary().Entities, 4-len(opts.Where))
				later := visitTable(visits[80:], spec)
				after[i] = fmt.Sprint(answers(t)(m.Predict(later)), answers(t)(reloaded(t, m).PredictThenLearn(later)))
			}
			rig.Want(t, name, after[1], after[0])
		}
	})
}
