// Package tree has the forest's decision trees. A [Builder] grows one in batch from
// stored rows, an [Updater] teaches it later rows and deepens it, and a [Descent] has
// many vote at once.
package tree

import (
	"iter"
	"unsafe"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/vote"
)

// A Tree is a set of flat arrays without pointers, which are reused when it is
// rebuilt. It votes in three ways: by leaf; by cell, which is a region of many
// leaves; and by each cell's latest rows.
type Tree struct {
	nodes  []node     // the root first; children follow their parent
	quads  projection // of every node, end to end
	sets   []uint64
	leaves []leaf
	extras []tally
	links  []link

	// Each cell has a weight, a count of rows, and then a sum and a fast average
	// for each of the tree's outputs.
	cells   []float32
	outputs int

	origin float64 // subtracted from numeric targets, so that float32 suffices
	routes *routes // nil unless it has learned late
	kin    *byte   // is shared with its copies until it is rebuilt; not saved
}

type nodeKind uint8

const (
	leafNode       nodeKind = iota // index is the leaf
	axisNode                       // index is the feature
	projectionNode                 // index and size locate the quads
	categoryNode                   // index locates the feature, followed by size words of bits
	maskNode                       // index is the feature, and the threshold's bits are a set of its first categories
)

// A node sends a row right if its value exceeds the threshold.
type node struct {
	threshold    float32
	index        int32
	left         int32 // the right child is next to it
	size         uint8
	depth        uint8
	kind         nodeKind
	missingRight bool
}

// A tally sums the weighted values of one output. Most leaves need only one.
type tally struct {
	output int32
	sum    float32
	next   int32 // in extras, or none
}

type leaf struct {
	tally
	weight float32
	cell   int32
	chain  int32 // the newest link, or none
	rows   int32
	retry  int32 // deepening waits for this many rows
}

// A link refers to a row that a leaf has counted, without keeping it in the store.
type link struct {
	slot, stamp int32
	next        int32
}

const none = -1

// The votes of a tree.
const (
	LeafVote = iota
	CellVote
	LatestVote
	Votes // how many
)

func (t *Tree) projection(n *node) projection { return t.quads[n.index:][:n.size] }

// goesRight is the test at an inner node.
func (t *Tree) goesRight(n *node, x []float32) bool {
	switch n.kind {
	case axisNode:
		v := x[n.index]
		return v > n.threshold || num.Missing(v) && n.missingRight
	case projectionNode:
		return t.projection(n).of(x) > n.threshold
	}
	var mask [1]uint64
	feature, set := t.categories(n, &mask)
	return set.has(x[feature]) != n.missingRight
}

// route returns the node of the leaf that x falls in.
func (t *Tree) route(x []float32) int32 { return t.resume(0, x) }

// resume is route from a node on the way.
func (t *Tree) resume(at int32, x []float32) int32 {
	nodes := t.nodes
	for {
		n := &nodes[at]
		if n.kind == axisNode {
			if v := x[n.index]; !num.Missing(v) {
				at = n.left + num.Bit(v > n.threshold)
				continue
			}
		} else if n.kind == leafNode {
			return at
		}
		at = n.left + num.Bit(t.goesRight(n, x))
	}
}

func (t *Tree) leafAt(at int32) *leaf { return &t.leaves[t.nodes[at].index] }

const cellHeader = 2

func (t *Tree) cellSize() int { return cellHeader + 2*t.outputs }

func (t *Tree) cell(index int32) []float32 {
	return t.cells[int(index)*t.cellSize():][:t.cellSize()]
}

// tallies yields a leaf's sum for each output that it has counted.
func (t *Tree) tallies(l *leaf) iter.Seq[*tally] {
	return func(yield func(*tally) bool) {
		for part := &l.tally; yield(part) && part.next != none; {
			part = &t.extras[part.next]
		}
	}
}

// fetchCell brings a leaf's cell into the cache, and returns junk.
func (t *Tree) fetchCell(at int32) int32 { return int32(t.cells[int(t.leafAt(at).cell)*t.cellSize()]) }

// vote adds to the [Votes] votes of out a leaf's frequencies, or its mean, then
// those of its cell, and of the cell's latest rows.
func (t *Tree) vote(at int32, out vote.Matrix) {
	l := t.leafAt(at)
	own, slow, fast := out.Vote(LeafVote), out.Vote(CellVote)[:t.outputs], out.Vote(LatestVote)[:t.outputs]
	share := 1 / float64(l.weight)
	for part := &l.tally; ; part = &t.extras[part.next] {
		if own[part.output] += share * float64(part.sum); part.next == none {
			break
		}
	}
	own[0] += t.origin
	slow[0] += t.origin
	fast[0] += t.origin
	cell := t.cell(l.cell)
	share = 1 / float64(cell[0])
	sums, latest := cell[cellHeader:][:len(slow)], cell[cellHeader+len(slow):][:len(slow)]
	for i, v := range sums {
		slow[i] += share * float64(v)
		fast[i] += float64(latest[i])
	}
}

// An item is an example as one tree sees it.
type item struct {
	x      []float32
	value  float32 // less the tree's origin
	weight float32
	output int32
	link   int32
}

func (t *Tree) item(e *rows.Example, link int32) item {
	value := num.Clamp(e.Value-t.origin, -largestTarget, largestTarget)
	return item{x: e.X, value: float32(value), weight: e.Weight, output: e.Output, link: link}
}

// count adds it to a leaf, and returns the leaf's sum for its output.
func (t *Tree) count(l *leaf, it *item) float32 {
	if l.rows == 0 {
		l.output = it.output
	}
	l.rows++
	l.weight += it.weight
	if it.link != none {
		t.links[it.link].next, l.chain = l.chain, it.link
	}
	part := &l.tally
	for part.output != it.output {
		if part.next == none {
			part.next = int32(len(t.extras))
			t.extras = append(t.extras, tally{output: it.output, sum: it.weight * it.value, next: none})
			return it.weight * it.value
		}
		part = &t.extras[part.next]
	}
	part.sum += it.weight * it.value
	return part.sum
}

// countInCell adds it to a cell.
func (t *Tree) countInCell(index int32, it *item) {
	if int(it.output) >= t.outputs {
		t.widen(int(it.output) + 1)
	}
	cell := t.cell(index)
	cell[0] += it.weight
	cell[1]++
	cell[cellHeader+it.output] += it.weight * it.value
	rate := num.Clamp(1/cell[1], fastRate, 1)
	latest := cell[cellHeader+t.outputs:]
	for i, v := range latest {
		latest[i] = v*(1-rate) + num.Tiny
	}
	latest[it.output] += rate * it.value
}

// widen makes room in every cell for more outputs.
func (t *Tree) widen(outputs int) {
	old := *t
	t.outputs = outputs
	cells := len(old.cells) / old.cellSize()
	t.cells = num.Widened(t.cells, cells*t.cellSize())
	old.cells = t.cells
	for i := int32(cells) - 1; i >= 0; i-- {
		from, to := old.cell(i), t.cell(i)
		latest := to[cellHeader+outputs:]
		clear(latest[copy(latest, from[cellHeader+old.outputs:]):])
		clear(to[copy(to, from[:cellHeader+old.outputs]) : cellHeader+outputs])
	}
}

// reset empties t, keeping its memory.
func (t *Tree) reset(outputs int, origin float64) {
	if t.routes != nil {
		*t.routes = routes{}
	}
	*t = Tree{
		nodes: append(t.nodes[:0], node{}), quads: t.quads[:0], sets: t.sets[:0], leaves: t.leaves[:0],
		extras: t.extras[:0], links: t.links[:0], cells: t.cells[:0],
		outputs: outputs, origin: origin, routes: t.routes,
	}
}

// Rows returns how many rows a tree that deepens has counted.
func (t *Tree) Rows() int { return len(t.links) }

// Size returns roughly how many bytes the tree holds.
func (t *Tree) Size() int64 {
	return int64(unsafe.Sizeof(*t)) + bytesOf(t.nodes) + bytesOf(t.quads) + bytesOf(t.sets) + bytesOf(t.leaves) +
		bytesOf(t.extras) + bytesOf(t.links) + bytesOf(t.cells)
}

func bytesOf[T any](s []T) int64 {
	var element T
	return int64(len(s)) * int64(unsafe.Sizeof(element))
}

// CopyFrom makes t a copy that can vote but not learn.
func (t *Tree) CopyFrom(from *Tree) {
	if t.reset(from.outputs, from.origin); from.kin == nil {
		from.kin = new(byte)
	}
	t.kin = from.kin
	t.nodes = append(t.nodes[:0], from.nodes...)
	t.quads = append(t.quads, from.quads...)
	t.sets = append(t.sets, from.sets...)
	t.leaves = append(t.leaves, from.leaves...)
	t.extras = append(t.extras, from.extras...)
	t.cells = append(t.cells, from.cells...)
	for i := range t.leaves {
		t.leaves[i].chain = none
	}
}
