package learner

import (
	"slices"
	"sync"
)

// A Batch is a table encoded for a [Learner]: each row is a number for every
// input of the schema. Every number is NaN, for missing, or at most 1e100 in
// size, so that its square is finite.
type Batch struct {
	schema *Schema
	width  int
	x      []float64
	notes  []Notes
	lock   sync.Locker // the model's, while it is held for learning the batch
	far    *FarSample
}

// Notes is what a batch knows of a row besides its inputs. [Batch] has a method to read each.
type Notes struct {
	Label, Weight  float64
	Task           int
	Time           Time
	Memo           []float32
	Sequence, Text string
	Terms          []Term
	Unseen         []int

	// These are for a [RowKeeper], and only while learning.
	Origin Origin
	Stored *Stored
}

// Len returns the number of rows.
func (b *Batch) Len() int { return len(b.notes) }

// Schema describes the batch's inputs, classes and tasks. It may already list
// some that first occur in later rows.
func (b *Batch) Schema() *Schema { return b.schema }

// Row returns the inputs of row i. A category is given as its index. The batch
// owns the slice.
func (b *Batch) Row(i int) []float64 { return b.x[i*b.width : (i+1)*b.width] }

// Label returns the target of row i, as a number or the index of a class. It is
// NaN if the row has none, and whenever the row is only to be predicted.
func (b *Batch) Label(i int) float64 { return b.notes[i].Label }

// MaxWeight is the most that [Batch.Weight] returns.
const MaxWeight = 1e9

// Weight returns how much row i counts, where 1 is near the mean of the stream's first
// rows, whatever the scale on which the user gave weights. It may be 0.
func (b *Batch) Weight(i int) float64 { return b.notes[i].Weight }

// Task returns the index of row i's task. It is 0 in a model without tasks, and
// -1 if a row to be predicted names no known task.
func (b *Batch) Task(i int) int { return b.notes[i].Task }

// Sequence returns the name of row i's sequence, which is empty if it has none.
// Only a kind that sets [Kind.Sequences] gets one.
func (b *Batch) Sequence(i int) string { return b.notes[i].Sequence }

// Time returns the time of row i, which is zero if it has none. Rows mostly come in order of time,
// but some may be late.
func (b *Batch) Time(i int) Time { return b.notes[i].Time }

// Text returns the text columns of row i, a line for each. Only a kind that sets
// [Kind.Text] gets them. A learner that keeps any part must clone it.
func (b *Batch) Text(i int) string { return b.notes[i].Text }

// Terms returns the sparse inputs of row i. Only a kind that sets [Kind.Terms] gets
// them. The batch owns the slice.
func (b *Batch) Terms(i int) []Term { return b.notes[i].Terms }

// Unseen lists the inputs of row i that hold a category which the model did not know before it.
// Each is NaN or, if the row is to be learned next, the category's new index. Only rows that a
// model without a target is to predict have any.
func (b *Batch) Unseen(i int) []int { return b.notes[i].Unseen }

// Memo returns what a [LateLearner] noted when it predicted row i, if anything.
func (b *Batch) Memo(i int) []float32 { return b.notes[i].Memo }

// FarSample returns where to put far answers while learning b. It is nil if none are wanted.
func (b *Batch) FarSample() *FarSample {
	if b == nil {
		return nil
	}
	return b.far
}

// Aside runs slow work during [Learner.Learn] and lets predictions go on meanwhile.
// The learner must be fit to answer them, and work must change nothing that they read.
func (b *Batch) Aside(work func()) {
	if b != nil && b.lock != nil {
		b.lock.Unlock()
		defer b.lock.Lock()
	}
	work()
}

// Reset is for the maker of a batch, as are the methods Notes, Slice, Hold and SampleFar.
// It makes room for rows, whose content is then unspecified.
func (b *Batch) Reset(s *Schema, rows int) {
	b.schema, b.width = s, len(s.Inputs())
	b.x = slices.Grow(b.x[:0], rows*b.width)[:rows*b.width]
	b.notes = slices.Grow(b.notes[:0], rows)[:rows]
}

// Notes returns those of row i, to be filled in.
func (b *Batch) Notes(i int) *Notes { return &b.notes[i] }

// Slice returns rows from up to, but not including, to. It shares b's memory.
func (b *Batch) Slice(from, to int) Batch {
	return Batch{schema: b.schema, width: b.width, x: b.x[from*b.width : to*b.width], notes: b.notes[from:to]}
}

// Hold names the lock that is held while b is learned, for [Batch.Aside] to release.
func (b *Batch) Hold(lock sync.Locker) { b.lock = lock }

// SampleFar sets what [Batch.FarSample] returns.
func (b *Batch) SampleFar(s *FarSample) { b.far = s }
