package transfer

import (
	"slices"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/tree"
)

// A Partner is one task in an exchange.
type Partner struct {
	*Expert
	Task int
}

// Remember keeps the task's own vote on the row that it has just learned.
func (e *Expert) Remember() {
	var spare []float64
	if len(e.trial) >= trialRows {
		spare = e.trial[0]
		e.trial = slices.Delete(e.trial, 0, 1)
	}
	e.trial = append(e.trial, append(spare[:0], e.ownVote...))
}

// Exchange follows a row that one task has learned. It and another, picked from so many,
// borrow from each other as often as their trees go stale. It reports whether the other did.
func Exchange(learner, other Partner, others int) bool {
	if learner.due(float64(learner.rows.Recent.Len())) {
		learner.borrowFrom(other)
		learner.then = learner.all
	}
	turnover := max(float64(len(learner.rows.Sample.Slots)), leastTurnover*float64(other.rows.Recent.Len()))
	if !other.due(turnover / float64(others)) {
		return false
	}
	other.borrowFrom(learner)
	return true
}

// due earns the credit for one row in a turnover of this many.
func (e *Expert) due(rows float64) bool {
	if e.credit += min(1, Trees/rows); e.credit < 1 {
		return false
	}
	e.credit--
	return true
}

// borrowFrom fills one of the lender's newer trees with e's rows.
func (e *Expert) borrowFrom(lender Partner) {
	guides := lender.lifetime.Trees
	guide := guides[len(guides)-1-e.rows.Random.IntN((len(guides)+1)/2)]
	fresh := e.makeRoom(int32(lender.Task))
	e.builder.Trace(fresh, guide, e.rows, e.rows.Recent.Latest(countedRows))
	e.trees, e.lenders = append(e.trees, fresh), append(e.lenders, int32(lender.Task))
	e.chooseShare()
}

// makeRoom returns a tree to fill: if there are enough, the oldest from whichever
// lender has supplied most.
func (e *Expert) makeRoom(lender int32) *tree.Tree {
	if len(e.trees) < min(Trees, e.lifetime.Affordable()) {
		return new(tree.Tree)
	}
	oldest, largest := 0, int32(0)
	for i, from := range e.lenders {
		supplied := num.Bit(from == lender)
		for _, other := range e.lenders {
			supplied += num.Bit(other == from)
		}
		if supplied > largest {
			oldest, largest = i, supplied
		}
	}
	spare := e.trees[oldest]
	e.trees, e.lenders = slices.Delete(e.trees, oldest, oldest+1), slices.Delete(e.lenders, oldest, oldest+1)
	return spare
}

// chooseShare finds the share that would have done best on the latest rows, leaving
// each row out of its own vote.
func (e *Expert) chooseShare() {
	m := e.rows
	latest := m.Recent.Latest(min(len(e.trial), int(m.Count/2))) // earlier votes came from a much younger forest
	var own, cross, apart float64
	for i, at := range latest {
		row, label := m.Example(at), m.Label(at)
		e.mean = num.Zeroed(e.mean, m.Outputs())
		for _, t := range e.trees {
			t.VoteWithout(&row, e.mean)
		}
		before := e.trial[len(e.trial)-len(latest)+i]
		for output, borrowed := range e.mean {
			v := 0.0
			if output < len(before) {
				v = before[output]
			}
			miss, step := label.Truth(output)-v, borrowed/float64(len(e.trees))-v
			own, cross, apart = own+miss*miss, cross+miss*step, apart+step*step
		}
	}
	e.share = num.Clamp(cross/apart, 0, largestShare)
	n := float64(max(len(latest), 1))
	e.own, e.all = own/n, (own-e.share*(2*cross-e.share*apart))/n
}
