package features

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/linalg"
)

// centreColumns subtracts the mean row from m, and returns it.
func centreColumns(m matrix) []float64 {
	mean := make([]float64, m.Cols)
	for i := range m.Rows {
		linalg.Axpy(mean, 1/float64(m.Rows), m.Row(i))
	}
	for i := range m.Rows {
		floats.Sub(m.Row(i), mean)
	}
	return mean
}

// independentComponents finds signals of variance 1 in centred codes, such that
// signals = codes·unmixingᵀ and codes ≈ signals·mixing. It looks only in the
// directions where codes·l has more than the least variance.
func independentComponents(codes, l matrix, leastVariance float64) (unmixing, mixing matrix) {
	covariance := linalg.New(codes.Cols, codes.Cols)
	linalg.SymUpdate(covariance, 1/float64(codes.Rows), codes, transposed, 0)
	values, vectors := eigen(product(product(l, transposed, covariance, plain), plain, l, plain))
	first := sort.SearchFloat64s(values, leastVariance)
	if first == len(values) {
		return matrix{}, matrix{}
	}
	whitening := product(rowsOf(vectors, first, len(values)), plain, l, transposed)
	for j, value := range values[first:] {
		floats.Scale(1/math.Sqrt(value), whitening.Row(j))
	}
	unmixing = product(rotation(product(whitening, plain, codes, transposed)), plain, whitening, plain)
	return unmixing, product(unmixing, plain, covariance, plain)
}

// rotation returns the orthogonal matrix that takes white signals, one in each row,
// furthest from normal. It is symmetric FastICA on the squares of the third and
// fourth cumulants: binary signals have no kurtosis at a usage near 0.2, and no
// skew at 0.5.
func rotation(white matrix) matrix {
	const iterations, settled = 30, 0.9999
	current, signals := identity(white.Rows), linalg.New(white.Rows, white.Cols)
	for range iterations {
		linalg.Mul(signals, 1, current, plain, white, plain, 0)
		next := current.Clone()
		for j := range signals.Rows {
			floats.Scale(-3*contrast(signals.Row(j)), next.Row(j))
		}
		linalg.Mul(next, 1/float64(white.Cols), signals, plain, white, transposed, 1)
		next, ok := orthogonalised(next)
		if !ok {
			break
		}
		agreement := 1.0
		for j := range next.Rows {
			agreement = min(agreement, math.Abs(linalg.Dot(next.Row(j), current.Row(j))))
		}
		if current = next; agreement > settled {
			break
		}
	}
	return current
}

// contrast replaces each value t of a signal by 3κ₃t² + κ₄t³, and returns κ₄.
func contrast(signal []float64) (kurtosis float64) {
	var skew float64
	for _, t := range signal {
		skew += t * t * t
		kurtosis += t * t * t * t
	}
	skew, kurtosis = skew/float64(len(signal)), kurtosis/float64(len(signal))-3
	for i, t := range signal {
		signal[i] = t * t * (3*skew + kurtosis*t)
	}
	return kurtosis
}

// orthogonalised returns (mmᵀ)^−½·m, unless m is singular.
func orthogonalised(m matrix) (_ matrix, ok bool) {
	values, vectors := eigen(gramOf(m))
	if len(values) == 0 || !(values[0] > 1e-14*values[len(values)-1]) {
		return matrix{}, false
	}
	scaled := product(vectors, plain, m, plain)
	for j, value := range values {
		floats.Scale(1/math.Sqrt(value), scaled.Row(j))
	}
	return product(vectors, transposed, scaled, plain), true
}
