package forest

import (
	"math"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
)

func (f *forest) Predict(b *accrete.Batch, q accrete.Query, out *accrete.Prediction) {
	f.PredictWithMemos(b, q, out, nil)
}

func (f *forest) PredictWithMemos(b *accrete.Batch, q accrete.Query, out *accrete.Prediction, memos [][]float32) {
	if b.Len() <= scoutedRows {
		f.predictBlock(b, 0, q, out, memos)
		return
	}
	linalg.Parallel((b.Len()+scoutedRows-1)/scoutedRows, func(block int) { f.predictBlock(b, block*scoutedRows, q, out, memos) })
}

func (f *forest) predictBlock(b *accrete.Batch, from int, q accrete.Query, out *accrete.Prediction, memos [][]float32) {
	c := f.consultation(q)
	defer f.consultations.Put(c)
	rows := c.scout.encode(&f.features, b, from, min(scoutedRows, b.Len()-from))
	scouted := len(rows) >= leastScoutedRows && f.plain(b)
	if scouted {
		c.scout.route(c.electorate(f.task(0)))
	}
	for row, x := range rows {
		if scouted {
			c.poll.tour.known = c.scout.endsOf(row)
		}
		i := from + row
		c.x = append(c.x[:0], x...)
		c.ask(b.Task(i), probabilities(out, i))
		c.write(out, i)
		if t := f.task(b.Task(i)); memos != nil && t.ready() && c.polled == t {
			memos[i] = c.poll.appendMemo(memos[i], t.numeric)
		}
	}
	c.poll.tour.known = nil
}

// plain reports whether the first task alone answers for every row, as it came.
func (f *forest) plain(b *accrete.Batch) bool {
	return len(b.Schema().Tasks()) == 0 && !f.adapt && f.task(0).ready() && len(f.task(0).specialists) == 0
}

// electorate returns a tour of the trees that a task's poll will descend.
func (c *consultation) electorate(t *task) *tour {
	p := &c.poll
	if c.query.Horizon == accrete.Far {
		t.panel().join(&p.tour)
		return &p.tour
	}
	p.voters = t.voters(p.voters)
	for _, v := range p.voters {
		p.tour.add(v.voting)
	}
	return &p.tour
}

func probabilities(out *accrete.Prediction, i int) []float64 {
	if out.Probabilities == nil {
		return nil
	}
	return out.Probabilities[i]
}

// A consultation answers for one row at a time. Usually one task does, but a row
// that names no task, or lacks a modality, gets a mixture of answers.
type consultation struct {
	*forest
	query  accrete.Query
	x      []float32
	poll   poll
	scout  scout
	polled *task // whose votes poll holds
	verdict

	aligned []float32
	shares  []float64 // by task
}

// A verdict sums weighted answers.
type verdict struct {
	weight        float64
	probabilities []float64 // by the schema's class

	origin, mean, between float64 // the answers' mean and square, about the first of them
	variance, reach       float64 // their mean squared standard deviation and half interval
}

func (f *forest) consultation(q accrete.Query) *consultation {
	c, ok := f.consultations.Get().(*consultation)
	if !ok {
		c = &consultation{forest: f}
	}
	c.query = q
	return c
}

// ask gathers the verdict on c.x, adding any probabilities to those given.
func (c *consultation) ask(task int, probabilities []float64) {
	c.verdict, c.polled = verdict{probabilities: probabilities}, nil
	if task >= 0 || !c.gate.ready() {
		c.consult(c.task(task), 1)
		return
	}
	c.shares = zeroed(c.shares, len(c.tasks))
	c.probabilities = c.shares
	c.hear(c.gate, c.x, 1)
	c.verdict = verdict{probabilities: probabilities}
	// Unlikely tasks are not worth a poll.
	least := c.shares[greatest(c.shares)] / 100
	for task, share := range c.shares {
		if share >= least {
			c.consult(c.tasks[task], share)
		}
	}
}

// consult adds a task's answer to the verdict.
func (c *consultation) consult(t *task, weight float64) {
	if !t.ready() {
		return
	}
	c.aligned = append(c.aligned[:0], c.x...)
	t.watch.align(c.aligned)
	own, specialists := t.practice(&c.poll, c.aligned)
	if specialists == 0 {
		c.hear(t, c.aligned, weight)
		return
	}
	for group, s := range t.specialists {
		if s.ready() && c.poll.present[group] {
			c.poll.x = t.features.isolate(c.poll.x, c.aligned, group)
			c.hear(s, c.poll.x, weight*float64(s.sequence.rows)/(own+specialists))
		}
	}
	c.hear(t, c.aligned, weight*own/(own+specialists))
}

func (c *consultation) hear(t *task, x []float32, weight float64) {
	p := &c.poll
	p.x, c.polled = append(p.x[:0], x...), t
	if c.query.Horizon == accrete.Far {
		t.pollFar(p, t.panel())
	} else {
		t.poll(p, false)
		t.decide(p)
	}
	c.add(t, p, c.query, weight)
}

// add calibrates the answer in a poll, and adds it with a weight.
func (v *verdict) add(t *task, p *poll, q accrete.Query, weight float64) {
	d, lifetime := &t.near, t.row(lifetimeRows)
	if q.Horizon == accrete.Far {
		d, lifetime = &t.far, farLifetime
	}
	p.answer = append(p.answer[:0], d.answer(p.votes)...)
	if !t.numeric {
		d.calibration.apply(p.answer)
	}
	if q.Horizon == accrete.Far {
		p.hedge = hedge(p.hedge, p.votes)
		mix(p.answer, p.hedge, p.answer, t.farTrust())
	}
	if t.numeric {
		if v.weight == 0 {
			v.origin = p.answer[0]
		}
		offset, sd, reach := p.answer[0]-v.origin, p.spread*d.residuals.sd(), p.spread*d.residuals.reach(q.Level)
		v.mean, v.between = v.mean+weight*offset, v.between+weight*offset*offset
		v.variance, v.reach = v.variance+weight*sd*sd, v.reach+weight*reach*reach
	} else {
		if t.guard {
			t.sequence.guard(p.answer, p.votes.row(lifetime+leafVote), q.Horizon)
		}
		for output, class := range t.classes {
			v.probabilities[class] += weight * p.answer[output]
		}
	}
	v.weight += weight
}

func (v *verdict) number() float64 { return v.origin + v.mean/v.weight }

// write completes row i of out, if there was any answer.
func (c *consultation) write(out *accrete.Prediction, i int) {
	if c.weight == 0 {
		return
	}
	if c.goal == accrete.Classify {
		scale(c.probabilities, 1/c.weight)
		return
	}
	between := max(c.between/c.weight-(c.mean/c.weight)*(c.mean/c.weight), 0)
	reach := c.reach / c.weight
	if between > 0 {
		z := math.Sqrt2 * math.Erfinv(c.query.Level)
		reach += z * z * between
	}
	mean, least := c.number(), math.Inf(-1)
	if reach = math.Sqrt(reach); c.goal == accrete.Count {
		least = 0
	}
	out.Mean[i], out.Lower[i], out.Upper[i] = max(mean, least), max(mean-reach, least), max(mean+reach, least)
	out.SD[i] = math.Sqrt(c.variance/c.weight + between)
}
