//go:build !purego

package tree

import "example.com/accrete/forest/internal/num"

//go:generate go run -C ../../../tools ./trees -family descent -out ../forest/internal/tree/descent_amd64.s
//go:generate go run -C ../../../tools ./trees -family split -out ../forest/internal/tree/split_amd64.s

// Each routine here computes what its twin in plain Go does, up to the rounding of
// sums over rows. The assembly checks no bounds: rows have every feature, and decoding
// has checked the trees.

func (e Ensemble) descend(x []float32, at []int32) {
	if !num.AVX2 {
		e.descendGo(x, at)
		return
	}
	descendTreesAVX2(&e[0], len(e), &x[0], &at[:len(e)][0])
}

func (t *Tree) descend(rows [][]float32, at []int32) {
	if !num.AVX2 {
		t.descendGo(rows, at)
		return
	}
	descendRowsAVX2(t, len(rows), &rows[0], &at[:len(rows)][0])
}

func gather(dst []float32, items []item, feature int32) (e extent) {
	if !num.AVX2 {
		return gatherGo(dst, items, feature)
	}
	e.low, e.high, e.hasMissing = gatherAVX2(&dst[:len(items)][0], &items[0], len(items), int(feature))
	return e
}

func (p projection) of(x []float32) float32 { return p.ofGo(x) }

func (p projection) gather(dst []float32, items []item) (e extent) {
	if !num.AVX2 {
		return p.gatherGo(dst, items)
	}
	e.low, e.high, e.hasMissing = projectAVX2(&dst[:len(items)][0], &items[0], len(items), &p[0], len(p))
	return e
}

func (s *sample) sums(values []float32, low, scale float32) (m sums) {
	if !num.AVX2 {
		return s.sumsGo(values, low, scale)
	}
	m.weight, m.total, m.squared, m.z, m.product = sumMomentsAVX2(
		&values[0], &s.weights[0], &s.z[0], len(values), low, scale)
	return m
}

// score needs no histogram where no value is missing: a vector has a lane for each
// edge, and each row is added to the lanes of the edges on its right. It relies on rows
// either side of every edge up to the top.
func (h *histogram) score(c *candidate, s *sample, bins int) {
	b := c.binning
	top := b.of(c.high)
	if !num.AVX2 || c.hasMissing || b.of(c.low) != 0 || top < 1 {
		h.scoreGo(c, s, bins)
		return
	}
	var left float32
	if s.classes > 2 {
		h.byEdge = num.Widened(h.byEdge, s.classes*maxBins)
		c.cut.gain, c.cut.last, left = sweepClassesAVX2(&c.values[0], &s.weights[0], &s.class[0], len(c.values),
			&h.byEdge[0], &s.totals[0], s.classes, s.unsplit, b.low, b.scale, b.offset, float32(top), s.weight)
	} else {
		c.cut.gain, c.cut.last, left = sweepAVX2(&c.values[0], &s.weights[0], &s.z[0], len(c.values),
			b.low, b.scale, b.offset, float32(top), s.weight)
	}
	c.cut.missingRight = left < h.toss*s.weight
}

func (c *candidate) gap() (below, above float32) {
	if !num.AVX2 {
		return c.gapGo()
	}
	b := c.binning
	return gapAVX2(&c.values[0], len(c.values), b.low, b.scale, b.offset, float32(c.cut.last+1))
}

//go:noescape
func descendTreesAVX2(trees **Tree, n int, x *float32, at *int32)

//go:noescape
func descendRowsAVX2(tree *Tree, n int, rows *[]float32, at *int32)

//go:noescape
func gatherAVX2(dst *float32, items *item, n, feature int) (low, high float32, hasMissing bool)

//go:noescape
func projectAVX2(dst *float32, items *item, n int, quads *quad, size int) (low, high float32, hasMissing bool)

//go:noescape
func sumMomentsAVX2(values, weights, z *float32, n int, low, scale float32,
) (weight, total, squared, target, product float32)

//go:noescape
func sweepAVX2(values, weights, z *float32, n int, low, scale, offset, top, weight float32,
) (gain float32, last int32, left float32)

//go:noescape
func sweepClassesAVX2(values, weights *float32, class *int32, n int, sums, totals *float32, classes int,
	unsplit, low, scale, offset, top, weight float32) (gain float32, last int32, left float32)

//go:noescape
func gapAVX2(values *float32, n int, low, scale, offset, edge float32) (below, above float32)
