package cluster

import (
	"cmp"
	"slices"
	"time"

	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/codec"
)

const (
	mostArrivals = 512

	// A feed's pauses are remembered for long enough to have seen two weekends.
	keptPauses, pauseMemory = 4, 15 * 24 * time.Hour
)

// Activity says when a model's log has brought something.
type Activity struct {
	FirstRow *time.Time `json:"first_row,omitempty" doc:"When it first learned a row or a label"`
	LastRow  *time.Time `json:"last_row,omitempty" doc:"When it last learned a row or a label"`
	UsualGap float64    `json:"usual_gap,omitempty" doc:"In seconds, the longest pause that has recurred lately"`
	LastDead *time.Time `json:"last_dead_letter,omitempty"`
}

// An Arrival says that a model had so many rows at some time.
type Arrival struct {
	Rows int64
	Time time.Time
}

type activity struct {
	lastRow, lastDead ledger.Time
	pauses            []pause   // the longest first
	arrivals          []Arrival // replaced or appended to, as others may hold a copy
}

type pause struct{ from, to ledger.Time }

func (p pause) length() time.Duration { return p.to.UTC().Sub(p.from.UTC()) }

func (a *activity) add(now ledger.Time, rows int64) {
	if a.lastRow != 0 {
		a.pauses = slices.DeleteFunc(append(a.pauses, pause{a.lastRow, now}), func(p pause) bool {
			return p.to.Add(max(pauseMemory, keptPauses*p.length())) < now
		})
		slices.SortFunc(a.pauses, func(p, q pause) int { return cmp.Compare(q.length(), p.length()) })
		a.pauses = a.pauses[:min(len(a.pauses), keptPauses)]
	}
	if a.lastRow = now; len(a.arrivals) == mostArrivals {
		a.thin()
	}
	a.arrivals = append(a.arrivals, Arrival{rows, now.UTC()})
}

// thin drops the arrivals that are near their neighbours both in rows and in time.
func (a *activity) thin() {
	const parts = mostArrivals / 8
	first, last := a.arrivals[0], a.arrivals[len(a.arrivals)-1]
	isNear := func(a, b Arrival) bool {
		return b.Rows-a.Rows <= (last.Rows-first.Rows)/parts && b.Time.Sub(a.Time) <= last.Time.Sub(first.Time)/parts
	}
	kept := []Arrival{first}
	for i := 1; i < len(a.arrivals)-1; i++ {
		if !isNear(kept[len(kept)-1], a.arrivals[i+1]) {
			kept = append(kept, a.arrivals[i])
		}
	}
	a.arrivals = append(kept, last)
}

func (a *activity) rollBack(rows int64) {
	a.arrivals = slices.DeleteFunc(slices.Clone(a.arrivals), func(at Arrival) bool { return at.Rows > rows })
}

func (a *activity) summary() (s Activity) {
	if a.lastRow != 0 {
		s.LastRow = new(a.lastRow.UTC())
	}
	if len(a.arrivals) > 0 {
		s.FirstRow = new(a.arrivals[0].Time)
	}
	if a.lastDead != 0 {
		s.LastDead = new(a.lastDead.UTC())
	}
	if len(a.pauses) > 1 { // the longest may have been an outage
		s.UsualGap = a.pauses[1].length().Seconds()
	}
	return s
}

func (a *activity) code(c *codec.Coder) {
	times := func(all ...*ledger.Time) {
		for _, t := range all {
			c.Int64((*int64)(t))
		}
	}
	times(&a.lastRow, &a.lastDead)
	codec.Slice(c, &a.pauses, func(p *pause) { times(&p.from, &p.to) })
	codec.Slice(c, &a.arrivals, func(at *Arrival) {
		t := ledger.TimeOf(at.Time)
		c.Count(&at.Rows)
		if times(&t); c.Decoded() {
			at.Time = t.UTC()
		}
	})
}

// Arrivals are oldest first: a row came after the last arrival with fewer, and by the next.
type Arrivals []Arrival

// TimeOf returns the time by which a row had come, counting from 1, or else zero.
func (a Arrivals) TimeOf(row int64) time.Time {
	if i := slices.IndexFunc(a, func(at Arrival) bool { return at.Rows >= row }); i >= 0 {
		return a[i].Time
	}
	return time.Time{}
}

// Arrivals returns when the model learned its rows. It is nil except at the home of a model of one shard.
func (m *Model) Arrivals() (arrivals Arrivals) {
	if s := m.firstShard(); s != nil && !m.IsMerged() {
		s.report(func(*progress) { arrivals = slices.Clone(s.arrivals) })
	}
	return arrivals
}
