package drift

import (
	"cmp"
	"slices"
)

const (
	leastValueGap = 0.1

	// A column is restless if its rows depend on each other, or it has moved about three times in
	// the last 3,000 rows. A move must then last, be large, and be well beyond its earlier ones.
	restlessMoves, moveDecay  = 2.5, 1 - blockRows/3000.0
	leastRestlessGap          = 0.4
	recordMargin, recordDecay = 1.5, 1 - blockRows/30_000.0

	// A move is described once this many cells show it, or half as many if no more will come.
	leastMoveCells = 36

	binnedCategories = 256 // later ones are seldom common, and share the last bin
)

// A binning divides values among bins.
type binning struct {
	// edges holds the greatest number of each bin but the last, or else the category of each.
	edges [mostBins - 1]code
	slots []uint8 // derived: the bin of each category
}

// cut returns bins that suit some values, which it sorts.
func cut(values []code, ordered bool) (b binning) {
	slices.Sort(values)
	if ordered {
		for i := range b.edges {
			b.edges[i] = values[(i+1)*len(values)/mostBins]
		}
		for i := len(b.edges) - 2; i >= 0; i-- { // a common value gets a bin to itself
			if e := b.edges[i]; e == b.edges[i+1] && (i == 0 || b.edges[i-1] < e) {
				b.edges[i]--
			}
		}
		return b
	}
	var seen [binnedCategories]int
	for _, v := range values {
		if v >= 0 && v < binnedCategories {
			seen[v]++
		}
	}
	categories := make([]code, binnedCategories)
	for i := range categories {
		categories[i] = code(i)
	}
	slices.SortStableFunc(categories, func(a, b code) int { return cmp.Compare(seen[b], seen[a]) })
	copy(b.edges[:], categories)
	b.index()
	return b
}

func (b *binning) index() {
	b.slots = slices.Repeat([]uint8{mostBins - 1}, int(slices.Max(b.edges[:]))+2)
	for bin, category := range b.edges {
		b.slots[category] = uint8(bin)
	}
}

func (b *binning) bin(c code) int {
	if b.slots != nil {
		return int(b.slot(c))
	}
	return int(b.search(c))
}

// slot finds a category's bin. The last slot stands for all that have none.
func (b *binning) slot(c code) uint8 { return b.slots[min(uint(uint32(c)), uint(len(b.slots)-1))] }

// search finds a number's bin without branches, which would be mispredicted half the time.
func (b *binning) search(c code) uint64 {
	v := int64(c)
	bin := uint64(int64(b.edges[7])-v) >> 63 << 3
	bin |= uint64(int64(b.edges[bin+3])-v) >> 63 << 2
	bin |= uint64(int64(b.edges[bin+1])-v) >> 63 << 1
	return bin | uint64(int64(b.edges[bin])-v)>>63
}

func (b *binning) count(cells []code) (n counts) {
	if b.slots != nil {
		for _, c := range cells {
			n[b.slot(c)%mostBins] += bit(c > blank)
		}
		return n
	}
	for _, c := range cells {
		n[b.search(c)%mostBins] += bit(c > blank)
	}
	return n
}

// A distribution watches a column's values.
type distribution struct {
	binning
	tally
	episode
	cutFrom int // how many values the bins were cut from; 0 until there are enough

	normal       binning // from before the episode
	normalCounts counts

	moves  float64 // lately
	record float64 // the widest gap of any while it was restless

	level, scale leap // of the mean, and of the mean logarithm of the size
	mean         share
}

// recut starts the reference afresh from the latest rows, with bins that suit them.
func (c *column) recut(rows int) {
	d, values := &c.values, c.ring.values(0, rows)
	if d.cutFrom = len(values); d.cutFrom < swingCells {
		d.cutFrom, d.binning, d.mean = 0, binning{}, share{}
		d.restart(&c.ring, rows, func([]code) counts { return counts{} })
		return
	}
	d.binning, d.mean = cut(values, d.ordered), sumOf(values)
	d.restart(&c.ring, rows, d.count)
}

func sumOf(values []code) (s share) {
	for _, v := range values {
		s.hits += v.number()
	}
	s.cells = float64(len(values))
	return s
}

func (c *column) checkValues(k *check) {
	d := &c.values
	if d.cutFrom == 0 {
		c.recut(min(d.rows+blockRows, ringRows))
		return
	}
	counted := d.count(c.ring.block(0))
	d.push(&counted)
	d.moves, d.record = d.moves*moveDecay, d.record*recordDecay
	var leapt, mayReturn bool
	if d.ordered {
		leapt, mayReturn = d.leaps(c.ring.block(0))
	}
	leapt = leapt || c.wasConstant()
	b := bar{evidence: k.evidence, size: leastValueGap, sudden: leapt || mayReturn}
	if k.restless || d.restless() {
		b.size, b.lasting = leastRestlessGap, !b.sudden
	}
	if g, found := d.test(b, k.nth); found && !c.movesOn() {
		c.moved(k, &g, !leapt && (k.restless || d.dispersed()))
		return
	}
	if d.binsAreStale(k.nth) {
		c.recut(d.rows)
	}
}

// restless reports whether the values move by themselves, or it is too soon to tell.
func (d *distribution) restless() bool {
	const trials = 5
	nearlyConstant := slices.Max(d.total) >= ringRows-blockRows // so that it has no swings to learn from
	return d.dispersion[0].steps < trials && !nearlyConstant || d.moves > restlessMoves || d.dispersed()
}

// binsAreStale reports whether the bins were cut from few of the values, or the values have wandered off them.
func (d *distribution) binsAreStale(nth int64) bool {
	const crowded = 4 // times an even share
	cells := int32(0)
	for _, n := range d.total {
		cells += n
	}
	return cells <= ringRows && int(cells) >= 2*d.cutFrom ||
		d.ordered && nth%ringBlocks == 0 && mostBins*max(d.total[0], d.total[mostBins-1]) > crowded*cells
}

// moved follows a test that found a gap. If the column wanders, that is news only if it beats the record.
func (c *column) moved(k *check, g *gap, wanders bool) {
	d := &c.values
	age, after := d.onset(&c.ring, g, func(cell code) (hit, counted bool) {
		bin := d.bin(cell)
		return bin >= g.from && bin < g.to, cell > blank
	})
	if after.cells < k.enough(leastMoveCells) && (age < ringRows/2 || after.cells < swingCells) {
		return
	}
	if r := &c.runs; c.role <= target && 4*r.length >= 3*int64(after.cells) && r.second > 0 {
		if c.runIsLong() {
			c.stick(k)
			return
		}
		if age < ringRows/2 && !k.last { // it may yet prove stuck
			return
		}
	}
	m := move{column: c, k: k, age: age, before: d.before(blocksOf(age)), after: c.countLatest(&d.binning, age)}
	if m.gap = d.compare(&m.after, &m.before); m.gap.before.cells < swingCells {
		m.before = d.before(g.blocks)
		m.gap = d.compare(&m.after, &m.before)
	}
	d.changed()
	d.moves++
	if d.open() && c.isNormalAgain(k, &m) {
		d.end(k, c.entry(Normal, ofValues, k.stamp(age), m.gap.size(), "back to normal", ""))
		c.restoreNormal(age)
		d.level = leap{}
		return
	}
	change, news := m.describe()
	if change.kind == Rescaled { // and so are its ordinary steps
		d.level = leap{}
	}
	if wanders {
		news, d.record = news && m.gap.size() > recordMargin*d.record, max(d.record, m.gap.size())
	}
	if news {
		if !d.open() {
			d.normal, d.normalCounts = d.binning, m.before
		}
		d.begin(k, change)
	}
	c.recut(age)
}

func (c *column) countLatest(b *binning, rows int) (n counts) {
	for back := range rows {
		if cell := c.ring.back(back); cell > blank {
			n[b.bin(cell)]++
		}
	}
	return n
}

// isNormalAgain reports whether the values since a move are much nearer to the normal ones than to those just before.
func (c *column) isNormalAgain(k *check, m *move) bool {
	d := &c.values
	after := c.countLatest(&d.normal, m.age)
	g := d.compare(&after, &d.normalCounts)
	if c.role == loss && m.direction() < 0 {
		return g.evidence() < k.evidence || (&move{column: c, after: after, before: d.normalCounts}).direction() < 0
	}
	return g.evidence() < k.evidence/2 || g.size() < m.gap.size()/2
}

func (c *column) restoreNormal(age int) {
	d := &c.values
	if c.recut(age); c.role > target { // the model has moved on
		return
	}
	d.binning, d.cutFrom = d.normal, ringRows
	d.restart(&c.ring, age, d.count)
	for bin := range d.total {
		d.total[bin] += d.normalCounts[bin]
	}
}

// leaps reports whether the block's numbers have taken a step unlike any that the column is wont to take
// or else, during an episode, one that may be its end.
func (d *distribution) leaps(block []code) (leapt, mayReturn bool) {
	const (
		plainScale  = 2 << 23 // a factor of four, which need beat no record
		returnSlack = 0.5
	)
	var sum float64
	var magnitudes int64
	var values, sized int32
	for _, c := range block {
		if c.isValue() {
			sum, magnitudes, values, sized = sum+c.number(), magnitudes+c.magnitude(), values+1, sized+bit(c != 0)
		}
	}
	d.mean.hits, d.mean.cells = d.mean.hits+sum, d.mean.cells+float64(values)
	beats := 0.0
	if values >= swingCells {
		_, beats = d.level.add(sum / float64(values))
	}
	if sized >= swingCells {
		step, times := d.scale.add(float64(magnitudes) / float64(sized))
		beats, leapt = max(beats, times), step > plainScale
	}
	return leapt || beats > recordMargin, d.open() && beats > returnSlack
}
