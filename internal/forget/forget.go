// Package forget chooses, among the rows that a model stores, those that a request names.
package forget

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/history"
	"example.com/accrete/internal/phrase"
	"example.com/accrete/internal/schema"
)

// A Stock is what a model knows of its rows.
type Stock struct {
	Rows    []schema.Row // those that it stores, oldest first
	Total   int64        // taken in, in all
	Schema  *schema.Schema
	History *history.History
	Shared  bool // the history has rows that other models learned
}

// Known returns how many rows have left their mark on the model, whether or not it stores them.
func (s *Stock) Known() int64 { return s.Total - s.History.Forgotten.Gone }

// whole reports whether all of those are stored.
func (s *Stock) whole() bool { return int64(len(s.Rows)) >= s.Known() }

// A Choice is the rows to forget.
type Choice struct {
	Marked  []bool // by stored row
	Count   int64  // of the rows, stored or not
	Copies  int64  // stored rows that stay, though they equal listed ones
	AtLeast bool   // rows that are no longer stored may belong to them too
}

// Conditions describe rows. Those that are set must all hold.
type Conditions struct {
	From, To     int64 // numbers of rows, from 1
	Since, Until string
	Where        map[string][]string // by column, the values of which it has one
}

// IsZero reports whether no condition is set.
func (c *Conditions) IsZero() bool { return !c.byNumber() && !c.byCells() }

func (c *Conditions) byNumber() bool { return c.From != 0 || c.To != 0 }

func (c *Conditions) byCells() bool { return c.Since != "" || c.Until != "" || len(c.Where) > 0 }

// Meeting chooses the rows that meet the conditions. It fails if that is unknown of any.
func (s *Stock) Meeting(c Conditions) (Choice, error) {
	from, to := cmp.Or(c.From, 1), cmp.Or(c.To, s.Total)
	if c.byNumber() {
		if err := s.checkNumbers(from, to); err != nil {
			return Choice{}, err
		}
	}
	conditions, err := s.conditions(&c)
	if err != nil {
		return Choice{}, err
	}
	choice := Choice{Marked: make([]bool, len(s.Rows)), AtLeast: c.byCells() && !s.whole()}
	var unsure doubts
	for i := range s.Rows {
		r := &s.Rows[i]
		if c.byNumber() && (r.Origin.Row < from || r.Origin.Row > to) {
			continue
		}
		holds, known := all(conditions, r)
		if !known {
			unsure.add(r)
		}
		if choice.Marked[i] = holds; holds && (c.byCells() || r.Origin.Row <= s.History.Forgotten.Row) {
			choice.Count++
		}
	}
	if !c.byCells() { // since it last forgot, the model knows every row
		choice.Count += max(0, to-max(from-1, s.History.Forgotten.Row))
	}
	return choice, unsure.err()
}

func (s *Stock) checkNumbers(from, to int64) error {
	switch unnumbered := s.History.Forgotten.Unnumbered; {
	case from < 1 || from > to || to > s.Total:
		return fault.Spec("`rows` is %d..%d, but the model's rows are 1..%d; name some of those", from, to, s.Total)
	case from <= unnumbered && slices.ContainsFunc(s.Rows, func(r schema.Row) bool { return r.Origin.Row == 0 }):
		return fault.Spec("the model cannot tell its first %s apart by number, as they came from a merge, a row-free "+
			"copy or the first release; name later ones, or give the rows themselves", phrase.Counted(unnumbered, "row"))
	}
	return nil
}

func (s *Stock) conditions(c *Conditions) (conditions []schema.Condition, err error) {
	if c.Since != "" || c.Until != "" {
		between, err := s.Schema.Between(c.Since, c.Until)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, between)
	}
	for _, column := range slices.Sorted(maps.Keys(c.Where)) {
		oneOf, err := s.Schema.OneOf(column, c.Where[column])
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, oneOf)
	}
	return conditions, nil
}

// all is the conjunction, which is known to fail as soon as any condition is.
func all(conditions []schema.Condition, r *schema.Row) (holds, known bool) {
	if isStandIn(r) {
		return false, len(conditions) == 0
	}
	known = true
	for _, condition := range conditions {
		holds, sure := condition(r)
		if sure && !holds {
			return false, true
		}
		known = known && sure
	}
	return known, known
}

func isStandIn(r *schema.Row) bool { return r.Stored != nil && r.Stored.StandIn }

// doubts counts the stored rows of which a request may or may not speak.
type doubts struct{ standIns, old int64 }

func (d *doubts) add(r *schema.Row) {
	if isStandIn(r) {
		d.standIns++
	} else {
		d.old++
	}
}

func (d *doubts) err() error {
	switch {
	case d.standIns > 0:
		return fault.Spec("the model rests on %s from row-free copies, and cannot tell which rows went into those; "+
			"forget at the site that learned the rows, and merge again", phrase.Counted(d.standIns, "stand-in"))
	case d.old > 0:
		return fault.Spec("the first release stored %s without their ids, texts, full dates or all the digits of long "+
			"numbers, so the condition cannot be checked; give the rows themselves, or their numbers (`rows`)",
			phrase.Counted(d.old, "row"))
	}
	return nil
}

// share returns how many of so many equal stored rows to remove, if the model learned so many
// of them and a request lists so many. Equal rows are interchangeable.
func (s *Stock) share(stored, learned, listed int) int {
	if stored > max(learned, listed) { // the log does not go back so far
		learned = int(int64(stored) * s.Known() / int64(len(s.Rows)))
	}
	if learned <= listed {
		return stored
	}
	return int(math.Ceil(float64(stored) * float64(listed) / float64(learned)))
}
