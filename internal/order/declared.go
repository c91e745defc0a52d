package order

import (
	"cmp"
	"math"

	"example.com/accrete/table"
)

// declaredTimes follows the column that is declared to hold the rows' times.
type declaredTimes struct {
	trend
	last float64
}

func (d *declaredTimes) add(times []float64) {
	for _, t := range times {
		if math.IsNaN(t) {
			continue
		}
		if d.cells == 0 {
			d.last = t
		}
		d.trend.add(cmp.Compare(t, d.last))
		d.last = t
	}
}

// planByTime sorts rows by their times. Those that tie keep their order, and one without a time
// stays after the row before it.
func (s *Survey) planByTime() Plan {
	switch {
	case s.times.falls == 0:
		return Plan{}
	case s.times.rises == 0:
		return Plan{Method: Reverse, Column: s.Time}
	}
	last, read := math.Inf(-1), s.Times
	return Plan{Method: ByTime, Column: s.Time, times: func(t *table.Table) []float64 {
		times := read(t)
		for row, at := range times {
			if !math.IsNaN(at) {
				last = at
			}
			times[row] = last
		}
		return times
	}}
}
