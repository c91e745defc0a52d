package hmm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"example.com/accrete/internal/linalg"
)

func TestForwardBackwardEqualsBruteForce(t *testing.T) {
	const states, length = 3, 4
	moves := newTransitions(linalg.Of(states, states, []float64{5, 2, 0, 0, 9, 1, 3, 0, 0}), 2)
	noise := linalg.Normals(states, length, rand.New(rand.NewPCG(1, 1)))
	logDensities, start := linalg.Tabulate(states, noise.Row), []float64{0.5, 0.3, 0.2}
	for _, hindsight := range []bool{true, false} {
		got := linalg.Tabulate(length, linalg.New(length, states).Row)
		newSmoother(moves.trellis()).smooth(got, linalg.Indices(length), logDensities, slices.Clone(start), hindsight)
		for row := range length {
			want := make([]float64, states)
			for _, path := range combin.Cartesian([]int{states, states, states, states, states}) {
				chance := start[path[0]]
				for i, k := range path[1:] {
					if chance *= moves.probability(path[i], k); hindsight || i <= row {
						chance *= math.Exp(logDensities[k][i])
					}
				}
				want[path[1+row]] += chance
			}
			if floats.Scale(1/floats.Sum(want), want); !floats.EqualApprox(got[row], want, 1e-12) {
				t.Errorf("row %d, hindsight %v: got %v; want %v", row, hindsight, got[row], want)
			}
		}
	}
}
