// Package transfer lets a task borrow from the others: trees that divide the inputs as
// a lender's do, but count the borrower's labels (Vogelstein et al., arXiv:2004.12908).
// Lenders are never changed. It also weighs a task's answers against those of a joint task.
package transfer

import (
	"example.com/accrete/forest/internal/concept"
	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/tree"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/codec"
)

const (
	// Trees is the most that a task borrows: fewer than it has of its own, as they are
	// fitted to other labels.
	Trees = 16

	countedRows  = 2048 // past this many rows a task has little need of others' trees
	trialRows    = 128  // on which their share is chosen
	largestShare = 0.8  // since the choice is fitted to few rows

	// A task that is not learning renews its borrowed trees no faster than in this share
	// of its recent rows, which bounds the cost of lending.
	leastTurnover = 0.25
)

// An Expert casts no vote of its own. It moves the pooled vote towards that of the
// borrowed trees, as far as would have done best.
type Expert struct {
	env      *cohort.Env
	rows     *rows.Memory
	lifetime *cohort.Lifetime
	concepts *concept.Expert

	borrowed
	lenders []int32 // by tree
	credit  float64 // towards the next tree

	// The task's own votes on its latest rows, from before it learned them.
	trial [][]float64

	// Squared errors on those rows: by its own trees, with the trees borrowed by its
	// last row, and with those borrowed since.
	own, then, all float64

	// Scratch memory for learning.
	ownVote, mean []float64
	ends          []int32
	builder       tree.Builder
	updater       tree.Updater
}

// borrowed is what the expert votes with, live or frozen.
type borrowed struct {
	of    *Expert
	trees tree.Ensemble
	share float64 // of the pooled vote
}

// New returns the expert. It must sit after concepts.
func New(env *cohort.Env, lifetime *cohort.Lifetime, concepts *concept.Expert) *Expert {
	e := &Expert{env: env, rows: env.Rows, lifetime: lifetime, concepts: concepts}
	e.of, e.updater.Rows = e, env.Rows
	return e
}

// Name implements [expert.Expert].
func (e *Expert) Name() string { return "borrowed" }

// Votes implements [expert.Expert].
func (e *Expert) Votes() []vote.Spec { return nil }

// FarVotes implements [expert.Freezer].
func (e *Expert) FarVotes() []vote.Spec { return nil }

// Vote implements [expert.Expert].
func (e *Expert) Vote(b *expert.Block, _ vote.Block) {
	pooled := e.concepts.Pooled(b)
	if b.Learning {
		e.ownVote = append(e.ownVote[:0], pooled.At(0).Cells...)
	}
	e.amend(b, pooled)
}

func (t *borrowed) VoteFar(b *expert.Block, _ vote.Block) { t.amend(b, t.of.concepts.Pooled(b)) }

type scratch struct{ leaves vote.Block }

func (t *borrowed) amend(b *expert.Block, pooled vote.Block) {
	if t.share == 0 || len(t.trees) == 0 {
		return
	}
	leaves := &expert.Scratch[scratch](b).leaves
	leaves.Resize(len(b.X), 1, pooled.Outputs())
	cohort.VoteFar(b, *leaves, t.trees, nil)
	for i := range b.X {
		own := pooled.At(i).Cells
		num.Mix(own, own, leaves.At(i).Cells, t.share)
	}
}

// Learn implements [expert.Expert].
func (e *Expert) Learn(l *expert.Lesson) {
	if len(e.trees) > 0 {
		row := tree.RowAt(e.rows, l.Slot)
		e.ends = num.Zeroed(e.ends, len(e.trees))
		e.trees.Resume(row.X, e.ends)
		e.updater.AddToEach(e.trees, e.ends, &row)
	}
}

// Refit does nothing, as the task borrows afresh while it learns.
func (e *Expert) Refit() {}

// Size implements [expert.Expert].
func (e *Expert) Size() int64 { return e.trees.Size() + int64(len(e.trial)*(24+8*e.rows.Outputs())) }

// Shrink implements [expert.Expert].
func (e *Expert) Shrink(before rows.Counts) {
	if len(e.rows.Sample.Slots) < before.Sample {
		e.trees, e.lenders, e.trial = nil, nil, nil
	}
}

// Code implements [expert.Expert].
func (e *Expert) Code(c *codec.Coder) {
	e.trees.Code(c, e.rows)
	c.Int32s(&e.lenders)
	c.Check(len(e.lenders) == len(e.trees), "lenders")
	codec.Slice(c, &e.trial, c.Finites)
	c.Finite(&e.credit, &e.share, &e.own, &e.then, &e.all)
}

// NewCopy implements [expert.Freezer].
func (e *Expert) NewCopy() expert.Copy { return &borrowed{of: e} }

func (t *borrowed) Update() {
	t.trees, t.share = t.of.env.Workspace.Copy(t.trees, t.of.trees), t.of.share
}

func (t *borrowed) Size() int64 { return t.trees.Size() }

func (t *borrowed) Code(c *codec.Coder) {
	t.trees.Code(c, t.of.rows)
	c.Finite(&t.share)
}

// Gains returns the borrowed trees' share, and the factors by which they lower the
// squared error: those borrowed by the task's last row, and those borrowed since.
func (e *Expert) Gains() (share, forward, backward float64) {
	forward, backward = 1, 1
	if e.then > 0 {
		forward = e.own / e.then
	}
	if e.all > 0 {
		backward = e.own / e.all / forward
	}
	return e.share, forward, backward
}
