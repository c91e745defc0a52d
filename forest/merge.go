package forest

import (
	"math"
	"slices"

	"example.com/accrete"
)

// A donor is a forest whose rows go into another.
type donor struct {
	*forest
	translate      func(x []float32) []float32 // to the other's features, in fresh memory
	classes, tasks []int                       // the other's index for each; nil if the same
}

func renumber(to []int, index int) int {
	if len(to) == 0 {
		return index
	}
	return to[index]
}

// merge grows a forest from a sample of the rows, or stand-ins, that the sites store.
func merge(m *accrete.Merger) (accrete.Learner, []accrete.Part, error) {
	f, err := newForest(m.Config)
	if err != nil {
		return nil, nil, err
	}
	f.features.unite(m)
	f.fit = leastFit
	var donors []donor
	for i := range m.Sites {
		site := &m.Sites[i]
		from := site.Learner.(*forest)
		f.fit, f.rowsSeen = max(f.fit, from.fit), f.rowsSeen+from.rowsSeen
		donors = append(donors, donor{from, func(x []float32) []float32 {
			return f.features.encode(nil, site.Row(from.features.decode(x)))
		}, site.Classes, site.Tasks})
	}
	f.inherit(donors)
	return f, nil, nil
}

// decode returns the inputs that gave a stored row.
func (s *featureSet) decode(x []float32) []float64 {
	row := slices.Clone(s.first)
	for j, v := range x {
		row[s.list[j].input] = float64(v) + s.list[j].origin
	}
	return row
}

// unite adopts every input that varies at a site, or between sites.
func (s *featureSet) unite(m *accrete.Merger) {
	inputs := m.Schema.Inputs()
	origins := map[int]float64{} // the nearest zero, by input
	for i := range m.Sites {
		site := &m.Sites[i]
		from := &site.Learner.(*forest).features
		s.adopt(site.Row(from.first), inputs, i == 0)
		for _, f := range from.list {
			input := site.Inputs[f.input]
			if origin, known := origins[input]; !known || math.Abs(f.origin) < math.Abs(origin) {
				origins[input] = f.origin
			}
		}
	}
	for _, f := range s.list {
		if _, known := origins[f.input]; !known {
			origins[f.input] = f.origin
		}
	}
	s.list, s.waiting, s.modal = nil, nil, false
	for j, in := range inputs {
		if origin, varies := origins[j]; varies {
			s.list = append(s.list, feature{input: j, categorical: in.Categorical, sparse: in.Sparse, place: s.places[j], origin: origin})
		} else {
			s.waiting = append(s.waiting, int32(j))
		}
	}
	s.arrange()
}

// inherit fills a forest that has features but no tasks.
func (f *forest) inherit(donors []donor) {
	byTask, gates := gatherTasks(donors)
	f.planFit(byTask)
	f.tasks = make([]*task, len(byTask))
	var heirs []*heir
	raise := func(place **task, index int, d duty, from []*parent) {
		if h := newHeir(f.newTask(index, d), from); h != nil {
			h.grow()
			*place, heirs = h.task, append(heirs, h)
			f.keepToBudget()
		}
	}
	for index, parents := range byTask {
		raise(&f.tasks[index], index, wholeTask, parents)
		if t := f.tasks[index]; t != nil && f.features.modal {
			t.specialists = make([]*task, len(f.features.groups)+1)
			for group := range t.specialists {
				raise(&t.specialists[group], index, specialistOf(group), parents)
			}
		}
	}
	raise(&f.gate, 0, gateTask, gates)
	for _, h := range heirs {
		h.rehearse()
	}
	f.events.events = nil
}

// gatherTasks lists the donors' tasks by their new index, and their gates.
func gatherTasks(donors []donor) (byTask [][]*parent, gates []*parent) {
	for _, d := range donors {
		for _, t := range d.forest.tasks {
			if t.ready() {
				index := renumber(d.tasks, t.index)
				byTask = widened(byTask, index+1)
				byTask[index] = append(byTask[index], &parent{t, d.translate, d.classes})
			}
		}
		if d.gate.ready() {
			gates = append(gates, &parent{d.gate, d.translate, d.tasks})
		}
	}
	return byTask, gates
}

// planFit lowers the fit until the rows to be inherited, with the least that their
// trees will take, are within the budget.
func (f *forest) planFit(byTask [][]*parent) {
	const perSlot, perTree = 140, 16 // bytes a row
	for ; f.fit > leastFit; f.fit *= 0.75 {
		rows := 0
		for _, parents := range byTask {
			held := 0
			for _, p := range parents {
				held += len(p.task.reservoir.slots)
			}
			rows += min(held, f.capacity(f.preset.lifetime.rows))
		}
		trees := int(float64(f.preset.lifetime.trees) * min(1, 32*f.fit))
		if int64(rows)*int64(perSlot+4*len(f.features.list)+perTree*trees) <= f.budget {
			return
		}
	}
}
