package report

import (
	"slices"

	"example.com/accrete"
)

const (
	mostPoints = 90 // on the score's line; more would show mostly noise
	mostMarks  = 60
)

func scoreView(s *source) *View {
	v := &View{
		ID: "score", Title: "Accuracy over time", Wide: true,
		Guide: "Higher is better. A model that has learned something stays above both grey baselines.",
	}
	y, score, usual := chartAxis{Label: "accuracy", Unit: share}, "accuracy", "majority"
	if s.Goal != accrete.Classify {
		v.Title = "Error over time"
		v.Guide = "Lower is better. A model that has learned something stays below both grey baselines."
		y, score, usual = chartAxis{Label: "mean absolute error"}, "mae", "mean"
	}
	spans := pool(s.records("history", "row", score))
	if len(spans) == 0 {
		return nil
	}
	means := func(column string) []number {
		return mapped(spans, func(span []record) number { return number(spanMean(span, column)) })
	}
	v.Charts = []chart{{Lines: &lineChart{
		X: chartAxis{Label: "row", Unit: count}, Y: y,
		At: mapped(spans, func(span []record) number { return number(span[len(span)-1].number("row")) }),
		Series: []lineSeries{
			{Name: "model", Values: means(score)},
			{Name: "guessing the " + usual, Style: "baseline", Values: means(usual + "_" + score)},
			{Name: "repeating the last label", Style: "baseline", Values: means("repeat_" + score)},
		},
		Marks: s.marks(v),
	}}}
	if s.Since != "" {
		v.Charts[0].Lines.date(name(s.Spec.Time), mapped(spans, func(span []record) string {
			return span[len(span)-1].text("time")
		}))
	}
	return v
}

// date labels a chart's points by their times in place of their rows. They stay evenly spaced, so
// that a burst is as legible as a lull.
func (c *lineChart) date(label string, times []string) {
	const dayAt, clockAt, clockEnd = len("2025-"), len("2025-04-03"), len("2025-04-03T14:05")
	days := slices.Compact(mapped(times, func(t string) string { return t[:min(len(t), clockAt)] }))
	c.X = chartAxis{Label: label, Names: mapped(times, func(t string) string {
		switch {
		case len(t) < clockEnd || t[clockAt] != 'T':
			return t
		case 2*len(days) > len(times):
			return t[:clockAt]
		}
		return t[dayAt:clockAt] + " " + t[clockAt+1:clockEnd]
	})}
	for i, mark := range c.Marks {
		after, _ := slices.BinarySearch(c.At, mark.At)
		if c.Marks[i].At = number(min(after, len(c.At)-1)); after > 0 && after < len(c.At) {
			c.Marks[i].At -= (c.At[after] - mark.At) / (c.At[after] - c.At[after-1])
		}
	}
	c.At = tabulate(len(c.At), func(i int) number { return number(i) })
}

// pool joins the history's spans into at most mostPoints runs. The last span may
// have only a few rows, so it never stands alone.
func pool(spans []record) [][]record {
	if len(spans) == 0 {
		return nil
	}
	runs := slices.Collect(slices.Chunk(spans, (len(spans)+mostPoints-1)/mostPoints))
	if n := len(runs); n > 2 && len(runs[n-1]) == 1 {
		runs = append(runs[:n-2], spans[runs[n-2][0].row:])
	}
	return runs
}

// spanMean weighs each span by its rows.
func spanMean(spans []record, column string) float64 {
	var sum, rows float64
	for _, span := range spans {
		// A merged model's first span starts after its sites' rows, so the second gives its length.
		later := record{span.table, max(span.row, 1)}
		length := 1.0
		if later.row < span.table.Len() {
			length = later.number("row") - record{span.table, later.row - 1}.number("row")
		}
		sum, rows = sum+length*span.number(column), rows+length
	}
	return sum / rows
}

func (s *source) marks(v *View) []lineMark {
	events := s.records("events", "row", "event", "detail")
	slices.Reverse(events)
	return mapped(cut(v, events, mostMarks, "changes, the latest"), func(r record) lineMark {
		return lineMark{number(r.number("row")), name(r.text("event")) + ": " + name(r.text("detail"))}
	})
}

func calibrationView(s *source) *View {
	under := func(rows float64) func(record) bool { return func(r record) bool { return r.number("rows") < rows } }
	bins := slices.DeleteFunc(s.records("calibration", "rows", "probability", "accuracy"), under(1))
	if len(bins) == 0 {
		return nil
	}
	v := &View{
		ID: "calibration", Title: "Calibration",
		Guide: "On the diagonal, the model is right as often as it claims. Below it, the model is overconfident.",
	}
	const fewest = 10
	if sound := slices.DeleteFunc(slices.Clone(bins), under(fewest)); len(sound) > 0 && len(sound) < len(bins) {
		bins = sound
		v.note("Leaves out the points that stand for fewer than 10 rows.")
	}
	claimed := numbers(mapped(bins, numberOf("probability")))
	var extremes []number
	if len(bins) == 1 {
		extremes = []number{0, 1} // one point gives no range to fit
	}
	v.Charts = []chart{{Lines: &lineChart{
		X:  chartAxis{Label: "probability claimed", Unit: share, Range: extremes},
		Y:  chartAxis{Label: "accuracy", Unit: share, Range: extremes},
		At: claimed,
		Series: []lineSeries{
			{Name: "model", Style: "points", Values: numbers(mapped(bins, numberOf("accuracy")))},
			{Name: "perfect", Style: "baseline", Values: claimed},
		},
	}}}
	return v
}

func countView(s *source) *View {
	counts, nouns := s.records("census", "row", "count"), plural(s.noun())
	if len(counts) == 0 {
		return nil
	}
	at, values := mapped(counts, numberOf("row")), mapped(counts, numberOf("count"))
	if now := float64(s.Rows); now > at[len(at)-1] {
		at, values = append(at, now), append(values, float64(len(s.FeatureIDs)+len(s.ComponentIDs)))
	}
	return &View{
		ID: "census", Title: "Number of " + nouns,
		Guide: "How many the model had as it learned. A late rise means that the stream brought something new.",
		Charts: []chart{{Lines: &lineChart{
			X: chartAxis{Label: "row", Unit: count}, Y: chartAxis{Label: nouns, Unit: count}, At: numbers(at),
			Series: []lineSeries{{Name: nouns, Style: "steps", Values: numbers(values)}},
		}}},
	}
}
