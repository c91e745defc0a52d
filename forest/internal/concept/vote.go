package concept

import (
	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/tree"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/codec"
)

// The first vote is the pooled one: that of the active concept's trees and the lifetime's
// together. Under a plan with trees, the concept's own follow.
const (
	pooledVote, ownVotes = 0, 1
	dormantVote          = ownVotes + tree.Votes
)

const pooledName = "pooled leaves"

// Votes implements [expert.Expert].
func (e *Expert) Votes() []vote.Spec {
	return e.afterPooled(0, append(cohort.Specs("concept", tree.Votes), vote.Spec{Name: "dormant concept"}))
}

// FarVotes implements [expert.Freezer].
func (e *Expert) FarVotes() []vote.Spec {
	return e.afterPooled(pooledFavour, cohort.Specs("concept", cohort.FarVotes))
}

func (e *Expert) afterPooled(favour float64, own []vote.Spec) []vote.Spec {
	if e.plan.Trees == 0 {
		own = nil
	}
	return append([]vote.Spec{{Name: pooledName, Favour: favour, Basis: vote.Leaves}}, own...)
}

// Pooled returns the pooled votes in a block.
func (e *Expert) Pooled(b *expert.Block) vote.Block { return b.VotesOf(e).Votes(pooledVote, 1) }

// scratch holds the votes of the active concept and then of each dormant one.
type scratch struct{ votes vote.Block }

func (s *scratch) of(concept, row int) vote.Matrix {
	return s.votes.At(row).Votes(concept*tree.Votes, tree.Votes)
}

// Vote implements [expert.Expert].
func (e *Expert) Vote(b *expert.Block, out vote.Block) {
	if e.active == nil {
		e.repeatLifetime(b, out)
		return
	}
	var list [1 + maxDormant]*cohort.Cohort
	cohorts, s := e.AppendCohorts(list[:0]), expert.Scratch[scratch](b)
	s.votes.Resize(len(b.X), len(cohorts)*tree.Votes, out.Outputs())
	cohort.Vote(b, s.votes, cohorts...)
	lifetimes, share, leader := b.VotesOf(e.lifetime), e.pooledShare(), e.leader()
	for i := range b.X {
		all, lifetime := out.At(i), lifetimes.At(i)
		own := all.Votes(ownVotes, tree.Votes)
		if e.grown() {
			copy(own.Cells, s.of(0, i).Cells)
		} else {
			copy(own.Cells, lifetime.Cells)
		}
		num.Mix(all.Vote(pooledVote), lifetime.Vote(tree.LeafVote), own.Vote(tree.LeafVote), share)
		if leader >= 0 {
			meanVote(all.Vote(dormantVote), s.of(1+leader, i))
		} else {
			copy(all.Vote(dormantVote), own.Vote(tree.CellVote))
		}
	}
}

func (e *Expert) repeatLifetime(b *expert.Block, out vote.Block) {
	lifetimes := b.VotesOf(e.lifetime)
	for i := range b.X {
		copy(out.At(i).Vote(pooledVote), lifetimes.At(i).Vote(tree.LeafVote))
	}
}

// meanVote writes the mean of a cohort's leaf and cell votes to dst.
func meanVote(dst []float64, votes vote.Matrix) {
	num.Mix(dst, votes.Vote(tree.LeafVote), votes.Vote(tree.CellVote), 0.5)
}

// leader returns the dormant concept that is doing best against the active one,
// or -1 if none is ahead.
func (e *Expert) leader() int {
	best, lead := -1, 0.0
	for i, d := range e.dormant {
		if d.challenge.lead > lead {
			best, lead = i, d.challenge.lead
		}
	}
	return best
}

// pooledShare returns the active concept's part in the pooled vote. Each tree has a vote,
// even if it rests. But if the inputs shifted by δ when the concept began, the lifetime's part is
// at most n/(n + m + shiftWeight·δ·n·m), for n old and m new rows.
func (e *Expert) pooledShare() float64 {
	if !e.grown() {
		return 0
	}
	a := e.active
	share := float64(len(a.Trees)) / float64(len(a.Trees)+max(len(e.lifetime.Trees), e.lifetime.Affordable()))
	if a.shift == 0 {
		return share
	}
	m := float64(a.sample.Offered)
	n := max(float64(e.rows.Sample.Offered)-m, 1)
	return max(share, 1-n/(n+m+shiftWeight*a.shift*n*m))
}

// A far casts the expert's votes at the far horizon, live or frozen.
type far struct {
	of    *Expert
	trees tree.Ensemble
	share float64 // of the pooled vote

	// maturity discounts a concept that is young because concepts keep changing.
	// It says little of rows far ahead, and defers to the lifetime trees.
	maturity float64
}

func (e *Expert) far() far {
	if !e.grown() {
		return far{of: e}
	}
	age := float64(e.active.sample.Offered+tree.Lag) / float64(min(e.host.Settled()+1, matureRows))
	return far{e, e.active.Trees, e.pooledShare(), min(1, age)}
}

// VoteFar implements [expert.Freezer].
func (e *Expert) VoteFar(b *expert.Block, out vote.Block) {
	live := e.far()
	live.VoteFar(b, out)
}

// NewCopy implements [expert.Freezer].
func (e *Expert) NewCopy() expert.Copy { return &far{of: e} }

func (f *far) VoteFar(b *expert.Block, out vote.Block) {
	if f.of.active == nil {
		f.of.repeatLifetime(b, out)
		return
	}
	lifetimes, owns := b.VotesOf(f.of.lifetime), out.Votes(ownVotes, cohort.FarVotes)
	cohort.VoteFar(b, owns, f.trees, f.of.active.Cohort)
	for i := range b.X {
		own, lifetime := owns.At(i), lifetimes.At(i)
		num.Mix(own.Cells, lifetime.Cells, own.Cells, f.maturity)
		num.Mix(out.At(i).Vote(pooledVote), lifetime.Vote(tree.LeafVote), own.Vote(tree.LeafVote), f.share)
	}
}

func (f *far) Update() {
	spare := f.trees
	*f = f.of.far()
	f.trees = f.of.env.Workspace.Copy(spare, f.trees)
}

func (f *far) Size() int64 { return f.trees.Size() }

func (f *far) Code(c *codec.Coder) {
	f.trees.Code(c, f.of.rows)
	c.Between(0, 1, &f.share, &f.maturity)
}
