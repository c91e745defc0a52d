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
	c := b.next()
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
	c := b.next()
	c.projection, c.values = c.projection.pack(c.terms), sized(c.values, len(b.sample.items))
	c.extent = c.projection.gather(c.values, b.sample.items)
	return b.consider(handicap, 0)
}

// fitTerm weights a feature, unless it is constant in the sample.
func (b *builder) fitTerm(feature int32) (term, bool) {
	s, c := &b.sample, b.next()
	s.read(c, feature)
	span := c.high - c.low
	if !(span > leastSpan) {
		return term{}, false
	}
	m := s.sums(c.values, c.low, 1/span)
	mean := m.total / m.weight
	spread := m.squared - m.total*mean
	sway := (m.product - m.z*mean) / spread
	if b.oblique == randomProjections {
		sway = float32(2*b.rng.below(2)-1) * float32(math.Sqrt(float64(m.weight/spread)))
	}
	t := term{feature: feature, weight: sway / span, mean: c.low + mean*span, low: c.low, high: c.high}
	return t, spread > 0 && math.Abs(float64(t.weight*span)) < largestValue
}

// sums are what regressing z on some values takes.
type sums struct{ weight, total, squared, z, product float32 }

// sumsGo sums over the values present, after mapping them to 0–1.
func (s *sample) sumsGo(values []float32, low, scale float32) (m sums) {
	weights, z := s.weights[:len(values)], s.z[:len(values)]
	for i, v := range values {
		if !missing(v) {
			w, d := weights[i], (v-low)*scale
			m = sums{m.weight + w, m.total + w*d, m.squared + w*d*d, m.z + z[i], m.product + z[i]*d}
		}
	}
	return m
}
