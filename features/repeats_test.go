package features_test

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete"
)

func unrelatedNumbers(r *rand.Rand) (x []float64) {
	for range 30 {
		x = append(x, r.NormFloat64())
	}
	return x
}

// A row's own copy says nothing of how well new rows are imputed.
func TestLearningRowsAgainDoesNotHarmImputing(t *testing.T) {
	rows, unseen := drawn(200, 1, unrelatedNumbers), drawn(500, 2, unrelatedNumbers)
	m := learn(t, nil, rows)
	once := imputationError(t, m, hidden(unseen), unseen)
	for times := 2; times <= 3; times++ {
		must(t, m.LearnWith(rows, accrete.TableOptions{Again: true}))
		if got := imputationError(t, m, hidden(unseen), unseen); !(got <= 1.03*once) {
			t.Errorf("learned %d times, the error is %.3f; once, %.3f", times, got, once)
		}
	}
}

func TestLearningRowsAgainKeepsTheRateOfAlarms(t *testing.T) {
	alarms := 0
	for seed := range uint64(4) {
		rows := drawn(60, 2*seed, unrelatedNumbers)
		m := learn(t, nil, rows)
		must(t, m.LearnWith(rows, accrete.TableOptions{Again: true}))
		unseen := drawn(250, 2*seed+1, unrelatedNumbers)
		alarms += floats.Count(func(score float64) bool { return score > 1 }, scores(t, m, unseen))
	}
	if alarms > 200 {
		t.Errorf("%d rows score over 1; want about 100", alarms)
	}
}

// Keeping one copy of each row would make this one look rare.
func TestARowThatOftenRecursIsNoAnomaly(t *testing.T) {
	m := learn(t, nil, drawn(600, 1, func(r *rand.Rand) []float64 {
		if r.Float64() < 0.4 {
			return []float64{0, 0}
		}
		return []float64{10 + r.NormFloat64(), 10 + r.NormFloat64()}
	}))
	if got := scores(t, m, oneRow(0, 0))[0]; !(got < 1) {
		t.Errorf("it scores %v", got)
	}
}
