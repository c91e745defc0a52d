package empirical

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.com/accrete/internal/linalg"
)

// A reference is some whole rows, to compare others with.
type reference struct {
	rows    matrix
	columns matrix // the transpose, so that a blank is skipped once for all rows
}

func newReference(rows matrix) reference { return reference{rows, rows.T()} }

// distances returns each row's Manhattan distance from z, over the cells that z has.
func (r *reference) distances(z []float64) []float64 {
	sums := make([]float64, r.rows.Rows)
	for j, v := range z {
		if !math.IsNaN(v) {
			linalg.AddGaps(sums, v, r.columns.Row(j))
		}
	}
	return sums
}

// nearest returns the places of the k least finite distances, the least first.
func nearest(distances []float64, k int) []int {
	best, bound := make([]int, 0, k), math.Inf(1)
	for i, d := range distances {
		if d >= bound {
			continue
		}
		if len(best) < k {
			best = append(best, i)
		}
		at := len(best) - 1
		for ; at > 0 && distances[best[at-1]] > d; at-- {
			best[at] = best[at-1]
		}
		if best[at] = i; len(best) == k {
			bound = distances[best[k-1]]
		}
	}
	return best
}

// A regression estimates a row as the mean of its neighbours, plus the combination of their
// deviations from it that ridge regression finds for the cells that the row has. That is the
// conditional mean of a Gaussian fitted to them.
type regression struct {
	seen         matrix    // the deviations, by cell and then neighbour
	gaps         []float64 // the row's own
	gram, factor matrix    // of the cells or of the neighbours, whichever are fewer
}

// regressions are recycled, as they take more time to allocate than to solve.
var regressions = sync.Pool{New: func() any { return new(regression) }}

// reconstruct returns the estimate of z for each ridge, which is a multiple of the neighbours'
// mean squared deviation.
func (r *reference) reconstruct(z []float64, neighbours []int, ridges []float64) [][]float64 {
	g := regressions.Get().(*regression)
	defer regressions.Put(g)
	g.prepare(r, z, neighbours)
	return linalg.Map(ridges, func(ridge float64) []float64 {
		estimate := make([]float64, len(z))
		for i, weight := range g.weights(ridge) {
			linalg.Axpy(estimate, weight+1/float64(len(neighbours)), r.rows.Row(neighbours[i]))
		}
		return estimate
	})
}

func (g *regression) prepare(r *reference, z []float64, neighbours []int) {
	g.gaps = g.gaps[:0]
	cells := present(z)
	g.seen.Resize(len(cells), len(neighbours))
	for at, j := range cells {
		column, deviations, mean := r.columns.Row(j), g.seen.Row(at), 0.0
		for i, row := range neighbours {
			deviations[i] = column[row]
			mean += column[row]
		}
		mean /= float64(len(neighbours))
		floats.AddConst(-mean, deviations)
		g.gaps = append(g.gaps, z[j]-mean)
	}
	size, op := len(cells), linalg.Plain
	if size >= len(neighbours) {
		size, op = len(neighbours), linalg.Transposed
	}
	g.gram.Resize(size, size)
	g.factor.Resize(size, size)
	linalg.SymUpdate(g.gram, 1, g.seen, op, 0)
}

// weights returns those of the neighbours' deviations. They add up to 0.
func (g *regression) weights(ridge float64) []float64 {
	const leastRidge = 1e-6 // for neighbours that are all alike
	weights := make([]float64, g.seen.Cols)
	ridge = ridge*linalg.Trace(g.gram)/float64(max(len(weights), 1)) + leastRidge
	if copy(g.factor.Data, g.gram.Data); g.gram.Rows < len(weights) {
		gaps := slices.Clone(g.gaps)
		solveRidge(g.factor, ridge, gaps)
		linalg.MulVec(weights, 1, g.seen, linalg.Transposed, gaps, 0)
	} else {
		linalg.MulVec(weights, 1, g.seen, linalg.Transposed, g.gaps, 0)
		solveRidge(g.factor, ridge, weights)
	}
	floats.AddConst(-stat.Mean(weights, nil), weights) // or rounding over a small ridge would show
	return weights
}

// centred subtracts the mean row from m, in place, and returns both.
func centred(m matrix) (_ matrix, mean []float64) {
	mean = make([]float64, m.Cols)
	for i := range m.Rows {
		linalg.Axpy(mean, 1/float64(m.Rows), m.Row(i))
	}
	for i := range m.Rows {
		linalg.Axpy(m.Row(i), -1, mean)
	}
	return m, mean
}
