package report

import (
	"slices"

	"example.com/accrete"
)

// scoreColumns names the history's score, and the guess that its first baseline makes.
func (s *source) scoreColumns() (score, usual string) {
	if s.Goal == accrete.Classify {
		return "accuracy", "majority"
	}
	return "mae", "mean"
}

// isLopsided reports whether one class is so common that always guessing it looks like success.
func (s *source) isLopsided() bool { return s.Metrics["majority_accuracy"] >= 0.9 }

func scoreView(s *source) *View {
	score, usual := s.scoreColumns()
	spans := s.records("history", "row", score)
	if len(spans) == 0 {
		return nil
	}
	v := &View{
		ID: "score", Title: "Accuracy over time", Wide: true,
		Guide: "How often the model was right. One that has learned something stays above both grey lines.",
	}
	y := chartAxis{Label: "answers right", Unit: share, Complement: "answers wrong, so lower is better"}
	guess, write := "guessing the commonest class", percent
	if s.Goal != accrete.Classify {
		v.Title, guess, write = "Error over time", "guessing the average", rounded
		v.Guide = "How far off the model was. One that has learned something stays below both grey lines."
		y = chartAxis{Label: "average error in " + s.mention(s.Spec.Target), FromZero: true}
	}
	spans, rows := s.withGaps(v, spans)
	column := func(name string) []number { return numbers(mapped(mapped(spans, numberOf(name)), abridged)) }
	lines := &lineChart{
		X: rowAxis, Y: y, At: numbers(rows), Stream: s.streamOf(v, s.firstRow(rows), rows), Marks: s.marks(v),
		Series: []lineSeries{
			{Name: "model", Values: column(score)},
			{Name: guess, Style: "baseline", Values: column(usual + "_" + score)},
			{Name: "repeating the last label", Style: "baseline", Values: column("repeat_" + score)},
		},
	}
	lines.Stream.Means = true
	if s.poolsSeries() {
		v.Guide, lines.Series = "How far off the forecasts of the next step were, over all series.", lines.Series[:1]
	} else if overall, ok := s.Metrics[score]; ok && s.Spec.Ahead == 0 {
		v.note("Over all rows: " + write(overall) + " for the model, " + write(s.Metrics[usual+"_"+score]) +
			" for " + guess + ", and " + write(s.Metrics["repeat_"+score]) + " for repeating the last label.")
	}
	if s.isLopsided() {
		v.note("Nearly all rows are of one class, so accuracy says little. " +
			"“Choose a threshold” shows how well the model finds the rest.")
	}
	v.Charts = []chart{{Lines: lines}}
	return v
}

// withGaps returns a history's spans and their last rows, with a blank span for each stretch that was
// forgotten. All spans have equally many scored rows, so one that reaches much further than its
// neighbours holds such a stretch.
func (s *source) withGaps(v *View, spans []record) (all []record, ends []float64) {
	rows := mapped(spans, numberOf("row"))
	if s.Forgotten == 0 {
		return spans, rows
	}
	starts := slices.Concat([]float64{s.firstRow(rows) - 1}, rows)
	widths := make([]float64, len(rows)+2) // with none beyond each end
	for i := range rows {
		widths[i+1] = rows[i] - starts[i]
	}
	for i, span := range spans {
		if usual := max(widths[i], widths[i+2]); usual > 0 && widths[i+1] >= 2*usual && (i > 0 || len(spans) > 2) {
			all, ends = append(all, record{table: span.table, row: span.table.Len()}), append(ends, rows[i]-usual)
			v.note("The lines break where rows were forgotten.")
		}
		all, ends = append(all, span), append(ends, rows[i])
	}
	return all, ends
}

// firstRow returns the row at which a history starts, given those at which its spans end.
// A merged model's starts after its sites' rows.
func (s *source) firstRow(ends []float64) float64 {
	return max(1, min(total(s.records("sites", "rows"), "rows")+1, ends[0]))
}

func calibrationView(s *source) *View {
	under := func(rows float64) func(record) bool { return func(r record) bool { return r.number("rows") < rows } }
	bins := slices.DeleteFunc(s.records("calibration", "rows", "probability", "accuracy"), under(1))
	if len(bins) == 0 {
		return nil
	}
	v := &View{
		ID: "calibration", Title: "Is it as sure as it should be?",
		Guide: "On the grey line, the model is right as often as it claims. Below it, the model is too sure.",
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
		X:  chartAxis{Label: "how sure it was", Unit: share, Range: extremes},
		Y:  chartAxis{Label: "how often it was right", Unit: share, Range: extremes},
		At: claimed,
		Series: []lineSeries{
			{Name: "model", Style: "points", Values: numbers(mapped(bins, numberOf("accuracy")))},
			{Name: "as often as it claims", Style: "baseline", Values: claimed},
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
	at[0] = max(at[0], 1)
	v := &View{
		ID: "census", Title: "Number of " + nouns,
		Guide: "How many the model had as it learned. A late rise may mean that the stream brought something new.",
	}
	v.Charts = []chart{{Lines: &lineChart{
		X: rowAxis, Y: chartAxis{Label: nouns, Unit: count}, At: numbers(at), Stream: s.streamOf(v, s.firstRow(at), at),
		Series: []lineSeries{{Name: nouns, Style: "steps", Values: numbers(values)}},
	}}}
	return v
}
