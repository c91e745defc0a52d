// Package importance keeps a running permutation importance: how much the loss on a row that
// has not been learned rises when one column takes another row's value.
//
// A stream affords few such trials, and each has the noise of its label. So the rise is taken as
// the product of how far the answer moves, which has no such noise, and of the part of that
// movement which the labels bear out: about 1 for a column that is used well, and 0 for one that
// is only overfitted. Trials go mostly to the columns that seem to matter.
package importance

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/codec"
)

const (
	// A column's movement starts from its share of the trees' gain. That counts as so many trials,
	// and as fewer where it is above this share, since it favours columns with many values.
	gainTrials, largeGain = 4, 0.1

	// The recent movement starts from the lifelong one, which counts as so many trials.
	lifelongTrials = 4

	// The part that is borne out starts from this, give or take 1. A trial's rise has a variance
	// of four times the loss times its movement, which gives the weight of that start.
	priorPart, priorLosses = 0.5, 4

	// Recent sums fade over this share of the stream, but over at least and at most so many rows.
	recentShare, fewestRecent, mostRecent = 4, 250, 8192

	// A trial's movement has about this variance, in squares of its mean. It would be 2 if answers
	// moved normally, but those of trees mostly stay put, and sometimes jump.
	movementVariance = 4

	recordBytes = 64
)

// A Column is one that may be tried.
type Column struct {
	Key  uint32  // the same in every model
	Gain float64 // its share
}

// A Trial is what came of replacing a column: the squared distance that the answer moved, and
// the rise in its squared error.
type Trial struct{ Movement, Rise float64 }

// sums are of some trials' weights, and of their weighted results.
type sums struct{ weight, movement, rise float64 }

func (s *sums) add(other sums, weight float64) {
	*s = sums{s.weight + weight*other.weight, s.movement + weight*other.movement, s.rise + weight*other.rise}
}

// shrunk returns a ratio that is drawn towards a prior of some weight.
func shrunk(sum, weight, prior, priorWeight float64) float64 {
	if weight == 0 {
		return prior
	}
	return (sum + priorWeight*prior) / (weight + priorWeight)
}

type record struct{ lifelong, recent sums }

// A Tracker holds one task's trials. The zero value has none.
type Tracker struct {
	records map[uint32]record

	loss, weight float64 // sums over the rows, with no column replaced
}

// Begin starts the trials on a row, which has this loss as it is. It stands for so many rows,
// out of all so far.
func (t *Tracker) Begin(loss, weight, rows float64, all int64) {
	t.loss, t.weight = t.loss+weight*loss, t.weight+weight
	keep := math.Exp(-rows / num.Clamp(float64(all)/recentShare, fewestRecent, mostRecent))
	for key, r := range t.records {
		r.recent.add(r.recent, keep-1)
		t.records[key] = r
	}
}

// Add counts a trial of a column.
func (t *Tracker) Add(key uint32, trial Trial, weight float64) {
	s := sums{weight, weight * trial.Movement, weight * trial.Rise}
	t.add(key, record{s, s})
}

func (t *Tracker) add(key uint32, more record) {
	if t.records == nil {
		t.records = map[uint32]record{}
	}
	r := t.records[key]
	r.lifelong.add(more.lifelong, 1)
	r.recent.add(more.recent, 1)
	t.records[key] = r
}

// Absorb adds another's trials.
func (t *Tracker) Absorb(other *Tracker) {
	t.loss, t.weight = t.loss+other.loss, t.weight+other.weight
	for key, r := range other.records {
		t.add(key, r)
	}
}

// Has reports whether a column has been tried.
func (t *Tracker) Has(key uint32) bool { return t.records[key].lifelong.weight > 0 }

// Loss returns the mean loss with no column replaced, which is NaN before any trial.
func (t *Tracker) Loss() float64 { return t.loss / t.weight }

// Rises returns each column's mean rise in loss, over the whole stream and lately. A column that
// does harm has none. Before any trial, they are in proportion to the gains.
func (t *Tracker) Rises(columns []Column) (lifelong, recent []float64) {
	var movement, gain float64
	for _, c := range columns {
		if r := t.records[c.Key].lifelong; c.Gain > 0 {
			movement, gain = movement+r.movement, gain+r.weight*c.Gain
		}
	}
	scale, doubt := shrunk(movement, gain, 1, 0), priorLosses*t.Loss()
	lifelong, recent = make([]float64, len(columns)), make([]float64, len(columns))
	for i, c := range columns {
		all, lately := t.records[c.Key].lifelong, t.records[c.Key].recent
		movement := shrunk(all.movement, all.weight, scale*c.Gain, gainTrials/max(1, c.Gain/largeGain))
		part := shrunk(all.rise, all.movement, priorPart, doubt)
		lifelong[i] = movement * max(0, part)
		movement = shrunk(lately.movement, lately.weight, movement, lifelongTrials)
		recent[i] = movement * max(0, shrunk(lately.rise, lately.movement, part, doubt))
	}
	return lifelong, recent
}

// Noise returns the rough standard error of a column's recent rise, as a multiple of the rise.
func (t *Tracker) Noise(key uint32) float64 {
	lately, doubt := t.records[key].recent, priorLosses*t.Loss()
	ofPart := 1.0
	if doubt > 0 {
		ofPart = doubt / (doubt + lately.movement)
	}
	return math.Sqrt(movementVariance/(lately.weight+lifelongTrials) + ofPart)
}

// Choose returns n columns to try: a third evenly, a third by gain and a third by recent rise.
func (t *Tracker) Choose(columns []Column, n int, random *num.Random) (chosen []int) {
	_, chances := t.Rises(columns)
	num.Scale(chances, 1/cmp.Or(num.Sum(chances), 1))
	for i, c := range columns {
		chances[i] += c.Gain + 1/float64(len(columns))
	}
	return num.Systematic(chances, n, random.Float64())
}

// Size returns roughly how many bytes it holds.
func (t *Tracker) Size() int64 { return int64(recordBytes * len(t.records)) }

// Code writes or reads the trials.
func (t *Tracker) Code(c *codec.Coder) {
	code := func(all ...*sums) {
		for _, s := range all {
			c.Between(0, greatestSum, &s.weight, &s.movement)
			c.Between(-greatestSum, greatestSum, &s.rise)
		}
	}
	c.Between(0, greatestSum, &t.loss, &t.weight)
	keys := slices.Sorted(maps.Keys(t.records))
	codec.Slice(c, &keys, func(key *uint32) {
		c.Uint32(key)
		r := t.records[*key]
		if code(&r.lifelong, &r.recent); c.Decoded() {
			c.Check(!t.Has(*key), "importance")
			t.add(*key, r)
		}
	})
}

const greatestSum = 1e200 // in a file that is not damaged
