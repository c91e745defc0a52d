package forecast

import (
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/forecast/internal/global"
	"example.com/accrete/forecast/internal/smooth"
)

const (
	cycles      = 6  // of a season that are looked back over
	recentSteps = 32 // that every series remembers

	// The features are those that the linear model reads too, the rest, and then two for each input.
	linearFeatures, otherFeatures = 46, 17
)

// categorical says which features are categories.
func (f *fit) categorical() []bool {
	is := make([]bool, linearFeatures+otherFeatures)
	is[len(is)-1] = true // the series
	for _, in := range f.inputs {
		is = append(is, in.categorical, false)
	}
	return is
}

// A question is a step to be forecast, with all that was known of it at the origin.
type question struct {
	step       int
	base, unit float64 // the smoothers' forecast, and the size of its errors
	doubt      float64 // the part of that which missing inputs cause
	naive      float64
	zeros      float64 // if most recent values are 0, the least share that are: of all, or at this place in a season
	nonzero    float64 // the typical size of the rest
	negative   bool    // the series has been
	unfamiliar bool    // the step is in the first turn of the year that the series meets
	features   []float32
}

// standard returns how far a value lies from the smoothers' forecast, in units of their errors.
func (q *question) standard(y float64) float64 {
	z := (y - q.base) / q.unit
	switch {
	case z > widest:
		return widest
	case z < -widest:
		return -widest
	}
	return z
}

func (q *question) add(values ...float64) {
	for _, v := range values {
		q.features = append(q.features, float32(v))
	}
}

// compare adds other forecasts of the step.
func (q *question) compare(values ...float64) {
	for _, v := range values {
		q.features = append(q.features, float32(q.standard(v)))
	}
}

// addErrors adds amounts that are in the series' unit.
func (q *question) addErrors(values ...float64) {
	for _, v := range values {
		q.compare(q.base + v)
	}
}

// An asker makes the questions from one origin, in memory that it reuses.
type asker struct {
	series  *follower
	outlook smooth.Outlook
	scratch global.Scratch

	q          question
	local      smooth.Forecast
	regressors []float64
}

func (a *asker) look(s *follower) {
	a.series = s
	a.outlook.Look(s.State)
}

// ask returns the question of a later time, which lasts until the next. Inputs that have never
// changed in the series are filled in.
func (a *asker) ask(t accrete.Time, x []float64) *question {
	s, o, q, local := a.series, &a.outlook, &a.q, &a.local
	for j, v := range s.inputs {
		if math.IsNaN(x[j]) && !s.varies[j] {
			x[j] = v
		}
	}
	index, _ := s.fit.grid.Index(t)
	index = max(index, s.Index+1)
	a.regressors = s.fit.regressors(a.regressors, x)
	*local = o.Forecast(index, a.regressors)
	*q = question{
		step: int(min(index-s.Index, math.MaxInt32)), base: local.Value, unit: local.Error, negative: s.Negative,
		naive: s.Value(a.before(index, float64(s.fit.naive), 0)), doubt: local.Doubt, features: q.features[:0],
	}

	if s.Zeros > 0.5 && s.Zeros < 1 {
		q.zeros, q.nonzero = s.Zeros, s.Typical/(1-s.Zeros)
	}
	q.unfamiliar = s.fit.grid.YearEnd(t) && math.IsNaN(s.Value(index-int64(s.fit.grid.Year())))

	past := a.lookBack(t)
	q.base = past.byDate.move(past.byWeekday.move(q.base))

	q.compare(local.ByView[:]...)
	q.compare(local.ByRate[smooth.Slowest], local.ByRate[smooth.Drifting], local.ByRate[smooth.Turning], s.Last)
	q.compare(o.Carried(s.Index, local), o.Carried(s.Index-1, local), o.Carried(s.Index-2, local))
	q.addErrors(local.Effect)
	periods := s.Periods
	if len(periods) == 0 {
		periods = []float64{1}
	}
	alike, _ := s.Alike(index)
	a.addSeason(alike, periods[0])
	a.addSeason(alike, periods[len(periods)-1])
	past.addTo(q)
	q.add(a.movedDays(t))

	q.add(float64(q.step), min(s.Seen, 4*recentSteps), o.Far/o.Near, s.Volatility/o.Near, s.Unrest/o.Far, s.Zeros,
		s.SinceNonzero)
	q.add(q.base/q.unit, q.base/s.Typical)
	q.compare(local.Level)
	a.addCalendar(t, alike, periods)
	q.add(float64(s.place))
	for j := range s.inputs {
		usual := s.Usual(j)
		q.add(float64(narrow(x[j])), float64(narrow((a.regressors[j]-usual)/math.Abs(usual))))
	}
	return q
}

// before returns the latest known step that is whole periods before index, or so many periods before that.
func (a *asker) before(index int64, period float64, more int) int64 {
	periods := max(0, math.Ceil(float64(index-a.series.Index)/period)) + float64(more)
	return index - int64(periods*period+0.5)
}

// addSeason adds what the same place in earlier cycles suggests.
func (a *asker) addSeason(index int64, period float64) {
	s, q := a.series, &a.q
	var values, surprises [cycles]float64
	zeros := 0
	for k := range cycles {
		at := a.before(index, period, k)
		values[k], surprises[k] = s.Value(at), s.Surprise(at)
		if values[k] == 0 {
			zeros++
		}
	}
	q.zeros = min(q.zeros, float64(zeros)/cycles)
	like := a.before(index, period, 0)
	change := s.Last - s.Value(s.Index-(index-like)) // since that cycle
	carried := a.outlook.Carried(like, &a.local)
	q.compare(values[0], values[1], values[0]+change, carried)
	// After large errors the usual pattern is in doubt, and the last cycle may say more.
	doubt := max(0, 1-a.outlook.Far/s.Unrest)
	q.addErrors(doubt*(values[0]-q.base), doubt*(carried-q.base))
	q.addErrors(surprises[0], median(surprises[:3]))
	q.compare(median(values[:3]), median(values[:]))
}

// median returns that of the values that are not NaN, which it reorders.
func median(values []float64) float64 {
	slices.Sort(values) // NaNs first
	for len(values) > 1 && math.IsNaN(values[0]) {
		values = values[1:]
	}
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}
