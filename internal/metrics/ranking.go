package metrics

import "math"

// Odds from 2⁻¹⁶ to 2¹⁶ are binned eight to a doubling.
const (
	rankOctaves  = 32
	rankFineBits = 3
	rankBins     = rankOctaves << rankFineBits
)

// A ranking is a histogram of the probabilities given to one class, from which
// its ROC curve follows in fixed space.
type ranking [rankBins]struct{ members, others int64 }

func (r *ranking) add(p float64, member bool) {
	// The bits of a positive float rise with it, roughly as its logarithm.
	const lowest = (1023 - rankOctaves/2) << rankFineBits
	odds := p / max(1-p, 0x1p-30)
	bin := &r[min(max(int(math.Float64bits(odds)>>(52-rankFineBits))-lowest, 0), rankBins-1)]
	if member {
		bin.members++
	} else {
		bin.others++
	}
}

// area returns the chance that a member outranks another row, ties counting
// half. Rows that were never added had probability zero.
func (r *ranking) area(members, others int64) float64 {
	var wins float64
	above, rest := int64(0), others
	for i := rankBins - 1; i > 0; i-- {
		rest -= r[i].others
		wins += float64(r[i].members) * (float64(rest) + float64(r[i].others)/2)
		above += r[i].members
	}
	wins += float64(members-above) * float64(rest) / 2
	return wins / (float64(members) * float64(others))
}
