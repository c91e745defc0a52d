package learner

// A FarSample is how a learner shows, while it learns a [Batch], what its answers at the
// [Far] horizon are worth. It answers some labelled rows as it would have if it had been
// saved a while before them. A learner whose horizons are alike leaves the sample alone.
type FarSample struct {
	Level   float64     // the share that intervals cover
	Answers *Prediction // by the batch's row, and blank at first

	// Chances holds the probability with which each answered row was drawn, and 0 for the rest.
	Chances []float64

	// Ages holds how many labels the learner had taken since the state that answered each row.
	Ages []int64
}
