package gp

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"example.com/accrete"
)

var (
	thorough = effort{selections: 4, tunings: 3, steps: 10, first: 0.3, longest: 1}
	routine  = effort{selections: 1, tunings: 1, steps: 5, first: 0.1, longest: 0.3}
)

// upkeep does the costly work: it moves the inducing points, tunes the
// hyperparameters, refits the sites, records errors and brings the memory back to its size.
func (p *process) upkeep() {
	random, fresh, mayShorten, mayGrow := p.random(), p.fresh, p.trialsDue(), p.growthDue()
	f := p.relearn(p.limits().inducing, random)
	if mayShorten {
		f = p.shorten(f, fresh)
	}
	if mayGrow {
		f = p.grow(f, fresh)
	}
	p.recordErrors(f, fresh)
	p.thinMemory(f, p.limits(), random)
}

// thinMemory ends an upkeep, given the converged fit.
func (p *process) thinMemory(f *fit, l limits, random *rand.Rand) {
	if len(p.examples) > l.replay && (p.evicted || len(p.examples) >= min(leastRows, l.period)) {
		f.evict(l.replay, random)
		p.evicted = true
	}
	f.place()
	p.adoptPosteriors(f)
}

// random returns a generator that depends only on the seed and the place in the
// stream, and so needs no saving.
func (p *process) random() *rand.Rand { return rand.New(rand.NewPCG(p.seed, uint64(p.rows))) }

// relearn is upkeep up to the eviction. It returns the converged fit.
func (p *process) relearn(inducing int, random *rand.Rand) *fit {
	p.forget()
	return p.retune(p.rescalePrior(), inducing, random)
}

// tooFewExamples reports whether too few examples represent all the frozen rows, as
// they do for a while after DropRows.
func (p *process) tooFewExamples() bool {
	l := p.limits()
	return p.evicted && int64(len(p.examples)) < max(int64(min(leastRows, l.period)/4), min(int64(l.replay), p.rows/4))
}

// retune moves the inducing points and the hyperparameters, if there is enough to go by.
func (p *process) retune(e effort, inducing int, random *rand.Rand) *fit {
	p.fresh = 0
	if p.tooFewExamples() && p.basis.Len() <= inducing {
		return p.converged()
	}
	f := &fit{state: &p.state} // one working space serves throughout
	for round := 0; round < e.selections || p.basis.Len() > inducing; round++ {
		p.reselect(inducing, random)
		if round < e.tunings {
			f.place()
			f.converge(mostSiteSteps, siteTolerance)
			f.tune(e, random)
		}
	}
	f.place()
	f.measureMissed()
	f.converge(mostSiteSteps, siteTolerance)
	return f
}

func (s *state) converged() *fit {
	f := newFit(s)
	f.converge(mostSiteSteps, siteTolerance)
	return f
}

// rescalePrior fits the prior's scale to the fresh rows, and says how much tuning they
// call for.
func (p *process) rescalePrior() effort {
	fresh, e := p.examples[len(p.examples)-p.fresh:], thorough
	if p.startsOver() {
		p.restart()
		fresh = p.examples
	} else if changed := p.summarise(fresh); p.lifetimeEnds() {
		p.resetLengthscales()
	} else if !changed {
		e = p.usualEffort()
	}
	p.remeasure()
	if p.goal != accrete.Classify {
		for _, row := range fresh {
			p.startSites(row)
		}
	}
	return e
}

// startsOver reports whether every row is still held, and too few of them were tuned
// on for that to be a better start than a guess.
func (p *process) startsOver() bool {
	tuned := p.rows - int64(p.fresh)
	return !p.evicted && (tuned < 2*leastRows || tuned <= int64(p.fresh))
}

// usualEffort tunes four times for each doubling of the rows remembered, since fewer
// new rows hardly move the hyperparameters, but at least every few periods. In between,
// it moves the inducing points if there is cause.
func (p *process) usualEffort() effort {
	const mostPeriods = 16
	remembered := uint64(min(float64(p.rows), 1/(1-p.forgetting)))
	if p.freshComplete(min(mostPeriods*int64(p.limits().period), max(1, int64(1)<<bits.Len64(remembered)/8))) {
		return routine
	}
	if p.forgetting < 1 || p.basis.Len() < p.limits().inducing || p.missesFreshRows() {
		return effort{selections: 1}
	}
	return effort{}
}

// missesFreshRows reports whether the basis misses much more of the fresh rows than is usual.
func (p *process) missesFreshRows() bool {
	const margin = 1.5
	features, sum := p.basis.featuresOf(spaced(p.examples[len(p.examples)-p.fresh:], leastRows)...), 0.0
	for i := range features.Rows {
		sum += unexplained(features.Row(i))
	}
	return sum > margin*p.missed*float64(features.Rows)
}

// freshComplete reports whether the fresh rows reach a multiple of span.
func (p *process) freshComplete(span int64) bool { return p.rows/span > (p.rows-int64(p.fresh))/span }

// lifetimeEnds reports whether the fresh rows complete a span over which weights
// fade to about a seventh.
func (p *process) lifetimeEnds() bool {
	return p.forgetting < 1 && p.freshComplete(int64(2/(1-p.forgetting)))
}

// forget fades every row by its age in fresh rows.
func (p *process) forget() {
	// Fading stops short of zero, where the arithmetic is slow and ratios fail.
	const leastWeight = 1e-30
	if p.forgetting == 1 {
		return
	}
	faded := func(age int) float64 { return max(leastWeight, math.Pow(p.forgetting, float64(age))) }
	for _, d := range p.frozen {
		d.fade(faded(p.fresh))
	}
	p.target.Fade(faded(p.fresh))
	for d := range p.inputs {
		p.inputs[d].summary.Fade(faded(p.fresh))
	}
	for i, e := range p.examples {
		factor := max(faded(min(p.fresh, len(p.examples)-1-i)), min(1, leastWeight/e.weight))
		e.weight *= factor
		for c, s := range e.sites {
			e.sites[c] = site{shift: factor * s.shift, precision: factor * s.precision}
		}
	}
}
