package learners_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/features"
	"example.com/accrete/hmm"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/mixture"
)

func TestWhatWasNeverSeenIsAnomalous(t *testing.T) {
	rows, random := accrete.NewTable("a", "b", "errors", "kind"), rand.New(rand.NewPCG(1, 2))
	for range 500 {
		v := random.NormFloat64()
		rows.AddRow(v, v+random.NormFloat64()/3, 0.0, []string{"u", "v"}[random.IntN(2)])
	}
	for _, kind := range []accrete.Kind{features.Kind(), mixture.Kind(), hmm.Kind()} {
		m := modeltest.Learn(t, kind, accrete.Spec{}, rows)
		top := func(table *accrete.Table) float64 {
			p, err := m.Predict(table)
			modeltest.Must(t, err)
			return slices.Max(p.Anomaly)
		}
		score := func(errors float64, category string) float64 {
			row := accrete.NewTable("a", "b", "errors", "kind")
			row.AddRow(0.0, 0.0, errors, category)
			return top(row)
		}
		if got, usual := score(0, "new"), max(score(0, "u"), score(0, "")); !(got > usual+1) {
			t.Errorf("%s: a new category scores %v, and a known one or a blank %v", kind.Name, got, usual)
		}
		if got, most := score(1e9, "u"), top(rows); !(got > most) {
			t.Errorf("%s: leaving a constant scores %v, and the rows learned up to %v", kind.Name, got, most)
		}
	}
}
