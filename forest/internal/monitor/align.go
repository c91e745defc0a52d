package monitor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/accrete/forest/internal/num"
)

// An Alignment undoes a sensor's change of offset and gain.
type Alignment struct {
	Active       bool
	Offset, Gain float64
}

// Align puts x on the scale of the rows that were learned.
func (m *Monitor) Align(x []float32) { align(x, m.Alignments) }

func align(x []float32, by []Alignment) {
	for j, a := range by {
		if a.Active && !num.Missing(x[j]) {
			x[j] = float32(num.Finite(a.Offset + a.Gain*float64(x[j])))
		}
	}
}

// Unalign undoes [Monitor.Align].
func (m *Monitor) Unalign(x []float32) {
	for j, a := range m.Alignments {
		if a.Active && !num.Missing(x[j]) {
			x[j] = float32(num.Finite((float64(x[j]) - a.Offset) / a.Gain))
		}
	}
}

// A location is a feature's trimmed mean and standard deviation. The latter is 0 if the feature
// cannot be aligned.
type location struct{ centre, spread float64 }

func (m *Monitor) locate(rows [][]float32) []location {
	features := m.Rows.Features()
	all := make([]location, len(features))
	var values []float64
	for j, f := range features {
		values = values[:0]
		for _, x := range rows {
			if !num.Missing(x[j]) {
				values = append(values, float64(x[j]))
			}
		}
		if len(values) >= TestedRows && !f.Categorical && !m.Moves(f) {
			slices.Sort(values)
			trim := len(values) / trimmedShare
			all[j].centre, all[j].spread = stat.PopMeanStdDev(values[trim:len(values)-trim], nil)
		}
	}
	return all
}

// match returns the alignments that take each feature that has moved to where it was.
func match(now, was []location) []Alignment {
	all := make([]Alignment, len(now))
	for j, from := range now {
		if to := was[j]; from.spread > 0 && to.spread > 0 {
			gain := to.spread / from.spread
			moved := math.Abs(from.centre-to.centre) > movedCentre*to.spread || math.Abs(math.Log(gain)) > movedSpread
			all[j] = Alignment{Active: moved, Offset: to.centre - gain*from.centre, Gain: gain}
		}
	}
	return all
}
