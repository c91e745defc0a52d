package forecast

import (
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/forecast/internal/grid"
	"example.com/accrete/forecast/internal/season"
)

// someOf returns at most so many items, evenly spread.
func someOf[T any](items []T, most int) []T {
	some := make([]T, min(len(items), most))
	for i := range some {
		some[i] = items[i*len(items)/len(some)]
	}
	return some
}

// survey finds the fit's grid and layout from the values up to its time.
func (f *fit) survey(all []*series, ahead int) {
	var points [][]point
	var times [][]accrete.Time
	several := slices.DeleteFunc(slices.Clone(all), func(s *series) bool {
		return len(s.points) < 2 || s.points[1].time.Value > f.until
	})
	unknown := func(p point) bool { return math.IsNaN(p.value) || p.time.Value > f.until }
	for _, s := range someOf(several, surveyedSeries) {
		own := slices.DeleteFunc(slices.Clone(s.points), unknown)
		own = own[max(0, len(own)-mostReplayed/min(len(several), surveyedSeries)):]
		when := make([]accrete.Time, len(own))
		for i, p := range own {
			when[i] = p.time
		}
		points, times = append(points, own), append(times, when)
	}
	if f.grid = grid.Find(times); !f.grid.Known() {
		return
	}
	var stretches []season.Stretch
	var rows, placed int
	for _, own := range points {
		s, n := f.stretch(own)
		stretches, rows, placed = append(stretches, s), rows+len(own), placed+n
		f.span = max(f.span, len(s.Values))
	}
	f.astray, f.omitsZeros = 1-float64(placed)/float64(rows), omitsZeros(stretches)

	// A season or a lag is laid out once it may come within reach before the next fit.
	reach := int(float64(f.span)*(1+2*growth)) + 2*ahead + youngSteps
	known := slices.DeleteFunc(f.grid.Periods(), func(period float64) bool { return period > float64(reach) })
	f.layout.Periods = season.Find(searched(stretches), known, f.grid.Year())
	f.layout.Alike = f.grid.Alike
	f.layout.Ahead, f.layout.Inputs, f.layout.Reach = ahead, len(f.inputs), recentSteps
	if n := len(f.layout.Periods); n > 0 {
		f.layout.Reach += cycles * season.Slots(f.layout.Periods[n-1])
		f.layout.Profile = profile(stretches, f.layout.Periods[n-1])
	}
	if year := f.grid.Year(); f.grid.HasDays() && year < float64(reach) {
		f.layout.Reach = max(f.layout.Reach, int(year*(years+0.1)))
	}
	f.layout.Reach = min(f.layout.Reach, reach, mostValues)
	switch {
	case len(known) > 0:
		f.naive = season.Slots(known[0])
	case len(f.layout.Periods) > 0:
		f.naive = season.Slots(f.layout.Periods[0])
	}
}

// stretch lays the latest points out by step, and returns how many have a step of their own.
func (f *fit) stretch(points []point) (s season.Stretch, placed int) {
	if len(points) == 0 {
		return s, 0
	}
	const sparsest = 8 // steps for each value, so that one stray date costs little
	last, _ := f.grid.Index(points[len(points)-1].time)
	previous := int64(math.MinInt64)
	for _, p := range points {
		index, open := f.grid.Index(p.time)
		if !open || index <= previous {
			continue
		}
		if placed, previous = placed+1, index; last-index >= int64(sparsest*len(points)) || index > last {
			continue
		}
		if s.Values == nil {
			s = season.Stretch{First: index, Values: slices.Repeat([]float64{math.NaN()}, int(last-index)+1)}
		}
		s.Values[index-s.First] = p.value
	}
	return s, placed
}

// omitsZeros reports whether many steps are missing among positive counts, many of which are 1.
func omitsZeros(stretches []season.Stretch) bool {
	var steps, missing, ones int
	for _, s := range stretches {
		for _, v := range s.Values {
			switch steps++; {
			case math.IsNaN(v):
				missing++
			case v == 1:
				ones++
			case v <= 0:
				return false
			}
		}
	}
	return 5*missing > steps && 10*ones > steps-missing
}

// searched returns copies of the ends of a few of the longer stretches.
func searched(stretches []season.Stretch) []season.Stretch {
	longer := slices.Clone(stretches)
	slices.SortStableFunc(longer, func(a, b season.Stretch) int { return len(b.Values) - len(a.Values) })
	some := someOf(longer[:min(len(longer), max(searchedSeries, len(longer)/2))], searchedSeries)
	for i, s := range some {
		from := max(0, len(s.Values)-searchedSteps)
		some[i] = season.Stretch{First: s.First + int64(from), Values: slices.Clone(s.Values[from:])}
	}
	return some
}

// profile returns the mean season of the stretches that are never negative, if there are enough.
// It changes their values.
func profile(stretches []season.Stretch, period float64) []float64 {
	stretches = slices.DeleteFunc(slices.Clone(stretches), func(s season.Stretch) bool {
		return float64(len(s.Values)) < 1.5*period || slices.ContainsFunc(s.Values, func(v float64) bool { return v < 0 })
	})
	if len(stretches) < leastPooled {
		return nil
	}
	for _, s := range stretches {
		for i, v := range s.Values {
			s.Values[i] = math.Sqrt(math.Sqrt(v))
		}
	}
	return season.Profile(stretches, period)
}
