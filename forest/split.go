package forest

import "math"

// leastRecordedRows keeps the chance wins of small nodes out of the posteriors.
const leastRecordedRows = 32

// chooseSplit leaves the best of a few random candidates in b.best, and reports
// whether there is any reason and any way to split.
func (b *builder) chooseSplit(items, loose []item) bool {
	if !b.sample.take(items, b.classes, b.rng) {
		return false
	}
	b.best().cut.gain, b.loose = -1, loose
	b.recording = b.record != nil && len(items) >= leastRecordedRows
	b.histogram.toss = float32(b.rng.share())
	b.tryFeatures()
	if least, handicap := b.obliqueTerms(); b.oblique != noProjections && len(items) >= least {
		b.tryProjection(handicap)
	}
	if b.best().cut.gain < 0 {
		return false
	}
	if b.recording {
		b.record.win(b.best(), b.gainShare()*float64(len(items)))
	}
	return true
}

// partPair is a shortcut for the commonest node: two rows of different classes, which
// any number that differs will part. It reports whether the first one drawn did.
func (b *builder) partPair(n *node, pair []item) bool {
	if pair[0].output == pair[1].output || len(b.odds.features) == 0 || len(b.grids) > 0 {
		return false
	}
	feature := b.odds.feature(b.rng)
	first, second := pair[0].x[feature], pair[1].x[feature]
	if b.features[feature].categorical || first == second || missing(first) || missing(second) {
		return false
	}
	if first > second {
		first, second, pair[0], pair[1] = second, first, pair[1], pair[0]
	}
	right := pair[0].weight < float32(b.rng.share())*(pair[0].weight+pair[1].weight)
	*n = node{kind: axisNode, index: feature, threshold: midway(first, second), missingRight: right}
	return true
}

// midway returns a threshold that parts two values.
func midway(below, above float32) float32 {
	if middle := below + (above-below)/2; middle < above {
		return middle
	}
	return below // neighbouring floats have no middle
}

// gainShare returns the share of the sample's impurity that the best split removes
// beyond what the best of several would remove by chance.
func (b *builder) gainShare() float64 {
	s := &b.sample
	share := float64(b.best().cut.gain / s.impurity())
	// A useless split removes one row's share on average, give or take less the more
	// classes there are.
	chance := (1 + 3/math.Sqrt(float64(max(s.classes-1, 1)))) / float64(len(s.items))
	return clamp(share-chance, 0, 1)
}

// tryFeatures scores about √p features that vary in the sample.
func (b *builder) tryFeatures() {
	p := len(b.odds.features)
	b.startDrawing()
	wanted := int(math.Ceil(math.Sqrt(float64(p))))
	// Most nodes are small, and the first split that parts their classes is as good as any.
	enough := infinity
	if !b.recording && len(b.loose) < leastLooseRows {
		enough = 0.999 * b.sample.impurity()
	}
	for draws := 4 * wanted; wanted > 0 && draws > 0; draws-- {
		if feature := b.odds.feature(b.rng); b.firstDraw(feature) && b.tryFeature(feature) {
			if wanted--; b.best().cut.gain >= enough {
				return
			}
		}
	}
	if wanted == 0 {
		return
	}
	// Most features are constant here, so go through the rest in turn.
	for i, start := 0, b.rng.below(p); i < p && wanted > 0; i++ {
		if feature := b.odds.features[(start+i)%p]; b.firstDraw(feature) && b.tryFeature(feature) {
			wanted--
		}
	}
}

func (b *builder) startDrawing() {
	b.tried = widened(b.tried, len(b.features))
	if b.visit++; b.visit == 0 {
		clear(b.tried)
		b.visit++
	}
}

// firstDraw reports whether feature is new since startDrawing.
func (b *builder) firstDraw(feature int32) bool {
	first := b.tried[feature] != b.visit
	b.tried[feature] = b.visit
	return first
}

// readFeature makes a feature the next candidate.
func (b *builder) readFeature(feature int32) *candidate {
	c := b.next()
	c.kind, c.feature, c.shape = axisNode, feature, plainShape
	b.sample.read(c, feature)
	return c
}

// tryFeature scores one feature, or a patch around it, and reports whether that can
// split the sample.
func (b *builder) tryFeature(feature int32) bool {
	if b.tryAtom(feature) {
		return true
	}
	if !b.features[feature].categorical {
		if len(b.loose) >= leastLooseRows {
			b.tryValley(feature)
		}
		b.readFeature(feature)
		return b.consider(1, 0)
	}
	c := b.readFeature(feature)
	c.kind = categoryNode
	b.sample.refocus(b.rng)
	// Ordering k categories by their own means gains about 0.64(k-1) variances by
	// chance. A number's best edge gains about three.
	k := b.categories.replaceByMeans(c.values, &b.sample)
	c.extent = extentOf(c.values)
	return b.consider(1, max(0, 0.64*float32(k-1)-3)*b.sample.variance*b.sample.weight/float32(len(c.values)))
}

// consider scores b.next and keeps it if it is the best so far. It reports whether
// its values can split the sample.
func (b *builder) consider(handicap, penalty float32) bool {
	c := b.next()
	if c.low > c.high || c.low == c.high && !c.lost {
		return false
	}
	bins := clamp(len(c.values)/4, 2, maxBins)
	c.binning = randomBinning(c.low, c.high, bins, b.rng)
	if b.histogram.score(c, &b.sample, bins); c.cut.gain < 0 {
		return false
	}
	if b.recording {
		b.record.tries[c.shape]++
	}
	c.cut.gain *= handicap
	if penalty > 0 {
		c.cut.gain = max(c.cut.gain-penalty, c.cut.gain/100)
	}
	b.keepIfBest()
	return true
}

func (b *builder) keepIfBest() {
	b.lead ^= bit(b.next().cut.gain > b.best().cut.gain)
}

// commit returns the node for c, with its threshold in the middle of the gap.
func (b *builder) commit(c *candidate) node {
	t := b.tree
	below, above := c.gap()
	n := node{kind: c.kind, index: c.feature, threshold: below + (above-below)/2, missingRight: c.cut.missingRight}
	if above < infinity {
		if len(b.loose) >= leastLooseRows && c.kind != categoryNode {
			n.threshold = b.settle(c, n.threshold, below, above)
		}
		if n.threshold >= above {
			n.threshold = below // neighbouring floats have no middle
		}
	}
	switch c.kind {
	case projectionNode:
		n.index, n.size = int32(len(t.quads)), uint8(len(c.projection))
		t.quads = append(t.quads, c.projection...)
	case categoryNode:
		b.commitCategories(&n, c)
	}
	return n
}
