// Package spread is the expert that spreads a few labels over a graph of many unlabelled
// rows (Zhou et al. 2004). So few labels cannot teach a combiner what it is worth. It therefore
// casts no vote, and takes a share of the answer that it sets by cross-validation.
package spread

import (
	"math"
	"slices"

	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/codec"
)

// An Expert does nothing unless its task has classes, and far fewer labels than unlabelled rows.
type Expert struct {
	env  *cohort.Env
	rows *rows.Memory

	model              *model // nil unless it has a share
	labels, unlabelled int64  // that had come at the last fit

	skill     float64 // in cross-validation
	validated contest // against trees, in the same
	streamed  contest // against the task's answers, on labels as they came
}

// New returns the expert.
func New(env *cohort.Env) *Expert { return &Expert{env: env, rows: env.Rows} }

// Name implements [expert.Expert].
func (e *Expert) Name() string { return "label spreading" }

// Votes implements [expert.Expert].
func (e *Expert) Votes() []vote.Spec { return nil }

// Vote implements [expert.Expert].
func (e *Expert) Vote(*expert.Block, vote.Block) {}

// Fitted reports whether it has an answer to give.
func (e *Expert) Fitted() bool { return e.model != nil }

// Share returns its part in the task's answers.
func (e *Expert) Share() float64 {
	if e.model == nil {
		return 0
	}
	return e.merit()
}

func (e *Expert) merit() float64 {
	lead := contest{e.validated.wins + e.streamed.wins, e.validated.losses + e.streamed.losses}.lead()
	return greatestShare * num.Ramp(e.skill, leastSkill, clearSkill) * num.Ramp(lead, leastLead, clearLead)
}

// Answer returns a fitted expert's probabilities for a row of b. They leave out a class that is
// being admitted.
func (e *Expert) Answer(b *expert.Block, row int) []float64 {
	return e.model.answer(expert.Scratch[scratch](b), b.X[row])
}

// Blend moves the answer for a row of b towards the expert's own.
func (e *Expert) Blend(answer []float64, b *expert.Block, row int) {
	if share := e.Share(); share > 0 {
		num.Scale(answer, 1-share)
		num.AddScaled(answer, share, e.Answer(b, row))
	}
}

// Judge compares a fitted expert with the task's answer for a labelled row, before that is learned.
func (e *Expert) Judge(answer []float64, l *expert.Lesson) {
	if l.Label.Output < e.model.mass.Rows {
		own := e.Answer(l.Block, 0)
		e.streamed.add(num.Greatest(own) == l.Label.Output, num.Greatest(answer) == l.Label.Output)
	}
}

// Learn implements [expert.Expert].
func (e *Expert) Learn(l *expert.Lesson) {
	if e.due() {
		e.Refit()
	} else if e.model != nil {
		e.model.add(l.X, &l.Label)
	}
}

// LearnUnlabelled implements [expert.UnlabelledLearner].
func (e *Expert) LearnUnlabelled(float64) {
	if e.due() {
		e.Refit()
	}
}

// due reports whether the labels or the unlabelled rows have grown enough for another fit.
func (e *Expert) due() bool {
	pool, pace := &e.rows.Unlabelled, growth
	if e.unlabelled > int64(len(pool.Slots)) { // a full sample changes little
		pace = slowGrowth
	}
	return len(pool.Slots) >= leastUnlabelled &&
		(float64(e.rows.Count) >= growth*float64(e.labels) || float64(pool.Offered) >= pace*float64(e.unlabelled))
}

// applies reports whether the task is one that a graph can help. Distances say little of words.
func (e *Expert) applies() bool {
	m := e.rows
	labels := len(m.Sample.Slots)
	return m.Outputs() > 1 && labels >= leastLabels &&
		len(m.Unlabelled.Slots) >= max(leastUnlabelled, unlabelledPerLabel*labels) &&
		!slices.ContainsFunc(m.Features(), func(f feature.Feature) bool { return f.Sparse })
}

// Refit implements [expert.Expert].
func (e *Expert) Refit() {
	m := e.rows
	e.model, e.labels, e.unlabelled = nil, m.Count, m.Unlabelled.Offered
	if !e.applies() {
		return
	}
	// The other experts are to draw what they would have, so that a share of 0 changes nothing.
	defer func(was num.Random) { *m.Random = was }(*m.Random)
	e.streamed = contest{e.streamed.wins / 2, e.streamed.losses / 2} // those were of a poorer fit
	s := newSample(m)
	if len(s.axes) == 0 {
		return
	}
	if e.skill, e.validated = e.validate(s); e.merit() > 0 {
		e.model = s.fit()
	}
}

// Size implements [expert.Expert].
func (e *Expert) Size() int64 { return e.model.size() }

// Shrink drops the model. The next is fitted to the rows that are left.
func (e *Expert) Shrink(rows.Counts) { e.model, e.labels = nil, 0 }

// Code implements [expert.Expert].
func (e *Expert) Code(c *codec.Coder) {
	c.Count(&e.labels)
	c.Count(&e.unlabelled)
	c.Finite(&e.skill)
	for _, count := range []*int{&e.validated.wins, &e.validated.losses, &e.streamed.wins, &e.streamed.losses} {
		c.Index(count, 0, math.MaxInt32)
	}
	codec.Optional(c, &e.model, func(m *model) { m.code(c, e.rows) })
}
