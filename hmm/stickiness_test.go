package hmm_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/accrete"
	"example.com/accrete/hmm"
)

func TestBriefStaysAreFound(t *testing.T) {
	rows := plant{states: 2, columns: 2, stay: 1.3, seed: 1}.rows(300, 1)
	rows = edited(rows, func(i, _ int, v float64) float64 { return v + 4*rows.Column("truth").Numbers[i] })
	m := must(learn(nil, rows).Clone())
	wantStates(t, m, 2)
	wantAgreement(t, m, 0.95, rows)
	wantNear(t, "the chance of staying", m.Tables()["transitions"].Column("probability").Numbers[0], 0.23, 0.1)
	wantStates(t, merged(m, must(m.WithoutRows())), 2)
	wantStates(t, learn(accrete.Params{"stickiness": 100}, rows), 1)
}

func TestSkewedNoiseMakesNoBriefStays(t *testing.T) {
	random, rows := rand.New(rand.NewPCG(1, 1)), plant{states: 2, columns: 2, stay: 50, seed: 1}.rows(512, 1)
	rows = edited(rows, func(i, _ int, _ float64) float64 {
		return random.ExpFloat64() + 4*rows.Column("truth").Numbers[i]
	})
	wantStates(t, learn(nil, rows), states(learn(accrete.Params{"stickiness": 100}, rows)))
}

func TestBadStickinessIsRefused(t *testing.T) {
	for _, bad := range []any{-1, math.NaN(), 1e7, "long"} {
		if _, err := accrete.New(hmm.Kind(), accrete.Spec{Params: accrete.Params{"stickiness": bad}}); err == nil {
			t.Errorf("a stickiness of %v is accepted", bad)
		}
	}
}
