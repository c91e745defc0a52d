package hmm

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/linalg"
)

const (
	// mostRedundancy leaves a frame some weight, however smooth the signal.
	mostRedundancy = 0.9

	// Spurious states come with many rows. With fewer than these, a discount fuses true ones,
	// which no merge can part again.
	leastDiscountedRows = 1000
)

// discount refits f with each frame counting only for what it adds to the one before. The
// evidence takes residuals to be independent. Those of a real signal often are not, and
// every passing difference would then seem to deserve a state.
func (f *fit) discount() {
	// Too many states hide some of the autocorrelation, so it is measured again.
	const rounds, leastRise, significant = 4, 0.02, 3
	for range rounds {
		// The effective sample size for a variance or covariance (Bartlett 1935).
		rho, pairs := f.autocorrelation()
		redundancy := min(2*rho*rho/(1+rho*rho), mostRedundancy)
		if rho*math.Sqrt(pairs) < significant || redundancy < f.prior.redundancy+leastRise {
			return
		}
		f.prior.redundancy = redundancy
		f.resettle()
	}
}

// resettle follows a change of the prior.
func (f *fit) resettle() {
	for _, c := range f.candidates {
		c.emission = nil
	}
	f.update()
	f.settle()
}

// autocorrelation returns that of the standardised residuals from one frame of a stay to
// the next, and the number of pairs that it rests on.
func (f *fit) autocorrelation() (rho, pairs float64) {
	var products, squares float64
	conditioners := f.decoder().conditioners()
	for _, s := range f.sequences {
		var previous []float64
		for i, t := range s.frames {
			residuals := conditioners[f.labels[t]].residuals(f.z.Row(t))
			if i > 0 && f.labels[s.frames[i-1]] == f.labels[t] {
				pairs += float64(len(residuals))
				products += floats.Dot(residuals, previous)
				squares += (linalg.Dot(residuals, residuals) + linalg.Dot(previous, previous)) / 2
			}
			previous = residuals
		}
	}
	return products / max(squares, 1), pairs
}

// residuals returns those of a frame that has no blanks.
func (c *conditioner) residuals(z []float64) (all []float64) {
	for group := range c.parts {
		p := c.whiten(group, z)
		all = append(all, c.residual[p.given:]...)
	}
	return all
}
