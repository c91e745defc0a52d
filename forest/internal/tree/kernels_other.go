//go:build !(amd64 || arm64) || purego

package tree

func (e Ensemble) descend(x []float32, at []int32) { e.descendGo(x, at) }

func (t *Tree) descend(rows [][]float32, at []int32) { t.descendGo(rows, at) }

func gather(dst []float32, items []item, feature int32) extent { return gatherGo(dst, items, feature) }

func (p projection) of(x []float32) float32 { return p.ofGo(x) }

func (p projection) gather(dst []float32, items []item) extent { return p.gatherGo(dst, items) }

func (s *sample) sums(values []float32, low, scale float32) sums { return s.sumsGo(values, low, scale) }

func (h *histogram) score(c *candidate, s *sample, bins int) { h.scoreGo(c, s, bins) }

func (c *candidate) gap() (below, above float32) { return c.gapGo() }
