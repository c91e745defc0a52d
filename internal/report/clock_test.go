package report

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/hmm"
	"example.com/accrete/mixture"
)

var march = time.Date(2025, time.March, 1, 0, 0, 0, 0, time.UTC)

func fast(spec accrete.Spec) accrete.Spec {
	spec.Params = accrete.Params{"preset": "fast"}
	return spec
}

// timed has a label that x decides, and the given time for each row.
func timed(rows int, when func(i int) string) *accrete.Table {
	return sampled(rows, "when x y", func(r *rand.Rand, i int) []any {
		x := r.Float64()
		return []any{when(i), x, []string{"no", "yes"}[int(2*x)]}
	})
}

func hourly(layout string, zone *time.Location) func(int) string {
	return func(i int) string { return march.Add(time.Duration(i) * time.Hour).In(zone).Format(layout) }
}

func scoreLines(t *testing.T, p *Page) *lineChart {
	t.Helper()
	return viewOf(t, p, "score").Charts[0].Lines
}

func TestForgetTakesThePointsTimes(t *testing.T) {
	for form, c := range map[string]struct {
		when func(int) string
		unit unit
		last float64
	}{
		// The second point ends at midnight, which must not stand for all of its day.
		"local": {func(i int) string { return hourly(time.DateTime, time.UTC)(i + 21) }, date, 1740787200 + 170*3600},
		"zoned": {hourly(time.RFC3339, time.FixedZone("", 7200)), date, 1740787200 + 151*3600},
		"days": {
			func(i int) string { return march.AddDate(0, 0, i).Format("02/01/2006") }, date, 1740787200 + 149*86400,
		},
		"years": {func(i int) string { return fmt.Sprint(1801 + i) }, serial, 1950},
	} {
		m := learned(t, forest.Kind(), fast(accrete.Spec{Target: "y", Time: "when"}), timed(150, c.when))
		lines := scoreLines(t, Build("", m))
		clock := lines.Stream.Clock
		want(t, form+" axis", []any{clock.Axis, clock.Preferred, clock.Times[len(clock.Times)-1]},
			[]any{chartAxis{Label: "when", Unit: c.unit}, true, number(c.last)})
		found, err := m.Forget(t.Context(),
			accrete.ForgetOptions{Since: clock.Since[1], Until: clock.Until[1], DryRun: true})
		must(t, err)
		want(t, form+" rows of the second point", number(found.Removed), lines.At[1]-lines.At[0])
	}
}

func TestRowsWithoutTimesAreDatedAsLearned(t *testing.T) {
	m := modelOf(t, "drift")
	clockBy := func(minute func(row int64) int64) *streamClock {
		return scoreLines(t, BuildServed("", m, new(accrete.Watcher), func(row int64) time.Time {
			return march.Add(time.Duration(minute(row)) * time.Minute)
		})).Stream.Clock
	}
	steady := clockBy(func(row int64) int64 { return row / 100 })
	want(t, "a steady feed", []any{steady.Axis.Unit, steady.Preferred, steady.Times[len(steady.Times)-1], steady.Since},
		[]any{instant, true, number(march.Unix() + 24*60), []string(nil)})
	want(t, "time is preferred after an upload",
		clockBy(func(row int64) int64 { return max(row, 2000) }).Preferred, false)
	want(t, "one upload's clock", clockBy(func(int64) int64 { return 0 }), nil)
	want(t, "a file's clock", scoreLines(t, Build("", m)).Stream.Clock, nil)
}

func TestRowsOutOfOrderAreDrawnByNumber(t *testing.T) {
	rows := timed(400, hourly(time.DateTime, time.UTC))
	m := learned(t, mixture.Kind(), accrete.Spec{Time: "when"}, rows.Slice(200, 400), rows.Slice(0, 200))
	v := viewOf(t, Build("", m), "census")
	want(t, "clock and note", []any{v.Charts[0].Lines.Stream.Clock == nil, v.Note},
		[]any{true, "The rows did not come in order of time, so they are drawn by number."})
}

func TestLateRowsDoNotStretchASpan(t *testing.T) {
	rows, spec := timed(300, hourly(time.DateTime, time.UTC)), fast(accrete.Spec{Target: "y", Time: "when"})
	m := learned(t, forest.Kind(), spec, rows.Slice(100, 200), rows.Slice(0, 100), rows.Slice(200, 300))
	clock := scoreLines(t, Build("", m)).Stream.Clock
	want(t, fmt.Sprint("order of ", clock.Since), slices.IsSorted(clock.Since), true)
}

func TestStatesLieOnTheClock(t *testing.T) {
	rows := sampled(200, "when x", func(r *rand.Rand, i int) []any {
		return []any{hourly(time.DateTime, time.UTC)(i), float64(i/50%2*10) + r.NormFloat64()}
	})
	lanes := viewOf(t, Build("", learned(t, hmm.Kind(), accrete.Spec{Time: "when"}, rows)), "timeline").Charts[0].Lanes
	var hours number
	for _, stay := range lanes.Stays {
		hours += (stay.To - stay.From) / 3600
	}
	want(t, "unit, start and hours", []any{lanes.X.Unit, lanes.Stays[0].From, hours},
		[]any{date, number(march.Unix()), number(199)})
}

func TestForecastLiesOnTheCalendar(t *testing.T) {
	v := viewOf(t, Build("", modelOf(t, "forecast")), "forecast")
	lines := v.Charts[0].Lines
	next, last := lines.Series[1], len(lines.At)-1
	want(t, "axis, last day and band", []any{lines.X.Unit, lines.At[last], next.Band},
		[]any{date, number(march.AddDate(0, 0, 99+7).Unix()), "90% band"})
	if !slices.IsSorted(lines.At) || !(next.Lower[last] < next.Values[last] && next.Values[last] < next.Upper[last]) {
		t.Errorf("the forecast is %+v at %v", next, lines.At)
	}
}
