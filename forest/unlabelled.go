package forest

import (
	"math"
	"slices"
)

// Unlabelled rows go down a tree with the labelled ones while it is built. They
// show where clusters part, which matters when labels are too few to.

const (
	unlabelledRows = 2048 // kept per task
	looseRows      = 256  // read at a node
	leastLooseRows = 32

	// valleyWorth is how many labelled rows' impurity a clear valley is worth between
	// two classes. Among more, one split can remove only a part of the impurity.
	valleyWorth = 8
)

// keepUnlabelled samples a row without a label, and lets it age the trees.
func (t *task) keepUnlabelled(x []float32) {
	at := t.store.add(example{x: x, value: 1, weight: 1})
	t.unlabelled.offer(at, t.capacity(unlabelledRows), t.store, &t.rng)
	t.store.release(at)
	// While labels keep coming they bring rebuilds enough, unless they are very few.
	// With many, the gaps between them are too narrow to be worth a rebuild.
	const veryFew = 64
	t.drought++
	labels := len(t.reservoir.slots)
	if !t.ready() || labels > len(t.unlabelled.slots)/4 || labels > veryFew && 4*t.drought < t.unlabelled.offered {
		return
	}
	worth := float64(labels) / float64(len(t.unlabelled.slots))
	t.lifetime.earn(&t.workshop, t.lifetimeSource(), worth)
	if active := t.settings.active; active != nil && len(active.trees) > 0 {
		active.earn(&t.workshop, t.settingSource(), worth)
	}
}

// readLoose returns the values that some unlabelled rows give c, without the missing.
func (b *builder) readLoose(c *candidate) []float32 {
	b.looseValues = b.looseValues[:0]
	for i := range b.loose[:min(len(b.loose), looseRows)] {
		var v float32
		if c.kind == projectionNode {
			v = c.projection.of(b.loose[i].x)
		} else {
			v = b.loose[i].x[c.feature]
		}
		if !missing(v) {
			b.looseValues = append(b.looseValues, v)
		}
	}
	return b.looseValues
}

// twoMeans moves a threshold until no value would rather change sides by Hartigan's
// rule, which on a line is a threshold too. It returns that and the sides' means.
func twoMeans(values []float32, threshold float32) (settled, left, right float32, ok bool) {
	const mostRounds = 8
	for range mostRounds {
		var n, total [2]float64
		for _, v := range values {
			side := bit(v > threshold)
			n[side]++
			total[side] += float64(v)
		}
		if n[0] == 0 || n[1] == 0 {
			return threshold, 0, 0, false
		}
		left, right = float32(total[0]/n[0]), float32(total[1]/n[1])
		a, b := float32(math.Sqrt(n[0]/(n[0]+1))), float32(math.Sqrt(n[1]/(n[1]+1)))
		if settled = (a*left + b*right) / (a + b); settled == threshold {
			break
		}
		threshold = settled
	}
	return settled, left, right, true
}

// valley returns where values part into two clusters, and how surely, from 0 to 1.
func valley(values []float32) (at, depth float32) {
	ties := 0
	var mean float32
	for i, v := range values {
		ties += int(bit(slices.Contains(values[max(i-4, 0):i], v)))
		mean += v / float32(len(values))
	}
	at, left, right, ok := twoMeans(values, mean)
	// Whole numbers have gaps between them that mean nothing.
	if !ok || len(values) < leastLooseRows || 50*ties > len(values) {
		return 0, 0
	}
	near := func(centre float32) (rows float64) {
		for _, v := range values {
			rows += float64(bit(v > centre-(right-left)/5 && v < centre+(right-left)/5))
		}
		return rows
	}
	peak, trough := min(near(left), near(right)), near(at)
	return at, float32(clamp(((peak-trough)/math.Sqrt(peak+trough+1)-1.5)/1.5, 0, 1))
}

// tryValley scores the split of a feature where the unlabelled rows thin out.
func (b *builder) tryValley(feature int32) {
	c, s := b.readFeature(feature), &b.sample
	at, depth := valley(b.readLoose(c))
	low, high := c.low, c.high
	if depth == 0 || low >= at || high <= at {
		return
	}
	c.binning = binning{low: at, scale: 0.99 / (high - low), offset: 1}
	if b.histogram.score(c, s, 2); c.cut.gain >= 0 {
		c.cut.gain += depth * valleyWorth * s.impurity() / float32(len(s.items)*(s.classes-1))
		b.keepIfBest()
	}
}

// settle moves a threshold to a valley in the unlabelled rows, if there is one, but
// only within the middle of the gap between the labelled ones. Following their mass
// where it has no valley, or past the gap, costs accuracy.
func (b *builder) settle(c *candidate, threshold, below, above float32) float32 {
	at, depth := valley(b.readLoose(c))
	if depth == 0 || at <= below || at >= above {
		return threshold
	}
	margin := (above - below) / 10
	return clamp(at, below+margin, above-margin)
}
