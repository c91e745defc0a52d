package gp

import (
	"testing"

	"example.com/accrete/internal/linalg"
)

func TestWavesHaveTheKernelsCovariance(t *testing.T) {
	const draws = 800
	for name := range kernels {
		b, random := gaussianProblem.state(name, someInducing[:5]).basis, seeded(1)
		values, covariance := linalg.New(draws, b.len()), linalg.New(b.len(), b.len())
		for i := range draws {
			copy(values.Row(i), newWaves(b.kernel, len(b.metric), random).at(b.points))
		}
		linalg.SymUpdate(covariance, 1.0/draws, values, linalg.Transposed, 0)
		for i, want := range b.kernel.correlate(b.points, b.points).Data {
			wantNear(t, name+": a covariance", covariance.Data[i], want, 0.15)
		}
	}
}
