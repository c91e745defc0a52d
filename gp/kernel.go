package gp

import (
	"math"

	"example.com/accrete/internal/linalg"
)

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
	// The products of smaller correlations would be denormal, and slow.
	const farthest = 80
	var buffer [128]float64
	for len(distances) > 0 {
		decay := buffer[:min(len(buffer), len(distances))]
		for i := range decay {
			r := distances[i] / 2
			if k.freedom > 0 {
				r = math.Sqrt(k.freedom * distances[i])
			}
			if r > farthest {
				r = farthest
			}
			decay[i], distances[i] = -r, p[0]+r*(p[1]+r*p[2])
		}
		linalg.Exp(decay, decay)
		for i, factor := range decay {
			distances[i] *= factor
		}
		distances = distances[len(decay):]
	}
}

// correlate returns the correlation of each point of a, by row, with each of b.
func (k *kernel) correlate(a, b *points) linalg.Matrix {
	m := a.distances(b)
	k.apply(k.value, m.Data)
	return m
}

// correlateOne is one row of correlate. It rounds alike whatever else is in a.
func (k *kernel) correlateOne(dst []float64, a *points, i int, b *points) {
	linalg.MulVec(dst, -2, b.coordinates, linalg.Plain, a.coordinates.Row(i), 0)
	a.completeDistances(dst, i, b)
	k.apply(k.value, dst)
}
