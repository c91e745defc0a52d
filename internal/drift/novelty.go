package drift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/accrete/internal/fault"
)

const leastNovelGap, fewCategories = 0.02, 20

// novelty watches the share of a column's cells that are of new categories. Indexes are given in
// order of appearance, so a category is new if its index is past those met before the longest window.
type novelty struct {
	tally
	met [ringBlocks]code // how many categories there were after each of the latest blocks

	// strangers is nil but in a fork, which is never saved. It names the latest categories that had no index.
	strangers []string
}

const mostStrangers = 16

func (n *novelty) meet(name string) {
	if n.strangers != nil {
		n.strangers = append(slices.Delete(n.strangers, 0, max(0, len(n.strangers)+1-mostStrangers)), fault.Quote(name))
	}
}

func (n *novelty) judge(c code) (hit, counted bool) {
	return c == unknown || c >= n.met[ringBlocks-1], c > blank
}

func (n *novelty) count(cells []code) counts {
	var hits, all int32
	for _, c := range cells {
		hit, counted := n.judge(c)
		hits, all = hits+bit(hit), all+bit(counted)
	}
	return counts{all - hits, hits}
}

// accept takes so many categories as known.
func (n *novelty) accept(categories code) { fill(n.met[:], categories) }

func (c *column) checkNovelty(k *check) {
	n, block := &c.novelty, c.ring.block(0)
	met := max(n.met[0], slices.Max(block)+1)
	if c.rows <= warmRows {
		n.accept(met)
		return
	}
	counted := n.count(block)
	n.push(&counted)
	if c.testNovelty(k) {
		n.accept(met)
	}
	copy(n.met[1:], n.met[:])
	n.met[0] = met
}

func (c *column) testNovelty(k *check) (found bool) {
	n := &c.novelty
	if n.total[1] == 0 {
		return false
	}
	b := bar{evidence: k.evidence, size: leastNovelGap}
	if (k.restless || c.values.dispersed()) && n.met[0] > fewCategories { // new ones come in bursts anyway
		b.size, b.lasting = leastRestlessRate, true
	}
	b.sudden = n.met[0] <= fewCategories
	g, found := n.test(b, k.nth)
	if g = g.ofHits(); !found || g.rise() > 0 && g.before.value() > 0.5 { // most are new anyway
		return false
	}
	if g.rise() < 0 { // as it does while a model meets the categories
		n.restart(&c.ring, min(n.rows, g.blocks*blockRows), n.count)
		return false
	}
	age, after := n.onset(&c.ring, &g, n.judge)
	if after.cells < k.enough(leastRateCells) {
		return false
	}
	before, since := n.rateBefore(age), k.stamp(age)
	how := fmt.Sprintf(": %s; %s new before", c.newNames(k, age), percent(before.value()))
	what := "has new categories in " + percent(after.value()) + " of rows"
	change := c.entry(NewCategories, ofNovelty, since, g.size(), what, how)
	change.row, change.size = k.row, max(0, after.value()-before.value())
	k.found = append(k.found, change)
	if slices.Contains(c.ring.block(0), unknown) { // they will stay new
		n.restart(&c.ring, age, n.count)
	} else {
		n.drop(blocksOf(age))
	}
	n.changed()
	c.recut(age) // the other categories' shares have fallen, which is the same news
	return true
}

// newNames lists the commonest new categories of the latest rows.
func (c *column) newNames(k *check, rows int) string {
	const most = 3
	seen := map[string]int{}
	for back := range rows {
		if cell := c.ring.back(back); cell >= c.novelty.met[ringBlocks-1] {
			seen[c.show(k, cell)]++
		}
	}
	for _, name := range c.novelty.strangers {
		seen[name]++
	}
	names := slices.SortedFunc(maps.Keys(seen), func(a, b string) int {
		return cmp.Or(seen[b]-seen[a], cmp.Compare(a, b))
	})
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and others"
	}
	return cmp.Or(strings.Join(names, ", "), "each met once")
}
