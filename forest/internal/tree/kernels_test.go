package tree

import (
	"cmp"
	"slices"
	"testing"
	"unsafe"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/modeltest"
)

// tools/trees repeats these numbers.
func TestAssemblyKnowsTheLayout(t *testing.T) {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		t.Skip("the assembly is for amd64")
	}
	var (
		tr Tree
		n  node
		q  quad
		it item
	)
	got := [][]uintptr{
		{abreast, maxBins, unsafe.Sizeof(n)},
		{uintptr(leafNode), uintptr(axisNode), uintptr(projectionNode), uintptr(maskNode)},
		{unsafe.Offsetof(tr.nodes), unsafe.Offsetof(tr.quads), unsafe.Offsetof(tr.sets)},
		{unsafe.Offsetof(n.threshold), unsafe.Offsetof(n.index), unsafe.Offsetof(n.left)},
		{unsafe.Offsetof(n.size), unsafe.Offsetof(n.kind), unsafe.Offsetof(n.missingRight)},
		{unsafe.Offsetof(q.features), unsafe.Offsetof(q.weights), unsafe.Offsetof(q.means)},
		{unsafe.Offsetof(q.lows), unsafe.Offsetof(q.highs), unsafe.Sizeof(q)},
		{unsafe.Offsetof(it.x), unsafe.Sizeof(it)},
	}
	want := [][]uintptr{
		{128, 16, 16}, {0, 1, 2, 4}, {0, 24, 48}, {0, 4, 8}, {12, 14, 15}, {0, 16, 32}, {48, 64, 80}, {0, 40},
	}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the layout is %v, and the assembly expects %v", got, want)
	}
}

// awkwardSizes lie either side of whole vectors.
var awkwardSizes = []int{2, 3, 7, 8, 9, 15, 16, 17, 33, 127, 128}

func randomItems(rng *num.Random, rows, classes int) []item {
	items := make([]item, rows)
	for i := range items {
		x := append(randomRow(rng), float32(rng.Float64())) // the last is never missing
		items[i] = item{x: x, value: 1, weight: 0.5 + float32(rng.Float64()), output: int32(i % max(classes, 1))}
		if classes == 0 {
			items[i].value = float32(rng.Float64())
		}
	}
	return items
}

func sameValues(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(a, b float32) bool { return cmp.Compare(a, b) == 0 })
}

func TestGatheringMatchesItsTwin(t *testing.T) {
	rng := num.Random(1)
	for _, rows := range slices.Repeat(awkwardSizes, 20) {
		items, got, want := randomItems(&rng, rows, 2), make([]float32, rows), make([]float32, rows)
		feature, p := int32(rng.IntN(randomFeatures+1)), randomProjection(&rng)
		if a, b := gather(got, items, feature), gatherGo(want, items, feature); a != b || !sameValues(got, want) {
			t.Fatalf("a column is %v within %v, want %v within %v", got, a, want, b)
		}
		if a, b := p.gather(got, items), p.gatherGo(want, items); a != b || !sameValues(got, want) {
			t.Fatalf("a projection is %v within %v, want %v within %v", got, a, want, b)
		}
	}
}

func TestScoringMatchesItsTwin(t *testing.T) {
	rng, h := num.Random(1), new(histogram)
	for trial, rows := range slices.Repeat(awkwardSizes, 60) {
		var s sample
		var c candidate
		classes := []int{0, 2, 3, 40}[trial%4]
		if !s.take(randomItems(&rng, rows, classes), classes, &rng) {
			continue
		}
		if s.read(&c, int32(2+rng.IntN(randomFeatures-1))); c.low >= c.high {
			continue
		}
		got, want := s.sums(c.values, c.low, 1/(c.high-c.low)), s.sumsGo(c.values, c.low, 1/(c.high-c.low))
		for _, miss := range []float32{
			got.weight - want.weight, got.total - want.total, got.squared - want.squared,
			got.z - want.z, got.product - want.product,
		} {
			modeltest.Near(t, "a sum's error", float64(miss), 0, 1e-4)
		}

		bins := 2 + rng.IntN(maxBins-1)
		c.binning, h.toss = randomBinning(c.low, c.high, bins, &rng), float32(rng.Float64())
		twin := c
		h.score(&c, &s, bins)
		h.scoreGo(&twin, &s, bins)
		modeltest.Near(t, "gain", float64(c.cut.gain), float64(twin.cut.gain), 1e-4)
		if c.cut.last == twin.cut.last && c.cut.missingRight != twin.cut.missingRight {
			t.Fatalf("the cut is %+v, want %+v", c.cut, twin.cut)
		}
		below, above := c.gap()
		if low, high := c.gapGo(); below != low || above != high || below < c.low || !c.hasMissing && above > c.high {
			t.Fatalf("the gap in %v is %v to %v, want %v to %v", c.extent, below, above, low, high)
		}
	}
}
