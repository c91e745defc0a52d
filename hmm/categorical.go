package hmm

import (
	"math"
	"slices"

	"example.com/accrete/internal/linalg"
)

const (
	// fewCategories is the most that a column can have for their indicators to be taken for Gaussian.
	// Each costs every state a mean and a variance, so more would outweigh what tells states apart.
	fewCategories = 16

	// mostCategories is how many of a column's categories get a dimension. The later ones count as one.
	mostCategories = 256
)

// concentrations are those that a state's Dirichlet prior may have, in rows: from a state
// with a few categories of its own, to one that the column says nothing of.
var concentrations = []float64{4, 64, 1e6}

// A categorical is a column of many categories. Each state draws them with its own chances. With
// memory, a row first has a chance to repeat the row before.
type categorical struct {
	dims   []int
	shares []float64 // pooled: of each dimension's category, then of all others
	memory []bool    // the choices that a state has
}

// newCategoricals lists the columns of many categories, and marks their dimensions.
func newCategoricals(pooled *moments, l *layout) (all []categorical, taken []bool) {
	taken = make([]bool, len(pooled.mean)/lags)
	byInput := map[int][]int{}
	for dim, d := range l.Dimensions[:len(taken)] {
		if !d.Numeric() {
			byInput[d.Input] = append(byInput[d.Input], dim)
		}
	}
	for dim, d := range l.Dimensions[:len(taken)] {
		dims := byInput[d.Input]
		if taken[dim] = len(dims) > fewCategories; !taken[dim] || dim != dims[0] {
			continue
		}
		c := categorical{dims: dims}
		for _, f := range l.forms {
			if !f.joint {
				c.memory = append(c.memory, f.memory)
			}
		}
		counts, _ := c.count(pooled, false)
		c.shares = normalise(linalg.Map(counts, func(n float64) float64 { return n + 0.5 }))
		all = append(all, c)
	}
	return all, taken
}

// count returns how often each category was drawn. With memory, repeats are counted apart.
func (c *categorical) count(m *moments, memory bool) (counts []float64, repeats float64) {
	counts = make([]float64, len(c.dims)+1)
	others := m.n
	for i, dim := range c.dims {
		counts[i] = max(0, m.n*m.mean[now(dim)])
		if others -= counts[i]; memory {
			again := min(max(0, m.product(now(dim), before(dim))+counts[i]*m.mean[before(dim)]), counts[i])
			counts[i], repeats = counts[i]-again, repeats+again
		}
	}
	counts[len(c.dims)] = max(0, others)
	return counts, repeats
}

// A drawForm is a state's choice of how a categorical is drawn.
type drawForm struct {
	memory        bool
	concentration float64
}

// bestForm returns the form with the most evidence, which is Dirichlet-multinomial for the
// draws, and beta-binomial for the repeats.
func (c *categorical) bestForm(m *moments) (best drawForm, evidence float64) {
	const least = 1e-9 // of a count, below which it is rounding
	evidence = math.Inf(-1)
	for _, memory := range c.memory {
		counts, repeats := c.count(m, memory)
		draws := max(0, m.n-repeats)
		for _, concentration := range concentrations {
			e := -logRising(concentration, draws)
			for i, n := range counts {
				if n > least {
					e += logRising(concentration*c.shares[i], n)
				}
			}
			if memory {
				e += logRising(1, repeats) + logRising(1, draws) - logRising(2, m.n)
			}
			if e > evidence {
				best, evidence = drawForm{memory, concentration}, e
			}
		}
	}
	return best, evidence
}

// A draw is how one state emits a categorical.
type draw struct {
	logChances         []float64 // as the shares
	logRepeat, logAnew float64   // without memory, both are 0
}

func (c *categorical) draw(m *moments) (d draw, evidence float64) {
	form, evidence := c.bestForm(m)
	counts, repeats := c.count(m, form.memory)
	linalg.Axpy(counts, form.concentration, c.shares)
	if d.logChances = linalg.Map(normalise(counts), math.Log); form.memory {
		repeat := (min(repeats, m.n) + 1) / (m.n + 2)
		d.logRepeat, d.logAnew = math.Log(repeat), math.Log1p(-repeat)
	}
	return d, evidence
}

// An outcome is what a frame holds of a categorical.
type outcome struct {
	category     int  // a place among the shares, or unknown
	repeat, anew bool // neither, if the row before is blank
}

func (c *categorical) outcome(z []float64) outcome {
	category, previous := c.categoryAt(z, now), c.categoryAt(z, before)
	repeat := category == previous && category < len(c.dims)
	return outcome{category, repeat, !repeat && previous != unknown}
}

// categoryAt returns unknown for a blank, even one that has been filled in with the shares of a state.
func (c *categorical) categoryAt(z []float64, coordinate func(dim int) int) int {
	i := slices.IndexFunc(c.dims, func(dim int) bool { return z[coordinate(dim)] != 0 })
	switch {
	case i < 0:
		return len(c.dims)
	case z[coordinate(c.dims[i])] == 1:
		return i
	}
	return unknown
}

func (d *draw) logChance(o outcome) float64 {
	switch {
	case o.category == unknown:
		return 0
	case o.repeat && d.logRepeat < 0:
		return d.logRepeat
	case o.anew:
		return d.logAnew + d.logChances[o.category]
	}
	return d.logChances[o.category]
}

// distance is the chi-squared distance between two states' shares.
func (c *categorical) distance(a, b *moments) (sum float64) {
	for i, dim := range c.dims {
		gap := a.mean[now(dim)] - b.mean[now(dim)]
		sum += gap * gap / c.shares[i]
	}
	return sum
}
