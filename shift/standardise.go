package shift

import (
	"math"
	"slices"
)

// maxCell keeps sums of squares finite. Larger cells are faults, not data.
const maxCell = 1e150

func missing(v float64) bool { return !(math.Abs(v) <= maxCell) }

// standardise returns the columns of a's rows followed by b's, scaled to mean 0
// and variance 1. Constant columns are left out.
//
// A missing cell takes the mean, and 1 in an extra column. It is then as far
// from a present cell, in mean square, as present cells are from one another,
// and a change in how often cells are missing counts as a shift.
func standardise(a, b [][]float64) (columns [][]float64, rows int) {
	pooled := slices.Concat(a, b)
	rows, width := len(pooled), len(pooled[0])
	cells := make([]float64, rows*width)
	columns = make([][]float64, 0, width)
	for j := range width {
		column := cells[j*rows : (j+1)*rows]
		for i, row := range pooled {
			column[i] = row[j]
		}
		if slices.ContainsFunc(column, missing) {
			columns = append(columns, gapsIn(column))
		}
		if scale(column) {
			columns = append(columns, column)
		}
	}
	return columns, rows
}

func gapsIn(column []float64) []float64 {
	gaps := make([]float64, len(column))
	for i, v := range column {
		if missing(v) {
			gaps[i] = 1
		}
	}
	return gaps
}

// scale standardises column in place if it varies, and reports whether it does.
func scale(column []float64) bool {
	mean, sd := moments(column)
	if sd == 0 {
		return false
	}
	for i, v := range column {
		column[i] = 0
		if !missing(v) {
			column[i] = (v - mean) / sd
		}
	}
	return true
}

// moments describes the cells that are present. Rounding decides which equal
// distances stay tied, so it sums in order, as NumPy does down a matrix.
func moments(column []float64) (mean, sd float64) {
	var count, sum, squares float64
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range column {
		if !missing(v) {
			count, sum, low, high = count+1, sum+v, min(low, v), max(high, v)
		}
	}
	if low >= high {
		return 0, 0
	}
	mean = sum / count
	for _, v := range column {
		if !missing(v) {
			squares += square(v - mean)
		}
	}
	return mean, math.Sqrt(squares / count)
}

// square converts its result so that no processor fuses it with an addition.
func square(v float64) float64 { return float64(v * v) }
