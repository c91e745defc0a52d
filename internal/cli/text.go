package cli

import (
	"bytes"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"example.com/accrete/internal/phrase"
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

func shown(name string) string                       { return phrase.Shown(name) }
func oneLine(text string) string                     { return phrase.OneLine(text) }
func listed(names []string) string                   { return phrase.Listed(names) }
func whole[T int | int64](n T) string                { return phrase.Whole(n) }
func counted[T int | int64](n T, noun string) string { return phrase.Counted(n, noun) }
func percent(share float64) string                   { return phrase.Percent(share) }
func rounded(v float64) string                       { return phrase.Rounded(v) }
func byteSize(n int64) string                        { return humanize.IBytes(uint64(n)) }
