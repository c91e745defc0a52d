package smooth

import (
	"math"

	"example.com/accrete/forecast/internal/season"
)

// seasons keeps the seasonal indices of a series on one scale. Each period's are running means of
// what its centred moving average and the shorter periods leave, so they come half a period late.
type seasons struct {
	recent ring
	cycles []cycle
	level  float64 // the mean of the last period to have come round for the first time
}

type cycle struct {
	indices [speeds][]float64 // by slot
	counts  []float64
	latest  []float64 // deviations from the mean of the period before, which are at once up to date
	total   float64   // of the latest period
	pushes  int

	departures []float64 // likewise, less the slow indices, and from the mean of the longest period

	// Indices of noise would add to the error. So they are shrunk by the slope of new
	// deviations on them, of which these are the running sums.
	products, squares, slopes [speeds]float64
}

func newSeasons(l *Layout) seasons {
	s := seasons{recent: ring{size: l.longest() + 1}, cycles: make([]cycle, len(l.Periods))}
	for k, period := range l.Periods {
		c, n := &s.cycles[k], season.Slots(period)
		c.counts, c.latest, c.departures = make([]float64, n), make([]float64, n), make([]float64, n)
		for speed := range speeds {
			c.indices[speed], c.slopes[speed] = make([]float64, n), firstSlope
		}
	}
	return s
}

// at returns the sum of the first few periods' indices.
func (s *seasons) at(slots *[season.Most]int, speed, periods int) (sum float64) {
	for k := range s.cycles[:periods] {
		c := &s.cycles[k]
		sum += c.slopes[speed] * c.indices[speed][slots[k]]
	}
	return sum
}

// add takes the value of the state's latest step, and reports whether a period has first come round.
func (s *seasons) add(state *State, u float64) (begun bool) {
	s.recent.push(u)
	slots := state.slots(state.Index)
	for k := range s.cycles {
		c := &s.cycles[k]
		n := len(c.counts)
		if c.pushes++; c.pushes < n {
			continue
		}
		if c.pushes%n == 0 { // afresh, so that rounding errors do not last
			c.total = 0
			for back := range int64(n) {
				c.total += s.recent.at(back)
			}
		} else {
			c.total += u - s.recent.at(int64(n))
		}
		mean := c.total / float64(n)
		if c.pushes == n {
			for back := range int64(n) {
				s.update(state, k, back, mean, firstWeight)
			}
			s.level, begun = mean, true
			continue
		}
		if first := &s.cycles[0]; k == 0 {
			c.latest[slots[0]] += (u - mean - c.latest[slots[0]]) * latestRate
		} else if k == len(s.cycles)-1 {
			departure := &first.departures[slots[0]]
			*departure += (u - mean - s.at(&slots, slow, k+1) - *departure) * latestRate
		}
		if n%2 == 0 {
			mean += (s.recent.at(int64(n)) - u) / float64(2*n)
		}
		s.update(state, k, int64(n/2), mean, 1)
	}
	return begun
}

// update moves period k's indices for a recent step, around which the series had this mean.
func (s *seasons) update(state *State, k int, back int64, mean, weight float64) {
	if math.IsNaN(state.values.at(back)) {
		return
	}
	slots := state.slots(state.Index - back)
	c, slot := &s.cycles[k], slots[k]
	n := len(c.counts)
	c.counts[slot] += weight
	if c.pushes == n {
		c.latest[slot] = s.recent.at(back) - mean
	}
	for speed, indices := range c.indices {
		deviation, index := s.recent.at(back)-mean-s.at(&slots, speed, k), indices[slot]
		if c.pushes > n+n/2 { // before that, the value is in its own index
			keep := 1 - 1/float64(max(leastMemory, slopeCycles*n))
			c.products[speed], c.squares[speed] = keep*c.products[speed]+index*deviation, keep*c.squares[speed]+index*index
			if c.squares[speed] > 0 {
				trust := 1 / (1 + slopePrior/float64(c.pushes-n-n/2))
				c.slopes[speed] = firstSlope + trust*(max(0, min(c.products[speed]/c.squares[speed], 1))-firstSlope)
			}
		}
		indices[slot] += (deviation - index) * max(weight/c.counts[slot], seasonRates[speed])
	}
}
