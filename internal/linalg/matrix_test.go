package linalg

import (
	"math"
	"testing"
)

func TestSliceSharesAndCloneCopies(t *testing.T) {
	m := Matrix{3, 3, 3, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}}
	corner := m.Slice(1, 3, 1, 3)
	clone := corner.Clone()
	corner.Set(1, 0, -8)
	corner.Row(0)[1] = -6
	wantClose(t, m, rowOf([]float64{1, 2, 3, 4, 5, -6, 7, -8, 9}))
	wantClose(t, clone, rowOf([]float64{5, 6, 8, 9}))
}

func TestResizeReusesAndZeroes(t *testing.T) {
	m := newSource().matrix(4, 5)
	before := &m.Data[0]
	m.Resize(6, 3)
	if &m.Data[0] != before || m.Rows != 6 || m.Cols != 3 || m.Stride != 3 {
		t.Errorf("resized to %+v", m)
	}
	wantClose(t, m, rowOf(make([]float64, 18)))
}

func TestTranspose(t *testing.T) {
	withEachKernel(t, func(t *testing.T) {
		s := newSource()
		for _, m := range awkwardSizes {
			for _, n := range awkwardSizes {
				src, got := s.matrix(m, n), s.matrix(n, m)
				want := twin(got)
				Transpose(got, src)
				fill(want, func(i, j int) float64 { return src.At(j, i) })
				wantClose(t, got, want, m, n)
			}
		}
	})
}

func TestEmptyMatricesAreAccepted(t *testing.T) {
	var none Matrix
	l := newSource().dominant(3)
	wide, tall := l.Slice(3, 3, 0, 3), l.Slice(0, 3, 3, 3)
	cause := panicOf(func() {
		Mul(wide, 1, wide, Plain, l, Plain, 0)
		Mul(tall, 1, l, Plain, wide, Transposed, 0)
		SymUpdate(none, 1, wide, Plain, 0)
		MulVec(nil, 1, wide, Plain, l.Row(0), 0)
		SolveLeft(l, Plain, tall)
		SolveLeft(none, Plain, wide)
		SolveRight(l, Plain, wide)
		SolveVec(none, Plain, nil)
		SolveVec(none, Transposed, nil)
		Transpose(wide, tall.Clone())
	})
	if cause != nil || !Cholesky(none) {
		t.Errorf("refused an empty matrix: %v", cause)
	}
}

func TestBadShapesPanic(t *testing.T) {
	square, wide, two, three := New(2, 2), New(2, 3), make([]float64, 2), make([]float64, 3)
	for name, call := range map[string]func(){
		"New":              func() { New(-1, -1) },
		"Row":              func() { wide.Slice(0, 1, 0, 3).Row(1) },
		"At":               func() { wide.At(0, 3) },
		"Set":              func() { wide.Set(1, -1, 0) },
		"Slice":            func() { wide.Slice(0, 1, 2, 4) },
		"Mul":              func() { Mul(square, 1, wide, Plain, wide, Plain, 0) },
		"SymUpdate":        func() { SymUpdate(square, 1, wide, Transposed, 0) },
		"MulVec":           func() { MulVec(two, 1, wide, Transposed, three, 0) },
		"Cholesky":         func() { Cholesky(wide) },
		"SolveLeft":        func() { SolveLeft(square, Plain, New(3, 2)) },
		"SolveRight":       func() { SolveRight(square, Plain, wide) },
		"SolveVec":         func() { SolveVec(square, Plain, three) },
		"Transpose":        func() { Transpose(wide, wide) },
		"Dot":              func() { Dot(two, three) },
		"Axpy":             func() { Axpy(two, 1, three) },
		"Exp":              func() { Exp(two, three) },
		"short data":       func() { Cholesky(Matrix{2, 2, 2, three}) },
		"short stride":     func() { Cholesky(Matrix{2, 2, 1, wide.Data}) },
		"overflowing size": func() { Cholesky(Matrix{5, 5, math.MaxInt/2 + 1, make([]float64, 25)}) },
	} {
		if cause := panicOf(call); cause != "linalg: bad shape" {
			t.Errorf("%s: panic is %v", name, cause)
		}
	}
}
