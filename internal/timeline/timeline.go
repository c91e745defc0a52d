// Package timeline relates a stream's rows to their times, and reads lengths of time.
package timeline

import (
	"cmp"
	"math/bits"
	"slices"

	"example.com/accrete/internal/codec"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

const (
	markBytes = 24
	mostMarks = 1 << 16
)

// A Line knows the time of each row. Past its budget, it knows those of older rows only roughly.
type Line struct {
	Budget int64 // in bytes
	marks  []mark
}

// A mark is a row whose time differs from that of the row before.
type mark struct {
	row  int64
	time learner.Time
}

// Add notes the time of the next row, unless it has none.
func (l *Line) Add(row int64, t learner.Time) {
	if t.IsZero() || t == l.Last() {
		return
	}
	if int64(len(l.marks)) >= min(mostMarks, max(l.Budget/markBytes, 8)) {
		l.thin()
	}
	l.marks = append(l.marks, mark{row, t})
}

// thin keeps the latest quarter of the marks, and up to about twice as many others, spaced evenly.
func (l *Line) thin() {
	quarter := len(l.marks) / 4
	old := len(l.marks) - quarter
	// Each stretch of rows keeps its first mark. Stretches only double, so errors do not add up.
	width, kept := bits.Len64(uint64((l.marks[old].row-l.marks[0].row)/int64(2*quarter))), l.marks[:1]
	for i, m := range l.marks {
		if i >= old || m.row>>width != kept[len(kept)-1].row>>width {
			kept = append(kept, m)
		}
	}
	l.marks = kept
}

// At returns the time of a row, counting from 1, or else of the nearest before it that is known.
func (l *Line) At(row int64) learner.Time {
	after, _ := slices.BinarySearchFunc(l.marks, row+1, func(m mark, row int64) int { return cmp.Compare(m.row, row) })
	if after == 0 {
		return learner.Time{}
	}
	return l.marks[after-1].time
}

// First returns the time of the first row that had one.
func (l *Line) First() learner.Time {
	if len(l.marks) == 0 {
		return learner.Time{}
	}
	return l.marks[0].time
}

// Last returns the time of the last row that had one.
func (l *Line) Last() learner.Time {
	if len(l.marks) == 0 {
		return learner.Time{}
	}
	return l.marks[len(l.marks)-1].time
}

// Date adds the column time to a table that has the column row, if it lacks one.
func (l *Line) Date(t *table.Table) {
	if t == nil || t.Column("row") == nil || t.Column("time") != nil {
		return
	}
	times := table.Column{Name: "time", Text: make([]string, t.Len())}
	for i, row := range t.Column("row").Numbers {
		times.Text[i] = l.At(int64(row)).String()
	}
	t.Columns = append(slices.Clip(t.Columns), times)
}

// Clear forgets every time.
func (l *Line) Clear() { l.marks = nil }

// Size returns roughly how many bytes the line holds.
func (l *Line) Size() int64 { return int64(markBytes * len(l.marks)) }

// Code encodes or decodes the line of a stream of so many rows.
func (l *Line) Code(c *codec.Coder, rows int64) {
	var last int64
	codec.Slice(c, &l.marks, func(m *mark) {
		step := m.row - last
		c.Count(&step)
		if c.Check(step > 0 && step <= rows-last, "row of a time"); c.Decoded() {
			m.row = last + step
		}
		learner.CodeTime(c, &m.time)
		last = m.row
	})
}
