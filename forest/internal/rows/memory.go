package rows

import (
	"math"
	"slices"

	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/codec"
	"example.com/accrete/learner"
)

// Counts are numbers of labelled rows: planned, or held.
type Counts struct{ Recent, Sample int }

// A Memory is the rows that one task keeps, and what it knows of their labels.
type Memory struct {
	Store   *Store
	Budget  *Budget
	Random  *num.Random
	Plan    Counts
	Numeric bool

	Count      int64   // labelled rows so far
	Classes    []int32 // by output: the schema's class
	Bounds     Bounds
	Recent     Ring
	Sample     Reservoir // of the whole lifetime
	Unlabelled Reservoir
	sinceLabel int64 // unlabelled rows since the last labelled one

	// Coming holds the notes of the row that is about to be added, if it is one of the stream's.
	Coming *learner.Notes
}

// A Source is the rows that a model is to be fitted from.
type Source struct {
	Slots      []int32
	Reservoir  *Reservoir // that Slots are, or nil if they are the latest rows
	Unlabelled []int32
}

// Window returns the latest n rows as a source.
func (m *Memory) Window(n int) Source { return Source{Slots: m.Recent.Latest(n)} }

// Source returns a sample of the task's rows as a source.
func (m *Memory) Source(r *Reservoir) Source { return Source{r.Slots, r, m.Unlabelled.Slots} }

// Features returns the forest's features.
func (m *Memory) Features() []feature.Feature { return m.Store.Features.List }

// Outputs returns the length of a vote: the task's classes, or 1 for a number.
func (m *Memory) Outputs() int { return len(m.Classes) }

// Output returns the output for one of the schema's classes, and adds one if need be.
func (m *Memory) Output(class int32) int {
	if output := slices.Index(m.Classes, class); output >= 0 {
		return output
	}
	m.Classes = append(m.Classes, class)
	return len(m.Classes) - 1
}

// Knows reports whether one of the schema's classes has an output.
func (m *Memory) Knows(class int32) bool { return slices.Contains(m.Classes, class) }

// Admit makes room for a target, which is a number or the index of a class.
func (m *Memory) Admit(target, weight float64) vote.Label {
	if !m.Numeric {
		return vote.Label{Output: m.Output(int32(target)), Value: 1, Weight: weight}
	}
	b := &m.Bounds
	b.Add(target)
	return vote.Label{Numeric: true, Output: m.Output(0), Value: b.Clip(target), Weight: weight, Span: b.High - b.Low}
}

// Add stores a row whose target has been admitted, and returns its slot. An outlier is
// stored as it came, since it may prove ordinary.
func (m *Memory) Add(x []float32, terms []learner.Term, target, weight float64, output int) int32 {
	e := Example{X: x, Terms: terms, Value: 1, Weight: float32(max(weight, leastWeight)), Output: int32(output)}
	if m.Numeric {
		e.Value = target
	}
	at := m.Store.Add(e)
	m.Count, m.sinceLabel = m.Count+1, 0
	room := m.Capacity()
	m.Recent.Push(at, room.Recent, m.Store)
	m.offer(&m.Sample, at, room.Sample)
	return at
}

// AddUnlabelled samples a row without a label. It returns how much of a labelled row
// that is worth towards refitting, which is often nothing.
func (m *Memory) AddUnlabelled(x []float32) (worth float64) {
	at := m.Store.AddUnlabelled(x)
	m.offer(&m.Unlabelled, at, m.UnlabelledCapacity())
	m.Store.Release(at)
	m.sinceLabel++

	labels, unlabelled := len(m.Sample.Slots), len(m.Unlabelled.Slots)
	labelsKeepComing := labels > veryFewLabels && unlabelledPerLabel*m.sinceLabel < m.Unlabelled.Offered
	if labels > unlabelled/unlabelledPerLabel || labelsKeepComing {
		return 0
	}
	return float64(labels) / float64(unlabelled)
}

// offer gives the row just stored its origin, and its chance of a place in a sample. One that
// another memory had sampled is not sampled again, or each rebuilding would thin the rows.
func (m *Memory) offer(r *Reservoir, at int32, capacity int) {
	notes := m.Coming
	if notes != nil {
		m.Store.SetOrigin(at, Origin{notes.Origin, notes.Time})
	}
	if notes == nil || notes.Stored == nil {
		r.Offer(at, capacity, m.Store, m.Random)
		return
	}
	row := m.Store.At(at)
	row.Weight, row.StandIn = float32(max(notes.Stored.Weight, leastWeight)), notes.Stored.StandIn
	r.restore(at, notes.Stored.StandsFor, capacity, m.Store)
}

// Example returns a stored row with every feature, and its target clipped. Unless
// [Store.Complete] has been called, it may change the store.
func (m *Memory) Example(at int32) Example {
	row := &m.Store.slots[at]
	if features := m.Store.Features; len(row.X) < len(features.List) {
		row.X = features.Complete(row.X)
	}
	e := row.Example
	if m.Numeric {
		e.Value = m.Bounds.Clip(e.Value)
	}
	return e
}

// Label returns the label of a stored row.
func (m *Memory) Label(at int32) vote.Label {
	row := &m.Store.slots[at]
	return vote.Label{
		Numeric: m.Numeric, Output: int(row.Output), Value: m.Bounds.Clip(row.Value), Weight: float64(row.Weight),
	}
}

// Holds reports whether a slot still has the row with this stamp. Stamps wrap around,
// so it also makes sure that the row could be one of the task's.
func (m *Memory) Holds(at, stamp int32) bool {
	row := &m.Store.slots[at]
	return row.Stamp == stamp && row.refs > 0 && int(row.Output) < m.Outputs()
}

// Origin returns the ordinary target nearest zero. From there, float32 keeps both
// small targets beside large ones and small differences between large ones.
func (m *Memory) Origin() float64 { return num.Clamp(0, m.Bounds.Low, m.Bounds.High) }

// Capacity returns how many labelled rows may be kept now.
func (m *Memory) Capacity() Counts {
	sample := float64(m.Plan.Sample)
	if offered := float64(m.Sample.Offered); offered > sample {
		sample *= 1 + growthPerDoubling*math.Log2(offered/sample)
	}
	return Counts{m.Budget.Rows(m.Plan.Recent), max(m.Budget.Rows(int(sample)), leastPerClass*m.Outputs())}
}

// UnlabelledCapacity returns how many unlabelled rows may be kept now.
func (m *Memory) UnlabelledCapacity() int { return m.Budget.Rows(unlabelledRows) }

// Trim drops the rows that the budget no longer allows, and returns how many there were.
func (m *Memory) Trim() (before Counts) {
	before = Counts{m.Recent.Len(), len(m.Sample.Slots)}
	m.Unlabelled.Trim(m.UnlabelledCapacity(), m.Store, m.Random)
	m.Recent.Trim(m.Capacity().Recent, m.Store)
	m.Sample.Trim(m.Capacity().Sample, m.Store, m.Random)
	return before
}

// Size returns the bytes of the references. The store counts the rows.
func (m *Memory) Size() int64 { return int64(8*m.Recent.Len()) + m.Sample.Size() + m.Unlabelled.Size() }

// Code writes or reads the memory, apart from Count.
func (m *Memory) Code(c *codec.Coder) {
	c.Int32s(&m.Classes)
	m.Bounds.code(c)
	m.Recent.Code(c, m.Store, m.Outputs())
	m.Sample.Code(c, m.Store, m.Outputs())
	m.Unlabelled.Code(c, m.Store, 1)
	c.Count(&m.sinceLabel)
}
