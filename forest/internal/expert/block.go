package expert

import (
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/learner"
)

// A Block is some rows and the votes on them. One goroutine uses it at a time.
type Block struct {
	X     [][]float32
	Terms [][]learner.Term // by row

	// Learning says that the block is one row, and that its [Lesson] comes next. Row is
	// then its number among all the forest's.
	Learning bool
	Row      int64

	// Live is set if the block is one row for the frozen copies, on which the live experts have
	// just voted in that other block. A copy can start from where its expert took the row.
	Live *Block

	Votes vote.Block

	// Disagreement is, for each row, how far the trees' votes on a number are spread.
	Disagreement []float64

	seats   []seat
	scratch []any
}

// VotesOf returns the votes of an expert that has already cast them: the caller, or one
// that sits before it.
func (b *Block) VotesOf(e Expert) vote.Block {
	for i := range b.seats {
		if s := &b.seats[i]; s.expert == e {
			return b.Votes.Votes(s.from, s.votes)
		}
	}
	panic("expert: " + e.Name() + " has no seat")
}

// Scratch returns the block's value of a type, for an expert to work in. It lasts from
// the votes on a row to its lesson.
func Scratch[T any](b *Block) *T {
	for _, s := range b.scratch {
		if found, ok := s.(*T); ok {
			return found
		}
	}
	fresh := new(T)
	b.scratch = append(b.scratch, fresh)
	return fresh
}
