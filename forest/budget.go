package forest

import (
	"iter"
	"math"
	"slices"
)

// all yields every task, with the specialists and the gate.
func (f *forest) all() iter.Seq[*task] {
	return func(yield func(*task) bool) {
		for _, t := range f.tasks {
			if t == nil {
				continue
			}
			if !yield(t) {
				return
			}
			for _, s := range t.specialists {
				if s != nil && !yield(s) {
					return
				}
			}
		}
		if f.gate != nil {
			yield(f.gate)
		}
	}
}

// Size counts lengths, not capacities, so that it is the same after loading.
func (f *forest) Size() int64 {
	size := f.store.size(len(f.features.list)) + f.features.size() + int64(56*len(f.events.events))
	for t := range f.all() {
		size += t.bytes
	}
	return size
}

// The parts of a task whose size is reported.
const (
	windowBytes = iota
	lifetimeBytes
	settingBytes
	borrowedBytes
	probeBytes
	demonBytes
	sizedParts
)

func (t *task) sizes() (parts [sizedParts]int64) {
	parts[windowBytes] = int64(8 * (t.recent.len() + t.watch.inputs.len()))
	for i := range t.windows {
		parts[windowBytes] += t.windows[i].size()
	}
	parts[lifetimeBytes] = t.lifetime.size() + int64(4*(len(t.reservoir.slots)+len(t.unlabelled.slots)))
	if t.settings.active != nil {
		parts[settingBytes] = t.settings.active.size()
	}
	for _, d := range t.settings.dormant {
		parts[settingBytes] += d.size()
	}
	parts[borrowedBytes], parts[probeBytes] = t.borrowed.size(t.outputs), t.probe.size()
	parts[demonBytes] = t.near.size() + t.far.size() + t.linear.size() + t.sequence.size()
	return parts
}

// measure must follow any change to the task.
func (t *task) measure() {
	t.bytes = 0
	for _, size := range t.sizes() {
		t.bytes += size
	}
}

const (
	leastRows = 8
	leastFit  = 1.0 / 4096 // at which every cohort is down to one tree of leastRows
)

// capacity returns how many of the planned rows the budget allows.
func (f *forest) capacity(rows int) int { return max(leastRows, int(f.fit*float64(rows))) }

// wanted returns how many trees a cohort should have. Extra ones are the first thing
// that the budget takes, and planned ones the last, once rows are down to a 32nd.
func (w *workshop) wanted(c *cohort) int {
	if w.fit == 1 {
		return c.young(w.sequence.rows)
	}
	return max(1, int(float64(c.plan.trees)*min(1, 32*w.fit)))
}

// lifetimeCapacity grows with the logarithm of the rows, and has room for every class.
func (t *task) lifetimeCapacity() int {
	base := float64(t.lifetime.rows)
	doublings := quickLog(max(float64(t.reservoir.offered)/base, 1)) / math.Ln2
	return max(t.capacity(int(base*(1+doublings/4))), 2*t.outputs)
}

// keepToBudget forgets dormant settings and then keeps fewer rows and trees, until the
// forest fits or can get no smaller. It reports whether it changed anything.
func (f *forest) keepToBudget() (changed bool) {
	for f.Size() > f.budget && (f.evictSetting() || f.shrink()) {
		changed = true
	}
	return changed
}

// relax lets the forest keep more again if it has been well under its budget.
func (f *forest) relax() {
	const period = 512
	if f.rowsSeen%period == 0 && f.Size() < f.budget/2 {
		f.fit = min(1, f.fit*1.5)
	}
}

// evictSetting takes a setting from the task that has most.
func (f *forest) evictSetting() bool {
	var richest *task
	for t := range f.all() {
		if richest == nil || len(t.settings.dormant) > len(richest.settings.dormant) {
			richest = t
		}
	}
	if len(richest.settings.dormant) == 0 {
		return false
	}
	richest.forgetSetting(richest.leastUsefulSetting())
	richest.measure()
	return true
}

func (f *forest) shrink() bool {
	if f.fit <= leastFit {
		return false
	}
	if f.fit == 1 {
		f.fit = 0.99 // which may be enough, as it ends the extra trees
	} else {
		f.fit *= 0.75
	}
	for t := range f.all() {
		t.shrink()
		t.measure()
	}
	return true
}

// shrink trims the task's rows to their capacities, and rebuilds what they fed.
func (t *task) shrink() {
	w := &t.workshop
	t.watch.inputs.trim(t.capacity(watchedRows), t.store)
	t.unlabelled.trim(t.capacity(unlabelledRows), t.store, &t.rng)
	held := t.recent.len()
	t.recent.trim(t.capacity(t.layout.recent), t.store)
	for i := range t.windows {
		c := &t.windows[i]
		c.shrink(w, source{slots: t.recent.latest(c.rows)}, t.recent.len() < min(held, c.rows))
	}
	if active := t.settings.active; active != nil {
		trimmed := active.reservoir.trim(t.capacity(active.rows), t.store, &t.rng)
		active.shrink(w, t.settingSource(), trimmed)
	}
	trimmed := t.reservoir.trim(t.lifetimeCapacity(), t.store, &t.rng)
	t.lifetime.shrink(w, t.lifetimeSource(), trimmed)
	if trimmed {
		t.borrowed.trees, t.borrowed.lenders, t.borrowed.trial = nil, nil, nil
	}
	if t.ready() {
		t.probe.panel = panel{}
		t.takeProbe()
	}
}

// shrink drops unwanted trees, and rebuilds the rest if their source has been trimmed.
func (c *cohort) shrink(w *workshop, from source, trimmed bool) {
	c.endRound(w)
	c.trees = slices.Delete(c.trees, 0, max(0, len(c.trees)-w.wanted(c)))
	if trimmed {
		c.rebuildAll(w, from)
	}
}
