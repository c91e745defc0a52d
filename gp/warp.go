package gp

import (
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
)

// refit returns a process with p's inputs that has learned only these rows, and its fit.
func (p *process) refit(goal accrete.Goal, rows []*example) (*process, *fit) {
	q := &process{rows: int64(len(rows)), fresh: len(rows)}
	q.settings, q.prior = p.settings, prior{inputs: slices.Clone(p.inputs), spacing: 1, signal: 1, noise: 1}
	q.goal, q.forgetting = goal, 1
	q.basis, q.frozen = newBasis(q.kernel, nil, nil), []duals{newDuals(0)}
	q.examples = linalg.Map(rows, func(e *example) *example {
		return &example{x: e.x, y: e.y, weight: e.weight, represents: 1, sites: make([]site, 1)}
	})
	f := q.retune(q.rescalePrior(), p.limits().inducing, p.random())
	q.posteriors = f.posteriors
	return q, f
}

// offsets are added to a result's shortfall from the best before its logarithm is taken, in
// units of the upper quartile, which unlike the median does not vanish as the search closes in.
// The smaller, the more the worst results are drawn in.
var offsets = []float64{0.3, 0.01}

// resolution, in the same units, is the least error that counts against a fit. Without it, a
// cluster of trials at the optimum would outvote all the others, and the search would scatter.
const resolution = 0.01

// fitWarped fits the results as they are, and by the logarithms of their shortfalls from the
// best. It returns the process that gives the results, each left out, the highest density.
func (p *process) fitWarped(results []*example, minimize bool) *process {
	best, f := p.refit(accrete.Regress, results)
	sign := costSign(minimize)
	costs := distinctCosts(results, sign)
	if len(costs) < leastResults {
		return best
	}
	unit := costs[len(costs)*3/4] - costs[0]
	bestDensity := f.leftOutDensity(func(float64) float64 { return 1 }, resolution*unit)
	for _, offset := range offsets {
		warped, f := p.refit(accrete.Regress, linalg.Map(results, func(e *example) *example {
			return &example{x: e.x, y: sign * math.Log(sign*e.y-costs[0]+offset*unit), weight: e.weight}
		}))
		slope := func(y float64) float64 { return math.Exp(-sign * y) }
		if density := f.leftOutDensity(slope, resolution*unit); density > bestDensity {
			best, bestDensity = warped, density
		}
	}
	return best
}

// costSign turns a target into a cost.
func costSign(minimize bool) float64 {
	if minimize {
		return 1
	}
	return -1
}

// distinctCosts lists them from the best up.
func distinctCosts(examples []*example, sign float64) []float64 {
	costs := linalg.Map(examples, func(e *example) float64 { return sign * e.y })
	slices.Sort(costs)
	return slices.Compact(costs)
}

// leftOutDensity sums the log density of each result given the others, up to a constant. The
// targets are the results warped with this slope, and blur is added in the results' own units.
func (f *fit) leftOutDensity(slope func(y float64) float64, blur float64) (sum float64) {
	for i, e := range f.examples {
		g, stretch := f.cavity(i, 0), slope(e.y)
		residual, variance := (e.y-f.mean-g.Mean)/stretch, (g.Variance+f.noise)/(stretch*stretch)+blur*blur
		sum -= (math.Log(variance) + residual*residual/variance) / 2
	}
	return sum
}

// leastResults is how many different results it takes to show their scale.
const leastResults = 3

// splitPenalties sets apart the results that stand for failure: the worst, if a gap that dwarfs
// the spread on both its sides parts them from the rest. There may be several such levels.
func splitPenalties(examples []*example, minimize bool) (results, penalised []*example) {
	const leastGap = 20 // in spreads
	sign := costSign(minimize)
	costs := distinctCosts(examples, sign)
	worst := costs[len(costs)-1]
	for i := len(costs) - 1; i >= leastResults; i-- {
		if costs[i]-costs[i-1] > leastGap*max(costs[i-1]-costs[0], worst-costs[i]) {
			worst = costs[i-1]
		}
	}
	for _, e := range examples {
		if sign*e.y > worst {
			penalised = append(penalised, e)
		} else {
			results = append(results, e)
		}
	}
	return results, penalised
}
