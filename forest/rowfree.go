package forest

import (
	"math"
	"slices"
)

// DropRows replaces the stored rows by stand-ins and grows a new forest from those,
// so that no threshold, range, leaf or weight of the old one is left to spell out a row.
func (f *forest) DropRows() {
	for t := range f.all() {
		if t.duty < 0 && t.ready() { // specialists are made again from their task's rows
			t.disguise()
		}
	}
	old := &forest{options: f.options, features: f.features, store: f.store, tasks: f.tasks, gate: f.gate}
	for t := range old.all() {
		t.forest = old
	}
	moves := f.forgetFirstValues()
	f.store, f.tasks, f.gate = new(store), nil, nil
	f.inherit([]donor{{forest: old, translate: func(x []float32) []float32 {
		moved := slices.Repeat([]float32{float32(math.NaN())}, len(moves))
		for j, v := range x {
			moved[j] = float32(max(-largestValue, min(float64(v)-moves[j], largestValue)))
		}
		return moved
	}}})
	for t := range f.all() {
		// Its copies of the trees would nearly double the file. The next row renews it.
		t.probe.panel, t.probe.life = panel{linear: t.probe.linear}, 1
		t.measure()
	}
	for i, t := range f.tasks {
		if t != nil {
			t.watch.alignments = old.tasks[i].watch.alignments
			for j := range t.watch.alignments {
				a := &t.watch.alignments[j]
				a.offset += (a.gain - 1) * moves[j]
			}
		}
	}
}

// forgetFirstValues clears what the features recall of the first rows, and moves each
// origin to a stand-in's value. It returns how far.
func (f *forest) forgetFirstValues() (moves []float64) {
	s := &f.features
	clear(s.large)
	for j, v := range s.first {
		if v != 0 {
			s.first[j] = math.NaN()
		}
	}
	moves = make([]float64, len(s.list))
	for j := range s.list {
		feature := &s.list[j]
		if s.first[feature.input] = math.NaN(); feature.origin == 0 {
			continue
		}
		moves[j] = -feature.origin
		if at := slices.IndexFunc(f.store.slots, func(row slot) bool { return row.standIn && j < len(row.x) && !missing(row.x[j]) }); at >= 0 {
			moves[j] = float64(f.store.slots[at].x[j])
		}
		feature.origin += moves[j]
	}
	return moves
}

// disguise overwrites each labelled row that the task refers to with a stand-in, and
// lets go of the others.
func (t *task) disguise() {
	const shuffledRows = 64
	t.unlabelled = reservoir{}
	strata := t.strata()
	m := newMimic(t, slices.Concat(strata...))
	for block := range slices.Chunk(t.recent.latest(t.recent.len()), shuffledRows) {
		m.secret.Shuffle(len(block), func(a, b int) { block[a], block[b] = block[b], block[a] })
	}
	for _, stratum := range strata {
		for _, kin := range t.byClass(stratum) {
			m.divide(kin, m.replace)
		}
	}
}

// strata sorts the task's real rows by setting, so that concepts are not blended.
func (t *task) strata() [][]int32 {
	listed := make([]bool, len(t.store.slots))
	unlisted := func(slots ...[]int32) (fresh []int32) {
		for _, at := range slices.Concat(slots...) {
			if !listed[at] && !t.store.slots[at].standIn {
				listed[at], fresh = true, append(fresh, at)
			}
		}
		return fresh
	}
	var strata [][]int32
	for _, d := range t.settings.dormant {
		strata = append(strata, unlisted(d.reservoir.slots))
	}
	var present []int32
	if t.settings.active != nil {
		present = t.settings.active.reservoir.slots
	}
	if len(strata) > 0 {
		strata = append(strata, unlisted(present))
	}
	return poolSmall(append(strata, unlisted(t.reservoir.slots, present, t.recent.latest(t.recent.len()))))
}

func (t *task) byClass(slots []int32) [][]int32 {
	classes := make([][]int32, t.outputs)
	for _, at := range slots {
		output := t.store.slots[at].output
		classes[output] = append(classes[output], at)
	}
	return poolSmall(classes)
}

// poolSmall joins the sets of rows that are too small to fill a group, and adds them
// to another if they are still too few.
func poolSmall(sets [][]int32) [][]int32 {
	var rest []int32
	sets = slices.DeleteFunc(sets, func(set []int32) bool {
		if len(set) < leastGroup {
			rest = append(rest, set...)
		}
		return len(set) < leastGroup
	})
	switch {
	case len(rest) == 0:
	case len(rest) < leastGroup && len(sets) > 0:
		sets[0] = append(sets[0], rest...)
	default:
		sets = append(sets, rest)
	}
	return sets
}
