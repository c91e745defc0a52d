package cohort

import (
	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/tree"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/codec"
)

// Lifetime is the expert whose trees are built from a sample of the whole stream.
type Lifetime struct {
	*Cohort
	surprises int // in succession, or alarm
}

// NewLifetime returns the expert, without trees.
func NewLifetime(env *Env, plan Plan) *Lifetime {
	c := New(env, plan)
	c.sheds = true
	return &Lifetime{Cohort: c}
}

// Name implements [expert.Expert].
func (e *Lifetime) Name() string { return "lifetime" }

// Votes implements [expert.Expert].
func (e *Lifetime) Votes() []vote.Spec { return Specs(e.Name(), tree.Votes) }

// FarVotes implements [expert.Freezer].
func (e *Lifetime) FarVotes() []vote.Spec { return Specs(e.Name(), FarVotes) }

// Vote implements [expert.Expert].
func (e *Lifetime) Vote(b *expert.Block, out vote.Block) {
	e.noteDisagreement(b, out, e.Trees, Vote(b, out, e.Cohort))
}

// VoteFar implements [expert.Freezer].
func (e *Lifetime) VoteFar(b *expert.Block, out vote.Block) { e.voteFar(b, out, e.Trees) }

func (e *Lifetime) voteFar(b *expert.Block, out vote.Block, trees tree.Ensemble) {
	e.noteDisagreement(b, out, trees, VoteFar(b, out, trees, e.Cohort))
}

func (e *Lifetime) noteDisagreement(b *expert.Block, out vote.Block, trees tree.Ensemble, ends tree.Ends) {
	for i := 0; i < len(b.X) && e.env.Rows.Numeric; i++ {
		b.Disagreement[i] = trees.Disagreement(ends, i, out.At(i).Vote(tree.LeafVote)[0])
	}
}

// NewCopy implements [expert.Freezer].
func (e *Lifetime) NewCopy() expert.Copy { return &frozen{of: e.Cohort, vote: e.voteFar} }

func (e *Lifetime) source() rows.Source { return e.env.Rows.Source(&e.env.Rows.Sample) }

// Learn implements [expert.Expert].
func (e *Lifetime) Learn(l *expert.Lesson) {
	if l.Block != nil {
		e.countSurprise(l)
	}
	e.Cohort.Learn(l.Slot)
	e.Age(e.source(), 1)
	over := e.env.Rows.Count%RoundRows == 0
	if over || e.surprises == alarm {
		e.EndRound()
	}
	if over {
		e.surprises = 0
	}
}

// countSurprise counts the rows of one class that the trees thought unlikely.
func (e *Lifetime) countSurprise(l *expert.Lesson) {
	switch m := e.env.Rows; {
	case e.surprises == alarm:
	case m.Numeric || l.VotesOf(e).Vote(tree.LeafVote)[l.Label.Output] > surprising:
		e.surprises = 0
	case l.Label.Output != m.Label(m.Recent.Latest(2)[0]).Output:
		e.surprises = 1
	default:
		e.surprises++
	}
}

// RowsAhead returns on how many of the available rows, from this numbered one, it is
// worth voting in advance.
func (e *Lifetime) RowsAhead(row int64, available int) int {
	m := e.env.Rows
	n := min(available, RoundRows-int(m.Count%RoundRows))
	if n < leastRowsAhead || e.surprises == alarm || !e.large() || e.cache.has(row, m.Outputs()) {
		return 0
	}
	return n
}

// LearnUnlabelled implements [expert.UnlabelledLearner].
func (e *Lifetime) LearnUnlabelled(worth float64) { e.Age(e.source(), worth) }

// Refit implements [expert.Expert].
func (e *Lifetime) Refit() { e.Fill(e.source()) }

// Shrink implements [expert.Expert].
func (e *Lifetime) Shrink(before rows.Counts) {
	from := e.source()
	e.Cohort.Shrink(from, len(from.Slots) < before.Sample)
}

// Code implements [expert.Expert].
func (e *Lifetime) Code(c *codec.Coder) {
	c.Index(&e.surprises, 0, alarm+1)
	e.Cohort.Code(c)
}
