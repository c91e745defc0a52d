package shift

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// noiseCeiling returns the local correlation that chance alone rarely passes
// among the given number of rows.
func noiseCeiling(rows int) float64 {
	n := float64(rows)
	shape := (n-1)*(n-4)/4 - 0.5
	return 2*distuv.Beta{Alpha: shape, Beta: shape}.Quantile(1-0.02/(n-1)) - 1
}

// statistics reduces a map of local correlations to the multiscale statistic
// and the global one. A local peak counts only if its region is large, since a
// lone high value is probably noise.
func statistics(correlations [][2]float64, ceiling float64) (multiscale, global float64) {
	ranks := len(correlations)
	global = correlations[ranks-1][allPairs]
	largest := largestRegion(correlations, max(global, ceiling))
	if ranks > 1 && largest.area >= 2*int(math.Ceil(0.02*float64(ranks))) {
		return largest.peak, global
	}
	return global, global
}

type region struct {
	area int
	peak float64
}

// largestRegion returns the largest 4-connected region above a positive
// threshold, or the first of several. The two cells of a rank touch, so one
// region is open at a time.
func largestRegion(correlations [][2]float64, threshold float64) region {
	var largest, open region
	var before [2]bool
	for _, pair := range correlations {
		above := [2]bool{pair[0] > threshold, pair[1] > threshold}
		if continues := above[0] && before[0] || above[1] && before[1]; !continues {
			open = region{}
		}
		for l, c := range pair {
			if above[l] {
				open = region{open.area + 1, max(open.peak, c)}
			}
		}
		if open.area > largest.area {
			largest = open
		}
		before = above
	}
	return largest
}
