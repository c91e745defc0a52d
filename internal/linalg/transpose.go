package linalg

// Transpose sets dst = srcᵀ.
func Transpose(dst, src Matrix) {
	require(dst.valid() && src.valid() && dst.Rows == src.Cols && dst.Cols == src.Rows)
	// Squares of this side touch few enough pages and lines to stay in cache.
	const side = 64
	for i := 0; i < src.Rows; i += side {
		for j := 0; j < src.Cols; j += side {
			bottom, right := min(i+side, src.Rows), min(j+side, src.Cols)
			transpose(dst.Slice(j, right, i, bottom), src.Slice(i, bottom, j, right))
		}
	}
}

// mirror copies the lower triangle of a square matrix over the upper.
func mirror(c Matrix) {
	n := c.Rows
	if n <= 2*tileCols {
		for i := range n {
			for j, v := range c.Row(i)[:i] {
				c.Data[j*c.Stride+i] = v
			}
		}
		return
	}
	m := roundUp(n/2, tileCols)
	mirror(c.Slice(0, m, 0, m))
	Transpose(c.Slice(0, m, m, n), c.Slice(m, n, 0, m))
	mirror(c.Slice(m, n, m, n))
}
