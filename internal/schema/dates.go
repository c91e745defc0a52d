package schema

import (
	"math"
	"slices"
	"time"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
)

// A measure is what a column of dates gives beyond its [timeParts].
type measure int

// Model files store these numbers, so new measures go at the end.
const (
	measureElapsed measure = iota
	measureYearDay
	measureGap // from another column's date in the same row
	measureUniversalHour
	measureCount
)

// The first few columns of dates are all measured from one another, and some more from
// the first alone, so that gaps do not grow as the square of the columns.
const pairedDates, gappedDates = 4, 16

// epoch is the same for all models, so that they merge, and recent, so that a float32 resolves minutes.
var epoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// A dateInput is an input that holds a measure.
type dateInput struct {
	measure
	of, from *column // the same, but for a gap
	at       int     // among the schema's inputs
}

func (d dateInput) described() learner.Input {
	suffix := [measureCount]string{"days_since_2020", "day_of_year", "days_after_" + d.from.name, "utc_hour"}[d.measure]
	return learner.Input{
		Name: d.of.name + "." + suffix, Column: d.of.name, Calendar: d.measure <= measureYearDay, Late: d.of.late,
		Cyclic: d.measure == measureUniversalHour || d.measure == measureGap && (d.of.axis || d.from.axis),
	}
}

// value returns the measure of a row whose columns have these moments.
func (d dateInput) value(of, from cell.Moment) float64 {
	if !of.HasDate || !from.HasDate {
		return math.NaN()
	}
	// Seconds are dropped, as many spellings drop them.
	minute := func(t time.Time) float64 { return float64(t.Truncate(time.Minute).Unix()) }
	switch d.measure {
	case measureElapsed:
		return (minute(of.Time) - minute(epoch)) / secondsPerDay
	case measureYearDay:
		return float64(of.Time.YearDay())
	case measureUniversalHour:
		return hourOf(of.Time.UTC())
	}
	if of.Zoned != from.Zoned { // the one without a zone is on the other's clock
		return (minute(wallClock(of.Time)) - minute(wallClock(from.Time))) / secondsPerDay
	}
	return (minute(of.Time) - minute(from.Time)) / secondsPerDay
}

// held returns the end of the last day learned in place of a later moment, unless the days learned
// include its measure. A stream's dates only rise, so a linear model takes its own early errors for
// a trend, and would follow that further astray with each day.
func (d dateInput) held(m cell.Moment) cell.Moment {
	known := d.of.sampleAs(role.Time)
	if d.measure > measureYearDay || known == nil || known.cells < leastKnownCells {
		return m
	}
	first, end := epoch.AddDate(0, 0, known.span[0]), epoch.AddDate(0, 0, known.span[1]+1)
	if m.Time.Before(end) {
		return m
	}
	for year := first.Year(); d.measure == measureYearDay && year <= first.Year()+1; year++ {
		if at := m.Time.AddDate(year-m.Time.Year(), 0, 0); !at.Before(first) && at.Before(end) {
			return m
		}
	}
	m.Time = end.Add(-time.Minute)
	return m
}

func hourOf(t time.Time) float64 { return float64(t.Hour()) + float64(t.Minute())/60 }

// wallClock returns the time in UTC at which clocks there read as t's does.
func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// dateInputs lists a schema's measures.
type dateInputs struct {
	inputs []dateInput
	dated  []*column // those that have been given their measures, in that order
}

func (d *dateInputs) add(c *column) {
	c.dated, c.births, d.dated = true, cell.NamesBirth(c.name), append(d.dated, c)
}

// mostMeasures is how many inputs [Schema.addMeasures] may add for one column.
const mostMeasures = 2 + pairedDates

// addMeasures gives a column of dates its measures. A model without a target
// gets only gaps: by its place in the calendar, every new row would be an anomaly.
func (s *Schema) addMeasures(c *column) {
	if s.Declared.Target != "" {
		s.addMeasure(dateInput{measure: measureElapsed, of: c, from: c})
		s.addMeasure(dateInput{measure: measureYearDay, of: c, from: c})
		if c.clock.mixed {
			s.addMeasure(dateInput{measure: measureUniversalHour, of: c, from: c})
		}
	}
	for i, earlier := range s.dates.dated[:min(len(s.dates.dated), pairedDates)] {
		if n := len(s.dates.dated); n < pairedDates || i == 0 && n < gappedDates {
			s.addMeasure(dateInput{measure: measureGap, of: c, from: earlier})
		}
	}
	s.dates.add(c)
}

func (s *Schema) addMeasure(d dateInput) int {
	d.at = len(s.inputs)
	s.dates.inputs, s.inputs = append(s.dates.inputs, d), append(s.inputs, d.described())
	return d.at
}

// lacksMeasures reports whether learning the table gives f's column its measures.
func (f *field) lacksMeasures() bool {
	if f.role != role.Time || f.column != nil && f.column.dated {
		return false
	}
	for row := range f.cells.Len() {
		if moment, _ := f.moment(row); !moment.Time.IsZero() {
			return moment.HasDate
		}
	}
	return false
}

// measureDates fills in x from the moments that were just read, and forgets them.
func (b *Binding) measureDates(x []float64, learning bool) {
	s := b.schema
	for _, d := range s.dates.inputs {
		of := b.moments[d.of.index]
		if learning && d.measure == measureElapsed && d.of.role == role.Time {
			s.observeDate(d.of, d.value(of, of))
		}
		if s.Declared.Smooth && d.measure <= measureYearDay && d.of.movesOn() {
			continue
		}
		if b.Far {
			of = d.held(of)
		}
		x[d.at] = d.value(of, b.moments[d.from.index])
	}
	for _, c := range s.dates.dated {
		b.moments[c.index] = cell.Moment{}
	}
}

// observeDate notes a date that is being learned. It goes row by row, so that what
// a learner is shown does not depend on how the rows are cut into tables.
func (s *Schema) observeDate(c *column, day float64) {
	if !c.order.Scattered() {
		c.order.Add(day)
	}
	if c.index < s.sampled() {
		c.observe(role.Time, 1, func(int) float64 { return day })
	}
}

// movesOn reports whether c's dates seem to be its stream's own. Births are not, even if sorted.
func (c *column) movesOn() bool { return !c.order.Scattered() && !c.births }

// placeMeasures adds a site's measures to the united schema.
func (u *Union) placeMeasures(site *learner.Site, s *Schema, united map[*column]*column) {
	dates := &u.Schema.dates
	for _, c := range s.dates.dated {
		to := united[c]
		if !to.dated {
			dates.add(to)
		}
		if !to.order.Scattered() {
			to.order = c.order
		}
	}
	for _, d := range s.dates.inputs {
		to := dateInput{measure: d.measure, of: united[d.of], from: united[d.from]}
		same := func(e dateInput) bool { return e.measure == to.measure && e.of == to.of && e.from == to.from }
		if i := slices.IndexFunc(dates.inputs, same); i >= 0 {
			site.Inputs[d.at] = dates.inputs[i].at
		} else {
			site.Inputs[d.at] = u.Schema.addMeasure(to)
		}
	}
}

// codeDates follows the columns, to which it refers by their places.
func (s *Schema) codeDates(c *codec.Coder, columns []*column) {
	codeColumn := func(col **column) {
		at := 0
		if *col != nil {
			at = (*col).index
		}
		if c.Index(&at, 0, len(columns)); c.Decoded() {
			*col = columns[at]
		}
	}
	codec.Slice(c, &s.dates.dated, func(col **column) {
		if codeColumn(col); c.Decoded() {
			(*col).dated, (*col).births = true, cell.NamesBirth((*col).name)
		}
		if !c.Failed() {
			order := &(*col).order
			c.Finite(&order.Last)
			c.Count(&order.Count)
			c.Count(&order.Falls)
		}
	})
	codec.Slice(c, &s.dates.inputs, func(d *dateInput) {
		c.Index((*int)(&d.measure), 0, int(measureCount))
		codeColumn(&d.of)
		codeColumn(&d.from)
		if c.Index(&d.at, 0, len(s.inputs)); c.Decoded() {
			c.Check(!s.inputs[d.at].Categorical, "measure of a date")
			s.inputs[d.at].Calendar = d.described().Calendar
		}
	})
}
