package drift

import "math"

const (
	// A gap must be this many times the usual swing. Cycles and random walks seldom get so far.
	swingMargin = 3
	swingMemory = 32 // swings in their running mean
	leastSwings = 3  // with fewer, a window is taken to swing as the next shorter one does
	swingCells  = 10 // in each of the two windows between which a swing is measured
)

// swings says how each length of window ordinarily differs from the one before it.
type swings struct {
	gaps       [windows]average // squared, less what chance would give
	dispersion [windows]average // Pearson's chi-square, in standard deviations above what chance would give
}

// An average is a running mean of about the last swingMemory numbers.
type average struct {
	mean  float64
	steps int

	// The latest number may be the start of a change, and so counts only when another follows.
	latest  float64
	pending bool
}

func (a *average) add(v float64) {
	a.steps = min(a.steps+1, swingMemory)
	a.mean += (v - a.mean) / float64(a.steps)
}

func (a *average) addLater(v float64) {
	if a.pending {
		a.add(a.latest)
	}
	a.latest, a.pending = v, true
}

func (a *average) root() float64 { return math.Sqrt(max(0, a.mean)) }

// swing returns the ordinary gap of a window, beyond chance.
func (s *swings) swing(w int) float64 {
	for w > 0 && s.gaps[w].steps < leastSwings {
		w--
	}
	return s.gaps[w].root()
}

// dispersed reports whether rows are plainly not independent: neighbouring windows differ by more than chance.
func (s *swings) dispersed() bool {
	const least, standardErrors = 0.5, 2
	for _, a := range s.dispersion {
		if a.steps >= leastSwings && a.mean > least+standardErrors/math.Sqrt(float64(a.steps)) {
			return true
		}
	}
	return false
}

// changed keeps a change from counting as an ordinary swing.
func (s *swings) changed() {
	for w := range windows {
		s.gaps[w].pending, s.dispersion[w].pending = false, false
	}
}

// learnSwings compares the windows that end with the stream's nth block with those before them.
func (t *tally) learnSwings(nth int64) {
	const (
		mostDispersion = 5 // so that a single step does not look like a habit
		thinning       = 8 // of the comparisons, once there have been enough
	)
	for w := 0; w < windows && nth%(1<<w) == 0; w++ {
		if t.gaps[w].steps >= max(swingMemory>>w, 2*leastSwings) && nth%(thinning<<w) != 0 {
			continue
		}
		var after, before counts
		t.sum(&after, 0, 1<<w)
		t.sum(&before, 1<<w, 2<<w)
		g := t.compare(&after, &before)
		m, n := g.after.cells, g.before.cells
		chiSquare, freedom := pearson(after[:len(t.total)], &before, m, n)
		if min(m, n) < max(swingCells, m/2, n/2) || freedom < 1 {
			continue
		}
		// Near enough, the mean square of the widest gap between independent samples.
		pooled := (g.after.hits + g.before.hits) / (m + n)
		chance := (1/m + 1/n) * pooled * (1 - pooled) * min(freedom, 4)
		add := (*average).addLater
		if w == 0 {
			add = (*average).add
		}
		add(&t.gaps[w], g.size()*g.size()-chance)
		add(&t.dispersion[w], min((chiSquare-freedom)/math.Sqrt(2*freedom), mostDispersion))
	}
}

// pearson returns the chi-square statistic of two samples of m and n cells, and its degrees of freedom.
func pearson(a []int32, b *counts, m, n float64) (chiSquare, freedom float64) {
	for bin := range a {
		if both := a[bin] + b[bin]; both > 0 {
			step := float64(a[bin])*n - float64(b[bin])*m
			chiSquare, freedom = chiSquare+step*step/float64(both), freedom+1
		}
	}
	return chiSquare / (m * n), freedom - 1
}

// A leap notices a sudden step in a number that is taken from each block. Bins cannot show one
// in a column that wanders, as its windows often have no bin in common.
type leap struct {
	latest  [4]float64 // the last first
	known   int
	squares average // of the ordinary steps
	record  float64
	recent  [2]float64 // steps that are yet to count towards the record
}

// add takes the next block's number. If the last two are far from that of two blocks before them,
// it returns the step, and how many times the record that is.
func (l *leap) add(v float64) (step, beats float64) {
	const margin, outlying = 6, 3 // times the usual step
	copy(l.latest[1:], l.latest[:])
	if l.latest[0], l.known = v, min(l.known+1, len(l.latest)); l.known < len(l.latest) {
		return 0, 0
	}
	counted, usual := math.Abs(l.latest[1]-l.latest[3]), l.squares.root()
	step = min(counted, math.Abs(v-l.latest[3]))
	if l.squares.steps >= leastSwings && usual > 0 { // one leap must not hide the next
		counted, beats = min(counted, outlying*usual), step/max(l.record, usual)
	}
	l.squares.add(counted * counted)
	// A leap takes two blocks to show in full, so it sets no record until then.
	l.record = max(l.record*recordDecay, l.recent[1])
	l.recent = [2]float64{min(step, 2*margin*l.squares.root()), l.recent[0]}
	if step <= margin*usual {
		return 0, 0
	}
	return step, beats
}
