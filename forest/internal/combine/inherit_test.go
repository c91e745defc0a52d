package combine

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/accrete/forest/internal/vote"
)

var twoVotes = []vote.Spec{{Name: "first"}, {Name: "second"}}

// practised returns a far combiner of two votes on a number, which have errors of these sizes.
func practised(rows int, errors ...float64) *Combiner {
	c, random := NewFar(twoVotes, true), rand.New(rand.NewPCG(1, 2))
	var votes vote.Matrix
	var terms Terms
	for range rows {
		label := vote.Label{Numeric: true, Value: 10 * random.NormFloat64(), Weight: 1}
		votes.Resize(c.Votes(), 1)
		for v, size := range errors {
			votes.Cells[v] = label.Value + size*random.NormFloat64()
		}
		c.Decide(votes, &terms)
		c.Learn(votes, &terms, label)
	}
	return c
}

func TestFarWeightsAreInheritedByRows(t *testing.T) {
	large, small, c := practised(300, 1, 3), practised(100, 3, 1), NewFar(twoVotes, true)
	stranger := practised(500, 3, 1)
	stranger.signature--
	c.InheritWeights([]*Combiner{large, stranger, small})
	for v, got := range c.steady.weights {
		if want := 0.75*large.steady.weights[v] + 0.25*small.steady.weights[v]; math.Abs(got-want) > 1e-12 {
			t.Errorf("weight %d is %v, want %v", v, got, want)
		}
	}
	if want := 0.75*large.runs.now.each + 0.25*small.runs.now.each; math.Abs(c.runs.now.each-want) > 1e-12 {
		t.Errorf("the squared error is %v, want %v", c.runs.now.each, want)
	}
}

func TestSpreadKeepsTheErrorsThatStandInsHid(t *testing.T) {
	parent, c := practised(600, 2, 2), practised(600, 0.5, 0.5)
	c.InheritVariance([]*Combiner{parent}, 0.5)
	again := practised(600, 0.25, 0.25)
	again.InheritVariance([]*Combiner{c}, 0)
	for _, heir := range []*Combiner{c, again} {
		if got, want := heir.Spread(0), parent.Spread(0.5*600/(600+youngRows)); math.Abs(got/want-1) > 1e-9 {
			t.Errorf("the spread is %v, want %v", got, want)
		}
	}
}
