package spread

import (
	"cmp"
	"math"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/linalg"
)

// An axis is a number, or whether a feature has one category.
type axis struct {
	feature, category     int
	centre, scale, weight float64
}

const number = -1 // in place of a category

// of returns a row's coordinate. A blank lies at the centre.
func (a *axis) of(x []float32) float64 {
	v := x[a.feature]
	if num.Missing(v) {
		return 0
	}
	if a.category != number {
		v = float32(num.Bit(v == float32(a.category)))
	}
	return a.weight * num.Clamp((float64(v)-a.centre)*a.scale, -furthestZ, furthestZ)
}

func heaviestFirst(a, b axis) int { return cmp.Compare(b.weight, a.weight) }

// A metric places rows where those of a class lie near one another.
type metric struct {
	axes       []axis
	directions linalg.Matrix // each row combines the axes into one more coordinate
}

func (m *metric) width() int { return len(m.axes) + m.directions.Rows }

func (m *metric) place(point []float64, x []float32) {
	for i := range m.axes {
		point[i] = m.axes[i].of(x)
	}
	if n := len(m.axes); m.directions.Rows > 0 {
		linalg.MulVec(point[n:], 1, m.directions, linalg.Plain, point[:n], 0)
	}
}

// discriminants returns Fisher's directions for points with classes, or none if there are none.
// They are scaled so that the points vary as much along them as along all the axes.
func discriminants(points linalg.Matrix, classes []int, outputs int) (none linalg.Matrix) {
	n, means, counts := float64(points.Rows), linalg.New(outputs, points.Cols), make([]float64, outputs)
	centre := make([]float64, points.Cols)
	for i, class := range classes {
		linalg.Axpy(means.Row(class), 1, points.Row(i))
		linalg.Axpy(centre, 1/n, points.Row(i))
		counts[class]++
	}
	for class, count := range counts {
		linalg.Axpy(means.Row(class), -count, centre)
		num.Scale(means.Row(class), 1/math.Sqrt(max(count, 1)*n))
	}
	within := linalg.Gram(1/n, points, linalg.Transposed)
	linalg.SymUpdate(within, -1, linalg.Of(1, len(centre), centre), linalg.Transposed, 1)
	variance := linalg.Trace(within)
	linalg.SymUpdate(within, -1, means, linalg.Transposed, 1)
	linalg.AddDiagonal(within, shrinkage*linalg.Trace(within)/float64(within.Rows))
	if !linalg.Cholesky(within) {
		return none
	}
	// With the classes made round, the directions are those in which their means vary.
	linalg.SolveRight(within, linalg.Transposed, means)
	spreads, vectors := linalg.Eigen(linalg.Gram(1, means, linalg.Transposed))
	kept := min(outputs-1, len(spreads), mostDirections)
	if kept == 0 {
		return none
	}
	directions := vectors.Slice(len(spreads)-kept, len(spreads), 0, vectors.Cols).Clone()
	linalg.SolveRight(within, linalg.Plain, directions)
	num.Scale(directions.Data, math.Sqrt(variance/(float64(kept)+num.Sum(spreads[len(spreads)-kept:]))))
	return directions
}
