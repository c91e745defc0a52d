package features

// The memory budget goes in fixed shares to the columns, the features and the
// window. The rest is left for garbage, which Go lets grow as large as what is live.
const (
	wordBytes = 8

	// featureCopies counts the features and their archive in a fit and in a
	// proposal, and the temporaries of a step.
	featureCopies = 6

	windowRows      = 1024
	leastWindowRows = 16
	leastFeatures   = 4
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
