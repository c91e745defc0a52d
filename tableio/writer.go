package tableio

import (
	"bufio"
	"fmt"
	"io"

	"example.com/accrete"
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
	out     *bufio.Writer
	encoder encoder
}

// An encoder spells the rows of one table at a time.
type encoder interface {
	// begin turns to t and returns whatever must precede its rows.
	begin(t *accrete.Table) []byte
	appendRow(dst []byte, row int) []byte
}

// NewWriter returns a Writer to w in the format "csv" or "jsonl".
func NewWriter(w io.Writer, format string) (*Writer, error) {
	switch format {
	case "csv":
		return &Writer{bufio.NewWriter(w), new(csvEncoder)}, nil
	case "jsonl":
		return &Writer{bufio.NewWriter(w), new(jsonEncoder)}, nil
	}
	return nil, fmt.Errorf("unknown output format %q; use csv or jsonl", format)
}

// Write writes the rows of t and flushes them.
func (w *Writer) Write(t *accrete.Table) error {
	for i := range t.Columns {
		if c := &t.Columns[i]; c.Len() != t.Len() {
			return fmt.Errorf("column %q has %d cells in a table of %d rows; give every column one cell per row", c.Name, c.Len(), t.Len())
		}
	}
	if _, err := w.out.Write(w.encoder.begin(t)); err != nil {
		return err
	}
	var line []byte
	for row := range t.Len() {
		line = w.encoder.appendRow(line[:0], row)
		if _, err := w.out.Write(line); err != nil {
			return err
		}
	}
	return w.out.Flush()
}
