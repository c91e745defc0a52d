package hmm

import (
	"maps"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

// pieceRows is how many rows are made into frames at once, which bounds the working space.
const pieceRows = 8192

// A follower answers for sequences whose rows come in several batches.
type follower struct {
	learner *learner
	view    *view // nil if there are no states
	horizon accrete.Horizon

	// These stay as they are if the learner goes on learning.
	ids          []int
	dimensions   []dimension
	conditioners []conditioner

	cursors      map[string]*cursor // by sequence
	added        int64
	waiting      []row
	places       []*cursor   // by waiting row
	novelties    []float64   // likewise; see anomaly
	logDensities [][]float64 // by state, then waiting row
}

// A cursor is how far a follower has got in a sequence.
type cursor struct {
	number int64     // of the last row added,
	values []float64 // and its values

	// These are at the last row answered.
	scores []float64 // of the best path into each state
	belief []float64 // the probability of each
}

func (l *learner) Predict(b *accrete.Batch, q accrete.Query, out *accrete.Prediction) {
	f := l.Follow(q)
	f.Add(b)
	f.Answer(out)
}

func (l *learner) Follow(q accrete.Query) accrete.Follower {
	f := &follower{learner: l, view: l.view(), horizon: q.Horizon, ids: l.ComponentIDs(), cursors: map[string]*cursor{}}
	if f.view != nil {
		f.dimensions, f.conditioners = slices.Clone(l.Dimensions[:l.fittedDims()]), f.view.conditioners()
		f.logDensities = make([][]float64, len(f.ids))
	}
	return f
}

func (f *follower) ComponentIDs() []int { return f.ids }

func (f *follower) Add(b *accrete.Batch) {
	if f.view == nil {
		return
	}
	from, current := len(f.waiting), f.learner.view() == f.view
	for i := range b.Len() {
		c, values := f.cursor(shortName(b.Sequence(i)), current), f.learner.values(b.Row(i))
		f.waiting, f.places = append(f.waiting, row{values: values, before: c.values}), append(f.places, c)
		f.novelties = append(f.novelties, onehot.Novelty(b, i, f.learner.rows))
		f.added++
		c.number, c.values = f.added, values
	}
	for piece := range slices.Chunk(f.waiting[from:], pieceRows) {
		s := newScorer(f.view.prior, newFrames(piece, f.dimensions).z)
		for t := range piece {
			f.novelties[from+t] += f.view.departures(s.z.Row(t)) * float64(f.learner.rows)
		}
		from += len(piece)
		for k, c := range f.conditioners {
			f.logDensities[k] = append(f.logDensities[k], s.logDensities(c.emission)...)
		}
	}
}

// cursor finds or starts that of a sequence. Only a view that is current knows where the learned ones end.
func (f *follower) cursor(sequence string, current bool) *cursor {
	if c := f.cursors[sequence]; c != nil {
		return c
	}
	l := f.learner
	if most := l.rowCap(len(f.dimensions)); len(f.cursors) >= 2*most {
		maps.DeleteFunc(f.cursors, func(_ string, c *cursor) bool { return c.number <= f.added-int64(most) })
	}
	c := &cursor{scores: f.view.trellis.certain(unknown)}
	if t := l.tails[sequence]; t != nil && f.horizon == accrete.Next && current {
		c.values, c.scores = t.values, f.view.scoresOf(sequence, t)
	}
	c.belief, f.cursors[sequence] = normalise(exponentiate(slices.Clone(c.scores))), c
	return c
}

func (f *follower) Answer(outs ...*accrete.Prediction) {
	if f.view == nil {
		return
	}
	rows := 0
	var memberships [][]float64
	for _, out := range outs {
		rows, memberships = rows+out.Len(), append(memberships, out.Memberships...)
	}
	labels := f.decode(rows, memberships)
	for _, out := range outs {
		for from := 0; from < out.Len(); from += pieceRows {
			z := newFrames(f.waiting[from:min(from+pieceRows, out.Len())], f.dimensions).z
			for t, k := range labels[from:][:z.Rows] {
				out.Components[from+t] = f.ids[k]
				out.Anomaly[from+t] = f.conditioners[k].anomaly(z.Row(t), f.logDensities[k][from+t], f.novelties[from+t])
			}
		}
		labels, f.waiting, f.places = labels[out.Len():], f.waiting[out.Len():], f.places[out.Len():]
		f.novelties = f.novelties[out.Len():]
		for k, all := range f.logDensities {
			f.logDensities[k] = all[out.Len():]
		}
	}
}

// decode labels the first so many waiting rows, in the light of all, and moves the cursors past
// them. It sets their memberships, unless those are nil.
func (f *follower) decode(rows int, memberships [][]float64) []int {
	labels, frames := make([]int, len(f.waiting)), map[*cursor][]int{}
	for t, c := range f.places {
		frames[c] = append(frames[c], t)
	}
	if later := len(f.waiting) - rows; memberships != nil {
		memberships = append(memberships, linalg.Tabulate(later, linalg.New(later, len(f.ids)).Row)...)
	}
	pass := func(frames []int, scores, belief []float64, hindsight bool) {
		if memberships != nil {
			f.view.smoother.smooth(memberships, frames, f.logDensities, belief, hindsight)
		}
		f.view.trellis.walk(labels, frames, f.logDensities, scores, hindsight)
	}
	for c, all := range frames {
		switch due, _ := slices.BinarySearch(all, rows); {
		case due == len(all) || f.horizon == accrete.Next:
			pass(all[:due], c.scores, c.belief, f.horizon == accrete.Far)
		case due > 0:
			scores, belief := slices.Clone(c.scores), slices.Clone(c.belief)
			pass(all[:due], c.scores, c.belief, false)
			pass(all, scores, belief, true)
		}
	}
	return labels
}

// departures counts the cells of a frame that leave a constant, which no state models. Among n
// rows, a lone departure of any size has a squared residual of n.
func (v *view) departures(z []float64) (count float64) {
	for dim := range min(len(z), len(v.pooled.mean)) / lags {
		if m := v.pooled.marginal(dim); m.constant() && math.Abs(z[now(dim)]-m.mean) > 1e-9*math.Abs(m.mean) {
			count++
		}
	}
	return count
}

// anomaly returns the mean square of a frame's standardised residuals, with the cost of what
// was never seen added to their sum.
func (c *conditioner) anomaly(z []float64, logDensity, novelty float64) float64 {
	distance, cells := max(2*(c.logPeak-logDensity), 0), 0
	if hasBlank(z) || len(c.draws) > 0 {
		_, distance, cells = c.measure(z)
	} else {
		for _, part := range c.parts {
			cells += len(part.offset)
		}
	}
	return (distance + novelty) / float64(max(cells, 1))
}
