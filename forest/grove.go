package forest

import "math"

// A grove is some trees that vote together, oldest first.
type grove []*tree

// The three votes of a grove.
const (
	leafVote = iota
	cellVote
	fastVote
	cohortVotes
)

func (g grove) newest(n int) grove { return g[len(g)-min(n, len(g)):] }

// abreast is how many trees are descended together.
const abreast = 32

// route returns the node at which x ends in each tree, in the memory of ends.
//
// The trees are too big for the cache, so most of the time goes in waiting for
// nodes. Taking one step in every tree before the next lets those waits overlap.
func (g grove) route(x []float32, ends []int32) []int32 {
	ends = zeroed(ends, len(g))
	for from := 0; from < len(g) && len(x) > 0; from += abreast {
		g[from:min(from+abreast, len(g))].descend(x, ends[from:])
	}
	return ends
}

func (g grove) descend(x []float32, at []int32) {
	var (
		order    [abreast]uint8
		nodes    [abreast]node
		awkward  [abreast]uint8
		descents = order[:len(g)]
	)
	for i := range descents {
		descents[i] = uint8(i)
	}
	for len(descents) > 0 {
		for _, i := range descents {
			nodes[i%abreast] = g[i].nodes[at[i]]
		}
		// Sorting the nodes by kind without branching spares a misprediction on each.
		inner, others := 0, 0
		for _, i := range descents {
			n := &nodes[i%abreast]
			plain := bit(n.kind == axisNode)
			v := x[n.index*plain]
			plain &= bit(!missing(v))
			at[i] += plain * (n.left + bit(v > n.threshold) - at[i])
			order[inner%abreast], awkward[others%abreast] = i, i
			inner += int(bit(n.kind != leafNode))
			others += int(bit(n.kind != leafNode) - plain)
		}
		descents = order[:inner]
		for _, i := range awkward[:others] {
			n := &nodes[i%abreast]
			at[i] = n.left + bit(g[i].goesRight(n, x))
		}
	}
}

// vote writes the trees' mean votes to the cohortVotes rows of out. It returns what
// route does.
func (g grove) vote(x []float32, out ballot, ends []int32) []int32 {
	clear(out.cells)
	leaves, cells, fast := out.row(leafVote), out.row(cellVote), out.row(fastVote)
	ends = g.route(x, ends)
	for i, t := range g {
		t.voteLeaf(t.leafAt(ends[i]), leaves)
	}
	for i, t := range g {
		t.voteCell(t.leafAt(ends[i]), cells, fast)
	}
	scale(out.cells, 1/float64(max(len(g), 1)))
	return ends
}

// disagreement returns the standard deviation of the leaves' votes on a number.
func (g grove) disagreement(ends []int32, mean float64) float64 {
	squared := 0.0
	for i, t := range g {
		l := t.leafAt(ends[i])
		d := t.origin + float64(l.sum/l.weight) - mean
		squared += d * d
	}
	return math.Sqrt(squared / float64(len(g)))
}

// copyOf returns a copy of from that can vote but not learn, in the memory of g.
func (g grove) copyOf(from grove) grove {
	g = widened(g, len(from))[:len(from)]
	for i, t := range from {
		if g[i] == nil {
			g[i] = new(tree)
		}
		c := g[i]
		*c = tree{
			nodes: append(c.nodes[:0], t.nodes...), terms: append(c.terms[:0], t.terms...), sets: append(c.sets[:0], t.sets...),
			leaves: append(c.leaves[:0], t.leaves...), extras: append(c.extras[:0], t.extras...), cells: append(c.cells[:0], t.cells...),
			outputs: t.outputs, origin: t.origin,
		}
		for j := range c.leaves {
			c.leaves[j].chain = none
		}
	}
	return g
}

func (g grove) size() int64 {
	var size int64
	for _, t := range g {
		size += t.size()
	}
	return size
}
