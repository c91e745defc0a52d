package features_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/accrete/internal/synthetic"
)

// No straight line through a circle helps, so the features and a Gaussian err by 0.71.
func TestImputingFollowsACurve(t *testing.T) {
	curve := func(r *rand.Rand) (x []float64) {
		angle := 2 * math.Pi * r.Float64()
		for turns := 1.0; turns <= 4; turns++ {
			x = append(x, math.Sin(turns*angle), math.Cos(turns*angle))
		}
		return x
	}
	m, unseen := learn(t, nil, drawn(600, 1, curve)), drawn(200, 2, curve)
	if got := imputationError(t, m, hidden(unseen), unseen); !(got <= 0.3) {
		t.Errorf("the error is %.3f", got)
	}
}

// The features take noise to be at least 5% of the variance.
func TestImputingCleanRowsIsNearlyExact(t *testing.T) {
	wave := func(r *rand.Rand) (x []float64) {
		a, b, c := r.NormFloat64(), r.NormFloat64(), r.NormFloat64()/20
		for j := range 20 {
			x = append(x, a+b*math.Sin(float64(j))+c*math.Cos(float64(j)))
		}
		return x
	}
	m, unseen := learn(t, nil, drawn(200, 1, wave)), drawn(50, 2, wave)
	if got := imputationError(t, m, hidden(unseen), unseen); !(got <= 0.002) {
		t.Errorf("the error is %.4f", got)
	}
}

// Neighbours and covariances can only add noise here.
func TestImputingUnrelatedColumnsKeepsToTheirMeans(t *testing.T) {
	m, unseen := learn(t, nil, drawn(200, 1, unrelatedNumbers)), drawn(200, 2, unrelatedNumbers)
	best := imputationError(t, rowFree(t, m), hidden(unseen), unseen)
	if got := imputationError(t, m, hidden(unseen), unseen); !(got <= 1.01*best) {
		t.Errorf("the error is %.3f, and that of the features alone %.3f", got, best)
	}
}

// The unrelated columns call for a strong ridge, which would blur the total.
func TestImputingKeepsExactRelations(t *testing.T) {
	withTotal := func(r *rand.Rand) []float64 {
		x := unrelatedNumbers(r)[:12]
		x[0] = x[1] + 2*x[2]
		return x
	}
	unseen := drawn(50, 2, withTotal)
	gappy := edited(unseen, func(row, column int, v float64) float64 {
		if column == row%3 {
			return math.NaN()
		}
		return v
	})
	if got := imputationError(t, learn(t, nil, drawn(200, 1, withTotal)), gappy, unseen); !(got <= 0.005) {
		t.Errorf("the error is %.4f", got)
	}
}

func TestImputingSurvivesBlanksAndAbsurdCells(t *testing.T) {
	p := synthetic.Planted{Features: 3}
	rows, unseen := hidden(p.Table(400, 1)), p.Table(100, 2)
	for row := 0; row < rows.Len(); row += 50 {
		rows.Columns[0].Numbers[row] = -1e100
	}
	if got := imputationError(t, learn(t, nil, rows), hidden(unseen), unseen) / noise; !(got <= 1.1) {
		t.Errorf("the error is %.3f times the noise", got)
	}
}
