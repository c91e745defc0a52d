package cli

import (
	"cmp"
	"context"
	"errors"
	"io"

	"example.com/accrete"
	"example.com/accrete/tableio"
)

// The output formats.
const (
	formatCSV   = "csv"
	formatJSONL = "jsonl"
)

func newTableWriter(w io.Writer, format string) (*tableio.Writer, error) {
	return tableio.NewWriter(w, cmp.Or(format, formatCSV))
}

func writeTable(w io.Writer, format string, t *accrete.Table) error {
	writer, err := newTableWriter(w, format)
	if err != nil {
		return err
	}
	return writer.Write(t)
}

// eachTable calls use on every table of source.
func eachTable(ctx context.Context, source accrete.Source, use func(*accrete.Table) error) error {
	for {
		t, err := source.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(t)
		}
		if err != nil {
			return err
		}
	}
}

func columnNames(t *accrete.Table) []string {
	names := make([]string, len(t.Columns))
	for i := range t.Columns {
		names[i] = t.Columns[i].Name
	}
	return names
}
