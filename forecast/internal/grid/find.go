package grid

import (
	"math"
	"slices"
	"strconv"

	"example.com/accrete/learner"
)

const (
	// A step is accepted if this share of the gaps is within so much of a step of a multiple of
	// it. That allows for months of 28 days, days of 23 hours, and readings that come a little late.
	leastFitting, slack = 0.9, 0.12

	stepDigits = 6    // that are kept of a step, which drops the rounding errors of a subtraction
	mostMonths = 1200 // in a step

	// A step of the week or day is closed if it has under this share of a typical one's rows,
	// and chance would leave any so empty less often than this.
	closedShare, closedChance = 0.03, 0.15
)

// Find returns the grid of some series, each of whose times rise. It has no step unless one has two.
func Find(series [][]learner.Time) Grid {
	var g Grid
	var gaps []float64
	var latest learner.Time
	for _, times := range series {
		for i := 1; i < len(times); i++ {
			if gap := times[i].Wall() - times[i-1].Wall(); gap > 0 {
				gaps, latest = append(gaps, gap), times[i]
			}
		}
	}
	if len(gaps) == 0 {
		return g
	}
	slices.Sort(gaps)
	g.dated = latest.IsDate()
	g.chooseStep(gaps)
	g.chooseOrigin(series, latest)
	if g.months > 0 {
		g.chooseDay(series)
	} else if g.dated {
		g.close(series)
	}
	return g
}

// chooseStep takes the longest usual gap that divides the rest.
func (g *Grid) chooseStep(gaps []float64) {
	n, unit := len(gaps)-1, 1.0
	if g.dated {
		unit = day
	}
	for _, gap := range []float64{gaps[n/2], gaps[n/4], gaps[n/20], gaps[0], min(unit, gaps[n/2])} {
		g.setStep(gap, gaps)
		fitting := 0
		for _, gap := range gaps {
			if steps := gap / g.step; steps > 0.5 && math.Abs(steps-math.Round(steps)) <= slack {
				fitting++
			}
		}
		// A far shorter step would fit any gaps that are in whole seconds.
		const mostMissing = 64
		if float64(fitting) >= leastFitting*float64(len(gaps)) && gaps[n/2] <= mostMissing*g.step {
			return
		}
	}
	g.setStep(gaps[n/2], gaps)
}

// roundSteps are those at which clocks are commonly read.
var roundSteps = []float64{
	1, 2, 5, 10, 15, 20, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 20 * minute, 30 * minute,
	hour, 2 * hour, 3 * hour, 4 * hour, 6 * hour, 8 * hour, 12 * hour, day, week,
}

func (g *Grid) setStep(gap float64, gaps []float64) {
	g.months = 0
	if g.step, _ = strconv.ParseFloat(strconv.FormatFloat(gap, 'e', stepDigits, 64), 64); !g.dated {
		// Twelve months of a decimal year must make a whole one.
		if parts := math.Round(1 / gap); math.Abs(parts*gap-1) < 1e-4 {
			g.step = 1 / parts
		}
		return
	}
	// Steps of 4, 13 or 52 weeks are nearly months, but are always whole weeks.
	months, fractional := math.Round(gap/month), 0
	for _, gap := range gaps {
		if math.Mod(math.Round(gap/day), 7) != 0 {
			fractional++
		}
	}
	inWeeks := len(gaps) > 2 && 10*fractional < len(gaps)
	if months >= 1 && months <= mostMonths && math.Abs(gap-months*month) <= weekend*day && !inWeeks {
		g.months, g.step = int(months), months*month
		return
	}
	if gap > day {
		g.step = math.Round(gap/hour) * hour
	}
	for _, round := range append([]float64{math.Round(gap/day) * day}, roundSteps...) {
		if math.Abs(gap-round) <= slack/2*round {
			g.step = round
		}
	}
}

// chooseOrigin puts the origin at the times' mean phase, so that a late reading keeps its step.
func (g *Grid) chooseOrigin(series [][]learner.Time, near learner.Time) {
	var across, up float64
	for _, times := range series {
		for _, t := range times[max(0, len(times)-64):] {
			sin, cos := math.Sincos(2 * math.Pi * math.Mod((t.Wall()-near.Wall())/g.step, 1))
			across, up = across+cos, up+sin
		}
	}
	g.origin = near.Wall() + g.step*math.Atan2(up, across)/(2*math.Pi)
}

func (g *Grid) chooseDay(series [][]learner.Time) {
	var rows [monthEnd + 1]int
	for _, times := range series {
		for _, t := range times {
			date := t.Date()
			if rows[date.Day()]++; date.Day() == daysIn(date) && date.Day() != monthEnd {
				rows[monthEnd]++
			}
		}
	}
	for d, n := range rows {
		if n >= rows[g.day] {
			g.day = d
		}
	}
}

// close finds the steps of the week, or failing that of the day, on which nothing is recorded.
func (g *Grid) close(series [][]learner.Time) {
	for _, length := range []float64{week, day} {
		if cycle := length / g.step; cycle >= 2 && cycle <= LongestPeriod && cycle == math.Trunc(cycle) && g.step >= minute {
			if open := g.openSlots(series, int(cycle)); open != nil {
				g.cycle, g.open = int(cycle), open
				return
			}
		}
	}
}

// openSlots returns nil unless some are closed.
func (g *Grid) openSlots(series [][]learner.Time, cycle int) (open []int32) {
	rows, passes := make([]float64, cycle), make([]float64, cycle)
	for _, times := range series {
		if len(times) == 0 {
			continue
		}
		for _, t := range times {
			_, slot := divide(g.nearest(t.Wall()), cycle)
			rows[slot]++
		}
		first, last := g.nearest(times[0].Wall()), g.nearest(times[len(times)-1].Wall())
		for n := range int64(cycle) {
			_, slot := divide(first+n, cycle)
			passes[slot] += float64((last - first - n + int64(cycle)) / int64(cycle))
		}
	}
	if slices.Min(passes) < 1 {
		return nil
	}
	most := slices.Max(rows)
	var filled, chances, closedPasses float64
	for slot, n := range rows {
		if n > closedShare*most {
			open, filled, chances = append(open, int32(slot)), filled+n, chances+passes[slot]
		} else {
			closedPasses += passes[slot]
		}
	}
	closed := float64(cycle - len(open))
	// Were the empty steps open, each of their rows would be missing at this rate.
	missing := 1 - min(filled, chances)/(chances+1)
	if closed == 0 || float64(cycle)*math.Pow(missing, closedPasses/closed) > closedChance*closed {
		return nil
	}
	return open
}
