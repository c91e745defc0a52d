//go:build !purego

package tree

import (
	"math"
	"slices"
	"testing"

	"example.com/accrete/forest/internal/num"
)

var (
	signallingNaN = math.Float32frombits(0x7f80_0bad)
	oddities      = []float32{
		float32(math.NaN()), signallingNaN, infinity, -infinity, 0, math.Float32frombits(1 << 31), 1e-45, num.Largest,
	}
)

// roughValues need all their bits, so that any other rounding shows. A share of them are odd.
func roughValues(rng *num.Random, n int, share float64, odd []float32) []float32 {
	values := make([]float32, n)
	for i := range values {
		if values[i] = float32(4*rng.Float64() - 2); rng.Float64() < share {
			values[i] = odd[rng.IntN(len(odd))]
		}
	}
	return values
}

func roughProjection(rng *num.Random) projection {
	terms := make([]term, rng.IntN(14))
	for i := range terms {
		v := roughValues(rng, 4, 0.1, []float32{0})
		terms[i] = term{int32(rng.IntN(randomFeatures)), v[0], v[1], min(v[2], v[3]), max(v[2], v[3])}
	}
	return projection(nil).pack(terms)
}

// wantSameBits takes any NaN for any other.
func wantSameBits(t *testing.T, what string, got, want []float32) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float32) bool {
		return math.Float32bits(a) == math.Float32bits(b) || num.Missing(a) && num.Missing(b)
	}) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// eachSize tries every tail, with no odd values, some, and nothing else.
func eachSize(try func(rows int, share float64)) {
	for _, rows := range slices.Repeat(append([]int{0, 1, 4, 5, 6}, awkwardSizes...), 8) {
		for _, share := range []float64{0, 0.05, 0.3, 1} {
			try(rows, share)
		}
	}
}

func TestNEONGatheringMatchesItsTwin(t *testing.T) {
	rng := num.Random(1)
	eachSize(func(rows int, share float64) {
		items := make([]item, rows)
		for i := range items {
			items[i].x = roughValues(&rng, randomFeatures, share, oddities)
		}
		// The result holds the extent, and the memory either side of the values.
		result := func(gather func(dst []float32) extent) []float32 {
			memory := slices.Repeat([]float32{99}, rows+8)
			e := gather(memory[4:][:rows])
			return append(memory, e.low, e.high, float32(num.Bit(e.hasMissing)))
		}
		feature, p := int32(rng.IntN(randomFeatures)), roughProjection(&rng)
		wantSameBits(t, "a column",
			result(func(dst []float32) extent { return gather(dst, items, feature) }),
			result(func(dst []float32) extent { return gatherGo(dst, items, feature) }))
		wantSameBits(t, "a projection",
			result(func(dst []float32) extent { return p.gather(dst, items) }),
			result(func(dst []float32) extent { return p.gatherGo(dst, items) }))
		for _, it := range items {
			wantSameBits(t, "a row's projection", []float32{p.of(it.x)}, []float32{p.ofGo(it.x)})
		}
	})
}

// On arm64 the compiler fuses the twin's multiplications and additions, as the assembly does.
func TestNEONSumsMatchTheirTwin(t *testing.T) {
	rng := num.Random(1)
	list := func(m sums) []float32 { return []float32{m.weight, m.total, m.squared, m.z, m.product} }
	eachSize(func(rows int, share float64) {
		if rows == 0 {
			return
		}
		// Rows past the end would change the sums.
		s := sample{weights: roughValues(&rng, rows+4, 0, nil), z: roughValues(&rng, rows+4, 0, nil)}
		for i := range s.weights {
			s.weights[i] += 2
		}
		for _, odd := range [][]float32{oddities[:2], oddities} {
			values, low, scale := roughValues(&rng, rows+4, share, odd)[:rows], small(&rng), float32(rng.Float64())
			wantSameBits(t, "sums", list(s.sums(values, low, scale)), list(s.sumsGo(values, low, scale)))
		}
	})
}
