package gp

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"example.com/accrete"
	"example.com/accrete/internal/running"
)

// singleOut gives a group of its own to each axis that is plainly related to the target, and
// returns how many it added. Among very many axes that share a lengthscale, those few would be
// lost in the rest. If they are not few, sharing does no harm, and it adds none.
func (s *state) singleOut(groups []int) int {
	const falseAlarms = 0.05 // expected among all the axes
	chance := distuv.ChiSquared{K: float64(max(1, len(s.classes)-1))}
	bar := chance.Quantile(1 - falseAlarms/float64(len(groups)))
	var related []int
	for d, axis := range s.basis.Metric {
		if s.association(axis.Input) > bar {
			related = append(related, d)
		}
	}
	if len(related) > mostGroups/2 {
		return 0
	}
	for i, d := range related {
		groups[d] = i + 1
	}
	return len(related)
}

// association returns the number of examples times the share of input d's variance that their
// classes, or a line in their targets, explain. By chance alone, that is chi-squared.
func (s *state) association(d int) float64 {
	in := &s.inputs[d]
	var x, y running.Moments
	byClass, products := make([]running.Moments, len(s.classes)), 0.0
	for _, e := range s.examples {
		v := in.summary.clip(valueAt(e.x, d, in.absent))
		if math.IsNaN(v) {
			continue
		}
		deviation := v - x.Mean
		x.Add(v, 1)
		y.Add(s.label(e), 1)
		if products += deviation * (s.label(e) - y.Mean); s.goal == accrete.Classify {
			byClass[int(e.y)].Add(v, 1)
		}
	}
	if x.Squares == 0 || y.Squares == 0 {
		return 0
	}
	explained := products / y.Squares * products
	if s.goal == accrete.Classify {
		explained = x.Squares
		for _, class := range byClass {
			explained -= class.Squares
		}
	}
	return x.Weight * explained / x.Squares
}
