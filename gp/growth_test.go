package gp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/accrete"
)

func points(m *accrete.Model) float64 { return float64(m.Tables()["inducing"].Len()) }

// fixedSize spares a test the trials of more inducing points.
var fixedSize = accrete.Params{"inducing": 100}

func TestInducingPointsGrowWhileTheyHelp(t *testing.T) {
	ripples := func(a, b float64, random *rand.Rand) float64 {
		return math.Sin(3*a)*math.Cos(3*b) + 0.05*random.NormFloat64()
	}
	rows, test := field(300, 1, ripples), field(200, 2, ripples)
	grown := must(trained(t, accrete.Spec{Batch: 300}, rows).Clone())
	fixed := trained(t, accrete.Spec{Batch: 300, Params: fixedSize}, rows)
	wantBetween(t, "the ratio of errors", rmse(grown, test)/rmse(fixed, test), 0, 0.7)
	wantBetween(t, "the points that were asked for", points(fixed), 100, 100)
	wantBetween(t, "the points in 1 MiB", points(trained(t, accrete.Spec{Batch: 300, MaxMemory: 1 << 20}, rows)), 1, 100)
	wantBetween(t, "the points for a wave", points(trained(t, accrete.Spec{Batch: 300}, field(300, 1, noisyWave))), 1, 100)
}

// Along a track, a row is given away by its neighbours, and so is the noise that it shares with them.
func TestNoiseAlongATrackAddsNoPoints(t *testing.T) {
	for _, persistence := range []float64{0.8, 0.98} {
		random, noise := rand.New(rand.NewPCG(1, 1)), 0.0
		rows := accrete.NewTable("a", "b", "y")
		for i := range 300 {
			a, b := 3*math.Sin(float64(i)/97), 3*math.Sin(float64(i)/61)
			noise = persistence*noise + 0.1*random.NormFloat64()
			rows.AddRow(a, b, wave(a, b, random)+noise)
		}
		wantBetween(t, fmt.Sprint("the points at ", persistence), points(trained(t, accrete.Spec{Batch: 300}, rows)), 1, 100)
	}
}

func TestFewInputsAreFoundAmongMany(t *testing.T) {
	for _, goal := range []accrete.Goal{accrete.Regress, accrete.Classify} {
		rows := field(400, 1, func(a, b float64, _ *rand.Rand) float64 {
			if goal == accrete.Classify {
				return max(0, math.Copysign(1, a-b))
			}
			return a - b
		})
		for i := range 300 {
			noise := field(400, uint64(2+i), wave).Columns[0].Numbers
			rows.Columns = append(rows.Columns, accrete.Column{Name: fmt.Sprint("noise", i), Numbers: noise})
		}
		m := trained(t, accrete.Spec{Goal: goal, Batch: 200, Params: accrete.Params{"inducing": 40}}, rows.Slice(0, 200))
		if goal == accrete.Classify {
			wantBetween(t, "accuracy", accuracy(m, rows.Slice(200, 400)), 0.9, 1.001)
		} else {
			wantBetween(t, "RMSE", rmse(m, rows.Slice(200, 400)), 0, 0.3)
		}
	}
}

func TestTooManyClassesAreRefused(t *testing.T) {
	m, rows := trained(t, accrete.Spec{Goal: accrete.Classify}), field(404, 1, wave)
	rows.Columns[2] = accrete.Column{Name: "y", Text: column(404, func(i int) string { return fmt.Sprint("c", i%101) })}
	if _, err := m.Check(rows.Slice(0, 100)); err != nil {
		t.Errorf("100 classes: %v", err)
	}
	if err := m.Learn(rows); err == nil || !strings.Contains(err.Error(), "learner=forest") || m.Rows() > 0 {
		t.Errorf("101 classes gave %v, and %d rows were learned", err, m.Rows())
	}
}
