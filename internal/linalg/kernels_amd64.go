//go:build !purego

package linalg

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// start is &x[0], also for an empty slice.
func start(x []float64) *float64 { return unsafe.SliceData(x) }

func multiplyStrip(s *strip) {
	if !useAVX2 {
		multiplyStripGo(s)
		return
	}
	multiplyStripAVX2(start(s.c), s.cStride, s.a.rows, s.cols, s.a.cols,
		start(s.a.data), s.a.down, s.a.across, start(s.b.data), s.b.down, s.b.next, s.alpha, s.beta)
}

func substitute(s *substitution) {
	if !useAVX2 {
		substituteGo(s)
		return
	}
	substituteAVX2(&s.x[s.xFirst], s.xDown, &s.t[s.tFirst], s.tDown, s.tAcross, s.n)
}

// transpose covers a ragged edge with blocks that overlap their neighbours.
func transpose(dst, src Matrix) {
	const side = 4
	if !useAVX2 || src.Rows < side || src.Cols < side {
		transposeGo(dst, src)
		return
	}
	blocks := func(i, j, rows, cols int) {
		transposeAVX2(&dst.Data[j*dst.Stride+i], dst.Stride, &src.Data[i*src.Stride+j], src.Stride, rows, cols)
	}
	rows, cols := src.Rows-src.Rows%side, src.Cols-src.Cols%side
	blocks(0, 0, rows, cols)
	if rows < src.Rows {
		blocks(src.Rows-side, 0, side, cols)
	}
	if cols < src.Cols {
		blocks(0, src.Cols-side, rows, side)
	}
	if rows < src.Rows && cols < src.Cols {
		blocks(src.Rows-side, src.Cols-side, side, side)
	}
}

func dot(a, b []float64) float64 {
	if !useAVX2 {
		return dotGo(a, b)
	}
	return dotAVX2(start(a), start(b), len(a))
}

func axpy(y []float64, alpha float64, x []float64) {
	if !useAVX2 {
		axpyGo(y, alpha, x)
		return
	}
	axpyAVX2(start(y), alpha, start(x), len(y))
}

func addGaps(y []float64, from float64, x []float64) {
	if !useAVX2 {
		addGapsGo(y, from, x)
		return
	}
	addGapsAVX2(start(y), from, start(x), len(y))
}

func dotRows(y []float64, alpha float64, a Matrix, x []float64) {
	if !useAVX2 {
		dotRowsGo(y, alpha, a, x)
		return
	}
	dotRowsAVX2(start(y), alpha, start(a.Data), a.Stride, a.Rows, a.Cols, start(x))
}

func axpyRows(y []float64, alpha float64, a Matrix, x []float64) {
	if !useAVX2 {
		axpyRowsGo(y, alpha, a, x)
		return
	}
	axpyRowsAVX2(start(y), alpha, start(a.Data), a.Stride, a.Rows, a.Cols, start(x))
}

func exp(dst, src []float64) {
	if !useAVX2 {
		expGo(dst, src)
		return
	}
	expAVX2(start(dst), start(src), len(src))
}

func decay(d *Decay, x []float64) {
	if !useAVX2 {
		decayGo(d, x)
		return
	}
	root := 0
	if d.Root {
		root = 1
	}
	decayAVX2(start(x), len(x), root, d.Scale, farthest, d.P[0], d.P[1], d.P[2])
}

//go:noescape
func multiplyStripAVX2(c *float64, cStride, rows, cols, depth int,
	a *float64, aDown, aAcross int, b *float64, bDown, bNext int, alpha, beta float64)

//go:noescape
func substituteAVX2(x *float64, xDown int, t *float64, tDown, tAcross, n int)

//go:noescape
func transposeAVX2(dst *float64, dstStride int, src *float64, srcStride, rows, cols int)

//go:noescape
func dotAVX2(a, x *float64, cols int) float64

//go:noescape
func axpyAVX2(y *float64, alpha float64, x *float64, cols int)

//go:noescape
func addGapsAVX2(y *float64, from float64, x *float64, cols int)

//go:noescape
func dotRowsAVX2(y *float64, alpha float64, a *float64, stride, rows, cols int, x *float64)

//go:noescape
func axpyRowsAVX2(y *float64, alpha float64, a *float64, stride, rows, cols int, x *float64)

//go:noescape
func expAVX2(dst, src *float64, n int)

//go:noescape
func decayAVX2(x *float64, n, root int, scale, farthest, p0, p1, p2 float64)
