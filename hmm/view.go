package hmm

import (
	"math/rand/v2"
	"slices"
	"sync"

	"example.com/accrete/internal/linalg"
)

// A cache holds what predictions derive from the learner's state. It is never saved.
type cache struct {
	sync.Mutex
	view *view
}

// A view is the model as predictions see it: the current chain, with each waiting row
// added to the state that was likeliest when it came.
type view struct {
	decoder
	smoother *smoother
	labels   []int                // of the waiting rows
	scores   map[string][]float64 // of the paths through each sequence's waiting rows

	// These know nothing of the waiting rows.
	fixed []conditioner
	spans []span
}

// view returns nil if there are no states. The result holds until the next row is learned.
func (l *learner) view() *view {
	if len(l.current.states) == 0 {
		return nil
	}
	l.cache.Lock()
	defer l.cache.Unlock()
	if l.cache.view == nil {
		l.cache.view = l.newView()
	}
	v := l.cache.view
	known := len(v.labels)
	for _, r := range l.window[l.fitted+known:] {
		l.absorb(v, r)
	}
	for _, k := range slices.Compact(slices.Sorted(slices.Values(v.labels[known:]))) {
		v.emissions[k] = v.prior.emission(v.states[k].moments)
	}
	return v
}

func (l *learner) newView() *view {
	v := &view{decoder: *l.newDecoder(l.current), scores: map[string][]float64{}}
	v.states, v.fixed, v.smoother = slices.Clone(v.states), v.conditioners(), newSmoother(v.trellis)
	v.spans = newFrames(nil, l.Dimensions[:l.fittedDims()]).blankOutliers(v.pooled, &l.layout)
	return v
}

// scoresOf returns a copy of the scores of the paths to the last row of a sequence
// that the view has absorbed.
func (v *view) scoresOf(sequence string, t *tail) []float64 {
	switch {
	case v.scores[sequence] != nil:
		return slices.Clone(v.scores[sequence])
	case t == nil:
		return v.trellis.certain(unknown)
	}
	return v.trellis.certain(v.index(t.state))
}

func (l *learner) absorb(v *view, r row) {
	f := newFrames([]row{r}, l.Dimensions[:l.fittedDims()])
	z, scores := f.z.Row(0), v.scoresOf(r.sequence, l.tails[r.sequence])
	blankAbsurd(z, v.spans)
	outcomes := linalg.Map(v.prior.categoricals, func(c categorical) outcome { return c.outcome(z) })
	logDensities := linalg.Tabulate(len(v.fixed), func(k int) []float64 {
		logPeak, distance, _ := v.fixed[k].measure(z)
		for i, o := range outcomes {
			logPeak += v.fixed[k].draws[i].logChance(o)
		}
		return []float64{logPeak - distance/2}
	})
	label, only := []int{0}, []int{0}
	v.trellis.walk(label, only, logDensities, scores, false)
	k := label[0]
	v.fixed[k].fillWithin(z, v.spans, rand.New(rand.NewPCG(l.seed, uint64(r.number))))
	v.states[k].moments = v.states[k].plus(momentsOf(f.z, only))
	v.labels, v.scores[r.sequence] = append(v.labels, k), scores
}
