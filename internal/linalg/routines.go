package linalg

import "math"

func (m Matrix) at(op Op, i, j int) float64 {
	if op == Transposed {
		i, j = j, i
	}
	return m.Data[i*m.Stride+j]
}

func column(x []float64) Matrix { return Matrix{len(x), 1, 1, x} }

// Mul sets c = alpha·op(a)·op(b) + beta·c. A beta of 0 ignores c's content.
func Mul(c Matrix, alpha float64, a Matrix, opA Op, b Matrix, opB Op, beta float64) {
	m, k := a.dims(opA)
	kb, n := b.dims(opB)
	require(m == c.Rows && n == c.Cols && k == kb)
	for i := range m {
		for j := range n {
			var sum float64
			for p := range k {
				sum += a.at(opA, i, p) * b.at(opB, p, j)
			}
			sum *= alpha
			if beta != 0 {
				sum += beta * c.At(i, j)
			}
			c.Set(i, j, sum)
		}
	}
}

// SymUpdate sets c = alpha·op(a)·op(a)ᵀ + beta·c, exactly symmetric.
func SymUpdate(c Matrix, alpha float64, a Matrix, op Op, beta float64) {
	Mul(c, alpha, a, op, a, !op, beta)
	for i := range c.Rows {
		for j := range i {
			c.Set(j, i, c.At(i, j))
		}
	}
}

// MulVec sets y = alpha·op(a)·x + beta·y.
func MulVec(y []float64, alpha float64, a Matrix, op Op, x []float64, beta float64) {
	Mul(column(y), alpha, a, op, column(x), Plain, beta)
}

// Cholesky replaces a by its lower factor, and reports whether a has one.
func Cholesky(a Matrix) bool {
	require(a.Rows == a.Cols)
	for i := range a.Rows {
		row := a.Row(i)
		SolveVec(a.Slice(0, i, 0, i), Plain, row[:i])
		pivot := row[i] - Dot(row[:i], row[:i])
		if !(pivot > 0 && pivot <= math.MaxFloat64) {
			return false
		}
		row[i] = math.Sqrt(pivot)
		clear(row[i+1:])
	}
	return true
}

// SolveLeft sets b = op(l)⁻¹·b for a lower triangular l.
func SolveLeft(l Matrix, op Op, b Matrix) {
	t := New(b.Cols, b.Rows)
	Transpose(t, b)
	SolveRight(l, !op, t)
	Transpose(b, t)
}

// SolveRight sets b = b·op(l)⁻¹ for a lower triangular l.
func SolveRight(l Matrix, op Op, b Matrix) {
	for i := range b.Rows {
		SolveVec(l, !op, b.Row(i))
	}
}

// SolveVec sets x = op(l)⁻¹·x for a lower triangular l.
func SolveVec(l Matrix, op Op, x []float64) {
	require(l.Rows == l.Cols && l.Rows == len(x))
	if op == Plain {
		for i := range x {
			x[i] = (x[i] - Dot(l.Row(i)[:i], x[:i])) / l.At(i, i)
		}
		return
	}
	for i := len(x) - 1; i >= 0; i-- {
		x[i] /= l.At(i, i)
		Axpy(x[:i], -x[i], l.Row(i)[:i])
	}
}

// Transpose sets dst = srcᵀ.
func Transpose(dst, src Matrix) {
	require(dst.Rows == src.Cols && dst.Cols == src.Rows)
	for i := range src.Rows {
		for j, v := range src.Row(i) {
			dst.Set(j, i, v)
		}
	}
}

// Dot returns aᵀ·b.
func Dot(a, b []float64) float64 {
	require(len(a) == len(b))
	var sum float64
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

// Axpy adds alpha·x to y.
func Axpy(y []float64, alpha float64, x []float64) {
	require(len(y) == len(x))
	for i, v := range x {
		y[i] += alpha * v
	}
}

// Exp sets dst[i] = exp(src[i]). The two may be the same slice.
func Exp(dst, src []float64) {
	require(len(dst) == len(src))
	for i, v := range src {
		dst[i] = math.Exp(v)
	}
}
