package hmm

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"example.com/accrete/internal/linalg"
)

// random returns a generator that depends only on the seed and the rows learned.
func (l *learner) random() *rand.Rand { return rand.New(rand.NewPCG(l.seed, uint64(l.learned))) }

// extend fits the rows that are waiting. They join the present states or start new ones.
func (l *learner) extend() {
	if l.fitted < len(l.window) {
		l.refit(l.fitted, &l.current)
	}
}

// revise fits the whole window afresh, which may also split and fuse states.
func (l *learner) revise() {
	if len(l.window) > 0 {
		l.refit(0, &l.archive)
	}
}

// refit labels the window from the given row on. The base sums up all earlier rows.
func (l *learner) refit(from int, base *chain) {
	rows, random := l.window[from:], l.random()
	raw := newFrames(rows, l.Dimensions)
	for i, s := range raw.sequences {
		if t := l.tails[s.sequence]; t != nil && base == &l.current {
			raw.sequences[i].entry = t.state
		} else if t != nil {
			raw.sequences[i].entry = t.archived
		}
	}
	spans := raw.blankOutliers(base.sum(l.fittedDims()*lags), &l.layout)
	l.noteSteps(raw)
	l.widen(raw)
	l.fillGaps(raw)
	full := raw
	if hasBlank(raw.z.Data) {
		d := l.newDecoder(l.guess(raw))
		full = raw.filled(d, d.label(raw, d.logDensities(raw.z)), spans, random)
	}

	p := newPrior(base.sum(full.z.Cols).plus(momentsOf(full.z, linalg.Indices(len(rows)))), &l.layout)
	start := fit{
		frames: full, prior: p, scorer: newScorer(p, full.z), stickiness: l.stickinessFor(base.counts),
		maxStates: l.stateCap(len(l.Dimensions)), base: base, keepBase: base == &l.current,
	}
	choosing := l.stickiness == autoStickiness && !start.keepBase
	if choosing {
		start.stickiness = longStays
	}
	fits := []*fit{start.run(full.seedsByTime())}
	var byValue []int
	if len(rows) > extendRows && len(p.groups) > 0 {
		byValue = full.seedsByValue(p, random.Uint64())
		fits = append(fits, start.run(byValue))
	}
	best := slices.MaxFunc(fits, byScore)
	if !best.keepBase && l.learned >= leastDiscountedRows {
		best.discount()
		for _, other := range fits {
			if other != best && p.redundancy > 0 {
				other.resettle() // as they share the prior
			}
		}
		best = slices.MaxFunc(fits, byScore)
	}
	best = best.pruned()
	if choosing && byValue != nil {
		best = l.tryBriefStays(best, start, byValue)
	}
	if full != raw {
		// The blanks were drawn before the new states were known.
		best.frames = raw.filled(best.decoder(), best.labels, spans, random)
		for _, c := range best.candidates {
			c.total = c.base.plus(momentsOf(best.z, c.frames))
		}
	}
	l.adopt(best, rows)
}

func byScore(a, b *fit) int { return cmp.Compare(a.score(), b.score()) }

// guess returns the chain from which the frames' blanks are first drawn.
func (l *learner) guess(f *frames) chain {
	if len(l.current.states) > 0 && (l.learned > extendRows || len(l.archive.states) > 0) {
		return l.current
	}
	only := independent(float64(f.z.Rows), f.marginals())
	return chain{states: []state{{moments: only}}, counts: linalg.New(1, 1)}
}

// decoder returns enough of a decoder to draw blanks.
func (f *fit) decoder() *decoder {
	return &decoder{emissions: linalg.Map(f.candidates, func(c *candidate) *emission { return c.emission })}
}

// adopt makes a fit of the given rows, which end the window, the current chain.
func (l *learner) adopt(f *fit, rows []row) {
	ids := l.name(f, rows)
	found := chain{counts: f.transitions().counts}
	for k, c := range f.candidates {
		found.states = append(found.states, state{id: ids[k], moments: c.total})
	}
	if !f.keepBase {
		l.rename(func(id int) int {
			if k := f.assignedTo(id); k != unknown {
				return ids[k]
			}
			return id
		})
	}
	l.current = found.renamed(ids)
	for t, k := range f.labels {
		rows[t].state = ids[k]
		if tail := l.tails[rows[t].sequence]; tail != nil {
			tail.state = ids[k]
		}
	}
	l.fitted, l.cache = len(l.window), new(cache)
}

// name returns an id for each candidate: the oldest of the base's that it holds,
// else the free one that most of its rows had, else a new one.
func (l *learner) name(f *fit, rows []row) []int {
	ids, taken := slices.Repeat([]int{unknown}, len(f.candidates)), map[int]bool{unknown: true}
	for k, s := range slices.Backward(f.base.states) {
		ids[f.assigned[k]], taken[s.id] = s.id, true
	}
	type claim struct{ candidate, id int }
	var claims []claim
	votes := map[claim]int{}
	for t, k := range f.labels {
		c := claim{k, rows[t].state}
		if votes[c]++; votes[c] == 1 {
			claims = append(claims, c)
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(votes[b], votes[a]) })
	for _, c := range claims {
		if ids[c.candidate] == unknown && !taken[c.id] {
			ids[c.candidate], taken[c.id] = c.id, true
		}
	}
	for _, k := range f.labels {
		if ids[k] == unknown {
			ids[k] = l.nextID
			l.nextID++
		}
	}
	return ids
}

// rename follows the fusions of archived states.
func (l *learner) rename(newID func(id int) int) {
	l.archive = l.archive.renamed(linalg.Map(l.archive.ids(), newID))
	for i := range l.timeline {
		l.timeline[i].state = newID(l.timeline[i].state)
	}
	for _, t := range l.tails {
		t.archived = newID(t.archived)
		t.state = newID(t.state)
	}
}
