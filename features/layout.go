package features

import (
	"example.com/accrete"
	"example.com/accrete/internal/onehot"
)

// A layout lists the numbers that the features model. A category that is too rare for a
// dimension counts as none of the others.
type layout struct {
	onehot.Layout[onehot.Slot]
	tally onehot.Tally
}

// grow adds the dimensions that row is first to use, up to limit in all. It returns
// the value that each had in earlier rows, and whether any found no room.
func (l *layout) grow(row []float64, inputs []accrete.Input, limit int) (earlier []float64, full bool) {
	for d := range l.Earned(row, inputs, &l.tally) {
		switch {
		case onehot.IsWord(&inputs[d.Input]):
		case len(l.Dimensions) >= limit:
			full = true
		case l.Origin(d, inputs).Zero:
			l.Add(d)
			earlier = append(earlier, 0)
		default:
			l.Add(d)
			earlier = append(earlier, blank)
		}
	}
	return earlier, full
}

// spread writes a row's value in each dimension to x.
func (l *layout) spread(x, row []float64) {
	for j, d := range l.Dimensions {
		x[j] = d.Value(row[d.Input])
	}
}

// gather is the inverse of spread: it chooses each input's strongest category. It
// leaves alone the inputs that have no dimension.
func (l *layout) gather(row, x []float64) {
	strongest := map[int]float64{}
	for j, d := range l.Dimensions {
		if d.Numeric() {
			row[d.Input] = x[j]
		} else if best, ok := strongest[d.Input]; !ok || x[j] > best {
			strongest[d.Input], row[d.Input] = x[j], float64(d.Category)
		}
	}
}
