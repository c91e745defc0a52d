package mixture

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/linalg"
)

// A view is a projection of some points, in which they have mean 0 and covariance I.
type view struct {
	axes    linalg.Matrix // a row for each axis, a column for each point
	spreads []float64     // the sd that each axis had
	cost    float64       // of having chosen the view, as a log likelihood

	linear, quadratic linalg.Matrix // see terms
}

// principalView returns up to n principal axes of the centred columns.
func principalView(columns linalg.Matrix, n int, random *rand.Rand) *view {
	const spare = 8
	if columns.Rows > 2*(n+spare) {
		columns = condense(columns, n+spare, random)
	}
	values, vectors := linalg.Eigen(linalg.Gram(1/float64(columns.Cols), columns, linalg.Plain))
	v, whitening := new(view), linalg.New(n, columns.Rows)
	for i := len(values) - 1; i >= 0 && len(v.spreads) < n && values[i] > 1e-10; i-- {
		floats.ScaleTo(whitening.Row(len(v.spreads)), 1/math.Sqrt(values[i]), vectors.Row(i))
		v.spreads = append(v.spreads, math.Sqrt(values[i]))
	}
	v.axes = linalg.Product(whitening.Slice(0, len(v.spreads), 0, columns.Rows), linalg.Plain, columns, linalg.Plain)
	return v
}

// condense returns n orthonormal blends of the columns that hold most of their variance,
// by subspace iteration (Halko, Martinsson and Tropp, 2011).
func condense(columns linalg.Matrix, n int, random *rand.Rand) linalg.Matrix {
	const steps = 3
	blends, basis, gram := linalg.Normals(n, columns.Cols, random), linalg.New(n, columns.Rows), linalg.New(n, n)
	for range steps {
		linalg.Mul(basis, 1, blends, linalg.Plain, columns, linalg.Transposed, 0)
		linalg.SymUpdate(gram, 1, basis, linalg.Plain, 0)
		linalg.AddDiagonal(gram, 1e-12*floats.Max(gram.Data))
		if linalg.Cholesky(gram) {
			linalg.SolveLeft(gram, linalg.Plain, basis)
		}
		linalg.Mul(blends, 1, basis, linalg.Plain, columns, linalg.Plain, 0)
	}
	return blends
}

func (v *view) first(n int) *view {
	return &view{axes: v.axes.Slice(0, n, 0, v.axes.Cols), spreads: v.spreads[:n]}
}

// along returns the view in one direction, which is paid for as a set of parameters.
func (v *view) along(direction []float64) *view {
	axis := linalg.New(1, v.axes.Cols)
	linalg.MulVec(axis.Data, 1/floats.Norm(direction, 2), v.axes, linalg.Transposed, direction, 0)
	return &view{axes: axis, spreads: []float64{1}, cost: float64(len(direction)-1) * parameterCost(axis.Cols)}
}

// between returns the direction that best tells side 1 from side 0.
func (v *view) between(sides []int) []float64 {
	direction := make([]float64, v.axes.Rows)
	ones := linalg.Map(sides, func(side int) float64 { return float64(side) })
	linalg.MulVec(direction, 1, v.axes, linalg.Plain, ones, 0)
	return direction
}

// points returns a row for each point, with the axes at their own spreads.
func (v *view) points() linalg.Matrix {
	points := v.axes.T()
	for i := range points.Rows {
		floats.Mul(points.Row(i), v.spreads)
	}
	return points
}

// unimodality returns the kurtosis less the squared skewness of standardised values:
// 3 for a Gaussian, and down to 1 for two tight groups of any sizes.
func unimodality(values []float64) float64 {
	var third, fourth float64
	for _, v := range values {
		third, fourth = third+v*v*v, fourth+v*v*v*v
	}
	n := float64(len(values))
	return fourth/n - third*third/(n*n)
}

// pursueProjection looks for the direction in which the points are most clearly in groups, such
// as the one across parallel needles. It takes the fixed-point steps of FastICA
// (Hyvärinen, 1999) from several starts, of which the first few follow skewness.
func (v *view) pursueProjection(random *rand.Rand) []float64 {
	const starts, skewed, steps = 10, 2, 12
	n := v.axes.Cols
	directions, y := linalg.Normals(starts, v.axes.Rows, random), linalg.New(starts, n)
	scratch := make([]float64, n)
	for step := 0; ; step++ {
		for s := range starts {
			floats.Scale(1/math.Sqrt(linalg.Dot(directions.Row(s), directions.Row(s))), directions.Row(s))
		}
		if linalg.Mul(y, 1, directions, linalg.Plain, v.axes, linalg.Plain, 0); step == steps {
			return directions.Row(floats.MinIdx(linalg.Tabulate(starts, func(s int) float64 { return unimodality(y.Row(s)) })))
		}
		for s := range starts {
			row, slope := y.Row(s), 0.0
			if s < skewed {
				floats.Mul(row, row)
			} else {
				slope = applyContrast(row, scratch)
			}
			floats.Scale(-slope, directions.Row(s))
		}
		linalg.Mul(directions, 1, y, linalg.Plain, v.axes, linalg.Transposed, 1)
	}
}

// applyContrast replaces each y by y·exp(−y²/2), and returns the sum of the derivatives.
func applyContrast(y, scratch []float64) (slope float64) {
	for i, v := range y {
		scratch[i] = -v * v / 2
	}
	linalg.Exp(scratch, scratch)
	for i, v := range y {
		y[i], slope = v*scratch[i], slope+(1-v*v)*scratch[i]
	}
	return slope
}

// terms returns, for each point, 1 and its coordinates, followed if wanted by their
// products in pairs. A Gaussian's log density is linear in these, so each step of EM
// is one matrix product.
func (v *view) terms(products bool) linalg.Matrix {
	if v.linear.Rows == 0 {
		ones := linalg.New(1, v.axes.Cols)
		floats.AddConst(1, ones.Data)
		v.linear = linalg.Stack(ones, v.axes.Clone())
	}
	if !products {
		return v.linear
	}
	if v.quadratic.Rows == 0 {
		at := v.linear.Rows
		v.quadratic = linalg.New(at*(at+1)/2, v.axes.Cols)
		copy(v.quadratic.Data, v.linear.Data)
		for i := range v.axes.Rows {
			for j := range i + 1 {
				floats.MulTo(v.quadratic.Row(at), v.axes.Row(i), v.axes.Row(j))
				at++
			}
		}
	}
	return v.quadratic
}
