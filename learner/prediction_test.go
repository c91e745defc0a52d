package learner_test

import (
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/rig"
)

func TestPredictionTables(t *testing.T) {
	for _, test := range []struct{ labels, want []string }{
		{[]string{"b", "a", "b"}, []string{"prediction|p_b|p_a", "||", "b|1|0", "a|0|1"}},
		{[]string{"2.5", "4.5"}, []string{"prediction|sd|lower|upper", "|||", "2.5|0|1.5|3.5"}},
	} {
		r := rig.New(t, accrete.Spec{})
		p, err := r.PredictThenLearn(rig.Labelled(test.labels...))
		rig.Must(t, err)
		rig.Want(t, "table", rig.Lines(p.Table()), test.want)
		p, err = r.Predict(rig.Labelled())
		rig.Must(t, err)
		rig.Want(t, "table of no rows", rig.Lines(p.Table()), test.want[:1])
	}
}

func TestOneRowOfAPrediction(t *testing.T) {
	numbers := (&accrete.Prediction{
		Mean: []float64{0, 1}, SD: []float64{0, 2}, Lower: []float64{0, 3}, Upper: []float64{0, 4},
		Quantiles: [][]float64{{0}, {5}},
	}).Row(1)
	rig.Want(t, "numbers", []any{numbers.Mean, numbers.SD, numbers.Lower, numbers.Upper, numbers.Quantiles},
		[]any{1, 2, 3, 4, []int{5}})
	rig.Want(t, "what does not apply", []any{numbers.Component, numbers.Anomaly, numbers.Probabilities == nil},
		[]any{-1, "NaN", true})
	parts := (&accrete.Prediction{
		Components: []int{7}, ComponentIDs: []int{3, 7}, Memberships: [][]float64{{0.25, 0.75}},
		FeatureIDs: []int{4}, Features: [][]float64{{2}}, Anomaly: []float64{0.5},
	}).Row(0)
	rig.Want(t, "parts", []any{parts.Component, parts.Memberships, parts.Features, parts.Anomaly, parts.Mean},
		[]any{7, "map[3:0.25 7:0.75]", "map[4:2]", 0.5, "NaN"})
}

func TestDecide(t *testing.T) {
	p := &accrete.Prediction{
		Classes: []string{"1.0", "Fraud"}, Labels: []string{"1.0", "1.0", "Fraud", "1.0", ""},
		Probabilities: [][]float64{{1, 0}, {0.75, 0.25}, {0.125, 0.875}, {0.875, 0.125}, {0, 0}},
	}
	decisions, err := p.Decide(rig.Parse("action|fraud|unused|1", "allow|8|?|0", "block|0|?|4", "review|1|?|1"))
	rig.Must(t, err)
	rig.Want(t, "decisions", rig.Lines(decisions), []string{
		"action|expected_cost", "allow|0", "review|1", "block|0.5", "allow|1", "|",
	})
	reordered, err := p.Decide(rig.Parse("1|fraud|action", "0|8|allow", "4|0|block", "1|1|review"))
	rig.Must(t, err)
	rig.Want(t, "decisions with the action last", rig.Lines(reordered), rig.Lines(decisions))

	for phrase, costs := range map[string]*accrete.Table{
		"row 1: the action is blank":  rig.Parse("action|1|fraud", "|0|1"),
		"no costs":                    rig.Parse("action|1|fraud"),
		`no column for class "Fraud"`: rig.Parse("fraud|1", "allow|0"),
		`row 1, column "fraud"`:       rig.Parse("action|1|fraud", "allow|0|inf"),
	} {
		_, err := p.Decide(costs)
		rig.WantError(t, err, phrase)
	}
	_, err = (&accrete.Prediction{Mean: []float64{1}}).Decide(rig.Parse("action|1", "allow|0"))
	rig.WantError(t, err, "does not classify")
}
