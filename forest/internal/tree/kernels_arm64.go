//go:build !purego

package tree

import "unsafe"

// Each NEON routine gives the same bits as its twin in plain Go. The assembly checks no
// bounds: rows have every feature, and decoding has checked the trees.

func gather(dst []float32, items []item, feature int32) (e extent) {
	e.low, e.high, e.hasMissing = gatherNEON(unsafe.SliceData(dst[:len(items)]), items, int(feature))
	return e
}

func (p projection) of(x []float32) float32 { return projectRowNEON(p, &x[0]) }

func (p projection) gather(dst []float32, items []item) (e extent) {
	e.low, e.high, e.hasMissing = projectNEON(unsafe.SliceData(dst[:len(items)]), items, p)
	return e
}

func (s *sample) sums(values []float32, low, scale float32) (m sums) {
	n := len(values)
	sumMomentsNEON(&values[0], &s.weights[:n][0], &s.z[:n][0], n, low, scale, &m)
	return m
}

// Descending waits for scattered nodes, which NEON cannot gather. A lane for each edge
// would take four vectors a row to score, where a histogram takes one addition.

func (e Ensemble) descend(x []float32, at []int32)           { e.descendGo(x, at) }
func (t *Tree) descend(rows [][]float32, at []int32)         { t.descendGo(rows, at) }
func (h *histogram) score(c *candidate, s *sample, bins int) { h.scoreGo(c, s, bins) }
func (c *candidate) gap() (below, above float32)             { return c.gapGo() }

//go:noescape
func gatherNEON(dst *float32, items []item, feature int) (low, high float32, hasMissing bool)

//go:noescape
func projectNEON(dst *float32, items []item, p projection) (low, high float32, hasMissing bool)

//go:noescape
func projectRowNEON(p projection, x *float32) float32

//go:noescape
func sumMomentsNEON(values, weights, z *float32, n int, low, scale float32, m *sums)
