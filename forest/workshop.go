package forest

// A workshop is what the cohorts of one task work with: its rows, its random
// numbers and scratch memory.
type workshop struct {
	*forest
	duty    duty
	layout  layout
	numeric bool
	outputs int
	fence   fence
	rng     random

	bounds bounds // derived from fence

	builder builder // for deepening
	items   []item
	chain   []int32
	mean    []float64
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

// origin returns a value central to the numeric targets.
func (w *workshop) origin() float64 { return (w.bounds.low + w.bounds.high) / 2 }

func (w *workshop) recipe(o *odds) recipe {
	return recipe{numeric: w.numeric, oblique: w.oblique, features: w.features.list, grids: w.features.grids, odds: o}
}
