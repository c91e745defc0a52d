// Package record keeps how earlier models did on values that they had not seen. From that come
// the weights of the global corrections, and the widths of intervals. All numbers are in units
// of a series' own usual error.
package record

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete/forecast/internal/global"
	"example.com/accrete/internal/codec"
)

const (
	// The weights are a posterior mean over a lattice with so many steps from 0 to 1. Forecasts
	// overlap, so a trial's loss counts for only this much, and that of another band for less.
	latticeSteps, evidence, otherBands = 5, 0.15, 0.3

	// The prior is centred on these weights, with this precision.
	priorLinear, priorTrees, priorPrecision = 0.3, 0.3, 4

	// Errors at first have a Laplace distribution of this scale, which counts for so many trials.
	// It is wide, as a young series' least error flatters it.
	priorScale, priorTrials = 1.4, 12

	bandPrior = 30 // trials in which a band's errors were like the others'

	// Quantiles are kept at so many equal steps, beyond which the tails are exponential.
	levels = 200

	largest = 1e9
)

// A Trial is a forecast with its outcome.
type Trial struct {
	global.Correction
	Band   int
	Truth  float64 // less the series' own forecast
	Weight float64
}

// TrialBytes is the size of a trial.
const TrialBytes = 48

// Code writes or reads t.
func (t *Trial) Code(c *codec.Coder) {
	c.Index(&t.Band, 0, global.Bands)
	c.Between(-largest, largest, &t.Linear, &t.Trees, &t.Truth)
	c.Between(1/largest, largest, &t.Spread)
	c.Between(0, 1, &t.Weight)
}

// A Calibration turns corrections into a distribution.
type Calibration struct {
	bands     [global.Bands]band
	quantiles []float64 // of the errors over their widths, at i/levels from i = 1
	sd        float64
}

type band struct{ linear, trees, width float64 }

func (b *band) blend(c global.Correction) float64 { return b.linear*c.Linear + b.trees*c.Trees }

// Calibrate learns from any number of trials.
func Calibrate(trials []Trial) *Calibration {
	c := new(Calibration)
	c.weigh(trials)
	c.measure(trials)
	return c
}

func (c *Calibration) weigh(trials []Trial) {
	var lattice []band
	for i := range latticeSteps + 1 {
		for j := range latticeSteps + 2 - max(i, 1) {
			lattice = append(lattice, band{linear: float64(i) / latticeSteps, trees: float64(j) / latticeSteps})
		}
	}
	losses, all := make([][global.Bands]float64, len(lattice)), make([]float64, len(lattice))
	for k := range lattice {
		for i := range trials {
			t := &trials[i]
			loss := t.Weight * math.Abs(t.Truth-lattice[k].blend(t.Correction))
			losses[k][t.Band], all[k] = losses[k][t.Band]+loss, all[k]+loss
		}
	}
	energies := make([]float64, len(lattice))
	for b := range c.bands {
		for k, point := range lattice {
			off := math.Hypot(point.linear-priorLinear, point.trees-priorTrees)
			energies[k] = evidence*((1-otherBands)*losses[k][b]+otherBands*all[k]) + priorPrecision*off*off/2
		}
		least, total, mean := slices.Min(energies), 0.0, &c.bands[b]
		for k, point := range lattice {
			chance := math.Exp(least - energies[k])
			total, mean.linear, mean.trees = total+chance, mean.linear+chance*point.linear, mean.trees+chance*point.trees
		}
		mean.linear, mean.trees = mean.linear/total, mean.trees/total
	}
}

type miss struct{ value, weight float64 }

func (c *Calibration) measure(trials []Trial) {
	const outlier = 5 // as large as an error counts for in a band's width
	misses := make([]miss, len(trials), len(trials)+levels)
	var sizes, weights [global.Bands]float64
	size, weight := float64(priorScale*priorTrials), float64(priorTrials)
	for i := range trials {
		t := &trials[i]
		misses[i] = miss{(t.Truth - c.bands[t.Band].blend(t.Correction)) / t.Spread, t.Weight}
		own := t.Weight * min(math.Abs(misses[i].value), outlier)
		sizes[t.Band], weights[t.Band], size, weight = sizes[t.Band]+own, weights[t.Band]+t.Weight, size+own, weight+t.Weight
	}
	expected := size / weight
	for b := range c.bands { // each starts from the one before, as far steps are the last to be tried
		expected = (sizes[b] + bandPrior*expected) / (weights[b] + bandPrior)
		c.bands[b].width = expected
	}
	for i := range trials {
		misses[i].value /= c.bands[trials[i].Band].width
	}
	for i := range levels {
		share := (float64(i) + 0.5) / levels
		misses = append(misses, miss{math.Copysign(math.Log(2*min(share, 1-share)), share-0.5),
			float64(priorTrials) / levels})
	}
	slices.SortStableFunc(misses, func(a, b miss) int { return cmp.Compare(a.value, b.value) })
	var below, mean, squares float64
	for _, m := range misses {
		below, mean, squares = below+m.weight, mean+m.weight*m.value/weight, squares+m.weight*m.value*m.value/weight
		for len(c.quantiles) < levels-1 && below >= weight*float64(len(c.quantiles)+1)/levels {
			c.quantiles = append(c.quantiles, m.value)
		}
	}
	c.sd = math.Sqrt(max(0, squares-mean*mean))
}

// Answer returns the correction to make so many steps ahead, and the unit of the errors that remain.
func (c *Calibration) Answer(correction global.Correction, step int) (shift, width float64) {
	b := &c.bands[global.Band(step)]
	return b.blend(correction), b.width * correction.Spread
}

// Weights returns those of the linear model and of the trees, so many steps ahead.
func (c *Calibration) Weights(step int) (linear, trees float64) {
	b := &c.bands[global.Band(step)]
	return b.linear, b.trees
}

// SD returns the errors' standard deviation, in widths.
func (c *Calibration) SD() float64 { return c.sd }

// Quantile returns the error, in widths, below which a share of them lies. That of one half is 0,
// so that the forecast is the median. The others are not moved to match, which would spoil them.
func (c *Calibration) Quantile(share float64) float64 {
	const tail = 4 // steps of the table, from which a tail's scale is taken
	q, at := c.quantiles, share*levels-1
	var v float64
	switch last := len(q) - 1; {
	case at <= 0:
		v = q[0] + (q[tail-1]-q[0])*math.Log(share*levels)/math.Log(tail)
	case at >= float64(last):
		v = q[last] - (q[last]-q[last+1-tail])*math.Log((1-share)*levels)/math.Log(tail)
	default:
		v = q[int(at)] + (at-math.Floor(at))*(q[int(at)+1]-q[int(at)])
	}
	switch {
	case share < 0.5:
		return min(v, 0)
	case share > 0.5:
		return max(v, 0)
	}
	return 0
}

// Code writes or reads c.
func (c *Calibration) Code(coder *codec.Coder) {
	for i := range c.bands {
		coder.Between(0, largest, &c.bands[i].linear, &c.bands[i].trees, &c.bands[i].width)
	}
	coder.Vector(&c.quantiles, levels-1, -largest, largest)
	coder.Check(slices.IsSorted(c.quantiles), "quantiles")
	coder.Between(0, largest, &c.sd)
}
