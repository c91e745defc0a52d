// Package grid finds the step at which series are recorded, and numbers their times by it.
// Dates are taken on the writer's clock, so that daylight saving moves no season.
package grid

import (
	"math"
	"slices"
	"time"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/phrase"
	"example.com/accrete/learner"
)

// Lengths in seconds. A year and a month have their mean lengths.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day
	year   = 365.2425 * day
	month  = year / 12
)

const (
	monthEnd = 31      // as a day of the month
	furthest = 1 << 40 // steps from the origin, beyond which a time is on no grid

	// LongestPeriod is the most steps in a season: a week of minutes.
	LongestPeriod = week / minute
)

// A Grid is the times at which a series may have a value. They are a step apart, but for
// those that are always closed, such as weekends and nights. The zero value has no step.
type Grid struct {
	dated  bool
	step   float64
	origin float64
	months int // in a step, or 0 if it has a fixed length
	day    int // of the month

	// Of every cycle steps from the origin, only those listed are open. Nil means all.
	cycle int
	open  []int32
}

// Known reports whether g has a step.
func (g *Grid) Known() bool { return g.step > 0 }

// SubDaily reports whether a day has several steps.
func (g *Grid) SubDaily() bool { return g.dated && g.step < day }

// HasDays reports whether a step is a day or a part of one.
func (g *Grid) HasDays() bool { return g.dated && g.step <= day }

// Months returns how many a step has, or 0 if its length is fixed.
func (g *Grid) Months() int { return g.months }

// nearest counts the steps from the origin, open or not.
func (g *Grid) nearest(wall float64) int64 {
	return int64(max(-furthest, min(math.Floor((wall-g.origin)/g.step+0.5), furthest)))
}

// Index numbers the step that is nearest to t, and reports whether it is open. If it is not,
// the number is that of the last open step before it.
func (g *Grid) Index(t learner.Time) (index int64, open bool) {
	n := g.nearest(t.Wall())
	if g.open == nil {
		return n, n > -furthest && n < furthest
	}
	cycles, slot := divide(n, g.cycle)
	rank, open := slices.BinarySearch(g.open, int32(slot))
	if !open {
		rank--
	}
	return cycles*int64(len(g.open)) + int64(rank), open
}

// withClosed undoes the part of Index that leaves out closed steps.
func (g *Grid) withClosed(index int64) int64 {
	if g.open == nil {
		return index
	}
	cycles, rank := divide(index, len(g.open))
	return cycles*int64(g.cycle) + int64(g.open[rank])
}

// divide rounds down, so that the remainder is never negative.
func divide(n int64, by int) (quotient int64, remainder int) {
	quotient, remainder = n/int64(by), int(n%int64(by))
	if remainder < 0 {
		return quotient - 1, remainder + by
	}
	return quotient, remainder
}

// After returns the time that is so many open steps after t. It keeps t's weekday, day of the
// month or time of day, in which series may differ.
func (g *Grid) After(t learner.Time, steps int) learner.Time {
	if g.months > 0 {
		return g.monthsAfter(t, steps*g.months)
	}
	moved := int64(steps)
	if g.open != nil {
		index, _ := g.Index(t)
		moved = g.withClosed(index+moved) - g.nearest(t.Wall())
	}
	if t.Value += float64(moved) * g.step; !g.dated && g.step != math.Trunc(g.step) {
		unit := math.Pow(10, stepDigits-math.Floor(math.Log10(g.step))) // so that 0.1 and 0.2 make 0.3
		t.Value = math.Round(t.Value*unit) / unit
	}
	return t
}

func (g *Grid) monthsAfter(t learner.Time, months int) learner.Time {
	from := t.Date()
	wanted := from.Day()
	if wanted == min(g.day, daysIn(from)) || g.day == monthEnd && wanted > daysIn(from)-weekend {
		wanted = g.day
	}
	first := from.AddDate(0, 0, 1-from.Day()).AddDate(0, months, 0)
	t.Value += float64(first.AddDate(0, 0, min(wanted, daysIn(first))-1).Unix() - from.Unix())
	return t
}

// weekend is how many days a month's last working day may be from its end, with a holiday.
const weekend = 4

func daysIn(t time.Time) int { return time.Date(t.Year(), t.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day() }

// stepsIn returns the mean number of open steps in a length of time.
func (g *Grid) stepsIn(length float64) float64 {
	if g.open == nil {
		return length / g.step
	}
	return length / g.step * float64(len(g.open)) / float64(g.cycle)
}

// Year returns the number of steps in a year, or 0 if the times are not dates.
func (g *Grid) Year() float64 {
	if !g.dated {
		return 0
	}
	return g.stepsIn(year)
}

// Periods returns the lengths of the calendar's seasons in steps, shortest first. A year of
// days is not among them, as its steps come round too seldom to have an index each.
func (g *Grid) Periods() (periods []float64) {
	add := func(steps float64) {
		if steps >= 2 && steps <= LongestPeriod && !slices.Contains(periods, steps) {
			periods = append(periods, steps)
		}
	}
	switch {
	case !g.dated:
	case g.months > 0:
		add(12 / float64(g.months))
	case g.step >= week:
		add(g.Year())
	default:
		if g.step < minute {
			add(hour / g.step)
		}
		if perDay := g.openPerDay(); math.Mod(day, g.step) == 0 {
			add(float64(perDay))
		}
		if math.Mod(week, g.step) == 0 {
			add(math.Round(g.stepsIn(week)))
		}
	}
	return periods
}

// openPerDay returns the open steps in each day that has any, or 0 if the days differ.
func (g *Grid) openPerDay() int {
	perDay := int(day / g.step)
	if g.open == nil || perDay == 0 {
		return perDay
	}
	slots := map[int32]bool{}
	for _, slot := range g.open {
		slots[slot%int32(perDay)] = true
	}
	if len(g.open)%len(slots) != 0 {
		return 0
	}
	return len(slots)
}

// String names the step.
func (g *Grid) String() string {
	text := cell.FormatNumber(g.step)
	switch {
	case !g.Known():
		return "unknown"
	case g.months > 0 && g.months%12 == 0:
		return phrase.Counted(g.months/12, "year")
	case g.months > 0:
		return phrase.Counted(g.months, "month")
	case g.dated:
		text += " seconds"
		for i, unit := range []float64{1, minute, hour, day, week} {
			if math.Mod(g.step, unit) == 0 {
				text = phrase.Counted(int64(g.step/unit), []string{"second", "minute", "hour", "day", "week"}[i])
			}
		}
	}
	if g.open != nil {
		text += ", " + phrase.Whole(len(g.open)) + " of every " + phrase.Whole(g.cycle)
	}
	return text
}

// Code writes or reads g.
func (g *Grid) Code(c *codec.Coder) {
	c.Bool(&g.dated)
	c.Between(0, 2*cell.MaxNumber, &g.step)
	c.Finite(&g.origin)
	c.Index(&g.months, 0, mostMonths+1)
	c.Index(&g.day, 0, monthEnd+1)
	if c.Index(&g.cycle, 0, LongestPeriod+1); g.cycle > 0 {
		codec.Slice(c, &g.open, func(slot *int32) { c.Index32(slot, 0, g.cycle) })
		c.Check(len(g.open) > 0 && slices.IsSorted(g.open) && g.step >= minute, "open steps")
	}
}
