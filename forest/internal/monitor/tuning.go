package monitor

// TestedRows are taken from each side for a test, whose cost is quadratic in them.
const TestedRows = 64

// WatchedRows is how many of the latest inputs are kept.
const WatchedRows = 512

// Testing.
const (
	level = 0.01

	// Inputs that have shifted mostly stay so, and then the test takes longest. So it is
	// this many times as rare.
	shiftedInterval = 4

	refitRows = 32 // enough for explanations, and too few to be tested for a shift
)

// When to align.
const (
	rowsPerLabel = 10 // with a label in so many rows the forest adapts by itself, and more surely

	// Alignments are chosen after so many rows with fewer, and again as those double, up to so many.
	firstScarceRows, mostScarceRows = 128, 1024
)

// Choosing alignments.
const (
	comparedRows = 1024 // of the lifetime sample
	trimmedShare = 20   // of a feature's values, one in so many is left out at each end

	// A feature has moved if its mean has by so many standard deviations, or the logarithm
	// of that by so much: four standard errors or so, for several hundred rows.
	movedCentre, movedSpread = 0.3, 0.25

	rematches = 3 // by when the mix of classes has settled

	furthestZ   = 100  // keeps an absurd cell from drowning the others in rounding
	leastSquare = 1e-3 // of a distance, so that repeated rows have a logarithm

	// Rows are unlike those learned if they lie a fifth further from them than those do from one
	// another. A new mix of known rows stays under that.
	leastDistance = 0.2

	distanceMargin = 0.05 // within which two alignments are as good

	// They are ordinary again with this share of the excess left, if the answers are about as sure.
	restoredShare, surenessMargin = 0.2, 0.03

	// Short of that, aligning gained only where it raised the variety of the answers by half,
	// and their information by so many nats.
	varietyGain, informationGain = 1.5, 0.14
)
