package tree

import (
	"math"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/internal/codec"
)

// Code writes or reads a tree of the task with these rows.
func (t *Tree) Code(c *codec.Coder, m *rows.Memory) {
	features := len(m.Features())
	c.Index(&t.outputs, 1, m.Outputs()+1)
	c.Finite(&t.origin)
	c.Float32s(&t.cells)
	c.Check(len(t.cells)%t.cellSize() == 0, "cells")
	codec.Slice(c, (*[]quad)(&t.quads), func(q *quad) {
		for k := range q.features {
			c.Index32(&q.features[k], 0, features)
			c.Float32(&q.weights[k])
			c.Float32(&q.means[k])
			c.Float32(&q.lows[k])
			c.Float32(&q.highs[k])
		}
	})
	codec.Slice(c, &t.sets, c.Uint64)
	codec.Slice(c, &t.links, func(l *link) {
		c.Index32(&l.slot, 0, m.Store.Len())
		c.Int32(&l.stamp)
		c.Int32(&l.next)
	})
	codec.Slice(c, &t.extras, func(part *tally) { part.code(c, t.outputs) })
	codec.Slice(c, &t.leaves, func(l *leaf) {
		l.code(c, t.outputs)
		c.Float32(&l.weight)
		c.Index32(&l.cell, 0, len(t.cells)/t.cellSize())
		c.Index32(&l.chain, none, len(t.links))
		c.Int32(&l.rows)
		c.Int32(&l.retry)
		c.Check(l.next >= none && int(l.next) < len(t.extras), "leaf")
	})
	codec.Slice(c, &t.nodes, func(n *node) { n.code(c) })
	if c.Decoded() {
		t.check(c, features)
	}
}

func (t *tally) code(c *codec.Coder, outputs int) {
	c.Index32(&t.output, 0, outputs)
	c.Float32(&t.sum)
	c.Int32(&t.next)
}

// code packs the small fields into one number, and gives a leaf only its index.
func (n *node) code(c *codec.Coder) {
	packed := int(n.kind&3) | int(num.Bit(n.missingRight))<<2 | int(n.size)<<3 | int(n.kind>>2)<<11
	if c.Index(&packed, 0, 1<<12); c.Decoded() {
		n.kind, n.missingRight, n.size = nodeKind(packed&3|packed>>11<<2), packed&4 != 0, uint8(packed>>3)
	}
	if c.Index32(&n.index, 0, math.MaxInt32); n.kind != leafNode {
		c.Float32(&n.threshold)
		c.Int32(&n.left)
	}
}

// check makes sure that every walk through the tree ends inside it, and sets the depths.
func (t *Tree) check(c *codec.Coder, features int) {
	c.Check(len(t.nodes) == 1 || len(t.nodes) > 1 && features > 0, "tree")
	for i, part := range t.extras {
		c.Check(part.next == none || int(part.next) > i && int(part.next) < len(t.extras), "leaf")
	}
	for _, l := range t.links {
		c.Check(l.next >= none && int(l.next) < len(t.links), "link")
	}
	for i := 0; i < len(t.nodes) && c.Decoded(); i++ {
		n := t.nodes[i]
		start, end := int(n.index), int(n.index)+int(n.size)
		switch n.kind {
		case leafNode:
			c.Check(start < len(t.leaves), "leaf")
			continue
		case axisNode, maskNode:
			c.Check(start < features, "feature")
		case projectionNode:
			c.Check(start < end && end <= len(t.quads), "projection")
		case categoryNode:
			c.Check(end < len(t.sets) && t.sets[start] < uint64(features), "category set")
		default:
			c.Check(false, "kind of node")
		}
		if c.Check(int(n.left) > i && int(n.left) < len(t.nodes)-1 && n.depth < maxDepth, "node"); c.Decoded() {
			t.nodes[n.left].depth, t.nodes[n.left+1].depth = n.depth+1, n.depth+1
		}
	}
}

// Code writes or reads each tree.
func (e *Ensemble) Code(c *codec.Coder, m *rows.Memory) {
	codec.Slice(c, (*[]*Tree)(e), func(t **Tree) {
		codec.Pointer(c, t, func(t *Tree) { t.Code(c, m) })
	})
}

// Code writes or reads the record.
func (r *Record) Code(c *codec.Coder, features int) {
	c.Finites(&r.Gains)
	c.Check(len(r.Gains) <= features, "posterior")
	for i := range shapes {
		c.Finite(&r.Tries[i], &r.Wins[i])
	}
}
