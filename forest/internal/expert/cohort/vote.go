package cohort

import (
	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/tree"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/codec"
)

// FarVotes is how many of a cohort's votes count at the far horizon: not its latest rows'.
const FarVotes = tree.LatestVote

// Specs names the first n votes of a cohort.
func Specs(name string, n int) []vote.Spec {
	return []vote.Spec{{Name: name + " leaves", Basis: vote.Leaves}, {Name: name + " cells"}, {Name: name + " latest"}}[:n]
}

type scratch struct {
	descent tree.Descent
	votes   vote.Block
}

func (c *Cohort) voting() tree.Ensemble {
	if c.asleep {
		return c.Trees.Newest(DormantVoters)
	}
	return c.Trees
}

// Vote has each cohort in turn cast its [tree.Votes] votes, unless it has done so in
// advance. It returns where the rows ended in the last.
func Vote(b *expert.Block, out vote.Block, cohorts ...*Cohort) (ends tree.Ends) {
	d := &expert.Scratch[scratch](b).descent
	for _, c := range cohorts {
		if !c.cache.covers(b) {
			d.Add(c.voting())
		}
	}
	d.Route(b.X)
	for i, c := range cohorts {
		own := out.Votes(i*tree.Votes, tree.Votes)
		if c.cache.covers(b) {
			ends = c.recallVotes(b.Row, own.At(0))
		} else {
			ends = d.Vote(c.voting(), own)
		}
		if b.Learning {
			c.ends = ends.Of(c.ends, 0)
		}
	}
	return ends
}

// VoteFar has trees cast as many votes as out has room for, and returns where the rows ended.
// The trees may be a copy of those of a live cohort, which is otherwise nil.
func VoteFar(b *expert.Block, out vote.Block, trees tree.Ensemble, live *Cohort) tree.Ends {
	s := expert.Scratch[scratch](b)
	s.votes.Resize(len(b.X), tree.Votes, out.Outputs())
	var ends tree.Ends
	if b.Live != nil && live != nil {
		ends = s.descent.Follow(trees, live.Trees, live.ends, b.X[0], s.votes)
	} else {
		ends = s.descent.Alone(trees, b.X, s.votes)
	}
	for i := range b.X {
		copy(out.At(i).Cells, s.votes.At(i).Cells)
	}
	return ends
}

// A frozen is the copy of an expert whose far votes are those of one cohort.
type frozen struct {
	of    *Cohort
	trees tree.Ensemble
	vote  func(*expert.Block, vote.Block, tree.Ensemble)
}

func (f *frozen) Update()                                 { f.trees = f.of.env.Workspace.Copy(f.trees, f.of.Trees) }
func (f *frozen) VoteFar(b *expert.Block, out vote.Block) { f.vote(b, out, f.trees) }
func (f *frozen) Size() int64                             { return f.trees.Size() }
func (f *frozen) Code(c *codec.Coder)                     { f.trees.Code(c, f.of.env.Rows) }
