package forest

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Features 0 and 1 are categories, and the rest numbers.
const randomFeatures = 6

// small returns one of few numbers, so that ties are common.
func small(rng *random) float32 { return float32(rng.below(7)-3) / 2 }

func randomNumber(rng *random) int32 { return int32(2 + rng.below(randomFeatures-2)) }

func randomProjection(rng *random) projection {
	terms := make([]term, 1+rng.below(9))
	for i := range terms {
		low := small(rng)
		terms[i] = term{feature: randomNumber(rng), weight: small(rng) / 3, mean: small(rng), low: low, high: low + 1}
	}
	return projection(nil).pack(terms)
}

func randomRow(rng *random) []float32 {
	x := make([]float32, randomFeatures)
	for j := range x {
		if x[j] = small(rng); j < 2 {
			x[j] = float32(rng.below(200))
		}
		if rng.below(4) == 0 {
			x[j] = float32(math.NaN())
		}
	}
	return x
}

// randomTree has every kind of node.
func randomTree(rng *random) *tree {
	t := &tree{nodes: make([]node, 1), leaves: make([]leaf, 1)}
	for at := 0; at < len(t.nodes) && at < 40; at++ {
		n := node{kind: nodeKind(rng.below(4)), threshold: small(rng), left: int32(len(t.nodes)), missingRight: rng.below(2) == 0}
		switch n.kind {
		case leafNode:
			continue
		case axisNode:
			n.index = randomNumber(rng)
		case projectionNode:
			p := randomProjection(rng)
			n.index, n.size, t.quads = int32(len(t.quads)), uint8(len(p)), append(t.quads, p...)
		case categoryNode:
			n.index, n.size = int32(len(t.sets)), uint8(rng.below(3))
			t.sets = append(t.sets, uint64(rng.below(2)), rng.next(), rng.next())
		}
		t.nodes[at] = n
		t.nodes = append(t.nodes, node{}, node{})
	}
	return t
}

func TestTreesAbreastRouteAsTheyDoAlone(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		rng := random(rapid.Uint64().Draw(t, "seed"))
		g := make(grove, rapid.SampledFrom([]int{0, 1, 7, abreast, abreast + 1}).Draw(t, "trees"))
		x, want := randomRow(&rng), make([]int32, len(g))
		for i := range g {
			g[i] = randomTree(&rng)
			want[i] = g[i].route(x)
		}
		if got := g.route(x, nil); !slices.Equal(got, want) {
			t.Fatalf("the row ends at %v, want %v", got, want)
		}
		portable := make([]int32, min(len(g), abreast))
		if g[:len(portable)].descendGo(x, portable); !slices.Equal(portable, want[:len(portable)]) {
			t.Fatalf("in plain Go the row ends at %v, want %v", portable, want)
		}
	})
}

func TestRowsAbreastRouteAsTheyDoAlone(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		rng := random(rapid.Uint64().Draw(t, "seed"))
		rows := make([][]float32, rapid.SampledFrom([]int{0, 1, 7, abreast, abreast + 1}).Draw(t, "rows"))
		tree, got, want := randomTree(&rng), make([]int32, len(rows)), make([]int32, len(rows))
		for i := range rows {
			rows[i] = randomRow(&rng)
			want[i] = tree.route(rows[i])
		}
		if tree.resumeAll(rows, got); !slices.Equal(got, want) {
			t.Fatalf("the rows end at %v, want %v", got, want)
		}
	})
}
