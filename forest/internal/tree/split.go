package tree

import (
	"math"

	"example.com/accrete/forest/internal/num"
)

// chooseSplit leaves the best of a few random candidates in b.best, and reports
// whether there is any reason and any way to split.
func (b *grower) chooseSplit(items, unlabelled []item) bool {
	if !b.sample.take(items, b.Classes, b.rng) {
		return false
	}
	b.best().cut.gain, b.unlabelled = -1, unlabelled
	b.recording = b.record != nil && len(items) >= leastRecordedRows
	b.histogram.toss = float32(b.rng.Float64())
	b.tryFeatures()
	if least, handicap := b.obliqueTerms(); b.Oblique != AxisOnly && len(items) >= least {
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

// splitPair is a shortcut for the commonest node: two rows of different classes, which
// any number that differs will part. It reports whether the first one drawn did.
func (b *grower) splitPair(n *node, pair []item) bool {
	if pair[0].output == pair[1].output || len(b.Proposal.features) == 0 || len(b.Grids) > 0 {
		return false
	}
	feature := b.Proposal.feature(b.rng)
	first, second := pair[0].x[feature], pair[1].x[feature]
	if b.Features[feature].Categorical || first == second || num.Missing(first) || num.Missing(second) {
		return false
	}
	if first > second {
		first, second, pair[0], pair[1] = second, first, pair[1], pair[0]
	}
	right := pair[0].weight < float32(b.rng.Float64())*(pair[0].weight+pair[1].weight)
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
func (b *grower) gainShare() float64 {
	s := &b.sample
	share := float64(b.best().cut.gain / s.impurity())
	// A useless split removes one row's share on average, give or take less the more
	// classes there are.
	chance := (1 + chanceDeviations/math.Sqrt(float64(max(s.classes-1, 1)))) / float64(len(s.items))
	return num.Clamp(share-chance, 0, 1)
}

// tryFeatures scores about √p features that vary in the sample.
func (b *grower) tryFeatures() {
	p := len(b.Proposal.features)
	b.startDrawing()
	wanted := int(math.Ceil(math.Sqrt(float64(p))))
	// Most nodes are small, and the first split that parts their classes is as good as any.
	enough := infinity
	if !b.recording && len(b.unlabelled) < leastValleyRows {
		enough = perfectShare * b.sample.impurity()
	}
	for draws := drawsPerFeature * wanted; wanted > 0 && draws > 0; draws-- {
		if feature := b.Proposal.feature(b.rng); b.firstDraw(feature) && b.tryFeature(feature) {
			if wanted--; b.best().cut.gain >= enough {
				return
			}
		}
	}
	if wanted == 0 {
		return
	}
	// Most features are constant here, so go through the rest in turn.
	for i, start := 0, b.rng.IntN(p); i < p && wanted > 0; i++ {
		if feature := b.Proposal.features[(start+i)%p]; b.firstDraw(feature) && b.tryFeature(feature) {
			wanted--
		}
	}
}

func (b *grower) startDrawing() {
	b.tried = num.Widened(b.tried, len(b.Features))
	if b.visit++; b.visit == 0 {
		clear(b.tried)
		b.visit++
	}
}

// firstDraw reports whether feature is new since startDrawing.
func (b *grower) firstDraw(feature int32) bool {
	first := b.tried[feature] != b.visit
	b.tried[feature] = b.visit
	return first
}

// readFeature makes a feature the next candidate.
func (b *grower) readFeature(feature int32) *candidate {
	c := b.next()
	c.kind, c.feature, c.shape = axisNode, feature, plainShape
	b.sample.read(c, feature)
	return c
}

// tryFeature scores one feature, or a patch around it, and reports whether that can
// split the sample.
func (b *grower) tryFeature(feature int32) bool {
	if b.tryPatch(feature) {
		return true
	}
	if !b.Features[feature].Categorical {
		if len(b.unlabelled) >= leastValleyRows {
			b.tryValley(feature)
		}
		b.readFeature(feature)
		return b.consider(1, 0)
	}
	c := b.readFeature(feature)
	if !c.varies() {
		return false
	}
	c.kind = categoryNode
	b.sample.pickClass(b.rng)
	k, rows := float32(b.categories.replaceByMeans(c, &b.sample)), float32(len(c.values))
	chance := max(0, (chancePerCategory+chancePerLoner*k/rows)*(k-1)-chancePerNumber)
	return b.consider(1, chance*b.sample.variance*b.sample.weight/rows)
}

// consider scores b.next and keeps it if it is the best so far. It reports whether
// its values can split the sample.
func (b *grower) consider(handicap, penalty float32) bool {
	c := b.next()
	if !c.varies() {
		return false
	}
	bins := num.Clamp(len(c.values)/rowsPerBin, 2, maxBins)
	c.binning = randomBinning(c.low, c.high, bins, b.rng)
	if b.histogram.score(c, &b.sample, bins); c.cut.gain < 0 {
		return false
	}
	if b.recording {
		b.record.Tries[c.shape]++
	}
	c.cut.gain *= handicap
	if penalty > 0 {
		c.cut.gain = max(c.cut.gain-penalty, c.cut.gain/greatestDiscount)
	}
	b.keepIfBest()
	return true
}

func (b *grower) keepIfBest() {
	b.lead ^= num.Bit(b.next().cut.gain > b.best().cut.gain)
}

// commit returns the node for c, with its threshold in the middle of the gap.
func (b *grower) commit(c *candidate) node {
	t := b.tree
	below, above := c.gap()
	n := node{kind: c.kind, index: c.feature, threshold: infinity, missingRight: c.cut.missingRight}
	if above < infinity {
		n.threshold = midway(below, above)
		if len(b.unlabelled) >= leastValleyRows && c.kind != categoryNode {
			n.threshold = b.moveToValley(c, n.threshold, below, above)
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
