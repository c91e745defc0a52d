package tree

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/vote"
)

// Features 0 and 1 are categories, and the rest numbers.
const randomFeatures = 6

// small returns one of few numbers, so that ties are common.
func small(rng *num.Random) float32 { return float32(rng.IntN(7)-3) / 2 }

func randomNumber(rng *num.Random) int32 { return int32(2 + rng.IntN(randomFeatures-2)) }

func randomProjection(rng *num.Random) projection {
	terms := make([]term, 1+rng.IntN(9))
	for i := range terms {
		low := small(rng)
		terms[i] = term{feature: randomNumber(rng), weight: small(rng) / 3, mean: small(rng), low: low, high: low + 1}
	}
	return projection(nil).pack(terms)
}

func randomRow(rng *num.Random) []float32 {
	x := make([]float32, randomFeatures)
	for j := range x {
		if x[j] = small(rng); j < 2 {
			x[j] = float32(rng.IntN(200 >> (2 * j)))
		}
		if rng.IntN(4) == 0 {
			x[j] = float32(math.NaN())
		}
	}
	return x
}

// randomTree has every kind of node.
func randomTree(rng *num.Random) *Tree {
	t := &Tree{nodes: make([]node, 1), leaves: make([]leaf, 1)}
	for at := 0; at < len(t.nodes) && at < 40; at++ {
		n := node{kind: nodeKind(rng.IntN(5)), threshold: small(rng)}
		n.left, n.missingRight = int32(len(t.nodes)), rng.IntN(2) == 0
		switch n.kind {
		case leafNode:
			continue
		case axisNode:
			n.index = randomNumber(rng)
		case projectionNode:
			p := randomProjection(rng)
			n.index, n.size, t.quads = int32(len(t.quads)), uint8(len(p)), append(t.quads, p...)
		case maskNode:
			n.index, n.threshold = int32(rng.IntN(2)), math.Float32frombits(uint32(rng.Uint64()))
		case categoryNode:
			n.index, n.size = int32(len(t.sets)), uint8(rng.IntN(3))
			t.sets = append(t.sets, uint64(rng.IntN(2)), rng.Uint64(), rng.Uint64())
		}
		t.nodes[at] = n
		t.nodes = append(t.nodes, node{}, node{})
	}
	return t
}

func TestTreesAbreastRouteAsTheyDoAlone(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		rng := num.Random(rapid.Uint64().Draw(t, "seed"))
		g := make(Ensemble, rapid.SampledFrom([]int{0, 1, 7, abreast, abreast + 1}).Draw(t, "trees"))
		x, want := randomRow(&rng), make([]int32, len(g))
		for i := range g {
			g[i] = randomTree(&rng)
			want[i] = g[i].route(x)
		}
		got := make([]int32, len(g))
		if g.Resume(x, got); !slices.Equal(got, want) {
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
		rng := num.Random(rapid.Uint64().Draw(t, "seed"))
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

func TestBlocksOfAnySizeGetTheSameVotes(t *testing.T) {
	t.Parallel()
	m, trees := grown(t)
	var x [][]float32
	for _, at := range m.Recent.Latest(2 * leastBlockRows) {
		x = append(x, m.Example(at).X)
	}
	var d Descent
	var alone, together vote.Block
	alone.Resize(1, Votes, m.Outputs())
	for _, n := range []int{2, leastBlockRows - 1, leastBlockRows, len(x)} {
		together.Resize(n, Votes, m.Outputs())
		d.Alone(trees, x[:n], together)
		for i := range n {
			if d.Alone(trees, x[i:i+1], alone); !slices.Equal(together.At(i).Cells, alone.At(0).Cells) {
				t.Fatalf("row %d of %d gets %v, and %v alone", i, n, together.At(i).Cells, alone.At(0).Cells)
			}
		}
	}
}

// grown returns trees that were built from some noisy rows, and have learned as many more.
func grown(t *testing.T) (*rows.Memory, Ensemble) {
	t.Helper()
	const built = 600
	rng, budget, features := num.Random(1), rows.Full, make([]feature.Feature, randomFeatures)
	features[0].Categorical, features[1].Categorical = true, true
	m := &rows.Memory{
		Store:  &rows.Store{Features: &feature.Set{List: features}},
		Budget: &budget, Random: &rng, Plan: rows.Counts{Recent: 2 * built, Sample: 2 * built},
	}
	add := func() int32 {
		x := randomRow(&rng)
		class := float64(num.Bit(x[2]+x[3] > 0) + num.Bit(x[0] > 100) + num.Bit(rng.IntN(10) == 0))
		m.AddUnlabelled(randomRow(&rng))
		return m.Add(x, nil, class, 1, m.Admit(class, 1).Output)
	}
	for range built {
		add()
	}
	recipe := Recipe{Classes: m.Outputs(), Features: features, Proposal: new(Proposal), Deepens: true}
	recipe.Proposal.Set(new(Record), len(features), func(int) bool { return true })
	trees := Ensemble{new(Tree), new(Tree), new(Tree)}
	var b Builder
	for _, tree := range trees {
		b.Prepare(tree, m, m.Source(&m.Sample), recipe, rng.Fork())
		b.Build()
	}
	u := Updater{Rows: m, Recipe: recipe}
	for range built {
		row, ends := RowAt(m, add()), make([]int32, len(trees))
		trees.Resume(row.X, ends)
		u.AddToEach(trees, ends, &row)
	}
	return m, trees
}

func TestCountedRowsRouteToTheirLeaves(t *testing.T) {
	t.Parallel()
	m, trees := grown(t)
	checked := 0
	for _, tree := range trees {
		for at, n := range tree.nodes {
			if n.kind != leafNode {
				continue
			}
			for link := tree.leaves[n.index].chain; link != none; link = tree.links[link].next {
				if end := tree.route(m.Example(tree.links[link].slot).X); int(end) != at {
					t.Fatalf("a row counted at node %d routes to %d", at, end)
				}
				checked++
			}
		}
	}
	if all := len(trees) * int(m.Count); checked < all/2 {
		t.Errorf("only %d of %d rows were checked", checked, all)
	}
}
