package forest

import "math"

// An obliqueness says how projections are weighted.
type obliqueness int

const (
	learnedProjections obliqueness = iota // each feature by its regression on z
	randomProjections                     // by ±1 over its standard deviation
	noProjections
)

// obliqueTerms returns the rows that a node needs for a projection to be tried, and
// what its gain is multiplied by.
//
// Unless there are more than two classes, it is fitted to the very target that scores
// it, and often wins by chance. As it is also several times as slow to test as a
// column, it is then kept above the cells, and must win clearly.
func (b *builder) obliqueTerms() (least int, handicap float32) {
	const leastRows = 16
	if b.sample.classes > 2 {
		return leastRows, 0.95
	}
	return max(leastRows, b.cellRows), 0.8
}

// tryProjection scores one weighted sum of a few numeric features.
func (b *builder) tryProjection(handicap float32) {
	c := &b.next
	c.kind, c.shape, c.terms = projectionNode, b.odds.density(b.rng), c.terms[:0]
	b.sample.refocus(b.rng)
	b.startDrawing()
	wanted := min(densities[c.shape], len(b.odds.features))
	for draws := 4 * wanted; len(c.terms) < wanted && draws > 0; draws-- {
		if feature := b.odds.feature(b.rng); b.firstDraw(feature) && !b.features[feature].categorical {
			if t, ok := b.fitTerm(feature); ok {
				c.terms = append(c.terms, t)
			}
		}
	}
	if len(c.terms) >= 2 {
		b.considerProjection(handicap)
	}
}

func (b *builder) considerProjection(handicap float32) bool {
	c, items := &b.next, b.sample.items
	c.values = sized(c.values, len(items))
	for i := range items {
		c.values[i] = project(c.terms, items[i].x)
	}
	return b.consider(handicap, 0)
}

// fitTerm weights a feature, unless it is constant in the sample.
func (b *builder) fitTerm(feature int32) (term, bool) {
	s, c := &b.sample, &b.next
	c.values = s.column(c.values, feature)
	low, high, _ := extent(c.values)
	if low >= high {
		return term{}, false
	}
	var weight, total, squared, z, product float64
	for i, v := range c.values {
		if !missing(v) {
			w, d := float64(s.weights[i]), float64(v-low)
			weight, total, squared = weight+w, total+w*d, squared+w*d*d
			z, product = z+float64(s.z[i]), product+float64(s.z[i])*d
		}
	}
	mean := total / weight
	spread := squared - total*mean
	slope := (product - z*mean) / spread
	if b.oblique == randomProjections {
		slope = float64(2*b.rng.below(2)-1) * math.Sqrt(weight/spread)
	}
	t := term{feature: feature, weight: float32(slope), mean: low + float32(mean), low: low, high: high}
	return t, math.Abs(float64(t.weight*(high-low))) < largestValue
}
