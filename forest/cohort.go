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

// learn teaches every tree a stored row, which fell at c.ends.
func (c *cohort) learn(w *workshop, at int32) {
	e := w.example(at)
	for i, t := range c.trees {
		c.teach(w, t, c.ends[i], at, &e)
	}
	c.deepen(w)
	if c.rebuild.underWay {
		c.rebuild.held = append(c.rebuild.held, at)
		w.store.retain(at)
	}
}

// teach counts a row in one tree, and notes if its leaf is due to be deepened.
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
		w.due = append(w.due, dueLeaf{tree: t, node: node, next: l.chain})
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
