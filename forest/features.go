package forest

import (
	"math"

	"example.com/accrete"
)

// largestValue keeps sums and differences of features finite as float32.
const largestValue = 1e30

// A featureSet turns a schema's inputs into the features that trees split on. An
// input becomes a feature when it first varies, so that empty and constant
// columns cost nothing.
type featureSet struct {
	groups []group
	first  []float64 // by input: its only value until it varied
	large  []float64 // by input: a large value that awaits another to compare with, or 0
	places []place   // by input
	list   []feature

	// Derived from those.
	waiting []int32 // the inputs that have not varied
	grids   []grid  // by group, if any has a shape
	modal   bool    // the features come from several groups
}

type feature struct {
	input       int
	categorical bool
	sparse      bool
	place

	// origin is subtracted first, if the input varies too little beside its size
	// for float32 to tell its values apart.
	origin float64
}

func (f *feature) encode(v float64) float32 {
	if v -= f.origin; math.Abs(v) > largestValue {
		v = math.Copysign(largestValue, v)
	}
	return float32(v)
}

// adopt makes features of the inputs that first vary in this row.
func (s *featureSet) adopt(row []float64, inputs []accrete.Input, firstRow bool) {
	for j := len(s.first); j < len(row); j++ {
		first := inputs[j].Absent()
		if firstRow {
			first = row[j]
		}
		s.first, s.waiting = append(s.first, first), append(s.waiting, int32(j))
		s.large = append(s.large, 0)
		s.places = append(s.places, locate(inputs[j].Column, s.groups, s.places))
	}
	still := s.waiting[:0]
	for _, j := range s.waiting {
		origin, varies := s.examine(int(j), row[j], inputs[j].Categorical)
		if !varies {
			still = append(still, j)
			continue
		}
		in := &inputs[j]
		s.list = append(s.list, feature{input: int(j), categorical: in.Categorical, sparse: in.Sparse, place: s.places[j], origin: origin})
	}
	if len(still) < len(s.waiting) {
		s.arrange()
	}
	s.waiting = still
}

// examine reports whether an input's latest value makes it a feature, and with what
// origin. One large value beside blanks or zeros may be a timestamp, which needs an
// origin, or a mistake, which must not become one; so the next value decides.
func (s *featureSet) examine(input int, now float64, categorical bool) (origin float64, varies bool) {
	const large = 1e5
	was := s.first[input]
	switch {
	case s.large[input] != 0:
		if math.IsNaN(now) || now == 0 && was == 0 {
			return 0, false
		}
		was = s.large[input]
	case was == now || math.IsNaN(was) && math.IsNaN(now):
		return 0, false
	case (math.IsNaN(was) || was == 0) && math.Abs(now) > large:
		s.large[input] = now
		return 0, false
	case math.IsNaN(now) && math.Abs(was) > large:
		s.large[input] = was
		return 0, false
	}
	if !categorical && math.Abs(now-was) < 1e-3*math.Abs(was) {
		return was, true
	}
	return 0, true
}

// arrange lays the features out by group, in fresh memory since rebuilds may be
// reading the old.
func (s *featureSet) arrange() {
	s.grids = nil
	for i, g := range s.groups {
		if g.width > 0 {
			s.grids = widened(s.grids, len(s.groups)+1)
			s.grids[i+1] = grid{width: g.width, height: g.height}
		}
	}
	for j := 0; j < len(s.list) && len(s.groups) > 0; j++ {
		f := &s.list[j]
		s.modal = s.modal || f.group != s.list[0].group
		if s.grids != nil && s.grids[f.group].width > 0 && !f.categorical {
			g := &s.grids[f.group]
			for len(g.features) <= f.position {
				g.features = append(g.features, none)
			}
			g.features[f.position] = int32(j)
		}
	}
}

// size leaves out the inputs that wait, as their number depends on how far the schema
// has read ahead.
func (s *featureSet) size() int64 { return int64(80 * len(s.list)) }

// encode returns the features of a row, in the memory of dst.
func (s *featureSet) encode(dst []float32, row []float64) []float32 {
	dst = sized(dst, len(s.list))
	for j := range s.list {
		dst[j] = s.list[j].encode(row[s.list[j].input])
	}
	return dst
}

// complete appends to an older row the features adopted since.
func (s *featureSet) complete(x []float32) []float32 {
	for j := len(x); j < len(s.list); j++ {
		x = append(x, s.list[j].encode(s.first[s.list[j].input]))
	}
	return x
}
