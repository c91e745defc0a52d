package tableio

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// likelyDelimiters are in order of preference.
const likelyDelimiters = ",\t;|"

// A dialect is one way to read delimited text, and how well it suits a sample.
type dialect struct {
	delimiter rune
	layout
	quoted                         int // cells of the header whose quotes this delimiter explains
	allWords, allNumbers, allMixed int // from the header down
}

func (j *job) findDialect(sample []byte) dialect {
	delimiter, sample := cutDeclaration(sample)
	switch {
	case j.opts.Delimiter != 0:
		return j.tryDialect(sample, j.opts.Delimiter)
	case delimiter != 0:
		return j.tryDialect(sample, delimiter)
	case j.opts.Format == "tsv":
		return j.tryDialect(sample, '\t')
	}
	var best dialect
	for _, delimiter := range likelyDelimiters {
		if !bytes.ContainsRune(sample, delimiter) {
			continue
		}
		// A sample with no whole record still shows which delimiter it would use.
		d := j.tryDialect(sample, delimiter)
		if d.cells != 1 && (best.delimiter == 0 || slices.Compare(d.merits(), best.merits()) > 0) {
			best = d
		}
	}
	if best.delimiter != 0 {
		return best
	}
	return j.undelimited(sample)
}

// cutDeclaration reads Excel's first line "sep=;", if it is there, and leaves
// an empty line in its place.
func cutDeclaration(sample []byte) (delimiter rune, rest []byte) {
	const key = "sep="
	line, _, _ := bytes.Cut(sample, []byte{'\n'})
	if len(line) <= len(key) || !bytes.EqualFold(line[:len(key)], []byte(key)) {
		return 0, sample
	}
	delimiter, size := utf8.DecodeRune(line[len(key):])
	if delimiter == '"' || len(bytes.Trim(line[len(key):], string(line[len(key):][:size])+" ")) > 0 {
		return 0, sample
	}
	return delimiter, sample[len(line):]
}

func (j *job) tryDialect(sample []byte, delimiter rune) dialect {
	s, rows := newSplitter(j.inputOf(sample), delimiter), j.newSurvey()
	quoted := map[int]int{}
	// An error here is the end of the sample, or will be met again in earnest.
	for !rows.full() && s.next() == nil {
		if len(s.ends) > 2*maxColumns {
			break
		}
		if s.blankFrom(0) && (s.quoted == 0 || len(rows.rows) == 0 && len(s.ends) > 1 && !j.opts.NoHeader) {
			rows.gap = true
		} else {
			rows.add(s.line, s.cells())
			quoted[s.line] = s.quoted
		}
	}
	d := dialect{delimiter: delimiter, layout: rows.layout()}
	d.quoted = quoted[d.line]
	for _, row := range rows.rows[d.titles:] {
		d.allWords, d.allNumbers, d.allMixed = d.allWords+row.words, d.allNumbers+row.numbers, d.allMixed+row.mixed
	}
	d.allMixed -= d.mixed // names may hold anything
	return d
}

// merits ranks dialects, the weightiest fact first.
func (d dialect) merits() []int {
	quoted := 0
	if d.titles == 0 && d.fitting == d.rows {
		quoted = d.quoted
	}
	return []int{d.hits, quoted, d.fitting, min(d.cells, 1), d.fitting - d.rows, -d.allMixed, d.width}
}

// undelimited returns the dialect of text in which no likely delimiter splits
// the header: numbers set apart by spaces, or else a single column.
func (j *job) undelimited(sample []byte) dialect {
	single, spaced := j.tryDialect(sample, noDelimiter), j.tryDialect(sample, ' ')
	if spaced.cells > 1 && spaced.fitting == spaced.rows && spaced.hits >= single.hits &&
		single.allNumbers == 0 && spaced.allNumbers > spaced.allWords {
		return spaced
	}
	return single
}
