package cell

import (
	"regexp"
	"strconv"
	"time"
)

var (
	yearThenPeriod = regexp.MustCompile(`(?i)^(\d{4})[-/. ]?([mqw]?)(\d{1,2})$`)
	periodThenYear = regexp.MustCompile(`(?i)^([qw]?)(\d{1,2})[-/ ](\d{4})$`)
	monthThenShort = regexp.MustCompile(`(?i)^[a-z]{3,9}-\d\d$`)
)

// MayBeDay reports whether a period is written as Jan-19, as spreadsheets show a month, but as some write a day too.
func MayBeDay(s string) bool { return monthThenShort.MatchString(s) }

// Period reads the trimmed name of a month, a quarter or an ISO week as its first day: 2025-04,
// 202504, 04/2025, Apr 2025, Apr-25, 2025Q2, Q2 2025 or 2025-W14. These are dates only in a column
// that is known to hold times.
func Period(s string) (Moment, bool) {
	var yearText, unit, nth string
	if m := yearThenPeriod.FindStringSubmatch(s); m != nil && (m[2] != "" || s[4] != '.' && len(s) > len("20254")) {
		yearText, unit, nth = m[1], m[2], m[3]
	} else if m := periodThenYear.FindStringSubmatch(s); m != nil {
		yearText, unit, nth = m[3], m[1], m[2]
	} else if p, ok := splitDate(s); ok && p.month != 0 && p.count == 1 && p.widths[0] == 4 {
		yearText, nth = strconv.Itoa(p.values[0]), strconv.Itoa(p.month)
	} else if ok && p.month != 0 && MayBeDay(s) {
		yearText, nth = strconv.Itoa(fullYear(p.values[0])), strconv.Itoa(p.month)
	}
	year, _ := leadingInt(yearText)
	n, _ := leadingInt(nth)
	var first time.Time
	ok := n >= 1 && year >= 1700 && year < 2200
	switch unit {
	case "q", "Q":
		first, ok = time.Date(year, time.Month(3*n-2), 1, 0, 0, 0, 0, time.UTC), ok && n <= 4
	case "w", "W": // the first week is that of 4 January
		first = time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC)
		first = first.AddDate(0, 0, 7*(n-1)-int(first.Weekday()+7-time.Monday)%7)
		_, week := first.ISOWeek()
		ok = ok && week == n
	default:
		first, ok = time.Date(year, time.Month(n), 1, 0, 0, 0, 0, time.UTC), ok && n <= 12
	}
	if !ok {
		return Moment{}, false
	}
	return Moment{Time: first, HasDate: true}, true
}
