package forecast

import (
	"fmt"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/phrase"
)

// Doubts implements [accrete.Forecaster].
func (l *forecaster) Doubts() []string {
	// An hour repeats once a year where times have no zone.
	const usualRepeats, usualAstray = 0.0005, 0.02
	doubts := append(l.strayDoubts(), l.yearWeekDoubt(), l.jumpDoubt())
	doubts = slices.DeleteFunc(doubts, func(doubt string) bool { return doubt == "" })
	if float64(l.replaced) > usualRepeats*float64(l.values) {
		apart := "if they belong to different series, name the column that tells them apart (`sequence`), and "
		if l.config.Sequence != "" {
			apart = ""
		}
		doubts = append(doubts, fmt.Sprintf("so far %s had a time that the series already had, and replaced its value "+
			"as a correction; %sif they are parts of a total, sum them first", phrase.Counted(l.replaced, "row"), apart))
	}
	if l.fit != nil && l.fit.astray > usualAstray {
		doubts = append(doubts, fmt.Sprintf("%s of the rows fall between the steps (%s) and are left out; "+
			"sum or average them by step first", phrase.Percent(l.fit.astray), &l.fit.grid))
	}
	if l.fit != nil && l.fit.omitsZeros {
		doubts = append(doubts, "many steps have no row and none has a zero; a step without a row counts as unknown, "+
			"so if nothing happened then, add a row with 0")
	}
	if len(l.inputs) > mostInputs {
		doubts = append(doubts, fmt.Sprintf("only the first %d inputs are used; leave out those that matter least (`ignore`)",
			mostInputs))
	}
	if l.dropped > 0 {
		doubts = append(doubts, fmt.Sprintf("the budget had no room for all the series, so the %s that ended first were "+
			"dropped; start again with a larger `max_memory`", phrase.Whole(l.dropped)))
	}
	return doubts
}

// yearWeekDoubt names times such as 202051, which as plain numbers would run on to week 54.
func (l *forecaster) yearWeekDoubt() string {
	for _, s := range l.series {
		for _, p := range s.points {
			v := p.time.Value
			if week := math.Mod(v, 100); p.time.IsDate() || v < 190000 || v > 220000 || week < 1 || week > 53 {
				return ""
			}
		}
	}
	if l.fit == nil {
		return ""
	}
	return fmt.Sprintf("times such as %.0f look like a year and a week, but are read as plain numbers; "+
		"write them as %.0f-W%02.0f, and learn a new model", l.latest, math.Floor(l.latest/100), math.Mod(l.latest, 100))
}

// A jump parts a series' last few values from the many before by a clear gap, and the typical ones by nearly tenfold.
const (
	mostSinceJump, leastBeforeJump, mostBeforeJump = 28, 14, 200
	jumpGap, leastJump                             = 2, 8
)

// jumpDoubt names a recent jump of most of the series that go on.
func (l *forecaster) jumpDoubt() string {
	var factors []float64
	var since accrete.Time
	running := 0
	for _, s := range someOf(l.series, surveyedSeries) {
		last := s.last(l.latest)
		if last < 0 || s.points[last].time.Value < l.latest {
			continue
		}
		running++
		if factor, at := jump(s.points[:last+1]); factor > 0 {
			if factors = append(factors, factor); since.IsZero() || at.Value < since.Value {
				since = at
			}
		}
	}
	if 2*len(factors) <= running {
		return ""
	}
	factor, way := median(factors), "larger"
	if factor < 1 {
		factor, way = 1/factor, "smaller"
	}
	return fmt.Sprintf("since %s the values are about %s times %s than before, as in another unit, and the forecasts "+
		"follow them; if they are wrong, learn those times again with the right values", since, oneFigure(factor), way)
}

func oneFigure(v float64) string {
	unit := math.Pow10(int(math.Log10(v)))
	return cell.FormatNumber(unit * math.Round(v/unit))
}

// jump returns the factor and the time of the latest jump in the values other than 0, or zeros.
func jump(points []point) (factor float64, at accrete.Time) {
	var sizes []float64 // the latest first
	var times []accrete.Time
	for _, p := range slices.Backward(points[max(0, len(points)-mostSinceJump-mostBeforeJump):]) {
		if size := math.Abs(p.value); size > 0 {
			sizes, times = append(sizes, size), append(times, p.time)
		}
	}
	for n := 1; n <= min(mostSinceJump, len(sizes)-leastBeforeJump); n++ {
		after, before := sizes[:n], sizes[n:]
		if slices.Min(after) > jumpGap*slices.Max(before) || jumpGap*slices.Max(after) < slices.Min(before) {
			if factor := median(slices.Clone(after)) / median(slices.Clone(before)); max(factor, 1/factor) >= leastJump {
				return factor, times[n-1]
			}
		}
	}
	return 0, accrete.Time{}
}
