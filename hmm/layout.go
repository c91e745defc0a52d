package hmm

import (
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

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

// A layout lists the numbers that the states model.
type layout struct {
	onehot.Layout[dimension]
	forms []form // that a state may take
}

// place returns the dimension for s, which it adds unless there are limit already.
func (l *layout) place(s onehot.Slot, inputs []accrete.Input, limit int) int {
	if dim, ok := l.Find(s); ok || len(l.Dimensions) >= limit {
		return dim
	}
	return l.Add(dimension{Slot: s, wasZero: l.Origin(s, inputs).Zero})
}

// grow adds the dimensions that a row of inputs is first to use, and reports
// whether all found room.
func (l *layout) grow(cells []float64, inputs []accrete.Input, limit int) bool {
	room := true
	for s := range l.Lacking(cells, inputs, mostCategories) {
		if !onehot.IsWord(&inputs[s.Input]) && l.place(s, inputs, limit) == unknown {
			room = false
		}
	}
	return room
}

// values returns the dimensions of a row of inputs.
func (l *layout) values(cells []float64) []float64 {
	return linalg.Tabulate(len(l.Dimensions), func(dim int) float64 {
		d := &l.Dimensions[dim]
		if v := cells[d.Input]; !d.Numeric() && v < mostCategories {
			if _, known := l.Find(onehot.Indicator(d.Input, int(v))); !known {
				return math.NaN()
			}
		}
		return d.Value(cells[d.Input])
	})
}

func (d *dimension) noteStep(step float64) {
	if step > 0 && (d.step == 0 || step < d.step) {
		d.step = step
	}
}

func (l *layout) noteSteps(f *frames) {
	all := linalg.Indices(f.z.Rows)
	for dim := range l.Dimensions {
		cells := f.cells(now(dim), all)
		slices.Sort(cells)
		for i := 1; i < len(cells); i++ {
			l.Dimensions[dim].noteStep(cells[i] - cells[i-1])
		}
	}
}
