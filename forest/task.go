package forest

import (
	"slices"

	"example.com/accrete"
)

// A task is a whole lifelong forest for one target: its cohorts, its other experts
// and the demons that weigh them.
type task struct {
	workshop
	index   int
	classes []int32 // by output: the schema's class

	recent     ring
	windows    []cohort
	lifetime   cohort
	reservoir  reservoir
	unlabelled reservoir
	drought    int64 // unlabelled rows since the last label
	surprises  int   // in a row, or alarm
	settings   settings
	borrowed   borrowing
	linear     linear

	near, far demon
	probe     probe
	watch     watch

	specialists []*task // by group
	bytes       int64   // derived
}

// A duty is what a task is for: the user's own, the gate, or a group's specialist.
type duty int

const (
	wholeTask duty = -1
	gateTask  duty = -2
)

func specialistOf(group int) duty { return duty(group) }

func (f *forest) newTask(index int, d duty) *task {
	t := f.blankTask(index, d)
	t.rng = f.seeds.fork()
	t.measure()
	return t
}

func (f *forest) blankTask(index int, d duty) *task {
	t := &task{index: index}
	t.workshop = workshop{forest: f, duty: d, layout: f.preset, numeric: f.goal != accrete.Classify}
	if d == gateTask {
		t.layout, t.numeric = gateLayout(), false
	}
	t.lifetime.plan = t.layout.lifetime
	t.windows = make([]cohort, len(t.layout.windows))
	for i := range t.windows {
		t.windows[i].plan = t.layout.windows[i]
	}
	if t.layout.setting.trees > 0 {
		t.settings.active, t.settings.windows = t.openSetting(), make([]rivalry, len(t.windows))
	}
	t.near, t.far = newDemon(t.row(fixedExperts), &nearTemper), newDemon(farExperts, &farTemper)
	return t
}

// ready reports whether the task can vote.
func (t *task) ready() bool { return t != nil && t.sequence.rows > 0 }

// note logs an event, unless the task is only a helper.
func (t *task) note(kind eventKind, row int64, subject int) {
	if t.duty == wholeTask {
		t.events.note(kind, row, t.index, subject)
	}
}

func (t *task) pollAndLearn(p *poll, label float64, weight float32) {
	if t.ready() {
		t.poll(p, true)
	}
	t.learn(p, label, weight, nil, false)
	t.measure()
}

// learn learns a labelled row. If the task is ready, p holds the row's poll.
func (t *task) learn(p *poll, label float64, weight float32, memo []float32, lending bool) {
	j := t.judge(p, label)
	if t.ready() {
		if lending {
			t.borrowed.remember(p.own)
		}
		t.review(p, j, memo)
		if active := t.settings.active; active != nil {
			active.mark(t.sequence.rows + 1)
		}
	}
	t.linear.observe(p.x, t.features.list, t.outputs)
	t.linear.centre(t.bounds, j)
	t.sequence.learn(j)
	t.drought = 0

	e := example{x: p.x, value: 1, weight: weight, output: int32(j.output)}
	if t.numeric {
		e.value = label // untamed, since it may prove ordinary
	}
	t.teachTrees(t.store.add(e))
	t.advanceSettings()
	t.advanceRound()
	t.renewProbe()
	if lending {
		t.lend()
	}
}

// judge makes room for a label, and returns the judge of votes on it.
func (t *task) judge(p *poll, label float64) judge {
	j, class := judge{numeric: t.numeric, value: 1}, int32(0)
	if t.numeric {
		t.fence.add(label)
		t.bounds = t.fence.bounds()
		j.value, j.span = t.bounds.tame(label), t.bounds.high-t.bounds.low
	} else {
		class = int32(label)
	}
	if j.output = slices.Index(t.classes, class); j.output >= 0 {
		return j
	}
	t.classes = append(t.classes, class)
	j.output, t.outputs = t.outputs, t.outputs+1
	if t.ready() {
		if t.sequence.rows > settlingRows {
			t.note(newClass, t.rowsSeen, int(class))
		}
		t.sequence.widen(t.outputs)
		t.linear.widen(t.features.list[:len(t.linear.moments)], t.outputs)
		t.poll(p, true)
	}
	return j
}

// review learns from how the experts voted.
func (t *task) review(p *poll, j judge, memo []float32) {
	j.variance = t.near.variance
	t.compareSettings(p, j)
	t.noteSurprise(p, j)
	t.linear.learn(&p.z, p.votes.rows(t.row(linearRows), len(linearRates)), j)
	recalled := p.recall(memo, t.numeric)
	if !recalled {
		t.decide(p)
	}
	t.near.calibrate(p, j)
	if recalled {
		t.near.stack(p.votes, t.numeric, &p.terms)
	}
	t.near.learn(p.votes, p.terms, j)
	t.reviewProbe(p, j)
}

// teachTrees takes over the reference to a new row.
func (t *task) teachTrees(at int32) {
	w := &t.workshop
	t.recent.push(at, t.capacity(t.layout.recent), t.store)
	for i := range t.windows {
		c := &t.windows[i]
		c.learn(w, at)
		c.earn(w, source{slots: t.recent.latest(c.rows)}, 1)
	}
	t.reservoir.offer(at, t.lifetimeCapacity(), t.store, &t.rng)
	t.lifetime.learn(w, at)
	t.lifetime.earn(w, t.lifetimeSource(), 1)
	t.borrowed.ends = t.borrowed.trees.route(w.example(at).x, t.borrowed.ends)
	t.borrowed.learn(w, at)
}

func (t *task) lifetimeSource() source {
	return source{slots: t.reservoir.slots, reservoir: &t.reservoir, unlabelled: t.unlabelled.slots}
}

func (t *task) settingSource() source {
	r := &t.settings.active.reservoir
	return source{slots: r.slots, reservoir: r, unlabelled: t.unlabelled.slots}
}
