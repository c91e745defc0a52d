package hmm_test

import (
	"flag"
	"testing"

	"example.com/accrete"
	"example.com/accrete/hmm"
)

var writeGolden = flag.Bool("write-golden", false, "write the golden model; only for a new version of the state")

// The golden model has archived, fitted and waiting rows, and a column that came late.
func TestGoldenModel(t *testing.T) {
	const path = "testdata/v1.acc"
	if *writeGolden {
		must(0, learn(accrete.Params{"window": 256}, without(usual.rows(512, 1), "x2"), usual.rows(40, 2)).Save(path))
	}
	m := must(accrete.Load(path, hmm.Kind()))
	p := must(m.PredictWith(usual.rows(43, 2).Slice(40, 43), accrete.Query{Horizon: accrete.Next}))
	for i, want := range []float64{0.465187, 0.123110, 1.451579} {
		wantNear(t, "an anomaly", p.Anomaly[i], want, 1e-5)
		wantNear(t, "a state", float64(p.Components[i]), 2, 0)
	}
	must(0, m.Learn(usual.rows(800, 3)))
	wantAgreement(t, m, 0.95, usual.rows(500, 4))
}
