package forest_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"example.com/accrete"
)

func with(seed uint64, name string, value any) accrete.Spec {
	return accrete.Spec{Seed: seed, Params: accrete.Params{name: value}}
}

func TestReturningConceptIsRemembered(t *testing.T) {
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

func TestFarHorizonFollowsAConceptChange(t *testing.T) {
	slow(t)
	stream := generate("recurring", 12000, 1)
	m := learn(accrete.Spec{}, stream.Slice(0, 5000))
	atLeast(t, "accuracy 1,000 rows after the change", accuracy(m, stream.Slice(5000, 8000)), 82)
}

func TestUnlabelledRowsFindClusters(t *testing.T) {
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

func TestShiftIsNoticed(t *testing.T) {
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

func TestAdaptationWithoutLabels(t *testing.T) {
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

// gain returns the held-out accuracy with one value of a parameter, less that with another.
func gain(t *testing.T, seeds int, train, test *accrete.Table, name string, from, to any) float64 {
	t.Helper()
	scores := means(seeds, func(seed uint64) []float64 {
		score := func(value any) float64 { return accuracy(learn(with(seed, name, value), train), test) }
		return []float64{score(from), score(to)}
	})
	t.Logf("%s %q: %.1f, %q: %.1f", name, fmt.Sprint(from), scores[0], fmt.Sprint(to), scores[1])
	return scores[1] - scores[0]
}

func TestPatchesBeatPlainSplitsOnSequences(t *testing.T) {
	slow(t)
	train, test := holdOut(generate("patterns", 3000, 1), 2000)
	atLeast(t, "points gained", gain(t, 2, train, test, "groups", "", "series=t0..t39:sequence"), 3)
}

func TestShuffledLabelsTeachNothing(t *testing.T) {
	slow(t)
	scores := learn(accrete.Spec{}, scrambled(generate("sea", 6000, 1), 1)).Summary().Metrics
	// Two standard errors.
	atMost(t, "accuracy above the majority's", scores["accuracy"]-scores["majority_accuracy"], 0.013)
}

func TestClassesTaughtInTurnAreKept(t *testing.T) {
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

func TestIntervalsCoverTheirLevel(t *testing.T) {
	slow(t)
	stream := generate("friedman", 16000, 1)
	m := learn(accrete.Spec{}, stream.Slice(0, 3000))
	between(t, "coverage of the next row", m.Summary().Recent["coverage"], 0.87, 0.93)
	for _, level := range []float64{0.5, 0.9} {
		far := must(m.Evaluate(t.Context(), accrete.Query{Level: level}, accrete.SourceOf(stream.Slice(3000, 5000))))
		between(t, "coverage of later rows", far.Metrics["coverage"], level-0.04, level+0.04)
	}
}

func TestExplanationNamesTheCause(t *testing.T) {
	t.Parallel()
	rows := generate("sea", 8000, 1).Slice(0, 1500) // the label depends on the first two columns
	p := must(learn(accrete.Spec{}, rows).PredictWith(rows.Slice(0, 40), accrete.Query{Explain: true}))
	effects := map[string]float64{}
	for _, e := range p.Explanations {
		for _, reason := range e.Columns {
			effects[reason.Name] += math.Abs(reason.Effect)
		}
		if len(e.Experts) == 0 || e.Experts[0].Effect == 0 {
			t.Fatalf("no expert is named in %v", e)
		}
	}
	first, second, idle := effects[rows.Columns[0].Name], effects[rows.Columns[1].Name], effects[rows.Columns[2].Name]
	atLeast(t, "effect of a cause over that of an idle column", min(first, second)/idle, 3)
}

func TestMissingCauseLeavesDoubt(t *testing.T) {
	t.Parallel()
	rows := generate("xor", 1000, 1)
	blind := &accrete.Table{Columns: rows.Slice(0, 200).Columns[:1]}
	sureness := 0.0
	for _, probabilities := range must(learn(accrete.Spec{}, rows).Predict(blind)).Probabilities {
		sureness += slices.Max(probabilities) / 200
	}
	atMost(t, "mean top probability of a toss-up", sureness, 0.75)
}

func TestCyclesAreNoNews(t *testing.T) {
	slow(t)
	rows := generate("xor", 9000, 1)
	phase, when := make([]float64, rows.Len()), make([]time.Time, rows.Len())
	start := time.Date(2025, time.March, 31, 20, 0, 0, 0, time.UTC)
	for i := range phase {
		phase[i], when[i] = float64(i%8), start.Add(time.Duration(i)*time.Minute)
	}
	with := func(c accrete.Column) *accrete.Table {
		return &accrete.Table{Columns: append([]accrete.Column{c}, rows.Columns...)}
	}
	if at := events(learn(accrete.Spec{}, with(accrete.Column{Name: "phase", Numbers: phase})), "shift"); at != nil {
		t.Errorf("a cycle of eight rows was taken for a shift at %v", at)
	}
	dated := with(accrete.Column{Name: "when", Times: when}).Slice(0, 500)
	if at := events(learn(accrete.Spec{}, dated), "new column"); at != nil {
		t.Errorf("a change of month was taken for a new column at %v", at)
	}
	flag := accrete.Column{Name: "holiday", Numbers: make([]float64, rows.Len())}
	flag.Numbers[400] = 1
	if at := events(learn(accrete.Spec{}, with(flag).Slice(0, 500)), "new column"); at != nil {
		t.Errorf("a column's first change was taken for a new column at %v", at)
	}
}

func TestMisspeltGroupIsReported(t *testing.T) {
	if at := events(learn(with(0, "groups", "a=x0;b=typo*"), generate("sea", 10, 1)), "empty group"); len(at) != 1 {
		t.Errorf("%d groups are reported empty, want 1", len(at))
	}
}

func TestSmallStepsOnALargeBase(t *testing.T) {
	t.Parallel()
	const base = 1e12
	table := func(steps []float64) *accrete.Table {
		x, y := make([]float64, len(steps)), make([]float64, len(steps))
		for i, step := range steps {
			x[i], y[i] = base+step, base+math.Floor(step)
		}
		return &accrete.Table{Columns: []accrete.Column{{Name: "x", Numbers: x}, {Name: "y", Numbers: y}}}
	}
	m := learn(accrete.Spec{Goal: accrete.Regress}, table(generate("sea", 600, 1).Columns[0].Numbers))
	atMost(t, "mean absolute error", evaluate(m, table([]float64{1.5, 3.5, 7.5}))["mae"], 0.1)
}
