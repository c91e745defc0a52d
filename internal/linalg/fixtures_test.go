package linalg

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

var (
	oracle    gonum.Implementation
	ops       = []Op{Plain, Transposed}
	oracleOps = map[Op]blas.Transpose{Plain: blas.NoTrans, Transposed: blas.Trans}

	// awkwardSizes lie either side of the edges of vectors, tiles and leaves.
	awkwardSizes = []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 15, 16, 17, 23, 24, 25, 31, 32, 33, 49, 65, 71, 72, 73, 145}
)

// padding fills the gaps between rows. It ruins any result that reads it, and
// no arithmetic leaves it as it was.
var padding = math.Float64frombits(0x7ff0_0000_0000_0bad)

type source struct{ *rand.Rand }

func newSource() source { return source{rand.New(rand.NewPCG(1, 2))} }

func (s source) size() int { return awkwardSizes[s.IntN(len(awkwardSizes))] }

func (s source) vector(n int) []float64 { return s.matrix(1, n).Row(0) }

// matrix is sometimes dense, sometimes padded, and sometimes spread widely
// enough to be packed. Its Data ends in padding.
func (s source) matrix(rows, cols int) Matrix {
	stride := cols + []int{0, 0, 1, 5, 400}[s.IntN(5)]
	m := Matrix{rows, cols, stride, make([]float64, rows*stride+tileCols)}
	for i := range m.Data {
		m.Data[i] = padding
	}
	fill(m, func(_, _ int) float64 { return 2*s.Float64() - 1 })
	return m
}

// operand returns an m for which op(m) has the given shape.
func (s source) operand(rows, cols int, op Op) Matrix {
	if op == Transposed {
		return s.matrix(cols, rows)
	}
	return s.matrix(rows, cols)
}

// dominant returns a lower triangle that is well conditioned, and positive
// definite as a symmetric matrix. The upper triangle is NaN.
func (s source) dominant(n int) Matrix {
	m := s.matrix(n, n)
	fill(m, func(i, j int) float64 {
		switch {
		case i < j:
			return math.NaN()
		case i == j:
			return 2 + m.At(i, j)
		}
		return m.At(i, j) / float64(n)
	})
	return m
}

func fill(m Matrix, value func(i, j int) float64) {
	for i := range m.Rows {
		for j := range m.Cols {
			m.Set(i, j, value(i, j))
		}
	}
}

func notANumber(_, _ int) float64 { return math.NaN() }

// twin copies m with its padding.
func twin(m Matrix) Matrix {
	m.Data = append([]float64(nil), m.Data...)
	return m
}

func rowOf(x []float64) Matrix { return Matrix{1, len(x), len(x), x} }

// wantClose compares the whole of Data, so it also finds writes to the padding.
func wantClose(t *testing.T, got, want Matrix, context ...any) {
	t.Helper()
	wantWithin(t, 1e-12, got.Data, want.Data, context)
}

func wantIdentical(t *testing.T, got, want Matrix, context ...any) {
	t.Helper()
	wantWithin(t, 0, got.Clone().Data, want.Clone().Data, context)
}

func wantWithin(t *testing.T, tolerance float64, got, want []float64, context []any) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%v: %d elements, want %d", context, len(got), len(want))
	}
	for i, w := range want {
		if math.Float64bits(got[i]) != math.Float64bits(w) && !(math.Abs(got[i]-w) < tolerance) {
			t.Fatalf("%v: element %d is %v, want %v", context, i, got[i], w)
		}
	}
}

func panicOf(call func()) (cause any) {
	defer func() { cause = recover() }()
	call()
	return nil
}
