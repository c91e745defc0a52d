package report

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"example.com/accrete"
	"example.com/accrete/internal/drift"
	"example.com/accrete/internal/phrase"
)

const (
	mostMarks  = 60
	mostEvents = 100

	// A change is large if it is at least half the size of the largest of its sort, and reaches one of these.
	largeHarm  = 0.1 // to the score
	largeFault = 0.2
	largeMove  = 0.5 // as columns with seasons often move by less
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
	// Details cut long names short, so several changes may have the same one.
	changes, moves := map[string][]accrete.Change{}, map[string]int{}
	for _, c := range s.changes {
		if c.Kind == drift.Moved {
			moves[c.Column]++
		}
		detail := c.Detail
		if c.Learned > 0 {
			detail = drift.AmongPredicted + detail
		}
		changes[detail] = append(changes[detail], c)
	}
	score, _ := s.scoreColumns()
	spans := s.records("history", "row", score)
	ends, scores := mapped(spans, numberOf("row")), mapped(spans, numberOf(score))
	records := s.records("events", "row", "event", "detail")
	var mostHarm, mostRows float64
	events := mapped(records, func(r record) event {
		e := event{record: r, since: r.number("row")}
		alike := changes[r.text("detail")]
		if len(alike) == 0 {
			next := numberAt(r.table.Column("row"), r.row+1)
			if r.row+1 < len(records) && len(changes[records[r.row+1].text("detail")]) > 0 {
				next = math.NaN() // a watcher often notices the same change later
			}
			e.size, e.effect = s.harm(ends, scores, e.since, next)
			e.large, mostHarm = e.size >= largeHarm, max(mostHarm, e.size)
			return e
		}
		c := alike[0]
		changes[r.text("detail")] = alike[1:]
		if e.since, e.column = startOf(c), c.Column; c.Kind != drift.Normal {
			e.size, e.effect, mostRows = c.Size, "affects "+roughPercent(c.Size)+" of rows", max(mostRows, c.Size)
			isHabit := c.Kind == drift.Moved && !c.Ongoing && moves[c.Column] > 1 // as of the weather
			e.large = e.size >= largeMove && !isHabit || e.size >= largeFault && c.Kind.IsFault()
		}
		return e
	})
	for i, e := range events {
		if e.column == "" && 2*e.size < mostHarm || e.column != "" && 2*e.size < mostRows {
			events[i].large = false
		}
	}
	slices.Reverse(events)
	return largestFirst(events, func(e event) float64 {
		if e.large {
			return 1 + e.size
		}
		return e.size
	})
}

// plainly names a kind of event for a reader who has not met the manual's terms.
func plainly(kind string) string {
	return cmp.Or(map[string]string{
		"new concept":          "a new pattern",
		"concept returned":     "an earlier pattern came back",
		"shift":                "the inputs changed",
		string(drift.Moved):    "values moved",
		string(drift.LossRose): "more errors",
	}[kind], kind)
}

var (
	conceptDetail = regexp.MustCompile(`(?s)^concept (\d+)(.*)$`)
	repeatsDetail = regexp.MustCompile(`, and (\d+) more by row (\d+)$`)
)

// detail says what happened, without the manual's terms.
func (e event) detail() string {
	text := e.text("detail")
	switch e.text("event") {
	case "new concept":
		text = conceptDetail.ReplaceAllString(text, "the model began to learn pattern $1$2")
	case "concept returned":
		text = conceptDetail.ReplaceAllString(text, "the model went back to pattern $1$2")
	}
	found := repeatsDetail.FindStringSubmatch(text)
	if found == nil {
		return text
	}
	times, _ := strconv.ParseInt(found[1], 10, 64) // they are digits
	row, _ := strconv.ParseInt(found[2], 10, 64)
	return strings.TrimSuffix(text, found[0]) + "; the like happened " + phrase.Counted(times, "more time") +
		", up to row " + whole(row)
}

func (e event) briefly() string {
	return conceptDetail.ReplaceAllString(e.name("detail"), "pattern $1$2")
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
		return before - low, "accuracy fell from " + percent(before) + " to as low as " + percent(low)
	case s.Goal != accrete.Classify && high-before > swings*swing:
		// Squared, so that a doubling counts as much as a quarter of the answers going wrong.
		return square(1 - before/high), "error rose from " + rounded(before) + " to as much as " + rounded(high)
	}
	return 0, ""
}

func (s *source) marks(v *View) []lineMark {
	return mapped(cut(v, s.events(), mostMarks, "changes, the largest"), func(e event) lineMark {
		label := plainly(e.name("event")) + ": " + cmp.Or(s.name(e.column), e.briefly())
		return lineMark{At: number(e.since), Time: number(s.timeOf(e.since)), Label: label, Large: e.large}
	})
}

func eventsView(s *source) *View {
	const largest, latest = 7, 3
	events := s.events()
	if len(events) == 0 {
		return nil
	}
	v := &View{ID: "events", Title: "What changed", Wide: true, Guide: "The largest changes first, and then the latest."}
	if slices.ContainsFunc(events, func(e event) bool { return e.text("event") == "new concept" }) {
		v.Guide += " A pattern is a way in which the target follows from the columns. " +
			"The model adapts to a new one by itself."
	}
	// The few latest of the rest move up, so that they are seen too.
	rest := events[min(largest, len(events)):]
	newest := first(largestFirst(rest, func(e event) float64 { return e.since }), latest)
	isNewest := func(e event) bool { return slices.ContainsFunc(newest, func(n event) bool { return n.row == e.row }) }
	events = slices.Concat(first(events, largest), newest, slices.DeleteFunc(rest, isNewest))
	events = cut(v, events, mostEvents, "changes")
	list := &eventChart{Shown: largest + latest, Clock: s.timeAxis()}
	for _, e := range events {
		title := capitalised(plainly(e.name("event")))
		if e.column != "" {
			title += ": " + s.mention(e.column)
		}
		list.Events = append(list.Events, chartEvent{
			Row: number(e.since), Time: number(s.timeOf(e.since)), Title: title,
			Detail: clip(e.detail(), longestSentence), Effect: e.effect, Large: e.large,
		})
	}
	v.Charts = []chart{{Events: list}}
	return v
}
