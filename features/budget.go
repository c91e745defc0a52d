package features

import (
	"math"

	"example.com/accrete/features/internal/empirical"
)

// The memory budget goes in fixed shares to the columns, the features, the
// window and the sample. The rest is left for garbage, which Go lets grow as large
// as what is live.
const (
	wordBytes = 8

	// featureCopies counts the features and their archive in a fit and in a
	// proposal, and the temporaries of a step.
	featureCopies = 6

	windowRows      = 1024
	leastWindowRows = 16
	leastFeatures   = 4

	sampleRows, sampleCells = 8192, 1 << 21
	sampleRowWords          = 8

	// sampleCopies counts the sample's rows, their guesses, and what is fitted to them.
	sampleCopies = 5
)

// widthLimit returns how many dimensions fit beside some number of features.
func (s *settings) widthLimit(features int) int {
	const bookkeeping = 16
	words := bookkeeping + 3*leastWindowRows + featureCopies*(1+max(features, leastFeatures))
	return int(s.budget / 4 * 3 / int64(wordBytes*words))
}

// featureCap returns how many features of the given width are allowed.
func (s *settings) featureCap(width int) int {
	limit := s.maxFeatures
	for limit > leastFeatures && int64(wordBytes*featureCopies*limit*(width+limit)) > s.budget/2 {
		limit--
	}
	return limit
}

// windowCap returns how many rows the window may keep. A block of a quarter as
// many waits beside them, and each row has a residual, and codes in two fits.
func (s *settings) windowCap(width, features int) int {
	words := 2*width + 6*(features+leastFeatures)
	rows := s.budget / 3 / int64(wordBytes*words) * 4 / 5
	return int(min(max(rows, leastWindowRows), windowRows))
}

// sampleCap returns how many rows the sample may keep, or 0 if too few to be of use.
func (s *settings) sampleCap(width int) int {
	words := min(s.budget/5/sampleCopies/wordBytes, sampleCells)
	if rows := words / int64(width+sampleRowWords); rows >= empirical.LeastRows {
		return int(min(rows, sampleRows))
	}
	return 0
}

// widestCovariance returns how many dimensions imputing may keep a covariance of.
func (s *settings) widestCovariance() int {
	const most, copies = 1024, 4 // filling a row takes time in the cube of its blanks
	return min(int(math.Sqrt(float64(s.budget/8/copies/wordBytes))), most)
}
