package rig

import (
	"io"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/codec"
)

// NaN is a missing number.
var NaN = math.NaN()

// A Recorder is a learner that keeps what it is given. It predicts the last label
// learned, and its memo on a row is the number of rows learned by then.
type Recorder struct {
	Goal    accrete.Goal
	Learned []LearnedRow
	Last    float64

	// These are not saved.
	Schema  *accrete.Schema
	Batches []int
	Times   []accrete.Time // of the rows learned
	Asked   []AskedRow
}

// A LearnedRow is a row that a recorder was given to learn.
type LearnedRow struct {
	X             []float64
	Label, Weight float64
	Task          int
	Memo          []float32
}

// A AskedRow is a row that a recorder was asked to predict.
type AskedRow struct {
	X     []float64
	Label float64
	Task  int
	Query accrete.Query
	Known int // rows learned by then
}

// Learn implements [accrete.Learner].
func (r *Recorder) Learn(b *accrete.Batch) error {
	r.Schema, r.Batches = b.Schema(), append(r.Batches, b.Len())
	for i := range b.Len() {
		r.Learned = append(r.Learned, LearnedRow{
			slices.Clone(b.Row(i)), b.Label(i), b.Weight(i), b.Task(i), slices.Clone(b.Memo(i)),
		})
		if r.Times = append(r.Times, b.Time(i)); !math.IsNaN(b.Label(i)) {
			r.Last = b.Label(i)
		}
	}
	return nil
}

// Predict implements [accrete.Learner].
func (r *Recorder) Predict(b *accrete.Batch, q accrete.Query, out *accrete.Prediction) {
	for i := range b.Len() {
		r.Asked = append(r.Asked, AskedRow{slices.Clone(b.Row(i)), b.Label(i), b.Task(i), q, len(r.Learned)})
		Answer(out, i, r.Goal, r.Last)
	}
}

// Answer predicts label for row i.
func Answer(out *accrete.Prediction, i int, goal accrete.Goal, label float64) {
	if goal != accrete.Classify {
		out.Mean[i], out.SD[i], out.Lower[i], out.Upper[i] = label, 0*label, label-1, label+1
	} else if !math.IsNaN(label) {
		out.Probabilities[i][int(label)] = 1
	}
}

// PredictWithMemos implements [accrete.LateLearner].
func (r *Recorder) PredictWithMemos(b *accrete.Batch, q accrete.Query, out *accrete.Prediction, memos [][]float32) {
	r.Predict(b, q, out)
	for i := range memos {
		memos[i] = append(memos[i], float32(len(r.Learned)))
	}
}

// Describe implements [accrete.Learner].
func (r *Recorder) Describe(*accrete.Schema) map[string]*accrete.Table {
	return map[string]*accrete.Table{"last": {Columns: []accrete.Column{{Name: "label", Numbers: []float64{r.Last}}}}}
}

// Encode implements [accrete.Learner].
func (r *Recorder) Encode(w io.Writer) error { return codec.Encode(w, r.code) }

// Size implements [accrete.Learner].
func (r *Recorder) Size() int64 { return 0 }

func (r *Recorder) code(c *codec.Coder) {
	c.Float64(&r.Last)
	codec.Slice(c, &r.Learned, func(row *LearnedRow) {
		c.Float64s(&row.X)
		c.Float64(&row.Label)
		c.Float64(&row.Weight)
		c.Int(&row.Task)
		c.Float32s(&row.Memo)
	})
}

// Kind returns a kind whose one learner is r.
func (r *Recorder) Kind() accrete.Kind {
	start := func(config accrete.Config) (accrete.Learner, error) {
		*r = Recorder{Goal: config.Goal, Last: NaN}
		return r, nil
	}
	return accrete.Kind{
		Name:  "recorder",
		Goals: []accrete.Goal{accrete.Classify, accrete.Regress, accrete.Count},
		New:   start,
		Decode: func(config accrete.Config, s *accrete.Schema, in io.Reader, size int64) (accrete.Learner, error) {
			*r = Recorder{Goal: config.Goal, Schema: s}
			return r, codec.Decode(in, size, func(c *codec.Coder) {
				r.code(c)
				c.Check(r.Goal != accrete.Classify || !(r.Last < 0 || r.Last >= float64(len(s.Classes()))), "class")
			})
		},
	}
}

// A forgetter predicts the last label too, but keeps nothing else, so it neither
// grows nor allocates.
type forgetter struct{ Recorder }

func (f *forgetter) Learn(b *accrete.Batch) error {
	f.Last = b.Label(b.Len() - 1)
	return nil
}

func (f *forgetter) Predict(b *accrete.Batch, _ accrete.Query, out *accrete.Prediction) {
	for i := range b.Len() {
		Answer(out, i, f.Goal, f.Last)
	}
}

func (f *forgetter) PredictWithMemos(b *accrete.Batch, q accrete.Query, out *accrete.Prediction, memos [][]float32) {
	f.Predict(b, q, out)
	for i := range memos {
		memos[i] = append(memos[i], make([]float32, 100)...)
	}
}

// ForgetterKind returns a kind that predicts the last label, and neither grows nor allocates.
func ForgetterKind() accrete.Kind {
	kind := new(Recorder).Kind()
	kind.New = func(config accrete.Config) (accrete.Learner, error) {
		return &forgetter{Recorder{Goal: config.Goal, Last: NaN}}, nil
	}
	return kind
}
