// Package empirical scores anomalies and fills blanks from a sample of rows, in which NaN
// is a blank. Its results depend on the rows alone, and are safe for concurrent use.
package empirical

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/accrete/internal/linalg"
)

type matrix = linalg.Matrix

// A scale describes a column, in a way that a few extreme cells do not sway.
type scale struct {
	centre float64 // NaN if there are no values
	count  int     // of values

	// sd is 0 if at most one value differs from the rest. A lone departure then counts in the
	// sample as a first one will in a new row, which keeps the rate of alarms right.
	sd float64

	// If there are just two values, gap lies between them, and rarer is the share of the rarer.
	gap, rarer float64

	// paired says that just two values differ from the median. Each is a lone departure to the rows without it.
	paired bool
	median float64
}

func scalesOf(rows [][]float64) []scale {
	values := make([]float64, 0, len(rows))
	return linalg.Tabulate(len(rows[0]), func(j int) scale {
		values = values[:0]
		for _, x := range rows {
			if !math.IsNaN(x[j]) {
				values = append(values, x[j])
			}
		}
		return scaleOf(values)
	})
}

// scaleOf overwrites the values.
func scaleOf(values []float64) scale {
	const clippedOneIn = 200 // at each end
	n := len(values)
	if n == 0 {
		return scale{centre: math.NaN()}
	}
	slices.Sort(values)
	values = withoutAbsurd(values)
	n = len(values)
	s := scale{centre: values[n/2], median: values[n/2], count: n}
	if n < 3 || values[0] == values[n-2] || values[1] == values[n-1] {
		return s
	}
	s.paired = n >= LeastRows && (values[0] == values[n-3] || values[1] == values[n-2] || values[2] == values[n-1])
	if lows, _ := slices.BinarySearch(values, values[n-1]); values[lows-1] == values[0] {
		s.gap, s.rarer = values[n-1]-values[0], float64(min(lows, n-lows))/float64(n)
	}
	cut := 1 + n/clippedOneIn
	if low, high := values[cut], values[n-1-cut]; low < high {
		for i, v := range values {
			values[i] = min(max(v, low), high)
		}
	}
	s.centre, s.sd = stat.MeanStdDev(values, nil)
	return s
}

// withoutAbsurd drops the values, such as a code for missing, that lie far further from the
// median than most that differ from it.
func withoutAbsurd(sorted []float64) []float64 {
	const factor = 1000
	median, last := sorted[len(sorted)/2], len(sorted)-1
	if near := min(median-sorted[last*3/8], sorted[last-last*3/8]-median); sorted[last]-sorted[0] < factor*near {
		return sorted // as most values lie further out than that
	}
	distances := linalg.Map(sorted, func(v float64) float64 { return math.Abs(v - median) })
	if distances = slices.DeleteFunc(distances, func(d float64) bool { return d == 0 }); len(distances) == 0 {
		return sorted
	}
	slices.Sort(distances)
	reach := factor * distances[len(distances)/2]
	return slices.DeleteFunc(sorted, func(v float64) bool { return math.Abs(v-median) > reach })
}

// present lists the cells of z that are not blank.
func present(z []float64) []int { return where(z, func(v float64) bool { return !math.IsNaN(v) }) }

func blanks(z []float64) []int { return where(z, math.IsNaN) }

func where(z []float64, keep func(float64) bool) []int {
	var places []int
	for j, v := range z {
		if keep(v) {
			if places == nil {
				places = make([]int, 0, len(z)-j)
			}
			places = append(places, j)
		}
	}
	return places
}

// deviationsOf returns z less the mean, with 0 in each blank.
func deviationsOf(z, mean []float64) []float64 {
	deviations := make([]float64, len(z))
	for j, v := range z {
		if !math.IsNaN(v) {
			deviations[j] = v - mean[j]
		}
	}
	return deviations
}

// zeroFilled returns the rows with 0, the centre, in each blank.
func zeroFilled(rows [][]float64) matrix {
	m := linalg.New(len(rows), len(rows[0]))
	for i, z := range rows {
		for j, v := range z {
			if !math.IsNaN(v) {
				m.Set(i, j, v)
			}
		}
	}
	return m
}

// Spaced returns at most n of the rows, evenly spread.
func Spaced[T any](rows []T, n int) []T {
	n = min(n, len(rows))
	return linalg.Tabulate(n, func(i int) T { return rows[i*len(rows)/n] })
}

// mapRows applies f to the rows on all cores.
func mapRows[T any](rows [][]float64, f func([]float64) T) []T {
	out := make([]T, len(rows))
	linalg.Parallel(len(rows), func(i int) { out[i] = f(rows[i]) })
	return out
}

// solveRidge sets b = (a + ridge·I)⁻¹b, and overwrites a with that matrix's Cholesky factor. If
// rounding has made it singular, b becomes 0.
func solveRidge(a matrix, ridge float64, b []float64) {
	if linalg.AddDiagonal(a, ridge); !linalg.Cholesky(a) {
		clear(b)
		return
	}
	linalg.SolveVec(a, linalg.Plain, b)
	linalg.SolveVec(a, linalg.Transposed, b)
}
