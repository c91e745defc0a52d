package feature

import (
	"math"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/running"
)

const (
	momentRows = 4096 // over which means and variances are taken, to follow drift
	furthestZ  = 5    // a standardised value is held within this, as lines extrapolate badly

	// Once a feature has had so many values, one counts towards its moments as no more
	// than so many standard deviations away.
	settledRows, furthestMove = 8, 20
)

// Moments follow the mean and variance of each feature that is a number.
type Moments []running.Recent

// Add counts a row.
func (m *Moments) Add(x []float32, features []Feature) {
	*m = num.Widened(*m, len(x))
	for j, v := range x {
		if r := &(*m)[j]; !num.Missing(v) && !features[j].Categorical {
			reach := 0.0
			if d := float64(v) - r.Mean; d*d > furthestMove*furthestMove*r.Variance && r.Count >= settledRows {
				reach = furthestMove * math.Sqrt(r.Variance)
			}
			r.Add(float64(v), reach, momentRows)
		}
	}
}

// Standardise returns a value of feature j in standard deviations from its mean, if it has any.
func (m Moments) Standardise(j int, v float32) (z float32, ok bool) {
	r := &m[j]
	if num.Missing(v) || !(r.Variance > 0) {
		return 0, false
	}
	return float32(num.Clamp((float64(v)-r.Mean)/math.Sqrt(r.Variance), -furthestZ, furthestZ)), true
}

// Size returns how many bytes the moments hold.
func (m Moments) Size() int64 { return int64(3 * 8 * len(m)) }

// Code writes or reads the moments of some of these features.
func (m *Moments) Code(c *codec.Coder, features []Feature) {
	codec.Slice(c, (*[]running.Recent)(m), func(r *running.Recent) { c.Finite(&r.Count, &r.Mean, &r.Variance) })
	c.Check(len(*m) <= len(features), "moments")
}
