package tree

import "example.com/accrete/forest/internal/num"

// partition moves the rows that go left at a node of t to the front, and returns their
// number. The leading rows' values at the node may be known already.
//
// Which way a row goes cannot be guessed, so nothing here branches on it.
func (b *grower) partition(t *Tree, n *node, items []item, known []float32) int {
	b.rights, b.misplaced = num.Sized(b.rights, len(items)), num.Sized(b.misplaced, len(items)+1)
	rights, misplaced := b.rights, b.misplaced
	b.sides(t, n, items, known, rights)
	left := len(items)
	for _, right := range rights {
		left -= int(right)
	}
	count := int32(0)
	for i, right := range rights {
		misplaced[count] = int32(i)
		count += right ^ num.Bit(i >= left)
	}
	for i, at := range misplaced[:count/2] {
		other := misplaced[int(count/2)+i]
		items[at], items[other] = items[other], items[at]
	}
	return left
}

// sides sets rights to 1 for the rows that go right, and 0 for the others.
func (b *grower) sides(t *Tree, n *node, items []item, known []float32, rights []int32) {
	if n.kind == categoryNode || n.kind == maskNode {
		t.categorySides(n, items, rights)
		return
	}
	threshold, missingRight := n.threshold, num.Bit(n.missingRight && n.kind == axisNode)
	for len(items) > 0 {
		if len(known) == 0 {
			block := items[:min(len(items), len(b.sideValues))]
			if known = b.sideValues[:len(block)]; n.kind == axisNode {
				gather(known, block, n.index)
			} else {
				t.projection(n).gather(known, block)
			}
		}
		sides := rights[:len(known)]
		for i, v := range known {
			sides[i] = num.Bit(v > threshold) | num.Bit(num.Missing(v))&missingRight
		}
		items, rights, known = items[len(known):], rights[len(known):], nil
	}
}
