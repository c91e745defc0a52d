package combine

import "math"

// A pace is how quickly a stack forgets.
type pace struct {
	averages [averages]average
	youth    float64 // after so many rows, the regression's memory grows in step with the stream
}

// An average keeps a share of a vote's losses with each row, and favours the best at a rate.
type average struct{ keep, rate float64 }

// The averages for the next row recall about 10, 100 and 1,000 rows. The far horizon scores
// fewer rows, and gains nothing from following the very latest. Its steady stack recalls
// ten times as many, and forgets only its first, when the experts had little to go by.
var (
	nextPace   = pace{[averages]average{{0.9, 2}, {0.99, 0.5}, {0.999, 0.1}}, math.Inf(1)}
	farPace    = pace{[averages]average{{0.97, 1}, {0.99, 0.5}, {0.999, 0.2}}, math.Inf(1)}
	steadyPace = pace{[averages]average{{0.997, 0.1}, {0.999, 0.05}, {0.9999, 0.02}}, 100}
)

// The regression.
const (
	// The variance of each weight starts at priorVariance, and regains drift with each
	// row, up to greatestVariance. So the weights never stop adapting.
	priorVariance, drift, greatestVariance = 0.02, 7.5e-6, 0.05

	// The classes share logFloor, but a rare one has no more than rareFloor of its rate, or
	// its probabilities could not be told apart. None has under leastFloor of its share.
	logFloor, rareFloor, leastFloor = 0.04, 0.3, 1e-3

	leastDoubt = 1e-9 // of the likeliest class, below which rounding would decide

	// In standard deviations: how far one vote may pull a number, and how much of an
	// error counts. Outliers then cannot wreck the weights, while a long tail still counts.
	furthestPull, furthestError = 6, 10

	// An amount that is never negative keeps this share of the slow average, where the regression
	// would take it to zero or below.
	leastOfAverage = 0.25

	greatestLead = 2 // in loss, that one row gives a vote on a number

	shrinkageKeep = 0.999 // as slow as the slow average, which it stands in for
)

// The variance of errors on a number.
const (
	varianceRate = 0.005 // it recalls about 200 rows
	greatestJump = 100   // that one squared error may be of it
	leastSD      = 1e-150

	// This share of the typical error is added to the trees' disagreement, which alone
	// can be zero.
	residualShare = 0.3

	// An heir of so many rows makes up half the disagreement that stand-ins hid. The errors
	// that it inherits are mostly the first ones, which are large enough as they are.
	youngRows = 150
)

// Choosing between the quick stack and the steady one.
const (
	errorFade = 0.95  // errors are summed over about 20 rows to see whether they run
	runsRate  = 0.002 // means are over about 500 scored rows

	// Independence is 1 where errors do not run. The quick stack is trusted from not at all
	// to wholly between these values of it.
	dependent, independent = 0.6, 1.0

	// Likewise between these shares by which it lowers the steady one's squared error.
	slightLead, clearLead = 0.25, 0.5

	// The votes are broken after about eight sure and wrong answers, or 32 where errors run.
	// The drag, for each row, keeps answers that merely have no skill from ever getting there.
	brokenDeficit, brokenDeficitInRuns, deficitDrag = 6, 24, 0.05
)

// Keeping the means of rare events.
const (
	commonRate, rareRate = 0.12, 0.05 // between which the correction sets in

	lastingEvents = 200  // give their rate to within a tenth
	recentRows    = 1000 // or a quarter of a young stream's, whose answers change quickly
	youngShare    = 4
	answerEvents  = 50 // so that the mean of smooth answers follows the stacks closely

	leastHaste = 0.1 // so that the stacks recall ten times as many rows

	priorEvents    = 5 // of no correction
	greatestFactor = 4
)

// The guard.
const (
	sleepRows = 500 // without a class, after which it is surely asleep

	// For rows far ahead it is enough to be away for so many of its longest gaps, and a
	// few rows more.
	sleepGaps, sleepMargin = 3, 8

	guardShare = 0.99 // of the answer, so that no class is ruled out
)
