package rows

const (
	// Free slots keep their memory for the next rows, up to the greater of spareSlots
	// and one slot in spareShare.
	spareSlots, spareShare = 1024, 4

	slotBytes, extraBytes = 96, 48

	leastWeight = 1e-6 // keeps the squares of weights from vanishing as float32

	// Together the classes may claim one row in this many of a reservoir, however rare
	// they are. More would distort the sample; fewer would leave rare ones unlearned.
	floorShare = 8

	searchPasses = 4 // over a reservoir, at random, before any row will do

	// The lifetime sample gains this share of its first size as the stream doubles, so
	// that memory grows with the logarithm of the rows.
	growthPerDoubling = 0.25

	leastPerClass = 2 // rows in the lifetime sample, whatever the budget

	unlabelledRows = 2048 // enough to find a valley some levels down a tree

	// Unlabelled rows bring rebuilds only while they outnumber the labels this many
	// times. With more labels, the gaps between them are too narrow to be worth it.
	unlabelledPerLabel = 4

	// With more labels than this, those that keep coming bring rebuilds enough.
	veryFewLabels = 64
)

// The bounds of ordinary targets.
const (
	keptExtremes = 16 // on each side

	// Two extremes on each side are set aside, and one more for so many rows: a mistake
	// is about that rare. A young stream sets aside no more than a quarter.
	leastAside, rowsPerAside, asideShare = 2, 500, 4

	// An outlier lies this many ranges beyond the others, which no heavy tail does.
	outlierRanges = 100
)

// The budget.
const (
	leastRows  = 8          // that any ring or reservoir is cut to
	leastShare = 1.0 / 4096 // at which every cohort is down to one tree of leastRows

	// The first cut costs hardly a row, and may be enough, as it ends the extra trees.
	firstCut, laterCut = 0.99, 0.75

	regrowth = 1.5

	// Planned trees are the last thing to go, once rows are down to this share.
	treeShare = 1.0 / 32
)
