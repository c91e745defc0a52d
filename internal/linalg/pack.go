package linalg

// packedStride keeps the rows of a packed block of a in different cache sets.
const packedStride = blockDepth + 8

// panels is a matrix cut into panels of tileCols columns: element (i, j) is
// data[i*down + j/tileCols*next + j%tileCols].
type panels struct {
	data       []float64
	down, next int
}

// scattered reports whether v spans too much memory to stay in cache unpacked.
func (v view) scattered() bool { return v.rows*v.down+v.cols*v.across > 12<<10 }

// packRows copies a block of a to where its rows are adjacent and stay in cache.
func (w *workspace) packRows(a view) view {
	packed := view{w.a[:], a.rows, a.cols, packedStride, 1}
	packed.assign(a)
	return packed
}

// packPanels copies a block of b in the order in which multiplyStrip reads it.
func (w *workspace) packPanels(b view) panels {
	packed := panels{w.b[:], tileCols, tileCols * b.rows}
	j := 0
	if b.byRows() {
		j = b.cols - b.cols%tileCols
		packed.fill(b.block(0, 0, b.rows, j))
	}
	for ; j < b.cols; j += tileCols {
		cols := min(tileCols, b.cols-j)
		view{w.b[j*b.rows:], b.rows, cols, tileCols, 1}.assign(b.block(0, j, b.rows, cols))
	}
	return packed
}

// fill copies whole panels from a view that is byRows. Taking a few rows at a time
// keeps the reads sequential and the writes in runs.
func (p panels) fill(b view) {
	const group = 8
	for top := 0; top < b.rows; top += group {
		bottom := min(top+group, b.rows)
		for j := 0; j < b.cols; j += tileCols {
			panel := p.data[j/tileCols*p.next:]
			for i := top; i < bottom; i++ {
				row := [tileCols]float64(b.data[i*b.down+j:])
				*(*[tileCols]float64)(panel[i*tileCols:]) = row
			}
		}
	}
}
