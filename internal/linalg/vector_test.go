package linalg

import (
	"math"
	"testing"
)

func TestDotAndAxpyAgreeWithGonum(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		s := newSource()
		for n := range 70 {
			x, got := s.vector(n), s.matrix(1, n)
			wantClose(t, rowOf([]float64{Dot(x, got.Row(0))}), rowOf([]float64{oracle.Ddot(n, x, 1, got.Data, 1)}), "Dot", n)
			want := twin(got)
			Axpy(got.Row(0), 0.3, x)
			oracle.Daxpy(n, 0.3, x, 1, want.Data, 1)
			wantClose(t, got, want, "Axpy", n)
		}
	})
}

func TestAddGaps(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		s := newSource()
		for n := range 70 {
			x, got := s.vector(n), s.matrix(1, n)
			want := twin(got)
			AddGaps(got.Row(0), 0.3, x)
			for i, v := range x {
				want.Row(0)[i] += max(v, 0.3) - min(v, 0.3)
			}
			wantClose(t, got, want, "AddGaps", n)
		}
	})
}

func TestMulVecAgreesWithGonum(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		s := newSource()
		for _, m := range awkwardSizes {
			for _, n := range awkwardSizes {
				for _, op := range ops {
					a, x := s.operand(m, n, op), s.vector(n)
					got, want, alpha, beta := s.update(1, m)
					MulVec(got.Row(0), alpha, a, op, x, beta)
					oracle.Dgemv(oracleOps[op], a.Rows, a.Cols, alpha, a.Data, a.Stride, x, 1, beta, want.Row(0), 1)
					wantClose(t, got, want, m, n, op, alpha, beta)
				}
			}
		}
	})
}

func TestExpInPlaceAtEveryLength(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		s := newSource()
		for n := range 40 {
			got := s.matrix(1, n)
			want := twin(got)
			Exp(got.Row(0), got.Row(0))
			fill(want, func(i, j int) float64 { return math.Exp(want.At(i, j)) })
			wantClose(t, got, want, n)
		}
	})
}

func TestExpOverItsRange(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		s := newSource()
		x, got := make([]float64, 100_000), make([]float64, 100_000)
		for i := range x {
			x[i] = -750 + 1459*s.Float64()
		}
		Exp(got, x)
		for i := range x {
			want := math.Exp(x[i])
			if ulps := int64(math.Float64bits(got[i]) - math.Float64bits(want)); max(ulps, -ulps) > 2 {
				t.Fatalf("exp(%v) = %v, want %v", x[i], got[i], want)
			}
		}
	})
}

func TestExpAtItsLimits(t *testing.T) {
	inf := math.Inf(1)
	cases := [][2]float64{
		{0, 1}, {5e-324, 1}, {-1e-300, 1}, {math.NaN(), math.NaN()},
		{709.5, 1.3549863193146328e308}, {709.782712893384, 1.7976931348622732e308},
		{709.7827128933841, inf}, {710, inf}, {1e10, inf}, {math.MaxFloat64, inf}, {inf, inf},
		{-740, 4.2e-322}, {-745.13, 5e-324}, {-745.14, 0}, {-1e10, 0}, {-math.MaxFloat64, 0}, {-inf, 0},
	}
	withEachKernel(t, func(t *testing.T) {
		for _, c := range cases {
			x, want := New(1, 19), c[1]
			fill(x, func(_, _ int) float64 { return c[0] })
			Exp(x.Data, x.Data)
			for _, got := range x.Data {
				if got != want && !(math.Abs(got/want-1) < 1e-15) && !(math.IsNaN(got) && math.IsNaN(want)) {
					t.Errorf("exp(%v) = %v, want %v", c[0], got, want)
					break
				}
			}
		}
	})
}
