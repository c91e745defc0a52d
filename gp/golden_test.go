package gp_test

import (
	"flag"
	"math"
	"testing"

	"example.com/accrete"
	"example.com/accrete/gp"
)

var writeGolden = flag.Bool("write-golden", false, "write the golden model; only for a new version of the state")

// The golden model has evicted rows, and absorbed others since its last upkeep.
func TestGoldenModel(t *testing.T) {
	const path = "testdata/v1.acc"
	if *writeGolden {
		spec := accrete.Spec{Goal: accrete.Classify, Params: accrete.Params{"inducing": 8, "replay": 12}}
		if err := trained(t, spec, clusters(135, 1, 0, 1, 2)).Save(path); err != nil {
			t.Fatal(err)
		}
	}
	m := must(accrete.Load(path, gp.Kind()))
	p := must(m.Predict(&accrete.Table{Columns: []accrete.Column{
		{Name: "a", Numbers: []float64{3, 0.2, math.NaN()}}, {Name: "b", Numbers: []float64{0, 2.6, 1}},
	}}))
	for i, row := range [][]float64{{0.997227, 0.00209997, 0.000673158}, {0.00801043, 0.468815, 0.523174}, {0.273628, 0.505918, 0.220453}} {
		for class, want := range row {
			wantBetween(t, "a probability", p.Probabilities[i][class], want-1e-6, want+1e-6)
		}
	}
	must(m.PredictThenLearn(clusters(100, 2, 0, 1, 2)))
	wantBetween(t, "accuracy after more rows", accuracy(m, clusters(90, 3, 0, 1, 2)), 0.95, 1.001)
}
