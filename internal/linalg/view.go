package linalg

// view reads a matrix as stored or transposed: element (i, j) is
// data[i*down+j*across], and down or across is 1.
type view struct {
	data         []float64
	rows, cols   int
	down, across int
}

func (m Matrix) view(op Op) view {
	if op == Transposed {
		return view{m.Data, m.Cols, m.Rows, 1, m.Stride}
	}
	return view{m.Data, m.Rows, m.Cols, m.Stride, 1}
}

func (v view) transposed() view { return view{v.data, v.cols, v.rows, v.across, v.down} }

// byRows reports whether the elements of a row are adjacent.
func (v view) byRows() bool { return v.across == 1 }

// matrix returns a view that is byRows as a Matrix.
func (v view) matrix() Matrix { return Matrix{v.rows, v.cols, v.down, v.data} }

// block returns the part of v that starts at element (i, j), which must exist.
func (v view) block(i, j, rows, cols int) view {
	return view{v.data[i*v.down+j*v.across:], rows, cols, v.down, v.across}
}

// assign copies src, which has the same shape, into v.
func (v view) assign(src view) {
	if !v.byRows() {
		v, src = v.transposed(), src.transposed()
	}
	if src.byRows() {
		copyRows(v.matrix(), src.matrix())
	} else {
		transpose(v.matrix(), src.transposed().matrix())
	}
}
