package gp

import (
	"math"
	"math/bits"
	"slices"

	"example.com/accrete"
	"example.com/accrete/gp/internal/likelihood"
	"example.com/accrete/internal/linalg"
)

const (
	firstInducing = 100

	// mostInducing is for one latent function. Several share the work that it takes.
	mostInducing = 400

	// leastGain is what twice the points must add to a row's log predictive density. A trial shows
	// only part of the gain, which grows with later rows and tuning.
	leastGain = 0.01
)

// trialsDue reports whether the fresh rows call for trials of other models. That falls at
// every upkeep while most rows are held, and then twice for each doubling of the stream.
func (p *process) trialsDue() bool {
	return p.fresh > 0 &&
		(p.rows < int64(2*p.replay) || p.freshComplete(max(1, int64(1)<<bits.Len64(uint64(p.rows))/4)))
}

// growthDue reports whether one of those trials is of more inducing points.
func (p *process) growthDue() bool { return p.grows && p.rows >= int64(2*p.inducing) && p.trialsDue() }

// grow doubles the inducing points for as long as that helps. It takes and returns the converged fit.
func (p *process) grow(f *fit, fresh int) *fit {
	first := p.firstJudge(fresh)
	for next := p.nextInducing(); next > 0 && len(p.examples)-first >= leastRows; next = p.nextInducing() {
		if f.missesLittle() || f.errorsRun(first) {
			break
		}
		larger := p.trial(next)
		if larger.gainOver(p.trial(p.inducing), first) < leastGain {
			break
		}
		p.state, larger.state, f = *larger.state, &p.state, larger
	}
	return f
}

// firstJudge returns the first of the examples that judge a trial. Earlier ones have neighbours in the
// stream that are frozen, and so cannot be held out.
func (p *process) firstJudge(fresh int) int {
	if p.evicted {
		return len(p.examples) - fresh
	}
	return 0
}

// nextInducing returns how many points to try, or 0 if there is no room or no call for many more.
func (p *process) nextInducing() int {
	wider := *p
	wider.inducing = min(2*p.inducing, int(mostInducing/math.Sqrt(float64(p.latents()))))
	if p.basis.Len() < p.inducing || p.tooFewExamples() ||
		2*wider.inducing < 3*p.inducing || wider.limits().inducing < wider.inducing {
		return 0
	}
	return wider.inducing
}

// missesLittle reports whether the basis misses too little, beside the noise, to be worth a trial.
func (s *state) missesLittle() bool {
	noise := s.noise
	if s.goal == accrete.Classify {
		noise = math.Pi * math.Pi / 3 // the variance of the logistic distribution
	}
	return s.missed*s.signal < leastGain*noise
}

// errorsRun reports whether the errors of the examples from first on follow each other closely. Such
// noise, as along a sensor's track, passes for signal: more points would fit it, and be too sure.
func (f *fit) errorsRun(first int) bool {
	const closely = 0.7 // at which six rows say as much as one independent row
	link, ok := f.likelihood().(likelihood.Numbers)
	if !ok {
		return false
	}
	misses := linalg.Tabulate(len(f.examples)-first, func(i int) float64 {
		mean, variance := link.Moments(f.cavity(first+i, 0))
		return (f.label(f.examples[first+i]) - mean) / math.Sqrt(variance)
	})
	return linalg.Dot(misses[1:], misses[:len(misses)-1]) > closely*linalg.Dot(misses, misses)
}

// trial tunes a copy that has so many inducing points.
func (p *process) trial(inducing int) *fit {
	other := *p
	other.state = p.clone()
	other.inducing = inducing
	return other.retune(routine, inducing, p.random())
}

// gainOver returns by how much f has the higher log predictive density, for a mean example from first on.
func (f *fit) gainOver(other *fit, first int) float64 {
	return meanGain(f.examples[first:], f.heldOutDensities(first), other.heldOutDensities(first))
}

// meanGain compares two log densities of each example.
func meanGain(examples []*example, ours, theirs []float64) float64 {
	const most = 3 // for one row, so that no outlier decides
	sum, mass := 0.0, 0.0
	for i, e := range examples {
		sum, mass = sum+e.mass()*min(max(ours[i]-theirs[i], -most), most), mass+e.mass()
	}
	return sum / max(mass, math.SmallestNonzeroFloat64)
}

// heldOutDensities returns the log predictive density of each example from first on, without the
// sites of a whole stretch of the stream around it. Were it left out alone, its neighbours could
// give it away, and more points would always seem better.
func (f *fit) heldOutDensities(first int) (densities []float64) {
	const stretches = 5
	size, latents := f.basis.Len(), f.latents()
	for held := range slices.Chunk(linalg.Indices(len(f.examples))[first:], (len(f.examples)-first-1)/stretches+1) {
		from, to := held[0], held[0]+len(held)
		features, scratch := f.features.Slice(from, to, 0, size), f.scratch.Slice(from, to, 0, size)
		at := make([]likelihood.Marginal, len(held)*latents)
		for c := range latents {
			sums := f.frozen[c].clone()
			sums.add(f.features, f.scratch, func(i int) (s site) {
				if i < from || i >= to {
					s = f.examples[i].sites[c]
				}
				return s
			})
			newPosterior(sums, f.signal, f.gain()).eachMarginal(features, scratch, func(i int, g likelihood.Marginal) {
				at[i*latents+c] = g
			})
		}
		link := f.likelihood()
		for i, e := range f.examples[from:to] {
			densities = append(densities, f.logDensity(link, e, at[i*latents:][:latents]))
		}
	}
	return densities
}

// logDensity returns that of e's target, up to a constant. It takes a count to be Gaussian.
func (s *state) logDensity(link likelihood.Likelihood, e *example, at []likelihood.Marginal) float64 {
	if classes, ok := link.(likelihood.Classes); ok {
		chances := make([]float64, slices.Max(s.classes)+1)
		classes.Probabilities(chances, at)
		return math.Log(max(chances[s.classes[int(e.y)]], leastChance))
	}
	mean, variance := link.(likelihood.Numbers).Moments(at[0])
	miss := s.label(e) - mean
	return -(miss*miss/variance + math.Log(variance)) / 2
}
