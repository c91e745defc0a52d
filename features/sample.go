package features

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"example.com/accrete/features/internal/empirical"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

const (
	// sampleHorizon is the age, in rows, over which the sample of a long stream fades by a factor of e.
	sampleHorizon = 4 * sampleRows

	// New rows take effect when they are a fair part of the sample, so that refitting costs a few
	// times as much as using the fits.
	freshOneIn = 12
	promptRows = 64 // the first, which take effect at once

	// Some of the later rows are the trials of imputing. Wide ones have more cells to hide.
	leastTrials, mostTrials, trialCells = 32, 192, 1 << 12
	hiddenShare                         = 0.3
)

// A sample is a random part of the rows learned, oldest first. Anomalies are judged against it,
// and blanks filled from it.
type sample struct {
	rows    []sampled
	offered int64

	// Predictions use only the settled rows, at the width that they then had.
	settled, width int
}

type sampled struct {
	x     []float64
	guess []float64 // of the features, before they learned x, at the cells hidden from them; or empty
}

func (s *sample) widen(earlier []float64) {
	for i := range s.rows {
		r := &s.rows[i]
		if r.x = append(r.x, earlier...); len(r.guess) > 0 {
			r.guess = append(r.guess, slices.Repeat([]float64{blank}, len(earlier))...)
		}
	}
}

// size allows for what is fitted to the rows.
func (s *sample) size(width int) int64 {
	return int64(sampleCopies * wordBytes * len(s.rows) * (width + sampleRowWords))
}

func (l *learner) random() *rand.Rand { return rand.New(rand.NewPCG(^l.seed, uint64(l.learned))) }

// offer may add a row to the sample. The method must not have learned it yet.
func (l *learner) offer(x []float64, weight float64) {
	s, random, capacity := &l.sample, l.random(), l.sampleCap(len(x))
	s.offered++
	if random.Float64()*float64(min(s.offered, sampleHorizon)) < weight*float64(capacity) {
		r := sampled{x: slices.Clone(x)}
		if random.IntN(len(s.rows)+1) < 2*trialsAt(len(x)) { // enough for the later half to have them all
			r.guess = l.guess(x, random)
		}
		s.rows = append(s.rows, r)
	}
	due := len(s.rows)-s.settled > max(s.settled-promptRows, 0)/freshOneIn
	if due || s.settled > capacity {
		l.settle(random)
	}
}

func trialsAt(width int) int { return min(max(trialCells/max(width, 1), leastTrials), mostTrials) }

// roundedDown keeps three bits, so it moves in steps of a seventh to a quarter.
func roundedDown(n int) int {
	dropped := max(bits.Len(uint(n))-3, 0)
	return n >> dropped << dropped
}

// guess hides some inputs of x, and returns the features' estimates of those.
func (l *learner) guess(x []float64, random *rand.Rand) []float64 {
	gappy, hidden := slices.Clone(x), map[int]bool{}
	for j, d := range l.layout.Dimensions {
		if _, drawn := hidden[d.Input]; !drawn {
			hidden[d.Input] = random.Float64() < hiddenShare
		}
		if hidden[d.Input] {
			gappy[j] = blank
		}
	}
	d := l.method.dictionary()
	guess := make([]float64, len(x))
	d.estimate(guess, d.amounts(gappy))
	for j, v := range guess {
		if guess[j] = min(max(v, -largestCell), largestCell); !math.IsNaN(gappy[j]) {
			guess[j] = blank
		}
	}
	return guess
}

// settle drops random rows down to the capacity, and puts the rest to use.
func (l *learner) settle(random *rand.Rand) {
	s, width := &l.sample, len(l.layout.Dimensions)
	if excess := len(s.rows) - l.sampleCap(width); excess > 0 {
		for _, at := range linalg.Choose(linalg.Indices(len(s.rows)), excess, random) {
			s.rows[at].x = nil
		}
		s.rows = slices.DeleteFunc(s.rows, func(r sampled) bool { return r.x == nil })
	}
	trials := trialsAt(width)
	for i := range slices.Backward(s.rows) {
		if len(s.rows[i].guess) > 0 {
			if trials--; trials < 0 {
				s.rows[i].guess = nil
			}
		}
	}
	grown := len(s.rows) < l.sampleCap(width) && width == s.width
	if !grown || roundedDown(len(s.rows)) != roundedDown(s.settled) {
		l.fits.next = lazy[empirical.Detector]{}
	}
	s.settled, s.width = len(s.rows), width
	l.fits.far, l.fits.imputer = lazy[empirical.Detector]{}, lazy[empirical.Imputer]{}
}

// sampleWindow starts a sample for a model that was saved without one.
func (l *learner) sampleWindow() {
	if m, ok := l.method.(*windowed); ok && len(m.window.rows) > 0 {
		m.window.pad()
		l.sample.rows = linalg.Map(m.window.rows, func(r row) sampled { return sampled{x: slices.Clone(r.x)} })
		l.sample.offered = m.window.seen
		l.settle(l.random())
	}
}

// wellSampled reports whether the sample can stand for the rows learned. After they were
// dropped, a few new ones cannot.
func (l *learner) wellSampled() bool {
	const enough = 256
	s := &l.sample
	return s.settled >= empirical.LeastRows && s.width > 0 && (s.offered >= enough || 2*s.offered >= l.learned)
}

// at returns the row in another layout.
func (r sampled) at(origins []onehot.Origin) sampled {
	moved := sampled{x: linalg.Map(origins, func(o onehot.Origin) float64 { return o.Read(r.x) })}
	if len(r.guess) > 0 {
		moved.guess = linalg.Map(origins, func(o onehot.Origin) float64 { return o.Read(r.guess) })
	}
	return moved
}

// A donor is a site whose sample goes into a merge.
type donor struct {
	*learner
	origins []onehot.Origin
}

// poolSamples takes from each site's sample in proportion to the rows that it stands for. If a
// site has dropped its rows there is no sample, as rows like its own would pass for anomalies.
func (l *learner) poolSamples(sites []donor) {
	rate, random := 1.0, l.random()
	for _, site := range sites {
		s := &site.sample
		if s.offered < site.learned && !site.wellSampled() {
			return
		}
		if s.offered > 0 {
			rate = min(rate, float64(len(s.rows))/float64(site.learned))
		}
	}
	s := &l.sample
	for _, site := range sites {
		rows := site.sample.rows
		share := min(int(math.Round(rate*float64(site.learned))), len(rows))
		for _, at := range random.Perm(len(rows))[:share] {
			s.rows = append(s.rows, rows[at].at(site.origins))
		}
	}
	random.Shuffle(len(s.rows), func(i, j int) { s.rows[i], s.rows[j] = s.rows[j], s.rows[i] })
	s.offered = l.learned
	l.settle(random)
}
