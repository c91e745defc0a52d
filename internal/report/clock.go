package report

import (
	"math"
	"slices"
	"strconv"
	"time"

	"example.com/accrete"
	"example.com/accrete/learner"
)

// A stream says that a line chart's points are at rows, and that each stands for those since the last.
type stream struct {
	First number       `json:"first"`           // the first point's first row
	Means bool         `json:"means,omitempty"` // so neighbours may be averaged
	Clock *streamClock `json:"clock,omitempty"`
}

// A streamClock offers times in place of a stream's rows.
type streamClock struct {
	Axis      chartAxis `json:"axis"`
	Start     number    `json:"start"`     // the time of the first row
	Times     []number  `json:"times"`     // by point; they never fall, and only the first may be null
	Preferred bool      `json:"preferred"` // over rows

	// The times of each point's first and last rows as forget reads them, if they are the rows' own.
	Since []string `json:"since,omitempty"`
	Until []string `json:"until,omitempty"`
}

var rowAxis = chartAxis{Label: "row", Unit: count}

// timeAxis returns the axis of [source.timeOf].
func (s *source) timeAxis() chartAxis {
	switch last := s.model.TimeOf(s.Rows); {
	case last.IsZero():
		return chartAxis{Label: "time learned", Unit: instant}
	case last.IsDate():
		return chartAxis{Label: s.name(s.Spec.Time), Unit: date}
	}
	return chartAxis{Label: s.name(s.Spec.Time), Unit: serial}
}

// timeOf returns a row's own time, or else when it was learned, or else NaN.
func (s *source) timeOf(row float64) float64 {
	if own := s.model.TimeOf(int64(max(row, 1))); !own.IsZero() {
		// One offset for all, or the end of summer time would turn the axis back.
		return own.Value + float64(s.model.TimeOf(s.Rows).Offset)
	}
	if s.Since == "" && s.learnedAt != nil {
		if t := s.learnedAt(int64(max(row, 1))); !t.IsZero() {
			return float64(t.UnixMilli()) / 1000
		}
	}
	return math.NaN()
}

// streamOf describes points at these rising rows.
func (s *source) streamOf(v *View, first float64, rows []float64) *stream {
	st := &stream{First: number(first)}
	times, ok := rising(mapped(slices.Concat([]float64{first}, rows), s.timeOf))
	if !ok {
		v.note("The rows did not come in order of time, so they are drawn by number.")
		return st
	}
	if low, high := extent(times[1:]); !(low < high) {
		return st
	}
	c := &streamClock{Axis: s.timeAxis(), Start: number(times[0]), Times: numbers(times[1:]), Preferred: spreadOut(times)}
	if s.Since != "" {
		latest := s.model.TimeOf(int64(first))
		spell := func(row float64) string { // a straggler must not stretch a span over earlier ones
			if t := s.model.TimeOf(int64(row)); latest.IsZero() || t.Value > latest.Value {
				latest = t
			}
			return spelled(latest)
		}
		for _, row := range rows {
			c.Since, c.Until = append(c.Since, spell(min(first, row))), append(c.Until, spell(row))
			first = row + 1
		}
	}
	st.Clock = c
	return st
}

// axisOfRows returns an axis for some rows, and the place of a row on it. It is of time
// where a line's would be.
func (s *source) axisOfRows(from, to float64) (chartAxis, func(row float64) float64) {
	const samples = 100
	rows := tabulate(samples, func(i int) float64 { return math.Ceil(from + (to-from)*float64(i+1)/samples) })
	x, place := rowAxis, func(row float64) float64 { return row }
	if c := s.streamOf(new(View), from, rows).Clock; c != nil && c.Preferred && finite(float64(c.Start)) {
		x, place = c.Axis, s.timeOf
	}
	x.Range = numbers([]float64{place(from), place(to)})
	return x, place
}

// rising levels out the times of stragglers. It fails if any is far behind.
func rising(times []float64) (_ []float64, ok bool) {
	const slack = 0.02 // of the whole range: about the width of a finger
	low, high := extent(times)
	for i := 1; i < len(times); i++ {
		if times[i-1]-times[i] > slack*(high-low) {
			return nil, false
		}
		if finite(times[i-1]) && !(times[i] >= times[i-1]) {
			times[i] = times[i-1]
		}
	}
	return times, true
}

// spreadOut reports whether an axis of these rising times would show most points apart, as it
// would not those of one large upload.
func spreadOut(times []float64) bool {
	const sliver = 0.01
	low, high := extent(times)
	most := len(times) * 2 / 3
	for i := range len(times) - most {
		if !(times[i+most]-times[i] > sliver*(high-low)) {
			return false
		}
	}
	return true
}

// spelled always gives the time of day, as forget takes a bare date for all of its day.
func spelled(t accrete.Time) string {
	if t.Form == learner.LocalTime {
		return t.Date().Format(localLayout)
	}
	return t.String()
}

const localLayout = "2006-01-02T15:04:05.999999"

// placesInTime reads a table's times for an axis. All are on the clock of the last.
func placesInTime(texts []string) (places []float64, u unit) {
	u, offset := serial, 0
	places = mapped(texts, func(text string) float64 {
		for _, layout := range []string{time.RFC3339Nano, localLayout, time.DateOnly} {
			if t, err := time.Parse(layout, text); err == nil {
				_, offset = t.Zone()
				u = date
				return float64(t.UnixMicro()) / 1e6
			}
		}
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			return value
		}
		return math.NaN()
	})
	return mapped(places, func(place float64) float64 { return place + float64(offset) }), u
}
