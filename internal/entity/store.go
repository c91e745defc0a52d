package entity

import (
	"math"

	"example.com/accrete/internal/cell"
	"example.com/accrete/learner"
)

// A Store holds the histories of a model. Past its budget, it drops the entities that have been
// away longest. It knows each by a hash of its name and its task.
type Store struct {
	Budget int64 // in bytes
	Delay  int   // each label becomes known so many rows late

	Dropped int64 // histories, to keep to the budget

	layout layout
	goal   learner.Goal
	dated  bool

	entities       map[uint64]*entity
	oldest, newest *entity
	size           int64

	base   *Store    // of which this is a draft, if it is one
	record []float64 // scratch memory
}

// A Row is what a store must be told of a row, besides what its batch has.
type Row struct {
	Entity uint64  // a hash of its name, or 0 if it has none
	Number int64   // in the stream
	Time   float64 // infinite for one that follows all others, by an unknown time
	Wall   float64 // on the writer's clock
	Label  float64 // NaN if there is none
	Due    float64 // the time after which the label is known

	// Repeat says that the store has had the row before.
	Repeat bool
}

// Len returns the number of entities.
func (s *Store) Len() int { return len(s.entities) }

// Size returns roughly how many bytes the store holds.
func (s *Store) Size() int64 { return s.size }

// Draft returns a store that starts as s is, and takes rows without changing s.
func (s *Store) Draft() *Store { return &Store{Budget: s.Budget, Delay: s.Delay, base: s} }

func keyOf(name uint64, task string) uint64 { return name + cell.Mix(cell.Hash(task)) }

// A Latest is the last label of a row's entity that was known by the row's time.
type Latest struct {
	Key   uint64  // of the entity in its task, or 0 if the row has none
	Label float64 // NaN if there was none
}

// Pass fills in the history of row i of b, and then adds the row to that history.
func (s *Store) Pass(b *learner.Batch, i int, r Row) Latest {
	if s.base != nil {
		s.layout, s.goal, s.dated = s.base.layout, s.base.goal, s.base.dated
	}
	x, task := b.Row(i), ""
	for _, inputs := range s.layout.classes {
		set(x, inputs, 0, 0, 0, 0)
	}
	if r.Entity == 0 || b.Task(i) < 0 || math.IsNaN(r.Time) {
		return Latest{Label: math.NaN()}
	}
	if tasks := b.Schema().Tasks(); len(tasks) > 0 {
		task = tasks[b.Task(i)]
	}
	key := keyOf(r.Entity, task)
	e := s.entities[key]
	switch {
	case e != nil:
	case s.base != nil && s.base.entities[key] != nil:
		e = s.base.entities[key].clone()
	default:
		e = &entity{key: key}
	}
	latest := Latest{Key: key, Label: s.fill(x, e, &r)}
	if r.Repeat || math.IsInf(r.Time, 0) {
		return latest
	}
	s.remove(s.entities[key])
	s.extend(e, x, &r)
	s.insert(e)
	return latest
}

func (s *Store) extend(e *entity, x []float64, r *Row) {
	s.record = append(s.record[:0], r.Time)
	e.earlier += int64(e.times.add(s.record, keptTimes))
	for _, c := range s.layout.columns {
		if c.inputs == nil { // it no longer holds numbers
			s.record = append(s.record, math.NaN())
		} else {
			s.record = append(s.record, x[c.source])
		}
	}
	if len(s.record) > 1 {
		e.widen(len(s.record))
		e.values.add(s.record, keptValues)
	}
	e.fold(max(0, len(e.known(r.Time, r.Number-int64(s.Delay)))-keptLabels), !s.goal.Numeric())
	if !math.IsNaN(r.Label) {
		e.addLabel(label{value: r.Label, wall: r.Wall, due: r.Due, row: r.Number})
	}
}

// insert makes e the newest, and keeps to the budget.
func (s *Store) insert(e *entity) {
	if s.entities == nil {
		s.entities = map[uint64]*entity{}
	}
	if e.older, e.newer = s.newest, nil; s.newest != nil {
		s.newest.newer = e
	} else {
		s.oldest = e
	}
	s.entities[e.key], s.newest, s.size = e, e, s.size+e.size()
	for s.size > s.Budget {
		s.remove(s.oldest)
		s.Dropped++
	}
}

func (s *Store) remove(e *entity) {
	if e == nil {
		return
	}
	if e.older != nil {
		e.older.newer = e.newer
	} else {
		s.oldest = e.newer
	}
	if e.newer != nil {
		e.newer.older = e.older
	} else {
		s.newest = e.older
	}
	delete(s.entities, e.key)
	s.size -= e.size()
}

// Delete removes the history of a [Row.Entity], in each of the model's tasks.
func (s *Store) Delete(name uint64, tasks []string) {
	s.remove(s.entities[keyOf(name, "")])
	for _, task := range tasks {
		s.remove(s.entities[keyOf(name, task)])
	}
}

// Clear removes every history.
func (s *Store) Clear() { s.entities, s.oldest, s.newest, s.size = nil, nil, nil, 0 }

// dropLabels forgets the labels of a goal that has been overturned.
func (s *Store) dropLabels() {
	s.size = 0
	for e := s.oldest; e != nil; e = e.newer {
		e.labels, e.sums, e.folded, e.foldedDue = nil, nil, 0, 0
		s.size += e.size()
	}
}
