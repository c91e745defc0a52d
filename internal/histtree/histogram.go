package histtree

import "math"

// A Total packs the sums over some rows into one integer: their residuals, their
// curvatures and their number. So a histogram takes one addition for each cell, and one
// node's is exactly its parent's less its sibling's.
type Total int64

const (
	countBits, curvatureBits = 16, 23
	residualShift            = countBits + curvatureBits
)

// The sizes of the rows' curvatures and residuals are scaled to sum to these, which leaves room for rounding.
const (
	CurvatureRange = 1<<curvatureBits - 1<<countBits
	ResidualRange  = 1<<(63-residualShift) - 1<<countBits
)

// Pack returns the total of one row. A tree may be grown from up to 65,535.
func Pack(residual, curvature float64) Total {
	return Total(math.RoundToEven(residual))<<residualShift + Total(curvature+0.5)<<countBits + 1
}

func (t Total) count() int64       { return int64(t) & (1<<countBits - 1) }
func (t Total) curvature() float64 { return float64(t >> countBits & (1<<curvatureBits - 1)) }
func (t Total) residual() float64  { return float64(t >> residualShift) }

// score is how far a Newton step would lower the rows' loss.
func (t Total) score(l2 float64) float64 { return t.residual() * t.residual() / (t.curvature() + l2) }

type histogram [Bins]Total

// fill sums some rows' totals in a histogram for each column.
func fill(histograms []histogram, columns [][]uint8, offset uint8, rows []int32, totals []Total) {
	clear(histograms)
	for ; len(columns) >= 4; columns, histograms = columns[4:], histograms[4:] {
		fillFour((*[4]histogram)(histograms), (*[4][]uint8)(columns), offset, rows, totals)
	}
	for j, cells := range columns {
		h := &histograms[j]
		for _, row := range rows {
			h[Coarse(cells[row], offset)] += totals[row]
		}
	}
}

func fillFour(h *[4]histogram, columns *[4][]uint8, offset uint8, rows []int32, totals []Total) {
	n := len(totals)
	a, b, c, d := columns[0][:n], columns[1][:n], columns[2][:n], columns[3][:n]
	for _, row := range rows {
		t := totals[row]
		h[0][Coarse(a[row], offset)] += t
		h[1][Coarse(b[row], offset)] += t
		h[2][Coarse(c[row], offset)] += t
		h[3][Coarse(d[row], offset)] += t
	}
}

func subtractGo(from, less []histogram) {
	for j := range from {
		for bin, sum := range &less[j] {
			from[j][bin] -= sum
		}
	}
}

// A cut is the bins that go right, and what that gains.
type cut struct {
	gain  float64
	right uint64
	left  Total
}

// cutNumber tries each edge, with the missing values on either side.
func (h *histogram) cutNumber(used int, all Total, l2 float64) (best cut) {
	missing := h[missingBin]
	h[missingBin] = 0 // while scanning, which may read a few bins too many
	defer func() { h[missingBin] = missing }()
	bin, left, gain := h.scan(used, 0, all, l2)
	best = cut{gain, ^uint64(0) << (bin + 1), left}
	if missing == 0 {
		if 2*left.count() > all.count() { // those met later go with most rows
			best.right &^= 1 << missingBin
		}
		return best
	}
	if bin, left, gain = h.scan(used, missing, all, l2); gain > best.gain {
		best = cut{gain, ^uint64(0) << (bin + 1) &^ (1 << missingBin), left}
	}
	return best
}

// scanGo returns the last bin on the left of the best cut, if left is there already. All but the
// first so many bins are empty.
func (h *histogram) scanGo(used int, left, all Total, l2 float64) (last int, bestLeft Total, score float64) {
	// Scores are compared as fractions, which spares a division for each bin.
	over, under := 0.0, 1.0
	for bin, sum := range h[:used] {
		if left += sum; sum == 0 || left.count() < leastLeafRows {
			continue
		}
		right := all - left
		if right.count() < leastLeafRows {
			break
		}
		gl, gr, hl, hr := left.residual(), right.residual(), left.curvature()+l2, right.curvature()+l2
		if o, u := gl*gl*hr+gr*gr*hl, hl*hr; o*under > over*u {
			over, under, last, bestLeft = o, u, bin, left
		}
	}
	return last, bestLeft, over / under
}

// cutCategories orders the categories by their steps, after which they cut like a number.
func (h *histogram) cutCategories(used int, all Total, l2, smoothing float64) cut {
	var (
		order  [Bins]uint8
		steps  [Bins]float64
		sorted histogram
		n      int
	)
	for bin := range used + 1 {
		if bin == used {
			bin = missingBin
		}
		sum := h[bin]
		if sum == 0 {
			continue
		}
		step, at := sum.residual()/(sum.curvature()+smoothing), n
		for ; at > 0 && steps[at-1] > step; at-- {
			order[at], steps[at], sorted[at] = order[at-1], steps[at-1], sorted[at-1]
		}
		order[at], steps[at], sorted[at] = uint8(bin), step, sum
		n++
	}
	last, left, gain := sorted.scan(n, 0, all, l2)
	best := cut{gain: gain, left: left}
	for _, bin := range order[:last+1] {
		best.right |= 1 << bin
	}
	if 2*left.count() <= all.count() { // categories not met here go with most rows
		best.right = ^best.right
		return best
	}
	best.right = 0
	for _, bin := range order[last+1 : max(n, last+1)] {
		best.right |= 1 << bin
	}
	return best
}
