package tree

import (
	"math"

	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
)

// A Recipe says how to split. A build reads it while learning goes on, so nothing
// that it refers to may change.
type Recipe struct {
	Classes  int // or 0 for a numeric target
	Oblique  Obliqueness
	Features []feature.Feature
	Grids    []feature.Grid
	Proposal *Proposal
	Deepens  bool // the tree is to go on growing, and so keeps links to its rows
	Slack    int  // rows that a node needs to be split, besides the least
}

// leastRows returns how many a node needs to be split.
func (r *Recipe) leastRows() int {
	if r.Classes == 0 {
		return leastNumericRows + r.Slack
	}
	return 2 + r.Slack
}

// A grower grows trees, or parts of them. It holds only scratch memory between uses.
type grower struct {
	Recipe
	tree   *Tree
	rng    *num.Random
	record *Record // of what won, or nil
	guide  *Tree   // whose splits to copy rather than choose, or nil

	cellRows  int     // a node with no more rows than this starts a cell
	cellOf    []int32 // by position in the source
	links     []link  // likewise
	deepening bool
	spareLeaf int32 // one that deepening has freed, or none

	sample            sample
	candidates        [2]candidate
	lead              int32 // which is the best so far
	histogram         histogram
	categories        categoryMeans
	tried             []uint32 // by feature: the last visit that drew it
	visit             uint32
	shuffled          []item
	rights, misplaced []int32
	sideValues        [partitionBlock]float32
	recording         bool

	unlabelled       []item // the node's
	unlabelledValues []float32
}

func (b *grower) best() *candidate { return &b.candidates[b.lead&1] }

func (b *grower) next() *candidate { return &b.candidates[^b.lead&1] }

// A branch is a node to be grown, with its rows.
type branch struct {
	node              int32
	items, unlabelled []item
	cell              int32  // none above the cells
	parent            []item // its parent's rows
	guide             int32  // the matching node of the guide
}

// build grows an empty tree from items, which come oldest first, each with its
// position as its link, and from any unlabelled rows. A tree that is to deepen needs
// the items' links.
func (b *grower) build(items, unlabelled []item, links []link) {
	b.cellRows, b.links, b.deepening = cellRows(len(items)), links, false
	b.cellOf, b.spareLeaf = num.Sized(b.cellOf, len(items)), none
	b.shuffled = append(b.shuffled[:0], items...)
	b.grow(&branch{items: b.shuffled, unlabelled: unlabelled, cell: none})
	for i := range items {
		b.tree.countInCell(b.cellOf[i], &items[i])
	}
}

func cellRows(treeRows int) int {
	return max(leastCellRows, int(cellRowsPerRoot*math.Sqrt(float64(treeRows))))
}

// grow makes a branch's subtree, reordering its rows.
func (b *grower) grow(br *branch) {
	if br.cell == none && len(br.items) <= b.cellRows {
		br.cell = b.startCell(br.items, br.parent)
	}
	if b.split(br) {
		return
	}
	if br.cell == none {
		br.cell = b.startCell(br.items, nil)
	}
	b.makeLeaf(br.node, br.items, br.cell)
}

// split divides a branch and grows both sides, and reports whether it could.
func (b *grower) split(br *branch) bool {
	t := b.tree
	depth := t.nodes[br.node].depth
	var n node
	var middle int
	switch {
	case depth >= maxDepth:
	case b.guide != nil:
		n, middle = b.follow(br.guide, br.items)
	case len(br.items) < b.leastRows():
	case len(br.items) == 2 && len(br.unlabelled) == 0 && b.splitPair(&n, br.items):
		middle = 1
	case b.chooseSplit(br.items, br.unlabelled):
		n = b.commit(b.best())
		middle = b.partition(t, &n, br.items, b.best().values)
	}
	if n.kind == leafNode {
		return false
	}
	guide, unlabelled := n.left, 0
	if len(br.unlabelled) > 0 {
		unlabelled = b.partition(t, &n, br.unlabelled, nil)
	}
	n.depth, n.left = depth, int32(len(t.nodes))
	t.nodes[br.node] = n
	t.nodes = append(t.nodes, node{depth: depth + 1}, node{depth: depth + 1})
	b.grow(&branch{n.left, br.items[:middle], br.unlabelled[:unlabelled], br.cell, br.items, guide})
	b.grow(&branch{n.left + 1, br.items[middle:], br.unlabelled[unlabelled:], br.cell, br.items, guide + 1})
	return true
}

// startCell adds a cell for items. One too small to trust starts with a sample
// of its parent's rows.
func (b *grower) startCell(items, parent []item) int32 {
	t := b.tree
	cell := int32(len(t.cells) / t.cellSize())
	t.cells = num.Widened(t.cells, len(t.cells)+t.cellSize())
	for i := range items {
		b.cellOf[items[i].link] = cell
	}
	if smallCellShare*len(items) < b.cellRows {
		for i := 0; i < len(parent); i += 1 + len(parent)/b.cellRows {
			t.countInCell(cell, &parent[i])
		}
	}
	return cell
}

func (b *grower) makeLeaf(at int32, items []item, cell int32) {
	t := b.tree
	index := b.spareLeaf
	if b.spareLeaf = none; index == none {
		index, t.leaves = int32(len(t.leaves)), append(t.leaves, leaf{})
	}
	t.nodes[at].kind, t.nodes[at].index = leafNode, index
	l := &t.leaves[index]
	*l = leaf{tally: tally{next: none}, cell: cell, chain: none}
	for i := range items {
		it := &items[i]
		switch {
		case b.deepening:
		case len(b.links) > 0: // side by side, a leaf's links are quick to read back
			it.link, t.links = int32(len(t.links)), append(t.links, b.links[it.link])
		default:
			it.link = none
		}
		t.count(l, it)
	}
}

// deepen splits a leaf by the given rows, and reports whether it could.
func (b *grower) deepen(at int32, items []item) bool {
	b.spareLeaf, b.cellRows, b.deepening = b.tree.nodes[at].index, cellRows(len(b.tree.links)), true
	return b.split(&branch{node: at, items: items, cell: b.tree.leafAt(at).cell})
}
