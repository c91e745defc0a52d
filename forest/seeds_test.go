//go:build quality

package forest_test

import (
	"math"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/learnertest"
)

// These tests need no data, but take many seeds or long streams.

func TestQualityConformanceOfFastPreset(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the same code as the default preset")
	}
	kind := forest.Kind()
	kind.Goals = []accrete.Goal{accrete.Classify}
	learnertest.Run(t, kind, learnertest.Options{Params: accrete.Params{"preset": "fast"}})
}

func TestQualityUnlabelledRowsFindClusters(t *testing.T) {
	slow(t)
	errors := means(20, func(seed uint64) []float64 {
		stream := unlabel(generate("xor", 5020, seed), func(row int) bool { return row%251 == 0 })
		test := generate("xor", 1000, 100+seed)
		return []float64{
			100 - accuracy(learn(with(seed, "unlabelled", false), stream), test),
			100 - accuracy(learn(with(seed, "unlabelled", true), stream), test),
		}
	})
	t.Logf("error with 20 labels: %.1f, and with 5,000 unlabelled rows: %.1f", errors[0], errors[1])
	atMost(t, "share of the error left", errors[1]/errors[0], 0.8)
}

func TestQualityReturningConceptIsRemembered(t *testing.T) {
	slow(t)
	scores := means(3, func(seed uint64) []float64 {
		stream := generate("recurring", 9000, seed)
		m := learn(accrete.Spec{Seed: seed}, stream.Slice(0, 0))
		cold := running(m, stream.Slice(0, 300))
		back := running(teach(m, stream.Slice(300, 6000)), stream.Slice(6000, 6300))
		changed, returned := events(m, "new concept"), events(m, "concept returned")
		if len(changed) != 1 || len(returned) != 1 || math.Abs(changed[0]-3000) > 100 || math.Abs(returned[0]-6000) > 100 {
			t.Errorf("seed %d: changes noticed at %v and returns at %v, want 3000 and 6000", seed, changed, returned)
		}
		return []float64{cold, back}
	})
	t.Logf("first 300 rows: %.1f from cold, %.1f on return", scores[0], scores[1])
	atLeast(t, "points gained on return", scores[1]-scores[0], 5)
}

func TestQualityAdaptationWithoutLabels(t *testing.T) {
	slow(t)
	scores := means(3, func(seed uint64) []float64 {
		stream := generate("sensor", 8000, seed)
		m := learn(with(seed, "adapt", true), stream.Slice(0, 3000))
		before, test := accuracy(m, stream.Slice(3000, 4000)), stream.Slice(7000, 8000)
		stale, unchanged := accuracy(m, test), unlabel(generate("sensor", 4000, 100+seed).Slice(0, 2000), never)
		steady := accuracy(teach(m, unchanged), stream.Slice(3000, 4000))
		return []float64{before, stale, steady, accuracy(teach(m, unlabel(stream.Slice(4000, 6000), never)), test)}
	})
	t.Logf("before the change %.1f, after it %.1f, adapted %.1f", scores[0], scores[1], scores[3])
	atMost(t, "points lost by adapting to no change", scores[0]-scores[2], 0.5)
	atLeast(t, "share of the loss recovered", (scores[3]-scores[1])/(scores[0]-scores[1]), 0.5)
}

func TestQualityShiftIsNoticed(t *testing.T) {
	slow(t)
	stream := generate("sensor", 10000, 1)
	before, later := holdOut(stream, 5000)
	for name, after := range map[string]*accrete.Table{"labelled": later, "unlabelled": unlabel(later, never)} {
		rows := events(learn(accrete.Spec{}, before, after), "shift")
		if len(rows) != 1 || rows[0] < 5000 || rows[0] > 7100 {
			t.Errorf("%s: shifts noticed at %v, want one within 2,048 rows of 5000", name, rows)
		}
	}
}

func TestQualityClassesTaughtInTurnAreKept(t *testing.T) {
	slow(t)
	train, test := generate("classes", 6000, 1), generate("classes", 1000, 2)
	atLeast(t, "accuracy on all classes", accuracy(learn(accrete.Spec{}, train), test), 85)

	train, test = inTurns(10, 2, 400, 1), inTurns(10, 2, 30, 2)
	next := func(guard bool) float64 {
		m, query := learn(with(0, "guard", guard), train), accrete.Query{Horizon: accrete.Next}
		return 100 * must(m.Evaluate(t.Context(), query, accrete.SourceOf(test))).Metrics["accuracy"]
	}
	atLeast(t, "accuracy next", next(true), 90)
	atMost(t, "accuracy next, without the guard", next(false), 60)
}

func TestQualityPatchesBeatPlainSplitsOnSequences(t *testing.T) {
	slow(t)
	train, test := holdOut(generate("patterns", 3000, 1), 2000)
	atLeast(t, "points gained", gain(t, 2, train, test, "groups", "", "series=t0..t39:sequence"), 3)
}

func TestQualityUnrelatedTaskCostsLittle(t *testing.T) {
	slow(t)
	for name, other := range map[string]func(uint64) *accrete.Table{
		"noise":         func(seed uint64) *accrete.Table { return scrambled(generate("xor", 300, 100+seed), seed) },
		"other columns": func(seed uint64) *accrete.Table { return generate("agrawal", 300, seed) },
	} {
		cost := mean(12, func(seed uint64) float64 {
			xor, test := inTask("xor", generate("xor", 100, seed)), inTask("xor", generate("xor", 1000, 200+seed))
			m := learn(tasked(seed, true), xor)
			return accuracy(m, test) - accuracy(teach(m, inTask("other", other(seed))), test)
		})
		atMost(t, "points lost to a task of "+name, cost, 1)
	}
}

func TestQualityTransferBetweenRelatedTasks(t *testing.T) {
	slow(t)
	errors := means(30, func(seed uint64) []float64 {
		xor, xnor := inTask("xor", generate("xor", 100, seed)), inTask("xnor", generate("xnor", 100, 100+seed))
		xorTest, xnorTest := inTask("xor", generate("xor", 1000, 200+seed)), inTask("xnor", generate("xnor", 1000, 300+seed))
		apart, together := learn(tasked(seed, false), xor, xnor), learn(tasked(seed, true), xor)
		then := 100 - accuracy(together, xorTest)
		teach(together, xnor)
		alone, after := 100-accuracy(apart, xnorTest), 100-accuracy(together, xnorTest)
		return []float64{alone, after, then, 100 - accuracy(together, xorTest)}
	})
	t.Logf("errors: XNOR alone and after XOR, XOR before and after XNOR: %.2f", errors)
	atLeast(t, "forward transfer", errors[0]/errors[1], 1.02)
	atLeast(t, "backward transfer", errors[2]/errors[3], 1.02)
}
