package empirical

import (
	"math"
	"slices"
)

// The rarity of a value is −log₁₀ of the share of values that are at least as large.

// A powerTail is a rough rarity, which puts two signs on one scale: the Pareto distribution
// through their upper quartile and 95th percentile.
type powerTail struct{ logQuartile, slope float64 }

// signFloor, in sds, gives a logarithm to the sign of a row that has exact copies.
const signFloor = 0.01

func fitPowerTail(values []float64) powerTail {
	const leastSpread = 0.05 // for values that are mostly tied
	values = slices.Sorted(slices.Values(values))
	low, high := math.Log(values[len(values)*3/4]+signFloor), math.Log(values[len(values)*19/20]+signFloor)
	return powerTail{low, math.Log10(20.0/4) / max(high-low, leastSpread)}
}

func (t powerTail) rarity(v float64) float64 {
	return math.Log10(4) + t.slope*(math.Log(v+signFloor)-t.logQuartile)
}

// A calibration gives a value's rarity by its rank in a sample. Among the highest, where ranks
// are coarse and then run out, it follows an exponential tail.
type calibration struct {
	sorted []float64
	tail   int     // how many values it rests on
	excess float64 // its mean
}

const tailOneIn, leastTail = 32, 8

// newCalibration keeps the values.
func newCalibration(values []float64) calibration {
	const leastExcess = 0.1
	slices.Sort(values)
	n := len(values)
	tail := max(n/tailOneIn, leastTail)
	// The median, unlike the mean, is not swayed by a few absurd rows.
	return calibration{values, tail, max((values[n-1-tail/2]-values[n-1-tail])/math.Ln2, leastExcess)}
}

// rarity does not let the tail make a value over twice as rare as its rank does, as it would if
// many rows lay far out.
func (c *calibration) rarity(v float64) float64 {
	return min(c.withTail(v, c.tail), c.withTail(v, leastTail)+math.Log10(2))
}

// withTail goes by ranks, apart from the highest so many.
func (c *calibration) withTail(v float64, tail int) float64 {
	threshold := c.sorted[len(c.sorted)-1-tail]
	below, _ := slices.BinarySearch(c.sorted, min(v, math.Nextafter(threshold, math.Inf(1))))
	n, rank := float64(len(c.sorted)+1), float64(below)
	if below > 0 && v < threshold { // or all values in a gap of the sample would tie
		rank -= (c.sorted[below] - v) / (c.sorted[below] - c.sorted[below-1])
	}
	return math.Log10(n/(n-rank)) + max(v-threshold, 0)/c.excess/math.Ln10
}
