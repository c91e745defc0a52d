package concept

// Noticing a change.
const (
	switchLead = 6    // in summed loss, at which a challenger takes over: a dozen or so wrong rows
	switchDrag = 0.02 // per row, so that an equal challenger never gets there

	leastChallengedRows = 128 // before which a concept's trees are too young to be compared with a window

	// The active concept learns one row late for every so many that it has, up to tree.Lag.
	rowsPerLag = 8

	stableRows = 1000 // for which a concept must have held, for its end to be news

	lateRows = 12 // over which a change's size is taken: about the fewest in which one is noticed
)

// Noticing a jump in the losses.
const (
	jumpShare      = 0.15 // of the rows that were right, which it is supposed to make wrong
	leastErrorRate = 0.01 // so that one error is no evidence
	usualRows      = 256  // over which the usual loss is taken

	surgeEvidence = 5 // which steady losses reach once in some thousands of rows

	// Fewer rows cannot be tested for a shift. Losses that take more have crept, not jumped.
	leastSurgeRows, mostSurgeRows = 12, 48

	leastCalmRows = 256 // where errors come in runs, surges are frequent and mean nothing
)

// Dormant concepts.
const (
	maxDormant    = 6   // each costs some trees' votes on every row
	leastKeptRows = 256 // for a concept to be worth remembering

	// A concept's worth is its rows over the rows that it has slept, and this many more.
	// So one that has just ended does not outrank all that lasted longer.
	idleMargin = 1000
)

// The pooled vote.
const (
	// Until it knows better, the far combiner trusts this vote, which is the most like a
	// batch forest's, e² times as much as any other.
	pooledFavour = 2

	shiftWeight = 0.1 // how fast a shift in the inputs discounts the old rows

	matureRows = 2048 // by which a concept's trees say as much of rows far ahead as they will
)

// Merging.
const (
	comparedRows  = 128
	coveredMargin = 2 * switchDrag // of loss a row, within which two concepts are the same
)
