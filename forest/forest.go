package forest

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sync"

	"example.com/accrete"
	"example.com/accrete/forest/internal/event"
	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/transfer"
)

// A forest is the learner: its tasks, and what they share.
type forest struct {
	options options
	makers  []expert.Maker
	layout  layout
	seeds   num.Random

	rowsSeen int64
	features feature.Set
	store    *rows.Store
	budget   rows.Budget
	events   event.Log
	tasks    []*task // by the schema's index
	gate     *task   // tells tasks apart, if they are named
	joint    *joint  // learns them all, if they are named and may transfer

	predictors sync.Pool

	// Scratch memory for learning.
	batch     *accrete.Batch // nil between rows
	at        int            // the row of it
	number    int64          // of that row in the model's stream, for events
	workspace cohort.Workspace
	raw       []float32    // the row, before alignment
	row, side scoring      // by its task, and by a specialist or the gate
	ahead     [][]float32  // for the large trees
	coming    expert.Block // for the boosted ones
	cohorts   []*cohort.Cohort
	present   []bool
	partners  []*task
	frozen    task

	columns    featureColumns
	trialTerms [][]accrete.Term
}

func (f *forest) task(index int) *task {
	if index < 0 || index >= len(f.tasks) {
		return nil
	}
	return f.tasks[index]
}

// all yields every task, with the specialists, the joint task and the gate.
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
		if f.joint != nil && !yield(f.joint.task) {
			return
		}
		if f.gate != nil {
			yield(f.gate)
		}
	}
}

func (f *forest) Learn(b *accrete.Batch) error {
	defer f.workspace.Finish()
	for i := range b.Len() {
		f.learn(f.prepare(b, i), b, i)
	}
	return nil
}

func (f *forest) PredictThenLearn(b *accrete.Batch, q accrete.Query, out *accrete.Prediction) error {
	p := f.predictor(q)
	p.prepared = q.Horizon == accrete.Next && f.options.transfer
	defer f.predictors.Put(p)
	defer f.workspace.Finish()
	for i := range b.Len() {
		t := f.prepare(b, i)
		p.mixture.reset(probabilities(out, i))
		if q.Horizon == accrete.Next && p.answersAlone(t, f.raw) {
			p.add(t, &f.row, 0, p.askJoint(t, f.row.X[0], b.Terms(i), 1))
		} else {
			p.ask(t.index, f.raw, b.Terms(i))
		}
		p.write(out, i)
		f.learn(t, b, i)
	}
	return nil
}

// prepare gathers the votes on row i, without looking at its label, and returns its task.
func (f *forest) prepare(b *accrete.Batch, i int) *task {
	f.rowsSeen++
	f.number = cmp.Or(b.Notes(i).Origin.Row, f.rowsSeen)
	f.adopt(b.Row(i), b.Schema())
	index := b.Task(i)
	if f.task(index) == nil {
		f.tasks = num.Widened(f.tasks, index+1)
		if f.tasks[index] = f.newTask(index, mainRole); index > 0 {
			f.events.Note(event.Event{Kind: event.NewTask, Row: f.number, Subject: index})
		}
	}
	t := f.tasks[index]
	f.raw = f.features.Encode(f.raw, b.Row(i))
	f.row.set(f.raw, b.Terms(i))
	t.monitor.Align(f.row.X[0])
	if len(b.Schema().Tasks()) > 0 && f.options.transfer {
		f.prepareJoint(t)
	}
	if f.passesOver(t, b, i) {
		t.voteThinly(&f.row)
		return t
	}
	// The coming rows must be for this task, and aligned as this one is.
	if len(b.Schema().Tasks()) == 0 && !f.options.adapt && !t.thinned() {
		f.lookAhead(t, b, i)
	}
	t.voteToLearn(&f.row, f.rowsSeen)
	return t
}

// passesOver reports whether the task's panel does not see row i. It sees all that were stored before.
func (f *forest) passesOver(t *task, b *accrete.Batch, i int) bool {
	return t.ready() && b.Notes(i).Stored == nil && t.thinning.passes(f.rowsSeen)
}

// adopt takes on the inputs that first vary in this row.
func (f *forest) adopt(row []float64, s *accrete.Schema) {
	known, inputs := len(f.features.List), s.Inputs()
	f.features.Adopt(row, inputs, f.rowsSeen == 1)
	for j := known; j < len(f.features.List) && f.rowsSeen > settlingRows; j++ {
		adopted := f.features.List[j]
		sameColumn := func(other feature.Feature) bool { return inputs[other.Input].Column == inputs[adopted.Input].Column }
		if inputs[adopted.Input].Late && !slices.ContainsFunc(f.features.List[:j], sameColumn) {
			f.events.Note(event.Event{Kind: event.NewColumn, Row: f.number, Subject: adopted.Input})
		}
	}
}

// lookAhead has the large trees vote on the rows from i, and the boosted ones route them, if that is due.
func (f *forest) lookAhead(t *task, b *accrete.Batch, i int) {
	if n := t.lifetime.RowsAhead(f.rowsSeen, b.Len()-i); n > 0 {
		f.workspace.Finish()
		f.ahead = f.encode(f.ahead, b, i, n)
		f.cohorts = t.concepts.AppendCohorts(append(f.cohorts[:0], t.lifetime.Cohort))
		f.workspace.LookAhead(f.ahead, f.rowsSeen, f.cohorts)
		clear(f.cohorts)
	}
	if t.boosted == nil {
		return
	}
	if n := t.boosted.RowsAhead(f.rowsSeen, b.Len()-i); n > 0 {
		f.coming.X, f.coming.Terms = f.encode(f.coming.X, b, i, n), appendTerms(f.coming.Terms[:0], b, i, n)
		t.boosted.LookAhead(f.coming.X, f.coming.Terms, f.rowsSeen)
	}
}

// encode returns the features of n rows of b, in the memory of dst.
func (f *forest) encode(dst [][]float32, b *accrete.Batch, from, n int) [][]float32 {
	dst = num.Widened(dst[:cap(dst)], n)[:n]
	for i := range dst {
		dst[i] = f.features.Encode(dst[i], b.Row(from+i))
	}
	return dst
}

func appendTerms(dst [][]accrete.Term, b *accrete.Batch, from, n int) [][]accrete.Term {
	for i := range n {
		dst = append(dst, b.Terms(from+i))
	}
	return dst
}

// learn learns row i, which has just been prepared.
func (f *forest) learn(t *task, b *accrete.Batch, i int) {
	target, weight := b.Label(i), b.Weight(i)
	if weight == 0 {
		return
	}
	f.batch, f.at = b, i
	defer func() { f.batch = nil }()
	if f.joint == nil {
		f.learnOwn(t, target, weight)
		return
	}
	if math.IsNaN(target) {
		f.learnOwn(t, target, weight)
	} else {
		own, kept := f.learnJointly(t, target, weight)
		if f.learnOwn(t, target, weight); kept {
			f.keepBack(t, own)
		}
		f.releaseProbes(t)
		f.keepToBudget()
	}
	f.joint.version++
}

// learnOwn learns the row in hand, for all but the joint task.
func (f *forest) learnOwn(t *task, target, weight float64) {
	b, i := f.batch, f.at
	passed := f.passesOver(t, b, i)
	if passed && (math.IsNaN(target) || t.learnThinly(&f.row, target, weight)) {
		t.measure()
		f.keepToBudget()
		return
	}
	// New features widen every stored row, which must not happen over the budget.
	if f.keepToBudget() || passed {
		t.voteToLearn(&f.row, f.rowsSeen)
	}
	t.rows.Coming = b.Notes(i)
	defer func() { t.rows.Coming = nil }()
	labelled, named := !math.IsNaN(target), len(b.Schema().Tasks()) > 0
	switch {
	case labelled:
		t.learn(&f.row, target, weight, b.Memo(i))
		if named {
			f.exchange(t)
		}
		f.teachSpecialists(t, target, weight)
		if named {
			f.teachGate(t.index, weight)
		}
	case f.options.unlabelled && !t.rows.Numeric:
		t.learnUnlabelled(f.row.X[0])
	}
	if moved := t.monitor.Observe(f.raw, labelled); moved >= 0 {
		t.Note(event.Event{Kind: event.Shift, Subject: f.features.List[moved].Input}, 0)
	}
	t.measure()
	f.keepToBudget()
	f.regrow()
}

// exchange lets a task that has just learned a row trade trees with another.
func (f *forest) exchange(t *task) {
	if !f.options.transfer {
		return
	}
	if t.rows.Count > 1 {
		t.borrowed.Remember()
	}
	f.partners = f.partners[:0]
	for _, other := range f.tasks {
		if other != t && other.ready() {
			f.partners = append(f.partners, other)
		}
	}
	if len(f.partners) == 0 {
		return
	}
	other := f.partners[t.random.IntN(len(f.partners))]
	if transfer.Exchange(t.partner(), other.partner(), len(f.partners)) {
		other.measure()
	}
}

func (f *forest) teachGate(index int, weight float64) {
	if f.gate == nil {
		f.gate = f.newTask(0, gateRole)
	}
	f.side.set(f.raw, nil)
	f.gate.voteAndLearn(&f.side, float64(index), weight)
}
