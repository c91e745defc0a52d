package cohort

import (
	"fmt"

	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/tree"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/codec"
)

// Windows is the expert whose cohorts are each built from so many of the latest rows.
// The last and longest also votes on rows far ahead.
type Windows struct {
	Cohorts  []*Cohort
	lifetime *Lifetime
}

// NewWindows returns the expert, without trees.
func NewWindows(lifetime *Lifetime, plans []Plan) *Windows {
	e := &Windows{lifetime: lifetime}
	for _, plan := range plans {
		c := New(lifetime.env, plan)
		c.rest, c.sheds = &c.env.Rest.Windows, true
		e.Cohorts = append(e.Cohorts, c)
	}
	return e
}

// Name implements [expert.Expert].
func (e *Windows) Name() string { return "windows" }

func windowSpecs(c *Cohort, votes int) []vote.Spec {
	specs := Specs(fmt.Sprint("window ", c.Plan.Rows), votes)
	for i := range specs {
		specs[i].Basis = vote.Windows
	}
	return specs
}

func (e *Windows) longest() *Cohort { return e.Cohorts[len(e.Cohorts)-1] }

// Votes implements [expert.Expert].
func (e *Windows) Votes() (specs []vote.Spec) {
	for _, c := range e.Cohorts {
		specs = append(specs, windowSpecs(c, tree.Votes)...)
	}
	return specs
}

// FarVotes implements [expert.Freezer].
func (e *Windows) FarVotes() []vote.Spec { return windowSpecs(e.longest(), FarVotes) }

// Vote implements [expert.Expert].
func (e *Windows) Vote(b *expert.Block, out vote.Block) { Vote(b, out, e.Cohorts...) }

// VoteFar implements [expert.Freezer].
func (e *Windows) VoteFar(b *expert.Block, out vote.Block) { VoteFar(b, out, e.longest().Trees, nil) }

// NewCopy implements [expert.Freezer].
func (e *Windows) NewCopy() expert.Copy {
	return &frozen{of: e.longest(), vote: func(b *expert.Block, out vote.Block, trees tree.Ensemble) {
		VoteFar(b, out, trees, e.longest())
	}}
}

func (c *Cohort) window() rows.Source { return c.env.Rows.Window(c.Plan.Rows) }

// Learn implements [expert.Expert].
func (e *Windows) Learn(l *expert.Lesson) {
	for _, c := range e.Cohorts {
		c.Learn(l.Slot)
		c.Age(c.window(), 1)
	}
}

// Refit starts from what the lifetime trees know of the features.
func (e *Windows) Refit() {
	for _, c := range e.Cohorts {
		c.Record.Absorb(&e.lifetime.Record)
		c.Fill(c.window())
	}
}

// Size implements [expert.Expert].
func (e *Windows) Size() (size int64) {
	for _, c := range e.Cohorts {
		size += c.Size()
	}
	return size
}

// Shrink implements [expert.Expert].
func (e *Windows) Shrink(before rows.Counts) {
	for _, c := range e.Cohorts {
		from := c.window()
		c.Shrink(from, len(from.Slots) < min(before.Recent, c.Plan.Rows))
	}
}

// Code implements [expert.Expert].
func (e *Windows) Code(c *codec.Coder) {
	for _, window := range e.Cohorts {
		window.Code(c)
	}
}
