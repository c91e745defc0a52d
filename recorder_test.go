package accrete_test

import (
	"io"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/codec"
)

var nan = math.NaN()

// A recorder is a learner that keeps what it is given. It predicts the last label
// learned, and its memo on a row is the number of rows learned by then.
type recorder struct {
	goal    accrete.Goal
	learned []learnedRow
	last    float64

	// These are not saved.
	schema  *accrete.Schema
	batches []int
	asked   []askedRow
}

type learnedRow struct {
	x             []float64
	label, weight float64
	task          int
	memo          []float32
}

type askedRow struct {
	x     []float64
	label float64
	task  int
	query accrete.Query
	known int // rows learned by then
}

func (r *recorder) Learn(b *accrete.Batch) error {
	r.schema, r.batches = b.Schema(), append(r.batches, b.Len())
	for i := range b.Len() {
		r.learned = append(r.learned, learnedRow{slices.Clone(b.Row(i)), b.Label(i), b.Weight(i), b.Task(i), slices.Clone(b.Memo(i))})
		if !math.IsNaN(b.Label(i)) {
			r.last = b.Label(i)
		}
	}
	return nil
}

func (r *recorder) Predict(b *accrete.Batch, q accrete.Query, out *accrete.Prediction) {
	for i := range b.Len() {
		r.asked = append(r.asked, askedRow{slices.Clone(b.Row(i)), b.Label(i), b.Task(i), q, len(r.learned)})
		answer(out, i, r.goal, r.last)
	}
}

func answer(out *accrete.Prediction, i int, goal accrete.Goal, label float64) {
	if goal != accrete.Classify {
		out.Mean[i], out.SD[i], out.Lower[i], out.Upper[i] = label, 0*label, label-1, label+1
	} else if !math.IsNaN(label) {
		out.Probabilities[i][int(label)] = 1
	}
}

func (r *recorder) PredictWithMemos(b *accrete.Batch, q accrete.Query, out *accrete.Prediction, memos [][]float32) {
	r.Predict(b, q, out)
	for i := range memos {
		memos[i] = append(memos[i], float32(len(r.learned)))
	}
}

func (r *recorder) Describe(*accrete.Schema) map[string]*accrete.Table {
	return map[string]*accrete.Table{"last": {Columns: []accrete.Column{{Name: "label", Numbers: []float64{r.last}}}}}
}

func (r *recorder) Encode(w io.Writer) error { return codec.Encode(w, r.code) }

func (r *recorder) Size() int64 { return 0 }

func (r *recorder) code(c *codec.Coder) {
	c.Float64(&r.last)
	codec.Slice(c, &r.learned, func(row *learnedRow) {
		c.Float64s(&row.x)
		c.Float64(&row.label)
		c.Float64(&row.weight)
		c.Int(&row.task)
		c.Float32s(&row.memo)
	})
}

// kind returns a kind whose one learner is r.
func (r *recorder) kind() accrete.Kind {
	start := func(config accrete.Config) (accrete.Learner, error) {
		*r = recorder{goal: config.Goal, last: nan}
		return r, nil
	}
	return accrete.Kind{
		Name:  "recorder",
		Goals: []accrete.Goal{accrete.Classify, accrete.Regress, accrete.Count},
		New:   start,
		Decode: func(config accrete.Config, s *accrete.Schema, in io.Reader, size int64) (accrete.Learner, error) {
			*r = recorder{goal: config.Goal, schema: s}
			return r, codec.Decode(in, size, func(c *codec.Coder) {
				r.code(c)
				c.Check(r.goal != accrete.Classify || !(r.last < 0 || r.last >= float64(len(s.Classes()))), "class")
			})
		},
	}
}

// A forgetter predicts the last label too, but keeps nothing else, so it neither
// grows nor allocates.
type forgetter struct{ recorder }

func (f *forgetter) Learn(b *accrete.Batch) error {
	f.last = b.Label(b.Len() - 1)
	return nil
}

func (f *forgetter) Predict(b *accrete.Batch, _ accrete.Query, out *accrete.Prediction) {
	for i := range b.Len() {
		answer(out, i, f.goal, f.last)
	}
}

func (f *forgetter) PredictWithMemos(b *accrete.Batch, q accrete.Query, out *accrete.Prediction, memos [][]float32) {
	f.Predict(b, q, out)
	for i := range memos {
		memos[i] = append(memos[i], make([]float32, 100)...)
	}
}

func forgetterKind() accrete.Kind {
	kind := new(recorder).kind()
	kind.New = func(config accrete.Config) (accrete.Learner, error) {
		return &forgetter{recorder{goal: config.Goal, last: nan}}, nil
	}
	return kind
}
