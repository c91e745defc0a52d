package accrete_test

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"example.com/accrete"
)

// lines is the reverse of parse.
func lines(table *accrete.Table) []string {
	header := strings.Join(each(table.Columns, func(c accrete.Column) string { return c.Name }), "|")
	return append([]string{header}, series(table.Len(), func(i int) string {
		return strings.Join(each(table.Columns, func(c accrete.Column) string { return c.Cell(i) }), "|")
	})...)
}

func TestPredictionTables(t *testing.T) {
	for _, test := range []struct{ labels, want []string }{
		{[]string{"b", "a", "b"}, []string{"prediction|p_b|p_a", "||", "b|1|0", "a|0|1"}},
		{[]string{"2.5", "4.5"}, []string{"prediction|sd|lower|upper", "|||", "2.5|0|1.5|3.5"}},
	} {
		r := newRig(t, accrete.Spec{})
		p, err := r.PredictThenLearn(labelled(test.labels...))
		must(t, err)
		want(t, "table", lines(p.Table()), test.want)
		p, err = r.Predict(labelled())
		must(t, err)
		want(t, "table of no rows", lines(p.Table()), test.want[:1])
	}
}

func TestImpossibleQueries(t *testing.T) {
	r := newRig(t, accrete.Spec{})
	for _, q := range []accrete.Query{{Horizon: "soon"}, {Level: 90}, {Explain: true}} {
		if _, err := r.PredictWith(labelled("a"), q); !errors.Is(err, accrete.ErrSpec) {
			t.Errorf("%+v gave %v", q, err)
		}
	}
}

type explainer struct{ accrete.Learner }

func (explainer) Explain(b *accrete.Batch, i int, _ accrete.Query) accrete.Explanation {
	return accrete.Explanation{Columns: []accrete.Reason{{"x", b.Row(i)[0]}, {"b", -0.5}, {"c", 0.25}, {"d", 0.1}}}
}

func TestExplanationsFollowTheirRows(t *testing.T) {
	kind := forgetterKind()
	create := kind.New
	kind.New = func(config accrete.Config) (accrete.Learner, error) {
		learner, err := create(config)
		return explainer{learner}, err
	}
	m := newModel(t, kind, accrete.Spec{})
	must(t, m.Learn(counting(0, 2)))
	p, err := m.PredictWith(counting(-1000, 100), accrete.Query{Explain: true})
	must(t, err)
	want(t, "the last row", p.Table().Column("why_columns").Cell(1099), "x +99; b -0.5; c +0.25")
}

func TestDecide(t *testing.T) {
	p := &accrete.Prediction{
		Classes: []string{"1.0", "Fraud"}, Labels: []string{"1.0", "1.0", "Fraud", "1.0", ""},
		Probabilities: [][]float64{{1, 0}, {0.75, 0.25}, {0.125, 0.875}, {0.875, 0.125}, {0, 0}},
	}
	decisions, err := p.Decide(parse("action|fraud|unused|1", "allow|8|?|0", "block|0|?|4", "review|1|?|1"))
	must(t, err)
	want(t, "decisions", lines(decisions), []string{"action|expected_cost", "allow|0", "review|1", "block|0.5", "allow|1", "|"})
	reordered, err := p.Decide(parse("1|fraud|action", "0|8|allow", "4|0|block", "1|1|review"))
	must(t, err)
	want(t, "decisions with the action last", lines(reordered), lines(decisions))

	for phrase, costs := range map[string]*accrete.Table{
		"row 1: the action is blank":  parse("action|1|fraud", "|0|1"),
		"no costs":                    parse("action|1|fraud"),
		`no column for class "Fraud"`: parse("fraud|1", "allow|0"),
		`row 1, column "fraud"`:       parse("action|1|fraud", "allow|0|inf"),
	} {
		_, err := p.Decide(costs)
		wantError(t, err, phrase)
	}
	_, err = (&accrete.Prediction{Mean: []float64{1}}).Decide(parse("action|1", "allow|0"))
	wantError(t, err, "does not classify")
}

func TestEvaluateClasses(t *testing.T) {
	r := newRig(t, accrete.Spec{}, parse("x|z|y", "1|1|b", "2|1|1.0"))
	before := r.bytes()
	e, err := r.Evaluate(t.Context(), accrete.Query{}, accrete.SourceOf(parse("x|y", "oops|unmet", "1|1", "1|"), parse("x", "1")), accrete.SourceOf(labelled("1", "b")))
	must(t, err)
	want(t, "counts", []int64{e.Rows, e.Unlabelled, e.DirtyCells}, []int64{4, 2, 1})
	want(t, "scores", []float64{e.Metrics["accuracy"], e.Metrics["balanced_accuracy"]}, []float64{0.5, 1. / 3})
	want(t, "absent", e.Absent, []string{"z"})
	want(t, "unchanged", bytes.Equal(r.bytes(), before), true)
}

func TestEvaluateNumbers(t *testing.T) {
	r := newRig(t, accrete.Spec{})
	_, err := r.Evaluate(t.Context(), accrete.Query{}, accrete.SourceOf(labelled("1")))
	wantError(t, err, "no labels yet")
	r.learn(labelled("2.5"))
	e, err := r.Evaluate(t.Context(), accrete.Query{}, accrete.SourceOf(labelled("2", "5", "lots")))
	must(t, err)
	want(t, "result", []any{e.Rows, e.DirtyCells, e.Metrics["mae"], e.Metrics["coverage"]}, []any{2, 1, 1.5, 0.5})
	_, err = r.Evaluate(t.Context(), accrete.Query{}, accrete.SourceOf(parse("x", "1")))
	wantError(t, err, `no column is named "y"`)
}

func TestModelTables(t *testing.T) {
	tables := newRig(t, accrete.Spec{}, parse("x|y", "red|a", "blue|a", "red|b", "red|a")).Tables()
	want(t, "names", slices.Sorted(maps.Keys(tables)), []string{"calibration", "classes", "columns", "confusion", "history", "last"})
	want(t, "confusion", lines(tables["confusion"]), []string{"class|prediction|rows", "a||1", "a|a|1", "a|b|1", "b|a|1"})
	want(t, "columns", lines(tables["columns"]), []string{"column|type|categories", "y|target|0", "x|category|2"})
	want(t, "classes", lines(tables["classes"]), []string{"class|rows|precision|recall", "a|3|0.5|0.3333333333333333", "b|1|0|0"})
	want(t, "history", lines(tables["history"]), []string{"row|accuracy|majority_accuracy|repeat_accuracy", "4|0.25|0.5|0.25"})
	want(t, "calibration", lines(tables["calibration"])[9:], []string{"0.9|0||", "1|3|1|0.3333333333333333"})
}
