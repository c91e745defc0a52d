package forest

import (
	"math"
	"slices"

	"example.com/accrete/shift"
)

const (
	watchedRows = 512
	testedRows  = 64
	shiftLevel  = 0.01
)

// A watch compares a task's latest inputs, labelled or not, with those that it has
// learned from.
type watch struct {
	inputs   ring // as they arrived, before any alignment
	rows     int  // since the last routine test
	labelled int  // of those
	shifted  bool // at that test

	alignments []alignment // by feature, if any has been aligned

	recent, learned [][]float64
}

// An alignment undoes a sensor's change of offset and gain.
type alignment struct {
	active       bool
	offset, gain float64
}

// align puts x on the scale of the rows that were learned.
func (w *watch) align(x []float32) {
	for j, a := range w.alignments {
		if a.active && !missing(x[j]) {
			x[j] = float32(clamp(a.offset+a.gain*float64(x[j]), -largestValue, largestValue))
		}
	}
}

// observe records a row's inputs, and tests for a shift when that is due.
func (t *task) observe(x []float32, labelled bool) {
	w := &t.watch
	w.inputs.push(t.store.add(example{x: x, value: 1, weight: 1}), t.capacity(watchedRows), t.store)
	w.rows++
	w.labelled += int(bit(labelled))
	// Inputs that have shifted mostly stay so, and then the test takes longest.
	if w.rows < t.layout.shiftRows*(1+3*int(bit(w.shifted))) && (!t.adapt || w.rows < watchedRows) {
		return
	}
	// With labels the forest adapts by itself, and more surely.
	adapting := t.adapt && 10*w.labelled < w.rows
	statistic, moved := t.testShift(watchedRows)
	if statistic > 0 && !w.shifted {
		t.note(inputShift, t.rowsSeen, t.features.list[moved].input)
	}
	w.rows, w.labelled, w.shifted = 0, 0, statistic > 0
	if adapting && (w.shifted || len(w.alignments) > 0) {
		t.realign()
	}
}

// testShift compares some of the latest rows with the reservoir. If they differ, it
// returns the statistic and the feature that moved most; otherwise zero.
func (t *task) testShift(latest int) (statistic float64, moved int) {
	w := &t.watch
	rows := w.inputs.latest(latest)
	if len(rows) < testedRows || len(t.reservoir.slots) < testedRows || len(t.features.list) == 0 {
		return 0, 0
	}
	w.recent, w.learned = t.spaced(w.recent, rows, true), t.spaced(w.learned, t.reservoir.slots, false)
	result, err := shift.Test(w.learned, w.recent, shift.Options{Level: shiftLevel, Seed: t.rng.next()})
	if err != nil || result.PValue > shiftLevel || len(result.Columns) == 0 {
		return 0, 0
	}
	return result.Statistic, result.Columns[0].Index
}

// spaced returns a random row from each of testedRows equal stretches, in the memory
// of dst. An even spacing could fall in step with a cycle.
func (t *task) spaced(dst [][]float64, rows []int32, align bool) [][]float64 {
	dst = widened(dst, testedRows)
	for i := range dst {
		t.side.x = append(t.side.x[:0], t.example(rows[i*len(rows)/testedRows+t.rng.below(len(rows)/testedRows)]).x...)
		if align {
			t.watch.align(t.side.x)
		}
		dst[i] = zeroed(dst[i], len(t.side.x))
		addScaled(dst[i], 1, t.side.x)
	}
	return dst
}

// realign matches the recent quantiles of each feature that has moved to its old ones.
func (t *task) realign() {
	w := &t.watch
	w.alignments = widened(w.alignments, len(t.features.list))
	for j, f := range t.features.list {
		then, now := t.locate(t.reservoir.slots, j), t.locate(w.inputs.latest(watchedRows), j)
		if f.categorical || !(then.spread > 0 && now.spread > 0) {
			continue
		}
		gain := then.spread / now.spread
		// Four standard errors or so, for several hundred rows.
		moved := math.Abs(now.centre-then.centre) > 0.3*then.spread || math.Abs(math.Log(gain)) > 0.25
		w.alignments[j] = alignment{
			active: moved && (w.shifted || w.alignments[j].active), offset: then.centre - gain*now.centre, gain: gain,
		}
	}
}

type location struct{ centre, spread float64 }

// locate returns the mean and standard deviation of a feature over some rows, without
// the highest and lowest twentieth.
func (t *task) locate(rows []int32, feature int) location {
	values := t.mean[:0]
	for i := 0; i < len(rows); i += 1 + len(rows)/(4*watchedRows) {
		if v := t.example(rows[i]).x[feature]; !missing(v) {
			values = append(values, float64(v))
		}
	}
	if t.mean = values; len(values) < testedRows {
		return location{}
	}
	slices.Sort(values)
	values = values[len(values)/20 : len(values)-len(values)/20]
	n := float64(len(values))
	centre := sum(values) / n
	for i := range values {
		values[i] -= centre
	}
	return location{centre, math.Sqrt(dot(values, values) / n)}
}

// newShare returns the weight of a setting's trees against the lifetime's, given
// the shift in the inputs when it began: 1-α, where α = n/(n + m + 0.1·δ·n·m) for n
// old and m new rows.
func (t *task) newShare(s *setting) float64 {
	if s.shift == 0 {
		return 0
	}
	m := float64(s.reservoir.offered)
	n := max(float64(t.reservoir.offered)-m, 1)
	return 1 - n/(n+m+0.1*s.shift*n*m)
}
