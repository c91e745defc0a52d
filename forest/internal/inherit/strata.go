package inherit

import (
	"slices"

	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/tree"
)

// The recent rows are shuffled in blocks of so many, which hides their order but keeps
// what the windows know.
const shuffledRows = 64

// A Source is a task whose rows are to be replaced.
type Source struct {
	Rows     *rows.Memory
	Concepts []*rows.Reservoir // the sample of the active one, if any, and then of the dormant ones
	Record   *tree.Record      // which says what features matter
	Teacher  Teacher
}

// ReplaceRows puts so many stand-ins in the place of each labelled row that a task refers to, which
// together weigh as much, and lets go of the others. Rows are blended only with those of the same
// concept. Afterwards the task is fit only to be a [Parent].
func ReplaceRows(from Source, copies int) {
	m := from.Rows
	strata := stratify(m, from.Concepts)
	c := newCondenser(m, slices.Concat(strata...), from.Record)
	c.teacher, c.copies = from.Teacher, copies
	for _, stratum := range strata {
		for _, class := range byClass(m, stratum) {
			c.condense(class)
		}
		c.swapInputs(stratum)
	}
	standIns := places{}
	for _, at := range slices.Concat(strata...) {
		for _, e := range c.drawn[at] {
			e.Terms = nil // they were only for the teacher
			slot := m.Store.Add(e)
			standIns[at], m.Store.At(slot).StandIn = append(standIns[at], slot), true
		}
	}
	offered := m.Sample.Offered
	for _, r := range append([]*rows.Reservoir{&m.Sample}, from.Concepts...) {
		*r = standIns.sample(r, m)
	}
	var recent []int32
	for _, at := range m.Recent.All() {
		recent = append(recent, standIns.of(at)...)
	}
	m.Count, m.Recent, m.Unlabelled = m.Count+m.Sample.Offered-offered, rows.Ring{}, rows.Reservoir{}
	for block := range slices.Chunk(recent, shuffledRows*copies) {
		c.secret.Shuffle(len(block), func(a, b int) { block[a], block[b] = block[b], block[a] })
		for _, at := range block {
			m.Recent.Push(at, len(recent), m.Store)
		}
	}
}

// places holds the slots of each row's stand-ins.
type places map[int32][]int32

// of returns them, or the row's own if it was one already.
func (p places) of(at int32) []int32 {
	if slots, replaced := p[at]; replaced {
		return slots
	}
	return []int32{at}
}

// sample returns a reservoir of the stand-ins for another's rows, each of which stands for as many.
func (p places) sample(r *rows.Reservoir, m *rows.Memory) rows.Reservoir {
	fresh := rows.Reservoir{Classes: make([]rows.ClassCount, len(r.Classes))}
	for at, standsFor := range r.StandsFor(m.Store) {
		for _, slot := range p.of(at) {
			class := &fresh.Classes[m.Store.At(slot).Output]
			class.Held, class.Offered = class.Held+1, class.Offered+standsFor
			fresh.Slots, fresh.Offered = append(fresh.Slots, slot), fresh.Offered+standsFor
		}
	}
	return fresh
}

// stratify sorts the task's real rows by concept.
func stratify(m *rows.Memory, concepts []*rows.Reservoir) [][]int32 {
	listed := make([]bool, m.Store.Len())
	unlisted := func(slots ...[]int32) (fresh []int32) {
		for _, at := range slices.Concat(slots...) {
			if !listed[at] && !m.Store.At(at).StandIn {
				listed[at], fresh = true, append(fresh, at)
			}
		}
		return fresh
	}
	var strata [][]int32
	var active []int32
	if len(concepts) > 0 {
		active = concepts[0].Slots
	}
	if len(concepts) > 1 {
		for _, dormant := range concepts[1:] {
			strata = append(strata, unlisted(dormant.Slots))
		}
		strata = append(strata, unlisted(active))
	}
	return poolSmall(append(strata, unlisted(m.Sample.Slots, active, m.Recent.All())))
}

func byClass(m *rows.Memory, slots []int32) [][]int32 {
	classes := make([][]int32, m.Outputs())
	for _, at := range slots {
		output := m.Store.At(at).Output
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
