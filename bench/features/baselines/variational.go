package main

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

// variational is mean-field inference in the finite model, whose usage
// probabilities have Beta(α/K, 1) priors. It sweeps over all rows each time.
type variational struct {
	problem
	held      [][]float64 // the mean of Z, by feature and then by row
	means     [][]float64 // of A
	residuals [][]float64
}

func newVariational(p problem, slots int) *variational {
	v := &variational{problem: p}
	for _, row := range p.rows {
		v.residuals = append(v.residuals, slices.Clone(row))
	}
	for range slots {
		held := make([]float64, len(p.rows))
		for n := range held {
			held[n] = p.random.Float64()
		}
		v.held, v.means = append(v.held, held), append(v.means, make([]float64, len(p.rows[0])))
	}
	return v
}

func (v *variational) features() (means [][]float64, uses []float64) {
	for _, held := range v.held {
		uses = append(uses, floats.Sum(held))
	}
	return v.means, uses
}

func (v *variational) sweep() {
	precision := 1 / (v.noise * v.noise)
	for k, held := range v.held {
		mean, sum, uses := v.means[k], make([]float64, len(v.means[k])), floats.Sum(held)
		for n, residual := range v.residuals {
			floats.AddScaled(residual, held[n], mean)
			floats.AddScaled(sum, held[n], residual)
		}
		variance := 1 / (1/(v.spread*v.spread) + uses*precision)
		floats.ScaleTo(mean, variance*precision, sum)

		prior := mathext.Digamma(v.alpha/float64(len(v.held))+uses) - mathext.Digamma(1+float64(len(held))-uses)
		size := floats.Dot(mean, mean) + float64(len(mean))*variance
		for n, residual := range v.residuals {
			held[n] = sigmoid(prior + precision*(floats.Dot(mean, residual)-size/2))
			floats.AddScaled(residual, -held[n], mean)
		}
	}
}
