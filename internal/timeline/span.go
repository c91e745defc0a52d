package timeline

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/accrete/internal/fault"
)

// A Span is a length of time.
type Span struct {
	Length float64 // in seconds, or in the units of plain times
	Plain  bool
}

const longest = 1e11 // seconds

type spanUnit struct {
	names   []string // the usual one first
	seconds float64
}

var units = []spanUnit{
	{[]string{"w", "week", "weeks"}, 7 * 24 * 3600},
	{[]string{"d", "day", "days"}, 24 * 3600},
	{[]string{"h", "hr", "hrs", "hour", "hours"}, 3600},
	{[]string{"m", "min", "mins", "minute", "minutes"}, 60},
	{[]string{"s", "sec", "secs", "second", "seconds"}, 1},
	{[]string{"ms"}, 1e-3},
}

var spanPart = regexp.MustCompile(`^\s*(\d{1,12}(?:\.\d{1,9})?)\s*([A-Za-z]+)\s*`)

// ParseSpan reads such as 3d, 1h30m or 2 weeks or, for times that are plain numbers, 2steps.
func ParseSpan(text string) (span Span, err error) {
	for rest := text; rest != ""; {
		part := spanPart.FindStringSubmatch(rest)
		if part == nil {
			return Span{}, notSpan(text)
		}
		n, _ := strconv.ParseFloat(part[1], 64) // the pattern admits only numbers
		unit := strings.ToLower(part[2])
		if (unit == "step" || unit == "steps") && part[0] == text {
			return Span{n, true}, nil
		}
		at := slices.IndexFunc(units, func(u spanUnit) bool { return slices.Contains(u.names, unit) })
		if at < 0 || part[2] == "M" { // which often means months
			return Span{}, notSpan(text)
		}
		span.Length, rest = span.Length+n*units[at].seconds, rest[len(part[0]):]
	}
	if span.Length = math.Round(span.Length*1e3) / 1e3; span.Length > longest {
		return Span{}, notSpan(text)
	}
	return span, nil
}

func notSpan(text string) error {
	return fault.Spec("%s is not a length of time; write such as 90s, 15m, 6h, 3d or 2w, "+
		"or 2steps if the times are plain numbers", fault.Quote(text))
}

// String spells s in the longest unit, up to a day, that gives a whole number. No time at all is empty.
func (s Span) String() string {
	switch {
	case s.Length == 0:
		return ""
	case s.Plain:
		return strconv.FormatFloat(s.Length, 'f', -1, 64) + "steps"
	}
	for _, u := range units[1:5] {
		if n := s.Length / u.seconds; n == float64(int64(n)) {
			return strconv.FormatInt(int64(n), 10) + u.names[0]
		}
	}
	return strconv.FormatFloat(s.Length, 'f', -1, 64) + "s"
}
