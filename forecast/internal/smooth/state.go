// Package smooth forecasts one series from its own past, by exponential smoothing. Rather than
// search for the best rates, it runs a bank of them on several views of the series, and weighs
// each by its errors (Hyndman and Athanasopoulos 2021, chapter 8, has the methods).
package smooth

import (
	"math"
	"slices"
	"unsafe"

	"example.com/accrete/forecast/internal/season"
)

// A Layout is what all of a model's series share.
type Layout struct {
	Periods []float64 // in steps, shortest first
	Profile []float64 // of all the series' fourth roots over the last period; may be empty
	Ahead   int       // the steps for which the bank is judged
	Reach   int       // how many steps are remembered
	Inputs  int       // how many enter the regression

	Alike func(index int64) (first, second int64) // returns the steps whose seasons a step has, half from each
}

func (l *Layout) longest() int {
	if len(l.Periods) == 0 {
		return 1
	}
	return season.Slots(l.Periods[len(l.Periods)-1])
}

func (l *Layout) slots(index int64) [season.Most]int {
	index, _ = l.Alike(index)
	return l.ownSlots(index)
}

func (l *Layout) ownSlots(index int64) (slots [season.Most]int) {
	for k, period := range l.Periods {
		slots[k] = season.Slot(index, period)
	}
	return slots
}

// Size returns the most bytes that a state takes.
func (l *Layout) Size() int64 {
	size := int(unsafe.Sizeof(State{})) + 16*l.Reach + 8*scales*(l.longest()+1) + 8*l.Inputs*(l.Inputs+8)
	for _, period := range l.Periods {
		size += scales * (int(unsafe.Sizeof(cycle{})) + 8*(speeds+3)*season.Slots(period))
	}
	return int64(size)
}

// The scales on which a series is smoothed. On that of fourth roots, seasons and trends nearly
// multiply, as on that of logarithms, but zeros need no care and the unit does not matter.
const (
	plain = iota
	root
	scales
)

func transform(scale int, y float64) float64 {
	if scale == root {
		return math.Sqrt(math.Sqrt(max(0, y)))
	}
	return y
}

func restore(scale int, u float64) float64 {
	if scale == plain {
		return u
	}
	if u < 0 {
		return 0
	}
	return u * u * u * u
}

// Where a view's seasons come from.
const (
	slow = iota // the series' own indices, over many cycles
	fast        // or over the last few
	speeds
	none    = speeds
	latest  = speeds + 1 // the shortest period's last cycle, which suits a stretch of unusual days
	carried = speeds + 2 // the slow indices, and how that cycle departed from them
	pooled  = speeds + 3 // the layout's profile
)

// Views is the number of ways in which a series is seen.
const Views = 8

var views = [Views]struct{ scale, seasons int }{
	{plain, none}, {plain, slow}, {plain, fast}, {root, slow}, {root, fast},
	{root, latest}, {root, carried}, {root, pooled},
}

func slowView(scale int) int { return 1 + speeds*scale }

// A State is what the values of a series so far say of the next.
type State struct {
	*Layout
	Index    int64   // of the latest step
	Seen     float64 // values
	Negative bool    // one was

	Last, Typical      float64 // the latest value, and the running mean of their sizes
	Zeros              float64 // the running share of them that are 0
	SinceNonzero       float64 // steps
	Volatility, Unrest float64 // the best filter's recent errors: the last few, and those from its last anchors

	values, surprises ring
	seasons           [scales]seasons
	regression        regression
	filters           [Views][len(rates)]filter
	rootLevel         float64 // by which the profile is multiplied

	anchorAge, anchors int
	clipped            float64 // the sign of the last value's excess, if it was an outlier
}

// New returns the state of a series that has no values.
func New(l *Layout) *State {
	s := &State{Layout: l, regression: newRegression(l.Inputs)}
	s.values.size, s.surprises.size = l.Reach, l.Reach
	for scale := range s.seasons {
		s.seasons[scale] = newSeasons(l)
	}
	return s
}

// Value returns that of a step, or NaN if it is missing or out of reach.
func (s *State) Value(index int64) float64 { return s.values.at(s.Index - index) }

// Surprise returns how far a step's value lay above what a steady forecast expected, or NaN.
func (s *State) Surprise(index int64) float64 { return s.surprises.at(s.Index - index) }

// shifts returns what each view adds to its level at a step, for the seasons and the inputs' effects.
func (s *State) shifts(index int64, effects [scales]float64) [Views]float64 {
	first, second := s.Alike(index)
	shifts := s.shiftsAt(s.ownSlots(first), effects)
	if second != first {
		for v, other := range s.shiftsAt(s.ownSlots(second), effects) {
			shifts[v] = (shifts[v] + other) / 2
		}
	}
	return shifts
}

func (s *State) shiftsAt(slots [season.Most]int, effects [scales]float64) (shifts [Views]float64) {
	for v, view := range views {
		switch shifts[v] = effects[view.scale]; {
		case view.seasons < speeds:
			shifts[v] += s.seasons[view.scale].at(&slots, view.seasons, len(s.Periods))
		case view.seasons == latest && len(s.Periods) > 0:
			shifts[v] += s.seasons[view.scale].cycles[0].latest[slots[0]]
		case view.seasons == carried && len(s.Periods) > 0:
			shifts[v] = shifts[slowView(view.scale)] + s.seasons[view.scale].cycles[0].departures[slots[0]]
		case view.seasons == pooled && len(s.Profile) > 0:
			shifts[v] += s.rootLevel * s.Profile[slots[len(s.Periods)-1]]
		}
	}
	return shifts
}

// Add takes the value of a step, which must be later than any before, and its inputs.
func (s *State) Add(index int64, y float64, x []float64) {
	if s.Seen > 0 {
		s.skip(index - s.Index - 1)
	}
	s.Index, s.Negative = index, s.Negative || y < 0
	effects := s.regression.effects(x)
	shifts := s.shifts(index, effects)
	if s.Seen == 0 {
		s.start(y, shifts)
	} else {
		y = s.correct(y, shifts)
	}
	s.Seen++
	s.Last = y
	s.values.push(y)
	s.Typical += (math.Abs(y) - s.Typical) * max(1/s.Seen, typicalRate)
	zero := 0.0
	if s.SinceNonzero++; y == 0 {
		zero = 1
	} else {
		s.SinceNonzero = 0
	}
	s.Zeros += (zero - s.Zeros) * max(1/s.Seen, typicalRate)
	s.rootLevel += (transform(root, y) - shifts[Views-1] - s.rootLevel) * max(1/s.Seen, typicalRate)

	var unexplained [scales]float64
	for scale := range s.seasons {
		u := transform(scale, y)
		unexplained[scale] = u - shifts[slowView(scale)] + effects[scale]
		if s.seasons[scale].add(s, u-effects[scale]) {
			s.restart(scale)
		}
	}
	s.regression.add(x, unexplained)
}

func (s *State) start(y float64, shifts [Views]float64) {
	s.rootLevel = transform(root, y)
	for v, view := range views {
		level := transform(view.scale, y) - shifts[v]
		if view.seasons == pooled && len(s.Profile) > 0 {
			const least = 0.2 // where the others are nearly always zero
			s.rootLevel /= max(least, 1+s.Profile[s.slots(s.Index)[len(s.Periods)-1]])
			level = s.rootLevel
		}
		for k := range s.filters[v] {
			s.filters[v][k] = filter{level: level, anchorLevel: level}
		}
	}
	s.surprises.push(0)
}

// restart drops what the filters made of a season that has only now come round.
func (s *State) restart(scale int) {
	for v, view := range views {
		for k := 0; view.scale == scale && view.seasons != none && view.seasons != pooled && k < len(rates); k++ {
			f, level := &s.filters[v][k], s.seasons[scale].level
			f.level, f.trend, f.anchorLevel, f.anchorTrend = level, 0, level, 0
		}
	}
}

// skip passes over missing steps. The moving averages take forecasts in their place.
func (s *State) skip(steps int64) {
	if steps <= 0 {
		return
	}
	filled := min(steps, int64(s.longest())+1)
	for range min(steps-filled, int64(s.Reach)) {
		s.values.push(math.NaN())
		s.surprises.push(math.NaN())
	}
	s.Index += steps - filled
	for range filled {
		s.Index++
		s.values.push(math.NaN())
		s.surprises.push(math.NaN())
		shifts := s.shifts(s.Index, [scales]float64{})
		for scale := range s.seasons {
			v := slowView(scale)
			if s.seasons[scale].add(s, s.filters[v][steady].level+shifts[v]) {
				s.restart(scale)
			}
		}
	}
	for k, r := range rates {
		moved := r.reach(float64(min(steps, int64(s.Ahead))))
		for v := range s.filters {
			f := &s.filters[v][k]
			f.level, f.anchorLevel = f.level+moved*f.trend, f.anchorLevel+moved*f.anchorTrend
		}
	}
}

// usable reports whether a view suits the series.
func (s *State) usable(v int) bool {
	if views[v].scale == root && s.Negative {
		return false
	}
	switch views[v].seasons {
	case latest:
		return len(s.Periods) > 0
	case carried:
		return len(s.Periods) > 1
	case pooled:
		return len(s.Profile) > 0
	}
	return true
}

// best returns the view and the rate with the least error one step ahead.
func (s *State) best() (view, rate int) {
	for v := range s.filters {
		for k := 0; k < len(rates) && s.usable(v); k++ {
			if s.filters[v][k].near < s.filters[view][rate].near {
				view, rate = v, k
			}
		}
	}
	return view, rate
}

// correct scores every filter on a value and moves it. It returns the value, cut back if it is absurd.
func (s *State) correct(y float64, shifts [Views]float64) float64 {
	v, k := s.best()
	best := &s.filters[v][k]
	expected := restore(views[v].scale, best.level+rates[k].first()*best.trend+shifts[v])
	bound, excess := absurd*max(best.near, s.Typical/min(s.Seen, 4)), 0.0
	if miss := y - expected; math.Abs(miss) > bound && bound > 0 && miss*s.clipped <= 0 {
		y, excess = expected+math.Copysign(bound, miss), miss
	}
	s.clipped = excess
	s.Volatility += (math.Abs(y-expected) - s.Volatility) * max(1/s.Seen, volatilityRate)
	s.surprises.push(y - restore(views[v].scale, s.filters[v][steady].level+shifts[v]))

	s.anchorAge++
	var reaches [len(rates)]float64
	for k := range rates {
		reaches[k] = rates[k].reach(float64(s.anchorAge))
	}
	far := math.Abs(y - restore(views[v].scale, best.anchorLevel+reaches[k]*best.anchorTrend+shifts[v]))
	s.Unrest += (far - s.Unrest) * max(1/s.Seen, 1/float64(max(s.Ahead, leastUnrestSteps)))
	memory := float64(max(leastMemory, memoryPerStep*s.Ahead, memoryPerPeriod*s.longest()))
	l := lesson{y: y, young: 1 / (s.Seen + 1), lossRate: max(1/s.Seen, 1/memory)}
	l.latelyRate = max(1/s.Seen, 1/(latelySpans*float64(max(s.Ahead, leastUnrestSteps))))
	// The spans alternate, so that the anchor does not always fall on the same place in a season.
	if l.anchor = s.anchorAge >= s.Ahead+s.anchors%2; l.anchor {
		s.anchorAge, s.anchors = 0, s.anchors+1
	}
	for v, view := range views {
		l.scale, l.shift, l.u = view.scale, shifts[v], transform(view.scale, y)-shifts[v]
		for k := 0; k < len(rates) && s.usable(v); k++ {
			s.filters[v][k].learn(&l, &rates[k], reaches[k])
		}
	}
	return y
}

// A ring holds the latest values, and takes memory only as it fills.
type ring struct {
	size, next int
	values     []float64
}

func (r *ring) push(v float64) {
	if n := len(r.values); n < r.size {
		if n == cap(r.values) {
			r.values = slices.Grow(r.values[:n:n], min(n+16, r.size-n))
		}
		r.values = append(r.values, v)
	} else {
		r.values[r.next] = v
	}
	if r.next++; r.next == r.size {
		r.next = 0
	}
}

// at returns the value from so many pushes ago, or NaN.
func (r *ring) at(back int64) float64 {
	if back < 0 || back >= int64(len(r.values)) {
		return math.NaN()
	}
	at := r.next - 1 - int(back)
	if at < 0 {
		at += len(r.values)
	}
	return r.values[at]
}
