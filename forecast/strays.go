package forecast

import (
	"fmt"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/phrase"
)

const (
	// A leap in time is over so many times the longest of at least so many gaps between values.
	leapGaps, leastGaps = 10, 8

	leastLeap = 28 * 24 * 60 * 60 // seconds between dates: more than most closures, and less than a mistyped month

	mostStrays = 8 // more leaps than this are no slips, but a longer step
)

// A stray is a lone value far beyond all others in time, as when a year is mistyped. It is stored,
// but counts only once another comes near it or time catches up.
type stray struct {
	series *series
	time   accrete.Time
}

func (s *series) straysAfter(latest float64) (strays []stray) {
	for _, p := range s.points[s.last(latest)+1:] {
		if !math.IsNaN(p.value) {
			strays = append(strays, stray{s, p.time})
		}
	}
	return strays
}

// advance moves the latest time for a value that has been stored, unless it is a stray.
func (l *forecaster) advance(s *series, t accrete.Time) {
	if t.Value <= l.latest {
		return
	}
	latest := t.Value
	if l.isLeap(s, t, l.latest) {
		lone := len(l.strays) < mostStrays
		for _, other := range l.strays {
			if other.series == s && other.time.Value == t.Value {
				return
			}
			if !l.isLeap(s, t, other.time.Value) {
				lone, latest = false, max(latest, other.time.Value)
			}
		}
		if lone {
			l.strays = append(l.strays, stray{s, t})
			return
		}
	}
	l.latest = latest
	if slices.ContainsFunc(l.strays, func(other stray) bool { return other.time.Value <= latest }) {
		l.index()
	}
}

// isLeap reports whether two times are far apart by the gaps in a series, and in the first in case it is new.
func (l *forecaster) isLeap(s *series, t accrete.Time, other float64) bool {
	leap, gaps := math.Abs(t.Value-other), 0
	if t.IsDate() && leap <= leastLeap {
		return false
	}
	for _, s := range slices.Compact([]*series{s, l.series[0]}) {
		for at := s.last(l.latest); at > 0; at-- {
			if gaps++; leap <= leapGaps*(s.points[at].time.Value-s.points[at-1].time.Value) {
				return false
			}
		}
	}
	return gaps >= leastGaps
}

func (l *forecaster) strayDoubts() (doubts []string) {
	for _, stray := range l.strays {
		value := "the value at " + stray.time.String()
		if name := stray.series.name; name != "" {
			value = fmt.Sprintf("the value of %s at %s", phrase.Shown(name), stray.time)
		}
		if at, found := stray.series.find(stray.time); found && stray.series.points[at].row > 0 {
			value += fmt.Sprintf(" (row %d)", stray.series.points[at].row)
		}
		doubts = append(doubts, value+" is far ahead of all others in time, and is left out until later rows bear it out; "+
			"if its time is wrong, forget that row and learn it again")
	}
	slices.Sort(doubts) // the strays' order is not saved
	return doubts
}
