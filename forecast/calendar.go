package forecast

import (
	"math"
	"time"

	"example.com/accrete"
	"example.com/accrete/forecast/internal/grid"
	"example.com/accrete/forecast/internal/season"
)

const (
	// A day was unusual if it was so many usual errors from what was expected, and plainly so at the second.
	unusualErrors, plainErrors = 2.5, 5

	// A day that was plainly unusual in two years moves the forecast this share of the way to what it
	// was like. That needs no examples, of which a few series have few.
	holidayShare = 0.85
)

// earlierYears is what a day was like before, which is how holidays are known.
type earlierYears struct {
	byDate, byWeekday sameDays
	drift, value      float64 // the median change from the origin to it, and its median value at today's level
}

// sameDays are the days that match one in each earlier year.
type sameDays struct {
	surprise      float64 // their median
	value         float64 // the median of the unusual ones, at today's level
	known         int
	agreed, plain int // how many more were unusual, and plainly so, on one side than on the other
}

// lookBack has NaN for what the series is too young to know.
func (a *asker) lookBack(t accrete.Time) earlierYears {
	s, nan := a.series, math.NaN()
	g := &s.fit.grid
	if !g.HasDays() || g.Year() > float64(s.Reach) {
		return earlierYears{sameDays{surprise: nan}, sameDays{surprise: nan}, nan, nan}
	}
	indexOf := func(daysAgo int) int64 {
		index, open := g.Index(accrete.Time{Value: t.Value - float64(daysAgo)*24*60*60, Offset: t.Offset})
		if !open {
			return s.Index + math.MaxInt32 // which has no value
		}
		return index
	}
	date, level := t.Date(), a.around(s.Index-a.week())
	var byDate, byWeekday [years]int64
	var drifts, values [years]float64
	for k := range years {
		ago := grid.SameDate(date, 1+k)
		byDate[k], byWeekday[k] = indexOf(ago), indexOf(grid.SameWeekday(date, 1+k))
		like := indexOf((ago + 3) / 7 * 7)
		then := a.around(like - int64(a.q.step) - a.week())
		drifts[k], values[k] = a.around(like)-then, s.Value(byWeekday[k])-then+level
	}
	return earlierYears{a.sameDays(&byDate, level), a.sameDays(&byWeekday, level), median(drifts[:]), median(values[:])}
}

func (a *asker) sameDays(steps *[years]int64, level float64) (d sameDays) {
	var surprises, values [years]float64
	for k, index := range steps {
		if surprises[k], values[k] = a.series.Surprise(index), math.NaN(); math.IsNaN(surprises[k]) {
			continue
		}
		errors, side := math.Abs(surprises[k])/a.outlook.Far, int(math.Copysign(1, surprises[k]))
		if d.known++; errors > unusualErrors {
			values[k], d.agreed = a.series.Value(index)-a.around(index)+level, d.agreed+side
		}
		if errors > plainErrors {
			d.plain += side
		}
	}
	d.surprise, d.value = median(surprises[:]), median(values[:])
	d.agreed, d.plain = max(d.agreed, -d.agreed), max(d.plain, -d.plain)
	return d
}

func (d *sameDays) move(forecast float64) float64 {
	if d.plain < 2 || math.IsNaN(d.value) {
		return forecast
	}
	return forecast + holidayShare*(d.value-forecast)
}

// addTo gives unusual days one feature if several agree, and another if there is only one to go by.
func (y *earlierYears) addTo(q *question) {
	for _, d := range [...]*sameDays{&y.byDate, &y.byWeekday} {
		switch q.addErrors(d.surprise); {
		case d.agreed >= 2:
			q.compare(d.value, q.base)
		case d.known == 1 && d.agreed == 1:
			q.compare(q.base, d.value)
		default:
			q.add(0, 0)
		}
	}
	q.addErrors(y.drift)
	q.compare(y.value)
}

func (a *asker) week() int64 { return int64(a.series.fit.grid.Year()/52.18 + 0.5) }

// around returns the mean value near a step, over two weeks.
func (a *asker) around(index int64) float64 {
	const most = 28 // values, which are spread out if there are more
	s := a.series
	width := 2 * a.week()
	var sum, n float64
	for k := int64(0); k < width; k += 1 + width/most {
		if v := s.Value(index - width/2 + k); !math.IsNaN(v) {
			sum, n = sum+v, n+1
		}
	}
	return sum / n
}

func (a *asker) addCalendar(t accrete.Time, index int64, periods []float64) {
	s, q, nan := a.series, &a.q, math.NaN()
	if q.add(float64(season.Slot(index, periods[0]))); !t.IsDate() {
		q.add(float64(season.Slot(index, periods[len(periods)-1])), nan, nan, nan, nan)
		return
	}
	date := t.Date()
	_, month, day := date.Date()
	if q.add(float64(31*int(month) + day)); !s.fit.grid.HasDays() {
		q.add(float64(day), nan, nan, nan)
		return
	}
	q.add(float64(day), mondayFirst(date), float64(month), mondayFirst(s.time.Date()))
}

// movedDays returns how a month or a quarter differs from itself in other years: in its working
// days, and in whether it has Easter.
func (a *asker) movedDays(t accrete.Time) (working, easter float64) {
	months := a.series.fit.grid.Months()
	if months == 0 || months > 3 {
		return math.NaN(), math.NaN()
	}
	year, month, _ := t.Date().Date()
	first := time.Date(year, month-(month-1)%time.Month(months), 1, 0, 0, 0, 0, time.UTC)
	if months == 1 {
		working = workingDays(first) - float64(first.AddDate(0, 1, -1).Day())*5/7
	}
	const inMarch = 0.25 // of years
	if grid.Easter(year).Month() == time.March {
		easter = 1
	}
	switch last := first.Month() + time.Month(months) - 1; {
	case last == time.March:
		return working, easter - inMarch
	case first.Month() == time.April:
		return working, inMarch - easter
	}
	return working, 0
}

func mondayFirst(t time.Time) float64 { return float64((t.Weekday() + 6) % 7) }

// workingDays counts the days from Monday to Friday in the month that begins at first.
func workingDays(first time.Time) float64 {
	n := 20.0
	for day := first.AddDate(0, 0, 28); day.Month() == first.Month(); day = day.AddDate(0, 0, 1) {
		if mondayFirst(day) < 5 {
			n++
		}
	}
	return n
}
