package kernel

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/linalg"
)

// A Metric places rows in a Euclidean space whose unit is the lengthscale. A
// number lies along its input's axis. A category or a blank is instead an indicator: a
// step in a direction of its own.
type Metric []Axis

// An Axis is one input. Rows too short to have it take the value Absent.
type Axis struct {
	Input                 int
	Categorical           bool
	Absent, Centre, Scale float64
	Step                  float64 // the length of an indicator
}

// An indicator is a category, or a missing number, on one axis.
type indicator struct{ axis, category int }

// Points are rows placed by a metric.
type Points struct {
	Metric      Metric
	coordinates linalg.Matrix
	indicators  [][]indicator
	norms       []float64                  // squared, indicators included
	holders     func() map[indicator][]int // the points that have each indicator; most sets are never asked
}

// Place returns the rows as points.
func (m Metric) Place(rows [][]float64) *Points {
	// Larger coordinates would lose too much precision in a dot product.
	const farthest = 1e5
	s := &Points{
		Metric: m, coordinates: linalg.New(len(rows), len(m)),
		indicators: make([][]indicator, len(rows)), norms: make([]float64, len(rows)),
	}
	s.holders = sync.OnceValue(s.findHolders)
	var all []indicator
	for i, x := range rows {
		coordinates, first := s.coordinates.Row(i), len(all)
		for d := range m {
			a := &m[d]
			v := a.Absent
			if a.Input < len(x) {
				v = x[a.Input]
			}
			switch {
			case !a.Categorical && math.IsNaN(v):
				all = append(all, indicator{axis: d})
			case !a.Categorical:
				coordinates[d] = min(max((v-a.Centre)*a.Scale, -farthest), farthest)
			case !math.IsNaN(v):
				all = append(all, indicator{axis: d, category: int(v)})
			}
		}
		s.indicators[i] = all[first:]
		for _, m := range s.indicators[i] {
			s.norms[i] += s.squaredStep(m)
		}
		if i == 0 {
			all = slices.Grow(all, len(all)*len(rows)) // as the other rows are likely to be alike
		}
		s.norms[i] += linalg.Dot(coordinates, coordinates)
	}
	return s
}

func (s *Points) findHolders() map[indicator][]int {
	holders := map[indicator][]int{}
	for i, own := range s.indicators {
		for _, m := range own {
			holders[m] = append(holders[m], i)
		}
	}
	return holders
}

func (s *Points) squaredStep(m indicator) float64 {
	return s.Metric[m.axis].Step * s.Metric[m.axis].Step
}

// Len counts the points.
func (s *Points) Len() int { return len(s.norms) }

// Distances returns the squared distance of each point, by row, to each of other.
func (s *Points) Distances(other *Points) linalg.Matrix {
	m := linalg.New(s.Len(), other.Len())
	s.distancesTo(m, other)
	return m
}

func (s *Points) distancesTo(m linalg.Matrix, other *Points) {
	linalg.Mul(m, -2, s.coordinates, linalg.Plain, other.coordinates, linalg.Transposed, 0)
	for i := range m.Rows {
		s.completeDistances(m.Row(i), i, other)
	}
}

// completeDistances turns −2 times the dot products of point i's coordinates with
// other's into squared distances, which rounding can make slightly negative.
func (s *Points) completeDistances(dots []float64, i int, other *Points) {
	for _, m := range s.indicators[i] {
		for _, j := range other.holders()[m] {
			dots[j] -= 2 * s.squaredStep(m)
		}
	}
	linalg.Axpy(dots, 1, other.norms)
	floats.AddConst(s.norms[i], dots)
}

// addWeightedDistances adds to sums[d] the part that axis d contributes to
// Σ weights(i, j)·distance²(s_i, other_j).
func (s *Points) addWeightedDistances(sums []float64, weights linalg.Matrix, other *Points) {
	pulled := linalg.New(s.Len(), len(sums))
	linalg.Mul(pulled, -2, weights, linalg.Plain, other.coordinates, linalg.Plain, 0)
	columnSums := make([]float64, other.Len())
	for i := range s.Len() {
		row := weights.Row(i)
		linalg.Axpy(columnSums, 1, row)
		s.addNorm(sums, i, floats.Sum(row))
		for d, v := range s.coordinates.Row(i) {
			sums[d] += v * pulled.At(i, d)
		}
		for _, m := range s.indicators[i] {
			for _, j := range other.holders()[m] {
				sums[m.axis] -= 2 * s.squaredStep(m) * row[j]
			}
		}
	}
	for j, weight := range columnSums {
		other.addNorm(sums, j, weight)
	}
}

func (s *Points) addNorm(sums []float64, i int, weight float64) {
	for d, v := range s.coordinates.Row(i) {
		sums[d] += weight * v * v
	}
	for _, m := range s.indicators[i] {
		sums[m.axis] += weight * s.squaredStep(m)
	}
}

// Embed returns coordinates with about the points' distances, hashing the indicators.
func (s *Points) Embed() [][]float32 {
	const bits = 16
	embedded := make([][]float32, s.Len())
	for i := range embedded {
		point := make([]float32, bits)
		for _, m := range s.indicators[i] {
			hash := cell.Mix(uint64(m.axis)<<32 + uint64(m.category) + 1)
			step := min(s.Metric[m.axis].Step, 1e5) / math.Sqrt(bits)
			for b := range bits {
				point[b] += float32(step) * (2*float32(hash>>b&1) - 1)
			}
		}
		embedded[i] = append(point, linalg.Map(s.coordinates.Row(i), func(v float64) float32 { return float32(v) })...)
	}
	return embedded
}
