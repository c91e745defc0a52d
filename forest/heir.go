package forest

// An heir is a new task being made from the rows of some parents. It builds its
// trees from all but the latest rows, and then learns those in the usual way: that
// rehearsal shows its demons how the new experts do on rows that they have not seen.
type heir struct {
	*task
	parents   []*parent
	rehearsal []ranked // oldest first
	keptBack  map[legacy]bool
	copies    map[legacy]int32 // in the heir's store
	outputOf  map[int32]int32  // by class
}

const rehearsedRows = 512

// newHeir gives a task its lifetime and recent rows. It returns nil if there are none.
func newHeir(t *task, parents []*parent) *heir {
	h := &heir{task: t, parents: parents, keptBack: map[legacy]bool{}, copies: map[legacy]int32{}, outputOf: map[int32]int32{}}
	held := 0
	for _, p := range parents {
		held += len(p.task.reservoir.slots)
	}
	recent := h.latest(h.capacity(h.layout.recent))
	older := len(recent) - min(rehearsedRows, len(recent)/4, held/4)
	h.rehearsal = recent[older:]
	for _, row := range h.rehearsal {
		h.keptBack[row.legacy] = true
	}
	var lifetime pool
	for _, p := range parents {
		h.pour(&lifetime, p, &p.task.reservoir)
	}
	if len(lifetime.rows) == 0 {
		return nil
	}
	lifetime.count(&h.reservoir)
	h.fill(&h.reservoir, &lifetime, h.lifetimeCapacity())
	for _, row := range recent[:older] {
		h.recent.push(h.take(row.legacy), len(recent), h.store)
	}
	if older == 0 { // a specialist whose group has long been absent
		h.store.retain(h.reservoir.slots[0])
		h.recent.push(h.reservoir.slots[0], 1, h.store)
	}
	return h
}

// grow makes the task's experts from its rows.
func (h *heir) grow() {
	w := &h.workshop
	if h.duty == wholeTask && h.useUnlabelled {
		h.inheritUnlabelled()
	}
	h.sequence.rows = max(h.reservoir.offered, int64(h.recent.len()))
	h.lifetime.plant(w, h.lifetimeSource())
	for i := range h.windows {
		h.windows[i].record.absorb(&h.lifetime.record)
		h.windows[i].plant(w, source{slots: h.recent.latest(h.windows[i].rows)})
	}
	h.inheritSettings()
	h.readRecent()
	h.inheritDemons()
	h.inheritErrors(func(t *task) *demon { return &t.near })
	h.inheritErrors(func(t *task) *demon { return &t.far })
	h.takeProbe()
	h.measure()
}

// plant builds all of an empty cohort's trees, a few at once.
func (c *cohort) plant(w *workshop, from source) {
	var beds [4]cohort // not by the cores, which must not affect the result
	for len(c.trees) < w.wanted(c) && len(from.slots) > 0 {
		busy := beds[:min(len(beds), w.wanted(c)-len(c.trees))]
		var built errands
		for i := range busy {
			busy[i].plan, busy[i].record, busy[i].trees = c.plan, record{}, nil
			busy[i].record.absorb(&c.record)
			busy[i].startRebuild(w, from)
			built.start(func() { defer built.finish(); busy[i].rebuild.build() })
		}
		built.wait()
		for i := range busy {
			busy[i].finishRebuild(w)
			c.record.absorb(&busy[i].rebuild.record)
			c.trees = append(c.trees, busy[i].trees...)
		}
	}
	c.setOdds(w)
}

// readRecent teaches the recent rows to the experts that are not trees.
func (h *heir) readRecent() {
	const watched = 32 // enough for explanations, and too few to be tested for a shift
	recent, p := h.recent.latest(h.recent.len()), &h.side
	h.sequence.rows -= int64(len(recent))
	h.sequence.widen(h.outputs)
	for _, at := range recent {
		h.linear.observe(h.example(at).x, h.features.list, h.outputs)
	}
	p.votes.resize(len(linearRates), h.outputs)
	for i, at := range recent {
		e := h.example(at)
		j := judge{numeric: h.numeric, output: int(e.output), value: e.value}
		h.linear.centre(h.bounds, j)
		h.linear.standardise(&p.z, e.x, h.features.list)
		h.linear.vote(&p.z, h.numeric, p.votes)
		h.linear.learn(&p.z, p.votes, j)
		h.sequence.learn(j)
		if h.duty == wholeTask && len(recent)-i <= watched {
			h.watch.inputs.push(h.store.add(example{x: e.x, value: 1, weight: 1}), h.capacity(watchedRows), h.store)
		}
	}
}

// inheritDemons gives the near demon the parents' mean weights, which say how to use
// the order of the stream. Which experts are good it must find out afresh.
func (h *heir) inheritDemons() {
	var rows float64
	for _, p := range h.parents {
		if from := &p.task.near; from.experts == h.near.experts && from.rows > 0 && h.duty == p.task.duty {
			rows += float64(from.rows)
			mix(h.near.weights, h.near.weights, from.weights, float64(from.rows)/rows)
			mix(h.near.doubts, h.near.doubts, from.doubts, float64(from.rows)/rows)
		}
	}
}

// inheritErrors samples the parents' residuals, which span more of the stream than the
// rehearsal does.
func (h *heir) inheritErrors(of func(*task) *demon) {
	var rows float64
	for _, p := range h.parents {
		rows += float64(p.task.sequence.rows)
	}
	for _, p := range h.parents {
		sizes := of(p.task).residuals.sorted
		n := min(len(sizes), int(rehearsedRows*float64(p.task.sequence.rows)/rows))
		for range n {
			of(h.task).residuals.add(sizes[h.rng.below(len(sizes))])
		}
	}
}

func (h *heir) rehearse() {
	lending := h.duty == wholeTask && h.transfer && h.gate != nil
	for _, row := range h.rehearsal {
		from, p := row.slot(), &h.side
		label := from.value
		if !h.numeric {
			label = float64(renumber(row.from.classes, int(row.from.task.classes[from.output])))
		}
		p.x, _ = h.inputs(row.legacy)
		h.poll(p, true)
		h.learn(p, label, from.weight, nil, lending)
		h.store.slots[h.recent.latest(1)[0]].standIn = from.standIn
		h.measure()
		h.keepToBudget()
	}
	h.probe.settled = 0
	for _, p := range h.parents {
		h.probe.settled += p.task.probe.settled
	}
}
