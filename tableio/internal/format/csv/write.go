package csv

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/tableio/internal/grid"
	"example.com/accrete/tableio/internal/header"
	"example.com/accrete/tableio/internal/source"
)

// An Encoder spells rows. It does not use encoding/csv, which cannot be told to quote a
// cell. Quotes are what keep a Reader from taking a row for a blank or a header.
type Encoder struct {
	Delimiter    byte // one of the likely ones
	DecimalComma bool

	names   []string
	header  []byte
	columns []*accrete.Column // the current table's, by name; nil where absent
}

// Begin turns to t, and returns whatever must precede its rows.
func (e *Encoder) Begin(t *accrete.Table) []byte {
	first := e.names == nil
	if first && len(t.Columns) > 0 {
		e.fixHeader(t)
	}
	e.columns = e.columns[:0]
	for i, name := range e.names {
		e.columns = append(e.columns, e.find(t, i, name))
	}
	if first {
		return e.header
	}
	return nil
}

// find returns the column of t that belongs at position i, or nil.
func (e *Encoder) find(t *accrete.Table, i int, name string) *accrete.Column {
	if i < len(t.Columns) && t.Columns[i].Name == name {
		return &t.Columns[i]
	}
	c := t.Column(name)
	if c != nil && c.Name != name && slices.Contains(e.names, c.Name) {
		return nil // it differs only in case, and has its own place
	}
	return c
}

func (e *Encoder) fixHeader(t *accrete.Table) {
	for i, c := range t.Columns {
		if i > 0 {
			e.header = append(e.header, e.Delimiter)
		}
		e.names = append(e.names, c.Name)
		e.header = appendText(e.header, c.Name, i == 0 && !safeStart(c.Name, len(t.Columns)))
	}
	e.header = append(e.header, '\n')
}

// safeStart reports whether a file can start with this name, unquoted, and not
// be taken for another format or dialect.
func safeStart(name string, columns int) bool {
	return name != "" && !strings.ContainsAny(name[:1], "{[%#") && !strings.ContainsAny(name, ":=") &&
		(columns > 1 || !strings.Contains(name, " "))
}

// AppendRow spells a row of that table.
func (e *Encoder) AppendRow(dst []byte, row int) []byte {
	if len(e.columns) == 0 {
		return dst
	}
	line := e.appendCells(dst, row, false)
	if own := line[len(dst):]; bytes.Equal(own, e.header) || !slices.ContainsFunc(own, e.isContent) {
		return e.appendCells(dst, row, true)
	}
	return line
}

func (e *Encoder) isContent(c byte) bool { return c != e.Delimiter && c != '\n' }

func (e *Encoder) appendCells(dst []byte, row int, quote bool) []byte {
	for _, c := range e.columns {
		switch {
		case c == nil:
			dst = appendText(dst, "", quote)
		case len(c.Numbers) > 0 && e.DecimalComma:
			if text := strings.Replace(c.Cell(row), ".", ",", 1); quote || e.Delimiter == ',' {
				dst = appendText(dst, text, quote)
			} else {
				dst = append(dst, text...)
			}
		case len(c.Numbers) > 0 && !math.IsNaN(c.Numbers[row]) && !quote:
			dst = cell.AppendNumber(dst, c.Numbers[row])
		default:
			dst = appendText(dst, c.Cell(row), quote)
		}
		dst = append(dst, e.Delimiter)
	}
	dst[len(dst)-1] = '\n'
	return dst
}

func appendText(dst []byte, s string, quote bool) []byte {
	if grid.NeedsGuard(s) {
		s = "'" + s
	}
	const special = header.LikelyDelimiters + endOfFile + "\"\r\n"
	if !quote && !strings.ContainsAny(s, special) && cell.Trim(s) == s && !strings.HasPrefix(s, source.ByteOrderMark) {
		return append(dst, s...)
	}
	dst = append(dst, '"')
	dst = append(dst, strings.ReplaceAll(s, `"`, `""`)...)
	return append(dst, '"')
}
