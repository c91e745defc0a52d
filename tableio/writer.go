package tableio

import (
	"fmt"
	"io"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/fault"
	"example.com/accrete/tableio/internal/format/csv"
	"example.com/accrete/tableio/internal/format/json"
)

// A Writer writes tables as CSV or JSON Lines. It is not safe for concurrent
// use.
//
// In CSV the first table fixes the header, even if it has no rows. The columns
// of later tables are matched to it by name: absent ones are left empty and new
// ones are dropped. Text that a spreadsheet would run as a formula gets a
// leading apostrophe, which a [Reader] removes.
//
// In JSON Lines every row is an object with all its table's columns. Missing
// cells and infinities, which JSON cannot spell, are null.
type Writer struct {
	out     io.Writer
	text    []byte // not yet written
	err     error  // the first from out
	encoder encoder
}

// An encoder spells the rows of one table at a time.
type encoder interface {
	Begin(t *accrete.Table) []byte
	AppendRow(dst []byte, row int) []byte
}

// NewWriter returns a Writer to w in the format "csv" or "jsonl".
func NewWriter(w io.Writer, format string) (*Writer, error) {
	switch format {
	case "csv":
		return &Writer{out: w, encoder: &csv.Encoder{Delimiter: ','}}, nil
	case "jsonl":
		return &Writer{out: w, encoder: new(json.Encoder)}, nil
	}
	return nil, fault.Of(accrete.ErrSpec, "unknown output format %q; use csv or jsonl", format)
}

// NewCSVWriter returns a Writer of CSV as some spreadsheet expects it. The delimiter is a comma,
// a semicolon, a tab or a bar.
func NewCSVWriter(w io.Writer, delimiter byte, decimalComma bool) *Writer {
	return &Writer{out: w, encoder: &csv.Encoder{Delimiter: delimiter, DecimalComma: decimalComma}}
}

// Write writes the rows of t and flushes them.
func (w *Writer) Write(t *accrete.Table) error {
	for i := range t.Columns {
		if c := &t.Columns[i]; c.Len() != t.Len() {
			return fmt.Errorf("column %q has %d cells in a table of %d rows; give every column one cell per row",
				c.Name, c.Len(), t.Len())
		}
	}
	t = t.Expand(nil)
	const leastRoom, mostWaiting = 256, 32 << 10
	w.text = append(slices.Grow(w.text, leastRoom), w.encoder.Begin(t)...)
	for row := 0; row < t.Len() && w.err == nil; row++ {
		if w.text = w.encoder.AppendRow(w.text, row); len(w.text) >= mostWaiting {
			w.flush()
		}
	}
	w.flush()
	return w.err
}

func (w *Writer) flush() {
	if w.err == nil && len(w.text) > 0 {
		_, w.err = w.out.Write(w.text)
	}
	w.text = w.text[:0]
}
