package features

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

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
	return stat.Quantile(share, stat.Empirical, x, nil)
}

// gramFactor returns the Cholesky factor of the parts' dot products, with a ridge.
func gramFactor(parts matrix) (l matrix, ok bool) {
	l = linalg.Gram(1, parts, plain)
	linalg.AddDiagonal(l, 1e-6*linalg.Trace(l)/float64(l.Rows))
	return l, linalg.Cholesky(l)
}

// solve sets b = (llᵀ)⁻¹b for a Cholesky factor l.
func solve(l, b matrix) {
	linalg.SolveLeft(l, plain, b)
	linalg.SolveLeft(l, transposed, b)
}

func rowsOf(m matrix, from, to int) matrix { return m.Slice(from, to, 0, m.Cols) }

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
