package shift

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Membership distances take two values, so the map of local correlations has
// two columns: pairs within a sample, and all pairs.
const (
	withinPairs = iota
	allPairs
)

// A correlator computes that map for any split of a graph into samples of two
// fixed sizes.
//
// Call the smaller sample S and the other L. Centred membership is
// B_ji = E_ij − β_i, where β_i is the size of the sample that i is not in, over
// N−1. At each rank, let T sum A_ij over all pairs, W over those within S, U
// over those with i in S, and M be U plus the sum over those with j in S. The
// pairs within L then sum to T − M + W, which leaves
//
//	within pairs: Σ A_ij·B_ji = −(β_S + β_L)·W + β_L·M − β_L·T
//	all pairs:    Σ A_ij·B_ji = −2·W + M − (β_S − β_L)·U − β_L·T
//
// T is fixed, and M and U add one stored vector per member of S. Only W visits
// pairs, and at most a quarter of them.
type correlator struct {
	*graph
	betaS, betaL float64

	// Each row's terms of M and U, by rank. Equal samples have no use for U.
	termsM, termsU []float64

	// A correlation is (the part of the sum that varies − offset) · scale.
	offset, scale [][2]float64

	w, m, u      []float64
	correlations [][2]float64
}

func newCorrelator(g *graph, small int) *correlator {
	c := &correlator{
		graph:        g,
		betaS:        float64(g.rows-small) / float64(g.rows-1),
		betaL:        float64(small) / float64(g.rows-1),
		w:            make([]float64, g.ranks),
		m:            make([]float64, g.ranks),
		u:            make([]float64, g.ranks),
		correlations: make([][2]float64, g.ranks),
	}
	c.storeTerms()
	c.storeNormalisers(float64(small), float64(g.rows-small))
	return c
}

func (c *correlator) storeTerms() {
	c.termsM = make([]float64, c.rows*c.ranks)
	for j := range c.rows {
		centred, rank := c.from(j)
		for i, a := range centred {
			c.termsM[i*c.ranks+int(rank[i])] += a
		}
	}
	if c.betaS != c.betaL {
		c.termsU = slices.Clone(c.termsM)
	}
	for j := range c.rows {
		centred, rank := c.from(j)
		for i, a := range centred {
			c.termsM[j*c.ranks+int(rank[i])] += a
		}
	}
}

func (c *correlator) storeNormalisers(small, large float64) {
	pairsS, pairsL, cells := small*(small-1), large*(large-1), square(small+large)
	sumWithin := -pairsS*c.betaS - pairsL*c.betaL // over all pairs, B sums to 0
	squaresWithin := pairsS*square(c.betaS) + pairsL*square(c.betaL)
	varianceE := [2]float64{
		withinPairs: squaresWithin - square(sumWithin)/cells,
		allPairs:    squaresWithin + 2*small*large*(1-c.betaS)*(1-c.betaL),
	}

	total, varianceD := c.moments()
	c.offset, c.scale = make([][2]float64, c.ranks), make([][2]float64, c.ranks)
	for k, t := range total {
		c.offset[k] = [2]float64{withinPairs: (c.betaL + sumWithin/cells) * t, allPairs: c.betaL * t}
		if varianceD[k] > 0 {
			for l, v := range varianceE {
				c.scale[k][l] = 1 / math.Sqrt(varianceD[k]*v)
			}
		}
	}
}

// correlate returns c(k,l) for the split whose smaller sample has the given
// members. The next call overwrites the result.
func (c *correlator) correlate(members []int) [][2]float64 {
	c.sumByRank(members)
	var w, m, u float64
	for k := range c.correlations {
		w, m, u = w+c.w[k], m+c.m[k], u+c.u[k]
		sums := [2]float64{
			withinPairs: c.betaL*m - (c.betaS+c.betaL)*w,
			allPairs:    m - 2*w - (c.betaS-c.betaL)*u,
		}
		for l, sum := range sums {
			c.correlations[k][l] = min(1, (sum-c.offset[k][l])*c.scale[k][l])
		}
	}
	return c.correlations
}

func (c *correlator) sumByRank(members []int) {
	clear(c.w)
	clear(c.m)
	clear(c.u)
	for _, j := range members {
		centred, rank := c.from(j)
		addByRank(c.w, centred, rank, members)
		floats.Add(c.m, c.termsM[j*c.ranks:][:c.ranks])
		if c.termsU != nil {
			floats.Add(c.u, c.termsU[j*c.ranks:][:c.ranks])
		}
	}
}

// addByRank is the inner loop of the whole test.
func addByRank(sums, centred []float64, rank []uint16, members []int) {
	for _, i := range members {
		sums[rank[i]] += centred[i]
	}
}
