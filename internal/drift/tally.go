package drift

import (
	"math"
	"slices"
)

const (
	mostBins   = 16
	keptBlocks = 2 * ringBlocks // the longest window, and the one before it

	// A reference is halved at this many cells, so that a stream's first months do not count for ever.
	mostReference  = 1 << 15
	leastReference = 20
)

// A tally counts a column's cells in bins, and tests its latest 1, 2, 4 and 8 blocks against all
// the cells since its last change. That is a window-limited generalised likelihood ratio test,
// whose false alarms fall exponentially with its threshold if rows are independent.
//
// Real rows seldom are. So it also learns how far each length of window swings from the one before,
// and asks for a gap that is well beyond that.
type tally struct {
	ordered bool    // any range of bins may be compared, and not just one bin
	total   []int32 // by bin, since the last change
	blocks  []uint8 // by block, the latest first, and then by bin
	rows    int     // how far back in the ring the last change lies
	swings
}

// counts holds a number of cells for each bin.
type counts [mostBins]int32

func newTally(bins int, ordered bool) tally {
	return tally{ordered: ordered, total: make([]int32, bins), blocks: make([]uint8, bins*keptBlocks)}
}

func (t *tally) clone() tally {
	c := *t
	c.total, c.blocks = slices.Clone(t.total), slices.Clone(t.blocks)
	return c
}

// push adds the latest block.
func (t *tally) push(block *counts) {
	copy(t.blocks[len(t.total):], t.blocks)
	cells := int32(0)
	for bin := range t.total {
		t.blocks[bin] = uint8(block[bin])
		t.total[bin] += block[bin]
		cells += t.total[bin]
	}
	if t.rows = min(t.rows+blockRows, ringRows); cells > mostReference {
		var kept counts
		t.sum(&kept, 0, keptBlocks)
		for bin := range t.total {
			t.total[bin] -= (t.total[bin] - kept[bin]) / 2
		}
	}
}

// sum adds some blocks to dst.
func (t *tally) sum(dst *counts, from, to int) {
	for block := from; block < to; block++ {
		for bin, n := range t.blocks[block*len(t.total):][:len(t.total)] {
			dst[bin%mostBins] += int32(n)
		}
	}
}

// drop takes back the latest blocks.
func (t *tally) drop(blocks int) {
	var dropped counts
	t.sum(&dropped, 0, blocks)
	for bin := range t.total {
		t.total[bin] -= dropped[bin]
	}
	clear(t.blocks[:blocks*len(t.total)])
}

// restart forgets all but the latest rows, whose cells count gives by block.
func (t *tally) restart(r *ring, rows int, count func([]code) counts) {
	clear(t.total)
	clear(t.blocks)
	for block := (rows - 1) / blockRows; block >= 0 && rows > 0; block-- {
		counted := count(r.block(block)[max(0, (block+1)*blockRows-rows):])
		t.push(&counted)
	}
	t.rows = rows
}

// before returns the counts of all but the latest blocks.
func (t *tally) before(blocks int) (older counts) {
	t.sum(&older, 0, blocks)
	for bin, n := range t.total {
		older[bin] = n - older[bin]
	}
	return older
}

// A gap is the range of bins, from up to but not including to, in which two samples differ most.
type gap struct {
	from, to      int
	after, before share
	blocks        int // of the later sample
}

// A share is some of a sample's cells.
type share struct{ hits, cells float64 }

func (s share) value() float64 { return s.hits / max(s.cells, 1) }

// fit returns the greatest log-likelihood of the share.
func (s share) fit() float64 {
	if s.hits <= 0 || s.hits >= s.cells {
		return 0
	}
	return s.hits*math.Log(s.value()) + (s.cells-s.hits)*math.Log(1-s.value())
}

func (g *gap) rise() float64 { return g.after.value() - g.before.value() }
func (g *gap) size() float64 { return math.Abs(g.rise()) }

// evidence returns the log-likelihood ratio of two shares against one.
func (g *gap) evidence() float64 {
	return g.after.fit() + g.before.fit() - share{g.after.hits + g.before.hits, g.after.cells + g.before.cells}.fit()
}

// chiSquare is Pearson's statistic, which the evidence never passes.
func (g *gap) chiSquare() float64 {
	m, n := g.after.cells, g.before.cells
	pooled := (g.after.hits + g.before.hits) / (m + n)
	return g.rise() * g.rise() / (pooled * (1 - pooled) * (1/m + 1/n))
}

// compare returns the widest gap between two samples. For ordered bins that is Kuiper's statistic.
func (t *tally) compare(after, before *counts) (g gap) {
	var m, n int64
	for bin := range t.total {
		m, n = m+int64(after[bin]), n+int64(before[bin])
	}
	var running, high, low int64
	for bin := range t.total {
		step := int64(after[bin])*n - int64(before[bin])*m
		if !t.ordered {
			if size := max(step, -step); size > high || size == high && step > 0 {
				high, g.from, g.to = size, bin, bin+1
			}
		} else if running += step; running > high {
			high, g.from = running, bin+1
		} else if running < low {
			low, g.to = running, bin+1
		}
	}
	g.from, g.to = min(g.from, g.to), max(g.from, g.to)
	return g.within(g.from, g.to, after, before, float64(m), float64(n))
}

// within returns the gap in another range of bins, between samples of m and n cells.
func (g gap) within(from, to int, after, before *counts, m, n float64) gap {
	g.from, g.to, g.after, g.before = from, to, share{cells: m}, share{cells: n}
	for bin := from; bin < to; bin++ {
		g.after.hits += float64(after[bin])
		g.before.hits += float64(before[bin])
	}
	return g
}

// A bar is what a gap must clear.
type bar struct {
	evidence, size float64
	sudden         bool // the change is known to be unlike the ordinary swings
	lasting        bool // only the longest window counts
}

// test returns the window that differs from the reference most surely, if any clears the bar.
// Otherwise it learns how the windows swing. It follows the stream's nth block.
func (t *tally) test(b bar, nth int64) (best gap, found bool) {
	reference := float64(leastReference)
	if b.lasting {
		reference = warmRows
	}
	var after, before counts
	for w := range windows {
		t.sum(&after, 1<<w/2, 1<<w)
		// A window of four blocks is little changed by one more.
		if b.lasting && w < windows-1 || !b.lasting && !b.sudden && w >= 2 && nth%2 == int64(w%2) {
			continue
		}
		for bin, n := range t.total {
			before[bin] = n - after[bin]
		}
		g := t.compare(&after, &before)
		if size := g.size(); size < b.size || g.before.cells < reference || !b.sudden && size < swingMargin*t.swing(w) {
			continue
		}
		if g.chiSquare() < b.evidence { // which saves the logarithms
			continue
		}
		if evidence := g.evidence(); evidence > b.evidence {
			g.blocks = 1 << w
			best, found, b.evidence = g, true, evidence
		}
	}
	if !found {
		t.learnSwings(nth)
	}
	return best, found
}

// onset returns how many rows ago a gap most likely opened, and the share of hits since. judge
// says whether a cell is a hit, and whether it counts at all.
func (t *tally) onset(r *ring, g *gap, judge func(code) (hit, counted bool)) (age int, since share) {
	usual := (g.before.hits + 0.5) / (g.before.cells + 1)
	ofHit, ofMiss, best := math.Log(usual), math.Log(1-usual), 0.0
	var s share
	for back := range t.rows {
		hit, counted := judge(r.back(back))
		if !counted {
			continue
		}
		if s.cells++; hit {
			s.hits++
		}
		evidence := s.fit() - s.hits*ofHit - (s.cells-s.hits)*ofMiss
		if evidence > best && s.value() > usual == (g.rise() > 0) {
			best, age, since = evidence, back+1, s
		}
	}
	return age, since
}
