package gp

import "example.com/accrete/internal/linalg"

// A kernel turns a squared distance d², in lengthscales, into a correlation. Each
// has the form P(r)·exp(−r): a Matérn kernel with r = √(2ν·d²), and RBF with
// r = d²/2.
type kernel struct {
	freedom float64   // 2ν, or 0 for RBF
	value   quadratic // P
	slope   quadratic // likewise for −2·∂κ/∂d²
}

// A quadratic lists its coefficients from the constant up.
type quadratic [3]float64

var kernels = map[string]kernel{
	"matern32": {freedom: 3, value: quadratic{1, 1}, slope: quadratic{3}},
	"matern52": {freedom: 5, value: quadratic{1, 1, 1.0 / 3}, slope: quadratic{5.0 / 3, 5.0 / 3}},
	"rbf":      {value: quadratic{1}, slope: quadratic{1}},
}

// apply replaces each squared distance by p(r)·exp(−r).
func (k *kernel) apply(p quadratic, distances []float64) {
	decay := linalg.Decay{Scale: k.freedom, Root: true, P: p}
	if k.freedom == 0 {
		decay.Scale, decay.Root = 0.5, false
	}
	decay.Apply(distances)
}

// correlate returns the correlation of each point of a, by row, with each of b.
func (k *kernel) correlate(a, b *points) linalg.Matrix {
	m := a.distances(b)
	k.apply(k.value, m.Data)
	return m
}

// correlateOne is one row of correlate.
func (k *kernel) correlateOne(dst []float64, a *points, i int, b *points) {
	linalg.MulVec(dst, -2, b.coordinates, linalg.Plain, a.coordinates.Row(i), 0)
	a.completeDistances(dst, i, b)
	k.apply(k.value, dst)
}
