package forest

import (
	"math"
	"slices"
	"sync"

	"example.com/accrete"
)

// A forest is the learner: its tasks, and what they share.
type forest struct {
	options
	preset   layout
	seeds    random
	rowsSeen int64
	features featureSet
	store    *store
	events   *eventLog
	tasks    []*task // by the schema's index
	gate     *task   // tells tasks apart, if they are named
	fit      float64 // the share of their planned rows that the budget leaves the cohorts

	consultations sync.Pool

	// Scratch memory for learning.
	batch      *accrete.Batch // nil between rows
	row, side  poll
	raw        []float32
	otherTasks []*task
	crew       crew
	course     course
	copying    copying
	outlook    outlook
}

// options are the settings that a forest is made or decoded with.
type options struct {
	goal    accrete.Goal
	budget  int64
	oblique obliqueness

	posteriors, guard, useUnlabelled, adapt, transfer bool
}

func newForest(config accrete.Config) (*forest, error) {
	params := config.Params
	groups, err := parseGroups(params["groups"].(string))
	f := &forest{
		options: options{
			goal: config.Goal, budget: config.MaxMemory,
			oblique:    obliqueness(slices.Index(obliquenessNames[:], params["oblique"].(string))),
			posteriors: params["posteriors"].(bool), guard: params["guard"].(bool),
			useUnlabelled: params["unlabelled"].(bool), adapt: params["adapt"].(bool), transfer: params["transfer"].(bool),
		},
		preset: defaultLayout(), seeds: random(config.Seed), features: featureSet{groups: groups},
		store: new(store), events: new(eventLog), fit: 1,
	}
	if params["preset"] == "fast" {
		f.preset, f.oblique = fastLayout(), noProjections
	}
	return f, err
}

func (f *forest) task(index int) *task {
	if index < 0 || index >= len(f.tasks) {
		return nil
	}
	return f.tasks[index]
}

func (f *forest) Learn(b *accrete.Batch) error {
	defer f.endOutlook()
	for i := range b.Len() {
		f.learn(f.prepare(b, i), b, i)
	}
	return nil
}

func (f *forest) PredictThenLearn(b *accrete.Batch, q accrete.Query, out *accrete.Prediction) error {
	c := f.consultation(q)
	defer f.consultations.Put(c)
	defer f.endOutlook()
	for i := range b.Len() {
		t := f.prepare(b, i)
		if _, specialists := t.practice(&f.row, f.row.x); specialists == 0 && t.ready() && q.Horizon == accrete.Next {
			c.verdict = verdict{probabilities: probabilities(out, i)}
			t.decide(&f.row)
			c.add(t, &f.row, q, 1)
		} else {
			c.x = append(c.x[:0], f.raw...)
			c.ask(t.index, probabilities(out, i))
		}
		c.write(out, i)
		f.learn(t, b, i)
	}
	return nil
}

// prepare polls row i, without looking at its label, and returns its task.
func (f *forest) prepare(b *accrete.Batch, i int) *task {
	f.rowsSeen++
	f.adopt(b.Row(i), b.Schema())
	t := f.task(b.Task(i))
	if t == nil {
		t = f.newTask(b.Task(i), wholeTask)
		f.tasks = widened(f.tasks, t.index+1)
		if f.tasks[t.index] = t; t.index > 0 {
			f.events.note(newTask, f.rowsSeen, 0, t.index)
		}
	}
	f.raw = f.features.encode(f.raw, b.Row(i))
	f.row.x = append(f.row.x[:0], f.raw...)
	t.watch.align(f.row.x)
	if t.ready() {
		// The coming rows must be for this task, and aligned as this one is.
		if len(b.Schema().Tasks()) == 0 && !f.adapt {
			t.lookAhead(b, i)
		}
		t.poll(&f.row, true)
	}
	return t
}

// adopt takes on the inputs that first vary in this row.
func (f *forest) adopt(row []float64, s *accrete.Schema) {
	known := len(f.features.list)
	f.features.adopt(row, s.Inputs(), f.rowsSeen == 1)
	for j := known; j < len(f.features.list) && f.rowsSeen > settlingRows; j++ {
		input := f.features.list[j].input
		in := &s.Inputs()[input]
		sameColumn := func(other feature) bool { return s.Inputs()[other.input].Column == in.Column }
		if !in.Sparse && !slices.ContainsFunc(f.features.list[:j], sameColumn) {
			f.events.note(newColumn, f.rowsSeen, 0, input)
		}
	}
}

// leastWeight keeps the squares of weights from vanishing as float32.
const leastWeight = 1e-6

// learn learns row i, which has just been prepared.
func (f *forest) learn(t *task, b *accrete.Batch, i int) {
	if b.Weight(i) == 0 {
		return
	}
	// New features widen every stored row, which must not happen over the budget.
	if f.keepToBudget() && t.ready() {
		t.poll(&f.row, true)
	}
	f.batch = b
	defer func() { f.batch = nil }()
	label, weight, named := b.Label(i), float32(max(b.Weight(i), leastWeight)), len(b.Schema().Tasks()) > 0
	switch {
	case !math.IsNaN(label):
		t.learn(&f.row, label, weight, b.Memo(i), named && f.transfer)
		t.teachSpecialists(f.row.x, label, weight)
		if named {
			f.teachGate(t.index, weight)
		}
	case f.useUnlabelled && !t.numeric:
		t.keepUnlabelled(f.row.x)
	}
	t.observe(f.raw, !math.IsNaN(label))
	t.measure()
	f.keepToBudget()
	f.relax()
}

func (f *forest) teachGate(task int, weight float32) {
	if f.gate == nil {
		f.gate = f.newTask(0, gateTask)
	}
	f.side.x = append(f.side.x[:0], f.raw...)
	f.gate.pollAndLearn(&f.side, float64(task), weight)
}
