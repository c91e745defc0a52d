package mixture

import (
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
)

// categoryLimit is how many of a column's categories are told apart.
const categoryLimit = 32

// A source is a numeric input, or one category of an input.
type source struct{ input, category int }

const numeric = -1 // in place of a category

// A dimension holds a source's number, or 1 for the category and 0 for any other.
type dimension struct {
	source
	ruler
}

type layout []dimension

// modelled is false of the several inputs that a text or a time gives.
func modelled(in *accrete.Input) bool { return in.Name == in.Column }

// sources lists what the schema has to model.
func sources(s *accrete.Schema) (all []source) {
	for i, in := range s.Inputs() {
		if !in.Categorical && modelled(&in) {
			all = append(all, source{i, numeric})
		}
		for category := range min(len(s.Categories(i)), categoryLimit) {
			all = append(all, source{i, category})
		}
	}
	return all
}

// with returns the layout followed by the sources that it lacks, up to limit in all.
func (l layout) with(sources []source, limit int) layout {
	present := l.indices()
	for _, s := range sources {
		if _, ok := present[s]; !ok && len(l) < limit {
			l = append(l, dimension{source: s})
		}
	}
	return l
}

func (l layout) indices() map[source]int {
	indices := make(map[source]int, len(l))
	for j, d := range l {
		indices[d.source] = j
	}
	return indices
}

// read returns rows [from, to) of b.
func (l layout) read(b *accrete.Batch, from, to int) sample {
	s := sample{linalg.New(to-from, len(l)), make([]float64, to-from)}
	for i := range s.weights {
		row, x := b.Row(from+i), s.x.Row(i)
		s.weights[i] = b.Weight(from + i)
		for j := range l {
			switch d := &l[j]; {
			case d.category == numeric || math.IsNaN(row[d.input]):
				x[j] = row[d.input]
			case int(row[d.input]) == d.category:
				x[j] = 1
			}
		}
	}
	return s
}

// An origin says where a dimension of a new layout comes from in an old one.
type origin struct {
	from int  // the old dimension that holds its values, or tells when it is missing, or else none
	zero bool // it is zero unless missing
}

const none = -1

// origins relates the layout to an old one, whose sources are numbered alike.
func (l layout) origins(old layout, s *accrete.Schema) []origin {
	indices, siblings := old.indices(), map[int]int{}
	for j, d := range old {
		siblings[d.input] = j
	}
	return tabulate(len(l), func(j int) origin {
		if from, ok := indices[l[j].source]; ok {
			return origin{from: from}
		}
		if from, ok := siblings[l[j].input]; ok {
			return origin{from: from, zero: true}
		}
		return origin{from: none, zero: s.Inputs()[l[j].input].Sparse}
	})
}

// A sample is some rows, with NaN for a missing cell, and their weights.
type sample struct {
	x       linalg.Matrix
	weights []float64
}

func (s *sample) len() int { return len(s.weights) }

func (s *sample) append(more sample) {
	s.weights = append(s.weights, more.weights...)
	s.x = stack(s.x, more.x)
}

// pick returns a copy of some rows.
func (s *sample) pick(rows []int) sample { return sample{pickRows(s.x, rows), pick(s.weights, rows)} }

func (s *sample) moved(origins []origin) sample {
	x := linalg.New(s.len(), len(origins))
	for i := range x.Rows {
		for j, o := range origins {
			v := math.NaN()
			if o.from != none {
				v = s.x.At(i, o.from)
			}
			if !o.zero || o.from != none && math.IsNaN(v) {
				x.Set(i, j, v)
			}
		}
	}
	return sample{x, slices.Clone(s.weights)}
}
