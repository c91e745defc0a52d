//go:build !purego

package linalg

import "unsafe"

// Every arm64 processor has NEON. Its routines give the same bits as their twins,
// except that dot adds its terms in another order.

func multiplyStrip(s *strip) { multiplyStripNEON(s) }

func substitute(s *substitution) {
	substituteNEON(&s.x[s.xFirst], s.xDown, &s.t[s.tFirst], s.tDown, s.tAcross, s.n)
}

func dot(a, b []float64) float64 { return dotNEON(unsafe.SliceData(a), unsafe.SliceData(b), len(a)) }

func axpy(y []float64, alpha float64, x []float64) {
	axpyNEON(unsafe.SliceData(y), alpha, unsafe.SliceData(x), len(y))
}

func dotRows(y []float64, alpha float64, a Matrix, x []float64) {
	for i := range y {
		y[i] += alpha * dot(a.Row(i), x)
	}
}

func axpyRows(y []float64, alpha float64, a Matrix, x []float64) {
	for i, v := range x {
		axpy(y, alpha*v, a.Row(i))
	}
}

func transpose(dst, src Matrix)                      { transposeGo(dst, src) }
func exp(dst, src []float64)                         { expGo(dst, src) }
func decay(d *Decay, x []float64)                    { decayGo(d, x) }
func addGaps(y []float64, from float64, x []float64) { addGapsGo(y, from, x) }

//go:noescape
func multiplyStripNEON(s *strip)

//go:noescape
func substituteNEON(x *float64, xDown int, t *float64, tDown, tAcross, n int)

//go:noescape
func dotNEON(x, y *float64, n int) float64

//go:noescape
func axpyNEON(y *float64, alpha float64, x *float64, n int)
