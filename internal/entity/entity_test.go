package entity_test

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/rig"
)

// A recorded is a model with histories, whose learner keeps what it is asked.
type recorded struct {
	*accrete.Model
	got *rig.Recorder
}

func record(t *testing.T, spec accrete.Spec, table *accrete.Table) recorded {
	got := new(rig.Recorder)
	kind := got.Kind()
	kind.Histories, spec.Sequence = true, "who"
	m := rig.NewModel(t, kind, spec)
	rig.Must(t, m.LearnWith(table, accrete.TableOptions{KeepOrder: true}))
	return recorded{m, got}
}

func (r recorded) input(row int, name string) float64 {
	at := slices.IndexFunc(r.got.Schema.Inputs(), func(in accrete.Input) bool { return in.Name == name })
	return r.got.Asked[row].X[at]
}

func TestInputsAgreeWithThoseMadeByHand(t *testing.T) {
	type sale struct {
		day, who int
		price, y float64
	}
	random, table, sales := rand.New(rand.NewPCG(1, 1)), accrete.NewTable("day", "who", "price", "y"), []sale{}
	for i := range 600 {
		if s := (sale{i / 3, i % 3, random.Float64(), random.NormFloat64()}); random.IntN(8) > 0 {
			sales = append(sales, s)
			table.AddRow(time.Date(2025, 1, 1+s.day, 0, 0, 0, 0, time.UTC), fmt.Sprint("shop ", s.who), s.price, s.y)
		}
	}
	r := record(t, accrete.Spec{Time: "day", TimeDelay: "2d"}, table)
	last := func(s []float64, n int) []float64 { return s[max(0, len(s)-n):] }
	for row := 100; row < len(sales); row++ {
		now, weekly, inWeek := sales[row], 0.0, 0.0
		var days, prices, labels []float64
		for _, s := range sales {
			if s.who != now.who || s.day >= now.day {
				continue
			}
			if days, prices = append(days, float64(s.day)), append(prices, s.price); s.day >= now.day-7 {
				inWeek++
			}
			if s.day+2 < now.day {
				if labels = append(labels, s.y); (now.day-s.day)%7 == 0 {
					weekly = s.y
				}
			}
		}
		for name, want := range map[string]float64{
			"who.history.rows": float64(len(days)), "who.history.rows_in_week": inWeek,
			"who.history.days_since_last": float64(now.day) - last(days, 1)[0],
			"price.history.change":        now.price - last(prices, 1)[0],
			"price.history.mean_of_8":     stat.Mean(last(prices, 8), nil),
			"y.history.2nd_last":          last(labels, 2)[0], "y.history.week_before": weekly,
			"y.history.mean_of_28": stat.Mean(last(labels, 28), nil), "y.history.mean": stat.Mean(labels, nil),
		} {
			if got := r.input(row, name); !(math.Abs(got-want) < 1e-12) {
				t.Fatalf("%s of row %d is %g; want %g", name, row, got, want)
			}
		}
	}
}

func TestWithoutTimesADelayCountsRows(t *testing.T) {
	r := record(t, accrete.Spec{Delay: 1}, rig.Parse("who|y", "a|no", "a|yes", "a|no", "|yes", "b|no", "a|no"))
	of := func(name string) []float64 { return rig.Series(6, func(i int) float64 { return r.input(i, name) }) }
	rig.Want(t, "shares", of("y.history.no.share"), []float64{0, 0, 1, 0, 0, 2. / 3})
	rig.Want(t, "gaps", of("who.history.since_last"), []float64{rig.NaN, 1, 1, rig.NaN, rig.NaN, 3})
}

func TestTheEntitiesLongestAwayMakeRoom(t *testing.T) {
	table := accrete.NewTable("who", "y")
	for i := range 5000 {
		table.AddRow(fmt.Sprint("guest ", i*min(1, i%10)), float64(i)) // guest 0 keeps coming
	}
	r := record(t, accrete.Spec{MaxMemory: 1 << 20}, table)
	if s := r.Summary(); s.Entities < 500 || s.Entities > 1200 || s.Bytes > 1<<20 || len(s.Doubts) != 1 {
		t.Errorf("%d histories are kept in %d bytes, with the doubts %q", s.Entities, s.Bytes, s.Doubts)
	}
	rig.Want(t, "the regular's rows", r.input(4990, "who.history.rows"), 499)
}

// habits returns rows in which each customer keeps to a class. The customers come in pairs of rows.
func habits(from, to int, classes ...string) *accrete.Table {
	table := accrete.NewTable("who", "x", "y")
	for i := 2 * from; i < 2*to; i++ {
		table.AddRow(fmt.Sprint("customer-", i/2), float64(i%7), classes[bits.OnesCount(uint(i/2))%2])
	}
	return table
}

func TestHistoriesMergeAndStayOutOfRowFreeCopies(t *testing.T) {
	spec := accrete.Spec{Sequence: "who", Params: accrete.Params{"preset": "fast"}}
	var sites []*accrete.Model
	tables := []*accrete.Table{habits(0, 150, "tea", "coffee"), habits(140, 300, "tea", "coffee")}
	tables[1] = tables[1].Slice(slices.Index(tables[1].Columns[2].Text, "coffee"), tables[1].Len())
	for _, table := range tables {
		sites = append(sites, rig.NewModel(t, forest.Kind(), spec))
		rig.Must(t, sites[len(sites)-1].Learn(table))
	}
	merged, _, err := accrete.Merge(sites, accrete.MergeOptions{Disjoint: true})
	rig.Must(t, err)
	merged, err = merged.Clone()
	rig.Must(t, err)
	rig.Want(t, "histories", merged.Summary().Entities, 300)
	all := habits(0, 300, "tea", "coffee")
	p, err := merged.PredictWith(all.Pick([]int{2, 8, 500, 502, 504, 506}), accrete.Query{Explain: true})
	rig.Must(t, err)
	rig.Want(t, "classes", p.Labels, all.Pick([]int{2, 8, 500, 502, 504, 506}).Columns[2].Text)
	rig.Want(t, "the main reason", p.Explanations[1].Columns[0].Name, "y.history")

	free, err := merged.WithoutRows()
	rig.Must(t, err)
	rig.Want(t, "histories in the copy", free.Summary().Entities, 0)
	rig.Want(t, "names in the copy", bytes.Contains(rig.Encode(t, free), []byte("customer-")), false)
}
