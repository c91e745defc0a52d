package forecast

import (
	"math"

	"example.com/accrete"
	"example.com/accrete/forecast/internal/smooth"
)

// A follower is the state of one series under a fit, after some of its points.
type follower struct {
	*smooth.State
	fit   *fit
	place int
	read  int          // how many points it has passed
	time  accrete.Time // of the latest value

	// By input: its latest value, and whether that has ever changed.
	inputs []float64
	varies []bool

	x, regressors []float64
}

func (f *fit) newFollower(place int) *follower {
	n := len(f.inputs)
	s := &follower{State: smooth.New(&f.layout), fit: f, place: place, varies: make([]bool, n)}
	s.inputs, s.x, s.regressors = make([]float64, n), make([]float64, n), make([]float64, n)
	for j := range s.inputs {
		s.inputs[j] = math.NaN()
	}
	return s
}

// catchUp reads the series' values up to a time. Of several in one step, it takes the first.
func (f *follower) catchUp(s *series, until float64) {
	for last := s.last(until); f.read <= last; f.read++ {
		p := s.points[f.read]
		if index, open := f.fit.grid.Index(p.time); open && !math.IsNaN(p.value) && (f.Seen == 0 || index > f.Index) {
			f.add(s, f.read, index)
		}
	}
}

func (f *follower) add(s *series, at int, index int64) {
	s.row(f.x, at)
	for j, v := range f.x {
		if !math.IsNaN(v) {
			f.varies[j], f.inputs[j] = f.varies[j] || !math.IsNaN(f.inputs[j]) && v != f.inputs[j], v
		}
	}
	f.time = s.points[at].time
	f.Add(index, s.points[at].value, f.fit.regressors(f.regressors, f.x))
}

// regressors returns inputs as numbers, in dst. Of a category, they say whether it is other than the first.
func (f *fit) regressors(dst, x []float64) []float64 {
	dst = dst[:0]
	for j, in := range f.inputs {
		if dst = append(dst, x[j]); in.categorical {
			dst[j] = min(x[j], 1)
		}
	}
	return dst
}
