package grid

import (
	"math"

	"time"

	"example.com/accrete/learner"
)

// Alike returns the steps whose places in the week a step takes, half from each. They are its own
// but at the turn of the year, which a series meets too seldom to learn quickly: 25 and 26 December
// and 1 January start out as Sundays, and the weekdays between as half Saturdays.
func (g *Grid) Alike(index int64) (first, second int64) {
	if !g.HasDays() {
		return index, index
	}
	t := learner.Time{Value: math.Round(g.origin + float64(g.withClosed(index))*g.step)}
	if !g.YearEnd(t) {
		return index, index
	}
	date := t.Date()
	daysAgo := func(days time.Weekday) int64 {
		if alike, open := g.Index(learner.Time{Value: t.Value - day*float64(days)}); open {
			return alike
		}
		return index
	}
	switch d, weekday := date.Day(), date.Weekday(); {
	case d == 25 || d == 26 || d == 1:
		return daysAgo(weekday), daysAgo(weekday)
	case d > 26 && weekday != time.Saturday && weekday != time.Sunday:
		return index, daysAgo(weekday + 1)
	}
	return index, index
}

// YearEnd reports whether t is from Christmas Eve to New Year's Day, on a grid that can tell.
func (g *Grid) YearEnd(t learner.Time) bool {
	if !g.HasDays() {
		return false
	}
	_, month, d := t.Date().Date()
	return month == time.December && d >= 24 || month == time.January && d == 1
}

// SameDate returns how many days before t the same date fell, so many years earlier.
func SameDate(t time.Time, years int) int { return daysBetween(t.AddDate(-years, 0, 0), t) }

// SameWeekday is [SameDate] for the day on which a movable holiday would have fallen: as far from
// Easter, or the same weekday in the same week of the month. Late weeks count from the month's end,
// as in the last Monday of May, except in November, whose best-known holiday is its fourth Thursday.
func SameWeekday(t time.Time, years int) int {
	const fourthWeek = 22
	switch after := t.YearDay() - Easter(t.Year()).YearDay(); {
	case after >= -3 && after <= 1, after == 39, after == 50: // with Ascension and Whit Monday
		return daysBetween(Easter(t.Year()-years), Easter(t.Year()))
	}
	first := t.AddDate(0, 0, 1-t.Day()).AddDate(-years, 0, 0)
	from := (t.Day() - 1) / 7 * 7 // days into the month, of the week that holds it
	if t.Day() >= fourthWeek && t.Month() != time.November {
		from = daysIn(first) - (daysIn(t)-t.Day())/7*7 - 7
	}
	start := first.AddDate(0, 0, from)
	return daysBetween(start, t) / 7 * 7
}

func daysBetween(from, to time.Time) int { return int((to.Unix() - from.Unix()) / day) }

// Easter returns Easter Sunday in the Western churches, by the anonymous Gregorian algorithm.
func Easter(year int) time.Time {
	a, b, c := year%19, year/100, year%100
	h := (19*a + b - b/4 - (b-(b+8)/25+1)/3 + 15) % 30
	l := (32 + 2*(b%4) + 2*(c/4) - h - c%4) % 7
	return time.Date(year, time.March, 22+h+l-7*((a+11*h+22*l)/451), 0, 0, 0, 0, time.UTC)
}
