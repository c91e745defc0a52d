package empirical

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/linalg"
)

const (
	subspaceRank, powerIterations = 32, 2

	// The ridge is a multiple of the variance that the subspace leaves in a column, so that its
	// weakest directions, which are noise, explain little.
	subspaceRidge, leastSubspaceRidge = 3, 0.05
)

// A subspace is the main directions in which some rows vary, each as long as its sd.
type subspace struct {
	mean         []float64
	loadings     matrix
	ridge, rows  float64
	byColumn     matrix // the transpose
	gram, factor matrix // for a row without blanks
}

// fitSubspace uses randomised power iteration (Halko, Martinsson and Tropp 2011). It overwrites the rows.
func fitSubspace(rows matrix) *subspace {
	rows, mean := centred(rows)
	rank := min(subspaceRank, rows.Cols, rows.Rows/2)
	basis := linalg.Normals(rank, rows.Rows, rand.New(rand.NewPCG(1, 1)))
	for range powerIterations {
		basis = linalg.Product(linalg.Product(basis, linalg.Plain, rows, linalg.Plain), linalg.Plain, rows, linalg.Transposed)
		linalg.SolveLeft(gramFactor(basis, 1e-12*(1+sumOfSquares(basis))), linalg.Plain, basis)
	}
	n := float64(rows.Rows)
	s := &subspace{mean: mean, loadings: linalg.New(rank, rows.Cols), rows: n}
	linalg.Mul(s.loadings, 1/math.Sqrt(n), basis, linalg.Plain, rows, linalg.Plain, 0)
	left := (sumOfSquares(rows)/n - sumOfSquares(s.loadings)) / float64(max(rows.Cols-rank, 1))
	s.ridge = max(subspaceRidge*left, leastSubspaceRidge)
	s.byColumn, s.gram = s.loadings.T(), linalg.Gram(1, s.loadings, linalg.Plain)
	s.factor = s.factorWithout(nil)
	return s
}

func sumOfSquares(m matrix) float64 { return linalg.Dot(m.Data, m.Data) }

// gramFactor returns the Cholesky factor of the rows' dot products, with a ridge.
func gramFactor(m matrix, ridge float64) matrix {
	return factorise(linalg.Gram(1, m, linalg.Plain), ridge)
}

// factorise overwrites gram.
func factorise(gram matrix, ridge float64) matrix {
	if linalg.AddDiagonal(gram, ridge); !linalg.Cholesky(gram) {
		return linalg.Identity(gram.Rows)
	}
	return gram
}

func (s *subspace) factorWithout(missing []int) matrix {
	gram := s.gram.Clone()
	linalg.SymUpdate(gram, -1, s.byColumn.PickRows(missing), linalg.Transposed, 1)
	return factorise(gram, s.ridge)
}

// residuals returns what ridge regression on the loadings leaves of z, with 0 in its blanks.
// They are studentised, as errors in the loadings tell more on a row that lies far along them.
func (s *subspace) residuals(z []float64) []float64 {
	r, factor, missing := deviationsOf(z, s.mean), s.factor, blanks(z)
	if len(missing) > 0 {
		factor = s.factorWithout(missing)
	}
	weights := make([]float64, s.loadings.Rows)
	linalg.MulVec(weights, 1, s.loadings, linalg.Plain, r, 0)
	linalg.SolveVec(factor, linalg.Plain, weights)
	linalg.SolveVec(factor, linalg.Transposed, weights)
	linalg.MulVec(r, -1, s.loadings, linalg.Transposed, weights, 1)
	floats.Scale(1/math.Sqrt(1+linalg.Dot(weights, weights)/s.rows), r)
	for _, j := range missing {
		r[j] = 0
	}
	return r
}
