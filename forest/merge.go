package forest

import (
	"slices"

	"example.com/accrete"
	"example.com/accrete/forest/internal/combine"
	"example.com/accrete/forest/internal/event"
	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/inherit"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/internal/running"
)

// A site is the tasks of a forest whose rows go into another.
type site struct {
	tasks     []*task
	gate      *task
	joint     *joint
	translate func(x []float32) []float32 // to the other's features, in fresh memory

	classIndex, taskIndex []int // the other's for each; nil if the same
}

// merge fills a new forest from a sample of the rows, or stand-ins, that the sites store.
func (f *forest) merge(m *accrete.Merger) {
	var sites []site
	var features []*feature.Set
	f.budget = rows.Least
	for i := range m.Sites {
		s := &m.Sites[i]
		from := s.Learner.(*forest)
		f.budget, f.rowsSeen = max(f.budget, from.budget), f.rowsSeen+from.rowsSeen
		translate := func(x []float32) []float32 { return f.features.Encode(nil, s.Row(from.features.Decode(x))) }
		sites = append(sites, site{from.tasks, from.gate, from.joint, translate, s.Classes, s.Tasks})
		features = append(features, &from.features)
	}
	f.features.Unite(m, features)
	f.inherit(sites)
}

// A parentage is the tasks that one new task is made from.
type parentage struct {
	tasks   []*task
	parents []*inherit.Parent // by task
}

func (l *parentage) add(t *task, s *site, classes []int) {
	l.tasks = append(l.tasks, t)
	l.parents = append(l.parents, &inherit.Parent{
		Rows: &t.rows, Experts: t.panel.Experts, Variance: t.far.combiner.Variance(),
		Translate: s.translate, Classes: classes,
	})
}

// inherit fills a forest that has features but no tasks. Every task is fitted before any
// learns its held-out rows, so that they can borrow from one another.
func (f *forest) inherit(sites []site) {
	byTask, gates := gatherTasks(sites)
	f.planBudget(byTask)
	f.tasks = make([]*task, len(byTask))
	var finish []func()
	grow := func(place **task, index int, r role, from parentage) {
		t := f.newTask(index, r)
		if s := inherit.Sample(&t.rows, from.parents, r.group()); s != nil {
			if r == mainRole && f.options.unlabelled {
				s.SampleUnlabelled()
			}
			t.refit(s, from.tasks)
			*place, finish = t, append(finish, func() { f.learnHeldOut(t, s, from.tasks) })
			f.keepToBudget()
		}
	}
	for index, from := range byTask {
		grow(&f.tasks[index], index, mainRole, from)
		if t := f.tasks[index]; t != nil && f.features.Multimodal {
			t.specialists = make([]*task, len(f.features.Groups)+1)
			for group := range t.specialists {
				grow(&t.specialists[group], index, specialistRole(group), from)
			}
		}
	}
	grow(&f.gate, 0, gateRole, gates)
	for _, learnHeldOut := range finish {
		learnHeldOut()
	}
	if f.gate != nil && f.options.transfer {
		f.startJoint()
		f.joint.inherit(sites)
	}
	f.events = event.Log{}
}

// gatherTasks lists the sites' tasks by their new index, and their gates.
func gatherTasks(sites []site) (byTask []parentage, gates parentage) {
	for _, s := range sites {
		for _, t := range s.tasks {
			if t.ready() {
				index := inherit.Renumber(s.taskIndex, t.index)
				byTask = num.Widened(byTask, index+1)
				byTask[index].add(t, &s, s.classIndex)
			}
		}
		if s.gate.ready() {
			gates.add(s.gate, &s, s.taskIndex)
		}
	}
	return byTask, gates
}

// planBudget cuts the budget until the rows to be inherited, with the least that their
// trees will take, are within the memory allowed.
func (f *forest) planBudget(byTask []parentage) {
	for {
		inherited, plan := 0, f.layout.lifetime
		for _, from := range byTask {
			held := 0
			for _, t := range from.tasks {
				held += len(t.rows.Sample.Slots)
			}
			inherited += min(held, f.budget.Rows(plan.Rows))
		}
		perRow := inheritedRowBytes + 4*len(f.features.List) + inheritedLinkBytes*f.budget.Trees(plan.Trees)
		if int64(inherited)*int64(perRow) <= f.options.maxMemory || !f.budget.Cut() {
			return
		}
	}
}

// refit makes the task's experts and combiners from its sampled rows and its parents.
func (t *task) refit(s *inherit.Sampler, parents []*task) {
	for _, e := range t.panel.Experts {
		if merging, ok := e.(inherit.Expert); ok {
			merging.Inherit(s)
		} else {
			e.Refit()
		}
	}
	recent := t.rows.Recent.All()
	for i, at := range recent {
		t.guard.Learn(t.rows.Label(at).Output, t.rows.Count-int64(len(recent)-1-i))
	}
	if t.role == mainRole {
		t.monitor.Refit()
	}

	alike := slices.DeleteFunc(slices.Clone(parents), func(p *task) bool { return p.role != t.role })
	for _, p := range alike {
		t.importance.Absorb(&p.importance)
	}
	t.next.InheritWeights(combiners(alike, accrete.Next))
	t.far.combiner.InheritWeights(combiners(alike, accrete.Far))
	t.observeSample()
	t.inheritErrors(parents)
	t.freeze()
	t.measure()
}

func combiners(tasks []*task, horizon accrete.Horizon) (all []*combine.Combiner) {
	for _, t := range tasks {
		all = append(all, t.combiner(horizon))
	}
	return all
}

func (f *forest) learnHeldOut(t *task, s *inherit.Sampler, parents []*task) {
	var lost running.Moments // of the trees' disagreement: stand-ins are smoother than rows
	for _, row := range s.HeldOut {
		x, _ := s.Inputs(row)
		f.side.set(x, s.Terms(row))
		t.errors.standIn = row.Slot().StandIn
		t.voteAndLearn(&f.side, row.Target(), float64(row.Slot().Weight))
		t.errors.standIn = false
		from := parents[slices.Index(s.Parents, row.From)]
		if t.rows.Numeric && row.Slot().StandIn && from.role == t.role {
			lost.Add(from.disagreement(row.Slot().X)-f.side.Disagreement[0], 1)
		}
		row.HandOn(t.rows.Store, t.lesson.Slot)
		if t.role == mainRole && f.gate != nil {
			f.exchange(t)
			t.measure()
		}
		f.keepToBudget()
	}
	if slices.ContainsFunc(s.HeldOut, func(row inherit.Row) bool { return row.Slot().StandIn }) {
		t.next.InheritVariance(combiners(parents, accrete.Next), lost.Mean)
		t.far.combiner.InheritVariance(combiners(parents, accrete.Far), lost.Mean)
	}
	t.far.settled = 0
	for _, p := range parents {
		t.far.settled += p.far.settled
	}
	t.thinning.inherit(parents)
}

// disagreement returns that of the task's trees on x. It leaves the task as it is, since others may be reading it.
func (t *task) disagreement(x []float32) float64 {
	var s scoring
	s.set(x, nil)
	t.vote(&s, accrete.Far)
	return s.Disagreement[0]
}
