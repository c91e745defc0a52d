package drift

import (
	"fmt"
	"math"
	"slices"
)

const (
	// A shift by the interquartile range takes up to half of the values out of range, and is only a move.
	leastOutside = 2.0 / 3

	// A column trends if this share of its recent values lay outside the earlier ones.
	trendingShare = 0.2

	// A value is newly common if it has the first share of the cells, and had under the second.
	leastCommon, mostUncommon = 0.1, 0.005
)

// An extent is the least and the greatest of some numbers.
type extent struct{ low, high code }

var noExtent = extent{math.MaxInt32, math.MinInt32}

func (e *extent) cover(cells []code) {
	for _, c := range cells {
		if c.isValue() {
			e.low, e.high = min(e.low, c), max(e.high, c)
		}
	}
}

// outside returns the share of the values that e does not cover.
func (e *extent) outside(values []code) float64 {
	var n int32
	for _, v := range values {
		n += bit(v < e.low || v > e.high)
	}
	return float64(n) / float64(len(values))
}

// commonest returns the most frequent of some values, which it sorts, and its share.
func commonest(values []code) (value code, share float64) {
	slices.Sort(values)
	most, from := 0, 0
	for i, v := range values {
		if v != values[from] {
			from = i
		}
		if i-from >= most {
			value, most = v, i-from+1
		}
	}
	return value, float64(most) / float64(len(values))
}

// restAsBefore reports whether the values but one lie about the earlier median as they did.
func restAsBefore(after, before []code, but code) bool {
	const slack = 0.25
	rest := slices.DeleteFunc(slices.Clone(after), func(v code) bool { return v == but })
	lower := extent{math.MinInt32, slices.Sorted(slices.Values(before))[len(before)/2]}
	return len(rest) == 0 || math.Abs(lower.outside(rest)-lower.outside(before)) < slack
}

// unprecedented describes a move to numbers that the column did not have, unless it is always finding new ones.
func (m *move) unprecedented() (kind Kind, what, how string) {
	after, before := m.ring.values(0, m.age), m.ring.values(m.age, ringRows)
	if len(after) == 0 || len(before) < swingCells {
		return "", "", ""
	}
	known, recent := m.past, before[:len(before)/2]
	if known.cover(before[len(recent):]); known.outside(recent) > trendingShare {
		return "", "", ""
	}
	known.cover(recent)
	span := fmt.Sprintf("from %s to %s before", known.low.spelled(-1), known.high.spelled(-1))
	value, common := commonest(after)
	if outside := known.outside(after); outside >= leastOutside {
		return OutOfRange, "out of range in " + percent(outside) + " of rows",
			fmt.Sprintf(": typically %s; %s", after[len(after)/2].spelled(-1), span)
	}
	only := extent{value, value}
	varied := 2*m.runs.count > m.runs.cells // or else each new level would be a new value
	unseen := value < known.low || value > known.high
	if common >= leastCommon && (unseen || varied && 1-only.outside(before) < mostUncommon) &&
		restAsBefore(after, before, value) {
		return NewValue, "has one new value in " + percent(common) + " of rows", ": " + value.spelled(-1) + "; " + span
	}
	return "", "", ""
}
