package forest

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"pgregory.net/rapid"
)

// tools/descent repeats these numbers.
func TestAssemblyKnowsTheLayout(t *testing.T) {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		t.Skip("the assembly is for amd64")
	}
	var (
		tr tree
		n  node
		tm term
	)
	got := [][]uintptr{
		{abreast, unsafe.Sizeof(n), unsafe.Sizeof(leaf{}), uintptr(leafNode), uintptr(axisNode), uintptr(projectionNode)},
		{unsafe.Offsetof(tr.nodes), unsafe.Offsetof(tr.terms), unsafe.Offsetof(tr.sets), unsafe.Offsetof(tr.leaves)},
		{unsafe.Offsetof(n.threshold), unsafe.Offsetof(n.index), unsafe.Offsetof(n.left), unsafe.Offsetof(n.size), unsafe.Offsetof(n.kind), unsafe.Offsetof(n.missingRight)},
		{unsafe.Offsetof(tm.feature), unsafe.Offsetof(tm.weight), unsafe.Offsetof(tm.mean), unsafe.Offsetof(tm.low), unsafe.Offsetof(tm.high), unsafe.Sizeof(tm)},
	}
	want := [][]uintptr{{128, 16, 32, 0, 1, 2}, {0, 24, 48, 72}, {0, 4, 8, 12, 14, 15}, {0, 4, 8, 12, 16, 20}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the layout is %v, and the assembly expects %v", got, want)
	}
}

// Features 0 and 1 are categories, and the rest numbers.
const randomFeatures = 6

// randomTree has every kind of node, with few distinct numbers so that ties are common.
func randomTree(rng *random) *tree {
	small := func() float32 { return float32(rng.below(7)-3) / 2 }
	number := func() int32 { return int32(2 + rng.below(randomFeatures-2)) }
	t := &tree{nodes: make([]node, 1), leaves: make([]leaf, 1)}
	for at := 0; at < len(t.nodes) && at < 40; at++ {
		n := node{kind: nodeKind(rng.below(4)), threshold: small(), left: int32(len(t.nodes)), missingRight: rng.below(2) == 0}
		switch n.kind {
		case leafNode:
			continue
		case axisNode:
			n.index = number()
		case projectionNode:
			n.index, n.size = int32(len(t.terms)), uint8(1+rng.below(9))
			for range n.size {
				low := small()
				t.terms = append(t.terms, term{feature: number(), weight: small() / 3, mean: small(), low: low, high: low + 1})
			}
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
		x, want := make([]float32, randomFeatures), make([]int32, len(g))
		for j := range x {
			if x[j] = float32(rng.below(7)-3) / 2; j < 2 {
				x[j] = float32(rng.below(200))
			}
			if rng.below(4) == 0 {
				x[j] = float32(math.NaN())
			}
		}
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
