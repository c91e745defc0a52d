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

func TestFarHorizonFollowsAConceptChange(t *testing.T) {
	slow(t)
	stream := generate("recurring", 12000, 1)
	m := learn(accrete.Spec{}, stream.Slice(0, 5000))
	atLeast(t, "accuracy 1,000 rows after the change", accuracy(m, stream.Slice(5000, 8000)), 82)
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

func TestShuffledLabelsTeachNothing(t *testing.T) {
	slow(t)
	scores := learn(accrete.Spec{}, scrambled(generate("sea", 6000, 1), 1)).Summary().Metrics
	// Two standard errors.
	atMost(t, "accuracy above the majority's", scores["accuracy"]-scores["majority_accuracy"], 0.013)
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
