package inherit

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
)

const (
	sweeps = 64 // swaps proposed to each stand-in

	// A bin's class counts are held near a blend of those first drawn, which have this share, and those
	// that the teacher expects. The first know what the teacher has yet to trust, and a merge needs that.
	drawnShare = 0.7

	stiffness = 2 // the cost of a count that strays by one standard deviation

	// The bins are those of the most important features. A number's are half a standard
	// deviation wide, and so many lie to each side of its mean.
	binnedFeatures, binsPerSD, furthestBin = 32, 2, 4

	refutingErrors = 3 // standard errors by which the teacher does worse on some rows than it expects
)

// A bin has a tally for each class, of the stand-ins with like values of one feature.
type bin []tally

// A tally is how far a count is over its aim, and its variance under the teacher.
type tally struct{ excess, variance float32 }

// cost returns the rise in squared, standardised excess if one stand-in changes class.
func (b bin) cost(from, to int32) float32 {
	return (1-2*b[from].excess)/(1+b[from].variance) + (1+2*b[to].excess)/(1+b[to].variance)
}

func (b bin) move(from, to int32) {
	b[from].excess--
	b[to].excess++
}

// A candidate is a stand-in, and what is known of the inputs that it now has.
type candidate struct {
	*rows.Example
	probabilities []float32 // the teacher's
	bins          []bin
}

// swapInputs makes the stand-ins' classes as uncertain as the teacher finds them. As drawn, they lie in clumps
// of one class, even where the labels were noise. A forest would learn the clumps, and trust them, since the
// stand-ins that it holds out lie in the same ones.
//
// So pairs swap inputs, by the Metropolis rule on the teacher's likelihood. That keeps the number, weight and order
// of each class. Classes drawn independently would add noise of their own, so a swap also pays for unbalancing bins.
func (c *condenser) swapInputs(slots []int32) {
	if c.rows.Numeric || len(slots) < leastGroup || c.refute(slots) {
		return
	}
	all := c.candidates(slots)
	for range sweeps {
		for i := range all {
			a, b := &all[i], &all[c.secret.IntN(len(all))]
			if a.Output != b.Output && c.secret.Float64() < a.chanceToSwap(b) {
				a.swap(b)
			}
		}
	}
}

func (a *candidate) chanceToSwap(b *candidate) float64 {
	var cost float32
	for j := range a.bins {
		if &a.bins[j][0] != &b.bins[j][0] {
			cost += a.bins[j].cost(a.Output, b.Output) + b.bins[j].cost(b.Output, a.Output)
		}
	}
	now := float64(a.probabilities[a.Output]) * float64(b.probabilities[b.Output])
	swapped := float64(a.probabilities[b.Output]) * float64(b.probabilities[a.Output])
	return swapped / (now + nonZero) * math.Exp(-stiffness*float64(cost))
}

func (a *candidate) swap(b *candidate) {
	for j := range a.bins {
		a.bins[j].move(a.Output, b.Output)
		b.bins[j].move(b.Output, a.Output)
	}
	a.X, b.X, a.bins, b.bins = b.X, a.X, b.bins, a.bins
	a.probabilities, b.probabilities = b.probabilities, a.probabilities
}

// refute reports whether some rows show the teacher to be wrong, as those of a past concept may.
func (c *condenser) refute(slots []int32) bool {
	var sum, squares float64
	for _, at := range slots {
		row := c.rows.Example(at)
		p := c.teacher(&row)
		shortfall := float64(row.Weight*c.rows.Sample.Weight(int(row.Output))) * (num.Dot(p, p) - p[row.Output])
		sum, squares = sum+shortfall, squares+shortfall*shortfall
	}
	return sum > refutingErrors*math.Sqrt(squares)
}

// candidates returns the stand-ins for some rows, counted in their bins.
func (c *condenser) candidates(slots []int32) (all []candidate) {
	features, bins := c.mostImportant(binnedFeatures), map[[2]int]bin{}
	for _, at := range slots {
		for i := range c.drawn[at] {
			a := candidate{Example: &c.drawn[at][i]}
			for _, p := range c.teacher(a.Example) {
				a.probabilities = append(a.probabilities, float32(p))
			}
			for _, j := range features {
				key := [2]int{j, c.binOf(a.X[j], j)}
				if bins[key] == nil {
					bins[key] = make(bin, len(a.probabilities))
				}
				a.join(bins[key])
			}
			all = append(all, a)
		}
	}
	return all
}

func (a *candidate) join(b bin) {
	a.bins = append(a.bins, b)
	b[a.Output].excess += 1 - drawnShare
	for output, p := range a.probabilities {
		b[output].excess -= (1 - drawnShare) * p
		b[output].variance += p * (1 - p)
	}
}

func (c *condenser) mostImportant(n int) []int {
	features := make([]int, len(c.features))
	for j := range features {
		features[j] = j
	}
	slices.SortStableFunc(features, func(a, b int) int { return cmp.Compare(c.weights[b], c.weights[a]) })
	return features[:min(n, len(features))]
}

// binOf returns the number of the bin for a value of feature j.
func (c *condenser) binOf(v float32, j int) int {
	switch f := &c.features[j]; {
	case !f.Given(v):
		return math.MinInt
	case f.Categorical:
		return int(v)
	}
	z := (float64(v) - c.overall[j].Mean) / (sd(c.overall[j]) + nonZero)
	return int(math.Floor(num.Clamp(binsPerSD*z, -furthestBin, furthestBin)))
}
