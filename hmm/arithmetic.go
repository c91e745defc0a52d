package hmm

import (
	"math"

	"example.com/accrete/internal/linalg"
)

type matrix = linalg.Matrix

// factorise replaces the matrix in q's lower triangle by its Cholesky factor, or by
// that of its diagonal if rounding has left it indefinite.
func factorise(q matrix) {
	var diagonal [groupWidth]float64
	for i := range q.Rows {
		diagonal[i] = q.At(i, i)
	}
	if !linalg.Cholesky(q) {
		for i := range q.Rows {
			clear(q.Row(i))
			q.Set(i, i, math.Sqrt(diagonal[i]))
		}
	}
}

// logDiagonal returns the log of the product of part of m's diagonal.
func logDiagonal(m matrix, from, to int) float64 {
	product, exponent := 1.0, 0
	for i := from; i < to; i++ {
		fraction, e := math.Frexp(m.At(i, i))
		product, exponent = product*fraction, exponent+e
	}
	return math.Log(product) + float64(exponent)*math.Ln2
}

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

// gather appends to dst the given coordinates of z, less those of centre.
func gather(dst, z, centre []float64, coordinates []int) []float64 {
	for _, c := range coordinates {
		dst = append(dst, z[c]-centre[c])
	}
	return dst
}
