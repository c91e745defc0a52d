package gp

import "example.com/accrete/internal/linalg"

// jitter is added to the correlation of an inducing point with itself.
const jitter = 1e-8

// A basis turns a row into whitened features φ(x) = L⁻¹κ(Z, x), where Z are the
// inducing points and LLᵀ = κ(Z, Z). Features leave out the signal's variance, so
// changing that changes nothing stored. A basis is never altered.
type basis struct {
	kernel kernel
	rows   [][]float64 // Z, in the user's units
	*points
	factor   linalg.Matrix // L
	whitener linalg.Matrix // L⁻ᵀ
}

func newBasis(k kernel, m metric, rows [][]float64) *basis {
	b := &basis{kernel: k, rows: rows, points: m.place(rows)}
	gram := k.correlate(b.points, b.points)
	for i := range rows {
		gram.Set(i, i, 1+jitter)
	}
	b.factor = factorise(gram)
	b.whitener = inverseTranspose(b.factor)
	return b
}

// featuresTo gives dst a row of features for each point, overwriting scratch.
func (b *basis) featuresTo(dst, scratch linalg.Matrix, s *points) {
	s.distancesTo(scratch, b.points)
	b.kernel.apply(b.kernel.value, scratch.Data)
	timesUpper(dst, scratch, b.whitener)
}

// featuresOf returns the features of the rows. Each rounds alike in any company.
func (b *basis) featuresOf(rows ...[]float64) linalg.Matrix {
	s, features, scratch := b.metric.place(rows), linalg.New(len(rows), b.len()), linalg.New(len(rows), b.len())
	for i := range rows {
		b.kernel.correlateOne(scratch.Row(i), s, i, b.points)
	}
	timesUpper(features, scratch, b.whitener)
	return features
}

// unexplained returns the share of a row's prior variance that the basis misses.
func unexplained(features []float64) float64 { return max(0, 1-linalg.Dot(features, features)) }

// transformTo returns T = (L⁻¹L')ᵀ, which carries duals to a basis with the same
// points and another metric, keeping them fixed as a function of f(Z).
func (b *basis) transformTo(next *basis) linalg.Matrix {
	t := linalg.New(b.len(), b.len())
	linalg.Transpose(t, next.factor)
	linalg.SolveRight(b.factor, linalg.Transposed, t)
	return t
}

// projectionTo returns P = L'⁻¹κ(Z', Z)L⁻ᵀ, which carries duals to a basis with
// other points. Point i of next is point origins[i] of b, if b has that many.
func (b *basis) projectionTo(next *basis, origins []int) linalg.Matrix {
	p := b.kernel.correlate(next.points, b.points)
	for i, origin := range origins {
		if origin < b.len() {
			p.Set(i, origin, 1+jitter)
		}
	}
	linalg.SolveRight(b.factor, linalg.Transposed, p)
	linalg.SolveLeft(next.factor, linalg.Plain, p)
	return p
}
