package smooth

// rates are the bank's. The first have no trend, the next a steady one, and the last one that turns.
var rates = [...]rate{
	{level: 0.02}, {level: 0.07}, {level: 0.2}, {level: 0.5}, {level: 1},
	{0.1, 0.015, 0.995, 1}, {0.3, 0.015, 0.995, 0.8}, {0.6, 0.015, 0.995, 0.8}, {1, 0.015, 0.995, 1},
	{0.3, 0.1, 0.96, 1}, {0.7, 0.15, 0.94, 1}, {1, 0.3, 0.9, 1},
}

// Some of the rates, by their places.
const (
	Slowest  = 0
	steady   = 2
	Drifting = 6
	Turning  = 10
)

// Weighing the filters.
const (
	// Errors are averaged over so many steps, or so many for each step ahead or in a period.
	leastMemory, memoryPerStep, memoryPerPeriod = 60, 8, 3

	// A filter's weight falls e-fold for each 1/sharpness by which its error is above the least.
	// Far errors overlap, and so say less. Both say half as much after so many values.
	nearSharpness, farSharpness, trustedAfter = 20, 6, 30

	// The error to expect is at least this share of the first value, and this of any later.
	firstError, leastError = 0.3, 1e-6

	// The error to expect follows the latest ones by this power. They are those of the steps ahead, or of so many.
	unrestPower, leastUnrestSteps = 0.35, 10

	// So do the far errors of the last few spans, so that the weights follow a change of regime.
	latelySpans, latelySharpness = 1.5, 12

	nearInFar = 0.2 // the share for which the near errors count in the far weights too

	typicalRate, volatilityRate = 0.05, 0.2
)

// Outliers, in mean absolute errors.
const (
	outlier = 4  // moves a level no further
	absurd  = 20 // or so many typical values; beyond it, even the seasons and errors do not follow
)

// Seasons.
var seasonRates = [speeds]float64{slow: 0.08, fast: 0.3}

const (
	latestRate  = 0.8 // of the views that follow the last cycle
	firstWeight = 0.5 // of the first cycle's deviations, which a trend tilts

	// The indices are at first shrunk to this share, which counts for so many steps. Their
	// record is kept for so many cycles.
	firstSlope, slopePrior, slopeCycles = 0.8, 6, 6
)

// Inputs.
const (
	inputRate  = 0.1   // of their recent means
	inputKeep  = 0.998 // of their sums, at each step
	inputPrior = 10    // steps in which they had no effect
	inputBound = 10    // times the root of all an input's squared departures
)
