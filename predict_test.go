package accrete_test

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/rig"
)

func TestImpossibleQueries(t *testing.T) {
	r := rig.New(t, accrete.Spec{})
	for _, q := range []accrete.Query{{Horizon: "soon"}, {Level: 90}, {Explain: true}} {
		if _, err := r.PredictWith(rig.Labelled("a"), q); !errors.Is(err, accrete.ErrSpec) {
			t.Errorf("%+v gave %v", q, err)
		}
	}
}

// A ranker answers each quantile with its share of the row's first input.
type ranker struct{ accrete.Learner }

func (ranker) Predict(b *accrete.Batch, q accrete.Query, out *accrete.Prediction) {
	for i := range b.Len() {
		for j, share := range q.Quantiles {
			out.Quantiles[i][j] = share * b.Row(i)[0]
		}
	}
}

func TestQuantilesFollowTheirRows(t *testing.T) {
	kind := rig.ForgetterKind()
	create := kind.New
	kind.New = func(config accrete.Config) (accrete.Learner, error) {
		learner, err := create(config)
		return ranker{learner}, err
	}
	m := rig.NewModel(t, kind, accrete.Spec{Goal: accrete.Regress})
	rig.Must(t, m.Learn(rig.Counting(0, 2)))
	p, err := m.PredictWith(rig.Counting(-1000, 101), accrete.Query{Quantiles: []float64{0.25, 0.5}})
	rig.Must(t, err)
	lines := rig.Lines(p.Table())
	rig.Want(t, "the ends", []string{lines[0], lines[1101]}, []string{"prediction|sd|lower|upper|q0.25|q0.5", "||||25|50"})

	for _, shares := range [][]float64{{0}, {1}, {50}, {0.9, 0.1}, {0.5, 0.5}, {math.NaN()}} {
		_, err := m.PredictWith(rig.Counting(0, 1), accrete.Query{Quantiles: shares})
		rig.WantError(t, err, "rising shares")
	}
	classes := rig.New(t, accrete.Spec{}, rig.Labelled("a", "b"))
	_, err = classes.PredictWith(rig.Labelled("a"), accrete.Query{Quantiles: []float64{0.5}})
	rig.WantError(t, err, "only a number has quantiles")
}

type explainer struct{ accrete.Learner }

func (explainer) Explain(b *accrete.Batch, i int, _ accrete.Query) accrete.Explanation {
	return accrete.Explanation{Columns: []accrete.Reason{
		{Name: "x", Effect: b.Row(i)[0]}, {Name: "b", Effect: -0.5}, {Name: "c", Effect: 0.25}, {Name: "d", Effect: 0.1},
	}}
}

func TestExplanationsFollowTheirRows(t *testing.T) {
	kind := rig.ForgetterKind()
	create := kind.New
	kind.New = func(config accrete.Config) (accrete.Learner, error) {
		learner, err := create(config)
		return explainer{learner}, err
	}
	m := rig.NewModel(t, kind, accrete.Spec{})
	rig.Must(t, m.Learn(rig.Counting(0, 2)))
	p, err := m.PredictWith(rig.Counting(-1000, 100), accrete.Query{Explain: true})
	rig.Must(t, err)
	rig.Want(t, "the last row", p.Table().Column("why_columns").Cell(1099), "x +99; b -0.5; c +0.25")
}

func TestEvaluateClasses(t *testing.T) {
	r := rig.New(t, accrete.Spec{}, rig.Parse("x|z|y", "1|1|b", "2|1|1.0"))
	before := r.Bytes()
	mixed := accrete.SourceOf(rig.Parse("x|y", "oops|unmet", "1|1", "1|"), rig.Parse("x", "1"))
	e, err := r.Evaluate(t.Context(), accrete.Query{}, mixed, accrete.SourceOf(rig.Labelled("1", "b")))
	rig.Must(t, err)
	rig.Want(t, "counts", []int64{e.Rows, e.Unlabelled, e.DirtyCells}, []int64{4, 2, 1})
	rig.Want(t, "scores", []float64{e.Metrics["accuracy"], e.Metrics["balanced_accuracy"]}, []float64{0.5, 1. / 3})
	rig.Want(t, "absent", e.Absent, []string{"z"})
	rig.Want(t, "unchanged", bytes.Equal(r.Bytes(), before), true)
}

func TestEvaluateNumbers(t *testing.T) {
	r := rig.New(t, accrete.Spec{})
	_, err := r.Evaluate(t.Context(), accrete.Query{}, accrete.SourceOf(rig.Labelled("1")))
	rig.WantError(t, err, "no labels yet")
	r.MustLearn(rig.Labelled("2.5"))
	e, err := r.Evaluate(t.Context(), accrete.Query{}, accrete.SourceOf(rig.Labelled("2", "5", "lots")))
	rig.Must(t, err)
	rig.Want(t, "result", []any{e.Rows, e.DirtyCells, e.Metrics["mae"], e.Metrics["coverage"]}, []any{2, 1, 1.5, 0.5})
	_, err = r.Evaluate(t.Context(), accrete.Query{}, accrete.SourceOf(rig.Parse("x", "1")))
	rig.WantError(t, err, `no column is named "y"`)
}

func TestModelTables(t *testing.T) {
	tables := rig.New(t, accrete.Spec{}, rig.Parse("x|y", "red|a", "blue|a", "red|b", "red|a")).Tables()
	rig.Want(t, "names", slices.Sorted(maps.Keys(tables)), []string{
		"calibration", "classes", "columns", "confusion", "events", "history", "last", "thresholds",
	})
	rig.Want(t, "confusion", rig.Lines(tables["confusion"]),
		[]string{"class|prediction|rows", "a||1", "a|a|1", "a|b|1", "b|a|1"})
	rig.Want(t, "columns", rig.Lines(tables["columns"]), []string{"column|type|categories", "y|target|0", "x|category|2"})
	rig.Want(t, "classes", rig.Lines(&accrete.Table{Columns: tables["classes"].Columns[:4]}), []string{
		"class|rows|precision|recall", "a|3|0.5|0.3333333333333333", "b|1|0|0",
	})
	rig.Want(t, "history", rig.Lines(tables["history"]), []string{
		"row|accuracy|majority_accuracy|repeat_accuracy", "4|0.25|0.5|0.25",
	})
	rig.Want(t, "calibration", rig.Lines(tables["calibration"])[9:], []string{"0.9|0||", "1|3|1|0.3333333333333333"})
}

// An onlooker notes the last batch that it was asked about.
type onlooker struct {
	accrete.Learner
	batch *accrete.Batch
}

func (o *onlooker) Predict(b *accrete.Batch, _ accrete.Query, _ *accrete.Prediction) { o.batch = b }

func TestQuickPredictionsShareOnlyTheirMemory(t *testing.T) {
	kind, asked := rig.ForgetterKind(), new(onlooker)
	create := kind.New
	kind.New = func(config accrete.Config) (_ accrete.Learner, err error) {
		asked.Learner, err = create(config)
		return asked, err
	}
	m := rig.NewModel(t, kind, accrete.Spec{Goal: accrete.Regress})
	rig.Must(t, m.Learn(rig.Parse("x|z|y", "1.5|2.5|3", "4.5|5.5|6")))
	_, err := m.Predict(rig.Parse("x|z", "oops|8"))
	rig.Must(t, err)
	first := asked.batch
	p, err := m.Predict(rig.Parse("x", "7"))
	rig.Must(t, err)
	rig.Want(t, "the same batch", asked.batch == first, true)
	rig.Want(t, "inputs", []any{first.Row(0)[0], math.IsNaN(first.Row(0)[1])}, []any{7, true})
	rig.Want(t, "findings", []any{p.Findings.DirtyCells, p.Findings.Absent}, []any{0, []string{"z"}})
}
