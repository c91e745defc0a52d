package empirical

import (
	"math"
	"slices"
)

const (
	// A cell is determined if the row's others leave it less than this share of its variance.
	determined = 0.01

	// An estimate of such a cell is kept within so many sds of least squares.
	leeway = 2
)

// relations are the nearly exact linear ties between columns, such as a total and its parts. A
// blend that suits most columns would blur them, and trials can hardly tell, as their errors are small.
type relations struct {
	conditioner
	optimism float64 // how much larger a squared error is in a new row than in the sample
}

// findRelations returns nil if the rows are too few for least squares.
func findRelations(f *fitted) *relations {
	rows, width := float64(f.rows.Rows), float64(len(f.mean))
	if width == 0 || rows < 2*width {
		return nil
	}
	inflation := rows / (rows - width)
	return &relations{f.conditioner(leastRidge), inflation * inflation}
}

// enforce draws the estimates of z's determined blanks close to what the relations give.
func (r *relations) enforce(estimates, z []float64) {
	missing := blanks(z)
	if !slices.ContainsFunc(missing, func(j int) bool { return r.optimism/r.precision.At(j, j) < determined }) {
		return
	}
	exact := r.fill(z)
	for at, variance := range r.variances(missing) {
		if j := missing[at]; r.optimism*variance < determined {
			reach := leeway * math.Sqrt(r.optimism*variance)
			estimates[j] = min(max(estimates[j], exact[j]-reach), exact[j]+reach)
		}
	}
}
