package histtree

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete/internal/codec"
)

// A value is stored as one of 256 fine bins. Each tree shifts those by an offset of its
// own and takes four at a time, so a node's test is one word of bits, while the trees
// together cut at every fine edge.
const (
	Bins        = 64
	Fineness    = 4
	missingBin  = Bins - 1
	fineMissing = missingBin * Fineness
	fineEdges   = fineMissing - Fineness
)

const sortedValues = 4096 // enough to place a few hundred quantiles

// Coarse returns the bin in which a tree with this offset puts a fine one.
func Coarse(fine, offset uint8) uint8 { return (fine + offset) / Fineness }

// A Binning maps one column's values to fine bins.
type Binning struct {
	edges      []float32 // of a number: a value's bin counts those below it
	categories []uint8   // or by category
}

// Categorical reports whether the values are the indices of categories.
func (b *Binning) Categorical() bool { return len(b.categories) > 0 }

// Of returns the fine bin of a value, which may be NaN.
func (b *Binning) Of(v float32) uint8 {
	switch {
	case missing(v):
		return fineMissing
	case b.Categorical():
		if int(v) >= len(b.categories) {
			return fineMissing
		}
		return b.categories[int(v)]
	}
	// A binary search without branches, which could not be predicted.
	at := 0
	for n := len(b.edges); n > 0; n /= 2 {
		at += (n - n/2) & -bit(b.edges[at+n/2] < v)
	}
	if len(b.edges) < missingBin {
		at *= Fineness // so that every tree can part every two values
	}
	return uint8(at)
}

// OfAll writes the fine bin of each value to cells.
func (b *Binning) OfAll(cells []uint8, values []float32) {
	// Several searches go abreast, as each step of one waits for the last.
	for edges := b.edges; len(edges) >= missingBin && len(values) >= 4; cells, values = cells[4:], values[4:] {
		p, q, r, s := 0, 0, 0, 0
		for n := len(edges); n > 0; n /= 2 {
			step := func(at int, v float32) int { return at + (n-n/2)&-bit(edges[at+n/2] < v) }
			p, q, r, s = step(p, values[0]), step(q, values[1]), step(r, values[2]), step(s, values[3])
		}
		for i, at := range [...]int{p, q, r, s} {
			cells[i] = uint8(at + fineMissing*bit(missing(values[i])))
		}
	}
	for i, v := range values {
		cells[i] = b.Of(v)
	}
}

// used returns how many coarse bins can hold a value.
func (b *Binning) used() int {
	if b.Categorical() {
		return min(len(b.categories), missingBin)
	}
	return min(len(b.edges)+1, missingBin)
}

// BinNumbers puts edges between the quantiles of some values.
func BinNumbers(values []float32) (b Binning) {
	var sorted []float32
	for i := 0; i < len(values); i += 1 + len(values)/sortedValues {
		if !missing(values[i]) {
			sorted = append(sorted, values[i])
		}
	}
	slices.Sort(sorted)
	distinct := len(slices.Compact(slices.Clone(sorted)))
	for i, last := 1, 0; i < len(sorted) && len(b.edges) < fineEdges; i++ {
		due := distinct <= fineEdges || (i-last)*(fineEdges-len(b.edges)) >= len(sorted)-last
		if below, above := sorted[i-1], sorted[i]; below < above && due {
			b.edges, last = append(b.edges, min(below+(above-below)/2, math.Nextafter32(above, below))), i
		}
	}
	return b
}

// BinCategories gives the commonest categories a bin each. The rest count as missing.
func BinCategories(counts []float64) Binning {
	b, order := Binning{categories: slices.Repeat([]uint8{fineMissing}, len(counts))}, make([]int, len(counts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(counts[j], counts[i]) })
	for rank, category := range order[:min(len(order), missingBin)] {
		if counts[category] > 0 {
			b.categories[category] = uint8(rank * Fineness)
		}
	}
	return b
}

// Spread writes the bin of a value for each offset, as [Ensemble.Descend] reads them.
func (b *Binning) Spread(cells []uint8, v float32) {
	fine := b.Of(v)
	for offset := range uint8(Fineness) {
		cells[offset] = Coarse(fine, offset)
	}
}

// Size returns the bytes that b refers to.
func (b *Binning) Size() int { return 4*len(b.edges) + len(b.categories) }

// Code writes or reads b.
func (b *Binning) Code(c *codec.Coder) {
	c.Float32s(&b.edges)
	categories := string(b.categories)
	if c.String(&categories); c.Decoded() {
		b.categories = []uint8(categories)
	}
	c.Check(len(b.edges) <= fineEdges, "bins")
}

func missing(v float32) bool { return v != v }

// bit compiles to no branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
