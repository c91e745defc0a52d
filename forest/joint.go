package forest

import (
	"slices"
	"unsafe"

	"example.com/accrete"
	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/inherit"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/transfer"
	"example.com/accrete/internal/codec"
)

// The joint task learns the rows of all the named tasks, with the task as one more feature. Each
// of those blends its answer with the joint one, as far as that has done well on its rows.
//
// A task whose rows have stopped cannot see what later ones do to the joint answers. So while the
// usual tasks are away, another teaches the joint task only if its answers suit that one too. And
// a few rows of a task that comes in a run are kept back as probes, to judge later answers by.
type joint struct {
	*task
	features feature.Set

	members []*member // by task
	priors  [horizons]transfer.Prior
	last    int     // the task of the latest row,
	run     int64   // and how many it has had in succession
	usual   float64 // how far the latest rows were of tasks that were due
	late    bool    // labels come late, so that only far answers can be judged

	version   int64   // changes with the answers; not saved
	row, side scoring // scratch memory for learning
	frozen    task    // likewise
}

func (j *joint) ready() bool { return j != nil && j.task.ready() }

func (j *joint) member(index int) *member {
	for len(j.members) <= index {
		j.members = append(j.members, new(member))
	}
	return j.members[index]
}

// size returns the bytes that it holds, besides those of its task.
func (j *joint) size() int64 {
	return j.rows.Store.Size() + int64(unsafe.Sizeof(j.priors)) + int64(len(j.members))*memberBytes
}

func (f *forest) blankJoint() *joint {
	f.joint = new(joint)
	f.joint.features.AfterTask(&f.features)
	f.joint.task = f.blankTask(0, jointRole)
	return f.joint
}

// startJoint makes the joint task from whatever rows the others store.
func (f *forest) startJoint() {
	j := f.blankJoint()
	j.random = f.seeds.Fork()
	var from parentage
	for _, t := range f.tasks {
		if t.ready() {
			from.add(t, &site{translate: func(x []float32) []float32 {
				return f.withTask(nil, t.index, x)
			}}, nil)
			m := j.member(t.index)
			m.taught, m.latest = t.rows.Count, f.rowsSeen
		}
	}
	if s := inherit.Sample(&j.rows, from.parents, feature.AllGroups); s != nil {
		j.refit(s, from.tasks)
		f.learnHeldOut(j.task, s, from.tasks)
	}
	for _, m := range j.members {
		m.seen = j.rows.Count
	}
	j.measure()
}

// inherit takes what the sites' tasks knew of their joint answers.
func (j *joint) inherit(sites []site) {
	for _, s := range sites {
		for h := 0; h < horizons && s.joint != nil; h++ {
			j.priors[h].Absorb(&s.joint.priors[h])
			for index, theirs := range s.joint.members {
				record := theirs.records[h]
				record.Fade(s.joint.freshness(theirs))
				j.member(inherit.Renumber(s.taskIndex, index)).records[h].Absorb(&record)
			}
		}
	}
}

// withTask returns a row of a task as the joint task sees it, in the memory of dst.
func (f *forest) withTask(dst []float32, index int, x []float32) []float32 {
	return append(append(dst[:0], float32(index)), f.features.Complete(slices.Clip(x))...)
}

// setJoint makes the block that one row.
func (f *forest) setJoint(s *scoring, index int, x []float32, terms []accrete.Term) {
	s.set(nil, terms)
	s.X[0] = f.withTask(s.X[0], index, x)
}

// setStored makes the block a stored row of t, and returns its label.
func (f *forest) setStored(s *scoring, t *task, at int32) (target, weight float64) {
	row := f.store.At(at)
	f.setJoint(s, t.index, row.X, row.Terms)
	if t.rows.Numeric {
		return row.Value, float64(row.Weight)
	}
	return float64(t.rows.Classes[row.Output]), float64(row.Weight)
}

// prepareJoint gathers the joint task's votes on the row in hand.
func (f *forest) prepareJoint(t *task) {
	if f.joint == nil {
		f.startJoint()
	}
	f.joint.features.AfterTask(&f.features)
	f.joint.member(t.index)
	f.setJoint(&f.joint.row, t.index, f.row.X[0], f.row.Terms[0])
	f.voteJointly(&f.joint.row)
}

func (f *forest) voteJointly(s *scoring) {
	if j := f.joint; j.ready() && j.thinning.passes(f.rowsSeen) {
		j.voteThinly(s)
	} else {
		j.voteToLearn(s, 0)
	}
}

// teachJointly learns a member's row that has been voted on.
func (f *forest) teachJointly(m *member, s *scoring, target, weight float64) {
	j := f.joint
	passed := j.ready() && j.thinning.passes(f.rowsSeen)
	if !passed || !j.learnThinly(s, target, weight) {
		if passed {
			j.voteToLearn(s, 0)
		}
		j.learn(s, target, weight, nil)
		m.taught++
	}
	j.measure()
}

// arrive notes that the row in hand is of this task.
func (j *joint) arrive(index int, row int64) {
	m, due := j.members[index], 0.0
	if j.last != index {
		j.last, j.run, due = index, 0, min(1, float64(m.taught)*float64(row-m.latest)/float64(j.rows.Count+1))
	}
	j.run, j.usual, m.latest = j.run+1, j.usual+(due-j.usual)/usualRows, row
	for h := range m.records {
		m.records[h].Fade(j.freshness(m))
	}
	m.seen = j.rows.Count
}

// watched reports whether the usual tasks are coming in turn, and so would notice any harm.
func (j *joint) watched() bool { return j.run == 1 && j.usual > leastUsual }

// admits reports whether the joint task may now learn a member's rows.
func (j *joint) admits(m *member) bool {
	return j.watched() || m.lead > 0 || j.rows.Count < m.taught+protectedRows
}

// learnJointly judges the joint answers on the labelled row in hand, before t learns that, and then
// learns it too. It returns t's outcome instead if the row is to be kept back.
func (f *forest) learnJointly(t *task, target, weight float64) (own float64, kept bool) {
	j := f.joint
	m := j.members[t.index]
	j.late = len(f.batch.Memo(f.at)) > 0
	j.arrive(t.index, f.rowsSeen)
	switch {
	case !t.ready() && j.ready() && j.rows.Count >= protectedRows: // nothing is known of it yet
		p := f.predictor(accrete.Query{Horizon: accrete.Next})
		defer f.predictors.Put(p)
		return p.outcome(j.task, t, &j.row, target), true
	case t.ready() && j.ready():
		f.judge(t, accrete.Next, &f.row, &j.row, target, weight)
		probe := j.run > leastRun && j.run%probeInterval == 0 && !t.thinned()
		if probe || t.random.IntN(int(min(t.rows.Count, mostJudgedGap*judgedRows))) < judgedRows {
			if own = f.judgeFar(t, target, weight); !t.thinned() && (probe || !j.admits(m)) {
				return own, true
			}
		}
	}
	if j.admits(m) {
		f.teachJointly(m, &j.row, target, weight)
	}
	return 0, false
}

// keepBack makes a probe of the row that t has just learned.
func (f *forest) keepBack(t *task, own float64) {
	m := f.joint.members[t.index]
	f.store.Retain(t.lesson.Slot)
	m.probes, m.own = append(m.probes, t.lesson.Slot), append(m.own, num.Finite(own))
}

// releaseProbes lets go of those that t no longer needs.
func (f *forest) releaseProbes(t *task) {
	j := f.joint
	m := j.members[t.index]
	for len(m.probes) > mostProbes || len(m.probes) > 0 && j.watched() && t.rows.Count > 1 {
		at := m.probes[0]
		m.probes, m.own = slices.Delete(m.probes, 0, 1), slices.Delete(m.own, 0, 1)
		if j.admits(m) {
			target, weight := f.setStored(&j.side, t, at)
			f.voteJointly(&j.side)
			f.teachJointly(m, &j.side, target, weight)
		}
		f.store.Release(at)
	}
	m.seen = j.rows.Count
}

func (f *forest) codeJoint(c *codec.Coder) {
	present := f.joint != nil
	if c.Bool(&present); !present || c.Failed() {
		return
	}
	if f.joint == nil {
		f.blankJoint()
	}
	j := f.joint
	j.rows.Store.Code(c, stateVersion)
	f.codeTask(c, stateVersion, &j.task, 0, jointRole)
	for h := range j.priors {
		j.priors[h].Code(c)
	}
	c.Int(&j.last)
	c.Count(&j.run)
	c.Finite(&j.usual)
	c.Bool(&j.late)
	index := 0
	codec.Slice(c, &j.members, func(place **member) {
		outputs := 0
		if t := f.task(index); t != nil {
			outputs = t.rows.Outputs()
		}
		index++
		codec.Pointer(c, place, func(m *member) { m.code(c, f.store, outputs) })
	})
	if c.Check(len(j.members) <= len(f.tasks), "number of tasks"); c.Decoded() {
		j.rows.Store.Sweep(c)
	}
}

func (m *member) code(c *codec.Coder, store *rows.Store, outputs int) {
	for h := range m.records {
		m.records[h].Code(c)
	}
	c.Count(&m.seen)
	c.Count(&m.taught)
	c.Count(&m.latest)
	c.Finite((*float64)(&m.lead))
	store.CodeRefs(c, &m.probes, outputs)
	c.Check(len(m.probes) <= mostProbes+1, "number of probes")
	c.Vector(&m.own, len(m.probes), -num.Largest, num.Largest)
}
