package report

import (
	"slices"
	"strings"
)

const firstForecasts, mostForecasts = 6, 48

func forecastView(s *source) *View {
	all := groupBy(s.records("outlook", "series", "time", "step", "value", "prediction", "lower", "upper"),
		textOf("series"))
	v := &View{
		ID: "forecast", Title: "Forecasts", Wide: true, Shown: firstForecasts,
		Guide: "The thin line is what happened, and the thick one is the forecast. The band around it should hold " +
			percent(s.Spec.Level) + " of what comes.",
	}
	if low, high := extent(mapped(s.records("ahead", "coverage"), numberOf("coverage"))); finite(low) {
		held := slices.Compact([]string{roughPercent(low), roughPercent(high)})
		v.note("Earlier forecasts' bands held " + strings.Join(held, " to ") + " of what came.")
	}
	if n := len(s.records("series", "series")); n > len(all) {
		v.note("Shows the " + whole(len(all)) + " largest of " + whole(n) + " series.")
	}
	for _, series := range first(all, mostForecasts) {
		column := func(name string) []number { return numbers(mapped(series.records, numberOf(name))) }
		past := lineSeries{Name: "what happened", Style: "observed", Values: column("value")}
		next := lineSeries{Name: "forecast", Values: column("prediction"), Lower: column("lower"), Upper: column("upper")}
		next.Band = percent(s.Spec.Level) + " band"
		if last := slices.IndexFunc(series.records, func(r record) bool { return r.number("step") == 0 }); last >= 0 {
			value := past.Values[last] // where the forecast sets out from
			next.Values[last], next.Lower[last], next.Upper[last] = value, value, value
		}
		at, timeUnit := placesInTime(mapped(series.records, textOf("time")))
		c := chart{Lines: &lineChart{
			X:      chartAxis{Label: s.name(s.Spec.Time), Unit: timeUnit},
			Y:      chartAxis{Label: s.name(s.Spec.Target)},
			At:     numbers(at),
			Series: []lineSeries{past, next},
		}}
		if series.key != "" {
			c.Label = s.name(series.key)
		}
		v.Charts = append(v.Charts, c)
	}
	return v
}

// poolsSeries reports whether the scores are of several series' forecasts. An average or a last label
// is then mostly of other series, so any model beats it.
func (s *source) poolsSeries() bool { return s.Spec.Ahead > 0 && s.Spec.Sequence != "" }

func aheadView(s *source) *View {
	steps := s.records("ahead", "step", "mae", "naive_mae")
	if len(steps) == 0 {
		return nil
	}
	v := &View{
		ID: "ahead", Title: "Error by how far ahead",
		Guide: "How far off earlier forecasts were. Lower is better.",
	}
	steps = cut(v, steps, mostSteps, "steps")
	column := func(name string) []number { return numbers(mapped(steps, numberOf(name))) }
	v.Charts = []chart{{Lines: &lineChart{
		X: chartAxis{Label: "steps ahead", Unit: count}, Y: chartAxis{Label: "average error", FromZero: true},
		At: column("step"),
		Series: []lineSeries{
			{Name: "model", Values: column("mae")},
			{Name: "repeating the last season", Style: "baseline", Values: column("naive_mae")},
		},
	}}}
	return v
}
