package drift

import (
	"cmp"
	"slices"

	"example.com/accrete/learner"
)

// Fork returns a watch for other rows, which it counts from 1, and compares with those that w has
// seen. A column that has gone blank or stuck in w is so again in the fork, if it still is.
func (w *Watch) Fork() *Watch {
	f := w.clone()
	f.log.entries, f.stamps, f.row, f.filled, f.fork = nil, nil, 0, 0, true
	for _, c := range f.all() {
		// The rows of an unfinished block have taken the place of the oldest.
		fill(c.ring.next(), masked)
		if b := &c.blanks; b.open() {
			b.restart(&c.ring, 0, nil)
			b.add(b.normal)
		}
		c.blanks.began, c.blanks.held, c.blanks.run = 0, nil, 0
		if r := &c.runs; !r.open() && r.length > r.second {
			r.record(r.value, r.length)
		}
		c.runs.began, c.runs.held, c.runs.length, c.runs.value = 0, nil, 0, masked
		c.values.began, c.values.held = min(c.values.began, 1), nil
		c.novelty.strangers = []string{}
		names := c.names(w.schema)
		c.novelty.accept(code(len(names)))
		c.forked = slices.Clone(names[:min(len(names), binnedCategories)])
	}
	if f.outcomes != nil {
		f.outcomes.flips = flips{}
	}
	return f
}

func (w *Watch) clone() *Watch {
	c := *w
	c.columns, c.stamps, c.log.entries = slices.Clone(w.columns), slices.Clone(w.stamps), slices.Clone(w.log.entries)
	for i, column := range c.columns {
		c.columns[i] = column.clone()
	}
	if o := w.outcomes; o != nil {
		c.outcomes = &outcomes{o.labels.clone(), o.predictions.clone(), o.errors.clone(), o.flips}
		c.outcomes.flips.witnesses = slices.Clone(o.flips.witnesses)
	}
	return &c
}

// all returns the columns, with those of the outcomes.
func (w *Watch) all() []*column {
	if w.outcomes == nil {
		return w.columns
	}
	more := w.outcomes.columns()
	return slices.Concat(w.columns, more[:])
}

// Conclude tests the rows of an unfinished block, and returns the changes.
func (w *Watch) Conclude() []Change {
	for _, c := range w.all() {
		fill(c.ring.next()[w.filled:], masked)
	}
	w.check(check{last: true, padding: blockRows - w.filled})
	return w.Changes()
}

// Follow turns a fork to the watch of its model, which may have been replaced. What the fork has
// seen of a column still counts, unless the new model numbers its categories otherwise.
func (w *Watch) Follow(model *Watch) {
	if w.schema == model.schema {
		return
	}
	old, fresh := w.all(), model.Fork()
	for _, c := range fresh.all() {
		at := slices.IndexFunc(old, func(o *column) bool {
			shared := c.forked[:min(len(o.forked), len(c.forked))]
			return o.Feature == c.Feature && o.role == c.role && slices.Equal(o.forked, shared)
		})
		if at >= 0 {
			*c = *old[at]
		}
	}
	w.schema, w.columns, w.outcomes = fresh.schema, fresh.columns, fresh.outcomes
}

// Release lets go of a fork's model. It must [Watch.Follow] one again before it takes rows.
func (w *Watch) Release() { w.schema = nil }

// Inherit gives a new watch the changes that a site has met, and what it knows of how often each
// column is blank, repeats or has a new category. None of that is a cell.
func (w *Watch) Inherit(site *Watch, name string) {
	w.follow()
	byName := map[string]*column{}
	for _, c := range site.columns {
		byName[c.Name] = c
	}
	for _, c := range w.columns {
		if from := byName[c.Name]; from != nil && from.Reading == c.Reading {
			c.inherit(from)
		}
		c.novelty.accept(code(len(c.names(w.schema))))
	}
	for _, e := range site.log.entries {
		e.site, e.ongoing = cmp.Or(e.site, name), false
		w.log.entries = append(w.log.entries, e)
	}
	slices.SortStableFunc(w.log.entries, func(a, b entry) int { return cmp.Compare(a.row, b.row) })
	w.log.add(nil)
}

func (c *column) inherit(site *column) {
	c.rows += site.rows
	blanks := site.blanks.rateBefore(0)
	if site.blanks.open() {
		blanks = site.blanks.normal
	}
	c.blanks.pool(&site.blanks.tally, blanks)
	c.novelty.pool(&site.novelty.tally, site.novelty.rateBefore(0))
	c.blanks.longest = max(c.blanks.longest, site.blanks.longest)
	r, s := &c.runs, &site.runs
	r.cells, r.count, r.rises = r.cells+s.cells, r.count+s.count, r.rises+s.rises
	r.longest = max(r.longest, s.longest)
	r.second = r.longest
}

// pool adds a site's rate to a tally of two bins, which swings as the most restless site does.
func (t *tally) pool(site *tally, rate share) {
	for t.add(rate); t.total[0]+t.total[1] > mostReference; {
		t.total[0], t.total[1] = t.total[0]/2, t.total[1]/2
	}
	if site.swing(0) >= t.swing(0) {
		t.swings = site.swings
	}
}

// WithoutCells returns a watch that holds no cell, nor any row's time. Its changes say what and
// when, but not how, and it learns each column's distribution anew.
func (w *Watch) WithoutCells() *Watch {
	bare := &Watch{schema: w.schema, room: w.room, log: log{most: w.log.most}}
	bare.Inherit(w, "")
	columns := bare.all()
	bare.log.entries = slices.DeleteFunc(bare.log.entries, func(e entry) bool { // a rare name may have been withheld
		return !slices.ContainsFunc(columns, func(c *column) bool { return c.Name == e.column })
	})
	for i := range bare.log.entries {
		e := &bare.log.entries[i]
		e.how, e.since.time = "", learner.Time{}
	}
	return bare
}
