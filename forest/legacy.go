package forest

import (
	"cmp"
	"math"
	"slices"
)

// A parent is a task whose rows go into a task of another forest.
type parent struct {
	task      *task
	translate func(x []float32) []float32
	classes   []int // as for a donor
}

// A legacy is one row in a parent's store.
type legacy struct {
	from *parent
	at   int32
}

func (l legacy) slot() *slot { return &l.from.task.store.slots[l.at] }

// A ranked legacy is preferred to those of higher rank.
type ranked struct {
	legacy
	rank float64
}

func byRank(a, b ranked) int { return cmp.Compare(a.rank, b.rank) }

// inputs returns a row as the heir sees it, and whether that leaves anything to see.
func (h *heir) inputs(l legacy) ([]float32, bool) {
	x := l.from.translate(l.slot().x)
	if h.duty < 0 {
		return x, true
	}
	return h.features.isolate(x[:0], x, int(h.duty)), h.features.present(nil, x)[h.duty]
}

func (h *heir) wants(l legacy) bool {
	if h.duty < 0 {
		return true
	}
	_, present := h.inputs(l)
	return present
}

// output returns the heir's output for a labelled row, adding one if need be.
func (h *heir) output(l legacy) int32 {
	var class int32
	if !h.numeric {
		class = int32(renumber(l.from.classes, int(l.from.task.classes[l.slot().output])))
	}
	output, known := h.outputOf[class]
	if !known {
		output = int32(h.outputs)
		h.outputOf[class], h.classes, h.outputs = output, append(h.classes, class), h.outputs+1
	}
	return output
}

// take returns a new reference to the heir's copy of a labelled row.
func (h *heir) take(l legacy) int32 {
	if at, taken := h.copies[l]; taken {
		h.store.retain(at)
		return at
	}
	e := l.slot().example
	e.x, _ = h.inputs(l)
	e.output = h.output(l)
	at := h.store.add(e)
	h.copies[l], h.store.slots[at].standIn = at, l.slot().standIn
	if h.numeric {
		h.fence.add(e.value)
		h.bounds = h.fence.bounds()
	}
	return at
}

// latest interleaves the parents' recent rows, oldest first, as if their streams had
// run side by side and ended together.
func (h *heir) latest(n int) []ranked {
	var rows []ranked
	for _, p := range h.parents {
		recent := p.task.recent.latest(n)
		for i, at := range recent {
			if l := (legacy{p, at}); h.wants(l) {
				rows = append(rows, ranked{l, (float64(i-len(recent)) + h.rng.share()) / float64(p.task.sequence.rows)})
			}
		}
	}
	slices.SortStableFunc(rows, byRank)
	return rows[max(0, len(rows)-n):]
}

// A pool gathers the rows of several reservoirs, to sample in proportion to the rows
// that each stands for. This is priority sampling (Duffield, Lund and Thorup 2007).
type pool struct {
	rows    []ranked
	offered []float64 // by output
}

// pour adds a parent's reservoir to a pool, less the rows kept back for rehearsal.
func (h *heir) pour(into *pool, from *parent, r *reservoir) {
	for _, at := range r.slots {
		l := legacy{from, at}
		if h.keptBack[l] || !h.wants(l) {
			continue
		}
		class, output := r.classes[l.slot().output], h.output(l)
		standsFor := float64(class.offered) / float64(class.held)
		into.offered = widened(into.offered, int(output)+1)
		into.offered[output] += standsFor
		into.rows = append(into.rows, ranked{l, h.rng.share() / standsFor})
	}
}

// count gives an empty reservoir the number of rows that the pool stands for.
func (p *pool) count(r *reservoir) {
	r.classes = make([]classCount, len(p.offered))
	for output, offered := range p.offered {
		r.classes[output].offered = int64(math.Round(offered))
		r.offered += r.classes[output].offered
	}
}

// fill samples a pool into the reservoir that has counted it: first each class's
// floor, and then the rest.
func (h *heir) fill(r *reservoir, from *pool, capacity int) {
	if len(from.rows) == 0 {
		return
	}
	slices.SortFunc(from.rows, byRank)
	taken := make([]bool, len(from.rows))
	for _, most := range []int{r.floor(capacity), capacity} {
		for i := 0; i < len(from.rows) && len(r.slots) < capacity; i++ {
			l := from.rows[i].legacy
			if class := &r.classes[h.output(l)]; !taken[i] && class.held < most {
				taken[i], r.slots = true, append(r.slots, h.take(l))
				class.held++
			}
		}
	}
}

// inheritUnlabelled samples the parents' rows without labels.
func (h *heir) inheritUnlabelled() {
	var rows []ranked
	var offered int64
	for _, p := range h.parents {
		r := &p.task.unlabelled
		offered += r.offered
		for _, at := range r.slots {
			rows = append(rows, ranked{legacy{p, at}, h.rng.share() * float64(len(r.slots)) / float64(r.offered)})
		}
	}
	if len(rows) == 0 {
		return
	}
	slices.SortFunc(rows, byRank)
	r := &h.unlabelled
	for _, row := range rows[:min(len(rows), h.capacity(unlabelledRows))] {
		x, _ := h.inputs(row.legacy)
		r.slots = append(r.slots, h.store.add(example{x: x, value: 1, weight: 1}))
	}
	r.offered, r.classes = offered, []classCount{{offered, len(r.slots)}}
}
