package mixture

import "slices"

// An event is something that the user may want to know of.
type event struct {
	row          int64
	name, detail string
}

// mostEvents is how many of the latest are kept.
const mostEvents = 200

func (l *learner) note(name, detail string) {
	l.events = append(l.events[max(0, len(l.events)+1-mostEvents):], event{l.rows, name, detail})
}

func (l *learner) noteOnce(name, detail string) {
	if !slices.ContainsFunc(l.events, func(e event) bool { return e.name == name }) {
		l.note(name, detail)
	}
}
