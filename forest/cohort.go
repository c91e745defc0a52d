package forest

// A cohort is a few trees built from one source of rows. They learn every row
// online, and are rebuilt in rotation.
type cohort struct {
	plan
	trees   grove
	credit  float64 // towards the next rebuild
	record  record
	rebuild rebuild

	odds odds    // derived from record
	ends []int32 // by tree: where the row being learned fell
}

// learn teaches every tree a stored row. If it is polled, c.ends is already right.
func (c *cohort) learn(w *workshop, at int32, polled bool) {
	e := w.example(at)
	if !polled {
		c.ends = c.trees.route(e.x, c.ends)
	}
	for i, t := range c.trees {
		c.teach(w, t, c.ends[i], at, &e)
	}
	if c.rebuild.underWay {
		c.rebuild.held = append(c.rebuild.held, at)
		w.store.retain(at)
	}
}

func (c *cohort) teach(w *workshop, t *tree, node, at int32, e *example) {
	it := t.item(e, none)
	if c.deepens {
		it.link, t.links = int32(len(t.links)), append(t.links, link{slot: at, stamp: w.store.slots[at].stamp})
	}
	l := t.leafAt(node)
	own := t.count(l, &it)
	t.countInCell(l.cell, &it)
	if !c.deepens || l.rows < l.retry {
		return
	}
	if w.numeric && l.rows >= 2*leastNumericRows || !w.numeric && 2*own <= l.weight {
		c.deepen(w, t, node)
	}
}

// deepenRows is how many of a leaf's newest rows decide its split.
const deepenRows = 32

func (c *cohort) deepen(w *workshop, t *tree, node int32) {
	l := t.leafAt(node)
	// The chain is walked first, so that fetching the rows is not held up by it.
	w.chain = w.chain[:0]
	for at := l.chain; at != none && len(w.chain) < deepenRows; at = t.links[at].next {
		w.chain = append(w.chain, at)
	}
	w.items = w.items[:0]
	for _, at := range w.chain {
		if w.store.holds(t.links[at], w.outputs) {
			e := w.example(t.links[at].slot)
			w.items = append(w.items, t.item(&e, at))
		}
	}
	b := &w.builder
	b.recipe, b.tree, b.rng = w.recipe(&c.odds), t, &w.rng
	if !b.deepen(node, w.items) {
		l.retry = l.rows + l.rows/2
	}
}

// setOdds brings the odds up to date with the record and any new features.
func (c *cohort) setOdds(w *workshop) {
	c.record.cover(len(w.features.list))
	c.deriveOdds(w)
}

func (c *cohort) deriveOdds(w *workshop) {
	from := &c.record
	if !w.posteriors {
		from = new(record)
	}
	c.odds.set(from, len(c.record.gains), func(feature int) bool {
		return w.duty < 0 || w.duty == specialistOf(w.features.list[feature].group)
	})
}

// rest finishes any rebuild and frees the memory for more.
func (c *cohort) rest(w *workshop) {
	c.finishRebuild(w)
	c.rebuild = rebuild{}
}

func (c *cohort) size() int64 {
	const perSourceRow = 2*40 + 8 // the builder's two lists of items
	size := int64(16*len(c.record.gains) + perSourceRow*c.rebuild.built)
	if size += c.trees.size(); len(c.trees) > 0 {
		size += c.trees[0].size() // stands for the tree under way, whose size is not yet known
	}
	return size
}
