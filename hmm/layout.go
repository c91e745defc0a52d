package hmm

import (
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/array"
	"example.com/accrete/internal/onehot"
)

// categoryLimit is how many of a column's categories get a dimension. Later ones
// count as blank.
const categoryLimit = 16

// A dimension is a number that the states model.
type dimension struct {
	onehot.Slot
	step float64 // the least gap seen between two of its values; 0 for none

	wasZero bool // rather than blank, in the rows before its first
}

// in returns the dimension's value in a row that may stop short of it, or be empty.
func (d *dimension) in(values []float64, dim int) float64 {
	switch {
	case dim < len(values):
		return values[dim]
	case d.wasZero && len(values) > 0:
		return 0
	}
	return math.NaN()
}

// A layout lists the dimensions in order of their first values, which unlike the
// schema does not depend on how the stream is cut into tables.
type layout struct {
	forms      []form // that a state may take
	dimensions []dimension
	index      map[onehot.Slot]int
}

// place returns the dimension for s, which it adds unless there are limit already.
func (l *layout) place(s onehot.Slot, in *accrete.Input, limit int) int {
	dim, ok := l.index[s]
	switch {
	case ok:
		return dim
	case len(l.dimensions) >= limit:
		return unknown
	}
	l.index[s], l.dimensions = len(l.dimensions), append(l.dimensions, dimension{Slot: s, wasZero: in.Sparse || l.covers(s.Input)})
	return len(l.dimensions) - 1
}

func (l *layout) covers(input int) bool {
	return slices.ContainsFunc(l.dimensions, func(d dimension) bool { return d.Input == input })
}

// grow adds the dimensions that a row of inputs is first to use, and reports
// whether all found room.
func (l *layout) grow(cells []float64, inputs []accrete.Input, limit int) bool {
	room := true
	for i, v := range cells {
		in, s := &inputs[i], onehot.Number(i)
		if in.Categorical && v < categoryLimit {
			s.Category = int(v)
		} else if in.Categorical || math.IsNaN(v) || in.Sparse && v == 0 || onehot.IsWord(in) {
			continue
		}
		room = l.place(s, in, limit) != unknown && room
	}
	return room
}

// values returns the dimensions of a row of inputs.
func (l *layout) values(cells []float64) []float64 {
	return array.Tabulate(len(l.dimensions), func(dim int) float64 {
		d := &l.dimensions[dim]
		if v := cells[d.Input]; !d.Numeric() && !math.IsNaN(v) {
			if _, known := l.index[onehot.Indicator(d.Input, int(v))]; !known {
				return math.NaN()
			}
		}
		return d.Read(cells)
	})
}

func (d *dimension) noteStep(step float64) {
	if step > 0 && (d.step == 0 || step < d.step) {
		d.step = step
	}
}

func (l *layout) noteSteps(f *frames) {
	all := array.Indices(f.z.Rows)
	for dim := range l.dimensions {
		cells := f.cells(now(dim), all)
		slices.Sort(cells)
		for i := 1; i < len(cells); i++ {
			l.dimensions[dim].noteStep(cells[i] - cells[i-1])
		}
	}
}
