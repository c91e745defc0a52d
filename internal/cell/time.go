package cell

import (
	"math"
	"regexp"
	"strings"
	"time"
)

// An Order is what a date shows of whether its day or its month comes first.
type Order uint8

// The evidence that one date can give.
const (
	NoOrder     Order = iota // 2025-04-03, 3 April 2025 or 04/04/2025
	DayFirst                 // 23/04/2025
	MonthFirst               // 04/23/2025
	EitherOrder              // 03/04/2025
)

// A Moment is a date, a time of day or both, on the writer's own clock.
type Moment struct {
	Time    time.Time
	HasDate bool
	Zoned   bool // Time is an instant. Otherwise it is a clock's reading, held as UTC.
	Order   Order

	// Fraction is the part of a second that was written after Time. Many spellings drop it.
	Fraction time.Duration
}

// Time reads the trimmed cell s. The argument dayFirst settles only the dates
// that could be read both ways.
func Time(s string, dayFirst bool) (Moment, bool) {
	if s = narrow(s); len(s) < 4 || len(s) > 48 || !hasDigit(s) {
		return Moment{}, false
	}
	date, clock := splitClock(s)
	if at := len(clock) - len(" 2025"); date != "" && at > 0 && clock[at] == ' ' && allDigits(clock[at+1:]) {
		date, clock = date+clock[at:], clock[:at] // as in Thu Apr 3 14:05:00 2025
	}
	sinceMidnight, zone, ok := readClock(clock)
	if !ok {
		return Moment{}, false
	}
	m := Moment{Time: time.Unix(0, 0).UTC(), HasDate: date != ""}
	if m.HasDate {
		m.Time, m.Order, ok = readDate(date, dayFirst)
	}
	m.Fraction = sinceMidnight % time.Second
	m.Time = m.Time.Add(sinceMidnight - m.Fraction)
	if offset, known := zoneOffset(zone); known {
		m.Time, m.Zoned = m.Time.Add(-time.Duration(offset)*time.Second).In(Zone(offset)), true
	}
	return m, ok
}

func hasDigit(s string) bool {
	for i := range len(s) {
		if isDigit(s[i]) {
			return true
		}
	}
	return false
}

// splitClock cuts s where its time of day begins.
func splitClock(s string) (date, clock string) {
	colon := strings.IndexByte(s, ':')
	if colon < 0 {
		return s, ""
	}
	date = strings.TrimRight(s[:colon], "0123456789")
	if colon-len(date) == 4 { // a year, as in the 03/Apr/2025:14:05:00 of web logs
		return s[:colon], s[colon+1:]
	}
	return strings.TrimRight(date, "T ,_"), s[len(date):]
}

// leadingInt reads the digits at the start of s.
func leadingInt(s string) (value, width int) {
	for width < len(s) && width < 9 && isDigit(s[width]) {
		value = value*10 + int(s[width]-'0')
		width++
	}
	return value, width
}

func readClock(s string) (sinceMidnight time.Duration, zone string, ok bool) {
	if s == "" {
		return 0, "", true
	}
	hour, width := leadingInt(s)
	if width == 0 || width > 2 || !strings.HasPrefix(s[width:], ":") {
		return 0, "", false
	}
	s = s[width+1:]
	minute, width := leadingInt(s)
	if width != 2 {
		return 0, "", false
	}
	s = s[width:]
	second := 0
	if strings.HasPrefix(s, ":") {
		if second, width = leadingInt(s[1:]); width != 2 {
			return 0, "", false
		}
		digits, width := leadingInt(strings.TrimLeft(s[3:], ".,"))
		sinceMidnight = time.Duration(digits * int(math.Pow10(9-width)))
		s = strings.TrimLeft(s[3:], ".,0123456789")
	}
	hour, s = readHalfDay(hour, strings.TrimSpace(s))
	offset, name, _ := strings.Cut(s, " ")
	ok = hour < 24 && minute < 60 && second <= 60 && isZone(offset) && isZone(name)
	return sinceMidnight + time.Duration(hour*3600+minute*60+second)*time.Second, offset, ok
}

// readHalfDay applies any am or pm at the start of s.
func readHalfDay(hour int, s string) (int, string) {
	for i, half := range [...]string{"am", "pm", "a.m.", "p.m."} {
		if hour <= 12 && len(s) >= len(half) && strings.EqualFold(s[:len(half)], half) {
			return hour%12 + i%2*12, strings.TrimSpace(s[len(half):])
		}
	}
	return hour, s
}

// dateParts is a date before its numbers have been told apart.
type dateParts struct {
	values, widths [3]int
	count          int
	month          int // from a month's name, or 0
}

func splitDate(s string) (p dateParts, ok bool) {
	for s != "" {
		value, width := leadingInt(s)
		switch {
		case width > 0 && p.count < len(p.values):
			p.values[p.count], p.widths[p.count] = value, width
			p.count++
		case width > 0:
			return p, false
		case strings.IndexByte("-/., ", s[0]) >= 0:
			width = 1
		case strings.HasPrefix(s, "年"), strings.HasPrefix(s, "月"), strings.HasPrefix(s, "日"):
			width = len("年")
		default:
			for width < len(s) && isLetter(s[width]) {
				width++
			}
			if !p.readWord(s[:width]) {
				return p, false
			}
		}
		s = s[width:]
	}
	return p, true
}

// readWord takes a month's name, and passes over a weekday or a joining word.
func (p *dateParts) readWord(word string) bool {
	begins := func(name string) bool {
		return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
	}
	for month := time.January; month <= time.December && p.month == 0; month++ {
		if begins(month.String()) {
			p.month = int(month)
			return true
		}
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		if begins(day.String()) {
			return true
		}
	}
	return word == "st" || word == "nd" || word == "rd" || word == "th" || word == "of" || word == "at"
}

func readDate(s string, dayFirst bool) (date time.Time, order Order, ok bool) {
	p, ok := splitDate(s)
	var year, yearWidth, month, day int
	switch {
	case !ok:
		return date, NoOrder, false
	case p.month != 0 && p.count == 2 && p.widths[0] == 4:
		year, yearWidth, month, day = p.values[0], 4, p.month, p.values[1]
	case p.month != 0 && p.count == 2:
		year, yearWidth, month, day = p.values[1], p.widths[1], p.month, p.values[0]
	case p.month != 0 || p.count != 3 || strings.Contains(s, ",") && isDigit(s[0]):
		return date, NoOrder, false
	case p.widths[0] == 4:
		year, yearWidth, month, day = p.values[0], 4, p.values[1], p.values[2]
	default:
		year, yearWidth, month, day = p.values[2], p.widths[2], p.values[0], p.values[1]
		order = orderOf(p.values[0], p.values[1])
		if order == DayFirst || order == EitherOrder && dayFirst {
			month, day = day, month
		}
	}
	if yearWidth == 2 {
		year = fullYear(year)
	}
	date = time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date, order, (yearWidth == 2 || yearWidth == 4) && int(date.Month()) == month && date.Day() == day
}

// fullYear places two digits in the POSIX window, 1969 to 2068.
func fullYear(year int) int { return 1969 + (year+31)%100 }

func orderOf(first, second int) Order {
	switch {
	case first > 12:
		return DayFirst
	case second > 12:
		return MonthFirst
	case first == second:
		return NoOrder
	}
	return EitherOrder
}

// MayLackOrder is a quick test that is true of every trimmed cell whose [Order] may be other than [NoOrder].
func MayLackOrder(s string) bool {
	_, width := leadingInt(s)
	return len(s) >= len("1/2/25") && width <= 2
}

// TimeOfNumber reads a number that stands in a column of dates: a spreadsheet's count of days,
// digits such as 20250403, or Unix time in seconds or milliseconds.
func TimeOfNumber(v float64) (Moment, bool) {
	const unixSerial, secondsPerDay = 25569, 86400
	m := Moment{HasDate: true}
	switch digits := int(v); {
	case v >= 3000 && v < 80000: // 1908 to 2119; a smaller one may be a year
		m.Time = time.Unix(int64(math.Round((v-unixSerial)*secondsPerDay)), 0).UTC()
	case v >= 1e7 && v < 3e7 && v == float64(digits):
		m.Time = time.Date(digits/10000, time.Month(digits/100%100), digits%100, 0, 0, 0, 0, time.UTC)
		if m.Time.Day() != digits%100 || int(m.Time.Month()) != digits/100%100 {
			return Moment{}, false
		}
	case v >= 1e8 && v < 5e9:
		m.Time, m.Zoned = time.Unix(int64(v), 0).UTC(), true
		m.Fraction = time.Duration(math.Round(math.Mod(v, 1)*1e6)) * time.Microsecond
	case v >= 1e11 && v < 5e12:
		m.Time, m.Zoned = time.UnixMilli(int64(v)).UTC(), true
	default:
		return Moment{}, false
	}
	return m, true
}

var birthName = regexp.MustCompile(`(?i)birth|born|(^|[ _.])dob$`)

// NamesBirth reports whether a column's name says that it holds dates of birth.
func NamesBirth(name string) bool { return birthName.MatchString(name) }
