package forest_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/modeltest"
)

func reload(m *accrete.Model) *accrete.Model {
	file := modeltest.Encode(m)
	return must(accrete.Decode(bytes.NewReader(file), int64(len(file)), forest.Kind()))
}

func TestManyTasksFitASmallBudget(t *testing.T) {
	t.Parallel()
	spec := accrete.Spec{Target: "label", Task: "task", MaxMemory: 1 << 20}
	kept, reloaded := must(accrete.New(forest.Kind(), spec)), must(accrete.New(forest.Kind(), spec))
	for task := range 10 {
		rows := inTask(fmt.Sprint(task), generate("xor", 60, uint64(task)))
		teach(kept, rows)
		reloaded = reload(teach(reloaded, rows))
	}
	atMost(t, "bytes", float64(kept.Summary().Bytes), 1<<20)
	if !bytes.Equal(modeltest.Encode(kept), modeltest.Encode(reloaded)) {
		t.Error("saving between tasks changed the model")
	}
	atMost(t, "events", float64(len(events(kept, "new task"))), 3)
}

func TestImpossibleBudgetIsReported(t *testing.T) {
	rows := generate("xor", 150, 1)
	*target(rows) = accrete.Column{Name: "label", Numbers: rows.Columns[0].Numbers}
	doubts := learn(accrete.Spec{Goal: accrete.Classify, MaxMemory: 1 << 20}, rows).Summary().Doubts
	if !slices.ContainsFunc(doubts, func(doubt string) bool { return strings.Contains(doubt, "`max_memory`") }) {
		t.Errorf("150 classes in 1 MiB raise only %q", doubts)
	}
}

func TestLargeInputsKeepTheirPrecision(t *testing.T) {
	t.Parallel()
	const base = 1.7e9
	for name, start := range map[string][]float64{
		"blank first": {math.NaN()}, "zero first": {0}, "blank second": {base, math.NaN()},
	} {
		rows := generate("xor", 900, 1)
		for i := range rows.Len() {
			rows.Columns[0].Numbers[i] += base
		}
		copy(rows.Columns[0].Numbers, start)
		train, test := holdOut(rows, 400)
		atLeast(t, name, accuracy(learn(accrete.Spec{}, train), test), 88)
	}
	rows := generate("xor", 900, 1)
	copy(rows.Columns[0].Numbers, []float64{math.NaN(), base})
	train, test := holdOut(rows, 400)
	atLeast(t, "a mistake after a blank", accuracy(learn(accrete.Spec{}, train), test), 88)
}

func TestHugeWeightedTargetsStayFinite(t *testing.T) {
	rows := &accrete.Table{Weights: slices.Repeat([]float64{1e9}, 4), Columns: []accrete.Column{
		{Name: "x", Numbers: []float64{1, 2, 3, 4}}, {Name: "y", Numbers: []float64{0, 1e30, 0, 1}},
	}}
	for _, mean := range must(reload(learn(accrete.Spec{Goal: accrete.Regress}, rows)).Predict(rows)).Mean {
		between(t, "prediction", mean, -1e31, 1e31)
	}
}

func TestAbsentTextModality(t *testing.T) {
	t.Parallel()
	rows := generate("xor", 900, 1)
	notes := make([]string, rows.Len())
	for i := range notes {
		notes[i] = "the answer is " + target(rows).Text[i]
	}
	full := &accrete.Table{Columns: append([]accrete.Column{{Name: "note", Text: notes}}, rows.Columns...)}
	m := learn(accrete.Spec{Text: []string{"note"}, Params: accrete.Params{"groups": "words=note"}}, full.Slice(0, 500))
	atLeast(t, "accuracy without the notes", accuracy(m, rows.Slice(500, 900)), 88)
	for _, reason := range must(m.PredictWith(rows.Slice(0, 1), accrete.Query{Explain: true})).Explanations[0].Columns {
		if reason.Name == "note" {
			t.Error("the absent column is given as a reason")
		}
	}
}

func TestAdaptingStartsSoonAfterLabelsStop(t *testing.T) {
	t.Parallel()
	stream := generate("sensor", 4000, 1)
	spec := accrete.Spec{Params: accrete.Params{"adapt": true, "preset": "fast"}}
	m := learn(spec, unlabel(stream.Slice(0, 3200), func(row int) bool { return row < 2000 }))
	atLeast(t, "accuracy", accuracy(m, stream.Slice(3200, 4000)), 90)
}
