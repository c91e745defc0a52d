package tableio

import (
	"strings"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/phrase"
)

const (
	maxTitles  = 50  // rows above the header, not counting empty ones
	sampleRows = 100 // rows that are studied to find it
)

// An outline is what a row shows of whether it is a title, a header or data.
type outline struct {
	line    int
	cells   int
	used    int // cells up to the last that is not blank
	filled  int
	words   int
	numbers int  // and times
	hits    int  // names that the caller expects
	mixed   int  // words that contain a likely delimiter
	gap     bool // an empty row comes before it
	comment bool
}

// A survey collects the outlines of the first rows that are not empty.
type survey struct {
	expected map[string]bool
	noHeader bool
	rows     []outline
	gap      bool
}

func (j *job) newSurvey() *survey {
	s := &survey{expected: map[string]bool{}, noHeader: j.opts.NoHeader}
	for _, name := range j.opts.Expect {
		s.expected[cell.FoldName(name)] = true
	}
	return s
}

func (s *survey) full() bool { return len(s.rows) >= sampleRows }

// add outlines the next row.
func (s *survey) add(line int, cells []string) {
	o := outline{line: line, cells: len(cells), gap: s.gap, comment: len(cells) > 0 && strings.HasPrefix(cells[0], "#")}
	for i, c := range cells {
		if c = cell.Trim(c); c == "" {
			continue
		}
		o.used = i + 1
		o.filled++
		if len(s.expected) > 0 && s.expected[cell.FoldName(unguard(c))] {
			o.hits++
		}
		switch {
		case isQuantity(c):
			o.numbers++
		case strings.ContainsAny(c, likelyDelimiters):
			o.mixed++
			o.words++
		case !cell.Blank(c):
			o.words++
		}
	}
	s.rows, s.gap = append(s.rows, o), false
}

func isQuantity(s string) bool {
	if _, _, ok := cell.Number(s, false); ok {
		return true
	}
	_, ok := cell.Time(s, false)
	return ok
}

// A layout says where a table starts and how wide it is.
type layout struct {
	outline     // of the header, or of the first row if there is none
	titles  int // rows above it
	width   int // columns, without those that only trailing separators make
	rows    int // rows of data seen
	fitting int // those of them that have the right number of cells
}

func (s *survey) layout() layout {
	var l layout
	if len(s.rows) == 0 {
		return l
	}
	for i := 1; i < len(s.rows) && i <= maxTitles && !s.noHeader; i++ {
		if s.rows[i].heads(s.rows[:i], s.rows[i+1:]) {
			l.titles = i
		}
	}
	l.outline = s.rows[l.titles]
	l.width = max(l.used, 1)
	body := s.rows[l.titles+1:]
	if s.noHeader {
		body, l.width = s.rows, l.cells
	}
	l.rows = len(body)
	for _, row := range body {
		if row.fits(l.outline) {
			l.fitting++
			l.width = max(l.width, row.used)
		}
	}
	return l
}

func (o outline) fits(header outline) bool { return o.cells >= header.used && o.used <= header.cells }
func (o outline) onlyWords() bool          { return o.words == o.filled }

// heads reports whether o is a header and the rows above it are titles. It asks
// for good evidence, since a wrong yes loses rows, while a wrong no only ends in
// an error about a ragged row or a missing column.
func (o outline) heads(above, below []outline) bool {
	t := o.lookUp(above)
	misfits, wider := 0, 0
	for _, row := range below {
		if !row.fits(o) {
			misfits++
		} else if row.used > t.widest {
			wider++
		}
	}
	if o.hits < t.hits || misfits > min(len(below)/2, 1+len(below)/10) {
		return false
	}
	named := o.hits > t.hits
	typed := len(below) > 0 && below[0].numbers > 0
	apart := o.gap && (len(below) == 0 || !below[0].gap)
	if t.rivals > 0 {
		evidence := tally(named, typed, apart)
		return o.onlyWords() && o.filled == o.used && (evidence == 3 || evidence == 2 && (t.rivals == 1 || !t.numbers))
	}
	apart = apart || t.widest <= 1
	switch {
	case named:
		return true
	case 2*wider < len(below):
		return false
	case o.onlyWords():
		return apart || typed || len(below) > 0 && 2*t.widest <= o.used
	}
	return apart && o.words > 0 && o.filled >= 3
}

// titleBlock sums up the rows above a possible header.
type titleBlock struct {
	widest, hits int
	rivals       int  // rows that are full enough to be the header themselves
	numbers      bool // one of those looks like data
}

func (o outline) lookUp(above []outline) (t titleBlock) {
	for _, row := range above {
		t.hits = max(t.hits, row.hits)
		if row.comment && o.onlyWords() && (row.cells != o.cells || o.hits > row.hits) {
			continue
		}
		t.widest = max(t.widest, row.used)
		if row.used >= o.used || row.filled >= o.filled {
			t.rivals++
			t.numbers = t.numbers || row.numbers > 0
		}
	}
	return t
}

func tally(facts ...bool) (n int) {
	for _, fact := range facts {
		if fact {
			n++
		}
	}
	return n
}

func (j *job) noteHeader(l layout) {
	if l.titles > 0 {
		j.note("the header is line %d; skipped %s above it", l.line, phrase.Counted(l.titles, "title row"))
	}
	if !j.opts.NoHeader && l.numbers > 0 && l.words == 0 && l.hits == 0 {
		j.note("line %d holds only numbers but is taken as the header; use `no_header` if it is data", l.line)
	}
}
