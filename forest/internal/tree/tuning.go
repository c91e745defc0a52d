package tree

// The shape of a tree.
const (
	maxDepth         = 60 // which only rows that never part reach
	leastNumericRows = 5  // to split a node on a number: smaller leaves average too little noise

	// A cell has about cellRowsPerRoot·√n of a tree's n rows, so that both the cells and
	// their rows grow in number.
	cellRowsPerRoot, leastCellRows = 0.7, 8

	smallCellShare = 4 // a cell this many times too small starts with some of its parent's rows

	fastRate      = 0.3  // how far one row moves a cell's fast average: it recalls about three
	largestTarget = 1e20 // so that weighted sums stay finite
)

// Choosing a split.
const (
	sampleRows = 128 // of a node; more would cost time and make the trees alike

	maxBins, rowsPerBin = 16, 4 // the assembly has a lane for each edge

	// A binning's offset stays this clear of 0 and 1, so that rounding cannot put the
	// extremes in one bin, or the greatest past the last.
	offsetMargin = 0.01

	leastSpan = 1e-36 // of values, for float32 to divide by
	leastSide = 1e-6  // of a node's weight, which rounding must not bring to zero

	drawsPerFeature = 4     // before most features are taken to be constant at the node
	perfectShare    = 0.999 // of the impurity: a split that removes it all, but for rounding

	// Ordering k categories by their own means gains about chancePerCategory·(k-1)
	// variances by chance, and a number's best edge about chancePerNumber. A split on
	// categories is charged the difference, but keeps a little, to beat no split at all.
	chancePerCategory, chancePerNumber, greatestDiscount = 0.64, 3, 100

	// As the categories come to have a row each, each gains this much more. Uncharged, ids
	// would win every node and part a few rows at a time, which makes trees deep and slow.
	chancePerLoner = 0.4

	categoryNudge = 1e-6 // parts categories with equal means, which may differ deeper down

	partitionBlock = 256 // rows whose values stay in the first cache
)

// Splits on several features.
const (
	leastObliqueRows = 16 // fewer cannot fit a slope

	// A projection's gain is discounted, as it is slower to test than a column, and more
	// so if it is fitted to the very target that scores it.
	multiclassHandicap, fittedHandicap = 0.95, 0.8

	plainOneIn = 4 // candidates in a grid stay single cells, in case neighbours are unrelated
	sumOneIn   = 4 // sums drawn in an image stay sums; the rest become edges
	patchShare = 4 // an image's side is this many times a patch's, or more

	largestTypical = 1e6 // subtracting more would round the other rows' values away
)

// Posteriors over features and shapes.
const (
	leastRecordedRows = 32   // keeps the chance wins of small nodes out
	chanceDeviations  = 3    // that the best of several useless splits lies above their mean
	posteriorDecay    = 0.98 // per tree built, to follow drift

	// Merit levels off at this share of the leading gains. The aim is to pass over useless
	// features: favouring the best of the useful ones would make the trees alike.
	meritKnee = 0.3

	// Features are drawn from a table this long, which resolves their merits well enough.
	ticketsPerFeature, leastTickets, mostTickets = 8, 64, 4096

	priorTries = 4 // a shape starts with one win in so many

	shapeFloor, shapeRange = 0.05, 0.8 // of a shape's weight, so that none is ruled out
)

// Valleys among unlabelled rows.
const (
	valleyRows, leastValleyRows = 256, 32 // read at a node

	// valleyWorth is how many labelled rows' impurity a clear valley is worth between
	// two classes. Among more, one split can remove only a part of the impurity.
	valleyWorth = 8

	twoMeansRounds = 8 // on a line it settles sooner

	// Values count as whole numbers if one in rowsPerTie equals one of the last tieReach.
	tieReach, rowsPerTie = 4, 50

	valleyWidths = 5 // between the clusters' means: rows within one width are counted

	faintValley, clearValley = 1.5, 3 // standard deviations of those counts

	gapMargins = 10 // a threshold keeps one such part of the gap from each labelled side
)

// Deepening.
const (
	deepenRows = 16 // how many of a leaf's newest rows decide its split

	// A big tree that has counted more rows than it is planned for has mostly noise left
	// to fit, so it takes only a share of its chances to deepen.
	leastOvergrownRows, overgrownShare = 4096, 0.4
)

// Lag is how many rows late a tree can learn and still resume from where they fell.
const Lag = 64

// leastBlockRows is the fewest rows that go faster down one tree after another than
// each down all the trees.
const leastBlockRows = 16
