package forest

import (
	"iter"
	"math"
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
	leastFit  = 1.0 / 4096 // at which every source is down to leastRows
)

// capacity returns how many of the planned rows the budget allows.
func (f *forest) capacity(rows int) int { return max(leastRows, int(f.fit*float64(rows))) }

// lifetimeCapacity grows with the logarithm of the rows, and has room for every class.
func (t *task) lifetimeCapacity() int {
	base := float64(t.lifetime.rows)
	doublings := quickLog(max(float64(t.reservoir.offered)/base, 1)) / math.Ln2
	return max(t.capacity(int(base*(1+doublings/4))), 2*t.outputs)
}

// keepToBudget forgets dormant settings and then keeps fewer rows, until the forest
// fits or can get no smaller. It reports whether it changed anything.
func (f *forest) keepToBudget() (changed bool) {
	for f.Size() > f.budget && (f.evictSetting() || f.shrink()) {
		changed = true
	}
	return changed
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
	f.fit *= 0.75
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
		if c := &t.windows[i]; t.recent.len() < min(held, c.rows) {
			c.rebuildAll(w, source{slots: t.recent.latest(c.rows)})
		}
	}
	if active := t.settings.active; active != nil && active.reservoir.trim(t.capacity(active.rows), t.store, &t.rng) {
		active.rebuildAll(w, t.settingSource())
	}
	if t.reservoir.trim(t.lifetimeCapacity(), t.store, &t.rng) {
		t.lifetime.rebuildAll(w, t.lifetimeSource())
		t.borrowed.trees, t.borrowed.lenders = nil, nil
		t.probe.panel = panel{}
		t.takeProbe()
	}
}
