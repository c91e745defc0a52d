// Package phrase spells names and numbers for people to read.
package phrase

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Shown returns a user's name or label, shortened, and quoted if it could be
// mistaken for the text around it.
func Shown(name string) string {
	const most = 40
	if utf8.RuneCountInString(name) > most {
		name = fmt.Sprintf("%.*s...", most, name)
	}
	if name == "" || strings.Contains(name, ",") {
		return strconv.Quote(name)
	}
	return OneLine(name)
}

// OneLine quotes text if it holds anything unprintable.
func OneLine(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// Listed shows as many of the names as fit a line.
func Listed(names []string) string {
	const width = 48
	var text string
	for i, name := range names {
		switch name = Shown(name); {
		case i == 0:
			text = name
		case len(text)+len(name) > width && i < len(names)-1:
			return fmt.Sprintf("%s and %s more", text, Whole(len(names)-i))
		default:
			text += ", " + name
		}
	}
	return text
}

// Whole groups the digits of n.
func Whole[T int | int64](n T) string { return humanize.Comma(int64(n)) }

// Counted returns a count with its noun, which must have a regular plural.
func Counted[T int | int64](n T, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return Whole(n) + " " + noun
}

// Percent shows a share to one decimal.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// Rounded shows four significant digits, or all those before the point.
func Rounded(v float64) string {
	if size := math.Abs(v); size >= 1000 && size < 1e15 {
		return Whole(int64(math.Round(v)))
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}
