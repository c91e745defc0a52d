// Package season finds the seasons that series share, and their mean shape. Both come from
// classical decomposition: what is left of a series, less its centred moving average over one
// period, is averaged by its place in the period.
package season

import (
	"math"
	"slices"
)

const (
	// Most is how many seasons a model has, the calendar's included.
	Most = 3

	longest     = 400 // of the periods that are tried
	leastCycles = 3   // in a series, for it to speak of a period

	// A period is taken if its places differ this many times more than chance would make them, and
	// explain this share of what is left. A random walk's wandering passes the first alone.
	leastRatio, leastShare = 3, 0.05

	// The ratio is higher by these, over the number of series and the second over the places too,
	// as a few may differ by luck.
	loneSeries, fewPlaces = 7, 12

	besideCalendar = 2 // multiplies both, as what the calendar's seasons leave is seldom another

	// A season that grows and shrinks has echoes at periods within this share of its own.
	nearby = 0.15

	// A multiple of two periods explains both, and so the most. A divisor comes first if it
	// explains this share of that.
	divisorShare = 0.35
)

// A Stretch is the values of a series at consecutive steps, with NaN for those that it lacks.
type Stretch struct {
	First  int64 // the index of the first step
	Values []float64
}

// Slots returns how many places a period has.
func Slots(period float64) int { return int(period + 0.5) }

// Slot returns the place of a step in a period, which need not be whole, as a year of weeks is not.
func Slot(index int64, period float64) int {
	n := Slots(period)
	if float64(n) == period {
		return int((index%int64(n) + int64(n)) % int64(n))
	}
	cycles := float64(index) / period
	return min(int((cycles-math.Floor(cycles))*float64(n)), n-1)
}

// A fold sums, by place, what a moving average leaves of a stretch.
type fold struct {
	sums, counts []float64
	squares      float64
}

// A summed is a stretch with running totals of its values and their number.
type summed struct {
	Stretch
	totals, counts []float64
}

func sum(s Stretch) summed {
	r := summed{s, make([]float64, len(s.Values)+1), make([]float64, len(s.Values)+1)}
	for i, v := range s.Values {
		if r.totals[i+1], r.counts[i+1] = r.totals[i], r.counts[i]; !math.IsNaN(v) {
			r.totals[i+1], r.counts[i+1] = r.totals[i]+v, r.counts[i]+1
		}
	}
	return r
}

// fold divides each deviation by the moving average, if relative.
func (s *summed) fold(f *fold, period float64, relative bool) {
	n := Slots(period)
	f.sums, f.counts, f.squares = append(f.sums[:0], make([]float64, n)...), append(f.counts[:0], make([]float64, n)...), 0
	half, even := n/2, 1-n%2
	for i := half; i+half < len(s.Values); i++ {
		// The mean of two windows, which are the same unless the period is even.
		from, to := i-half, i+half+1
		total := s.totals[to-even] - s.totals[from] + s.totals[to] - s.totals[from+even]
		count := s.counts[to-even] - s.counts[from] + s.counts[to] - s.counts[from+even]
		deviation := s.Values[i] - total/count
		if relative {
			deviation /= total / count
		}
		if count >= float64(n) && !math.IsNaN(deviation) {
			slot := Slot(s.First+int64(i), period)
			f.sums[slot], f.counts[slot], f.squares = f.sums[slot]+deviation, f.counts[slot]+1, f.squares+deviation*deviation
		}
	}
}

// variances returns the sums of squares between the places and within them, and the number of values.
func (f *fold) variances() (between, within, n float64) {
	total := 0.0
	for slot, count := range f.counts {
		if count > 0 {
			between, total, n = between+f.sums[slot]*f.sums[slot]/count, total+f.sums[slot], n+count
		}
	}
	return between - total*total/n, max(0, f.squares-between), n
}

// Find returns the known periods and any others that the stretches show, shortest first.
// It changes the stretches' values. The year, which may be 0, is no period to find.
func Find(stretches []Stretch, known []float64, year float64) []float64 {
	periods, strictness := slices.Clone(known), 1.0
	if len(known) > 0 {
		strictness = besideCalendar
	}
	for _, s := range stretches {
		standardise(s.Values)
	}
	for _, period := range periods {
		remove(stretches, period)
	}
	for len(periods) < Most {
		gains := gains(stretches, strictness)
		period := float64(strongest(gains[:]))
		echoes := func(other float64) bool { return math.Abs(other-period) < nearby*other }
		if period == 0 || echoes(year) || slices.ContainsFunc(periods, echoes) {
			break
		}
		periods = append(periods, period)
		remove(stretches, period)
	}
	slices.Sort(periods)
	return periods
}

// standardise pulls in the few extremes, and makes the mean change from step to step 1.
func standardise(values []float64) {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(sorted) == 0 {
		return
	}
	slices.Sort(sorted)
	low, high, change, last := sorted[len(sorted)/400], sorted[len(sorted)-1-len(sorted)/400], 0.0, math.NaN()
	for i, v := range values {
		if math.IsNaN(v) {
			continue
		}
		if values[i] = max(low, min(v, high)) - low; !math.IsNaN(last) {
			change += math.Abs(values[i]-last) / float64(len(sorted))
		}
		last = values[i]
	}
	for i := range values {
		values[i] /= change // a constant becomes NaN
	}
}

func remove(stretches []Stretch, period float64) {
	var f fold
	for _, s := range stretches {
		r := sum(s)
		r.fold(&f, period, false)
		for i := range s.Values {
			if slot := Slot(s.First+int64(i), period); f.counts[slot] > 1 {
				s.Values[i] -= f.sums[slot] / f.counts[slot]
			}
		}
	}
}

// gains returns, by whole period, how much it explains beyond chance, or 0 if that is not clear.
func gains(stretches []Stretch, strictness float64) (gains [longest + 1]float64) {
	var f fold
	var explained, chance, left, series [longest + 1]float64
	for _, s := range stretches {
		r := sum(s)
		for p := 2; p <= min(longest, len(s.Values)/leastCycles); p++ {
			r.fold(&f, float64(p), false)
			if between, within, n := f.variances(); n > 1.5*float64(p) {
				explained[p], chance[p] = explained[p]+between/n, chance[p]+within/(n-float64(p))*float64(p-1)/n
				left[p], series[p] = left[p]+(between+within)/n, series[p]+1
			}
		}
	}
	const rounding = 1e-6 // of the mean change
	for p := 2; p <= longest; p++ {
		ratio := leastRatio + (loneSeries+fewPlaces/float64(p-1))/series[p]
		if explained[p] > max(strictness*ratio*chance[p], strictness*leastShare*left[p], rounding) {
			gains[p] = explained[p] - leastRatio*chance[p]
		}
	}
	return gains
}

// strongest returns the period that gains most, or a divisor that gains much of that, or 0.
func strongest(gains []float64) int {
	best := slices.Index(gains, slices.Max(gains))
	for {
		divisor := 0
		for p := 2; p < best; p++ {
			if best%p == 0 && gains[p] > max(gains[divisor], divisorShare*gains[best]) {
				divisor = p
			}
		}
		if divisor == 0 {
			return best
		}
		best = divisor
	}
}

// Profile returns, by place in the period, the share by which the stretches lie above their levels
// on average. Their values must not be negative.
func Profile(stretches []Stretch, period float64) []float64 {
	var f fold
	profile, weights := make([]float64, Slots(period)), make([]float64, Slots(period))
	for _, s := range stretches {
		r := sum(s)
		r.fold(&f, period, true)
		for slot, count := range f.counts {
			profile[slot], weights[slot] = profile[slot]+f.sums[slot], weights[slot]+count
		}
	}
	for slot, weight := range weights {
		profile[slot] /= weight + 1
	}
	return profile
}
