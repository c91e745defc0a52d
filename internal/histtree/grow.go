package histtree

import "slices"

// The shape of a tree.
const mostLeaves, mostDepth, leastLeafRows = 31, 10, 5

// A Grower grows one tree at a time, always splitting the leaf that gains most.
type Grower struct {
	Offset    uint8   // of the tree's bins, below Fineness
	Totals    []Total // by row; only those drawn are read
	L2        float64 // added to each side's curvature, in the units of a total
	Smoothing float64 // likewise, to each category's when they are ordered

	// The rows that choose the splits, and the others. Each leaf has a stretch of both.
	Drawn, Others []int32

	Leaves []Leaf // of the latest tree

	chosen     []int // the tree's columns
	binnings   []*Binning
	cells      [][]uint8
	spare      []int32
	histograms []histogram // by leaf, then column
}

// A Leaf is a node's index, with the rows that end there.
type Leaf struct {
	Node          int32
	Drawn, Others []int32

	depth      int
	sum        Total
	histograms []histogram
	column     int // of the best cut, among those chosen
	cut        cut
}

// Offer lets the next tree split on a column, whose fine bins are given by row.
func (g *Grower) Offer(column int, b *Binning, cells []uint8) {
	g.chosen, g.binnings, g.cells = append(g.chosen, column), append(g.binnings, b), append(g.cells, cells)
}

// Offered returns how many columns the next tree has.
func (g *Grower) Offered() int { return len(g.chosen) }

// Grow appends a tree to m, and leaves its rows in g.Leaves.
func (g *Grower) Grow(m *Ensemble) {
	width := len(g.chosen)
	g.histograms = slices.Grow(g.histograms[:0], mostLeaves*width)[:mostLeaves*width]
	root := Leaf{Node: int32(len(m.nodes)), Drawn: g.Drawn, Others: g.Others, histograms: g.histograms[:width]}
	for _, row := range g.Drawn {
		root.sum += g.Totals[row]
	}
	m.nodes = append(m.nodes, node{left: root.Node})
	fill(root.histograms, g.cells, g.Offset, root.Drawn, g.Totals)
	g.search(&root)
	g.Leaves = append(g.Leaves[:0], root)
	depth := 0
	for len(g.Leaves) < mostLeaves {
		best := 0
		for i := range g.Leaves {
			if g.Leaves[i].cut.gain > g.Leaves[best].cut.gain {
				best = i
			}
		}
		if g.Leaves[best].cut.gain <= 0 {
			break
		}
		g.split(m, best, len(g.Leaves)+1 == mostLeaves)
		depth = max(depth, g.Leaves[best].depth)
	}
	m.trees = append(m.trees, tree{root: root.Node, depth: int32(depth)})
	g.chosen, g.binnings, g.cells = g.chosen[:0], g.binnings[:0], g.cells[:0]
}

// search finds a leaf's best cut.
func (g *Grower) search(l *Leaf) {
	if l.cut = (cut{}); l.depth >= mostDepth || l.sum.count() < 2*leastLeafRows {
		return
	}
	unsplit := l.sum.score(g.L2)
	for j, binning := range g.binnings {
		var c cut
		if binning.Categorical() {
			c = l.histograms[j].cutCategories(binning.used(), l.sum, g.L2, g.Smoothing)
		} else {
			c = l.histograms[j].cutNumber(binning.used(), l.sum, g.L2)
		}
		c.gain -= unsplit
		if c.gain > l.cut.gain {
			l.cut, l.column = c, j
		}
	}
}

// split replaces a leaf by its two sides.
func (g *Grower) split(m *Ensemble, index int, last bool) {
	parent, first := g.Leaves[index], int32(len(m.nodes))
	cells := g.cells[parent.column]
	m.nodes[parent.Node] = node{
		right: parent.cut.right, left: first, cell: int32(g.chosen[parent.column]*Fineness + int(g.Offset)),
	}
	m.nodes = append(m.nodes, node{left: first}, node{left: first + 1})
	drawn := g.partition(parent.Drawn, cells, parent.cut.right)
	others := g.partition(parent.Others, cells, parent.cut.right)
	small := Leaf{Node: first, Drawn: parent.Drawn[:drawn], Others: parent.Others[:others]}
	large := Leaf{Node: first + 1, Drawn: parent.Drawn[drawn:], Others: parent.Others[others:]}
	small.sum, large.sum = parent.cut.left, parent.sum-parent.cut.left
	if len(small.Drawn) > len(large.Drawn) {
		small, large = large, small
	}
	small.depth, large.depth = parent.depth+1, parent.depth+1
	if width := len(g.chosen); !last && large.depth < mostDepth && large.sum.count() >= 2*leastLeafRows {
		small.histograms, large.histograms = g.histograms[len(g.Leaves)*width:][:width], parent.histograms
		fill(small.histograms, g.cells, g.Offset, small.Drawn, g.Totals)
		subtract(large.histograms, small.histograms)
		g.search(&small)
		g.search(&large)
	}
	g.Leaves[index] = large
	g.Leaves = append(g.Leaves, small)
}

// partition moves the rows that go left to the front, in order, and returns their number.
func (g *Grower) partition(rows []int32, cells []uint8, right uint64) int {
	g.spare = slices.Grow(g.spare[:0], len(rows))[:len(rows)]
	lefts := divide(rows, g.spare, cells, g.Offset, right)
	copy(rows[lefts:], g.spare)
	return lefts
}

// divideGo lists the rows of each side, and returns how many go left. The lefts may overwrite the rows.
// Which way a row goes cannot be guessed, so nothing here branches on it.
func divideGo(lefts, rights, rows []int32, cells []uint8, offset uint8, right uint64) (n int) {
	for i, row := range rows {
		lefts[n], rights[i-n] = row, row
		n += int(^right >> Coarse(cells[row], offset) & 1)
	}
	return n
}
