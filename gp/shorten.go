package gp

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/gp/internal/likelihood"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/running"
)

// shorten tries much shorter lengthscales if the fit takes its errors for noise, and yet neighbouring
// rows err alike. Under a long lengthscale a fast wave is noise, and no gradient leads away from that
// belief. It takes and returns the converged fit.
func (p *process) shorten(f *fit, fresh int) *fit {
	// leastEvidence is what a trial must add to the log density of all the examples that judge it.
	const leastEvidence = 5
	if len(p.examples) < leastRows || p.tooFewExamples() {
		return f
	}
	first, densities := p.firstJudge(fresh), (*fit).leftOutDensities
	if !f.explainsLittle() {
		if len(p.examples)-first < leastRows || !f.missesLittle() || f.errorsRun(first) {
			return f
		}
		densities = (*fit).heldOutDensities // a useful fit is not given up for noise along a track
	}
	inputs := f.roughInputs()
	if len(inputs) == 0 {
		return f
	}
	before := densities(f, first)
	gain := func(trial *fit) float64 {
		return float64(len(before)) * meanGain(p.examples[first:], densities(trial, first), before)
	}
	trials := linalg.Map([]float64{8, 32, 128}, func(by float64) *process { return p.shortened(inputs, by) })
	gains := linalg.Map(trials, func(q *process) float64 {
		return gain(q.retune(effort{selections: 1}, p.limits().inducing, p.random()))
	})
	best := trials[floats.MaxIdx(gains)]
	if shorter := best.retune(thorough, p.limits().inducing, p.random()); gain(shorter) > leastEvidence {
		p.state, shorter.state, f = best.state, &p.state, shorter
	}
	return f
}

// shortened returns a copy in which the inputs' lengthscales are so many times shorter than their
// guesses. It drops the frozen rows, whose sums hold nothing of so fine a scale and would deny it.
func (p *process) shortened(inputs []int, by float64) *process {
	q := *p
	q.state = p.clone()
	for _, d := range inputs {
		q.inputs[d].lengthscale = q.guessLengthscale(&q.inputs[d]) / by
	}
	q.signal, _ = q.guessVariances()
	q.noise = min(q.noise, q.signal/2)
	for c := range q.frozen {
		q.frozen[c] = newDuals(q.basis.Len())
	}
	for _, e := range q.examples {
		e.represents = 1
	}
	q.remeasure()
	return &q
}

// explainsLittle reports whether the latent means vary little beside the noise.
func (f *fit) explainsLittle() bool {
	const little = 2 // as a ratio of variances, so that a slow wave cannot hide a fast one of its size
	means, precisions := make([]running.Moments, f.latents()), make([]running.Moments, f.latents())
	f.eachSlope(func(i int, slopes []likelihood.Slope) {
		for c, g := range slopes {
			if mass := f.examples[i].mass(); mass > 0 {
				means[c].Add(f.at(i)[c].Mean, mass)
				precisions[c].Add(g.Curvature, mass)
			}
		}
	})
	ratio := 0.0
	for c := range means {
		ratio += means[c].Variance() * precisions[c].Mean
	}
	return ratio < little
}

// roughInputs returns the numeric inputs along which neighbours err alike. If none does so
// alone, it returns them all if the nearest neighbours in all inputs do.
func (f *fit) roughInputs() []int {
	const mostRows = 2 * tuningRows
	first := max(0, len(f.examples)-mostRows)
	rows, errs := inputsOf(f.examples[first:]), linalg.New(len(f.examples), f.latents())
	f.eachSlope(func(i int, slopes []likelihood.Slope) {
		for c, g := range slopes {
			errs.Set(i, c, g.Gradient)
		}
	})
	errs = errs.Slice(first, errs.Rows, 0, errs.Cols)

	var numeric, rough []int
	metric := slices.Clone(f.basis.Metric)
	for i := range metric {
		axis, in := &metric[i], &f.inputs[metric[i].Input]
		// Tuning has not found the scales, so they are the guesses again.
		stretch := in.lengthscale / f.guessLengthscale(in)
		axis.Scale, axis.Step = axis.Scale*stretch, axis.Step*stretch
		if axis.Categorical {
			continue
		}
		numeric = append(numeric, axis.Input)
		values := linalg.Map(rows, func(x []float64) float64 { return valueAt(x, axis.Input, axis.Absent) })
		if errAlike(errs, successors(values)) {
			rough = append(rough, axis.Input)
		}
	}
	if len(rough) == 0 && len(numeric) > 1 {
		if placed := metric.Place(rows); errAlike(errs, nearest(placed.Distances(placed))) {
			return numeric
		}
	}
	return rough
}

// successors pairs the places of values that differ and are next to each other in size.
func successors(values []float64) (pairs [][2]int) {
	order := linalg.Indices(len(values))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	for k := 1; k < len(order); k++ {
		if values[order[k-1]] < values[order[k]] {
			pairs = append(pairs, [2]int{order[k-1], order[k]})
		}
	}
	return pairs
}

// nearest pairs each point with the nearest that is not a copy of it, and gives no pair twice.
func nearest(distances linalg.Matrix) (pairs [][2]int) {
	const alike = 1e-9
	partners := linalg.Tabulate(distances.Rows, func(i int) int {
		partner, least := i, math.Inf(1)
		for j, d := range distances.Row(i) {
			if d > alike && d < least {
				partner, least = j, d
			}
		}
		return partner
	})
	for i, j := range partners {
		if i < j || partners[j] != i {
			pairs = append(pairs, [2]int{i, j})
		}
	}
	return pairs
}

// errAlike reports whether the paired rows of errs agree by more than chance.
func errAlike(errs linalg.Matrix, pairs [][2]int) bool {
	const significant = 4 // standard errors, which even a thousand inputs seldom reach by chance
	products := linalg.Map(pairs, func(p [2]int) float64 { return linalg.Dot(errs.Row(p[0]), errs.Row(p[1])) })
	return floats.Sum(products) > significant*floats.Norm(products, 2)
}

// leftOutDensities returns the log predictive density of each example from first on, without its
// own site. Unlike a stretch, that leaves sorted rows their neighbours.
func (f *fit) leftOutDensities(first int) []float64 {
	link := f.likelihood()
	return linalg.Tabulate(len(f.examples)-first, func(i int) float64 {
		at := linalg.Tabulate(f.latents(), func(c int) likelihood.Marginal { return f.cavity(first+i, c) })
		return f.logDensity(link, f.examples[first+i], at)
	})
}
