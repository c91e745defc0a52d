package frontend

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/accrete"
)

// An Inspection is a model at a glance, as the command line and the server give it.
type Inspection struct {
	accrete.Summary
	Events  []Event          `json:"events"`
	Changes []accrete.Change `json:"changes"`
	Tables  []string         `json:"tables"`

	Forecast *Outlook `json:"forecast,omitempty"`
}

// Inspect returns the inspection of a model, whose tables are given.
func Inspect(m *accrete.Model, tables map[string]*accrete.Table) Inspection {
	return Inspection{
		Summary: m.Summary(), Events: EventsAfter(tables, 0), Tables: slices.Sorted(maps.Keys(tables)),
		Changes: m.Changes(), Forecast: OutlookOf(m, tables),
	}
}

// An Event is something that a learner noticed in the stream.
type Event struct {
	Row    int64  `json:"row"`
	Time   string `json:"time,omitempty"` // of the row, if rows have times
	Event  string `json:"event"`
	Detail string `json:"detail"`
}

// EventsAfter returns the events that followed the given number of rows.
func EventsAfter(tables map[string]*accrete.Table, rows int64) []Event {
	events := []Event{}
	t := tables["events"]
	if t == nil {
		return events
	}
	at, what, detail := t.Column("row"), t.Column("event"), t.Column("detail")
	for i := range t.Len() {
		if row := int64(at.Numbers[i]); row > rows {
			e := Event{Row: row, Event: what.Cell(i), Detail: detail.Cell(i)}
			if times := t.Column("time"); times != nil {
				e.Time = times.Cell(i)
			}
			events = append(events, e)
		}
	}
	return events
}

// Table returns one of a model's tables, or an error that lists them.
func Table(tables map[string]*accrete.Table, name string) (*accrete.Table, error) {
	if t := tables[name]; t != nil {
		return t, nil
	}
	if len(tables) == 0 {
		return nil, errors.New("these scores have no tables; leave out `table`")
	}
	names := strings.Join(slices.Sorted(maps.Keys(tables)), ", ")
	return nil, fmt.Errorf("the model has no table called %.60q; choose from %s", name, names)
}
