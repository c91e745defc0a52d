package smooth

import "math"

// An Outlook weighs a state's filters, for any number of forecasts from its latest step.
type Outlook struct {
	*State
	Near, Far float64 // the least mean absolute errors: one step ahead, and over all the steps

	weights [2][Views][len(rates)]float64 // by those two errors
	lately  float64                       // multiplies the error to expect
	view    int                           // the best
}

// Look readies o for a state that has a value.
func (o *Outlook) Look(s *State) {
	o.State, o.Near, o.Far = s, math.Inf(1), math.Inf(1)
	lately := math.Inf(1)
	for v := range s.filters {
		for k := 0; k < len(rates) && s.usable(v); k++ {
			f := &s.filters[v][k]
			if f.near < o.Near {
				o.Near, o.view = f.near, v
			}
			if f.lately < lately {
				lately = f.lately
			}
			if f.far < o.Far {
				o.Far = f.far
			}
		}
	}
	tiny := 1e-9*s.Typical + 1e-300
	trust := s.Seen / (s.Seen + trustedAfter)
	near, far := nearSharpness*trust/(o.Near+tiny), farSharpness*trust/(o.Far+tiny)
	recent := latelySharpness * trust / (max(lately, o.Far/2) + tiny)
	o.weights = [2][Views][len(rates)]float64{}
	for v := range s.filters {
		for k := 0; k < len(rates) && s.usable(v); k++ {
			f := &s.filters[v][k]
			excess := near * (f.near - o.Near)
			o.weights[0][v][k] = decay(excess)
			o.weights[1][v][k] = decay(nearInFar*excess + far*(f.far-o.Far) + recent*(f.lately-lately))
		}
	}
	// A few values may agree by chance.
	least := max(firstError*s.Typical/(s.Seen*s.Seen), leastError*s.Typical)
	o.Near = max(o.Near, least)
	o.Far = max(o.Far, o.Near)
	o.lately = math.Pow(max(1./3, min(s.Unrest/(o.Far+tiny), 8)), unrestPower)
}

// decay is nearly exp(-x), and quicker.
func decay(x float64) float64 {
	w := 1 / (1 + x/8)
	w *= w
	w *= w
	return w*w + 1e-100
}

// A Forecast is what the filters say of one step.
type Forecast struct {
	Value, Error float64 // their weighted mean, and the size of error to expect

	ByView [Views]float64      // weighted within each; NaN if it does not suit the series
	ByRate [len(rates)]float64 // likewise
	Effect float64             // of the inputs
	Doubt  float64             // the part of the error that is for want of some

	Level float64 // without the seasons
	shift float64
}

// Forecast answers for a later step, whose inputs may be missing.
func (o *Outlook) Forecast(index int64, x []float64) (f Forecast) {
	steps := float64(index - o.Index)
	along := (steps - 1) / max(1, float64(o.Ahead-1)/2) // 1 where the far error is typical
	f.Error = o.lately * (o.Near + (o.Far-o.Near)*math.Sqrt(min(along, 2)))
	far := min(1, math.Sqrt(along))

	effects := o.regression.effects(x)
	shifts := o.shifts(index, effects)
	var reaches, byRate [len(rates)]float64
	for k := range rates {
		reaches[k] = rates[k].reach(steps)
	}
	total := 0.0
	for v, view := range views {
		if f.ByView[v] = math.NaN(); !o.usable(v) {
			continue
		}
		var sum, weights float64
		for k := range rates {
			filter := &o.filters[v][k]
			w := (1-far)*o.weights[0][v][k] + far*o.weights[1][v][k]
			value := w * restore(view.scale, filter.level+reaches[k]*filter.trend+shifts[v])
			sum, weights, f.ByRate[k], byRate[k] = sum+value, weights+w, f.ByRate[k]+value, byRate[k]+w
		}
		f.ByView[v], f.Value, total = sum/weights, f.Value+sum, total+weights
	}
	for k, weight := range byRate {
		f.ByRate[k] /= weight
	}
	f.Value, f.Effect, f.shift = f.Value/total, effects[plain], shifts[o.view]
	scale := views[o.view].scale
	f.Level = restore(scale, o.filters[o.view][steady].level)
	if doubt := o.regression.doubt(scale, x); doubt > 0 {
		f.Doubt = restore(scale, transform(scale, f.Value)+doubt) - f.Value
		f.Error = math.Hypot(f.Error, f.Doubt)
	}
	return f
}

// Carried returns the value of an earlier step, moved to the seasons and inputs of a forecast.
func (o *Outlook) Carried(index int64, f *Forecast) float64 {
	scale := views[o.view].scale
	u := o.seasons[scale].recent.at(o.Index - index)
	if math.IsNaN(o.Value(index)) {
		return math.NaN()
	}
	return restore(scale, u-o.shifts(index, [scales]float64{})[o.view]+f.shift)
}
