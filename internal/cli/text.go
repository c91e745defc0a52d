package cli

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// A page gathers text for people to read. Tabs separate cells, which are aligned
// with those of the lines next to them.
type page struct {
	text bytes.Buffer
}

func (p *page) line(format string, args ...any) {
	fmt.Fprintf(&p.text, format+"\n", args...)
}

// paragraph starts a new block with the given line.
func (p *page) paragraph(format string, args ...any) {
	if p.text.Len() > 0 {
		p.text.WriteByte('\n')
	}
	p.line(format, args...)
}

func (p *page) print(w io.Writer) error {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := p.text.WriteTo(aligned); err != nil {
		return err
	}
	return aligned.Flush()
}

// shown returns a user's name or label, shortened, and quoted if it could be
// mistaken for the text around it.
func shown(name string) string {
	const most = 40
	if utf8.RuneCountInString(name) > most {
		name = fmt.Sprintf("%.*s...", most, name)
	}
	if name == "" || strings.Contains(name, ",") {
		return strconv.Quote(name)
	}
	return oneLine(name)
}

// oneLine quotes text if it holds anything unprintable.
func oneLine(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// listed shows as many of the names as fit a line.
func listed(names []string) string {
	const width = 48
	var text string
	for i, name := range names {
		switch name = shown(name); {
		case i == 0:
			text = name
		case len(text)+len(name) > width && i < len(names)-1:
			return fmt.Sprintf("%s and %s more", text, whole(len(names)-i))
		default:
			text += ", " + name
		}
	}
	return text
}

func whole[T int | int64](n T) string { return humanize.Comma(int64(n)) }

// counted returns a count with its noun, which must have a regular plural.
func counted[T int | int64](n T, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return whole(n) + " " + noun
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// rounded shows four significant digits, or all those before the point.
func rounded(v float64) string {
	if size := math.Abs(v); size >= 1000 && size < 1e15 {
		return whole(int64(math.Round(v)))
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}

func byteSize(n int64) string { return humanize.IBytes(uint64(n)) }
