package forest

import (
	"math"

	"example.com/accrete/internal/codec"
)

func (t *tree) code(c *codec.Coder, w *workshop) {
	features := len(w.features.list)
	c.Index(&t.outputs, 1, w.outputs+1)
	c.Finite(&t.origin)
	c.Float32s(&t.cells)
	c.Check(len(t.cells)%t.cellSize() == 0, "cells")
	codec.Slice(c, (*[]quad)(&t.quads), func(q *quad) {
		for k := range q.features {
			within(c, &q.features[k], 0, features)
			c.Float32(&q.weights[k])
			c.Float32(&q.means[k])
			c.Float32(&q.lows[k])
			c.Float32(&q.highs[k])
		}
	})
	codec.Slice(c, &t.sets, c.Uint64)
	codec.Slice(c, &t.links, func(l *link) {
		within(c, &l.slot, 0, len(w.store.slots))
		c.Int32(&l.stamp)
		c.Int32(&l.next)
	})
	codec.Slice(c, &t.extras, func(part *tally) { part.code(c, t.outputs) })
	codec.Slice(c, &t.leaves, func(l *leaf) {
		l.code(c, t.outputs)
		c.Float32(&l.weight)
		within(c, &l.cell, 0, len(t.cells)/t.cellSize())
		within(c, &l.chain, none, len(t.links))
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
	within(c, &t.output, 0, outputs)
	c.Float32(&t.sum)
	c.Int32(&t.next)
}

// code packs the small fields into one number, and gives a leaf only its index.
func (n *node) code(c *codec.Coder) {
	packed := int(n.kind) | int(bit(n.missingRight))<<2 | int(n.size)<<3
	if c.Index(&packed, 0, 1<<11); c.Decoded() {
		n.kind, n.missingRight, n.size = nodeKind(packed&3), packed&4 != 0, uint8(packed>>3)
	}
	if within(c, &n.index, 0, math.MaxInt32); n.kind != leafNode {
		c.Float32(&n.threshold)
		c.Int32(&n.left)
	}
}

// check makes sure that every walk through the tree ends inside it, and sets the depths.
func (t *tree) check(c *codec.Coder, features int) {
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
		case axisNode:
			c.Check(start < features, "feature")
		case projectionNode:
			c.Check(start < end && end <= len(t.quads), "projection")
		case categoryNode:
			c.Check(end < len(t.sets) && t.sets[start] < uint64(features), "category set")
		}
		if c.Check(int(n.left) > i && int(n.left) < len(t.nodes)-1 && n.depth < maxDepth, "node"); c.Decoded() {
			t.nodes[n.left].depth, t.nodes[n.left+1].depth = n.depth+1, n.depth+1
		}
	}
}

func (g *grove) code(c *codec.Coder, w *workshop) {
	codec.Slice(c, (*[]*tree)(g), func(t **tree) {
		codec.Pointer(c, t, func(t *tree) { t.code(c, w) })
	})
}

func (r *record) code(c *codec.Coder, features int) {
	finites(c, &r.gains)
	c.Check(len(r.gains) <= features, "posterior")
	for i := range shapes {
		c.Finite(&r.tries[i], &r.wins[i])
	}
}

func (co *cohort) code(c *codec.Coder, w *workshop) {
	co.trees.code(c, w)
	c.Check(len(co.trees) <= co.young(0), "number of trees")
	c.Finite(&co.credit)
	co.record.code(c, len(w.features.list))
	if c.Decoded() {
		co.deriveOdds(w)
	}
	w.store.codeRefs(c, &co.backlog.slots, w.outputs)
	c.Check(len(co.backlog.slots) == 0 || co.large(), "backlog")
	r := &co.rebuild
	if c.Bool(&r.underWay); !r.underWay {
		return
	}
	r.done.wait()
	w.store.codeRefs(c, &r.held, w.outputs)
	c.Index(&r.built, 0, len(r.held)+1)
	codec.Pointer(c, &r.tree, func(t *tree) { t.code(c, w) })
	r.record.code(c, len(w.features.list))
}
