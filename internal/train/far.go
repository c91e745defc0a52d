package train

import (
	"slices"

	"example.com/accrete/internal/answer"
	"example.com/accrete/learner"
)

// askFar invites the learner to answer some rows of b at the far horizon as it learns them.
func (t *Trainer) askFar(b *learner.Batch) {
	s := &t.far
	s.Level, s.Answers = t.Level, t.farAnswers.Reset(t.Learner, t.Goal, t.Schema.Classes(), b.Len())
	s.Chances = slices.Grow(s.Chances[:0], b.Len())[:b.Len()]
	s.Ages = slices.Grow(s.Ages[:0], b.Len())[:b.Len()]
	clear(s.Chances)
	clear(s.Ages)
	b.SampleFar(s)
}

// scoreFar scores any answer to row i of b, which is the stream's row-th.
func (t *Trainer) scoreFar(b *learner.Batch, i int, row int64) {
	if chance := t.far.Chances[i]; chance > 0 && t.Clock.predates(t.far.Ages[i]) {
		t.Scores.ScoreFar(row, answer.Outcome(t.far.Answers, i, b.Label(i), b.Weight(i)/chance))
	}
}

// predates reports whether a state of the learner from so many labels ago surely lacked those that were
// unknown at the time of the row being learned. Under a delay, the usual scores say what to expect.
func (c *Clock) predates(age int64) bool {
	return c == nil || !c.Delayed && c.beside < mostBeside && age >= int64(c.beside)
}
