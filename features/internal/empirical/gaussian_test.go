package empirical

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/accrete/internal/linalg"
)

// The precision's form and the neighbours' must both give the textbook conditional mean.
func TestConditionalMeans(t *testing.T) {
	const n, width, seen, ridge = 9, 5, 3, 0.2
	rows, z := linalg.Normals(n, width, rand.New(rand.NewPCG(1, 2))), []float64{1, -2, 0.5, math.NaN(), math.NaN()}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, mat.NewDense(n, width, rows.Data), nil)
	covariance.ScaleSym((n-1.0)/n, &covariance)
	mean := linalg.Tabulate(width, func(j int) float64 { return stat.Mean(rows.Column(j), nil) })
	whole := mat.DenseCopyOf(&covariance)
	given := mat.DenseCopyOf(whole.Slice(0, seen, 0, seen))
	trace := given.Trace()
	for j := range seen {
		given.Set(j, j, given.At(j, j)+ridge)
	}
	var weights, shift mat.VecDense
	gap := floats.SubTo(make([]float64, seen), z[:seen], mean[:seen])
	if err := weights.SolveVec(given, mat.NewVecDense(seen, gap)); err != nil {
		t.Fatal(err)
	}
	shift.MulVec(whole.Slice(seen, width, 0, seen), &weights)
	want := slices.Clone(mean[seen:])
	floats.Add(want, shift.RawVector().Data)

	r := newReference(rows)
	for name, got := range map[string][]float64{
		"Gaussian":   fitGaussian(rows).conditioner(ridge).fill(z),
		"neighbours": r.reconstruct(z, linalg.Indices(n), []float64{ridge * n / trace})[0],
	} {
		if !floats.EqualApprox(got[seen:], want, 1e-5) {
			t.Errorf("%s: got %v; want %v", name, got[seen:], want)
		}
	}
}
