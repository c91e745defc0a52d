// Package event logs what a forest notices in its stream.
package event

import (
	"cmp"

	"example.com/accrete/internal/codec"
)

// A Kind is a sort of event.
type Kind int

// Model files store these numbers.
const (
	NewConcept Kind = iota
	ConceptReturned
	NewClass
	NewColumn
	NewTask
	Shift
	kinds
)

func (k Kind) String() string {
	return [kinds]string{"new concept", "concept returned", "new class", "new column", "new task", "shift"}[k]
}

// An Event is something that happened in the stream, with any like it soon after.
type Event struct {
	Kind         Kind
	Row, LastRow int64 // from 1
	Repeats      int64
	Task         int
	Subject      int // the concept, class or input

	// Size is, for a change of concept, the loss a row of the one that ended; with repeats, their mean.
	Size float64
}

const (
	maxEvents  = 512
	eventBytes = 56

	mostNamed = 3 // new classes, columns or tasks in succession

	// An event joins the last of its kind if it follows within this many rows.
	quietRows = 500

	// But not if it is so many times their size, and at least this large. A wrong class costs about 1.
	standoutRatio, leastStandout = 2, 0.5
)

// A Log keeps the latest events, debounced.
type Log struct{ Events []Event }

func (e *Event) like(kind Kind, task int) bool {
	changesConcept := func(k Kind) bool { return k == NewConcept || k == ConceptReturned }
	return e.Task == task && (e.Kind == kind || changesConcept(e.Kind) && changesConcept(kind))
}

// absorber returns the event that a new one should join, if any. A few arrivals in
// a row are each worth naming; changes of concept are not.
func (l *Log) absorber(kind Kind, row int64, task int) *Event {
	var latest *Event
	run := 0
	for i := len(l.Events) - 1; i >= 0; i-- {
		e := &l.Events[i]
		if !e.like(kind, task) {
			continue
		}
		// A stream that keeps changing must stay quiet for longer to count as having stopped.
		if row-e.LastRow >= quietRows*min(1+e.Repeats, 2) {
			break
		}
		latest, run = cmp.Or(latest, e), run+1
		named := kind == NewClass || kind == NewColumn || kind == NewTask
		if !named || e.Repeats > 0 || run == mostNamed {
			return latest
		}
	}
	return nil
}

// Note logs an event, or counts it as a repeat of a recent one that it does not dwarf.
func (l *Log) Note(news Event) {
	news.Row = max(news.Row, 1)
	news.LastRow = news.Row
	e := l.absorber(news.Kind, news.Row, news.Task)
	if e != nil && news.Size < max(standoutRatio*e.Size, leastStandout) {
		e.LastRow, e.Repeats = max(news.Row, e.LastRow), e.Repeats+1
		e.Size += (news.Size - e.Size) / float64(e.Repeats+1)
		return
	}
	if len(l.Events) == maxEvents {
		l.Events = l.Events[:copy(l.Events, l.Events[1:])]
	}
	l.Events = append(l.Events, news)
}

// Size returns roughly how many bytes the log holds.
func (l *Log) Size() int64 { return int64(eventBytes * len(l.Events)) }

// Code writes or reads the log.
func (l *Log) Code(c *codec.Coder, version int) {
	codec.Slice(c, &l.Events, func(e *Event) {
		c.Index((*int)(&e.Kind), 0, int(kinds))
		c.Count(&e.Row)
		c.Count(&e.LastRow)
		c.Count(&e.Repeats)
		c.Int(&e.Task)
		c.Int(&e.Subject)
		if version > 1 {
			c.Finite(&e.Size)
		}
	})
}
