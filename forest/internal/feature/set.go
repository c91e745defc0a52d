// Package feature turns a schema's inputs into the float32 features that experts see.
package feature

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/cell"
	"example.com/accrete/learner"
)

// MaxCategories is the most that a schema gives one input.
const MaxCategories = 4096

const (
	// A first value beyond this may be a timestamp, whose steps float32 would lose.
	largeValue = 1e5

	// Values that differ by less than this share of their size need an origin.
	narrowShare = 1e-3

	featureBytes = 88
)

// A Set makes an input a feature when it first varies, so that empty and constant
// columns cost nothing.
type Set struct {
	Groups []Group
	List   []Feature

	first  []float64 // by input: its only value until it varied
	large  []float64 // by input: a large or tiny value that awaits another to compare with, or 0
	places []Place   // by input

	// Derived from those.
	waiting    []int32 // the inputs that have not varied
	unsized    []int32 // features
	Grids      []Grid  // by group, if any has a shape
	Multimodal bool    // the features come from several groups
}

// A Feature is an input that has varied.
type Feature struct {
	Input       int
	Column      uint32 // as terms have it
	Categorical bool
	Sparse      bool
	Calendar    bool
	Place
	Units
}

// Units fit an input to float32. For most they are zero, and change nothing.
type Units struct {
	// Origin is subtracted first, if the input varies too little beside its size
	// for float32 to tell its values apart.
	Origin float64

	// Exponent is the power of two that then divides it, if its values are tiny or huge.
	Exponent int

	// Unsized says that it has been only blank or zero, so that any exponent can still be chosen.
	Unsized bool
}

// Given reports whether a cell has a value. A sparse feature's zero is none.
func (f *Feature) Given(v float32) bool { return !num.Missing(v) && (v != 0 || !f.Sparse) }

func (s *Set) feature(input int, in *accrete.Input, units Units) Feature {
	return Feature{
		Input: input, Column: learner.TermColumn(in.Column),
		Categorical: in.Categorical, Sparse: in.Sparse, Calendar: in.Calendar,
		Place: s.places[input], Units: units,
	}
}

// Adopt makes features of the inputs that first vary in this row.
func (s *Set) Adopt(row []float64, inputs []accrete.Input, firstRow bool) {
	for j := len(s.first); j < len(row); j++ {
		first := inputs[j].Absent()
		if firstRow {
			first = row[j]
		}
		s.first, s.waiting = append(s.first, first), append(s.waiting, int32(j))
		s.large = append(s.large, 0)
		s.places = append(s.places, locate(inputs[j].Column, s.Groups, s.places))
	}
	s.size(row)
	still, known := s.waiting[:0], len(s.List)
	for _, j := range s.waiting {
		units, varies := s.examine(int(j), row[j], inputs[j].Categorical)
		if !varies {
			still = append(still, j)
			continue
		}
		s.List = append(s.List, s.feature(int(j), &inputs[j], units))
	}
	if len(still) < len(s.waiting) {
		// By name, with x9 before x10, so that the order of a table's columns changes no tree.
		slices.SortStableFunc(s.List[known:], func(f, g Feature) int {
			a, b := cell.NameKey(inputs[f.Input].Column), cell.NameKey(inputs[g.Input].Column)
			return cmp.Or(len(a)-len(b), cmp.Compare(a, b))
		})
		s.arrange()
	}
	s.waiting = still
}

// examine reports whether an input's latest value makes it a feature, and in what
// units. One large value beside blanks or zeros may be a timestamp, which needs an
// origin, or a mistake, which must not become one; so the next value decides. So it does
// after a tiny one.
func (s *Set) examine(input int, now float64, categorical bool) (units Units, varies bool) {
	was := s.first[input]
	switch {
	case s.large[input] != 0:
		if math.IsNaN(now) || now == 0 && was == 0 {
			return units, false
		}
		was = s.large[input]
	case was == now || math.IsNaN(was) && math.IsNaN(now):
		return units, false
	case (math.IsNaN(was) || was == 0) && (math.Abs(now) > largeValue || tiny(now)):
		s.large[input] = now
		return units, false
	case math.IsNaN(now) && math.Abs(was) > largeValue:
		s.large[input] = was
		return units, false
	}
	if !categorical && math.Abs(now-was) < narrowShare*math.Abs(was) {
		units.Origin = was
	}
	units.Exponent = exponentFor(was-units.Origin, now-units.Origin)
	units.Unsized = !categorical && !(math.Abs(was) > 0 || math.Abs(now) > 0)
	return units, true
}

// Size leaves out the inputs that wait, as their number depends on how far the schema
// has read ahead.
func (s *Set) Size() int64 { return int64(featureBytes * len(s.List)) }

// Encode returns the features of a row, in the memory of dst.
func (s *Set) Encode(dst []float32, row []float64) []float32 {
	dst = num.Sized(dst, len(s.List))
	for j := range s.List {
		dst[j] = s.List[j].encode(row[s.List[j].Input])
	}
	return dst
}

// Complete appends to an older row the features adopted since.
func (s *Set) Complete(x []float32) []float32 {
	for j := len(x); j < len(s.List); j++ {
		x = append(x, s.List[j].encode(s.first[s.List[j].Input]))
	}
	return x
}

// Decode returns the inputs that gave a stored row.
func (s *Set) Decode(x []float32) []float64 {
	row := slices.Clone(s.first)
	for j, v := range x {
		row[s.List[j].Input] = s.List[j].Decode(v)
	}
	return row
}
