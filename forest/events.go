package forest

import "cmp"

type eventKind int

// Model files store these numbers.
const (
	newSetting eventKind = iota
	settingReturned
	newClass
	newColumn
	newTask
	inputShift
	eventKinds
)

// An event is something that happened in the stream, with any like it soon after.
type event struct {
	kind         eventKind
	row, lastRow int64 // from 1
	repeats      int64
	task         int
	subject      int // the setting, class or input
}

const (
	maxEvents = 512

	// Before this, a new column or class is no news.
	settlingRows = 100

	// An event joins the last of its kind if it follows within this many rows.
	quietRows = 500
)

// An eventLog keeps the latest events, debounced.
type eventLog struct{ events []event }

func (e *event) like(kind eventKind, task int) bool {
	changesSetting := func(k eventKind) bool { return k == newSetting || k == settingReturned }
	return e.task == task && (e.kind == kind || changesSetting(e.kind) && changesSetting(kind))
}

// absorber returns the event that a new one should join, if any. A few arrivals in
// a row are each worth naming; changes of setting are not.
func (l *eventLog) absorber(kind eventKind, row int64, task int) *event {
	const mostNamed = 3
	var latest *event
	run := 0
	for i := len(l.events) - 1; i >= 0; i-- {
		e := &l.events[i]
		if !e.like(kind, task) {
			continue
		}
		// A stream that keeps changing must stay quiet for longer to count as having stopped.
		if row-e.lastRow >= quietRows*min(1+e.repeats, 2) {
			break
		}
		latest, run = cmp.Or(latest, e), run+1
		if named := kind == newClass || kind == newColumn || kind == newTask; !named || e.repeats > 0 || run == mostNamed {
			return latest
		}
	}
	return nil
}

func (l *eventLog) note(kind eventKind, row int64, task, subject int) {
	row = max(row, 1)
	if e := l.absorber(kind, row, task); e != nil {
		e.lastRow, e.repeats = max(row, e.lastRow), e.repeats+1
		return
	}
	if len(l.events) == maxEvents {
		l.events = l.events[:copy(l.events, l.events[1:])]
	}
	l.events = append(l.events, event{kind: kind, row: row, lastRow: row, task: task, subject: subject})
}
