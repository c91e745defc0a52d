package accrete

import (
	"io"
	"slices"
)

// A Kind describes an algorithm. Command-line flags and the reference pages are
// derived from it.
type Kind struct {
	Name   string
	Doc    string // one line
	Goals  []Goal
	Params []Param
	Batch  int // rows per update unless the spec says otherwise; 0 means 1

	// Sequences and Text say that the learner reads [Batch.Sequence] and [Batch.Text].
	Sequences, Text bool

	// New returns a learner that knows nothing.
	New func(Config) (Learner, error)

	// Decode reads the size bytes that [Learner.Encode] wrote. They may be
	// damaged in any way, which must give an error or a learner that works with s.
	// An error is reported as [ErrDamaged] unless it wraps [ErrNewer].
	Decode func(config Config, s *Schema, r io.Reader, size int64) (Learner, error)

	// Merge, if set, returns one learner that knows what all the sites know, and
	// lists its parts. An error names what differs between which sites.
	Merge       func(*Merger) (Learner, []Part, error)
	MergeParams []Param

	// Importer, if set, lets a model start from a file of another tool.
	Importer *Importer
}

// HasTarget reports whether the kind's models predict a column. A kind whose goal
// is [Encode] or [Cluster] has none.
func (k Kind) HasTarget() bool {
	return !slices.ContainsFunc(k.Goals, func(g Goal) bool { return !g.hasTarget() })
}

// A Config is the part of a [Spec] that concerns a learner, with every default
// filled in.
type Config struct {
	Goal      Goal
	Params    Params
	Seed      uint64
	MaxMemory int64 // the learner's share of the model's budget, in bytes
}

// A Learner is an algorithm's state. The [Model] that owns it checks all input
// and does all locking: Learn runs alone, but for [Batch.Aside], while the other
// methods may run at the same time as each other and must change nothing.
type Learner interface {
	// Learn learns the rows in order. It must not keep b or its slices.
	Learn(b *Batch) error

	// Predict fills in out, in which every row of b has zero probabilities and
	// features, component -1, and NaN for all else. It leaves a row so if it has
	// no answer.
	Predict(b *Batch, q Query, out *Prediction)

	// Describe returns what has been learned, as named tables.
	Describe(s *Schema) map[string]*Table

	// Encode writes everything needed to continue, starting with a version.
	Encode(w io.Writer) error

	// Size returns roughly how many bytes the learner holds.
	Size() int64
}

// A RowLearner is a [Learner] that can predict and learn each row in one step,
// with the results of calling Predict and Learn on one row at a time.
type RowLearner interface {
	Learner

	// PredictThenLearn fills in out as Predict does, each row before it is learned.
	PredictThenLearn(b *Batch, q Query, out *Prediction) error
}

// A LateLearner is a [Learner] that learns better from a late label if it is
// reminded of what it thought when it made the prediction.
type LateLearner interface {
	Learner

	// PredictWithMemos is Predict, and also appends a note on row i to
	// memos[i]. The note usually comes back through [Batch.Memo].
	PredictWithMemos(b *Batch, q Query, out *Prediction, memos [][]float32)
}

// A FeatureLearner is a [Learner] whose goal is [Encode]. Its Predict fills in
// Features and Anomaly, and Inputs if the query asks to impute. While learning,
// the model calls Predict only if the predictions are wanted.
type FeatureLearner interface {
	Learner

	// FeatureIDs lists the present features, in the order in which Predict gives
	// them. A feature keeps its id for life, and no other ever takes it.
	FeatureIDs() []int
}

// A ClusterLearner is a [Learner] whose goal is [Cluster]. Its Predict fills in
// Components and Anomaly. While learning, the model calls Predict only if the
// predictions are wanted.
type ClusterLearner interface {
	Learner

	// ComponentIDs lists the present components in rising order. A component keeps
	// its id for life, and no other ever takes it.
	ComponentIDs() []int
}

// A RowDropper is a [Learner] that can do without the training rows that it stores.
type RowDropper interface {
	Learner

	// DropRows removes every stored row, and whatever spells one out. The learner
	// still predicts, learns and merges.
	DropRows()
}

// An Explainer is a [Learner] that can say what drove its predictions.
type Explainer interface {
	Learner

	// Explain returns the reasons for the prediction of row i of b.
	Explain(b *Batch, i int, q Query) Explanation
}
