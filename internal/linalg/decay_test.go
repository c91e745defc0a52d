package linalg

import (
	"math"
	"testing"
)

func TestDecayAtEveryLength(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		s := newSource()
		for n := range 40 {
			for _, root := range []bool{false, true} {
				got := s.matrix(1, n)
				want := twin(got)
				Decay{Scale: 5, Root: root, P: [3]float64{1, 2, 3}}.Apply(got.Row(0))
				fill(want, func(i, j int) float64 {
					r := max(0, 5*want.At(i, j))
					if root {
						r = math.Sqrt(r)
					}
					return (1 + 2*r + 3*r*r) * math.Exp(-r)
				})
				wantClose(t, got, want, n, root)
			}
		}
	})
}

func TestDecayConfinesItsArgument(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		x := []float64{-1e-9, 0, 1e9, math.Inf(1)}
		Decay{Scale: 1, Root: true, P: [3]float64{1, 1}}.Apply(x)
		if least := 81 * math.Exp(-80); x[0] != 1 || x[1] != 1 || x[2] != x[3] || !(math.Abs(x[2]/least-1) < 1e-14) {
			t.Errorf("got %v, want 1 twice and %v twice", x, least)
		}
	})
}
