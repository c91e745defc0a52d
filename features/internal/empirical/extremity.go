package empirical

import (
	"math"
	"slices"

	"example.com/accrete/internal/linalg"
)

const (
	// A tail starts at least so many sds out, also on the short side of a skewed column.
	leastEdge = 1

	// leastIndex is about that of a normal column. A column that ends abruptly may yet go a little further.
	leastIndex = 0.1

	// commonIndex is between those of a normal and of an exponential column.
	commonIndex = 0.25

	// A cell is past its limit if it is this many times as far out as the sample goes, apart from a few strays.
	limitMargin, strayOneIn = 1.2, 2000
)

// A side is one end of a standardised column, as a Pareto tail. Each has its own, so that a
// column with a long tail does not excuse an impossible value in another.
type side struct{ edge, index, limit float64 }

// fitSide takes the values in rising order.
func fitSide(sorted []float64, twoValued bool) side {
	tail := max(len(sorted)/tailOneIn, min(2*leastTail, len(sorted)/2))
	if twoValued { // neither is extreme, however rare
		tail = 0
	}
	last := len(sorted) - 1
	s := side{
		edge: max(sorted[last-tail], leastEdge), index: leastIndex,
		limit: limitMargin * max(sorted[last-1-last/strayOneIn], leastEdge),
	}
	from, _ := slices.BinarySearch(sorted, math.Nextafter(s.edge, math.Inf(1)))
	if beyond := sorted[from:]; len(beyond) > 0 { // by their median, which a few absurd cells do not sway
		s.index = max(math.Log(beyond[len(beyond)/2]/s.edge)/math.Ln2, leastIndex)
	}
	return s
}

// inSds returns the side with the tail that all columns share.
func (s side) inSds() side { return side{leastEdge, commonIndex, s.limit} }

// depth is the logarithm of how much rarer v is than the edge.
func (s side) depth(v float64) float64 {
	if v > s.edge {
		return math.Log(v/s.edge) / s.index
	}
	return 0
}

// ends are the two sides of a column.
type ends struct{ low, high side }

// An extremity judges a row by the cell that lies deepest in a tail of its column.
type extremity struct {
	ends []ends
	calibration
}

// fitExtremities returns one that goes by each column's own tails, and one that goes by sds, for
// columns whose tails are long but end. Both ignore a column that is all but constant or has few values.
func fitExtremities(z [][]float64, scales []scale) [2]extremity {
	own, common := make([]ends, len(scales)), make([]ends, len(scales))
	linalg.Parallel(len(scales), func(j int) {
		values := slices.DeleteFunc(linalg.Map(z, func(z []float64) float64 { return z[j] }), math.IsNaN)
		if scales[j].sd == 0 || scales[j].paired || len(values) < LeastRows {
			none := side{edge: math.Inf(1)}
			own[j], common[j] = ends{none, none}, ends{none, none}
			return
		}
		slices.Sort(values)
		negated := linalg.Tabulate(len(values), func(i int) float64 { return -values[len(values)-1-i] })
		own[j] = ends{fitSide(negated, scales[j].gap > 0), fitSide(values, scales[j].gap > 0)}
		if common[j] = own[j]; scales[j].gap == 0 {
			common[j] = ends{own[j].low.inSds(), own[j].high.inSds()}
		}
	})
	return [2]extremity{newExtremity(z, own), newExtremity(z, common)}
}

func newExtremity(z [][]float64, ends []ends) extremity {
	e := extremity{ends: ends}
	e.calibration = newCalibration(linalg.Map(z, func(z []float64) float64 { return slices.Max(e.depths(z)) }))
	return e
}

func (e *extremity) depths(z []float64) []float64 {
	return linalg.Tabulate(len(z), func(j int) float64 {
		return e.ends[j].low.depth(-z[j]) + e.ends[j].high.depth(z[j])
	})
}

// score counts only the cells that are past their limit. It is less than their rarity, by a handicap that
// leaves all but the rarest alarms to the signs of whole rows, as those are the better on real anomalies.
func (e *extremity) score(z []float64) float64 {
	const leastHandicap, fullRarity, steepness = 0.5, 3, 3
	rarity := e.rarity(slices.Max(e.excesses(z)))
	return rarity - leastHandicap - steepness*max(fullRarity-rarity, 0)
}

// excesses returns the depths of the cells that are past their limit, and 0 for the rest.
func (e *extremity) excesses(z []float64) []float64 {
	depths := e.depths(z)
	for j, v := range z {
		if v <= e.ends[j].high.limit && -v <= e.ends[j].low.limit {
			depths[j] = 0
		}
	}
	return depths
}
