package hmm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/internal/linalg"
)

// A gap is a dimension that a state was summed up without, and so holds a guess at.
type gap struct{ state, dim int }

// A guess is improved from leastGuessRows of the state's rows, and for good from enoughGuessRows.
const (
	leastGuessRows  = 4
	enoughGuessRows = 32
)

// fittedDims returns how many of the dimensions the states have.
func (l *learner) fittedDims() int {
	if len(l.current.states) == 0 {
		return 0
	}
	return len(l.current.states[0].mean) / lags
}

// widen gives the states the dimensions that are new, as the frames show them.
func (l *learner) widen(f *frames) {
	old := l.fittedDims()
	if old == len(l.Dimensions) || old == 0 {
		return
	}
	guesses := f.marginals()
	for dim := old; dim < len(guesses); dim++ {
		if l.Dimensions[dim].wasZero {
			guesses[dim] = marginal{}
			continue
		}
		for _, s := range l.current.states {
			l.gaps = append(l.gaps, gap{s.id, dim})
		}
	}
	for _, c := range []*chain{&l.current, &l.archive} {
		c.states = linalg.Tabulate(len(c.states), func(k int) state {
			s := &c.states[k]
			return state{s.id, s.moved(linalg.Indices(old), len(guesses), func(dim int) marginal { return guesses[dim] })}
		})
	}
}

func (l *learner) pruneGaps() {
	l.gaps = slices.DeleteFunc(l.gaps, func(g gap) bool { return l.current.index(g.state) == unknown })
}

// fillGaps improves the guesses from the frames, so that a state is not founded
// again when it returns with more columns.
func (l *learner) fillGaps(f *frames) {
	if l.pruneGaps(); len(l.gaps) == 0 {
		return
	}
	rows := members(l.labelDespiteGaps(f), len(l.current.states))
	guesses := linalg.Tabulate(len(rows), func(int) map[int]marginal { return map[int]marginal{} })
	l.gaps = slices.DeleteFunc(l.gaps, func(g gap) bool {
		k := l.current.index(g.state)
		m, n := f.marginal(g.dim, rows[k])
		if n >= leastGuessRows {
			guesses[k][g.dim] = m
		}
		return n >= enoughGuessRows && f.z.Rows > extendRows
	})
	for _, c := range []*chain{&l.archive, &l.current} {
		c.states = linalg.Tabulate(len(c.states), func(k int) state {
			s := &c.states[k]
			return state{s.id, s.replaced(guesses[l.current.index(s.id)])}
		})
	}
}

// labelDespiteGaps labels frames without the dimensions that have gaps, as a guess must
// not decide which rows improve it. A state with a gap is preferred to any twin that a
// poor guess has let in.
func (l *learner) labelDespiteGaps(f *frames) []int {
	const preference = 1 // in log density
	z, dims, states := f.z.Clone(), map[int]bool{}, map[int]bool{}
	for _, g := range l.gaps {
		dims[g.dim], states[g.state] = true, true
	}
	for i := range z.Data {
		if dims[i%z.Cols/lags] {
			z.Data[i] = math.NaN()
		}
	}
	d := l.newDecoder(l.current)
	logDensities := d.logDensities(z)
	for id := range states {
		floats.AddConst(preference, logDensities[d.index(id)])
	}
	return d.label(f, logDensities)
}

// replaced returns m with some dimensions as given, and unrelated to the rest.
func (m *moments) replaced(marginals map[int]marginal) moments {
	place := linalg.Indices(len(m.mean) / lags)
	for dim := range marginals {
		place[dim] = unknown
	}
	return m.moved(place, len(place), func(dim int) marginal { return marginals[dim] })
}
