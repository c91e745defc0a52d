package hmm

import (
	"slices"

	"example.com/accrete/internal/linalg"
)

// unknown stands for the id or index of a state where there is none.
const unknown = -1

// A chain is the summed statistics of a hidden Markov model. Like its moments, it
// is replaced rather than changed.
type chain struct {
	states []state // in order of id
	counts matrix  // of the moves between them
}

type state struct {
	id int
	moments
}

func (c *chain) index(id int) int {
	if k, ok := slices.BinarySearchFunc(c.states, id, func(s state, id int) int { return s.id - id }); ok {
		return k
	}
	return unknown
}

func (c *chain) ids() []int {
	return linalg.Map(c.states, func(s state) int { return s.id })
}

func (c *chain) sum(width int) moments {
	sum := newMoments(width)
	for _, s := range c.states {
		sum = sum.plus(s.moments)
	}
	return sum
}

// addMoves adds counts to sum, with state k as to[k], or left out if that is unknown.
func addMoves(sum, counts matrix, to []int) {
	for a := range counts.Rows {
		for b, n := range counts.Row(a) {
			if n > 0 && to[a] != unknown && to[b] != unknown {
				sum.Row(to[a])[to[b]] += n
			}
		}
	}
}

// renamed returns the chain in which state k has the id ids[k]. States with one id
// become one, and those whose id is unknown are left out.
func (c *chain) renamed(ids []int) chain {
	var r chain
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if id != unknown {
			r.states = append(r.states, state{id: id})
		}
	}
	to := linalg.Map(ids, r.index)
	for k, s := range c.states {
		if to[k] != unknown {
			r.states[to[k]].moments = s.plus(r.states[to[k]].moments)
		}
	}
	r.counts = linalg.New(len(r.states), len(r.states))
	addMoves(r.counts, c.counts, to)
	return r
}

// A decoder is a chain made ready to label frames.
type decoder struct {
	chain
	pooled    moments
	prior     *prior
	emissions []*emission
	trellis   *trellis
}

func (l *learner) newDecoder(c chain) *decoder {
	moves := newTransitions(c.counts, l.stickinessFor(c.counts))
	d := &decoder{chain: c, pooled: c.sum(len(c.states[0].mean)), trellis: moves.trellis()}
	d.prior = newPrior(d.pooled, &l.layout)
	d.emissions = linalg.Map(c.states, func(s state) *emission { return d.prior.emission(s.moments) })
	return d
}

func (d *decoder) logDensities(z matrix) [][]float64 {
	return linalg.Map(d.emissions, newScorer(d.prior, z).logDensities)
}

// label returns the index of each frame's state.
func (d *decoder) label(f *frames, logDensities [][]float64) []int {
	labels := make([]int, f.z.Rows)
	for _, s := range f.sequences {
		d.trellis.walk(labels, s.frames, logDensities, d.trellis.certain(d.index(s.entry)), true)
	}
	return labels
}

func (d *decoder) conditioners() []conditioner {
	return linalg.Map(d.emissions, func(e *emission) conditioner { return conditioner{emission: e} })
}
