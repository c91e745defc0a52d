package forecast

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/phrase"
)

// The table outlook has so many series, each with so many times its forecast's length of
// history, within limits.
const shownSeries, shownSpans, leastShown, mostShown = 48, 4, 36, 400

// Describe implements [accrete.Learner].
func (l *forecaster) Describe(s *accrete.Schema) map[string]*accrete.Table {
	f := l.fitToAsk()
	if f == nil {
		return nil
	}
	return map[string]*accrete.Table{
		"ahead": l.aheadTable(f), "series": l.seriesTable(), "outlook": l.outlookTable(f, s),
		"settings": l.settingsTable(f, s),
	}
}

func (l *forecaster) aheadTable(f *fit) *accrete.Table {
	t := accrete.NewTable("step", "forecasts", "mae", "naive_mae", "relative_mae", "coverage", "linear_weight",
		"trees_weight")
	for i, s := range l.allScores() {
		if linear, trees := f.calibration.Weights(i + 1); s.forecasts > 0 {
			relative := s.scaledMiss / s.scaledNaive
			if s.scaledNaive == 0 {
				relative = math.NaN()
			}
			t.AddRow(i+1, s.forecasts, s.miss/s.weight, s.naiveMiss/s.weight, relative, s.covered/s.weight, linear, trees)
		}
	}
	return t
}

func (l *forecaster) seriesTable() *accrete.Table {
	t := accrete.NewTable("series", "values", "since", "until", "last")
	for _, s := range l.series {
		if last := s.last(l.latest); last >= 0 {
			p := s.points[last]
			t.AddRow(s.name, s.count(math.Inf(-1), l.latest), s.points[0].time.String(), p.time.String(), p.value)
		}
	}
	return t
}

// outlookTable has the end of each of the largest series, and its forecast.
func (l *forecaster) outlookTable(f *fit, schema *accrete.Schema) *accrete.Table {
	t, nan := accrete.NewTable("series", "time", "step", "value", "prediction", "lower", "upper"), math.NaN()
	shown := max(leastShown, min(shownSpans*max(l.config.Ahead, f.naive), mostShown))
	var places []int
	sizes := make([]float64, len(l.series))
	for place, s := range l.series {
		last := s.last(l.latest)
		for _, p := range s.points[max(0, last-leastShown) : last+1] {
			if !math.IsNaN(p.value) {
				sizes[place] += math.Abs(p.value)
			}
		}
		places = append(places, place)
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	var none accrete.Batch
	none.Reset(schema, 0)
	p, q := l.newPlan(f, &none, false), accrete.Query{Steps: min(l.config.Ahead, mostShown), Level: l.config.Level}
	for _, place := range places[:min(len(places), shownSeries)] {
		s, state := l.series[place], l.follow(f, place)
		if state.Seen == 0 {
			continue
		}
		previous := -int64(shown)
		for _, point := range s.points[max(0, state.read-shown):state.read] {
			if index, open := f.grid.Index(point.time); open && index-state.Index > previous {
				previous = index - state.Index
				t.AddRow(s.name, point.time.String(), previous, point.value, nan, nan, nan)
			}
		}
		var out accrete.Forecast
		p.extend(&out, state, s, q)
		for i, at := range out.Times {
			t.AddRow(s.name, at.String(), i+1, nan, out.Mean[i], out.Lower[i], out.Upper[i])
		}
	}
	return t
}

func (l *forecaster) settingsTable(f *fit, s *accrete.Schema) *accrete.Table {
	var seasons, inputs []string
	for _, period := range f.layout.Periods {
		seasons = append(seasons, cell.FormatNumber(math.Round(100*period)/100))
	}
	if year := f.grid.Year(); f.grid.HasDays() && year < float64(f.span) {
		seasons = append(seasons, cell.FormatNumber(math.Round(year)))
	}
	for _, in := range f.inputs {
		inputs = append(inputs, s.Inputs()[in.index].Column)
	}
	t := accrete.NewTable("setting", "value")
	t.AddRow("series", phrase.Whole(len(l.series)))
	t.AddRow("step", f.grid.String())
	t.AddRow("seasons", strings.Join(seasons, ", "))
	t.AddRow("naive season", phrase.Whole(f.naive))
	t.AddRow("inputs", strings.Join(inputs, ", "))
	t.AddRow("trees", phrase.Whole(f.model.Trees()))
	return t
}
