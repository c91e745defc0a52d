package train

import (
	"errors"
	"math"
	"sync"

	"example.com/accrete/internal/history"
	"example.com/accrete/internal/quarantine"
	"example.com/accrete/internal/waiting"
	"example.com/accrete/learner"
)

// A copy that nobody asks while so many rows are learned is dropped, as it doubles their cost.
const idleRows = 4096

// ahead is a copy of a trainer's learner that has also learned the first of the held rows. The
// learner itself must not, since the next table may have more rows of their time. The copy is made
// when a reader needs it, and is no part of the model's state.
type ahead struct {
	// mu guards the rest among those who hold the trainer's lock to read.
	mu sync.RWMutex

	learner    learner.Learner // nil if there is no copy
	pending    history.Queue
	quarantine *quarantine.Quarantine
	last       waiting.Key // of the rows that it has been given
	idle       int
	batch      learner.Batch
}

// DropAhead discards what was derived from the learner and the held rows. Whoever changes either
// must call it, with the lock held.
func (c *Clock) DropAhead() {
	if c != nil {
		c.ahead.learner, c.ahead.pending, c.ahead.last = nil, history.Queue{}, waiting.Start
	}
}

// keepAhead gives the copy a row that is being released, which is cheaper than copying again.
func (t *Trainer) keepAhead(row *waiting.Row) {
	a := &t.Clock.ahead
	if a.idle++; a.learner == nil || a.idle > idleRows || t.Pending.Batch > 1 {
		t.Clock.DropAhead()
	} else if row.Compare(a.last) > 0 {
		if a.add(row); a.learn(t.Schema) != nil {
			t.Clock.DropAhead() // and the learner itself reports the error
		}
	}
}

func (a *ahead) add(row *waiting.Row) {
	a.pending.Add(&row.Row)
	a.last = row.Key
}

func (a *ahead) learn(s *learner.Schema) error {
	if a.pending.Len() <= a.pending.Delay {
		return nil
	}
	a.pending.Pop(&a.batch, s, a.pending.Len()-a.pending.Delay)
	return Screened(a.learner, a.quarantine, &a.batch)
}

// AsOf calls use for each run of b's rows, with a learner that knows the labels that are known at
// their times, and the place of the run. A row without a time gets all. Rows had best be in order
// of time. The caller holds the lock to read.
func (t *Trainer) AsOf(b *learner.Batch, use func(l learner.Learner, part *learner.Batch, at int)) error {
	c := t.Clock
	if c == nil || c.Held.Len() == 0 {
		use(t.Learner, b, 0)
		return nil
	}
	for from, to := 0, 0; from < b.Len(); from = to {
		until := c.knownBefore(b.Time(from))
		err := t.knowing(until, func(l learner.Learner, next float64) error {
			for to++; to < b.Len() && c.knownBefore(b.Time(to)) >= until && c.knownBefore(b.Time(to)) <= next; {
				to++
			}
			part := b.Slice(from, to)
			use(l, &part, from)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// knownBefore returns the time before which labels count as known to a row that is only predicted.
// Without a delay, those of its own time are known too.
func (c *Clock) knownBefore(t learner.Time) float64 {
	switch {
	case t.IsZero():
		return math.Inf(1)
	case c.Delayed:
		return t.Value
	}
	return math.Nextafter(t.Value, math.Inf(1))
}

// Informed calls use with a learner that knows every row, but for those that a delay holds back.
// The caller holds the lock to read.
func (t *Trainer) Informed(use func(learner.Learner) error) error {
	if t.Clock == nil || t.Clock.Delayed {
		return use(t.Learner)
	}
	return t.knowing(math.Inf(1), func(l learner.Learner, _ float64) error { return use(l) })
}

// knowing calls use with a learner that knows the labels due before a time, and with when the next is due.
func (t *Trainer) knowing(until float64, use func(l learner.Learner, next float64) error) error {
	c, a := t.Clock, &t.Clock.ahead
	first, ok := c.Held.First()
	switch {
	case !ok:
		return use(t.Learner, math.Inf(1))
	case first.Due >= until:
		return use(t.Learner, first.Due)
	}
	if used, err := c.useIfReady(until, use); used || err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.learner == nil || a.last.Due >= until {
		if t.learning { // it cannot be copied in the middle of an update
			return use(t.Learner, math.Inf(1))
		}
		copied, err := c.Copy()
		if err != nil {
			return err
		}
		a.learner, a.pending, a.last = copied, t.Pending.Clone(), waiting.Start
		a.quarantine = t.Quarantine.Clone()
	}
	next, err := t.catchUp(until)
	if a.idle = 0; err != nil {
		c.DropAhead()
		return err
	}
	return use(a.learner, next)
}

// useIfReady lets readers share a copy that knows just what they need.
func (c *Clock) useIfReady(until float64, use func(l learner.Learner, next float64) error) (used bool, err error) {
	a := &c.ahead
	a.mu.RLock()
	defer a.mu.RUnlock()
	if a.learner == nil || a.last.Due >= until || a.idle > 0 {
		return false, nil
	}
	next := math.Inf(1)
	err = c.Held.Each(a.last, func(row *waiting.Row) bool { next = row.Due; return false })
	if err != nil || next < until {
		return false, err
	}
	return true, use(a.learner, next)
}

// catchUp teaches the copy the rows that are due before a time, and returns when the next is.
func (t *Trainer) catchUp(until float64) (next float64, err error) {
	a, byRow := &t.Clock.ahead, t.rowLearner() != nil
	next = math.Inf(1)
	failed := t.Clock.Held.Each(a.last, func(row *waiting.Row) bool {
		if row.Due >= until {
			next = row.Due
			return false
		}
		if a.add(row); byRow && a.pending.Len() >= mostRows || !byRow && a.pending.Room() <= 0 {
			err = a.learn(t.Schema)
		}
		return err == nil
	})
	if err == nil && (byRow || math.IsInf(next, 1)) { // a part of a batch only at the end, as the learner would
		err = a.learn(t.Schema)
	}
	return next, errors.Join(failed, err)
}
