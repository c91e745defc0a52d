package histtree

import "math/bits"

// BlockRows is the most rows in a [Block].
const BlockRows = 64

// A Block takes many rows through each tree together. A set of them is one word of bits, so
// a node divides all that reach it in a few steps. It is one goroutine's scratch memory.
type Block struct {
	rows    int
	atLeast [][Bins * Fineness]uint64 // by column, then fine bin: the rows in it or a later one

	ends  []int32 // from the first row's in the present tree
	trees int
}

// Reset readies b for some rows, each of whose columns must then be set.
func (b *Block) Reset(rows, columns int) {
	b.rows, b.atLeast = rows, append(b.atLeast[:0], make([][Bins * Fineness]uint64, max(1, columns))...)
}

// Set gives a column its fine bins, by row.
func (b *Block) Set(column int, cells []uint8) {
	sets := &b.atLeast[column]
	for row, cell := range cells {
		sets[cell] |= 1 << (row % BlockRows)
	}
	var later uint64
	for bin := len(sets) - 1; bin >= 0; bin-- {
		later |= sets[bin]
		sets[bin] = later
	}
}

// Descend writes the leaf that each row reaches in each tree of m: by row, then tree.
func (b *Block) Descend(m *Ensemble, ends []int32) {
	for k, t := range m.trees {
		b.ends, b.trees = ends[k:], len(m.trees)
		b.descend(m.nodes, t.root, t.depth, 1<<b.rows-1)
	}
}

func (b *Block) descend(nodes []node, at, depth int32, rows uint64) {
	for ; depth > 0 && nodes[at].left != at; depth-- {
		n := &nodes[at]
		right := rows & b.rightAt(n)
		if right == rows {
			at = n.left + 1
			continue
		}
		if right != 0 {
			b.descend(nodes, n.left+1, depth-1, right)
		}
		at, rows = n.left, rows^right
	}
	for ; rows != 0; rows &= rows - 1 {
		b.ends[bits.TrailingZeros64(rows)*b.trees] = at
	}
}

// rightAt returns the rows that a node sends right: those past an odd number of the edges at
// which its bins change sides. A number has only one or two such edges.
func (b *Block) rightAt(n *node) (rows uint64) {
	sets, offset := &b.atLeast[uint32(n.cell)/Fineness], int(uint32(n.cell)%Fineness)
	for edges := n.right ^ n.right<<1; edges != 0; edges &= edges - 1 {
		rows ^= sets[uint8(max(0, bits.TrailingZeros64(edges)*Fineness-offset))]
	}
	return rows
}
