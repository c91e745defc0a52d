package report

import (
	"slices"
	"strings"

	"example.com/accrete/internal/phrase"
)

const mostForecasts = 48

func forecastView(s *source) *View {
	all := groupBy(s.records("outlook", "series", "time", "step", "value", "prediction", "lower", "upper"),
		textOf("series"))
	v := &View{
		ID: "forecast", Title: "Forecasts", Wide: true,
		Guide: "Each series' latest values, its forecast, and the band that should hold " +
			strings.Replace(phrase.Percent(s.Spec.Level), ".0%", "%", 1) + " of what comes.",
	}
	if n := len(s.records("series", "series")); n > len(all) {
		v.note("Shows the " + whole(len(all)) + " largest of " + whole(n) + " series.")
	}
	for _, series := range first(all, mostForecasts) {
		column := func(name string) []number { return numbers(mapped(series.records, numberOf(name))) }
		past := lineSeries{Name: "observed", Style: "observed", Values: column("value")}
		next := lineSeries{Name: "forecast", Values: column("prediction"), Lower: column("lower"), Upper: column("upper")}
		if last := slices.IndexFunc(series.records, func(r record) bool { return r.number("step") == 0 }); last >= 0 {
			value := past.Values[last] // where the forecast sets out from
			next.Values[last], next.Lower[last], next.Upper[last] = value, value, value
		}
		c := chart{Lines: &lineChart{
			X:      chartAxis{Label: name(s.Spec.Time), Names: timeNames(series.records)},
			Y:      chartAxis{Label: name(s.Spec.Target)},
			At:     tabulate(len(series.records), func(i int) number { return number(i) }),
			Series: []lineSeries{past, next},
		}}
		if series.key != "" {
			c.Label = name(series.key)
		}
		v.Charts = append(v.Charts, c)
	}
	return v
}

// timeNames shortens times of day to fit an axis, as in 04-03 14:05.
func timeNames(records []record) []string {
	const date = len("2025-04-03")
	names := mapped(records, textOf("time"))
	hasClock := func(text string) bool { return len(text) >= len("2025-04-03T14:05") && text[date] == 'T' }
	if !slices.ContainsFunc(names, hasClock) {
		return names
	}
	return mapped(names, func(text string) string {
		if text += "T00:00"; !hasClock(text) {
			return ""
		}
		return text[len("2025-"):date] + " " + text[date+1:][:len("14:05")]
	})
}

func aheadView(s *source) *View {
	steps := s.records("ahead", "step", "mae", "naive_mae")
	if len(steps) == 0 {
		return nil
	}
	v := &View{
		ID: "ahead", Title: "Error by step ahead",
		Guide: "Lower is better. The seasonal naive forecast repeats the last season.",
	}
	steps = cut(v, steps, mostSteps, "steps")
	column := func(name string) []number { return numbers(mapped(steps, numberOf(name))) }
	v.Charts = []chart{{Lines: &lineChart{
		X: chartAxis{Label: "steps ahead", Unit: count}, Y: chartAxis{Label: "mean absolute error"}, At: column("step"),
		Series: []lineSeries{
			{Name: "model", Values: column("mae")}, {Name: "seasonal naive", Style: "baseline", Values: column("naive_mae")},
		},
	}}}
	return v
}
