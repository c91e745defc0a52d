package linalg

const (
	// A triangle of up to solveLeaf rows is solved by substitution, for sideCount
	// right-hand sides at a time.
	solveLeaf = 72
	sideCount = 32
)

// SolveLeft sets b = op(l)⁻¹·b. It reads only the lower triangle of l.
func SolveLeft(l Matrix, op Op, b Matrix) {
	require(l.validSquare() && b.valid() && b.Rows == l.Rows)
	system{l.view(op), b.view(Plain), op == Transposed}.solve()
}

// SolveRight sets b = b·op(l)⁻¹. It reads only the lower triangle of l.
func SolveRight(l Matrix, op Op, b Matrix) {
	require(l.validSquare() && b.valid() && b.Cols == l.Rows)
	system{l.view(!op), b.view(Transposed), op == Plain}.solve()
}

// system is the assignment b = t⁻¹·b for a triangular t.
type system struct {
	t, b  view
	upper bool
}

func (s system) solve() {
	if s.b.rows == 0 || s.b.cols == 0 {
		return
	}
	if parts := partsFor(s.b.cols, s.t.rows*s.t.rows/2); parts > 1 {
		Parallel(parts, func(i int) {
			s.solveSides(cut(s.b.cols, float64(i)/float64(parts)), cut(s.b.cols, float64(i+1)/float64(parts)))
		})
		return
	}
	s.solveSides(0, s.b.cols)
}

// solveSides solves for columns [from, to) of b.
func (s system) solveSides(from, to int) {
	s.b = s.b.block(0, from, s.b.rows, to-from)
	w := borrowWorkspace()
	s.solveOn(w)
	w.release()
}

// solveOn solves for one half of the unknowns, eliminates them from the other
// half by a product, and solves for that.
func (s system) solveOn(w *workspace) {
	if s.t.rows <= solveLeaf {
		s.solveDirectly(w)
		return
	}
	m, n := halve(s.t.rows)
	first, second, coupling := s.diagonal(0, m), s.diagonal(m, n), s.t.block(m, 0, n, m)
	if s.upper {
		first, second, coupling = second, first, s.t.block(0, m, m, n)
	}
	first.solveOn(w)
	w.subtractProduct(second.b, coupling, first.b)
	second.solveOn(w)
}

// diagonal returns the system for n unknowns, starting at unknown i.
func (s system) diagonal(i, n int) system {
	return system{s.t.block(i, i, n, n), s.b.block(i, 0, n, s.b.cols), s.upper}
}

func (w *workspace) subtractProduct(c, a, b view) {
	if !c.byRows() {
		c, a, b = c.transposed(), b.transposed(), a.transposed()
	}
	p := product{c: c.matrix(), a: a, b: b, alpha: -1, beta: 1}
	p.runOn(w)
}

func (s system) solveDirectly(w *workspace) {
	n := s.t.rows
	steps := substitution{x: w.sides[:], t: s.t.data, n: n, xDown: sideCount, tDown: s.t.down, tAcross: s.t.across}
	if s.upper {
		steps.reverse()
	}
	for j := 0; j < s.b.cols; j += sideCount {
		sides := s.b.block(0, j, n, min(sideCount, s.b.cols-j))
		if sides.cols < sideCount {
			clear(w.sides[:n*sideCount]) // leftovers could decay into slow subnormals
		}
		packed := view{w.sides[:], n, sides.cols, sideCount, 1}
		packed.assign(sides)
		substitute(&steps)
		sides.assign(packed)
	}
}

// substitution is the assignment x = t⁻¹·x for a lower triangular t of n rows.
// Element (i, j) of t is t[tFirst+i*tDown+j*tAcross], and row i of x has
// sideCount elements from x[xFirst+i*xDown].
type substitution struct {
	x, t                   []float64
	n                      int
	xFirst, xDown          int
	tFirst, tDown, tAcross int
}

// reverse numbers the unknowns from the last, which makes an upper triangle lower.
func (s *substitution) reverse() {
	s.xFirst, s.xDown = (s.n-1)*s.xDown, -s.xDown
	s.tFirst, s.tDown, s.tAcross = (s.n-1)*(s.tDown+s.tAcross), -s.tDown, -s.tAcross
}
