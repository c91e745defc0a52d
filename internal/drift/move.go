package drift

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/accrete/internal/cell"
)

// A move is a change in a column's values, to be put into words.
type move struct {
	*column
	k             *check
	age           int // in rows
	after, before counts
	gap           gap
}

// describe returns the change, and whether it is news. A model's errors fall, and its predictions
// spread, merely because it learns.
func (m *move) describe() (change entry, news bool) {
	var what, how string
	kind := Moved
	switch {
	case m.wasConstant():
		what, how = "changed", "; it was always "+m.show(m.k, m.runs.longestOf)+" before"
	case m.values.ordered:
		kind, what, how = m.ofNumbers()
	default:
		kind, what, how = m.ofCategories()
	}
	switch news = true; m.role {
	case prediction:
		kind, news = PredictionsMoved, !m.values.ordered || m.meanMoved()
	case loss:
		kind, what, news = LossRose, "up", m.direction() > 0
	}
	size := m.gap.size()
	if kind == Rescaled || kind == LabelsFlipped {
		size = 1
	}
	return m.entry(kind, ofValues, m.k.stamp(m.age), size, what, how), news
}

// tail returns the gap between the shares of the bins from one on.
func (m *move) tail(from int) gap {
	return m.gap.within(from, mostBins, &m.after, &m.before, cellsOf(&m.after), cellsOf(&m.before))
}

func cellsOf(n *counts) (cells float64) {
	for _, some := range n {
		cells += float64(some)
	}
	return cells
}

// tails returns the upper tails that have grown and shrunk most.
func (m *move) tails() (up, down gap) {
	for from := 1; from < mostBins; from++ {
		if g := m.tail(from); g.rise() > up.rise() {
			up = g
		} else if g.rise() < down.rise() {
			down = g
		}
	}
	return up, down
}

// direction is 1 if numbers have risen, -1 if they have fallen, and 0 if they have done some of each.
func (m *move) direction() int {
	switch up, down := m.tails(); {
	case up.size() > 2*down.size():
		return 1
	case down.size() > 2*up.size():
		return -1
	}
	return 0
}

func shares(g *gap, of string) string {
	return fmt.Sprintf(": %s in %s of rows; %s before", of, percent(g.after.value()), percent(g.before.value()))
}

func (m *move) ofNumbers() (kind Kind, what, how string) {
	if times, ok := m.factor(); ok && m.role <= target {
		median := func(values []code) string { return slices.Sorted(slices.Values(values))[len(values)/2].spelled(3) }
		return Rescaled, times, fmt.Sprintf(": typically %s; %s before",
			median(nonzero(m.ring.values(0, m.age))), median(nonzero(m.ring.values(m.age, m.values.rows))))
	}
	if m.role <= target {
		if kind, what, how = m.unprecedented(); kind != "" {
			return kind, what, how
		}
	}
	up, down := m.tails()
	switch direction := m.direction(); {
	case m.role == loss && m.k.classes:
		return Moved, "", shares(&up, "wrong")
	case direction > 0:
		return Moved, "higher", shares(&up, m.above(up.from))
	case direction < 0:
		return Moved, "lower", shares(&down, m.above(down.from))
	}
	g := m.gap
	if what = "more spread out"; g.rise() > 0 {
		what = "less spread out"
	}
	low, _ := m.edge(g.from)
	high, _ := m.edge(g.to)
	if low == high {
		return Moved, what, shares(&g, low)
	}
	return Moved, what, shares(&g, "between "+low+" and "+high)
}

// edge spells the number at which a bin begins, and reports whether that is in the bin.
func (m *move) edge(bin int) (number string, within bool) {
	edges, at, digits := m.values.edges[:], min(max(bin, 1), mostBins-1)-1, 4
	if low, high := edges[0].number(), edges[len(edges)-1].number(); high-low < math.Abs(high)/10 {
		digits = -1 // they differ only in their later ones
	}
	if at+1 < len(edges) && edges[at+1] == edges[at]+1 {
		return edges[at+1].spelled(digits), true
	}
	return edges[at].spelled(digits), false
}

func (m *move) above(bin int) string {
	number, within := m.edge(bin)
	if within {
		return "at least " + number
	}
	return "above " + number
}

func nonzero(values []code) []code {
	return slices.DeleteFunc(values, func(c code) bool { return c == 0 })
}

// logSizes returns the mean and standard deviation of the logarithms of some numbers' sizes, and their mean sign.
func logSizes(values []code) (mean, sd, sign float64) {
	n := float64(len(values))
	for _, v := range values {
		size := math.Log(math.Abs(v.number()))
		mean, sd, sign = mean+size/n, sd+size*size/n, sign+math.Copysign(1/n, v.number())
	}
	return mean, math.Sqrt(max(0, sd-mean*mean)), sign
}

func medianLogSize(values []code) float64 {
	sizes := make([]float64, len(values))
	for i, v := range values {
		sizes[i] = math.Abs(v.number())
	}
	slices.Sort(sizes)
	return math.Log(sizes[len(sizes)/2])
}

// factor says by how much the numbers have been multiplied, if that explains the move: their
// logarithms have shifted, and are spread as before. An added constant would squeeze them.
func (m *move) factor() (times string, ok bool) {
	const leastFactor, mostSqueeze, slack, standardErrors = 1.8, 2.5, 0.02, 5
	after, before := nonzero(m.ring.values(0, m.age)), nonzero(m.ring.values(m.age, m.values.rows))
	if min(len(after), len(before)) < swingCells {
		return "", false
	}
	now, spread, sign := logSizes(after)
	then, usualSpread, usualSign := logSizes(before)
	shift, squeeze := math.Abs(now-then), math.Abs(math.Log((spread+slack)/(usualSpread+slack)))
	doubt := usualSpread * math.Sqrt(1/float64(len(after))+1/float64(len(before)))
	if !(shift >= max(math.Log(leastFactor), standardErrors*doubt) && squeeze <= min(shift/2, math.Log(mostSqueeze))) ||
		math.Abs(sign-usualSign) > 1 {
		return "", false
	}
	// A tail of tiny values moves the mean logarithm too, but a factor moves the median as far.
	if math.Abs(medianLogSize(after)-medianLogSize(before)-(now-then)) > shift/3 {
		return "", false
	}
	if power := math.Round(shift/math.Ln10) * math.Ln10; power > 0 && math.Abs(shift-power) < slack+2.5*doubt {
		shift = power
	}
	factor, _ := strconv.ParseFloat(strconv.FormatFloat(math.Exp(shift), 'g', 2, 64), 64)
	if now < then {
		return "about " + cell.FormatNumber(factor) + " times smaller", true
	}
	return "about " + cell.FormatNumber(factor) + " times larger", true
}

// meanMoved reports whether the mean has moved by a good part of the labels' spread.
func (m *move) meanMoved() bool {
	const leastPart = 0.1 // of the range that holds seven eighths of the labels
	after, all := sumOf(m.ring.values(0, m.age)), m.values.mean
	before := share{all.hits - after.hits, all.cells - after.cells}
	return math.Abs(after.value()-before.value()) > leastPart*m.k.labelRange
}

func (m *move) ofCategories() (kind Kind, what, how string) {
	g, name := &m.gap, "a rarer category"
	if g.from < len(m.values.edges) {
		name = m.show(m.k, m.values.edges[g.from])
	}
	// Two classes whose shares, far from even, have changed places. That tells even if no column says much of them.
	const leastSwap, tolerance = 0.6, 0.15
	if m.role == target && len(m.k.schema.Classes()) == 2 && g.size() > leastSwap &&
		math.Abs(g.after.value()+g.before.value()-1) < tolerance {
		return LabelsFlipped, "seems flipped", shares(g, name)
	}
	return Moved, "changed", shares(g, name)
}
