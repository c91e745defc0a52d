// Package metrics scores predictions as they are made: over the whole stream,
// over its latest rows, and beside two baselines that ignore the inputs.
package metrics

import (
	"maps"
	"math"
	"slices"

	"example.com/accrete/internal/codec"
)

// Window is how many scored rows count as recent.
const Window = 1000

// An Outcome is a label and what was predicted for it.
type Outcome struct {
	Label  float64 // a class index or a number
	Weight float64

	Probabilities []float64 // by class; all zero if there was no prediction
	Mean          float64   // NaN if there was no prediction
	Covered       bool      // by the predicted interval

	// The baselines' guesses: the majority class or the mean, and the last label.
	usual, previous float64
}

// Loss returns the log loss of a class, or the absolute error of a number.
func (o *Outcome) Loss() float64 {
	if o.Probabilities == nil {
		return math.Abs(o.Mean - o.Label)
	}
	return -math.Log(max(o.Probabilities[int(o.Label)], leastProbability))
}

// A Tracker scores one stream. Each row counts by its weight.
type Tracker struct {
	numeric bool
	overall tally
	recent  []Outcome // a ring, in which the next goes at slot
	slot    int
	scored  int64
	history history
	far     far

	revealed        int64
	classRows       []int64
	weight          float64 // of the revealed numbers
	classWeights    []float64
	usual, previous float64
}

// NewTracker returns a tracker for numeric labels or for classes.
func NewTracker(numeric bool) *Tracker {
	return &Tracker{numeric: numeric, overall: newTally(numeric), usual: math.NaN(), previous: math.NaN()}
}

// LimitHistory has the history keep to about so many bytes, if that leaves enough to draw.
func (t *Tracker) LimitHistory(bytes int64) { t.history.budget = bytes }

// A tally sums outcomes.
type tally interface {
	add(o *Outcome)
	scores() map[string]float64
	code(c *codec.Coder, version, classes int)
	size() int64
}

func newTally(numeric bool) tally {
	if numeric {
		return new(numberTally)
	}
	return new(classTally)
}

// Score records the outcome of the stream's row-th row, counting from 1. A
// missing prediction is a wrong class, but has no numeric error and is left out,
// as is a row without weight.
func (t *Tracker) Score(row int64, o Outcome) { t.ScoreAfter(row, o, math.NaN()) }

// ScoreAfter is [Tracker.Score] for a row whose entity has a last label of its own, which the
// baseline repeats. If that is NaN, it repeats the stream's.
func (t *Tracker) ScoreAfter(row int64, o Outcome, last float64) {
	t.ScoreAgainst(row, o, t.Baseline(last))
}

// A Baseline holds the guesses that ignore the inputs: the majority class or the mean, and the last label.
type Baseline struct{ Usual, Previous float64 }

// Baseline returns the guesses now, for a row as in [Tracker.ScoreAfter].
func (t *Tracker) Baseline(last float64) Baseline {
	if math.IsNaN(last) {
		last = t.previous
	}
	return Baseline{t.usual, last}
}

// ScoreAgainst is [Tracker.Score] with the guesses from when the row was predicted.
func (t *Tracker) ScoreAgainst(row int64, o Outcome, b Baseline) {
	if !t.counts(&o) {
		return
	}
	if len(t.recent) < Window {
		t.recent = append(t.recent, Outcome{})
	}
	kept := &t.recent[t.slot]
	t.slot = (t.slot + 1) % Window
	o.Probabilities = append(slices.Grow(kept.Probabilities[:0], len(o.Probabilities)), trimmed(o.Probabilities)...)
	o.usual, o.previous = b.Usual, b.Previous
	*kept = o
	t.scored++

	t.overall.add(kept)
	if t.numeric {
		t.history.add(row, o.Weight, math.Abs(o.Mean-o.Label), o.miss(o.usual), o.miss(o.previous))
	} else {
		guess := float64(Likeliest(o.Probabilities))
		t.history.add(row, o.Weight, hit(guess, o.Label), hit(o.usual, o.Label), hit(o.previous, o.Label))
	}
}

func (t *Tracker) counts(o *Outcome) bool {
	return o.Weight != 0 && (!t.numeric || !math.IsNaN(o.Mean))
}

// trimmed drops trailing zeros, whose number depends on how the stream was cut into tables.
func trimmed(probabilities []float64) []float64 {
	known := len(probabilities)
	for known > 0 && probabilities[known-1] == 0 {
		known--
	}
	return probabilities[:known]
}

// Reveal tells the baselines a label, at the moment that the learner is told.
func (t *Tracker) Reveal(label, weight float64) {
	if weight == 0 {
		return
	}
	t.revealed++
	t.previous = label
	if t.revealed == 1 {
		t.usual = label
	}
	if t.numeric {
		t.weight += weight
		t.usual += (label - t.usual) * (weight / t.weight)
		return
	}
	class := int(label)
	t.classRows, t.classWeights = widen(t.classRows, class+1), widen(t.classWeights, class+1)
	t.classRows[class]++
	if t.classWeights[class] += weight; t.classWeights[class] > t.classWeights[int(t.usual)] {
		t.usual = label
	}
}

// Inherit has the baselines start with the labels that another tracker's have been told, and
// reports whether there are any.
func (t *Tracker) Inherit(from *Tracker) bool {
	t.revealed, t.weight, t.usual, t.previous = from.revealed, from.weight, from.usual, from.previous
	t.classRows, t.classWeights = slices.Clone(from.classRows), slices.Clone(from.classWeights)
	return t.revealed > 0
}

// Correct tells the baselines that a label which was revealed should have been another.
func (t *Tracker) Correct(was, is, weight float64) {
	if t.numeric && t.weight > 0 {
		t.usual += (is - was) * (weight / t.weight)
	} else if class := int(was); !t.numeric && weight > 0 && class < len(t.classRows) && t.classRows[class] > 0 {
		t.classRows[class]--
		t.classWeights[class] = max(0, t.classWeights[class]-weight)
		t.revealed--
		previous := t.previous
		t.Reveal(is, weight)
		t.usual, t.previous = float64(max(0, Likeliest(t.classWeights))), previous
	}
}

// DropOutcomes forgets the recent rows and the last label, and keeps the sums,
// unless they are of so few labels that they give those away.
func (t *Tracker) DropOutcomes() {
	const few = 5
	if t.numeric && t.far.next.scored < few {
		t.far.next = period{tally: newTally(true), after: t.far.last}
	}
	if t.numeric && t.far.shown.scored < few {
		t.far = far{last: t.far.last}
	}
	if t.recent, t.slot, t.previous = nil, 0, t.usual; t.numeric && t.revealed < few {
		budget := t.history.budget
		*t = *NewTracker(t.numeric)
		t.LimitHistory(budget)
	}
}

// Labels yields labels with their numbers of rows: every class, or the recent numbers.
func (t *Tracker) Labels(yield func(label float64, rows int64) bool) {
	for class, rows := range t.classRows {
		if !yield(float64(class), rows) {
			return
		}
	}
	for i := 0; t.numeric && i < len(t.recent); i++ {
		if !yield(t.recent[i].Label, 1) {
			return
		}
	}
}

// Scored returns how many rows have been scored.
func (t *Tracker) Scored() int64 { return t.scored }

// Overall returns the scores over all rows. Undefined ones are left out.
func (t *Tracker) Overall() map[string]float64 { return defined(t.overall.scores()) }

// Recent returns the scores over the last [Window] rows.
func (t *Tracker) Recent() map[string]float64 {
	sum := newTally(t.numeric)
	for i := range t.recent {
		sum.add(&t.recent[i])
	}
	return defined(sum.scores())
}

func defined(scores map[string]float64) map[string]float64 {
	maps.DeleteFunc(scores, func(_ string, v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
	return scores
}

// Size returns roughly how many bytes the tracker holds.
func (t *Tracker) Size() int64 {
	recent := int64(len(t.recent)) * int64(72+8*len(t.classRows))
	return t.overall.size() + t.far.size() + recent + int64(spanBytes*len(t.history.spans))
}

// Code encodes or decodes a tracker of a stream with this many classes.
func (t *Tracker) Code(c *codec.Coder, version, classes int) {
	isClass := func(v float64) bool { return t.numeric || v >= 0 && v < float64(classes) }
	t.overall.code(c, version, classes)
	c.Count(&t.scored)
	codec.Slice(c, &t.recent, func(o *Outcome) {
		c.Float64s(&o.Probabilities)
		c.Float64(&o.Label)
		if c.Float64(&o.Mean); version == 1 {
			var lower, upper float64
			c.Float64(&lower)
			c.Float64(&upper)
			o.Weight, o.Covered = 1, lower <= o.Label && o.Label <= upper
		} else {
			c.Between(math.SmallestNonzeroFloat64, math.MaxFloat64, &o.Weight)
			c.Bool(&o.Covered)
		}
		c.Float64(&o.usual)
		c.Float64(&o.previous)
		c.Check(isClass(o.Label) && len(o.Probabilities) <= classes, "recent row")
	})
	c.Index(&t.slot, 0, Window)
	c.Check(len(t.recent) == Window || len(t.recent) == t.slot, "recent rows")
	t.history.code(c, version)
	codeRows(c, version, &t.revealed, &t.weight)
	codec.Slice(c, &t.classRows, c.Count)
	for class, rows := range t.classRows {
		if c.Decoded() {
			t.classWeights = append(t.classWeights, float64(rows))
		}
		if version > 1 && !c.Failed() {
			codeWeight(c, version, &t.classWeights[class])
		}
	}
	c.Float64(&t.usual)
	c.Float64(&t.previous)
	c.Check(t.numeric || t.revealed == 0 || t.usual >= 0 && t.usual < float64(len(t.classRows)), "majority class")
	if version > 1 {
		t.far.code(c, t.numeric, classes)
	}
}

// Likeliest returns the first class of greatest probability, or -1 if none has any.
func Likeliest(probabilities []float64) int {
	best, most := -1, 0.0
	for class, p := range probabilities {
		if p > most {
			best, most = class, p
		}
	}
	return best
}

func hit(guess, label float64) float64 {
	if guess == label {
		return 1
	}
	return 0
}

// miss returns a baseline's error. Until it has a guess, it borrows the model's.
func (o *Outcome) miss(guess float64) float64 {
	if math.IsNaN(guess) {
		guess = o.Mean
	}
	return math.Abs(guess - o.Label)
}

// widen appends zeros to s until it has n elements.
func widen[T any](s []T, n int) []T {
	if len(s) >= n {
		return s
	}
	return append(s, make([]T, n-len(s))...)
}
