package cohort

// RoundRows is how many rows large trees learn at a time: enough to repay bringing a
// tree into the cache, and few enough for the shortest window to cover meanwhile.
const RoundRows = 64

// DormantVoters is how many trees of a sleeping cohort vote. They need only notice that
// their concept is back.
const DormantVoters = 4

// Rest.
const (
	GreatestRest = 0.68 // which leaves enough trees for a cohort to show that it is of use again

	// A node needs so many more rows to be split, times the rest. Small nodes are most of a tree's
	// cost, and larger leaves make up for the noise of fewer trees.
	restingSlack = 12
)

const youthRows = 1024 // by which a cohort has shed its extra trees

// Rebuilding.
const (
	leastBackgroundRows = 256 // the smallest source worth a goroutine

	// A tree in the background joins its cohort after one row for this many of its source,
	// by when it is usually built.
	rowsBuiltPerRow = 12

	// A sample smaller than this is cheap to rebuild from, and its trees age quickly, so
	// they are rebuilt up to twice as often. One of a much longer stream changes slowly,
	// and they are rebuilt down to half as often.
	smallSample, fastestPace, slowestPace = 8192, 0.5, 2

	builtAtOnce = 4 // from stored rows; not by the cores, which must not affect the result
)

// Surprises have the lifetime trees learn the rest of a round row by row.
const (
	surprising = 0.2 // their probability of the true class, or less
	alarm      = 2   // in succession: one may be noise, but a run has more to come
)

// Sharing work.
const (
	leastRowsAhead = 4    // worth voting on in advance
	rowsPerPart    = 16   // the first part is learned while other cores vote on the rest
	bytesPerVisit  = 4096 // take as long to copy as a row takes to descend a tree
)

// MostRows is more than any plan asks for.
const MostRows = 1 << 24

const mostTrees, leastPeriod = 1024, 0.1 // in a plan that is not damaged

// clockRows is how many of the latest rows show whether a date moves on with the stream.
const clockRows = 256
