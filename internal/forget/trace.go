package forget

import (
	"slices"

	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/history"
	"example.com/accrete/internal/schema"
)

// ErrUntraceable means that a model may have some rows of a [Trace], and cannot tell which.
var ErrUntraceable = fault.Spec("it cannot tell which of its rows have those numbers in the other")

// A Trace names some of one model's rows to another, which numbers them differently.
type Trace struct {
	Prints []uint64 `json:"prints"`

	// Unique says that the model has no other rows like these. So another that has them twice, as a
	// follower does when its leader is rolled back and taught again, must lose both.
	Unique bool `json:"unique"`

	origin *Stock // nil once the trace has been stored, by when its doubts are settled
	whole  bool   // it has all the rows that were meant
}

// Trace returns the fingerprints of the rows that meet the conditions.
func (s *Stock) Trace(c Conditions) (*Trace, error) {
	choice, err := s.Meeting(c)
	if err != nil {
		return nil, err
	}
	t := &Trace{origin: s, whole: !choice.AtLeast}
	var logged []uint64
	next := s.Total + 1 // the first row of those
	if from := max(c.From, s.History.Forgotten.Row+1); !c.byCells() && !s.whole() {
		if logged = s.logged(from); logged != nil && c.To != 0 {
			logged = logged[:max(0, c.To-from+1)]
		}
		if logged != nil {
			next = from
		}
	}
	for i := range s.Rows {
		if r := &s.Rows[i]; choice.Marked[i] && r.Origin.Row < next {
			t.Prints, t.whole = append(t.Prints, r.Origin.Print), t.whole && r.Traced()
		}
	}
	t.Prints = append(t.Prints, logged...)
	t.whole = t.whole && int64(len(t.Prints)) >= choice.Count
	copies := s.History.Log.Copies()
	t.Unique = !slices.ContainsFunc(t.Prints, func(fingerprint uint64) bool { return copies(fingerprint) > 1 })
	return t, nil
}

// logged returns the fingerprints of all the rows from one on, or nil. The log has no numbers and
// leaves out repeats, so counting back from its end is trusted only if the stored rows bear it out.
func (s *Stock) logged(from int64) []uint64 {
	prints := s.History.Log.Prints()
	first := s.Total - int64(len(prints)) + 1
	if from < first || from > s.Total {
		return nil
	}
	for _, r := range slices.Backward(s.Rows) {
		if r.Origin.Row < max(first, s.History.Forgotten.Row+1) {
			break
		}
		if prints[r.Origin.Row-first] != r.Origin.Print {
			return nil
		}
		if r.Origin.Row <= from {
			break
		}
	}
	return prints[from-first:]
}

// Check returns [ErrUnknownRows] if a model surely has none of the rows, and [ErrUntraceable] if it
// may have some that their fingerprints would not find. It needs none of the model's stored rows.
func (t *Trace) Check(s *Stock) error {
	log, found := &s.History.Log, 0
	copies := log.Copies()
	for _, fingerprint := range t.Prints {
		found += min(1, copies(fingerprint))
	}
	recallsAll := int64(log.Len()) >= s.Known()
	switch {
	case s.Known() == 0:
		return ErrUnknownRows
	case t.origin == nil:
	case !t.whole:
		return ErrUntraceable
	case found < len(t.Prints) && t.origin.Schema.SpellsUnlike(s.Schema):
		if !recallsAll || !isWithin(log, &t.origin.History.Log) {
			return ErrUntraceable
		}
	}
	if len(t.Prints) == 0 || found == 0 && recallsAll {
		return ErrUnknownRows
	}
	return nil
}

// isWithin reports whether every row of a log is in another, and so has the same fingerprint there.
func isWithin(log, other *history.Log) bool {
	copies := other.Copies()
	return !slices.ContainsFunc(log.Prints(), func(fingerprint uint64) bool { return copies(fingerprint) == 0 })
}

// Traced chooses the rows of a trace.
func (s *Stock) Traced(t *Trace) (Choice, error) {
	if slices.ContainsFunc(s.Rows, func(r schema.Row) bool { return !r.Traced() }) {
		return Choice{}, ErrUntraceable
	}
	list := make(List, len(t.Prints))
	for i, fingerprint := range t.Prints {
		list[i][0] = fingerprint
	}
	return s.Listed(list, t.Unique)
}
