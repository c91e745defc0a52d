package tableio

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"example.com/accrete/internal/cell"
)

// proseFormats read plain text, with a row for the whole input, for each
// paragraph or for each line.
var proseFormats = []string{"text", "paragraphs", "lines"}

// fileColumn holds the input's name, for a caller who expects it.
const fileColumn = "file"

// A proseReader gathers lines into rows of one text column.
type proseReader struct {
	*grid
	format string
	text   []byte // of the row in hand
	start  int    // its first line
	gaps   bool   // an empty line has been met within it
}

func (j *job) readProse(in *input, format string) error {
	r := &proseReader{grid: j.newGrid(), format: format}
	names := []string{cmp.Or(j.opts.TextColumn, "text")}
	if slices.Contains(j.opts.Expect, fileColumn) && names[0] != fileColumn {
		names = append(names, fileColumn)
	}
	for _, name := range names {
		if _, err := r.addColumn(name, textKind); err != nil {
			return err
		}
	}
	in.onIdle = r.cut
	for {
		line, err := in.line()
		if errors.Is(err, io.EOF) {
			return r.end(in.lines)
		}
		if err != nil {
			return err
		}
		if err := r.addLine(line, in.lines); err != nil {
			return err
		}
	}
}

func (r *proseReader) addLine(line []byte, number int) error {
	empty := len(bytes.TrimSpace(line)) == 0
	if empty && (r.format != "text" || len(r.text) == 0) {
		return r.endText()
	}
	if len(r.text)+len(line) >= maxRowBytes && len(r.text) > 0 {
		r.job.note("the text is longer than %d MiB, so it is cut into several rows, the second from line %d", maxRowBytes>>20, number)
		if err := r.endText(); err != nil {
			return err
		}
	}
	if len(r.text) == 0 {
		r.start = number
	}
	r.text, r.gaps = append(append(r.text, line...), '\n'), r.gaps || empty
	if r.format == "lines" {
		return r.endText()
	}
	return nil
}

func (r *proseReader) endText() error {
	text := string(bytes.TrimSpace(r.text))
	if r.text = r.text[:0]; text == "" {
		return nil
	}
	r.put(0, textValue(text))
	if len(r.columns) > 1 {
		r.put(1, textValue(r.job.name))
	}
	return r.addRow(r.start, 1)
}

func (r *proseReader) end(lines int) error {
	const manyLines = 20
	if r.job.opts.Format == "" && !r.gaps && lines >= manyLines {
		r.job.note("read as one document; use `format=lines` if each line is one, or `format=csv` if it is a table")
	}
	if err := r.endText(); err != nil {
		return err
	}
	if !r.delivered && r.rows() == 0 {
		return errors.New("the input is blank; it needs some text")
	}
	return r.finish()
}

// looksLikeProse tells writing from delimited text. Sentences have commas too, but
// not the same number in each line, and a space after them.
func (j *job) looksLikeProse(sample []byte) bool {
	if j.opts.Delimiter != 0 || j.opts.NoHeader {
		return false
	}
	d := j.findDialect(sample)
	lines := strings.Split(string(sample), "\n")
	header := cell.Trim(lines[max(d.line-1, 0)])
	regular := 10*d.fitting >= 9*d.rows
	if d.cells <= 1 || d.delimiter == ' ' {
		// One column is a table only under a plain name.
		gaps := bytes.Contains(bytes.TrimSpace(sample), []byte("\n\n"))
		return d.titles > 0 || d.hits == 0 && (gaps || d.rows == 0 || !isPlainName(strings.Trim(header, `"`)))
	}
	if d.hits > 0 && regular {
		return false
	}
	const longestName, manyRows = 4, 5 // in words, and rows that rule out chance
	wordy := slices.ContainsFunc(strings.Split(header, string(d.delimiter)), func(name string) bool {
		return len(strings.Fields(name)) > longestName
	})
	spaced := strings.Contains(header, string(d.delimiter)+" ")
	if wordy || spaced || d.titles > 0 {
		return !regular || d.rows < manyRows || wordy && spaced
	}
	return false
}

func isPlainName(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool {
		return r != '_' && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
}

// continuesLikeJSON tells an array of rows from writing that opens with a bracket,
// such as "[1] See below".
func continuesLikeJSON(in *input) bool {
	defer in.mark()()
	r := &jsonReader{in: in, start: -1}
	if first, _ := r.peek(); first != '[' {
		return true
	}
	in.pos++
	second, _ := r.peek()
	return second != '-' && !isDigit(second)
}
