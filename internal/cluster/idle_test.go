package cluster

import (
	"math"
	"testing"
	"time"

	"example.com/accrete"
	"example.com/accrete/forest"
)

func TestAProducersRowWakesItsModel(t *testing.T) {
	t.Parallel()
	r := open(t, Config{IdleAfter: time.Millisecond})
	m := r.create("m", plan(1))
	waitFor(t, "it to be unloaded", m.isUnloaded)
	for range 2 {
		r.publish(rowsSubjects+"m", `{"id": 1, "a": 1, "y": "p"}`)
	}
	waitFor(t, "it to be loaded", func() bool { return !m.isUnloaded() })
	want(t, "rows", r.learn(m, 1), 2)
}

func TestUnloadedModelsKeepTheirWatchersWithinABudget(t *testing.T) {
	learned, err := accrete.New(forest.Kind(), plan(1).Spec)
	must(t, err)
	for i := range 200 {
		must(t, learned.LearnRow(map[string]any{"a": math.Sin(float64(i)), "y": i%2 == 0}))
	}
	blank := &accrete.Table{Columns: []accrete.Column{{Name: "a", Text: make([]string, 25)}}}
	watch := func(m *Model) {
		_, err := m.Watcher.PredictWith(learned, blank, accrete.Query{})
		must(t, err)
	}
	var idle idleWatchers
	first, second := new(Model), new(Model)
	for range 2 {
		watch(first)
		idle.keep(first, math.MaxInt64)
	}
	want(t, "kept once, with its change", []int{len(idle.kept), len(first.Watcher.Changes())}, []int{1, 1})
	watch(second)
	watch(second)
	idle.keep(second, idle.bytes)
	want(t, "only the newer is kept", []int{len(first.Watcher.Changes()), len(second.Watcher.Changes())}, []int{0, 1})
}
