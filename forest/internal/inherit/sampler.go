// Package inherit gives a new forest the rows of others. A merge samples the rows of
// several. A row-free copy samples those of one, after they are replaced by stand-ins.
package inherit

import (
	"cmp"
	"slices"

	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/learner"
)

const (
	// HeldOutRows are the latest, which a new task learns in the usual way after its experts
	// are fitted. That shows its combiners how they do on rows that they have not seen.
	HeldOutRows = 512

	heldOutShare = 4 // no more than one row in so many, so that most are fitted in batch
)

// A Parent is a task whose rows go into a task of another forest.
type Parent struct {
	Rows      *rows.Memory
	Experts   []expert.Expert
	Variance  float64                     // of its errors on a number
	Translate func(x []float32) []float32 // to the other's features, in fresh memory
	Classes   []int                       // the other's index for each; nil if the same
}

// An Expert takes more from its parents than their rows. It inherits instead of refitting.
type Expert interface {
	expert.Expert
	Inherit(s *Sampler)
}

// Counterpart returns the parent's expert of a type.
func Counterpart[E Expert](p *Parent) (found E) {
	for _, e := range p.Experts {
		if found, ok := e.(E); ok {
			return found
		}
	}
	return found
}

// Renumber returns the new index for an old one, given the list of them, or nil for no change.
func Renumber(to []int, index int) int {
	if len(to) == 0 {
		return index
	}
	return to[index]
}

// A Row is one in a parent's store.
type Row struct {
	From *Parent
	At   int32
}

// Slot returns the row as it is stored.
func (r Row) Slot() *rows.Slot { return r.From.Rows.Store.At(r.At) }

// HandOn tells a copy of the row what that is, so that it can still be forgotten. Its number
// was its parent's, and a stand-in has no origin at all.
func (r Row) HandOn(store *rows.Store, at int32) {
	if store.At(at).StandIn = r.Slot().StandIn; !r.Slot().StandIn {
		origin := r.From.Rows.Store.Origin(r.At)
		origin.Row = 0
		store.SetOrigin(at, origin)
	}
}

// Target returns its number, or the index of its class in the new forest.
func (r Row) Target() float64 {
	m := r.From.Rows
	if m.Numeric {
		return r.Slot().Value
	}
	return float64(Renumber(r.From.Classes, int(m.Classes[r.Slot().Output])))
}

// A ranked row is preferred to those of higher rank.
type ranked struct {
	Row
	rank float64
}

func byRank(a, b ranked) int { return cmp.Compare(a.rank, b.rank) }

// A Sampler fills one new task's memory from its parents'.
type Sampler struct {
	Parents []*Parent
	HeldOut []Row // oldest first

	rows    *rows.Memory
	group   int
	heldOut map[Row]bool
	copies  map[Row]int32 // in the new store
}

// Sample gives an empty memory its lifetime and recent rows, as one group of features
// sees them, or all. It returns nil if there are none.
func Sample(m *rows.Memory, parents []*Parent, group int) *Sampler {
	s := &Sampler{Parents: parents, rows: m, group: group, heldOut: map[Row]bool{}, copies: map[Row]int32{}}
	held := 0
	for _, p := range parents {
		held += len(p.Rows.Sample.Slots)
	}
	recent := s.latest(m.Capacity().Recent)
	older := len(recent) - min(HeldOutRows, min(len(recent), held)/heldOutShare)
	for _, row := range recent[older:] {
		s.HeldOut, s.heldOut[row.Row] = append(s.HeldOut, row.Row), true
	}
	var lifetime Pool
	for _, p := range parents {
		s.Add(&lifetime, p, &p.Rows.Sample)
	}
	if lifetime.Empty() {
		return nil
	}
	lifetime.Count(&m.Sample)
	s.Fill(&m.Sample, &lifetime, m.Capacity().Sample)
	for _, row := range recent[:older] {
		m.Recent.Push(s.take(row.Row), len(recent), m.Store)
	}
	if older == 0 { // a specialist whose group has long been absent
		m.Store.Retain(m.Sample.Slots[0])
		m.Recent.Push(m.Sample.Slots[0], 1, m.Store)
	}
	m.Count = max(m.Sample.Offered, int64(m.Recent.Len()))
	return s
}

// Inputs returns a row as the new task sees it, and whether that leaves anything to see.
func (s *Sampler) Inputs(r Row) ([]float32, bool) {
	x, features := r.From.Translate(r.Slot().X), s.rows.Store.Features
	if s.group == feature.AllGroups {
		return x, true
	}
	return features.Isolate(x[:0], x, s.group), features.Present(nil, x)[s.group]
}

// Terms returns a row's terms, if the new task sees those. A stand-in keeps none, since a
// rare one could give a real row away.
func (s *Sampler) Terms(r Row) []learner.Term {
	if s.group != feature.AllGroups || r.Slot().StandIn {
		return nil
	}
	return r.Slot().Terms
}

func (s *Sampler) wants(r Row) bool {
	if s.group == feature.AllGroups {
		return true
	}
	_, present := s.Inputs(r)
	return present
}

// Output returns the new task's output for a labelled row, and adds one if need be.
func (s *Sampler) Output(r Row) int {
	if s.rows.Numeric {
		return s.rows.Output(0)
	}
	return s.rows.Output(int32(r.Target()))
}

// take returns a new reference to the new task's copy of a labelled row.
func (s *Sampler) take(r Row) int32 {
	store := s.rows.Store
	if at, taken := s.copies[r]; taken {
		store.Retain(at)
		return at
	}
	e := r.Slot().Example
	e.X, _ = s.Inputs(r)
	e.Terms = s.Terms(r)
	e.Output = int32(s.Output(r))
	at := store.Add(e)
	s.copies[r] = at
	r.HandOn(store, at)
	if s.rows.Numeric {
		s.rows.Bounds.Add(e.Value)
	}
	return at
}

// latest interleaves the parents' recent rows, oldest first, as if their streams had
// run side by side and ended together.
func (s *Sampler) latest(n int) []ranked {
	var all []ranked
	for _, p := range s.Parents {
		recent := p.Rows.Recent.Latest(n)
		for i, at := range recent {
			if r := (Row{p, at}); s.wants(r) {
				ago := float64(i-len(recent)) + s.rows.Random.Float64()
				all = append(all, ranked{r, ago / float64(p.Rows.Count)})
			}
		}
	}
	slices.SortStableFunc(all, byRank)
	return all[max(0, len(all)-n):]
}

// SampleUnlabelled samples the parents' rows without labels.
func (s *Sampler) SampleUnlabelled() {
	var all []ranked
	var offered int64
	for _, p := range s.Parents {
		r := &p.Rows.Unlabelled
		offered += r.Offered
		for _, at := range r.Slots {
			all = append(all, ranked{Row{p, at}, s.rows.Random.Float64() * float64(len(r.Slots)) / float64(r.Offered)})
		}
	}
	if len(all) == 0 {
		return
	}
	slices.SortFunc(all, byRank)
	r := &s.rows.Unlabelled
	for _, row := range all[:min(len(all), s.rows.UnlabelledCapacity())] {
		x, _ := s.Inputs(row.Row)
		at := s.rows.Store.AddUnlabelled(x)
		row.HandOn(s.rows.Store, at)
		r.Slots = append(r.Slots, at)
	}
	r.Offered, r.Classes = offered, []rows.ClassCount{{Offered: offered, Held: len(r.Slots)}}
}
