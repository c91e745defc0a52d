package features

import (
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/codec"
)

// A method learns features from rows of numbers, in which NaN is a blank.
type method interface {
	// widen adds dimensions, given the value that each had in earlier rows.
	widen(earlier []float64)

	// learn may keep x. Weights are positive, and about 1 on average.
	learn(x []float64, weight float64)

	// ids names the features of the dictionary, in rising order.
	ids() []int
	dictionary() *dictionary

	// capped reports whether the cap keeps further features out.
	capped() bool

	// inherit fills a method that has its dimensions and nothing else. Feature k
	// takes the id k+1.
	inherit(p *pooled)

	dropRows()

	code(c *codec.Coder, width int)
	size() int64
}

// learner joins a method to a model.
type learner struct {
	settings
	method method
	layout layout
	sample sample
	fits   fits

	rows, learned int64 // in all, and those with a weight and a value
	totalWeight   float64

	// The first row at which the features reached their cap, and at which a column
	// found no room; 0 for never.
	cappedAt, crowdedAt int64
}

func (l *learner) Learn(b *accrete.Batch) error {
	for i := range b.Len() {
		l.rows++
		if l.layout.tally.Advance(l.rows); b.Weight(i) > 0 {
			l.learnRow(b.Row(i), b.Weight(i), b.Schema())
		}
	}
	return nil
}

func (l *learner) learnRow(row []float64, weight float64, s *accrete.Schema) {
	earlier, full := l.layout.grow(row, s.Inputs(), l.widthLimit(len(l.method.ids())))
	if len(earlier) > 0 {
		l.method.widen(earlier)
		l.sample.widen(earlier)
	}
	if full && l.crowdedAt == 0 {
		l.crowdedAt = l.rows
	}
	x := make([]float64, len(l.layout.Dimensions))
	if l.layout.spread(x, row); !slices.ContainsFunc(x, func(v float64) bool { return !math.IsNaN(v) }) {
		return
	}
	// Weights are relative: evidence for a feature is counted in rows.
	l.learned++
	l.totalWeight += weight
	weight = min(max(weight/l.totalWeight*float64(l.learned), 1/heaviest), heaviest)
	l.offer(x, weight)
	l.method.learn(x, weight)
	if l.cappedAt == 0 && l.method.capped() {
		l.cappedAt = l.rows
	}
}

// heaviest bounds a row's weight, as a multiple of the mean.
const heaviest = 1e6

func (l *learner) FeatureIDs() []int { return l.method.ids() }

func (l *learner) Size() int64 {
	width := len(l.layout.Dimensions)
	return l.method.size() + l.sample.size(width) + l.layout.tally.Size() + int64(3*wordBytes*width)
}
