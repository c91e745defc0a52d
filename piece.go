package accrete

import (
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/history"
)

// A Piece is what [Model.LearnFrom] knew of one table from the rest of its input. Given each
// table and its piece, [Model.LearnWith] takes a copy of the model to the same state, so an
// input can be checked whole and then sent a table at a time.
type Piece struct {
	Repeats  []bool `json:"repeats,omitempty"` // by row, those learned before; nil if none was
	Bookmark string `json:"bookmark"`          // by which the input so far is known again

	// Last is for the caller to set on the last piece of an input, once it has ended.
	Last bool `json:"last,omitempty"`
}

// learnPiece needs the turn.
func (m *Model) learnPiece(t *Table, call learnCall, progress *Progress) error {
	mark, ok := history.ParseBookmark(call.Piece.Bookmark)
	repeats := call.Piece.Repeats
	if !ok || repeats != nil && len(repeats) != t.Len() || call.Predicted != nil || call.Rows != nil && !call.Shared {
		return fault.Spec("the piece is not for these rows; give the table that came with it, whole or shared")
	}
	prints := &m.scratch.prints
	m.readPrints(prints, t)
	if _, err := m.learnSifted(sifted{t, prints.Rows, repeats}, call, progress); err != nil || !call.Piece.Last {
		return err
	}
	m.history.Position.Advance(mark, nil, true)
	m.history.End(mark, true)
	return m.trainer.Flush()
}
