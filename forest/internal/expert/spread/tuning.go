package spread

// When to fit.
const (
	leastLabels, leastUnlabelled = 8, 128 // fewer can show no skill, and no clusters

	unlabelledPerLabel = 4 // with more labels than that, the other experts do as well

	// A fit follows growth by this factor, so that all together cost a few times the last.
	growth, slowGrowth = 1.3, 4.0
)

// The share of the answer.
const (
	greatestShare = 0.7 // the other experts still settle what the graph leaves in doubt

	// The share rises from nothing to its greatest between these leads, in standard errors, over
	// guessing and over the rivals. Answers from few labels are so flat that any share sways them.
	leastSkill, clearSkill = 2.5, 4
	leastLead, clearLead   = 0, 2

	folds      = 5
	foldRows   = 640 // unlabelled ones in a fold's graph; all five cost about as much as the whole
	rivalTrees = 16
)

// The metric.
const (
	scaledRows   = 256 // give an axis its centre and scale
	trimmedShare = 50  // of those, one in so many is left out at each end
	furthestZ    = 4   // so that one wild cell does not decide a row's neighbours

	leastCategoryShare = 0.02 // of the rows; a rarer category joins few of them
	leastVariance      = 1e-9 // of an axis among the labelled rows, that is not rounding

	// A few labels misjudge an axis, so none counts for nothing or for everything.
	leastExplained, leastUnexplained = 0.05, 0.1

	mostAxes, mostDirections = 128, 32 // bound the cost of wide tables and of many classes

	shrinkage = 0.05 // of the classes' covariance, towards a round one
)

// The graph.
const (
	pointsPerAnchor, mostAnchors = 2, 768 // fewer anchors mix small classes; each costs every answer a distance

	neighbours = 4 // anchors that a point is linked to; more would bridge the gaps between classes
	sharpness  = 4 // the furthest of them weighs e to the minus this

	reach, steps = 0.85, 16 // after which a label has spent nine tenths of its mass

	blockRows = 64 // whose products with the anchors stay in the cache
)
