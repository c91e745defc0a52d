package report

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

const (
	longestName     = 60 // in characters
	longestSentence = 300
)

// clip makes a user's text fit on a line. It shortens the middle, as names often
// differ only at their ends, and shows what would be invisible or reorder its
// neighbours as a replacement character.
func clip(text string, most int) string {
	runes := []rune(text)
	if len(runes) > most {
		tail := most / 4
		runes = append(append(runes[:most-tail-1], '…'), runes[len(runes)-tail:]...)
	}
	for i, r := range runes {
		switch {
		case unicode.IsSpace(r):
			runes[i] = ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			runes[i] = unicode.ReplacementChar
		}
	}
	return string(runes)
}

// fitsAsItIs is a quick test that clip would change nothing.
func fitsAsItIs(text string) bool {
	return len(text) <= longestName && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

// listed joins the first few of so many names.
func listed(names []string, all int) string {
	list := strings.Join(names, ", ")
	if all > len(names) {
		list += fmt.Sprintf(" and %s more", whole(all-len(names)))
	}
	return list
}

func capitalised(word string) string {
	for _, r := range word {
		return string(unicode.ToUpper(r)) + strings.TrimPrefix(word, string(r))
	}
	return ""
}

func plural(noun string) string {
	if strings.HasSuffix(noun, "s") {
		return noun + "es"
	}
	return noun + "s"
}

func whole[T int | int64 | float64](n T) string { return humanize.Comma(int64(n)) }

func rounded(v float64) string { return roundedTo(v, 3) }

// roundedTo writes so many significant digits, or all those before the point.
func roundedTo(v float64, digits int) string {
	size := math.Abs(v)
	switch mantissa, exponent, ok := strings.Cut(strconv.FormatFloat(v, 'e', digits-1, 64), "e"); {
	case size >= math.Pow10(digits)-0.5 && size < 1e9:
		return whole(math.Round(v))
	case ok && v != 0 && (size < 1e-3 || size >= 1e9):
		power, _ := strconv.Atoi(exponent) // as just written
		return strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".") + "e" + strconv.Itoa(power)
	}
	return strconv.FormatFloat(v, 'g', digits, 64)
}

// digitsFor returns how many significant digits show the differences among some values.
func digitsFor(values []float64) int {
	const fewest, most = 3, 12
	low, high := extent(values)
	if digits := math.Ceil(math.Log10(max(-low, high)/(high-low))) + 1; digits <= most {
		return max(fewest, int(digits))
	}
	return fewest
}

// roughPercent is for a share that is only an estimate.
func roughPercent(share float64) string { return percent(max(math.Round(100*share), 1) / 100) }

// percent shows a share, which is 0% or 100% only if it is so exactly.
func percent(share float64) string {
	const mostDecimals = 6
	decimals := 1
	if edge := 100 * min(share, 1-share); edge > 0 && edge < 0.1 {
		decimals = min(int(math.Ceil(-math.Log10(edge))), mostDecimals)
	}
	return strings.TrimSuffix(strconv.FormatFloat(100*share, 'f', decimals, 64), ".0") + "%"
}

// naturalOrder puts 9 before 10.
func naturalOrder(a, b string) int {
	value := func(text string) float64 {
		if v, err := strconv.ParseFloat(text, 64); err == nil {
			return v
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(value(a), value(b)), strings.Compare(a, b))
}
