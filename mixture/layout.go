package mixture

import (
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

// A dimension is a number that the clusters model.
type dimension struct {
	onehot.Slot
	columnScale
}

type layout []dimension

// modelled is false of the several inputs that a text or a time gives.
func modelled(in *accrete.Input) bool { return in.Name == in.Column }

// slots lists what the schema has to model, apart from the categories that must prove common.
func slots(s *accrete.Schema) []onehot.Slot {
	return slices.DeleteFunc(onehot.All(s, onehot.FreeCategories), func(d onehot.Slot) bool {
		return d.Numeric() && !modelled(&s.Inputs()[d.Input])
	})
}

// with returns the layout followed by the slots that it lacks, up to limit in all.
func (l layout) with(slots []onehot.Slot, limit int) layout {
	present := onehot.NewLayout(l)
	for _, s := range slots {
		if _, ok := present.Find(s); !ok && len(present.Dimensions) < limit {
			present.Add(dimension{Slot: s})
		}
	}
	return present.Dimensions
}

// read returns rows [from, to) of b.
func (l layout) read(b *accrete.Batch, from, to int) sample {
	s := sample{linalg.New(to-from, len(l)), make([]float64, to-from)}
	for i := range s.weights {
		row, x := b.Row(from+i), s.x.Row(i)
		s.weights[i] = b.Weight(from + i)
		for j := range l {
			x[j] = l[j].Value(row[l[j].Input])
		}
	}
	return s
}

// none stands for no cluster.
const none = -1

// A sample is some rows, with NaN for a missing cell, and their weights.
type sample struct {
	x       linalg.Matrix
	weights []float64
}

func (s *sample) len() int { return len(s.weights) }

func (s *sample) append(more sample) {
	s.weights = append(s.weights, more.weights...)
	s.x = linalg.Stack(s.x, more.x)
}

// pick returns a copy of some rows.
func (s *sample) pick(rows []int) sample {
	return sample{s.x.PickRows(rows), linalg.Pick(s.weights, rows)}
}

func (s *sample) moved(origins []onehot.Origin) sample {
	x := linalg.New(s.len(), len(origins))
	for i := range x.Rows {
		for j, o := range origins {
			x.Set(i, j, o.Read(s.x.Row(i)))
		}
	}
	return sample{x, slices.Clone(s.weights)}
}
