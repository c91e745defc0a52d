package mixture

import (
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/array"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

// categoryLimit is how many of a column's categories are told apart.
const categoryLimit = 32

// A dimension is a number that the clusters model.
type dimension struct {
	onehot.Slot
	ruler
}

type layout []dimension

// modelled is false of the several inputs that a text or a time gives.
func modelled(in *accrete.Input) bool { return in.Name == in.Column }

// slots lists what the schema has to model.
func slots(s *accrete.Schema) (all []onehot.Slot) {
	for i, in := range s.Inputs() {
		if !in.Categorical && modelled(&in) {
			all = append(all, onehot.Number(i))
		}
		for category := range min(len(s.Categories(i)), categoryLimit) {
			all = append(all, onehot.Indicator(i, category))
		}
	}
	return all
}

// with returns the layout followed by the slots that it lacks, up to limit in all.
func (l layout) with(slots []onehot.Slot, limit int) layout {
	present := l.indices()
	for _, s := range slots {
		if _, ok := present[s]; !ok && len(l) < limit {
			l = append(l, dimension{Slot: s})
		}
	}
	return l
}

func (l layout) indices() map[onehot.Slot]int {
	indices := make(map[onehot.Slot]int, len(l))
	for j, d := range l {
		indices[d.Slot] = j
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
			x[j] = l[j].Read(row)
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

// origins relates the layout to an old one, whose slots are numbered alike.
func (l layout) origins(old layout, s *accrete.Schema) []origin {
	indices, siblings := old.indices(), map[int]int{}
	for j, d := range old {
		siblings[d.Input] = j
	}
	return array.Tabulate(len(l), func(j int) origin {
		if from, ok := indices[l[j].Slot]; ok {
			return origin{from: from}
		}
		if from, ok := siblings[l[j].Input]; ok {
			return origin{from: from, zero: true}
		}
		return origin{from: none, zero: s.Inputs()[l[j].Input].Sparse}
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
func (s *sample) pick(rows []int) sample {
	return sample{pickRows(s.x, rows), array.Pick(s.weights, rows)}
}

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
