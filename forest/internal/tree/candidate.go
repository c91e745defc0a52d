package tree

import (
	"math"

	"example.com/accrete/forest/internal/num"
)

// A candidate is one way to split a node.
type candidate struct {
	kind       nodeKind
	feature    int32
	terms      []term
	projection projection // of the terms
	shape      int        // which of the shapes it was drawn as
	values     []float32  // by row of the sample
	extent
	binning binning
	cut     cut
}

// An extent is the range of the values present, which is empty if there are none.
type extent struct {
	low, high  float32
	hasMissing bool // some value is missing
}

func (e extent) varies() bool { return e.low < e.high || e.low == e.high && e.hasMissing }

// gatherGo writes each item's value of a feature to dst.
func gatherGo(dst []float32, items []item, feature int32) extent {
	dst = dst[:len(items)]
	for i := range items {
		dst[i] = items[i].x[feature]
	}
	return extentOf(dst)
}

var infinity = float32(math.Inf(1))

func extentOf(values []float32) extent {
	least, most, hasMissing := ordinal(infinity), ordinal(-infinity), false
	for _, v := range values {
		if num.Missing(v) {
			hasMissing = true
			continue
		}
		key := ordinal(v)
		least, most = min(least, key), max(most, key)
	}
	return extent{fromOrdinal(least), fromOrdinal(most), hasMissing}
}

// ordinal maps floats to integers in the same order, which compare without branches.
func ordinal(v float32) int32 { return flipNegative(int32(math.Float32bits(v))) }

func fromOrdinal(key int32) float32 { return math.Float32frombits(uint32(flipNegative(key))) }

func flipNegative(bits int32) int32 { return bits ^ int32(uint32(bits>>31)>>1) }

// gapGo returns the nearest values either side of c's cut. The upper is infinite if
// only missing values go right.
func (c *candidate) gapGo() (below, above float32) {
	lowest, highest := ordinal(-infinity), ordinal(infinity)
	most, least := lowest, highest
	for _, v := range c.values {
		if !num.Missing(v) {
			left, right := ordinal(v), highest
			if c.binning.of(v) > c.cut.last {
				left, right = lowest, left
			}
			most, least = max(most, left), min(least, right)
		}
	}
	return fromOrdinal(most), fromOrdinal(least)
}
