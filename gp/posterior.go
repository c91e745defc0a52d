package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/linalg"
)

// A marginal is the belief about one latent function at one row, without the
// prior's mean.
type marginal struct{ mean, variance float64 }

// A posterior is the belief about the weights of one latent function
// f(x) = s·φ(x)ᵀw, which before any rows are standard normal.
type posterior struct {
	amplitude float64       // s
	gain      float64       // multiplies every site
	mean      []float64     // m̃
	factor    linalg.Matrix // R, where RRᵀ is the precision
}

// newPosterior takes over the memory of sums.
func newPosterior(sums duals, signal, gain float64) *posterior {
	q := &posterior{amplitude: math.Sqrt(signal), gain: gain, mean: sums.shift}
	floats.Scale(signal*gain, sums.precision.Data)
	linalg.AddDiagonal(sums.precision, 1)
	q.factor = factorise(sums.precision)
	floats.Scale(q.amplitude*gain, q.mean)
	linalg.SolveVec(q.factor, linalg.Plain, q.mean)
	linalg.SolveVec(q.factor, linalg.Transposed, q.mean)
	return q
}

// at returns the marginal at a row, and leaves R⁻¹φ in solved.
func (q *posterior) at(features, solved []float64) marginal {
	copy(solved, features)
	linalg.SolveVec(q.factor, linalg.Plain, solved)
	return q.marginal(features, solved)
}

func (q *posterior) marginal(features, solved []float64) marginal {
	return marginal{
		mean:     q.amplitude * linalg.Dot(features, q.mean),
		variance: q.amplitude * q.amplitude * (unexplained(features) + linalg.Dot(solved, solved)),
	}
}

// condition adds one site in time quadratic in the size of the basis.
func (q *posterior) condition(features []float64, s site) {
	solved := make([]float64, len(features))
	before := q.at(features, solved)
	precision := q.amplitude * q.amplitude * q.gain * s.precision
	step := q.amplitude * q.gain * (s.shift - s.precision*before.mean) / (1 + precision*linalg.Dot(solved, solved))

	direction := slices.Clone(solved)
	linalg.SolveVec(q.factor, linalg.Transposed, direction)
	linalg.Axpy(q.mean, step, direction)
	addOuterProduct(q.factor, precision, solved)
}

// covariance returns V = (RRᵀ)⁻¹.
func (q *posterior) covariance() linalg.Matrix {
	inverse, v := linalg.Identity(len(q.mean)), linalg.New(len(q.mean), len(q.mean))
	linalg.SolveLeft(q.factor, linalg.Plain, inverse)
	linalg.SymUpdate(v, 1, inverse, linalg.Transposed, 0)
	return v
}
