package forest

import (
	"cmp"
	"slices"
)

// A bequest is a parent's setting.
type bequest struct {
	*setting
	from  *parent
	worth float64
}

// inheritSettings pools the parents' active settings into the heir's. Any setting
// whose concept is not yet covered then becomes a dormant one, while there is room.
func (h *heir) inheritSettings() {
	s := &h.settings
	if s.active == nil {
		return
	}
	var present pool
	var bequests []bequest
	for _, p := range h.parents {
		active := p.task.settings.active
		if active == nil {
			h.pour(&present, p, &p.task.reservoir)
			continue
		}
		h.pour(&present, p, &active.reservoir)
		for _, d := range p.task.settings.dormant {
			bequests = append(bequests, bequest{d, p, d.worth(p.task.sequence.rows - d.slept)})
		}
		if active.reservoir.offered >= leastKeptRows && len(h.parents) > 1 {
			bequests = append(bequests, bequest{active, p, active.worth(0)})
		}
	}
	s.active.record.absorb(&h.lifetime.record)
	h.settle(s.active, &present)
	slices.SortStableFunc(bequests, func(a, b bequest) int { return cmp.Compare(b.worth, a.worth) })
	for _, b := range bequests {
		if len(s.dormant) == maxDormant {
			break
		}
		if h.covers(b) {
			continue
		}
		var rows pool
		if h.pour(&rows, b.from, &b.reservoir); len(rows.rows) > 0 {
			d := h.openSetting()
			d.plan.trees = min(d.plan.trees, dormantVoters) // the rest can wait until it wakes
			h.settle(d, &rows)
			d.plan, d.slept, s.dormant = h.layout.setting, h.sequence.rows, append(s.dormant, d)
		}
	}
}

// settle gives a new setting its rows and trees.
func (h *heir) settle(s *setting, rows *pool) {
	rows.count(&s.reservoir)
	h.fill(&s.reservoir, rows, h.capacity(s.rows))
	s.plant(&h.workshop, source{slots: s.reservoir.slots, reservoir: &s.reservoir, unlabelled: h.unlabelled.slots})
}

// covers reports whether one of the heir's settings does about as well on a bequest's
// rows as its own trees. It compares cells, since leaves know their rows by heart.
func (h *heir) covers(b bequest) bool {
	const tested, margin = 128, 2 * switchDrag
	rivals := append([]*setting{h.settings.active}, h.settings.dormant...)
	behind, parent := make([]float64, len(rivals)), b.from.task
	var votes ballot
	loss := func(g grove, x []float32, outputs int, j judge) float64 {
		votes.resize(cohortVotes, outputs)
		h.side.tour.alone(g, x, votes)
		return j.loss(votes.row(cellVote))
	}
	slots := b.reservoir.slots
	for i := 0; i < len(slots); i += 1 + len(slots)/tested {
		l := legacy{b.from, slots[i]}
		x, present := h.inputs(l)
		if !present {
			continue
		}
		e := parent.example(l.at)
		j := judge{numeric: h.numeric, output: int(e.output), value: e.value, variance: parent.far.variance}
		own := loss(b.trees, e.x, parent.outputs, j)
		j.output = int(h.output(l))
		for k, rival := range rivals {
			behind[k] += loss(rival.trees, x, h.outputs, j) - own - margin
		}
	}
	return slices.Min(behind) <= 0
}
