package forest

// Size counts lengths, not capacities, so that it is the same after loading.
func (f *forest) Size() int64 {
	size := f.store.Size() + f.features.Size() + f.events.Size()
	if f.joint != nil {
		size += f.joint.size()
	}
	for t := range f.all() {
		size += t.bytes
	}
	return size
}

// sizes yields the bytes of each part of the task.
func (t *task) sizes(yield func(part string, bytes int64)) {
	yield("rows", t.rows.Size()+t.monitor.Size())
	for _, e := range t.panel.Experts {
		yield(e.Name(), e.Size())
	}
	yield("frozen copies", t.panel.CopyBytes()+t.far.snapshot.size())
	yield("combiners", t.next.Size()+t.far.combiner.Size()+t.guard.Size()+t.importance.Size()+t.thinning.size())
	yield("errors and blanks", t.errors.next.Held()+t.errors.far.Held()+t.blanks.size())
}

// measure must follow any change to the task.
func (t *task) measure() {
	t.bytes = 0
	t.sizes(func(_ string, bytes int64) { t.bytes += bytes })
}

// keepToBudget forgets dormant concepts and then keeps fewer rows and trees, until the
// forest fits or can get no smaller. It reports whether it changed anything.
func (f *forest) keepToBudget() (changed bool) {
	for f.Size() > f.options.maxMemory && (f.evictConcept() || f.shrink()) {
		changed = true
	}
	return changed
}

// regrow lets the forest keep more again if it has been well under its budget.
func (f *forest) regrow() {
	if f.rowsSeen%regrowthRows == 0 && float64(f.Size()) < regrowthShare*float64(f.options.maxMemory) {
		f.budget.Raise()
	}
}

// evictConcept takes a dormant concept from the task that has most, if any has one.
func (f *forest) evictConcept() bool {
	var richest *task
	most := 0
	for t := range f.all() {
		if t.concepts.Dormant() > most {
			richest, most = t, t.concepts.Dormant()
		}
	}
	if richest != nil {
		richest.concepts.Evict()
		richest.measure()
	}
	return richest != nil
}

func (f *forest) shrink() bool {
	if !f.budget.Cut() {
		return false
	}
	for t := range f.all() {
		t.monitor.Shrink()
		before := t.rows.Trim()
		for _, e := range t.panel.Experts {
			e.Shrink(before)
		}
		if t.panel.DropCopies(); t.ready() {
			t.freeze()
		}
		t.measure()
	}
	return true
}
