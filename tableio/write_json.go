package tableio

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
)

type jsonEncoder struct {
	columns []accrete.Column
	keys    [][]byte
}

func (e *jsonEncoder) begin(t *accrete.Table) []byte {
	e.columns, e.keys = t.Columns, slices.Grow(e.keys[:0], len(t.Columns))
	for _, c := range t.Columns {
		e.keys = append(e.keys, append(appendJSONString(make([]byte, 0, len(c.Name)+len(`"":`)), c.Name), ':'))
	}
	return nil
}

func (e *jsonEncoder) appendRow(dst []byte, row int) []byte {
	dst = append(dst, '{')
	for i := range e.columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendJSONCell(append(dst, e.keys[i]...), &e.columns[i], row)
	}
	return append(dst, "}\n"...)
}

func appendJSONCell(dst []byte, c *accrete.Column, row int) []byte {
	if len(c.Numbers) > 0 {
		if v := c.Numbers[row]; !math.IsNaN(v) && !math.IsInf(v, 0) {
			return cell.AppendNumber(dst, v)
		}
	} else if s := c.Cell(row); s != "" {
		return appendJSONString(dst, s)
	}
	return append(dst, "null"...)
}

func appendJSONString(dst []byte, s string) []byte {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&`, r) }) {
		return append(append(append(dst, '"'), s...), '"')
	}
	quoted, _ := json.Marshal(s) // a string always encodes
	return append(dst, quoted...)
}
