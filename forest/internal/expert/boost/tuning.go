package boost

// When to fit, and from what.
const (
	leastRows = 32 // fewer give no tree two leaves worth having

	// The sample holds so many rows, unless they would take more than so many bytes.
	sampleRows, sampleBytes = 1 << 16, 32 << 20

	// A fit starts when the rows have grown by this share, so that all fits together cost
	// about three times the last. Between them the leaves learn online.
	growth = 0.5

	// It joins after one row for this many of its own, by when it is usually ready.
	rowsPerLag = 8

	// After a lasting concept ends, there is a fit at so many rows, and then whenever they
	// have grown so many times. The earliest are worth their cost only to a small sample.
	firstFitAfterChange, growthAfterChange = 16, 4
	surestFitAfterChange, rowsPerNewRow    = 256, 64

	mostFeatures = 64   // bounds the cost of wide tables
	screenedRows = 4096 // enough to choose among them

	// A target that is never negative has a logarithmic link if its standard deviation is
	// above this share of its mean. Effects on amounts and counts mostly multiply.
	leastVariation = 0.1
)

// How long to boost. A model's length is its rate times its trees.
const (
	stages = 8 // at which a model is scored; its trees are a multiple of this

	// Each fit is this many times the length that proved best for the last, so that the
	// best can be found again on either side.
	overshoot = 1.5

	// The first fit's length is the root of its rows over this, within these limits.
	rootsPerLength, shortestFirst, longestFirst = 8, 3, 16

	shortest = 0.5 // so that a model can recover from a stretch of pure noise

	leastRate, greatestRate = 0.075, 0.15 // lower gains nothing; higher fits noise
	leastTrees, mostTrees   = 16, 192

	// A tree costs about as much for its splits as for so many outputs. With more outputs
	// than that, there are fewer trees, at a higher rate.
	outputsPerTree = 6

	// The stages' losses count this much, since rows in a stream are seldom independent,
	// against a prior of this precision on the logarithm of the length.
	evidenceWeight, priorPrecision = 0.5, 8

	varianceRows  = 1000 // over which errors on a number are averaged
	greatestError = 25   // squared error, in variances, that one row counts for
)

// A tree.
const (
	// Each sees a share of the rows and of the columns, which makes the trees differ, and
	// no more than so many, which bounds their cost.
	rowShare, mostTreeRows       = 0.5, 6000
	columnShare, mostTreeColumns = 0.7, 24

	residualShare = 0.5 // of a row's chance to be seen, that goes by the size of its residual

	// A leaf's step is damped as if it had one more row of the greatest curvature, or less
	// once the rows' mean curvature is under that. Classes that never overlap then part.
	greatestCurvature, leastDamping = 0.25, 0.01

	dampingEvents = 2 // of the mean size, for an amount

	greatestStep      = 4  // in log odds, where the curvature nearly vanishes
	categorySmoothing = 10 // rows of no effect, that each category has when they are ordered

	leastResidual = 1e-3 // worth an online step
)

// Columns.
const (
	// A feature with up to so many categories splits into sets of them, which overfits
	// with more. One with over so many is also replaced by statistics of the target.
	mostSetCategories, leastStatisticCategories = 32, 8

	leastStatisticTerms = 1024 // in a column, for its terms to say more than its feature

	statisticPrior   = 5 // rows of no effect, that each category starts with
	statisticOutputs = 4 // the commonest classes, each of which has a statistic

	// Where a date mostly moves on to values that it has not had, trees would explain by it
	// what other columns could, and then be lost in the future. So it waits for this share
	// of them, and explains only the rest.
	leastNovelty, clockDelay = 0.2, 0.3

	// To measure that, rows are taken in so many blocks, and a value is new if the earlier
	// ones had under this share of their due.
	noveltyBlocks, novelShare = 8, 0.02
)

const favour = 2 // in the far combiner, where the trees start level with the pooled vote

// Limits that keep the arithmetic finite.
const (
	furthestScore  = 30
	furthestTarget = 1e6 // standard deviations or means
	lossFloor      = 1e-4
)

const (
	leastBlockRows = 8 // that go through the trees faster together than one by one

	gatheredFeatures = 8 // are read together, as each row is a wait for memory

	// A fit holds so many bytes for each row, besides its columns, and for each of its scores.
	fitRowBytes, fitScoreBytes = 168, 20
)
