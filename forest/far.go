package forest

import (
	"iter"

	"example.com/accrete"
	"example.com/accrete/forest/internal/combine"
	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/codec"
)

// The combiner of the next row leans on the latest labels. That of the far horizon must
// not. It learns from copies of the experts, frozen for up to a thousand rows, which are
// in just the position of a saved model that is asked about later rows. Its weights are
// then applied to the live experts.
type farHorizon struct {
	combiner *combine.Combiner
	snapshot *snapshot // goes with the copies; nil unless the role answers whole rows

	scored    int   // rows on which each copy is
	age, life int64 // of the frozen copies, in labelled rows
	settled   int64 // labelled rows since the start, or the end of a stable concept

	scoring scoring // scratch memory for learning
}

// Settled returns the labelled rows since the start, or since the last Unsettle.
func (t *task) Settled() int64 { return t.far.settled }

// Unsettle readies the far combiner for a new concept: what it knows of the experts no
// longer holds, and the next copies are short-lived, so that it soon finds out again.
func (t *task) Unsettle() {
	t.far.settled, t.far.life, t.rest = 0, 1, cohort.Rest{}
	t.far.combiner.NewConcept()
}

// ageFrozen follows each labelled row.
func (t *task) ageFrozen() {
	t.far.settled++
	if t.far.age++; t.far.age >= t.far.life || !t.panel.Frozen() {
		t.freeze()
	}
}

func (t *task) freeze() {
	t.panel.Freeze()
	t.far.snapshot = t.takeSnapshot()
	shortest := max(1, min(t.rows.Count/lifeShare, shortestLife))
	t.far.age, t.far.life = 0, min(max(t.far.settled/lifeShare, shortest), longestLife)
}

// countLiveAnswer shows the far combiner what the live experts answer for a labelled row, if it needs that.
func (t *task) countLiveAnswer(live *expert.Block, label *vote.Label) {
	if c, s := t.far.combiner, &t.far.scoring; c.NeedsLiveAnswers() && t.recorded() {
		s.set(live.X[0], live.Terms[0])
		s.Live = live
		t.vote(s, accrete.Far)
		s.Live = nil
		c.CountAnswer(s.decide(c, 0), label)
	}
}

// farAnswers yields the combiner's answer for each of some rows without terms.
func (t *task) farAnswers(rows [][]float32) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		c, s := t.far.combiner, &t.far.scoring
		for _, x := range rows {
			s.set(x, nil)
			t.vote(s, accrete.Far)
			if !yield(c.Answer(s.decide(c, 0))) {
				return
			}
		}
	}
}

// scoreFrozen audits the copies on the labelled row that has been voted on, and teaches the far
// combiner, if its turn has come.
func (t *task) scoreFrozen(live *expert.Block, label *vote.Label) {
	far, s, scored := &t.far, &t.far.scoring, t.far.scored
	if far.settled > practisedRows {
		scored /= practisedShare
	}
	if !t.panel.Frozen() {
		return
	}
	// Evenly spaced rows could fall in step with a cycle of classes.
	draw, audited := t.random.IntN(int(far.life)), int(float64(scored)*t.oversampling(label))
	chance := min(1, float64(audited)/float64(far.life))
	if t.thinned() { // the panel's rows are a sample already
		chance = t.thinning.share()
	} else if draw >= audited {
		return
	}
	s.set(live.X[0], live.Terms[0])
	s.decided, s.Live = 0, live
	t.panel.VoteFrozen(&s.Block, far.combiner.Votes())
	s.Live = nil
	if t.audit(t, s, label, chance); draw >= scored {
		return
	}
	s.decided = 0
	votes := s.decide(far.combiner, 0)
	t.recordError(&t.errors.far, s.X[0], far.combiner.Answer(votes)[0], far.combiner.Spread(s.Disagreement[0]), label)
	far.combiner.Learn(votes, &s.terms, *label)
	if far.settled >= leastBrokenRows && far.combiner.Broken() {
		t.Unsettle()
	}
}

// awake returns the share of a far answer that the combiners may decide. Where many rows
// are of classes that sleep, as in a sorted file, an expert that only follows the present
// classes scores as well as one that tells all apart, so the lifetime trees have the rest.
func (t *task) awake() float64 {
	var asleep float64
	for output, class := range t.rows.Sample.Classes {
		if t.guard.Asleep(output, t.rows.Count, true) {
			asleep += float64(class.Offered) / float64(t.rows.Sample.Offered)
		}
	}
	return num.Ramp(asleep, manyAsleep, fewAsleep)
}

// doubtNewClasses lowers a new class's part of a far answer towards the lifetime trees' vote, which
// keeps to the neighbourhood of its rows.
func (t *task) doubtNewClasses(answer, trees []float64) {
	sample, lowered := &t.rows.Sample, false
	for output, class := range sample.Classes[:min(len(sample.Classes), len(answer))] {
		established := min(establishedRows, establishedShare*float64(sample.Offered))
		if rows := float64(class.Offered); rows < established && answer[output] > trees[output] {
			answer[output] = trees[output] + (answer[output]-trees[output])*max(rows-1, 0)/established
			lowered = true
		}
	}
	if total := num.Sum(answer); lowered && total > 0 {
		num.Scale(answer, 1/total)
	}
}

// codeAges codes what decides when the copies are next frozen.
func (far *farHorizon) codeAges(c *codec.Coder) {
	c.Count(&far.age)
	c.Count(&far.life)
	c.Count(&far.settled)
}
