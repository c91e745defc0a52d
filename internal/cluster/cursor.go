package cluster

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/cluster/refusal"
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
var ErrStaleCursor = refusal.Conflict("the records are not the feed's next; read on from the model's offset")

// A Batch says which records of some feeds a request holds. They are learned as they are given: to
// reorder them, or skip those that repeat others, would depend on where the batches happened to end.
type Batch struct {
	Cursors []Cursor `json:"cursors"`
	Dead    int64    `json:"dead,omitempty"` // of the records, those that were left out as dead letters

	Times []time.Time `json:"-"` // by row, when each label or prediction happened

	// Publish, if set, is called once the request has been checked, which is stored only if that succeeds.
	Publish func(context.Context) error `json:"-"`
}

func (b *Batch) publish(ctx context.Context) error {
	if b == nil || b.Publish == nil {
		return nil
	}
	return b.Publish(ctx)
}

// timeAt returns 0 if a row's time is that of its entry.
func (b *Batch) timeAt(row int) ledger.Time {
	if b == nil || row >= len(b.Times) {
		return 0
	}
	return ledger.TimeOf(b.Times[row])
}

// isNext lets the log's other models pass over records, which they may have refused on their own.
func (a *applier) isNext(e *entry) bool {
	return e.Batch == nil || !slices.ContainsFunc(e.Batch.Cursors, func(c Cursor) bool {
		next, known := a.cursors[c.Feed]
		return known && (c.From < next || c.From > next && e.Model == a.def.ID)
	})
}

func (a *applier) advance(e *entry) {
	if e.Batch == nil {
		return
	}
	for _, c := range e.Batch.Cursors {
		a.setCursor(c.Feed, c.To)
	}
	a.countDead(e.Batch.Dead)
}

func (s *state) setCursor(feed string, next int64) {
	if s.cursors == nil {
		s.cursors = map[string]int64{}
	}
	s.cursors[feed] = next
}

func (s *state) codeCursors(c *codec.Coder) {
	feeds := slices.Sorted(maps.Keys(s.cursors))
	codec.Slice(c, &feeds, func(feed *string) {
		c.String(feed)
		next := s.cursors[*feed]
		if c.Int64(&next); c.Decoded() {
			s.setCursor(*feed, next)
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

// Skip passes over records that leave nothing to store. It needs the model's home.
func (m *Model) Skip(ctx context.Context, b *Batch) error {
	e := m.newEntry(opSkip, "", nil)
	e.Batch = b
	_, err := m.submit(ctx, e)
	return err
}
