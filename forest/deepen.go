package forest

const (
	deepenRows = 16 // how many of a leaf's newest rows decide its split

	// A big tree that has counted more rows than it is planned for has mostly noise left
	// to fit, so it takes only a share of its chances to deepen.
	leastOvergrownRows = 4096
	overgrownShare     = 0.4
)

// A dueLeaf is one that new rows have contradicted or filled.
type dueLeaf struct {
	tree       *tree
	node       int32
	next, rows int32 // of its chain: the link to read, and how many have been
	chain      [deepenRows]int32
}

// teach counts a row in one tree, and notes in h if its leaf is due to be deepened.
func (c *cohort) teach(w *workshop, h *hand, t *tree, node int32, row *pupil) {
	it := t.item(&row.example, none)
	if c.deepens {
		it.link, t.links = int32(len(t.links)), append(t.links, row.link)
	}
	l := t.leafAt(node)
	own := t.count(l, &it)
	t.countInCell(l.cell, &it)
	if !c.deepens || l.rows < l.retry || w.numeric && l.rows < 2*leastNumericRows || !w.numeric && 2*own > l.weight {
		return
	}
	if len(t.links) > max(c.rows, leastOvergrownRows) && h.rng.share() > overgrownShare {
		return
	}
	for i := len(h.due) - 1; i >= 0 && h.due[i].tree == t; i-- {
		if h.due[i].node == node {
			return
		}
	}
	h.due = append(h.due, dueLeaf{tree: t, node: node})
}

// deepen splits the leaves that are due.
func (c *cohort) deepen(w *workshop, h *hand) {
	readChains(h.due)
	for i := range h.due {
		h.fetched += h.due[i].fetchRows(w.store)
	}
	for i := range h.due {
		due, b := &h.due[i], &h.builder
		t := due.tree
		h.items = h.items[:0]
		for _, at := range due.chain[:due.rows] {
			if w.store.holds(t.links[at], w.outputs) {
				e := w.example(t.links[at].slot)
				h.items = append(h.items, t.item(&e, at))
			}
		}
		b.recipe, b.tree, b.rng = w.recipe(&c.odds), t, &h.rng
		if !b.deepen(due.node, h.items) {
			l := t.leafAt(due.node)
			l.retry = l.rows + l.rows/2
		}
		due.tree = nil
	}
	h.due = h.due[:0]
}

// readChains walks the chains abreast, as nearly every link is a wait for memory.
func readChains(leaves []dueLeaf) {
	for i := range leaves {
		leaves[i].next = leaves[i].tree.leafAt(leaves[i].node).chain
	}
	for step, walking := 0, true; step < deepenRows && walking; step++ {
		walking = false
		for i := range leaves {
			if l := &leaves[i]; l.next != none {
				l.chain[step], l.next = l.next, l.tree.links[l.next].next
				l.rows++
				walking = true
			}
		}
	}
}

// fetchRows brings the chain's slots into the cache, in a loop so short that the waits overlap.
func (l *dueLeaf) fetchRows(s *store) (junk int32) {
	for _, at := range l.chain[:l.rows] {
		junk += s.slots[l.tree.links[at].slot].stamp
	}
	return junk
}
