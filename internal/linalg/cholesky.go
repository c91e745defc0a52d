package linalg

import "math"

// A matrix of up to choleskyLeaf rows is factored element by element.
const choleskyLeaf = 32

// Cholesky replaces the symmetric matrix in the lower triangle of a by the lower
// triangular L with L·Lᵀ = a, and zeroes the upper triangle. If that matrix is not
// finite and positive definite, it returns false and leaves a spoiled.
func Cholesky(a Matrix) bool {
	require(a.validSquare())
	if !factor(a) {
		return false
	}
	for i := range a.Rows {
		clear(a.Row(i)[i+1:])
	}
	return true
}

// factor uses L₂₁ = A₂₁·L₁₁⁻ᵀ and L₂₂·L₂₂ᵀ = A₂₂ − L₂₁·L₂₁ᵀ.
func factor(a Matrix) bool {
	n := a.Rows
	if n <= choleskyLeaf {
		return factorDirectly(a)
	}
	m, _ := halve(n)
	a11, a21, a22 := a.Slice(0, m, 0, m), a.Slice(m, n, 0, m), a.Slice(m, n, m, n)
	if !factor(a11) {
		return false
	}
	SolveRight(a11, Transposed, a21)
	updateLower(a22, -1, a21.view(Plain), 1)
	return factor(a22)
}

// factorDirectly goes by columns, whose elements do not wait for each other. An
// element that is not finite reaches the pivot of its row, and is caught there.
func factorDirectly(a Matrix) bool {
	var buffer [choleskyLeaf]float64
	for j := range a.Rows {
		column, below := buffer[:a.Rows-j], a.Data[j*a.Stride:]
		for i := range column {
			column[i] = below[i*a.Stride+j]
		}
		if j > 0 {
			dotRows(column, -1, Matrix{len(column), j, a.Stride, below}, below[:j])
		}
		if pivot := column[0]; !(pivot > 0 && pivot <= math.MaxFloat64) {
			return false
		}
		root := math.Sqrt(column[0])
		below[j] = root
		for i := 1; i < len(column); i++ {
			below[i*a.Stride+j] = column[i] / root
		}
	}
	return true
}
