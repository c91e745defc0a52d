package linalg

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/blas"
	lapack "gonum.org/v1/gonum/lapack/gonum"
)

func TestCholeskyAgreesWithGonum(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		s := newSource()
		for _, n := range append([]int{300, 531}, awkwardSizes...) {
			got := s.dominant(n)
			want := twin(got)
			if !Cholesky(got) || !(lapack.Implementation{}).Dpotrf(blas.Lower, n, want.Data, want.Stride) {
				t.Fatalf("no factor at size %d", n)
			}
			for i := range n {
				clear(want.Row(i)[i+1:])
			}
			wantClose(t, got, want, n)
		}
	})
}

func TestCholeskyRefuses(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		s := newSource()
		for _, n := range []int{1, 5, 33, 100} {
			for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1e3, -1e308} {
				for _, at := range [][2]int{{0, 0}, {n - 1, 0}, {n / 2, n / 3}, {n - 1, n - 1}} {
					a := s.dominant(n)
					a.Set(at[0], at[1], bad)
					if Cholesky(a) {
						t.Errorf("factored size %d with %v at %v", n, bad, at)
					}
				}
			}
		}
		if Cholesky(Matrix{2, 2, 2, []float64{1, 1, 1, 1}}) {
			t.Error("factored a singular matrix")
		}
	})
}

func TestCholeskyOfANearlySingularKernel(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		const n = 200
		a := New(n, n)
		fill(a, func(i, j int) float64 { return math.Exp(-float64((i-j)*(i-j)) / 5000) })
		for i := range n {
			a.Set(i, i, 1+1e-10)
		}
		l, rebuilt := a.Clone(), New(n, n)
		if !Cholesky(l) {
			t.Fatal("no factor")
		}
		SymUpdate(rebuilt, 1, l, Plain, 0)
		wantWithin(t, 1e-14, rebuilt.Data, a.Data, nil)
	})
}
