package rows

import (
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/codec"
	"example.com/accrete/learner"
)

// An Origin is what a row can be forgotten by, besides its cells.
type Origin struct {
	learner.Origin
	Time learner.Time
}

// origins holds those of a store's rows, by slot. Most streams have no need of the extras.
type origins struct {
	basics []basics
	extras []extras // may stop short
	bytes  int64    // of the extras in use
}

type basics struct {
	row   int64
	print uint64
}

type extras struct {
	keys  []learner.Key
	time  learner.Time
	again bool
}

func (e *extras) size() int64 {
	if len(e.keys) == 0 && e.time.IsZero() && !e.again {
		return 0
	}
	return int64(extraBytes + learner.KeyBytes*len(e.keys))
}

// Origin returns that of a stored row. The store owns its keys.
func (s *Store) Origin(at int32) (o Origin) {
	if o.Row, o.Print = s.origins.basics[at].row, s.origins.basics[at].print; int(at) < len(s.origins.extras) {
		e := &s.origins.extras[at]
		o.Keys, o.Time, o.Again = e.keys, e.time, e.again
	}
	return o
}

// SetOrigin copies o to a stored row.
func (s *Store) SetOrigin(at int32, o Origin) {
	all, given := &s.origins, extras{o.Keys, o.Time, o.Again}
	if all.basics[at] = (basics{o.Row, o.Print}); given.size() == 0 && int(at) >= len(all.extras) {
		return
	}
	all.extras = num.Widened(all.extras, int(at)+1)
	held := &all.extras[at]
	all.bytes += given.size() - held.size()
	given.keys = append(held.keys[:0], given.keys...)
	*held = given
}

// NumberByStamps gives their numbers to the rows of a file that has no origins, if each of the
// stream's so many rows was stored just twice: with its label, and for the monitor.
func (s *Store) NumberByStamps(rows int64) {
	for at := 0; at < len(s.slots) && int64(s.stamps) == 2*rows; at++ {
		s.origins.basics[at].row = max(0, min((int64(s.slots[at].Stamp)+1)/2, rows))
	}
}

func (s *Store) codeOrigins(c *codec.Coder, version int) {
	if c.Decoded() {
		s.origins.basics = make([]basics, len(s.slots))
	}
	for at := int32(0); int(at) < len(s.slots) && version > 1 && !c.Failed(); at++ {
		o := s.Origin(at)
		learner.CodeOrigin(c, &o.Origin)
		if learner.CodeTime(c, &o.Time); c.Decoded() {
			s.SetOrigin(at, o)
		}
	}
}
