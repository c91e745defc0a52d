// Package learner is the contract between a model and an algorithm. A [Kind] makes a
// [Learner], which learns from a [Batch] and fills in a [Prediction]. The interfaces that
// embed Learner are optional. Programs know these types by their names in package accrete.
package learner

import (
	"io"
	"iter"

	"example.com/accrete/table"
)

// A Learner is an algorithm's state. The model that owns it checks all input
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
	Describe(s *Schema) map[string]*table.Table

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

// CommonRows is how many rows must have had a category, word or task for a row-free copy to name it.
const CommonRows = 5

// A SequenceLearner is a [ClusterLearner] whose answer for a row rests on the rest of its
// sequence, and includes each component's probability. It must be a pointer.
type SequenceLearner interface {
	ClusterLearner

	// Follow starts on the rows of one input. The model uses it in place of Predict, except
	// while learning.
	Follow(q Query) Follower
}

// A Follower answers for rows that come in several batches as if they came in one. The learner
// may learn between calls of Add, and during those of Answer. It must be a pointer.
type Follower interface {
	// ComponentIDs never changes, and gives the order of [Prediction.Memberships].
	ComponentIDs() []int

	// Add takes the next rows, and changes nothing in the learner.
	Add(b *Batch)

	// Answer fills in the predictions, in turn, for the earliest rows that have had none, in
	// the light of all that were added. Memberships come as zeros, or nil if not wanted.
	Answer(outs ...*Prediction)
}

// A RowDropper is a [Learner] that can do without the training rows that it stores.
type RowDropper interface {
	Learner

	// DropRows removes every stored row, and whatever spells one out. The learner
	// still predicts, learns and merges.
	DropRows()
}

// A RowKeeper is a [Learner] that stores training rows and can hand them back. A new learner
// starts from them if some are forgotten, or if later rows overturn the inferred goal or the type
// of a column. So it must be nearly as good for it, and number its events by [Origin.Row].
type RowKeeper interface {
	Learner

	// StoredRows yields each row's inputs, which may stop short, and its notes, oldest first.
	// Those include the row's origin and time, and how it is stored.
	StoredRows() iter.Seq2[[]float64, Notes]
}

// An Explainer is a [Learner] that can say what drove its predictions.
type Explainer interface {
	Learner

	// Explain returns the reasons for the prediction of row i of b.
	Explain(b *Batch, i int, q Query) Explanation
}

// An Exporter is a [Learner] that can write itself for other tools.
type Exporter interface {
	Learner

	// Formats lists the formats that Export takes, by their usual extensions.
	Formats() []string

	// Export writes what has been learned, in one of those formats.
	Export(w io.Writer, format string, s *Schema) error
}
