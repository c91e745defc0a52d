package features

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/accrete/internal/linalg"
)

type matrix = linalg.Matrix

const (
	plain      = linalg.Plain
	transposed = linalg.Transposed
)

// tiny keeps a divisor from being zero.
const tiny = 1e-200

func squaredNorm(x []float64) float64 { return linalg.Dot(x, x) }

func cosine(a, b []float64) float64 {
	return linalg.Dot(a, b) / math.Sqrt(squaredNorm(a)*squaredNorm(b)+tiny)
}

// quantile sorts x, which is not empty, and returns the element at that share of it.
func quantile(x []float64, share float64) float64 {
	slices.Sort(x)
	return x[int(share*float64(len(x)-1))]
}

func product(a matrix, opA linalg.Op, b matrix, opB linalg.Op) matrix {
	rows, cols := a.Rows, b.Cols
	if opA == transposed {
		rows = a.Cols
	}
	if opB == transposed {
		cols = b.Rows
	}
	c := linalg.New(rows, cols)
	linalg.Mul(c, 1, a, opA, b, opB, 0)
	return c
}

// gramOf returns the dot products of a's rows.
func gramOf(a matrix) matrix {
	gram := linalg.New(a.Rows, a.Rows)
	linalg.SymUpdate(gram, 1, a, plain, 0)
	return gram
}

// gramFactor returns the Cholesky factor of the parts' dot products, with a ridge.
func gramFactor(parts matrix) (l matrix, ok bool) {
	l = gramOf(parts)
	trace := 0.0
	for k := range l.Rows {
		trace += l.At(k, k)
	}
	linalg.AddDiagonal(l, 1e-6*trace/float64(l.Rows))
	return l, linalg.Cholesky(l)
}

// solve sets b = (llᵀ)⁻¹b for a Cholesky factor l.
func solve(l, b matrix) {
	linalg.SolveLeft(l, plain, b)
	linalg.SolveLeft(l, transposed, b)
}

// eigen returns the eigenvalues of a symmetric matrix in rising order, and the
// eigenvectors as rows. It returns none if that fails.
func eigen(m matrix) (values []float64, vectors matrix) {
	var decomposition mat.EigenSym
	if m.Rows == 0 || !(floats.Norm(m.Data, 1) < math.MaxFloat64) || !decomposition.Factorize(mat.NewSymDense(m.Rows, m.Data), true) {
		return nil, matrix{}
	}
	var columns mat.Dense
	decomposition.VectorsTo(&columns)
	vectors = linalg.New(m.Rows, m.Rows)
	linalg.Transpose(vectors, matrixOf(columns.RawMatrix()))
	return decomposition.Values(nil), vectors
}

func matrixOf(g blas64.General) matrix {
	return matrix{Rows: g.Rows, Cols: g.Cols, Stride: g.Stride, Data: g.Data}
}

// resized returns a copy of m that is cut, or padded with zeros, to a new shape.
func resized(m matrix, rows, cols int) matrix {
	out := linalg.New(rows, cols)
	for i := range min(rows, m.Rows) {
		copy(out.Row(i), m.Row(i))
	}
	return out
}

// appendRow adds a row to m, whose stride is its width.
func appendRow(m *matrix, row []float64) {
	m.Rows, m.Data = m.Rows+1, append(m.Data, row...)
}

func rowsOf(m matrix, from, to int) matrix { return m.Slice(from, to, 0, m.Cols) }

func selectRows(m matrix, rows []int) matrix {
	out := linalg.New(len(rows), m.Cols)
	for i, row := range rows {
		copy(out.Row(i), m.Row(row))
	}
	return out
}

func columnOf(m matrix, j int) []float64 {
	column := make([]float64, m.Rows)
	for i := range column {
		column[i] = m.At(i, j)
	}
	return column
}

func scaleColumn(m matrix, j int, factor float64) {
	for i := range m.Rows {
		m.Row(i)[j] *= factor
	}
}

func bytesOf(matrices ...matrix) (bytes int64) {
	for _, m := range matrices {
		bytes += int64(wordBytes * m.Rows * m.Cols)
	}
	return bytes
}

// inChunks covers [0, n) with calls on all cores. The chunks do not depend on the
// number of cores, so neither do the results.
func inChunks(n int, work func(from, to int)) {
	const chunk = 64
	linalg.Parallel((n+chunk-1)/chunk, func(i int) { work(i*chunk, min((i+1)*chunk, n)) })
}
