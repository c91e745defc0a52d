package cli

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"

	"example.com/accrete"
	"example.com/accrete/tableio"
)

// The output formats.
const (
	formatCSV   = "csv"
	formatJSONL = "jsonl"
)

// formatOfFile returns the given format, or else any that the file's name implies.
func formatOfFile(path, given string) string {
	if ext := extension(path); given == "" && (ext == formatJSONL || ext == "ndjson") {
		return formatJSONL
	}
	return given
}

func extension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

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

func columnNames(t *accrete.Table) []string {
	names := make([]string, len(t.Columns))
	for i := range t.Columns {
		names[i] = t.Columns[i].Name
	}
	return names
}
