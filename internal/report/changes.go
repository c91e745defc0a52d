package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/accrete"
	"example.com/accrete/internal/drift"
)

const (
	mostMarks  = 60
	mostEvents = 100

	// A change is large if it has this size, and is either a fault or twice the size of most.
	leastLarge = 0.2
	mostLarge  = 5
)

// An event is a row of that table, with how much it mattered.
type event struct {
	record
	since  float64 // the row at which it began
	column string
	size   float64 // from 0 to 1
	effect string  // the size in words
	large  bool
}

// events returns the largest first, and of equal ones the latest.
func (s *source) events() []event {
	changes := map[string]accrete.Change{}
	for _, c := range s.changes {
		if c.Learned > 0 {
			changes[drift.AmongPredicted+c.Detail] = c
		} else {
			changes[c.Detail] = c
		}
	}
	score, _ := s.scoreColumns()
	spans := s.records("history", "row", score)
	ends, scores := mapped(spans, numberOf("row")), mapped(spans, numberOf(score))
	var faults []bool
	records := s.records("events", "row", "event", "detail")
	events := mapped(records, func(r record) event {
		e := event{record: r, since: r.number("row")}
		c, watched := changes[r.text("detail")]
		if faults = append(faults, c.Kind.IsFault()); watched {
			e.since, e.column = startOf(c), c.Column
		}
		switch {
		case !watched:
			next := numberAt(r.table.Column("row"), r.row+1)
			if r.row+1 < len(records) && changes[records[r.row+1].text("detail")].Kind != "" {
				next = math.NaN() // a watcher often notices the same change later
			}
			e.size, e.effect = s.harm(ends, scores, e.since, next)
		case c.Kind != drift.Normal:
			e.size, e.effect = c.Size, "in "+percent(c.Size)+" of rows"
		}
		return e
	})
	sizes := slices.Sorted(slices.Values(mapped(events, func(e event) float64 { return e.size })))
	for i := range events {
		e := &events[i]
		e.large = e.size >= leastLarge && (faults[i] || len(events) <= 2 || e.size >= 2*sizes[(len(sizes)-1)/2])
	}
	slices.Reverse(events)
	events = largestFirst(events, func(e event) float64 {
		if e.large {
			return 1 + e.size
		}
		return e.size
	})
	for i := mostLarge; i < len(events); i++ {
		events[i].large = false
	}
	return events
}

// startOf returns the model's row at which a change began.
func startOf(c accrete.Change) float64 { return float64(cmp.Or(c.Learned, c.Since)) }

// harm measures how much worse the score was just after a row than before, from 0 to 1. It gives 0
// for what the score's usual swings would explain. It stops short of the next event, if there is one.
func (s *source) harm(ends, scores []float64, row, next float64) (size float64, words string) {
	const earlier, swings = 8, 3
	at, _ := slices.BinarySearch(ends, row)
	if at < earlier/2 || at >= len(scores) || row >= float64(s.Rows) { // the last row dates remarks on the whole
		return 0, ""
	}
	before, swing := stat.MeanStdDev(scores[max(0, at-earlier):at], nil)
	after := first(scores[at:], 2) // the first may have begun long before the row
	if next <= ends[at+len(after)-1] {
		after = after[:1]
	}
	low, high := extent(after)
	switch {
	case s.Goal == accrete.Classify && before-low > swings*swing:
		return before - low, "accuracy fell from " + percent(before) + " to " + percent(low)
	case s.Goal != accrete.Classify && high-before > swings*swing:
		return 1 - before/high, "error rose from " + rounded(before) + " to " + rounded(high)
	}
	return 0, ""
}

func (s *source) marks(v *View) []lineMark {
	return mapped(cut(v, s.events(), mostMarks, "changes, the largest"), func(e event) lineMark {
		label := e.name("event") + ": " + cmp.Or(s.name(e.column), e.name("detail"))
		return lineMark{At: number(e.since), Time: number(s.timeOf(e.since)), Label: label, Large: e.large}
	})
}

func eventsView(s *source) *View {
	const largest, latest = 7, 3
	events := s.events()
	if len(events) == 0 {
		return nil
	}
	v := &View{
		ID: "events", Title: "What changed", Wide: true,
		Guide: "The largest changes first, and then the latest. A concept is one way in which labels follow from the columns.",
	}
	slices.SortStableFunc(events[min(largest, len(events)):], func(a, b event) int { return cmp.Compare(b.since, a.since) })
	events = cut(v, events, mostEvents, "changes")
	list := &eventChart{Shown: largest + latest, Clock: s.timeAxis()}
	for _, e := range events {
		title := capitalised(e.name("event"))
		if e.column != "" {
			title += ": " + s.mention(e.column)
		}
		list.Events = append(list.Events, chartEvent{
			Row: number(e.since), Time: number(s.timeOf(e.since)), Title: title,
			Detail: clip(e.text("detail"), longestSentence), Effect: e.effect, Large: e.large,
		})
	}
	v.Charts = []chart{{Events: list}}
	return v
}

func driftView(s *source) *View {
	const mostColumns, mostSpells = 16, 30
	v := &View{
		ID: "drift", Title: "Drift by column", Wide: true,
		Guide: "When each column was unlike its past. A taller bar means that more rows were affected.",
	}
	var columns []string
	byColumn := map[string][]accrete.Change{}
	for _, c := range slices.SortedStableFunc(slices.Values(s.changes), ongoingFirst) {
		if c.Kind == drift.Normal {
			continue
		}
		if byColumn[c.Column] == nil {
			columns = append(columns, c.Column)
		}
		byColumn[c.Column] = append(byColumn[c.Column], c)
	}
	if len(columns) == 0 {
		return nil
	}
	x, place := s.streamAxis()
	spells := &spellChart{X: x}
	for _, column := range cut(v, columns, mostColumns, "columns, the most changed") {
		changes := byColumn[column]
		lane := spellLane{Name: s.name(column), State: stateOf(changes[0]), Ongoing: changes[0].Ongoing}
		for _, c := range first(changes, mostSpells) {
			end := float64(c.Until)
			if c.Ongoing {
				end = float64(s.Rows)
			} else if c.Learned > 0 { // its rows are not the model's
				end = 0
			}
			lane.Spells = append(lane.Spells, spell{
				From: number(place(startOf(c))), To: number(place(max(end, startOf(c)))), Size: number(c.Size),
				Fault: c.Kind.IsFault(), Detail: clip(c.Detail, longestSentence),
			})
		}
		spells.Lanes = append(spells.Lanes, lane)
	}
	v.Charts = []chart{{Spells: spells}}
	return v
}

func ongoingFirst(a, b accrete.Change) int {
	switch {
	case a.Ongoing == b.Ongoing:
		return drift.Compare(a, b)
	case a.Ongoing:
		return -1
	}
	return 1
}

func stateOf(c accrete.Change) string {
	when, rows := "earlier", "rows"
	if c.Ongoing {
		when = "now"
	}
	if c.Learned > 0 {
		rows = "the rows predicted"
	}
	return when + ": " + string(c.Kind) + ", in " + percent(c.Size) + " of " + rows
}

// streamAxis returns an axis for all the rows, and the place of a row on it. It is of time
// where the score's would be.
func (s *source) streamAxis() (chartAxis, func(row float64) float64) {
	const samples = 100
	rows := tabulate(samples, func(i int) float64 { return math.Ceil(float64(s.Rows) * float64(i+1) / samples) })
	x, place := rowAxis, func(row float64) float64 { return row }
	if c := s.streamOf(new(View), 1, rows).Clock; c != nil && c.Preferred && finite(float64(c.Start)) {
		x, place = c.Axis, s.timeOf
	}
	x.Range = numbers([]float64{place(1), place(float64(s.Rows))})
	return x, place
}
