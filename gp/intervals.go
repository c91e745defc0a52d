package gp

import (
	"math"

	"example.com/accrete"
	"example.com/accrete/gp/internal/likelihood"
	"example.com/accrete/internal/residual"
)

const (
	// The negative binomial describes counts with a mean below largeCount better than errors can,
	// as its shape changes with the mean. It also serves until there are leastCountErrors.
	largeCount       = 10
	leastCountErrors = 100
)

// answer fills in row i of out, for a numeric target.
func (p *process) answer(out *accrete.Prediction, i int, x []float64, g likelihood.Marginal, level float64) {
	f := p.forecast(x, g, false)
	if !f.Count || f.Mean >= largeCount && p.residuals.Len() >= leastCountErrors && f.Doubt < f.Unit*f.Unit {
		p.residuals.Answer(out, i, f, level)
		return
	}
	quantile := p.likelihood().(likelihood.NegativeBinomial).Quantiles(g)
	out.Mean[i], out.SD[i] = f.Mean, math.Sqrt(f.Unit*f.Unit+f.Doubt)
	out.Lower[i], out.Upper[i] = quantile((1-level)/2), quantile((1+level)/2)
	for j, share := range out.Shares {
		out.Quantiles[i][j] = quantile(share)
	}
}

// forecast divides a row's variance into what is usual for the rows learned, which their
// errors can correct, and the rest, for which only the prior can speak.
func (p *process) forecast(x []float64, g likelihood.Marginal, learning bool) residual.Forecast {
	link, near := p.likelihood().(likelihood.Numbers), g
	near.Variance = min(g.Variance, p.noise+2*p.missed*p.signal)
	mean, variance := link.Moments(g)
	_, usual := link.Moments(near)
	f := residual.Forecast{
		Mean: mean, Unit: math.Sqrt(usual), IsSD: true, Doubt: max(0, variance-usual), Count: p.goal == accrete.Count,
	}
	for d, v := range x {
		switch {
		case math.IsNaN(v) && (learning || !p.unfamiliar(d)):
			f.Groups = append(f.Groups, residual.Group{Input: d, Category: residual.Blank})
		case !math.IsNaN(v) && p.inputs[d].categorical:
			f.Groups = append(f.Groups, residual.Group{Input: d, Category: int(v)})
		}
	}
	return f
}

// recordErrors notes those of the last examples of a converged fit, each as if it were left out.
func (p *process) recordErrors(f *fit, examples int) {
	if p.goal == accrete.Classify {
		return
	}
	for i := len(p.examples) - examples; i < len(p.examples); i++ {
		e := p.examples[i]
		forecast := p.forecast(e.x, f.cavity(i, 0), true)
		if e.mass() > 0 && (!forecast.Count || forecast.Mean >= largeCount) {
			p.residuals.Add(forecast, p.label(e), e.mass())
		}
	}
	p.residuals.Settle()
}

// cavity returns the marginal of latent function c at example i, without its site.
func (f *fit) cavity(i, c int) likelihood.Marginal {
	const leastShare = 1e-9 // of the precision that is not the site's, which rounding can make negative
	g, s, gain := f.at(i)[c], f.examples[i].sites[c], f.gain()
	beyond := f.signal * unexplained(f.features.Row(i))
	within := max(0, g.Variance-beyond)
	share := max(1-within*gain*s.precision, leastShare)
	return likelihood.Marginal{Mean: (g.Mean - within*gain*s.shift) / share, Variance: beyond + within/share}
}
