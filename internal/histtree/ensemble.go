// Package histtree grows regression trees from histograms of binned columns, and takes rows
// through them. It is the core of gradient boosting: the loss, the sampling and the leaves'
// values are the caller's.
package histtree

import "example.com/accrete/internal/codec"

// Abreast is how many trees a row descends together, so that the waits for their nodes overlap.
// An ensemble that is to be descended has a multiple of it.
const Abreast = 4

// An Ensemble is the splits of some trees. Its nodes are numbered from 0 across them all.
type Ensemble struct {
	trees []tree
	nodes []node
}

type tree struct{ root, depth int32 }

// A node sends a row to the node after left if its bin is in right. A leaf is its own left.
type node struct {
	right uint64
	left  int32
	cell  int32 // the column and the offset
}

// Trees returns their number.
func (m *Ensemble) Trees() int { return len(m.trees) }

// Nodes returns their number.
func (m *Ensemble) Nodes() int { return len(m.nodes) }

// Same reports whether one ensemble is a copy of the other, made by assignment. Neither may be empty.
func (m *Ensemble) Same(other *Ensemble) bool { return &m.nodes[0] == &other.nodes[0] }

// Size returns the bytes that m refers to.
func (m *Ensemble) Size() int { return 8*len(m.trees) + 16*len(m.nodes) }

// Descend writes the leaf that a row reaches in each tree. Its cells are by column, as
// [Binning.Spread] writes them, and have room for at least one.
func (m *Ensemble) Descend(ends []int32, cells []uint8) {
	nodes := m.nodes
	step := func(at int32) int32 {
		n := &nodes[at]
		return n.left + int32(n.right>>(cells[n.cell]%Bins)&1)
	}
	for k := 0; k < len(m.trees); k += Abreast {
		t := (*[Abreast]tree)(m.trees[k:])
		a, b, c, d := t[0].root, t[1].root, t[2].root, t[3].root
		for range max(t[0].depth, t[1].depth, t[2].depth, t[3].depth) {
			a, b, c, d = step(a), step(b), step(c), step(d)
		}
		*(*[Abreast]int32)(ends[k:]) = [Abreast]int32{a, b, c, d}
	}
}

// Code writes or reads trees on so many columns, and makes sure that every walk ends inside them.
func (m *Ensemble) Code(c *codec.Coder, columns int) {
	codec.Slice(c, &m.nodes, func(n *node) {
		c.Int32(&n.left)
		c.Index32(&n.cell, 0, max(1, columns)*Fineness)
		c.Uint64(&n.right)
	})
	codec.Slice(c, &m.trees, func(t *tree) {
		c.Index32(&t.root, 0, len(m.nodes))
		c.Index32(&t.depth, 0, mostDepth+1)
	})
	c.Check(len(m.trees)%Abreast == 0, "number of trees")
	for _, n := range m.nodes {
		c.Check(n.left >= 0 && int(n.left)+bit(n.right != 0) < len(m.nodes), "node")
	}
}
