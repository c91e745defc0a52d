package linalg

import (
	"runtime/debug"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// fence returns a function that copies a matrix to just before a page that cannot
// be read. Each copy replaces the last.
func fence(t *testing.T) func(Matrix) Matrix {
	const size = 1 << 17
	memory, err := unix.Mmap(-1, 0, 2*size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	if err := unix.Mprotect(memory[size:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	floats := unsafe.Slice((*float64)(unsafe.Pointer(&memory[0])), size/8)
	return func(m Matrix) Matrix {
		fenced := Matrix{m.Rows, m.Cols, m.Cols, floats[len(floats)-m.Rows*m.Cols:]}
		copyRows(fenced, m)
		return fenced
	}
}

// Padding cannot reveal a read whose value is dropped.
func TestNothingReadsPastTheEnd(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	s, first, second, third := newSource(), fence(t), fence(t), fence(t)
	for n := 1; n <= 80; n++ {
		a, b, c := first(s.dominant(n)), second(s.matrix(n, n)), third(s.matrix(n, n))
		x, y := b.Row(n-1), c.Row(n-1)
		cause := panicOf(func() {
			Cholesky(a)
			for _, op := range ops {
				Mul(c, 1, a, op, b, Plain, 1)
				Mul(c, 1, a, op, b, Transposed, 0)
				SymUpdate(c, 1, b, op, 1)
				SolveLeft(a, op, c)
				SolveRight(a, op, c)
				SolveVec(a, op, y)
				MulVec(y, 1, a, op, x, 1)
			}
			Transpose(c, b)
			Axpy(y, Dot(x, y), x)
			AddGaps(y, 1, x)
			Exp(y, x)
			Decay{Scale: 1, Root: true}.Apply(y)
		})
		if cause != nil {
			t.Fatalf("size %d: %v", n, cause)
		}
	}
}
