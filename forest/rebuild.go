package forest

import "slices"

// A rebuild is a tree being built, often on another core. It joins the cohort at a
// fixed row, however early it is ready, so that timing never affects results.
type rebuild struct {
	underWay bool
	held     []int32 // its source, and then the rows that came after
	built    int     // how many of held are the source

	// These belong to the goroutine until done.
	done    errands
	tree    *tree
	record  record
	rng     random
	odds    odds
	items   []item
	links   []link // theirs, if the tree deepens
	loose   []item // unlabelled
	builder builder
	run     func()
}

const (
	leastBackgroundRows = 256 // the smallest source worth a goroutine

	// A tree in the background joins its cohort after one row for this many of its source.
	rowsBuiltPerRow = 12
)

// A source is the rows that a cohort's next tree would be built from.
type source struct {
	slots      []int32
	reservoir  *reservoir // nil for a window
	unlabelled []int32
}

// earn credits the cohort with a row of some worth, and rebuilds its oldest tree when due.
func (c *cohort) earn(w *workshop, from source, worth float64) {
	if len(from.slots) == 0 {
		return
	}
	r := &c.rebuild
	c.credit += min(1, worth*float64(w.wanted(c))/c.turnover(from))
	if r.underWay && (c.credit >= 1 || len(r.held)+len(c.backlog.slots)-r.built >= r.built/rowsBuiltPerRow) {
		w.batch.Aside(r.done.wait)
		c.finishRebuild(w)
	}
	if c.credit < 1 {
		return
	}
	c.credit--
	c.endRound(w)
	c.startRebuild(w, from)
	if len(from.slots) < leastBackgroundRows || len(c.trees) < min(c.plan.trees, w.wanted(c)) {
		c.rebuild.build()
		c.finishRebuild(w)
		return
	}
	if r.run == nil {
		r.run = func() { defer r.done.finish(); r.build() } // kept, so that starting allocates nothing
	}
	r.done.start(r.run)
}

// turnover returns the rows in which every tree is rebuilt.
func (p *plan) turnover(from source) float64 {
	rows := float64(len(from.slots))
	if from.reservoir == nil {
		return p.patience * rows
	}
	// A small sample is cheap to rebuild from, and its trees age quickly. One of a much
	// longer stream changes slowly.
	return p.patience * rows * clamp(rows/8192, 0.5, 1) * clamp(float64(from.reservoir.offered)/rows, 1, 2)
}

// rebuildAll replaces every tree at once.
func (c *cohort) rebuildAll(w *workshop, from source) {
	c.finishRebuild(w)
	for i := 0; i < w.wanted(c) && len(from.slots) > 0; i++ {
		c.startRebuild(w, from)
		c.rebuild.build()
		c.finishRebuild(w)
	}
}

// startRebuild gathers all that the build will read.
func (c *cohort) startRebuild(w *workshop, from source) {
	r := &c.rebuild
	if r.tree == nil {
		r.tree = new(tree)
	}
	t := r.tree
	t.reset(w.outputs, w.origin())
	r.underWay, r.held, r.items = true, append(r.held[:0], from.slots...), sized(r.items, len(from.slots))
	r.links = sized(r.links, len(from.slots)*int(bit(c.deepens)))
	t.links = slices.Grow(t.links, len(r.links))
	for _, at := range from.slots { // in a loop this short, the waits for the slots overlap
		w.store.retain(at)
	}
	w.classWeights = from.reservoir.weights(w.classWeights, w.outputs)
	for i, at := range from.slots {
		row := w.pupil(at)
		row.weight *= w.classWeights[row.output]
		if r.items[i] = t.item(&row.example, int32(i)); c.deepens {
			r.links[i] = row.link
		}
	}
	r.loose = r.loose[:0]
	for _, at := range from.unlabelled {
		w.store.retain(at)
		r.held, r.loose = append(r.held, at), append(r.loose, item{x: w.example(at).x})
	}
	r.built, r.rng = len(r.held), w.rng.fork()
	r.record.reset(len(w.features.list))
	c.setOdds(w)
	r.odds.copy(&c.odds)
	b := &r.builder
	b.recipe, b.tree, b.rng, b.record = w.recipe(&r.odds), t, &r.rng, &r.record
}

func (r *rebuild) build() { r.builder.build(r.items, r.loose, r.links) }

// finishRebuild waits for any tree under way, teaches it the rows that it missed,
// and puts it in place of the oldest.
func (c *cohort) finishRebuild(w *workshop) {
	c.endRound(w)
	r := &c.rebuild
	if !r.underWay {
		return
	}
	r.done.wait()
	r.underWay = false
	c.record.absorb(&r.record)
	c.setOdds(w)
	c.trees = append(c.trees, r.tree)
	for missed := r.held[r.built:]; len(missed) > 0; missed = missed[min(len(missed), roundRows):] {
		c.course(w, c.trees.newest(1), missed[:min(len(missed), roundRows)], nil).do(&w.crew.own, 0)
	}
	w.store.releaseAll(r.held)
	r.held, r.built, r.tree = r.held[:0], 0, nil
	for len(c.trees) > w.wanted(c) {
		r.tree = c.trees[0]
		c.trees = c.trees[:copy(c.trees, c.trees[1:])]
	}
}
