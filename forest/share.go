package forest

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"example.com/accrete"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/transfer"
)

// A member is what one task knows of the joint answers, from which their share in its own comes.
type member struct {
	records [horizons]transfer.Record
	lead    transfer.Lead

	latest int64 // its last row, among all the forest's
	seen   int64 // the rows that the joint task had then
	taught int64 // how many of its own that has learned

	probes []int32   // in the forest's store
	own    []float64 // the task's outcome on each
	probed [horizons]atomic.Pointer[probedShare]
}

const memberBytes = int64(unsafe.Sizeof(member{}))

// A probedShare lasts until the joint task learns again.
type probedShare struct {
	version int64
	share   float64
}

const horizons = 2

func horizonIndex(h accrete.Horizon) int { return int(num.Bit(h == accrete.Far)) }

// freshness falls from 1 as the joint task outgrows what a member last saw of it.
func (j *joint) freshness(m *member) float64 {
	share := float64(m.seen+1) / float64(max(j.rows.Count, m.seen)+1)
	return share * share
}

// rate returns the share of the rows that an output has had.
func (j *joint) rate(output int) float64 {
	if sample := &j.rows.Sample; output >= 0 && output < len(sample.Classes) {
		return float64(sample.Classes[output].Offered) / float64(sample.Offered)
	}
	return 0
}

// classRate returns the share of all tasks' rows that a class has had.
func (f *forest) classRate(class int32) float64 {
	var rows, all int64
	for _, t := range f.tasks {
		if !t.ready() {
			continue
		}
		sample := &t.rows.Sample
		if output := slices.Index(t.rows.Classes, class); output >= 0 && output < len(sample.Classes) {
			rows += sample.Classes[output].Offered
		}
		all += sample.Offered
	}
	return float64(rows) / float64(max(all, 1))
}

// confine takes from a joint answer the classes that t would have met by now, if it had them.
// It reports whether anything is left.
func (f *forest) confine(answer []float64, t *task) bool {
	if t.rows.Numeric {
		return true
	}
	for output, class := range f.joint.rows.Classes {
		if t.rows.Knows(class) {
			continue
		}
		due := float64(t.rows.Count) * f.joint.rate(output)
		if due < manyDue { // the joint task sees few of the rows of a task that conflicts
			due = max(due, float64(t.rows.Count)*f.classRate(class))
		}
		answer[output] *= num.Ramp(due, manyDue, fewDue)
	}
	left := num.Sum(answer)
	num.Scale(answer, 1/max(left, num.Tiny))
	return left > num.Tiny
}

// outcome returns the voter's error on a row of t, or its probability of the row's class.
func (p *predictor) outcome(voter, t *task, s *scoring, target float64) float64 {
	if p.settle(voter, s, 0); t.rows.Numeric {
		return p.answer[0] - target
	}
	output := slices.Index(voter.rows.Classes, int32(target))
	if output < 0 || voter != t && !p.forest.confine(p.answer, t) {
		return 0
	}
	return p.answer[output]
}

// judge scores t's votes and the joint ones on a row that neither has learned.
func (f *forest) judge(t *task, horizon accrete.Horizon, own, all *scoring, target, weight float64) transfer.Outcome {
	j, p, h := f.joint, f.predictor(accrete.Query{Horizon: horizon}), horizonIndex(horizon)
	defer f.predictors.Put(p)
	m := j.members[t.index]
	o := transfer.Outcome{Own: p.outcome(t, t, own, target), Joint: p.outcome(j.task, t, all, target), Weight: weight}
	m.records[h].Age(t.rows.Count)
	if losses := m.records[h].Add(o, t.rows.Numeric); j.admits(m) {
		j.priors[h].Add(t.rows.Count, losses, weight)
	}
	return o
}

// judgeFar judges the far answers on the row in hand, and returns t's own outcome.
func (f *forest) judgeFar(t *task, target, weight float64) float64 {
	j := f.joint
	f.side.set(f.row.X[0], f.row.Terms[0])
	j.side.set(j.row.X[0], j.row.Terms[0])
	t.vote(&f.side, accrete.Far)
	j.vote(&j.side, accrete.Far)
	o := f.judge(t, accrete.Far, &f.side, &j.side, target, weight)
	if lead := &j.members[t.index].lead; t.rows.Numeric {
		lead.AddNumber(o, t.rows.Count)
	} else {
		lead.AddClass(o, j.rate(slices.Index(j.rows.Classes, int32(target))))
	}
	return o.Own
}

// jointShare returns that of the joint task in t's answers.
func (f *forest) jointShare(t *task, horizon accrete.Horizon) float64 {
	j := f.joint
	if !j.ready() || t.index >= len(j.members) {
		return 0
	}
	others := num.Ramp(1-float64(j.members[t.index].taught)/float64(j.rows.Count), 0, enoughOthers)
	if others == 0 {
		return 0
	}
	return others * f.provenShare(t, horizon)
}

func (f *forest) provenShare(t *task, horizon accrete.Horizon) float64 {
	j := f.joint
	m, h := j.members[t.index], horizonIndex(horizon)
	record := m.records[h]
	if record.Empty() && t.rows.Count > leastRun { // it was learned before there was a joint task
		return 0
	}
	record.Fade(j.freshness(m))
	overdue := float64(j.rows.Count-m.seen)*float64(t.rows.Count) > overdueRows*float64(j.rows.Count)
	if j.last == t.index || len(m.probes) == 0 && !overdue {
		return j.priors[h].Share(t.rows.Count, record.Losses)
	}
	known := m.probed[h].Load()
	if known == nil || known.version != j.version {
		known = &probedShare{j.version, f.probeShare(t, horizon, record)}
		m.probed[h].Store(known)
	}
	return known.share
}

// probeShare judges the present joint answers on the probes of a task that has been away. If it
// has few, it can still see gross harm on rows that the joint task has learned.
func (f *forest) probeShare(t *task, horizon accrete.Horizon, record transfer.Record) float64 {
	j, p, h := f.joint, f.predictor(accrete.Query{Horizon: horizon}), horizonIndex(horizon)
	defer f.predictors.Put(p)
	m := j.members[t.index]
	try := func(r *transfer.Record, at int32, own float64) {
		target, weight := f.setStored(&p.scoring, t, at)
		j.vote(&p.scoring, horizon)
		r.Add(transfer.Outcome{Own: own, Joint: p.outcome(j.task, t, &p.scoring, target), Weight: weight}, t.rows.Numeric)
	}
	if len(m.probes) < fewProbes {
		var learned transfer.Record
		for _, at := range t.rows.Recent.Latest(checkedRows) {
			try(&learned, at, 0)
		}
		if m.records[h].Refutes(&learned, t.rows.Numeric) {
			return 0
		}
	}
	for i, at := range m.probes {
		try(&record, at, m.own[i])
	}
	return j.priors[h].Share(t.rows.Count, record.Losses)
}

// askJoint adds the joint task's part of an answer for t, and returns the weight that is left.
func (p *predictor) askJoint(t *task, x []float32, terms []accrete.Term, weight float64) float64 {
	f, asked := p.forest, p.query.Horizon
	if !f.joint.ready() {
		return weight
	}
	defer func() { p.query.Horizon = asked }()
	if f.joint.late {
		p.query.Horizon = accrete.Far
	}
	share := f.jointShare(t, p.query.Horizon)
	if share < leastTaskShare {
		return weight
	}
	s := &f.joint.row
	if !p.prepared || f.joint.late || f.joint.thinned() {
		s = &p.joint
		f.setJoint(s, t.index, x, terms)
		f.joint.vote(s, p.query.Horizon)
	}
	return weight - p.addJoint(f.joint.task, t, s, weight*share)
}

// addJoint adds the answer from the votes in s, and returns the weight that it took.
func (p *predictor) addJoint(voter, t *task, s *scoring, weight float64) float64 {
	c, disagreement := p.settle(voter, s, 0)
	if !p.forest.confine(p.answer, t) {
		return 0
	}
	p.mix(voter, c, s.X[0], disagreement, weight)
	return weight
}
