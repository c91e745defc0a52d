package features

import (
	"math"
	"slices"

	"example.com/accrete"
)

// categoryLimit is how many of a column's categories get a dimension. Later ones
// count as none of those.
const categoryLimit = 32

const notACategory = -1

// A dimension is a numeric input, or an indicator of one category of an input.
type dimension struct{ input, category int }

// A layout lists the dimensions in order of their first values, which unlike the
// schema does not depend on how the stream is cut into tables.
type layout struct {
	dimensions []dimension
	present    []uint32 // for each input, a bit for each of its dimensions
}

func isWord(in *accrete.Input) bool { return in.Sparse && in.Name != in.Column }

func (l *layout) add(d dimension) {
	l.dimensions = append(l.dimensions, d)
	l.present[d.input] |= d.bit()
}

func (d dimension) bit() uint32 { return 1 << max(d.category, 0) }

// grow adds the dimensions that row is first to use, up to limit in all. It returns
// the value that each had in earlier rows, and whether any found no room.
func (l *layout) grow(row []float64, inputs []accrete.Input, limit int) (earlier []float64, full bool) {
	l.present = append(l.present, make([]uint32, len(row)-len(l.present))...)
	for i, v := range row {
		in, d := &inputs[i], dimension{i, notACategory}
		if math.IsNaN(v) || in.Sparse && v == 0 || in.Categorical && v >= categoryLimit {
			continue
		}
		before := in.Absent()
		if in.Categorical {
			if d.category = int(v); l.present[i] != 0 {
				before = 0
			}
		}
		switch {
		case l.present[i]&d.bit() != 0 || isWord(in):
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
		switch v := row[d.input]; {
		case d.category == notACategory || math.IsNaN(v):
			x[j] = v
		case int(v) == d.category:
			x[j] = 1
		default:
			x[j] = 0
		}
	}
}

// gather is the inverse of spread: it chooses each input's strongest category. It
// leaves alone the inputs that have no dimension.
func (l *layout) gather(row, x []float64) {
	strongest := map[int]float64{}
	for j, d := range l.dimensions {
		if d.category == notACategory {
			row[d.input] = x[j]
		} else if best, ok := strongest[d.input]; !ok || x[j] > best {
			strongest[d.input], row[d.input] = x[j], float64(d.category)
		}
	}
}

func (d dimension) name(s *accrete.Schema) string {
	name := s.Inputs()[d.input].Name
	if d.category == notACategory {
		return name
	}
	return name + "=" + s.Categories(d.input)[d.category]
}

// inSchemaOrder returns the indices of the dimensions, sorted by input.
func (l *layout) inSchemaOrder() []int {
	order := make([]int, len(l.dimensions))
	for j := range order {
		order[j] = j
	}
	slices.SortStableFunc(order, func(a, b int) int { return l.dimensions[a].input - l.dimensions[b].input })
	return order
}
