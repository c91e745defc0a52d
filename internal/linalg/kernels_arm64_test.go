//go:build !purego

package linalg

import (
	"math"
	"testing"
)

var oddities = []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 5e-324, math.MaxFloat64}

// spoil gives half of all matrices a few odd elements.
func (s source) spoil(m Matrix) Matrix {
	if !m.empty() && s.IntN(2) == 0 {
		for range 1 + s.IntN(3) {
			m.Set(s.IntN(m.Rows), s.IntN(m.Cols), oddities[s.IntN(len(oddities))])
		}
	}
	return m
}

// wantSameBits takes any NaN for any other, except the padding.
func wantSameBits(t *testing.T, got, want []float64, context ...any) {
	t.Helper()
	computedNaN := func(v float64) bool { return math.IsNaN(v) && math.Float64bits(v) != math.Float64bits(padding) }
	for i, w := range want {
		if math.Float64bits(got[i]) != math.Float64bits(w) && !(computedNaN(got[i]) && computedNaN(w)) {
			t.Fatalf("%v: element %d is %v, want %v", context, i, got[i], w)
		}
	}
}

func TestNEONProductMatchesItsTwin(t *testing.T) {
	s := newSource()
	betas := []float64{0, math.Copysign(0, -1), 1, -0.3, math.NaN()}
	for rows := 1; rows <= tileRows; rows++ {
		for cols := 1; cols <= 3*tileCols+1; cols++ {
			for _, beta := range betas {
				depth, op := 1+s.IntN(9), ops[s.IntN(2)]
				a, b := s.spoil(s.operand(rows, depth, op)), s.spoil(s.matrix(depth, cols))
				got := s.spoil(s.matrix(rows+2, cols)) // with a row to spare on either side
				want, w := twin(got), borrowWorkspace()
				work := strip{
					cStride: got.Stride, cols: cols, a: a.view(op), b: panels{b.Data, b.Stride, tileCols},
					alpha: s.NormFloat64(), beta: beta,
				}
				if s.IntN(2) == 0 {
					work.b = w.packPanels(b.view(Plain))
				}
				work.c = got.Data[got.Stride:]
				multiplyStrip(&work)
				work.c = want.Data[got.Stride:]
				multiplyStripGo(&work)
				w.release()
				wantSameBits(t, got.Data, want.Data, rows, cols, depth, op, beta)
			}
		}
	}
}

func TestNEONSubstitutionMatchesItsTwin(t *testing.T) {
	s := newSource()
	for _, n := range []int{1, 2, 3, 7, 8, 17, solveLeaf} {
		for trial := range 8 {
			op, upper := ops[trial%2], trial%2 == 1
			l, got := s.spoil(s.dominant(n)).view(op), s.spoil(s.matrix(n+2, sideCount))
			want := twin(got)
			steps := substitution{t: l.data, n: n, xDown: got.Stride, tDown: l.down, tAcross: l.across}
			if upper {
				steps.reverse()
			}
			steps.x = got.Data[got.Stride:]
			substitute(&steps)
			steps.x = want.Data[got.Stride:]
			substituteGo(&steps)
			wantSameBits(t, got.Data, want.Data, n, op)
		}
	}
}

func TestNEONVectorsMatchTheirTwins(t *testing.T) {
	s := newSource()
	for trial := range 400 {
		n, rows := trial%40, 1+s.IntN(3)
		a, x, got := s.spoil(s.matrix(rows, n)), s.vector(rows), s.spoil(s.matrix(3, n))
		want := twin(got)
		axpyRows(got.Row(1), 0.3, a, x)
		axpyRowsGo(want.Row(1), 0.3, a, x)
		axpy(got.Row(1), 0.7, got.Row(1))
		axpyGo(want.Row(1), 0.7, want.Row(1))
		wantSameBits(t, got.Data, want.Data, "axpy", n)

		// Small whole numbers have the same sum in any order.
		whole := func(_, _ int) float64 { return float64(s.IntN(19) - 9) }
		y := s.matrix(1, n)
		fill(a, whole)
		fill(y, whole)
		if n > 0 && trial%3 == 0 {
			a.Set(0, s.IntN(n), oddities[s.IntN(3)])
		}
		got = s.matrix(1, rows)
		want = twin(got)
		dotRows(got.Row(0), 0.3, a, y.Row(0))
		dotRowsGo(want.Row(0), 0.3, a, y.Row(0))
		wantSameBits(t, got.Data, want.Data, "dot", n)
	}
}
