package forest

// deepenRows is how many of a leaf's newest rows decide its split.
const deepenRows = 32

// A dueLeaf is one that the latest row has contradicted or filled.
type dueLeaf struct {
	tree       *tree
	node       int32
	next, rows int32 // of its chain: the link to read, and how many have been
	chain      [deepenRows]int32
}

// deepen splits the leaves that are due.
func (c *cohort) deepen(w *workshop) {
	readChains(w.due)
	for i := range w.due {
		due, b := &w.due[i], &w.builder
		t := due.tree
		w.items = w.items[:0]
		for _, at := range due.chain[:due.rows] {
			if w.store.holds(t.links[at], w.outputs) {
				e := w.example(t.links[at].slot)
				w.items = append(w.items, t.item(&e, at))
			}
		}
		b.recipe, b.tree, b.rng = w.recipe(&c.odds), t, &w.rng
		if !b.deepen(due.node, w.items) {
			l := t.leafAt(due.node)
			l.retry = l.rows + l.rows/2
		}
		due.tree = nil
	}
	w.due = w.due[:0]
}

// readChains walks the chains abreast, as nearly every link is a wait for memory.
func readChains(leaves []dueLeaf) {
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
