package features

import (
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/array"
	"example.com/accrete/internal/onehot"
)

// categoryLimit is how many of a column's categories get a dimension. Later ones
// count as none of those.
const categoryLimit = 32

// A dimension is a number that the features model.
type dimension = onehot.Slot

// A layout lists the dimensions in order of their first values, which unlike the
// schema does not depend on how the stream is cut into tables.
type layout struct {
	dimensions []dimension
	present    []uint32 // for each input, a bit for each of its dimensions
}

func (l *layout) add(d dimension) {
	l.dimensions = append(l.dimensions, d)
	l.present[d.Input] |= bit(d)
}

func bit(d dimension) uint32 { return 1 << max(d.Category, 0) }

// grow adds the dimensions that row is first to use, up to limit in all. It returns
// the value that each had in earlier rows, and whether any found no room.
func (l *layout) grow(row []float64, inputs []accrete.Input, limit int) (earlier []float64, full bool) {
	l.present = append(l.present, make([]uint32, len(row)-len(l.present))...)
	for i, v := range row {
		in, d := &inputs[i], onehot.Number(i)
		if math.IsNaN(v) || in.Sparse && v == 0 || in.Categorical && v >= categoryLimit {
			continue
		}
		before := in.Absent()
		if in.Categorical {
			if d.Category = int(v); l.present[i] != 0 {
				before = 0
			}
		}
		switch {
		case l.present[i]&bit(d) != 0 || onehot.IsWord(in):
		case len(l.dimensions) >= limit:
			full = true
		default:
			l.add(d)
			earlier = append(earlier, before)
		}
	}
	return earlier, full
}

// spread writes a row's value in each dimension to x.
func (l *layout) spread(x, row []float64) {
	for j, d := range l.dimensions {
		x[j] = d.Read(row)
	}
}

// gather is the inverse of spread: it chooses each input's strongest category. It
// leaves alone the inputs that have no dimension.
func (l *layout) gather(row, x []float64) {
	strongest := map[int]float64{}
	for j, d := range l.dimensions {
		if d.Numeric() {
			row[d.Input] = x[j]
		} else if best, ok := strongest[d.Input]; !ok || x[j] > best {
			strongest[d.Input], row[d.Input] = x[j], float64(d.Category)
		}
	}
}

// inSchemaOrder returns the indices of the dimensions, sorted by input.
func (l *layout) inSchemaOrder() []int {
	order := array.Indices(len(l.dimensions))
	slices.SortStableFunc(order, func(a, b int) int { return l.dimensions[a].Input - l.dimensions[b].Input })
	return order
}
