package bridge

import (
	"encoding/binary"
	"math"
	"strings"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
)

// A table travels as four lengths of eight bytes: its rows, and the bytes of the
// three blocks that follow.
//
//	heading  for each column, a letter for its type, its name and a NUL
//	numbers  a little-endian float64 for each cell, column after column
//	text     each cell and a NUL, column after column
const tablePreamble = 4 * lengthSize

// The types of column.
const (
	numberColumn   = 'n'
	singleColumn   = 'f' // numbers that were float32
	timeColumn     = 'd' // microseconds from 1970 on the local clock
	textColumn     = 't'
	categoryColumn = 'c'
	weightColumn   = 'w' // the rows' weights
	sparseColumn   = 's' // its cells are in a table of their own; see sparseRows
)

// decodeTable fills t, reusing its list of columns. Sparse columns get no cells.
func decodeTable(t *accrete.Table, data []byte) (rows int) {
	length := func(i int) int { return int(binary.LittleEndian.Uint64(data[i*lengthSize:])) }
	rows, blocks := length(0), data[tablePreamble:]
	heading, text := string(blocks[:length(1)]), string(blocks[length(1)+length(2):])
	numbers := make([]float64, length(2)/8)
	for i := range numbers {
		numbers[i] = math.Float64frombits(binary.LittleEndian.Uint64(blocks[len(heading)+8*i:]))
	}
	*t = accrete.Table{Columns: t.Columns[:0]}
	for heading != "" {
		var c accrete.Column
		letter := heading[0]
		c.Name, heading, _ = strings.Cut(heading[1:], "\x00")
		switch letter {
		case textColumn, categoryColumn:
			c.Text, c.Categorical = make([]string, rows), letter == categoryColumn
			for i := range c.Text {
				c.Text[i], text, _ = strings.Cut(text, "\x00")
			}
		case numberColumn, singleColumn, timeColumn, weightColumn:
			c.Numbers, numbers = numbers[:rows:rows], numbers[rows:]
		}
		addColumn(t, c, letter)
	}
	if len(t.Columns) == 0 {
		t.Lines = make([]int, rows)
	}
	return rows
}

func addColumn(t *accrete.Table, c accrete.Column, letter byte) {
	switch letter {
	case weightColumn:
		t.Weights = c.Numbers
		return
	case singleColumn: // as the readers of files take them
		for i, v := range c.Numbers {
			c.Numbers[i] = cell.Widen(float32(v))
		}
	case timeColumn:
		c.Times = make([]time.Time, len(c.Numbers))
		for i, v := range c.Numbers {
			if !math.IsNaN(v) {
				c.Times[i] = time.UnixMicro(int64(v)).UTC()
			}
		}
		c.Numbers = nil
	}
	t.Columns = append(t.Columns, c)
}

// encodeTable writes times as text.
func encodeTable(t *accrete.Table) []byte {
	heading, numbers, text := make([]byte, 0, 64), make([]byte, 0, 64), make([]byte, 0, 64)
	for i := range t.Columns {
		c := &t.Columns[i]
		if c.Text == nil && c.Times == nil {
			heading = appendText(append(heading, numberColumn), c.Name)
			for _, v := range c.Numbers {
				numbers = binary.LittleEndian.AppendUint64(numbers, math.Float64bits(v))
			}
			continue
		}
		heading = appendText(append(heading, textColumn), c.Name)
		for row := range c.Len() {
			text = appendText(text, c.Cell(row))
		}
	}
	data := make([]byte, 0, tablePreamble+len(heading)+len(numbers)+len(text))
	for _, n := range []int{t.Len(), len(heading), len(numbers), len(text)} {
		data = binary.LittleEndian.AppendUint64(data, uint64(n))
	}
	return append(append(append(data, heading...), numbers...), text...)
}

func appendText(dst []byte, text string) []byte {
	return append(append(dst, strings.ReplaceAll(text, "\x00", "\uFFFD")...), 0)
}
