package empirical

import (
	"slices"

	"example.com/accrete/internal/linalg"
)

// A gaussian is the mean and covariance of some rows.
type gaussian struct {
	mean       []float64
	covariance matrix
}

func fitGaussian(rows matrix) gaussian {
	deviations, mean := centred(rows.Clone())
	return gaussian{mean, linalg.Gram(1/float64(rows.Rows), deviations, linalg.Transposed)}
}

// A conditioner gives the distribution of a row's blanks under a Gaussian.
type conditioner struct {
	mean      []float64
	precision matrix
}

// conditioner adds the ridge to each variance.
func (g gaussian) conditioner(ridge float64) conditioner {
	factor, inverse := g.covariance.Clone(), linalg.Identity(len(g.mean))
	if linalg.AddDiagonal(factor, ridge); linalg.Cholesky(factor) {
		linalg.SolveLeft(factor, linalg.Plain, inverse)
	}
	return conditioner{g.mean, linalg.Gram(1, inverse, linalg.Transposed)}
}

// fill returns z with its conditional mean in the blanks. With the precision P, the blanks m
// deviate by −Pₘₘ⁻¹ Pₘₒ (zₒ − meanₒ).
func (c conditioner) fill(z []float64) []float64 {
	filled, missing := slices.Clone(z), blanks(z)
	if len(missing) == 0 {
		return filled
	}
	deviations := deviationsOf(z, c.mean)
	pull := linalg.Map(missing, func(j int) float64 { return -linalg.Dot(c.precision.Row(j), deviations) })
	solveRidge(c.among(missing), 0, pull)
	for at, j := range missing {
		filled[j] = c.mean[j] + pull[at]
	}
	return filled
}

// among returns Pₘₘ.
func (c conditioner) among(missing []int) matrix {
	m := linalg.New(len(missing), len(missing))
	for at, i := range missing {
		from, to := c.precision.Row(i), m.Row(at)
		for k, j := range missing {
			to[k] = from[j]
		}
	}
	return m
}

// variances returns those of some blanks, given the other cells: the diagonal of Pₘₘ⁻¹.
func (c conditioner) variances(missing []int) []float64 {
	factor, root := c.among(missing), linalg.Identity(len(missing))
	if linalg.Cholesky(factor) {
		linalg.SolveRight(factor, linalg.Transposed, root)
	}
	return linalg.Tabulate(root.Rows, func(at int) float64 { return linalg.Dot(root.Row(at), root.Row(at)) })
}
