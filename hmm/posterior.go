package hmm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/linalg"
)

// A smoother finds each state's probability by the forward-backward algorithm. It holds a
// trellis as probabilities: a move has leave[from]·enter[to], and more if it has been seen.
type smoother struct {
	leave, enter []float64
	moves        []move
	extra        []float64 // by move
}

func newSmoother(tr *trellis) *smoother {
	s := &smoother{leave: linalg.Map(tr.leave, math.Exp), enter: linalg.Map(tr.enter, math.Exp), moves: tr.moves}
	s.extra = linalg.Map(tr.moves, func(m move) float64 {
		return max(math.Exp(m.logProbability)-s.leave[m.from]*s.enter[m.to], 0)
	})
	return s
}

// smooth sets the given rows of dst, as walk does their labels. It advances belief, the
// probabilities at the row before. Without hindsight, no row's rest on a later frame.
func (s *smoother) smooth(dst [][]float64, frames []int, logDensities [][]float64, belief []float64, hindsight bool) {
	likelihoods := linalg.New(len(frames), len(belief))
	for i, t := range frames {
		likelihood := likelihoods.Row(i)
		for k := range likelihood {
			likelihood[k] = logDensities[k][t]
		}
		exponentiate(likelihood)
		floats.ScaleTo(dst[t], floats.Dot(belief, s.leave), s.enter)
		for at, m := range s.moves {
			dst[t][m.to] += belief[m.from] * s.extra[at]
		}
		floats.Mul(dst[t], likelihood)
		copy(belief, normalise(dst[t]))
	}
	later := slices.Repeat([]float64{1}, len(belief))
	for i := len(frames) - 1; hindsight && i > 0; i-- {
		arriving := likelihoods.Row(i)
		floats.Mul(arriving, later)
		floats.ScaleTo(later, floats.Dot(arriving, s.enter), s.leave)
		for at, m := range s.moves {
			later[m.from] += s.extra[at] * arriving[m.to]
		}
		floats.Mul(dst[frames[i-1]], normalise(later))
		normalise(dst[frames[i-1]])
	}
}

// exponentiate turns logarithms into proportions, of which the largest is 1.
func exponentiate(logs []float64) []float64 {
	top := floats.Max(logs)
	for k, v := range logs {
		logs[k] = math.Exp(v - top)
	}
	return logs
}

func normalise(shares []float64) []float64 {
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}
