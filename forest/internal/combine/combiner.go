// Package combine turns experts' votes into one calibrated answer.
package combine

import (
	"math"
	"unsafe"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/running"
)

// A Combiner learns how to weigh some votes. For the next row, it needs only a stack that
// follows the latest labels. For rows far ahead it also has a steady one, which recalls the
// whole stream, and answers as far as the latest labels are a poor guide.
//
// Its matrices have the experts' votes, then those of each stack, and last the answer.
type Combiner struct {
	Specs []vote.Spec

	numeric   bool
	quick     *stack
	steady    *stack // nil for the next row
	runs      runs
	marginals marginals
	inherited inheritance
	hidden    float64 // variance that stand-ins did not show; it fades as real rows do
	signature float32 // derived
}

// NewNext returns a combiner of votes on the next row, which has a number or a class.
func NewNext(specs []vote.Spec, numeric bool) *Combiner {
	return &Combiner{
		Specs: specs, numeric: numeric, signature: signature(specs), quick: newStack(specs, &nextPace, numeric, 0),
	}
}

// NewFar returns a combiner of votes on rows far ahead.
func NewFar(specs []vote.Spec, numeric bool) *Combiner {
	c := NewNext(specs, numeric)
	c.quick.pace, c.steady = &farPace, newStack(specs, &steadyPace, numeric, 1)
	return c
}

// NewConcept forgets what the latest labels have shown of the votes.
func (c *Combiner) NewConcept() {
	c.quick.reset()
	c.runs.newConcept()
}

// Broken reports whether the far votes have suddenly become worse than none. To go on
// learning from them would teach the stacks to say the opposite of what the experts do.
func (c *Combiner) Broken() bool { return c.runs.broken() }

// Votes returns how many a matrix needs room for.
func (c *Combiner) Votes() int {
	return len(c.Specs) + stackVotes*(1+int(num.Bit(c.steady != nil))) + 1
}

// Answer returns the answer in a decided matrix.
func (c *Combiner) Answer(votes vote.Matrix) []float64 { return votes.Vote(c.Votes() - 1) }

// Terms are what each weight of each stack multiplied, on the row decided last.
type Terms struct{ Quick, steady vote.Matrix }

// Decide completes a matrix in which the experts have voted.
func (c *Combiner) Decide(votes vote.Matrix, terms *Terms) {
	answer := c.Answer(votes)
	c.quick.decide(votes, &terms.Quick, c.floor)
	copy(answer, c.quick.answer(votes))
	if c.steady != nil {
		c.steady.decide(votes, &terms.steady, c.floor)
		num.Mix(answer, c.steady.answer(votes), answer, c.trust())
	}
	if c.numeric && len(c.marginals) > 0 && !c.marginals[0].signed {
		answer[0] = max(answer[0], leastOfAverage*c.quick.own(votes, slow)[0], 0)
	}
	if !c.numeric && c.inherited.share > 0 {
		c.inherited.correct(answer)
	}
	c.marginals.correct(answer, c.numeric)
}

// floor is added to a class's probabilities before their logarithms, so that no vote can veto.
func (c *Combiner) floor(class, classes int) float64 {
	most := logFloor / float64(classes)
	if class >= len(c.marginals) {
		return most
	}
	own := num.Clamp(rareFloor*c.marginals[class].lasting.mean, leastFloor*most, most)
	return own + c.inherited.share*(most-own)
}

// trust returns the quick stack's share of a far answer. Where events are scarce, it
// follows the latest few.
func (c *Combiner) trust() float64 {
	return max(c.runs.trust(1-c.marginals.scarcity(c.numeric)), c.inherited.share*c.inherited.trust(&c.runs))
}

// Observe counts a label. It takes every one, even those that Learn does not.
func (c *Combiner) Observe(outputs int, label vote.Label) { c.marginals.observe(outputs, &label) }

// Learn learns from a decided matrix.
func (c *Combiner) Learn(votes vote.Matrix, terms *Terms, label vote.Label) {
	c.score(votes, &label)
	haste := c.haste()
	if c.quick.learn(votes, terms.Quick, label, haste); c.steady != nil {
		c.steady.learn(votes, terms.steady, label, haste)
	}
}

// haste is under 1 where events are scarce, so that the stacks recall more than a few.
func (c *Combiner) haste() float64 { return 1 - (1-leastHaste)*c.marginals.scarcity(c.numeric) }

// score learns how far to trust the answers, as they were given.
func (c *Combiner) score(votes vote.Matrix, label *vote.Label) {
	if c.quick.score(votes, label); c.steady != nil {
		c.steady.score(votes, label)
		c.runs.learn(c.quick.answer(votes), c.steady.answer(votes), label)
		c.runs.watch(c.quick.own(votes, slow), c.marginals, label)
	}
	c.hidden *= (1 - varianceRate) * float64(num.Bit(c.hidden > varianceRate*c.quick.variance))
	if c.inherited.fade(); !c.NeedsLiveAnswers() {
		c.CountAnswer(votes, label)
	}
}

// NeedsLiveAnswers reports whether a far combiner leaves [Combiner.CountAnswer] to its caller.
// For an amount that is mostly zero, the mean answer of frozen experts is no guide to that of
// the live ones, as a few large labels move it.
func (c *Combiner) NeedsLiveAnswers() bool {
	return c.steady != nil && c.numeric && c.marginals.scarcity(true) > 0
}

// CountAnswer adds that of a decided matrix to the mean answer.
func (c *Combiner) CountAnswer(votes vote.Matrix, label *vote.Label) {
	c.marginals.learn(c.Answer(votes), label)
}

// Variance returns that of the recent errors on a number.
func (c *Combiner) Variance() float64 { return c.quick.variance }

// Spread returns the error to expect on a number, up to a factor, where the trees
// disagree so much.
func (c *Combiner) Spread(disagreement float64) float64 {
	return disagreement + residualShare*(math.Sqrt(c.quick.variance+c.hidden)+leastSD)
}

// InheritVariance widens the spreads of a combiner that has learned from stand-ins, whose numbers
// are easier than real ones, to what its parents found. Their trees disagreed by so much more.
func (c *Combiner) InheritVariance(parents []*Combiner, disagreement float64) {
	var variance running.Moments
	for _, p := range parents {
		if p.quick.rows > 0 {
			variance.Add(p.quick.variance+p.hidden, float64(p.quick.rows))
		}
	}
	disagreement *= variance.Weight / (variance.Weight + youngRows)
	sd := max(0, math.Sqrt(variance.Mean)+disagreement/residualShare)
	c.hidden = max(0, sd*sd-c.quick.variance)
}

// Shares returns each vote's part in an average of the latest labels.
func (c *Combiner) Shares(average int) []float64 { return c.quick.sharesIn(average) }

// Weight returns a vote's weight in the answer.
func (c *Combiner) Weight(v int) float64 {
	if c.steady == nil {
		return c.quick.weight(v)
	}
	return c.steady.weight(v) + c.trust()*(c.quick.weight(v)-c.steady.weight(v))
}

// Evidence returns how many ordinary rows say as much as these, in which events may be scarce.
func (c *Combiner) Evidence(rows int64) float64 {
	return float64(rows) * min(1, c.marginals.eventRate(c.numeric)/commonRate)
}

// WeightOn returns the sum of the weights of the votes that have a basis.
func (c *Combiner) WeightOn(basis vote.Basis) (weight float64) {
	for v, spec := range c.Specs {
		if spec.Basis == basis {
			weight += c.Weight(v)
		}
	}
	return weight
}

// InheritWeights takes the mean weights of those combiners that have the same votes. For the
// next row they say how to use the order of the stream, and which experts are good must be
// found afresh. For rows far ahead, they say what has held over the whole of it.
func (c *Combiner) InheritWeights(parents []*Combiner) {
	var rows float64
	for _, p := range parents {
		if p.signature != c.signature || p.quick.rows == 0 {
			continue
		}
		rows += float64(p.quick.rows)
		share, to, from := float64(p.quick.rows)/rows, c.quick, p.quick
		if c.steady != nil {
			to, from = c.steady, p.steady
			c.runs.now.each += share * (p.runs.now.each - c.runs.now.each)
			c.runs.now.summed += share * (p.runs.now.summed - c.runs.now.summed)
		}
		num.Mix(to.weights, to.weights, from.weights, share)
		num.Mix(to.covariance, to.covariance, from.covariance, share)
	}
}

// Size returns roughly how many bytes the combiner holds.
func (c *Combiner) Size() int64 {
	size := c.quick.size() + int64(len(c.marginals)*int(unsafe.Sizeof(marginal{})))
	if c.steady != nil {
		size += c.steady.size()
	}
	return size
}
