package global

// With fewer values than these there is no model, and no trees.
const leastValues, leastTreeValues = 24, 128

// softness rounds the corner of the absolute error, so that it has a curvature.
const softness = 0.25

// The linear model.
const (
	linearRidge    = 100 // rows that ask for no correction
	linearPasses   = 3
	mostLinearRows = 1 << 15
	neighbourShare = 0.25 // for which the next band's rows count
	widestTerm     = 12   // beyond which a feature is an outlier
	linearStart    = 0.5  // the share of the linear correction from which the trees start
)

// The trees.
const (
	treesPerRoot      = 1.0 // of the number of values
	mostSpreadTrees   = 32
	learningRate      = 0.12
	damping           = 10 // values of no effect in each leaf
	categorySmoothing = 20 // and in each category

	// Each tree sees a share of the columns, and half of the rows or at most so many.
	columnShare, mostTreeRows = 0.4, 12_000

	widestRatio  = 8 // of an error to that expected
	widestSpread = 5 // as a logarithm
)

const largest = 1e9 // of any saved number, which keeps sums finite
