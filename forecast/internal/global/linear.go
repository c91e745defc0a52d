package global

import (
	"math"

	"example.com/accrete/internal/linalg"
)

// term is a feature as the linear model reads it. A missing one agrees with the forecast.
func term(v float32) float64 {
	switch {
	case v > widestTerm:
		return widestTerm
	case v < -widestTerm:
		return -widestTerm
	case v == v:
		return float64(v)
	}
	return 0
}

func (m *Model) linear(x []float32, band int) (sum float64) {
	for j, slope := range m.slopes[band] {
		sum += slope * term(x[j])
	}
	return sum
}

// fitSlopes fits each band by least absolute deviations, through reweighted least squares. Each
// borrows from the bands beside it. It has no intercept, which would not carry over between series.
func (m *Model) fitSlopes(e *Examples, values int) {
	n := e.Linear
	var rows [Bands][]int
	for i, band := range e.bands {
		if i%(1+len(e.bands)/mostLinearRows) == 0 {
			rows[band] = append(rows[band], i)
		}
	}
	ridge := linearRidge * max(1, float64(min(len(e.bands), mostLinearRows))/float64(values))
	var weighted linalg.Matrix
	for range linearPasses {
		var grams [Bands]linalg.Matrix // of the terms, and last the target
		for band, rows := range rows {
			weighted.Resize(len(rows), n+1)
			for k, i := range rows {
				x, target, row := e.rows[i], float64(e.targets[i]), weighted.Row(k)
				root := 1 / math.Sqrt(math.Hypot(target-m.linear(x, band), softness))
				for j := range n {
					row[j] = root * term(x[j])
				}
				row[n] = root * target
			}
			grams[band] = linalg.New(n+1, n+1)
			linalg.SymUpdate(grams[band], 1, weighted, linalg.Transposed, 0)
		}
		for band := range grams {
			m.slopes[band] = solve(&grams, band, ridge)
		}
	}
}

func solve(grams *[Bands]linalg.Matrix, band int, ridge float64) []float64 {
	n := grams[0].Rows - 1
	sum := linalg.New(n+1, n+1)
	for other, gram := range grams {
		share := math.Pow(neighbourShare, math.Abs(float64(other-band)))
		for i, v := range gram.Data {
			sum.Data[i] += share * v
		}
	}
	linalg.AddDiagonal(sum, ridge)
	factor, slopes := sum.Slice(0, n, 0, n), append([]float64(nil), sum.Row(n)[:n]...)
	if !linalg.Cholesky(factor) {
		return nil
	}
	linalg.SolveLeft(factor, linalg.Plain, linalg.Of(n, 1, slopes))
	linalg.SolveLeft(factor, linalg.Transposed, linalg.Of(n, 1, slopes))
	return slopes
}
