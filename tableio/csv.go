package tableio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/phrase"
)

// A csvReader gathers records into tables of text. The cells of a table are
// all cut from one string.
type csvReader struct {
	cutter
	*splitter
	names    []string
	preamble []record // the header and what is above it, which joined files repeat

	block  []byte  // the waiting cells, row by row, each followed by one byte
	sizes  []int32 // of each, with that byte
	starts []int   // where each row starts
}

func (j *job) readCSV(in *input, d dialect) error {
	r := &csvReader{splitter: newSplitter(in, d.delimiter)}
	r.cutter = cutter{job: j, take: r.table}
	in.onIdle = r.cut
	err := r.readHeader(d)
	if errors.Is(err, io.EOF) {
		return errEmpty
	}
	if err == nil && j.opts.NoHeader {
		err = r.addRow()
	}
	for err == nil {
		if err = r.next(); err == nil && !r.skip() {
			err = r.addRow()
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	return r.finish()
}

// readHeader leaves the header as the current record.
func (r *csvReader) readHeader(d dialect) error {
	for r.line < d.line || r.quoted == 0 && r.blankFrom(0) {
		if err := r.next(); err != nil {
			return err
		}
		if len(r.preamble) <= maxTitles+1 && !r.blankFrom(0) {
			r.preamble = append(r.preamble, record{text: slices.Clone(r.text), quoted: r.quoted})
		}
	}
	width := d.width
	if width == 0 {
		width = len(r.ends)
	}
	if width > maxColumns {
		return atLine(r.line, errManyColumns)
	}
	header, names := r.cells(), nameSet{job: r.job}
	for i := range width {
		name, err := names.add(r.job.headerName(header, i))
		if err != nil {
			return atLine(r.line, err)
		}
		r.names = append(r.names, name)
	}
	r.job.noteHeader(d.layout)
	// A lone word, or numbers, could be a row that happens to match.
	if r.job.opts.NoHeader || width == 1 || d.words == 0 {
		r.preamble = nil
	}
	return nil
}

// skip reports whether the current record is not a row.
func (r *csvReader) skip() bool {
	if r.quoted == 0 && r.blankFrom(0) {
		if len(r.ends) > 1 {
			r.job.note("skipped line %d and any others that hold only separators", r.line)
		}
		return true
	}
	for i := range r.preamble {
		if p := &r.preamble[i]; p.quoted == r.quoted && bytes.Equal(p.text, r.text) {
			r.job.note("skipped line %d and any others that repeat the header", r.line)
			return true
		}
	}
	return false
}

func (r *csvReader) addRow() error {
	width := len(r.names)
	if len(r.ends) < width || !r.blankFrom(width) {
		return atLine(r.line, r.ragged())
	}
	start, long := 0, 0
	for _, end := range r.ends[:width] {
		long += longBytes(end - start)
		r.sizes, start = append(r.sizes, int32(end+1-start)), end+1
	}
	r.starts = append(r.starts, len(r.block))
	r.block = append(append(r.block, r.text[:start-1]...), 0)
	return r.endRow(r.line, width, long)
}

func (r *csvReader) ragged() error {
	got, want := len(r.ends), len(r.names)
	if got < want {
		return fmt.Errorf("the row has %s where %d are expected, and ends before column %.60q; add the missing cells, even if empty, or remove the row",
			phrase.Counted(got, "cell"), want, r.names[got])
	}
	return fmt.Errorf("the row has %d cells where the table has %s, ending with %.60q; put quotes around any cell that contains %q, or remove the extra cells",
		got, phrase.Counted(want, "column"), r.names[want-1], r.delimiter)
}

func (r *csvReader) table(rows int) *accrete.Table {
	text, width := string(r.block), len(r.names)
	cells := make([]string, rows*width)
	t := &accrete.Table{Columns: make([]accrete.Column, width)}
	for i, name := range r.names {
		column := cells[i*rows : (i+1)*rows : (i+1)*rows]
		for row := range column {
			from := r.starts[row]
			r.starts[row] += int(r.sizes[row*width+i]) // on to the row's next cell
			column[row] = unguard(text[from : r.starts[row]-1])
		}
		t.Columns[i] = accrete.Column{Name: name, Text: column}
	}
	r.block, r.sizes, r.starts = r.block[:0], r.sizes[:0], r.starts[:0]
	return t
}
