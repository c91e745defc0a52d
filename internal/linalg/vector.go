package linalg

// SolveVec finds solveVecBlock unknowns between two matrix-vector products.
const solveVecBlock = 8

// Dot returns aᵀ·b.
func Dot(a, b []float64) float64 {
	require(len(a) == len(b))
	return dot(a, b)
}

// Axpy adds alpha·x to y. The two may be the same slice.
func Axpy(y []float64, alpha float64, x []float64) {
	require(len(y) == len(x))
	axpy(y, alpha, x)
}

// AddGaps adds |x[i] − from| to y[i], which is one coordinate's part in many Manhattan distances.
func AddGaps(y []float64, from float64, x []float64) {
	require(len(y) == len(x))
	addGaps(y, from, x)
}

// Exp sets dst[i] = exp(src[i]), with the special cases of math.Exp. The two may
// be the same slice.
func Exp(dst, src []float64) {
	require(len(dst) == len(src))
	exp(dst, src)
}

// MulVec sets y = alpha·op(a)·x + beta·y. A beta of 0 ignores the content of y,
// and an alpha of 0 that of a and x.
func MulVec(y []float64, alpha float64, a Matrix, op Op, x []float64, beta float64) {
	v := a.view(op)
	require(a.valid() && v.rows == len(y) && v.cols == len(x))
	scale(y, beta)
	switch {
	case alpha == 0 || a.empty():
	case op == Plain:
		dotRows(y, alpha, a, x)
	default:
		axpyRows(y, alpha, a, x)
	}
}

// SolveVec sets x = op(l)⁻¹·x. It reads only the lower triangle of l.
func SolveVec(l Matrix, op Op, x []float64) {
	require(l.validSquare() && l.Rows == len(x))
	if op == Plain {
		solveForward(l, x)
	} else {
		solveBackward(l, x)
	}
}

func solveForward(l Matrix, x []float64) {
	for top := 0; top < len(x); top += solveVecBlock {
		block := x[top:min(top+solveVecBlock, len(x))]
		rows := l.Data[top*l.Stride:]
		dotRows(block, -1, Matrix{len(block), top, l.Stride, rows}, x[:top])
		for i, rest := range block {
			row := rows[i*l.Stride+top:][:i+1]
			for j, solved := range block[:i] {
				rest -= row[j] * solved
			}
			block[i] = rest / row[i]
		}
	}
}

func solveBackward(l Matrix, x []float64) {
	for top := roundUp(len(x), solveVecBlock) - solveVecBlock; top >= 0; top -= solveVecBlock {
		block := x[top:min(top+solveVecBlock, len(x))]
		rows := l.Data[top*l.Stride:]
		for i := len(block) - 1; i >= 0; i-- {
			row := rows[i*l.Stride+top:][:i+1]
			solved := block[i] / row[i]
			block[i] = solved
			for j, v := range row[:i] {
				block[j] -= v * solved
			}
		}
		axpyRows(x[:top], -1, Matrix{len(block), top, l.Stride, rows}, block)
	}
}

// scale multiplies y by beta, or zeroes it, whatever it holds, if beta is 0.
func scale(y []float64, beta float64) {
	switch beta {
	case 0:
		clear(y)
	case 1:
	default:
		for i := range y {
			y[i] *= beta
		}
	}
}
