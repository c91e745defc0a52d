package forest

import "math"

// With two or more groups of columns, a task keeps a specialist for each: a forest
// that sees that group alone. They answer when a whole group is absent, which the
// task's own trees and demons have had no practice at.

// present reports which groups have any value in x. An absent text is all zeros.
func (s *featureSet) present(dst []bool, x []float32) []bool {
	dst = zeroed(dst, len(s.groups)+1)
	for j, v := range x {
		if f := &s.list[j]; !missing(v) && (v != 0 || !f.sparse) {
			dst[f.group] = true
		}
	}
	return dst
}

// isolate returns x with only one group's values, in the memory of dst.
func (s *featureSet) isolate(dst, x []float32, group int) []float32 {
	dst = append(dst[:0], x...)
	for j := range dst {
		if s.list[j].group != group {
			dst[j] = float32(math.NaN())
		}
	}
	return dst
}

// teachSpecialists passes a labelled row to those of its groups that it has values for.
func (t *task) teachSpecialists(x []float32, label float64, weight float32) {
	if !t.features.modal {
		return
	}
	p := &t.side
	p.present = t.features.present(p.present, x)
	t.specialists = widened(t.specialists, len(p.present))
	for group, present := range p.present {
		if !present {
			continue
		}
		if t.specialists[group] == nil {
			t.specialists[group] = t.newTask(t.index, specialistOf(group))
		}
		p.x = t.features.isolate(p.x, x, group)
		t.specialists[group].pollAndLearn(p, label, weight)
	}
}

// practice returns how many of the task's labelled rows have lacked the groups that
// x lacks, and how many the specialists in its other groups have learned. The second
// is zero if the task should answer alone.
func (t *task) practice(p *poll, x []float32) (own, specialists float64) {
	if len(t.specialists) == 0 {
		return 0, 0
	}
	p.present = t.features.present(p.present, x)
	own = math.Inf(1)
	for group, s := range t.specialists {
		switch {
		case !s.ready():
		case p.present[group]:
			specialists += float64(s.sequence.rows)
		default:
			own = min(own, float64(max(t.sequence.rows-s.sequence.rows, 0)))
		}
	}
	if math.IsInf(own, 1) {
		return 0, 0
	}
	return own, specialists
}
