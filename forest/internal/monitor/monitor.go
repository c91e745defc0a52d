// Package monitor compares a task's latest inputs, labelled or not, with those that it
// has learned from, and can undo a change of a sensor's offset and gain.
package monitor

import (
	"iter"
	"math"
	"math/bits"

	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/shift"
)

// A Monitor watches one task.
type Monitor struct {
	Rows     *rows.Memory
	Interval int  // rows between routine tests
	Adapt    bool // it aligns inputs while labels are scarce

	// Answers yields the task's probabilities for some rows, by which alignments are judged.
	Answers func(rows [][]float32) iter.Seq[[]float64]

	// Moves reports whether a feature changes with time by itself, which is no shift.
	Moves func(feature.Feature) bool

	Inputs     rows.Ring   // as they arrived, before any alignment
	Alignments []Alignment // by feature, if any has been aligned

	since   int  // rows since the last routine test
	shifted bool // at that test
	scarce  int  // the latest rows for which labels have been scarce, and no new shift has come
}

// Observe records a row's inputs, and tests for a shift when that is due. At the first
// of a run of shifts it returns the feature that moved most, and otherwise -1.
func (m *Monitor) Observe(x []float32, labelled bool) (news int) {
	m.keep(x)
	if m.since++; m.Adapt {
		m.scarce = num.Clamp(m.scarce+1-rowsPerLabel*int(num.Bit(labelled)), 0, mostScarceRows)
	}
	if !m.due() {
		return -1
	}
	latest, adapting := WatchedRows, m.scarce >= firstScarceRows
	if adapting {
		latest = min(latest, m.scarce)
	}
	statistic, news := m.Test(latest)
	if m.shifted {
		news = -1
	} else if news >= 0 && m.scarce > WatchedRows { // the older rows may be from before it
		m.scarce, latest = firstScarceRows, firstScarceRows
	}
	if m.since, m.shifted = 0, statistic > 0; adapting && m.unsettled() {
		m.realign(latest)
	}
	return news
}

func (m *Monitor) due() bool {
	switch {
	case m.Adapt:
		doubled := m.scarce >= firstScarceRows && m.scarce < mostScarceRows && bits.OnesCount(uint(m.scarce)) == 1
		return m.since >= WatchedRows || doubled && m.since >= TestedRows
	case m.shifted:
		return m.since >= shiftedInterval*m.Interval
	}
	return m.since >= m.Interval
}

// unsettled reports whether to choose the alignments again, which costs several votes on each row.
func (m *Monitor) unsettled() bool {
	if m.Inputs.Len() < TestedRows || len(m.Rows.Sample.Slots) < TestedRows {
		return false
	}
	if m.scarce < mostScarceRows {
		return m.shifted || len(m.Alignments) > 0
	}
	return m.shifted && m.Rows.Random.IntN(shiftedInterval) == 0
}

func (m *Monitor) keep(x []float32) {
	store := m.Rows.Store
	m.Inputs.Push(store.AddUnlabelled(x), m.Rows.Budget.Rows(WatchedRows), store)
}

// Test compares some of the latest rows with the lifetime sample. If they differ, it
// returns the statistic and the feature that moved most; otherwise 0 and -1.
func (m *Monitor) Test(latest int) (statistic float64, moved int) {
	if inputs := m.Inputs.Latest(latest); len(inputs) >= TestedRows {
		return m.test(m.Rows.Sample.Slots, inputs, m.Alignments)
	}
	return 0, -1
}

// Jump returns the statistic of a few of the latest labelled rows against those before them, or 0
// if they do not differ. It is also 0 if the rows just before differ likewise from theirs, as any
// few do where inputs trend or come in runs.
func (m *Monitor) Jump(latest int) float64 {
	// Most tests find nothing, and then leave the experts to draw what they would have.
	defer func(was num.Random) { *m.Rows.Random = was }(*m.Rows.Random)
	last := func(slots []int32, n int) float64 {
		before := max(0, len(slots)-n)
		statistic, _ := m.test(slots[:before], slots[before:], nil)
		return statistic
	}
	all := m.Rows.Recent.Latest(latest + WatchedRows)
	if statistic := last(all, latest); statistic > 0 && last(all[:len(all)-latest], TestedRows) == 0 {
		return statistic
	}
	return 0
}

// test compares stored rows, of which the new ones are yet to be aligned.
func (m *Monitor) test(old, fresh []int32, by []Alignment) (statistic float64, moved int) {
	if len(old) < TestedRows || len(m.Rows.Features()) == 0 {
		return 0, -1
	}
	after, before := m.tested(fresh, by), m.tested(old, nil)
	result, err := shift.Test(before, after, shift.Options{Level: level, Seed: m.Rows.Random.Uint64()})
	if err != nil || result.PValue > level || result.Statistic <= 0 || len(result.Columns) == 0 {
		return 0, -1
	}
	return result.Statistic, result.Columns[0].Index
}

// tested returns some of the rows, aligned and without their dates.
func (m *Monitor) tested(slots []int32, by []Alignment) [][]float64 {
	var x []float32
	return linalg.Map(m.spaced(slots, TestedRows), func(at int32) []float64 {
		x = append(x[:0], m.Rows.Example(at).X...)
		align(x, by)
		row := make([]float64, len(x))
		for j, f := range m.Rows.Features() {
			if !m.Moves(f) {
				row[j] = float64(x[j])
			}
		}
		return row
	})
}

// spaced returns a random slot from each of up to so many equal stretches. An even spacing
// could fall in step with a cycle.
func (m *Monitor) spaced(slots []int32, most int) []int32 {
	n := min(len(slots), most)
	return linalg.Tabulate(n, func(i int) int32 { return slots[i*len(slots)/n+m.Rows.Random.IntN(len(slots)/n)] })
}

// Refit gives a new monitor a few of the task's recent rows.
func (m *Monitor) Refit() {
	for _, at := range m.Rows.Recent.Latest(refitRows) {
		m.keep(m.Rows.Example(at).X)
	}
}

// Shrink drops the rows that the budget no longer allows.
func (m *Monitor) Shrink() { m.Inputs.Trim(m.Rows.Budget.Rows(WatchedRows), m.Rows.Store) }

// Size returns the bytes of the references. The store counts the rows.
func (m *Monitor) Size() int64 { return int64(8 * m.Inputs.Len()) }

// Code writes or reads the monitor's state.
func (m *Monitor) Code(c *codec.Coder, version int) {
	features := m.Rows.Features()
	m.Inputs.Code(c, m.Rows.Store, 1)
	c.Index(&m.since, 0, math.MaxInt32)
	if version == 1 {
		c.Int(new(int)) // the labelled rows among those
	} else {
		c.Index(&m.scarce, 0, mostScarceRows+1)
	}
	c.Bool(&m.shifted)
	codec.Slice(c, &m.Alignments, func(a *Alignment) {
		c.Bool(&a.Active)
		c.Finite(&a.Offset, &a.Gain)
	})
	c.Check(len(m.Alignments) <= len(features), "alignments")
	for j := 0; j < len(m.Alignments) && c.Decoded(); j++ {
		c.Check(!m.Alignments[j].Active || !features[j].Categorical, "alignment")
	}
}
