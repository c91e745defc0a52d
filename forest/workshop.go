package forest

// A workshop is what the cohorts of one task work with: its rows, its random
// numbers and scratch memory.
type workshop struct {
	*forest
	duty     duty
	layout   layout
	numeric  bool
	outputs  int
	sequence sequence
	fence    fence
	rng      random

	bounds bounds // derived from fence

	builder      builder // for borrowing
	items        []item
	mean         []float64
	classWeights []float32
}

// example returns a stored row with every feature, and its target tamed.
func (w *workshop) example(at int32) example {
	row := &w.store.slots[at]
	if len(row.x) < len(w.features.list) {
		row.x = w.features.complete(row.x)
	}
	e := row.example
	if w.numeric {
		e.value = w.bounds.tame(e.value)
	}
	return e
}

// origin returns the ordinary target nearest zero. From there, float32 keeps both
// small targets beside large ones and small differences between large ones.
func (w *workshop) origin() float64 { return clamp(0, w.bounds.low, w.bounds.high) }

func (w *workshop) recipe(o *odds) recipe {
	return recipe{classes: w.outputs * int(bit(!w.numeric)), oblique: w.oblique, features: w.features.list, grids: w.features.grids, odds: o}
}
