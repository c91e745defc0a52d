package cluster

import (
	"context"
	"maps"
	"slices"

	"example.com/accrete/internal/codec"
)

// A Cursor is the offsets of some records in a feed, such as a partition of a topic: from From, up
// to but without To. The shards keep each feed's next offset with their checkpoints.
type Cursor struct {
	Feed string `json:"feed"`
	From int64  `json:"from"`
	To   int64  `json:"to"`
}

// ErrStaleCursor means that nothing was done, as the request does not start at its feed's next offset.
var ErrStaleCursor = refuse(ErrConflict, "the records are not the feed's next; read on from the model's offset")

// isNext lets the log's other models pass over records, which they may have refused on their own.
func (a *applier) isNext(e *entry) bool {
	if e.Cursor == nil {
		return true
	}
	next, known := a.cursors[e.Cursor.Feed]
	return !known || e.Cursor.From == next || e.Cursor.From > next && e.Model != a.def.ID
}

func (s *state) advance(e *entry) {
	if e.Cursor == nil {
		return
	}
	if s.cursors == nil {
		s.cursors = map[string]int64{}
	}
	s.cursors[e.Cursor.Feed] = e.Cursor.To
}

func (s *state) codeCursors(c *codec.Coder) {
	feeds := slices.Sorted(maps.Keys(s.cursors))
	codec.Slice(c, &feeds, func(feed *string) {
		c.String(feed)
		next := s.cursors[*feed]
		if c.Int64(&next); c.Decoded() {
			s.advance(&entry{Cursor: &Cursor{Feed: *feed, To: next}})
		}
	})
}

// Cursors returns the next offset of each feed that the model has read. It needs the model's home.
func (m *Model) Cursors(ctx context.Context) (next map[string]int64, err error) {
	err = m.inspect(ctx, func(c *checkpointer) error {
		next = maps.Clone(c.cursors)
		return nil
	})
	return next, err
}

// Skip passes over records, of which some were dead letters. It needs the model's home.
func (m *Model) Skip(ctx context.Context, cursor Cursor, dead int) error {
	e := m.newEntry(opSkip, "", nil)
	e.Cursor, e.Dead = &cursor, int64(dead)
	_, err := m.submit(ctx, e)
	return err
}
