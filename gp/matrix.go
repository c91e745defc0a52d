package gp

import (
	"math"

	"example.com/accrete/internal/linalg"
)

// symmetrise replaces m by (m + mᵀ)/2.
func symmetrise(m linalg.Matrix) {
	for i := range m.Rows {
		row := m.Row(i)
		for j := range i {
			row[j] = (row[j] + m.At(j, i)) / 2
			m.Set(j, i, row[j])
		}
	}
}

// factorise returns the Cholesky factor of a matrix that is positive definite but
// for rounding, which it outweighs with the least ridge that works.
func factorise(a linalg.Matrix) linalg.Matrix {
	largest := 0.0
	for i := range a.Rows {
		largest = max(largest, a.At(i, i))
	}
	for ridge := 0.0; ridge < 1e3; ridge = max(1e-14, 100*ridge) {
		factor := a.Clone()
		if linalg.AddDiagonal(factor, ridge*largest); linalg.Cholesky(factor) {
			return factor
		}
	}
	return linalg.Identity(a.Rows) // only a crafted file gets this far
}

// addOuterProduct turns the factor R of some A into that of A + b·vvᵀ, given
// p = R⁻¹v. It multiplies R by the factor of I + b·ppᵀ, which has a closed form.
func addOuterProduct(factor linalg.Matrix, b float64, p []float64) {
	diagonal, below := rankOneFactor(b, p)
	for i := range p {
		row, tail := factor.Row(i), 0.0
		for j := i; j >= 0; j-- {
			row[j], tail = diagonal[j]*row[j]+below[j]*tail, tail+row[j]*p[j]
		}
	}
}

// rankOneFactor returns the factor of I + b·ppᵀ, whose element (k, j) under the
// diagonal is p[k]·below[j].
func rankOneFactor(b float64, p []float64) (diagonal, below []float64) {
	diagonal, below = make([]float64, len(p)), make([]float64, len(p))
	before := 1.0
	for j, v := range p {
		after := before + b*v*v
		diagonal[j] = math.Sqrt(after / before)
		below[j], before = b*v*diagonal[j]/after, after
	}
	return diagonal, below
}
