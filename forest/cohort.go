package forest

// A cohort is a few trees built from one source of rows. They learn every row
// online, and are rebuilt in rotation.
type cohort struct {
	plan
	trees   grove
	credit  float64 // towards the next rebuild
	record  record
	rebuild rebuild
	backlog backlog

	odds     odds    // derived from record
	ends     []int32 // by tree: where the row being learned fell
	forecast forecast
}

// learn teaches every tree a stored row, which fell at c.ends.
func (c *cohort) learn(w *workshop, at int32) {
	if c.large() {
		c.postpone(w, at)
		return
	}
	row, h := w.pupil(at), &w.crew.own
	h.rng = w.rng.fork()
	for i, t := range c.trees {
		c.teach(w, h, t, c.ends[i], &row)
	}
	c.deepen(w, h)
	c.hold(w, at)
}

// hold keeps rows that the trees have learned for the one under way.
func (c *cohort) hold(w *workshop, slots ...int32) {
	for i := 0; i < len(slots) && c.rebuild.underWay; i++ {
		c.rebuild.held = append(c.rebuild.held, slots[i])
		w.store.retain(slots[i])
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
	c.rebuild, c.backlog = rebuild{}, backlog{}
}

func (c *cohort) size() int64 {
	const perSourceRow = 2*40 + 12 + 8 // the builder's two lists of items, and their links
	size := int64(16*len(c.record.gains) + perSourceRow*c.rebuild.built)
	if size += c.trees.size(); len(c.trees) > 0 {
		size += c.trees[0].size() // stands for the tree under way, whose size is not yet known
	}
	return size
}
