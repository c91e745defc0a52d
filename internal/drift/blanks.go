package drift

import (
	"fmt"
	"math"

	"example.com/accrete/internal/fault"
)

const (
	leastBlankGap     = 0.05
	leastRestlessRate = 0.2 // the least gap in a rate that comes in bursts

	// A change of rate is described once this many cells show it, or half as many if no more will come.
	leastRateCells = 20

	// LeastRows is the fewest in which a fork can find anything.
	LeastRows = leastRateCells / 2
)

// blanks watches the share of a column's cells that are blank.
type blanks struct {
	tally
	episode
	normal share // before the episode

	run, longest int64 // of blanks in succession; the longest outside any episode
}

func judgeBlank(c code) (hit, counted bool) { return c == blank, c != masked }

func countBlanks(cells []code) counts {
	var filled, blanks int32
	for _, c := range cells {
		filled, blanks = filled+bit(c > blank), blanks+bit(c == blank)
	}
	return counts{filled, blanks}
}

func bit(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

func (c *column) checkBlanks(k *check) {
	b, block := &c.blanks, c.ring.block(0)
	counted := countBlanks(block)
	if b.push(&counted); b.total[1] == 0 && !b.open() {
		return
	}
	for _, cell := range block {
		if cell == blank {
			b.run++
		} else if cell != masked {
			b.longest, b.run = max(b.longest, b.run*int64(bit(!b.open()))), 0
		}
	}
	g, found := b.test(b.bar(k), k.nth)
	if !found || c.rows <= warmRows {
		return
	}
	g = g.ofHits()
	age, after := b.onset(&c.ring, &g, judgeBlank)
	if after.cells < k.enough(leastRateCells) {
		return
	}
	before := b.rateBefore(age)
	b.restart(&c.ring, age, countBlanks)
	b.changed()
	size, since := math.Abs(after.value()-before.value()), k.stamp(age)
	if b.open() && math.Abs(after.value()-b.normal.value()) < size/3 {
		b.add(b.normal)
		b.end(k, c.entry(Normal, ofBlanks, since, size, "blank in "+percent(after.value())+" of rows again", ""))
		return
	}
	if !b.open() {
		b.normal = before
	}
	kind, what := Blank, "blank"
	how := fmt.Sprintf("; %s before", percent(before.value()))
	switch text, present := k.latestCell(c); {
	case g.rise() < 0:
		kind = Filled
	case !present:
		kind, what, how = Absent, "absent", fmt.Sprintf("; %s blank before", percent(before.value()))
	case text != "" && c.ring.back(0) == blank:
		what, how = "unreadable", fmt.Sprintf(", as in %s; %s blank before", fault.Quote(text), percent(before.value()))
	}
	if after.hits < after.cells && kind != Absent {
		what += " in " + percent(after.value()) + " of rows"
	}
	b.begin(k, c.entry(kind, ofBlanks, since, size, what, how))
}

func (b *blanks) bar(k *check) bar {
	wholly := b.run > max(runMargin*b.longest, leastRun)
	if b.dispersed() && !wholly && !b.open() {
		return bar{evidence: k.evidence, size: leastRestlessRate, lasting: true}
	}
	return bar{evidence: k.evidence, size: leastBlankGap, sudden: wholly}
}

// add counts a share's cells in the reference of a tally of two bins.
func (t *tally) add(s share) {
	t.total[0] += int32(s.cells - s.hits)
	t.total[1] += int32(s.hits)
}

// ofHits returns the gap between two bins as that of the second.
func (g gap) ofHits() gap {
	if g.from == 0 {
		g.after.hits, g.before.hits = g.after.cells-g.after.hits, g.before.cells-g.before.hits
	}
	return g
}

// rateBefore returns the share of the second of two bins, until so many rows ago.
func (t *tally) rateBefore(age int) share {
	older := t.before(blocksOf(age))
	return share{float64(older[1]), float64(older[0] + older[1])}
}

func blocksOf(rows int) int { return (rows + blockRows - 1) / blockRows }
