package ledger

import (
	"slices"
	"time"

	"example.com/accrete/internal/codec"
)

// Grace is how long before its prediction a label may come, as when two services race. It then
// waits as long again, and gives way to any label that comes after the prediction.
const Grace = time.Minute

// A Ledger is a store of cases, and what is to be done about them. One caller at a time may use it.
type Ledger struct {
	*Store
	State
	Retention time.Duration // of a case, from when it last changed
}

// State is the part of a ledger that goes in a checkpoint.
type State struct {
	Now   Time  // of the latest entry
	Lacks Spans // the entries whose rows the model no longer has, as it was rolled back

	cleared uint64    // rows that were delivered up to this entry are new if they come again
	owed    []string  // the ids whose corrections the model may lack
	awaited []awaited // oldest first
}

// An awaited is a prediction whose early label will count from some time.
type awaited struct {
	id  string
	due Time
}

// Spans are ranges of positions in a log, each of which leaves out its first end.
type Spans [][2]uint64

// Has reports whether any span has the position.
func (s Spans) Has(position uint64) bool {
	return slices.ContainsFunc(s, func(span [2]uint64) bool { return span[0] < position && position <= span[1] })
}

// With returns the spans and a later one.
func (s Spans) With(after, last uint64) Spans { return append(slices.Clip(s), [2]uint64{after, last}) }

// Code encodes or decodes the state.
func (s *State) Code(c *codec.Coder) {
	s.Now.code(c)
	codec.Slice(c, (*[][2]uint64)(&s.Lacks), func(span *[2]uint64) {
		c.Uint64(&span[0])
		c.Uint64(&span[1])
	})
	c.Uint64(&s.cleared)
	codec.Slice(c, &s.owed, c.String)
	codec.Slice(c, &s.awaited, func(a *awaited) {
		c.String(&a.id)
		a.due.code(c)
	})
}

// Owes reports whether corrections wait for the model.
func (s *State) Owes() bool { return len(s.owed) > 0 }

// NextDue returns when an early label next counts, if any waits.
func (s *State) NextDue() (due Time, waits bool) {
	if len(s.awaited) == 0 {
		return 0, false
	}
	return s.awaited[0].due, true
}

func (l *Ledger) isLive(it item, now Time) bool {
	return it.touched > 0 && now <= it.touched.Add(l.Retention)
}

// Find returns an id's case at some time. It is empty if there is none.
func (l *Ledger) Find(id string, now Time) (*Case, error) {
	it, err := l.get(caseKeys + id)
	if err != nil || !l.isLive(it, now) {
		return &Case{ID: id}, err
	}
	return decodeCase(id, it.value)
}

// Put stores a case as it is.
func (l *Ledger) Put(k *Case) { l.putAt(k, l.Now) }

func (l *Ledger) putAt(k *Case, touched Time) {
	if l.put(caseKeys+k.ID, item{touched, k.encode()}); len(k.Labels) > 1 {
		l.put(correctedKeys+k.ID, item{touched: touched})
	}
}

// Learned returns the label with which the model has a case's row, or nil.
func (s *State) Learned(k *Case) *Label {
	for i, label := range slices.Backward(k.Labels) {
		if label.Position > 0 && !s.Lacks.Has(label.Position) {
			return &k.Labels[i]
		}
	}
	return nil
}

// RollBack notes that the model has gone back to a state which lacks some entries. It is owed
// any corrections among those.
func (l *Ledger) RollBack(lacks Spans) error {
	l.Lacks = lacks
	return l.each(correctedKeys, func(id string, _ item) error {
		l.owed = append(l.owed, id)
		return nil
	})
}

// Replace notes that the model is another since an entry, which may lack any of the rows.
func (s *State) Replace(position uint64) { s.cleared = position }

// A Page is some cases, each with when it last changed.
type Page struct {
	Cases   []*Case
	touched []Time
}

// Pages visits every case, some thousands at a time.
func (l *Ledger) Pages(visit func(*Page) error) error {
	const pageBytes = 1 << 20
	page, size := new(Page), 0
	err := l.each(caseKeys, func(id string, it item) error {
		if !l.isLive(it, l.Now) {
			return nil
		}
		k, err := decodeCase(id, it.value)
		page.Cases, page.touched = append(page.Cases, k), append(page.touched, it.touched)
		if size += len(it.value); err == nil && size >= pageBytes {
			err = visit(page)
			page, size = new(Page), 0
		}
		return err
	})
	if err != nil || size == 0 {
		return err
	}
	return visit(page)
}

// PutPage stores the cases of another ledger, which expire when they would have there.
func (l *Ledger) PutPage(page *Page) {
	for i, k := range page.Cases {
		l.putAt(k, page.touched[i])
	}
}
