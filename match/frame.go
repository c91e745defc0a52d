package match

import (
	"math"
	"slices"

	"example.com/accrete/internal/linalg"
)

// A frame is the coordinates in which atoms are matched: the columns that vary,
// each with mean 0 and variance 1. The model is the same in any units, but its
// arithmetic would overflow or cancel in some.
type frame struct {
	centre, scale []float64 // by given column; a constant one has a scale of 0
	columns       []int     // the given column of each coordinate
	ones          []float64 // the weight of an unweighted atom
}

// newFrame measures atoms, of which there must be some. Unless centred is set, it
// keeps the origin where it is.
func newFrame(atoms [][]float64, centred bool) frame {
	f := frame{centre: make([]float64, len(atoms[0]))}
	if centred {
		f.centre = meanOf(atoms)
	}
	f.scale = deviations(atoms, f.centre)
	for column, scale := range f.scale {
		if scale > 0 {
			f.columns, f.ones = append(f.columns, column), append(f.ones, 1)
		}
	}
	return f
}

// meanOf is exact in a constant column.
func meanOf(atoms [][]float64) []float64 {
	mean := slices.Clone(atoms[0])
	for i, atom := range atoms {
		share := 1 / float64(i+1)
		for column, v := range atom {
			mean[column] += share * (v - mean[column])
		}
	}
	return mean
}

// deviations returns each column's root mean square distance from centre, even
// if the squares themselves would underflow.
func deviations(atoms [][]float64, centre []float64) []float64 {
	reach, squares := make([]float64, len(centre)), make([]float64, len(centre))
	for _, atom := range atoms {
		for column, v := range atom {
			reach[column] = max(reach[column], math.Abs(v-centre[column]))
		}
	}
	for _, atom := range atoms {
		for column, v := range atom {
			if reach[column] > 0 {
				squares[column] += square((v - centre[column]) / reach[column])
			}
		}
	}
	for column := range reach {
		reach[column] *= math.Sqrt(squares[column] / float64(len(atoms)))
	}
	return reach
}

func square(v float64) float64 { return v * v }

// covers reports whether the frame can express s without losing precision or a
// column that has begun to vary.
func (f *frame) covers(s *site) bool {
	const mostDeviations = 100
	if f.centre == nil {
		return false
	}
	for _, atom := range s.given.Atoms {
		for column, v := range atom {
			if math.Abs(v-f.centre[column]) > mostDeviations*f.scale[column] {
				return false
			}
		}
	}
	return true
}

// express sets the values and weights of the atoms of s.
func (f *frame) express(s *site) {
	s.values = linalg.New(len(s.atoms), len(f.columns))
	for i := range s.atoms {
		a := &s.atoms[i]
		a.value, a.weight = s.values.Row(i), f.ones
		if s.weighted() {
			a.weight = make([]float64, len(f.columns))
		}
		for d, column := range f.columns {
			a.value[d] = (s.given.Atoms[i][column] - f.centre[column]) / f.scale[column]
			a.weight[d] = s.weight(i, column)
		}
	}
}

// point returns a position in the atoms' own units.
func (f *frame) point(coordinates []float64) []float64 {
	point := slices.Clone(f.centre)
	for d, column := range f.columns {
		point[column] += f.scale[column] * coordinates[d]
	}
	return point
}

// lengths returns standard deviations in the atoms' own units.
func (f *frame) lengths(variances []float64) []float64 {
	lengths := make([]float64, len(f.scale))
	for d, column := range f.columns {
		lengths[column] = f.scale[column] * math.Sqrt(variances[d])
	}
	return lengths
}
