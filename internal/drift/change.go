package drift

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/phrase"
	"example.com/accrete/learner"
)

// A Kind is a sort of change.
type Kind string

// The kinds.
const (
	Blank            Kind = "blank"
	Absent           Kind = "absent"
	Filled           Kind = "fewer blanks"
	Stuck            Kind = "stuck"
	Rescaled         Kind = "new scale"
	OutOfRange       Kind = "out of range"
	NewValue         Kind = "new value"
	NewCategories    Kind = "new categories"
	Moved            Kind = "moved"
	PredictionsMoved Kind = "predictions moved"
	LossRose         Kind = "loss rose"
	LabelsFlipped    Kind = "labels flipped"
	Normal           Kind = "back to normal"
)

var kinds = []Kind{
	Blank, Absent, Filled, Stuck, Rescaled, OutOfRange, NewValue, NewCategories,
	Moved, PredictionsMoved, LossRose, LabelsFlipped, Normal,
}

// IsFault reports whether such a change is more often a fault in the data than news about the world.
func (k Kind) IsFault() bool {
	return slices.Contains([]Kind{Blank, Absent, Stuck, Rescaled, OutOfRange, NewValue, NewCategories, LabelsFlipped}, k)
}

// A Change is something that began to differ in a stream. Rows count from 1.
type Change struct {
	Kind   Kind   `json:"event"`
	Column string `json:"column"`         // the target's, for predictions and loss
	Row    int64  `json:"row"`            // at which it was noticed
	Since  int64  `json:"since_row"`      // at which it began
	Time   string `json:"time,omitempty"` // of that row

	// Size is the share of rows that are affected, from 0 to 1.
	Size float64 `json:"size"`

	// Ongoing says that the column has neither returned to normal nor been so for long enough to make this normal.
	Ongoing bool `json:"ongoing"`

	// Until is the row at which it ended, if it did.
	Until int64 `json:"until_row,omitempty"`

	// Learned is set only if the rows were merely predicted. It says how many the model had taken in.
	Learned int64 `json:"learned,omitempty"`

	Detail string `json:"detail"` // says it all in words
}

// AmongPredicted comes before a change's detail in the table events, if its rows were only predicted.
const AmongPredicted = "in the rows predicted, "

// Compare puts the largest changes first: faults, then other changes, then returns to normal.
func Compare(a, b Change) int { return cmp.Compare(rank(b.Kind, b.Size), rank(a.Kind, a.Size)) }

func rank(kind Kind, size float64) float64 {
	switch {
	case kind == Normal:
		return size - 1
	case kind.IsFault():
		return size + 1
	}
	return size
}

// A stamp is a row and its time.
type stamp struct {
	row  int64
	time learner.Time
}

func (s stamp) String() string {
	row := "row " + phrase.Whole(s.row)
	switch {
	case s.time.IsZero():
		return row
	case !s.time.IsDate():
		return fmt.Sprintf("time %s (%s)", s.time, row)
	}
	return fmt.Sprintf("%s (%s)", strings.TrimSuffix(s.time.Date().Format("2 January 2006, 15:04"), ", 00:00"), row)
}

// An entry is a change as it is kept.
type entry struct {
	kind   Kind
	column string
	aspect aspect
	row    int64
	since  stamp
	size   float64

	what, how string // before and after the time. Only how may show cells.
	site      string // of a merge, at which it was noticed
	ongoing   bool
	until     int64 // the row at which it ended
	learned   int64 // by the model, if the rows were only predicted

	repeats, lastRow int64 // of the brief ones like it that followed
}

func (e *entry) change() Change {
	detail := e.what + " since " + e.since.String()
	if e.site != "" {
		detail += " of site " + phrase.Shown(e.site)
	}
	if detail += e.how; e.repeats > 0 {
		detail += fmt.Sprintf("; briefly again %s by row %s", phrase.Counted(e.repeats, "time"), phrase.Whole(e.lastRow))
	}
	return Change{
		Kind: e.kind, Column: e.column, Row: e.row, Since: e.since.row, Time: e.since.time.String(),
		Size: e.size, Ongoing: e.ongoing, Until: e.until, Learned: e.learned, Detail: detail,
	}
}

// An aspect is one of the ways in which a column can change. Each is watched apart, so that none masks another.
type aspect int

const (
	ofBlanks aspect = iota
	ofRuns
	ofValues
	ofNovelty
	ofPredictions
	ofLoss
	ofFlips
	aspects
)

const (
	// After so many returns to normal, an aspect's brief changes are only counted.
	habitual = 2

	// No change that lasts this many rows is brief.
	mostPatience = 300

	// A change that lasts this many rows is the new normal.
	settledRows = 20_000
)

// An episode lasts from a change of one aspect of a column to its return to normal.
type episode struct {
	began int64  // 0 if all is normal
	held  *entry // a change that is yet to prove more than brief

	// Of the earlier episodes.
	ended   int64
	longest int64
	largest float64 // by rank
}

func (e *episode) open() bool { return e.began > 0 }

// begin logs a change, unless it is like those that come and go.
func (e *episode) begin(c *check, change entry) {
	const margin = 0.25 // by which a change outranks the habit
	ranked := rank(change.kind, change.size)
	change.row, change.ongoing = c.row, true
	if e.ended >= habitual && ranked < e.largest+margin && (!e.open() || e.held != nil) {
		e.held = &change
	} else {
		e.held, c.found = nil, append(c.found, change)
	}
	e.began, e.largest = cmp.Or(e.began, change.since.row), max(e.largest, ranked)
}

// wait logs a held change that has lasted, and closes an episode that has become normal.
func (e *episode) wait(c *check, column string, a aspect) {
	if e.held != nil && (c.last || c.row-e.held.since.row > min(2*e.longest+blockRows, mostPatience)) {
		e.held.row = c.row
		e.held, c.found = nil, append(c.found, *e.held)
	}
	if e.open() && c.row-e.began > settledRows {
		e.began = 0
		c.log.close(column, a, c.row)
	}
}

// end logs a return to normal.
func (e *episode) end(c *check, back entry) {
	if e.held != nil {
		c.log.repeat(e.held)
	} else {
		back.kind, back.row = Normal, c.row
		c.found = append(c.found, back)
		c.log.close(back.column, back.aspect, back.since.row)
	}
	e.began, e.held, e.ended, e.longest = 0, nil, e.ended+1, max(e.longest, back.since.row-e.began)
}

const (
	mostEntries = 512
	entryBytes  = 320 // with its text, as a rule

	// When more columns change at once, the rest share an entry for each kind.
	mostAtOnce = 12
)

// A log keeps the latest changes.
type log struct {
	entries []entry
	most    int
}

// add takes the changes that one check found.
func (l *log) add(found []entry) {
	slices.SortStableFunc(found, func(a, b entry) int {
		return cmp.Or(cmp.Compare(rank(b.kind, b.size), rank(a.kind, a.size)), cmp.Compare(a.column, b.column))
	})
	named := min(len(found), mostAtOnce)
	for _, e := range found[:named] {
		l.close(e.column, e.aspect, e.since.row)
		l.entries = append(l.entries, e)
	}
	for _, kind := range kinds {
		var first entry
		var others []string
		for _, e := range found[named:] {
			if e.kind == kind && first.kind == "" {
				first = e
			} else if e.kind == kind {
				others = append(others, e.column)
			}
		}
		if others != nil {
			first.how += fmt.Sprintf("; likewise %s: %s", phrase.Counted(len(others), "other column"), fault.List(others))
		}
		if first.kind != "" {
			l.entries = append(l.entries, first)
		}
	}
	l.entries = slices.Delete(l.entries, 0, max(0, len(l.entries)-l.most))
}

func (l *log) close(column string, a aspect, row int64) {
	for i := range l.entries {
		if e := &l.entries[i]; e.ongoing && e.aspect == a && e.column == column {
			e.ongoing, e.until = false, max(row, e.since.row)
		}
	}
}

// repeat counts a brief change with the last one like it.
func (l *log) repeat(brief *entry) {
	for i := range slices.Backward(l.entries) {
		if e := &l.entries[i]; e.aspect == brief.aspect && e.column == brief.column && e.kind != Normal {
			e.repeats, e.lastRow = e.repeats+1, brief.row
			return
		}
	}
}

// percent shows a share, which is 0% or 100% only if it is so exactly.
func percent(share float64) string {
	switch p := 100 * share; {
	case p > 0 && p < 1:
		return "under 1%"
	case p > 99 && p < 100:
		return "over 99%"
	default:
		return fmt.Sprint(math.Round(p), "%")
	}
}
