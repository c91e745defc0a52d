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
	t.unlabelled = reservoir{}
	const shuffledRows = 64
	for block := range slices.Chunk(t.recent.latest(t.recent.len()), shuffledRows) {
		shuffle(block, &t.rng)
	}
	strata := t.strata()
	var all []int32
	for _, s := range strata {
		all = append(all, s.slots...)
	}
	m := newMimic(t, all)
	for _, s := range strata {
		for _, kin := range t.byClass(s.slots) {
			m.divide(kin, func(group []int32) { m.replace(group, s.teacher) })
		}
	}
}

func shuffle[T any](s []T, rng *random) {
	for i := range s {
		j := rng.below(i + 1)
		s[i], s[j] = s[j], s[i]
	}
}

// A stratum is some rows of one concept, with the trees that know it best.
type stratum struct {
	slots   []int32
	teacher grove
}

// strata sorts the task's real rows by setting. Those of a setting with too few, or
// of none, come last.
func (t *task) strata() []stratum {
	listed := make([]bool, len(t.store.slots))
	unlisted := func(slots ...[]int32) (fresh []int32) {
		for _, at := range slices.Concat(slots...) {
			if !listed[at] && !t.store.slots[at].standIn {
				listed[at], fresh = true, append(fresh, at)
			}
		}
		return fresh
	}
	var strata []stratum
	for _, d := range t.settings.dormant {
		strata = append(strata, stratum{unlisted(d.reservoir.slots), d.trees})
	}
	rest := t.recent.latest(t.recent.len())
	if active := t.settings.active; active != nil && len(strata) > 0 && len(active.trees) > 0 {
		strata = append(strata, stratum{unlisted(active.reservoir.slots), active.trees})
	} else if active != nil {
		rest = slices.Concat(rest, active.reservoir.slots)
	}
	last := stratum{unlisted(t.reservoir.slots, rest), t.lifetime.trees}
	strata = slices.DeleteFunc(strata, func(s stratum) bool {
		few := len(s.slots) < leastGroup || len(s.teacher) == 0
		if few {
			last.slots = append(last.slots, s.slots...)
		}
		return few
	})
	if len(last.slots) < leastGroup && len(strata) > 0 {
		strata[0].slots = append(strata[0].slots, last.slots...)
		return strata
	}
	return append(strata, last)
}

// byClass sorts rows by class. Classes too rare to fill a group go together, and
// with another if they are still too few.
func (t *task) byClass(slots []int32) [][]int32 {
	classes := make([][]int32, t.outputs)
	for _, at := range slots {
		output := t.store.slots[at].output
		classes[output] = append(classes[output], at)
	}
	var rare []int32
	classes = slices.DeleteFunc(classes, func(kin []int32) bool {
		if len(kin) < leastGroup {
			rare = append(rare, kin...)
		}
		return len(kin) < leastGroup
	})
	switch {
	case len(rare) == 0:
	case len(rare) < leastGroup && len(classes) > 0:
		classes[0] = append(classes[0], rare...)
	default:
		classes = append(classes, rare)
	}
	return classes
}
