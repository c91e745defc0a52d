package forest

import "example.com/accrete/forest/internal/expert/cohort"

// A layout is the cohorts of a preset. A model keeps its own, so that presets can change.
type layout struct {
	recent    int // rows in the ring
	shiftRows int // between tests for a shift
	windows   []cohort.Plan
	lifetime  cohort.Plan
	concept   cohort.Plan // none if it has no trees
}

// The windows are four times apart, so that one of them suits any pace of drift. Most
// trees go to the lifetime, which does best wherever nothing changes.
func defaultLayout() layout {
	return layout{
		recent: 4096, shiftRows: 2048,
		windows: []cohort.Plan{
			{Trees: 6, Rows: 64, Period: 2},
			{Trees: 6, Rows: 256, Period: 2, Deepens: true},
			{Trees: 6, Rows: 1024, Period: 2},
		},
		lifetime: cohort.Plan{Trees: 24, Rows: 16384, Period: 2, Deepens: true, LargeRows: 4096, Extra: 56},
		concept:  cohort.Plan{Trees: 8, Rows: 8192, Period: 1.5, Deepens: true, LargeRows: 4096},
	}
}

func fastLayout() layout {
	return layout{
		recent: 1024, shiftRows: 16384,
		windows:  []cohort.Plan{{Trees: 3, Rows: 256, Period: 4}},
		lifetime: cohort.Plan{Trees: 4, Rows: 8192, Period: 4, Deepens: true},
	}
}

// Telling tasks apart is mostly easy, so the gate is little more than the fast preset.
func gateLayout() layout {
	small := fastLayout()
	small.windows = []cohort.Plan{{Trees: 4, Rows: 256, Period: 3}}
	small.lifetime = cohort.Plan{Trees: 6, Rows: 4096, Period: 1.5, Deepens: true}
	return small
}

const mostWindows = 16 // in a layout that is not damaged

// settlingRows is how many pass before a new column or class is news.
const settlingRows = 100

// Frozen copies, which teach the far combiner.
const (
	// A copy lasts this share of the rows that the concept has, so that a new concept is
	// soon found out, but for at least and at most so many once the stream is under way.
	lifeShare, shortestLife, longestLife = 4, 32, 1024

	// Each is scored on so many rows, and on a share of that once a concept has lasted, by
	// when the combiner has learned most of what it can.
	scoredRows, fastScoredRows    = 384, 128
	practisedRows, practisedShare = 8192, 3

	leastBrokenRows = 256 // before which copies are short-lived and often wrong anyway

	// A rare class is audited as often as if it had this part of an even share of the rows.
	auditedShare = 0.5
)

// Resting trees.
const (
	// All trees work if their votes have so much weight, and fewer as it falls towards a slight one or none.
	slightLeafWeight, fullLeafWeight, fullWindowWeight = 0.1, 0.6, 0.4

	restlessRows = 1024     // of a concept, before which its weights say little
	restPerRound = 1.0 / 16 // so that a passing dip in a weight costs few trees
)

// Between these shares of rows in classes that sleep, the lifetime trees take over the
// far horizon.
const fewAsleep, manyAsleep = 0.1, 0.3

// A class is new until it has so many rows, or this share of all. Its first row can move the linear
// models and the boosted trees everywhere, and may be a mistyped label.
const establishedRows, establishedShare = 10, 0.05

// The joint task.
const (
	// Past so many rows of one task in succession, one in so many is a probe, up to so many.
	leastRun, probeInterval, mostProbes = 8, 6, 24

	// The usual tasks are away if, over about so many rows, those that came were this far from due.
	usualRows, leastUsual = 3, 0.3

	protectedRows = 64 // from other tasks, before one that it does not suit is kept from it

	// A task that has missed so many of its rows, and has under so many probes, checks the
	// joint answers on so many rows that they have learned.
	overdueRows, fewProbes, checkedRows = 6, 4, 32

	enoughOthers = 0.25 // of its rows; with fewer it is little but a copy of the task that has the rest

	// Far answers are judged on each of a task's first so many rows, and then on down to one in so many.
	judgedRows, mostJudgedGap = 128, 8

	// A task is given a class that only others have had until between so many rows of it were due.
	fewDue, manyDue = 3, 12
)

// Predicting.
const (
	blockRows  = 256     // that one core takes at a time
	blockCells = 1 << 16 // of votes on them, which then stay in the cache

	leastTaskShare = 0.01 // of the likeliest task's, for another to be worth asking
	mostAskedTasks = 16   // which bounds the cost of a row that names none

	sortedRows = 1024 // of the lifetime sample, among which an explanation finds typical ones

	spreadFloor = 0.01 // added to the probabilities of label spreading, whose pull would have no limit
)

// Trials of the columns' importance.
const (
	trialsPerRow = 4 // which mostly take the same paths, and so cost less together

	// One row in so many has trials. The interval grows with the stream, by one in so many rows.
	shortestTrialInterval, longestTrialInterval, trialGrowth = 8, 48, 128

	fastTrialInterval = 16 // times as long
)

// Intervals.
const (
	// After so many rows, the fast preset records the error of only one in so many.
	recordedRows, fastRecordedShare = 4096, 8

	// An error counts as at most so many spreads, rising by one in so many rows, as a young
	// combiner may expect almost none.
	firstWildest, rowsPerWildest, wildestError = 3, 10, 100

	groupsPerRow = 32 // bounds the cost of a wide row
)

// Trials in unfamiliar blanks.
const (
	// Up to so many blanks each get quantiles of so many sampled rows.
	fewBlanks, quantileRows = 8, 128

	// The first so many blanks of a feature judge its trials, and ever fewer after. About fifty
	// are recalled, and none after so many rows without one, or as many as came before.
	judgedTrials, judgedKeep, staleTrialRows = 32, 0.98, 4096

	priorTrials = 2 // rows' worth of belief that trials are right

	// Trials stop if so many have changed the squared error to expect by under this share.
	fewTrials, slightTrials = 10, 0.01
)

// mostStandIns is how many a row-free file has for each row. More gain little, and cost in proportion.
const mostStandIns = 4

// The budget.
const (
	// Every so many rows, a forest that is under this share of its budget keeps more again.
	regrowthRows, regrowthShare = 512, 0.5

	// A row that a merge inherits takes at least so many bytes, besides its features, and
	// so many more in each lifetime tree.
	inheritedRowBytes, inheritedLinkBytes = 140, 16
)
