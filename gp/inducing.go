package gp

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/linalg"
)

// novelty is the least unexplained share of its variance that earns a row a place
// among the inducing points.
const novelty = 10 * jitter

// reselect chooses at most limit inducing points from the old ones and the examples.
func (p *process) reselect(limit int, random *rand.Rand) {
	const leastCandidates = 500
	drawn, _ := sample(each(p.examples, (*example).mass), max(leastCandidates, 2*limit), random)
	candidates := slices.Concat(p.basis.rows, inputsOf(pick(p.examples, drawn)))
	favour := make([]float64, len(candidates))
	for i, x := range candidates {
		switch {
		case p.wild(x):
			favour[i] = novelty // only if there is room to spare
		case i < p.basis.len():
			favour[i] = 2 // moving a point loses some of what is frozen
		default:
			favour[i] = 1
		}
	}
	if p.forgetting < 1 {
		floats.Mul(favour[:p.basis.len()], p.relevance())
	}
	p.moveBasis(candidates, choosePivots(p.kernel, p.basis.metric.place(candidates), favour, limit))
}

// relevance returns, for each inducing point, the share of its prior variance that
// the rows not yet forgotten explain.
func (s *state) relevance() []float64 {
	f := newFit(s)
	f.infer()
	q, solved := f.posteriors[0], make([]float64, s.basis.len())
	shares := make([]float64, s.basis.len())
	for i := range shares {
		shares[i] = max(novelty, 1-q.at(s.basis.factor.Row(i), solved).variance/s.signal)
	}
	return shares
}

// moveBasis makes the chosen candidates, which begin with the present inducing
// points, the new ones.
func (s *state) moveBasis(candidates [][]float64, chosen []int) {
	next := newBasis(s.kernel, s.basis.metric, pick(candidates, chosen))
	s.frozen, s.basis = carry(s.frozen, s.basis.projectionTo(next, chosen)), next
}

// growBasis adds an inducing point, which loses nothing.
func (s *state) growBasis(x []float64) {
	s.basis = newBasis(s.kernel, s.basis.metric, append(slices.Clip(s.basis.rows), x))
	s.frozen = each(s.frozen, duals.padded)
}

// choosePivots runs a pivoted Cholesky factorisation: it repeatedly takes the point
// that those already taken explain least, weighed by its favour.
func choosePivots(k kernel, s *points, favour []float64, limit int) []int {
	limit = min(limit, s.len())
	left := slices.Repeat([]float64{1}, s.len())
	factor, atPivot := linalg.New(limit, s.len()), make([]float64, limit)
	var pivots []int
	for j := range limit {
		pivot, best := -1, 0.0
		for i, share := range left {
			if share > novelty && share*favour[i] > best {
				pivot, best = i, share*favour[i]
			}
		}
		if pivot < 0 {
			break
		}
		row := factor.Row(j)
		k.correlateOne(row, s, pivot, s)
		for l := range j {
			atPivot[l] = factor.At(l, pivot)
		}
		linalg.MulVec(row, -1, factor.Slice(0, j, 0, s.len()), linalg.Transposed, atPivot[:j], 1)
		floats.Scale(1/math.Sqrt(left[pivot]), row)
		for i, v := range row {
			left[i] -= v * v
		}
		left[pivot], pivots = 0, append(pivots, pivot)
	}
	return pivots
}
