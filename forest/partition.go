package forest

// partition moves the rows that go left at a node of t to the front, and returns their
// number. The leading rows' values at the node may be known already.
//
// Which way a row goes cannot be guessed, so nothing here branches on it.
func (b *builder) partition(t *tree, n *node, items []item, known []float32) int {
	if len(items) == 0 {
		return 0
	}
	b.rights, b.strays = sized(b.rights, len(items)), sized(b.strays, len(items)+1)
	rights, strays := b.rights, b.strays
	t.sides(n, items, known, rights)
	left := len(items)
	for _, right := range rights {
		left -= int(right)
	}
	count := int32(0)
	for i, right := range rights {
		strays[count] = int32(i)
		count += right ^ bit(i >= left)
	}
	for i, at := range strays[:count/2] {
		other := strays[int(count/2)+i]
		items[at], items[other] = items[other], items[at]
	}
	return left
}

// sides sets rights to 1 for the rows that go right, and 0 for the others.
func (t *tree) sides(n *node, items []item, known []float32, rights []int32) {
	if n.kind == axisNode {
		feature, threshold, missingRight := n.index, n.threshold, bit(n.missingRight)
		for i := range rights {
			v := items[i].x[feature]
			rights[i] = bit(v > threshold) | bit(missing(v))&missingRight
		}
		return
	}
	for i := range rights {
		if i < len(known) && !missing(known[i]) {
			rights[i] = bit(known[i] > n.threshold)
		} else {
			rights[i] = bit(t.goesRight(n, items[i].x))
		}
	}
}
