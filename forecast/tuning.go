package forecast

// Fits.
const (
	// One is due when the values have grown by this share, so all cost about six times the last.
	growth = 0.2

	// A fit has so many examples for each value, and at most so many. They come a few from each
	// origin, which shares the work of weighing its filters.
	examplesPerValue, mostExamples, examplesPerOrigin = 3, 48_000, 2

	mostTrees    = 224
	mostReplayed = 1 << 19 // values; with more, a fit takes some of the series

	// The step, the seasons and their profile are found from so many series, and seasons from
	// so many of their latest steps.
	surveyedSeries, searchedSeries, searchedSteps = 256, 8, 1600

	leastPooled = 4 // series, for their profile to say more than each one's own

	// While series have fewer steps than this, the step itself is in doubt, and a forecast fits afresh.
	youngSteps = 16
)

// Trials.
const (
	trialsPerValue, mostTrials, keptTrials = 4, 4096, 12_000

	// A fit is on trial for so many times the steps ahead, so that the furthest is tried too.
	trialSpans = 3

	// At each fit the earlier trials, which were of a model that knew less, fade by this factor.
	trialFade = 0.75

	// If most new rows are late, the last fit has seen their future. This share of the time is then
	// held out from a fit of its own.
	heldOut = 0.2
)

// Inputs.
const (
	mostInputs = 16

	// In these shares of the examples all inputs, or some, are hidden, so that a forecast without
	// them is the mean over what they may be, and as unsure as it should be.
	allHidden, someHidden = 0.15, 0.1

	// A plan is in another unit if it is so many times beyond all of at least so many stored sizes.
	otherUnit, leastSizes = 5, 30
)

const (
	mostValues = 1 << 15 // that a series keeps, whatever the budget
	years      = 3       // that a series looks back for the same day

	// A series whose history changes must be smoothed again. Each new value earns it so many steps
	// of that, and it may owe so many times its length before its rows go unanswered while learning.
	replayCredit, replayDebt = 64, 8

	yearEndWidth = 1.5 // times the usual error, in the days from Christmas on, until a series has had them once

	widest = 40 // times the usual error, beyond which a feature or an outcome is cut off
)
