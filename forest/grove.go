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

// A tour is one row's way through several groves. They are descended all together,
// and then vote in the same order.
type tour struct {
	trees grove
	ends  []int32 // by tree
	voted int     // trees so far
	known []int32 // the next descent's ends, if a scout has found them

	fetched int32 // only keeps the compiler from dropping reads
}

func (t *tour) add(groves ...grove) {
	for _, g := range groves {
		t.trees = append(t.trees, g...)
	}
}

// descend routes x through the groves added since the last time.
func (t *tour) descend(x []float32) {
	if t.known != nil {
		t.ends = append(t.ends[:0], t.known...)
	} else {
		t.ends = t.trees.route(x, t.ends)
	}
	t.known, t.voted = nil, 0
	for i, tree := range t.trees { // in a loop this short, the waits for the cells overlap
		t.fetched += tree.fetchCell(t.ends[i])
	}
	t.disband()
}

func (t *tour) disband() {
	clear(t.trees) // so that a pooled poll keeps no tree alive
	t.trees = t.trees[:0]
}

// vote writes the mean votes of the next grove to the cohortVotes rows of out, and
// returns the node at which the row ended in each of its trees.
func (t *tour) vote(g grove, out ballot) []int32 {
	ends := t.ends[t.voted:][:len(g)]
	t.voted += len(g)
	clear(out.cells)
	for i, tree := range g {
		tree.vote(ends[i], out)
	}
	scale(out.cells, 1/float64(max(len(g), 1)))
	return ends
}

// alone has a single grove vote on x.
func (t *tour) alone(g grove, x []float32, out ballot) {
	t.add(g)
	t.descend(x)
	t.vote(g, out)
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
func (g grove) copyOf(from grove, w *workshop) grove {
	g = widened(g, len(from))[:len(from)]
	const bytesPerVisit = 4096
	w.copying = copying{from, g}
	w.crew.run(&w.copying, len(g), int(from.size()/bytesPerVisit))
	w.copying = copying{}
	return g
}

// copying is the job of copyOf. Each tree is a part.
type copying struct{ from, to grove }

func (job *copying) do(_ *hand, part int) {
	if job.to[part] == nil {
		job.to[part] = new(tree)
	}
	t, c := job.from[part], job.to[part]
	*c = tree{
		nodes: append(c.nodes[:0], t.nodes...), quads: append(c.quads[:0], t.quads...), sets: append(c.sets[:0], t.sets...),
		leaves: append(c.leaves[:0], t.leaves...), extras: append(c.extras[:0], t.extras...), cells: append(c.cells[:0], t.cells...),
		outputs: t.outputs, origin: t.origin,
	}
	for j := range c.leaves {
		c.leaves[j].chain = none
	}
}

func (g grove) size() int64 {
	var size int64
	for _, t := range g {
		size += t.size()
	}
	return size
}
