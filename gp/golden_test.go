package gp_test

import (
	"math"
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/gp"
	"example.com/accrete/internal/modeltest"
)

// The golden model has evicted rows, and absorbed others since its last upkeep.
func TestGoldenModel(t *testing.T) {
	asked := &accrete.Table{Columns: []accrete.Column{
		{Name: "a", Numbers: []float64{3, 0.2, math.NaN()}}, {Name: "b", Numbers: []float64{0, 2.6, 1}},
	}}
	modeltest.Golden{
		Kind: gp.Kind(),
		Train: func() *accrete.Model {
			spec := accrete.Spec{Goal: accrete.Classify, Params: accrete.Params{"inducing": 8, "replay": 12}}
			return trained(t, spec, clusters(135, 1, 0, 1, 2))
		},
		Answers: func(m *accrete.Model) []float64 { return slices.Concat(must(m.Predict(asked)).Probabilities...) },
		GoOn: func(m *accrete.Model) {
			must(m.PredictThenLearn(clusters(100, 2, 0, 1, 2)))
			wantBetween(t, "accuracy after more rows", accuracy(m, clusters(90, 3, 0, 1, 2)), 0.95, 1.001)
		},
	}.Check(t)
}
