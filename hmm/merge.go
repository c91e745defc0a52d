package hmm

import (
	"math"
	"slices"
	"strconv"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
	"example.com/accrete/match"
)

// A site is one model in a merge.
type site struct {
	chain
	place    []int           // for each of its dimensions, the merged model's, or unknown
	origins  []onehot.Origin // of the merged model's dimensions among its own
	assigned []int           // for each of its states, the merged model's
}

func merge(m *accrete.Merger) (accrete.Learner, []accrete.Part, error) {
	l := newLearner(m.Config)
	sites := linalg.Tabulate(len(m.Sites), func(i int) site { return l.admit(&m.Sites[i], m.Schema) })
	for i := range sites {
		local := m.Sites[i].Learner.(*learner)
		own := onehot.United(local.Dimensions[:local.fittedDims()], &m.Sites[i])
		sites[i].origins = onehot.Origins(l.Dimensions, own, m.Schema.Inputs())
	}
	if err := l.unite(sites); err != nil {
		return nil, nil, err
	}
	return l, l.parts(sites), nil
}

// marginal describes a dimension of the merged model in one of the site's states, if
// the site knows it.
func (s *site) marginal(state, dim int) (m marginal, known bool) {
	if o := s.origins[dim]; o.Held() {
		return s.states[state].marginal(o.From), true
	}
	return marginal{}, s.origins[dim].Zero
}

// admit sums up a site's rows, and adds its dimensions to the merged model.
func (l *learner) admit(from *accrete.Site, schema *accrete.Schema) site {
	local := from.Learner.(*learner)
	local.finish()
	l.rows, l.learned = l.rows+local.rows, l.learned+local.learned
	return site{chain: local.current, place: linalg.Tabulate(local.fittedDims(), func(own int) int {
		d := local.Dimensions[own]
		s, ok := d.United(from)
		if !ok {
			return unknown
		}
		dim := l.place(s, schema.Inputs(), l.dimensionCap())
		if dim != unknown {
			l.Dimensions[dim].noteStep(d.step)
		} else {
			l.crowdedAt = l.rows
		}
		return dim
	})}
}

// unite matches the sites' states, and makes their sums the model.
func (l *learner) unite(sites []site) error {
	overall := l.pool(sites, func(*site, int) bool { return true }, nil)
	matching, err := match.Fit(l.atoms(sites, overall), match.Options{Seed: l.seed})
	if err != nil {
		return err
	}
	components := matching.Components()
	for i := range sites {
		sites[i].assigned = make([]int, len(sites[i].states))
	}
	for k, c := range components {
		for _, member := range c.Members {
			i, _ := strconv.Atoi(member.Site) // as atoms named it
			sites[i].assigned[member.Atom] = k
		}
	}

	united := chain{states: make([]state, len(components)), counts: linalg.New(len(components), len(components))}
	for k := range united.states {
		// A site that lacks a column borrows it from the other sites with that state.
		guesses := l.pool(sites, func(s *site, own int) bool { return s.assigned[own] == k }, overall)
		united.states[k].id = k
		for _, member := range components[k].Members {
			i, _ := strconv.Atoi(member.Site)
			moved := sites[i].states[member.Atom].moved(sites[i].place, len(guesses), func(dim int) marginal {
				if m, known := sites[i].marginal(member.Atom, dim); known {
					return m
				}
				return guesses[dim]
			})
			united.states[k].moments = moved.plus(united.states[k].moments)
		}
	}
	for _, s := range sites {
		addMoves(united.counts, s.counts, s.assigned)
	}
	united, to := l.fuse(united)
	for _, s := range sites {
		for own, k := range s.assigned {
			s.assigned[own] = to[k]
		}
	}
	l.noteGaps(sites, len(united.states))
	l.archive, l.current, l.nextID = united, united, len(united.states)
	return nil
}

// noteGaps lists the dimensions that none of a state's sites had.
func (l *learner) noteGaps(sites []site, states int) {
	for dim := range l.Dimensions {
		known := make([]bool, states)
		for _, s := range sites {
			for _, k := range s.assigned {
				known[k] = known[k] || s.origins[dim].Held() || s.origins[dim].Zero
			}
		}
		for k := range known {
			if !known[k] {
				l.gaps = append(l.gaps, gap{k, dim})
			}
		}
	}
}

// pool describes each dimension over the chosen states that have it, or failing
// those as fallback does.
func (l *learner) pool(sites []site, chosen func(s *site, state int) bool, fallback []marginal) []marginal {
	return linalg.Tabulate(len(l.Dimensions), func(dim int) marginal {
		sum := newMoments(lags)
		for i := range sites {
			for k, s := range sites[i].states {
				if m, known := sites[i].marginal(k, dim); known && chosen(&sites[i], k) {
					sum = sum.plus(independent(s.n, []marginal{m}))
				}
			}
		}
		if sum.n == 0 && fallback != nil {
			return fallback[dim]
		}
		return sum.marginal(0)
	})
}

// atoms describes each state by the level, spread and pace of each dimension. Its
// regression coefficients are too noisy to match on.
func (l *learner) atoms(sites []site, overall []marginal) []match.Site {
	const unseen = 1e-6 // the weight of a guess
	categoricals, _ := newCategoricals(new(independent(1, overall)), &l.layout)
	counts := slices.Repeat([]float64{1}, len(overall)) // a column of many categories counts as one number
	for _, c := range categoricals {
		for _, dim := range c.dims {
			counts[dim] = 1 / float64(len(c.dims))
		}
	}
	return linalg.Tabulate(len(sites), func(i int) match.Site {
		s, atoms := &sites[i], match.Site{Name: strconv.Itoa(i)}
		for k := range s.states {
			var atom, weights []float64
			for dim, m := range overall {
				least, weight := 0.05*math.Sqrt(m.variance)+math.SmallestNonzeroFloat64, unseen
				if own, known := s.marginal(k, dim); known {
					m, weight = own, counts[dim]
				}
				summary := []float64{m.mean, math.Log(math.Sqrt(m.variance) + least), math.Log(math.Sqrt(m.change) + least)}
				atom, weights = append(atom, summary...), append(weights, slices.Repeat([]float64{weight}, len(summary))...)
			}
			atoms.Atoms, atoms.Weights = append(atoms.Atoms, atom), append(atoms.Weights, weights)
		}
		return atoms
	})
}

// fuse joins states while that raises the evidence or there are too many. It returns
// the chain that is left, numbered from 0, and where each state went.
func (l *learner) fuse(c chain) (chain, []int) {
	assigned := linalg.Indices(len(c.states))
	if len(c.states) == 0 {
		return c, assigned
	}
	p := newPrior(c.sum(len(c.states[0].mean)), &l.layout)
	none := &frames{z: linalg.New(0, len(p.centre))}
	f := fit{
		frames: none, prior: p, scorer: newScorer(p, none.z), stickiness: l.stickinessFor(c.counts),
		maxStates: l.stateCap(len(l.Dimensions)), base: &c,
	}
	f.begin(nil)
	for f.fuse() {
	}
	return c.renamed(f.assigned), f.assigned
}

func (l *learner) parts(sites []site) []accrete.Part {
	parts := linalg.Tabulate(len(l.current.states), func(k int) accrete.Part {
		return accrete.Part{Type: "state", Name: strconv.Itoa(k)}
	})
	for i, s := range sites {
		for _, k := range s.assigned {
			parts[k].Sites = slices.Compact(append(parts[k].Sites, i))
		}
	}
	return parts
}
