package gp

import (
	"math"
	"math/rand/v2"

	"example.com/accrete"
)

var (
	thorough = effort{rounds: 3, steps: 10, first: 0.3, longest: 1}
	routine  = effort{rounds: 1, steps: 5, first: 0.1, longest: 0.3}
)

// upkeep does the costly work: it moves the inducing points, tunes the
// hyperparameters, refits the sites and brings the memory back to its size.
func (p *process) upkeep() {
	l, random := p.limits(), p.random()
	p.thinMemory(p.relearn(l.inducing, random), l, random)
}

// thinMemory ends an upkeep, given the converged fit.
func (p *process) thinMemory(f *fit, l limits, random *rand.Rand) {
	if len(p.examples) > l.replay && (p.evicted || len(p.examples) >= min(leastRows, l.period)) {
		f.evict(l.replay, random)
		p.evicted = true
	}
	p.refresh(0)
}

// random returns a generator that depends only on the seed and the place in the
// stream, and so needs no saving.
func (p *process) random() *rand.Rand { return rand.New(rand.NewPCG(p.seed, uint64(p.rows))) }

// relearn is upkeep up to the eviction. It returns the converged fit.
func (p *process) relearn(inducing int, random *rand.Rand) *fit {
	p.forget()
	return p.retune(p.takeStock(), inducing, random)
}

// starved reports whether too few examples speak for all the rows that are frozen, as
// they do for a while after DropRows.
func (p *process) starved() bool {
	l := p.limits()
	return p.evicted && int64(len(p.examples)) < max(int64(min(leastRows, l.period)/4), min(int64(l.replay), p.rows/4))
}

// retune moves the inducing points and the hyperparameters, if there is enough to go by.
func (p *process) retune(e effort, inducing int, random *rand.Rand) *fit {
	if p.starved() && p.basis.len() <= inducing {
		e.rounds = 0
	}
	for range e.rounds {
		p.reselect(inducing, random)
		p.converged().tune(e, random)
	}
	if e.rounds > 1 {
		p.reselect(inducing, random)
	}
	p.fresh = 0
	return p.converged()
}

func (s *state) converged() *fit {
	f := newFit(s)
	f.converge(mostSiteSteps, siteTolerance)
	return f
}

// takeStock fits the prior's scale to the fresh rows, and says how much tuning they
// call for. While every row is still held, it starts over.
func (p *process) takeStock() effort {
	fresh, e := p.examples[len(p.examples)-p.fresh:], thorough
	if !p.evicted {
		p.restart()
		fresh = p.examples
	} else if upset := p.survey(fresh); p.lifetimeEnds() {
		p.reopen()
	} else if !upset {
		e = routine
	}
	p.remeasure()
	if p.goal != accrete.Classify {
		for _, row := range fresh {
			p.startSites(row)
		}
	}
	return e
}

// lifetimeEnds reports whether the fresh rows complete a span over which weights
// fade to about a seventh.
func (p *process) lifetimeEnds() bool {
	if p.forgetting == 1 {
		return false
	}
	lifetime := int64(2 / (1 - p.forgetting))
	return p.rows/lifetime > (p.rows-int64(p.fresh))/lifetime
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
	p.target.fade(faded(p.fresh))
	for d := range p.inputs {
		p.inputs[d].tally.fade(faded(p.fresh))
	}
	for i, e := range p.examples {
		factor := max(faded(min(p.fresh, len(p.examples)-1-i)), min(1, leastWeight/e.weight))
		e.weight *= factor
		for c, s := range e.sites {
			e.sites[c] = site{shift: factor * s.shift, precision: factor * s.precision}
		}
	}
}
