package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/drift"
	"example.com/accrete/mixture"
)

func TestOneLargeChangeStandsOut(t *testing.T) {
	const largeAt = 1010
	s := showcase{
		"history": sampled(100, "row accuracy", func(r *rand.Rand, i int) []any {
			if i == largeAt/50 {
				return []any{50*i + 50, 0.3}
			}
			return []any{50*i + 50, 0.9 + 0.02*r.Float64()}
		}),
		"events": sampled(100, "row event detail", func(_ *rand.Rand, i int) []any {
			return []any{50*i + 10, "new concept", fmt.Sprint("concept ", i)}
		}),
	}.source(t, accrete.Classify)
	s.Rows = 5000
	p := s.page("")
	large := slices.DeleteFunc(scoreLines(t, p).Marks, func(m lineMark) bool { return !m.Large })
	if len(large) == 0 || large[0].At != largeAt || len(large) > 1 {
		t.Errorf("the large marks are %v, want one at %d", large, largeAt)
	}
	events := viewOf(t, p, "events").Charts[0].Events
	top := events.Events[0]
	want(t, "the first event", []any{top.Row, top.Large, top.Effect[len("accuracy fell from 90.0%"):]},
		[]any{number(largeAt), true, " to as low as 30%"})
	latest := func(e chartEvent) bool { return e.Row == 4960 }
	want(t, "the latest is shown", slices.ContainsFunc(events.Events[:events.Shown], latest), true)
}

// faulty has a column that is blank from row 601 to 900, and one in new units from row 1,201.
func faulty(t testing.TB) *accrete.Model {
	return learned(t, forest.Kind(), fast(accrete.Spec{Target: "y"}), sampled(1500, "age income price y",
		func(r *rand.Rand, i int) []any {
			age, income, price := r.Float64(), r.Float64(), 1+r.Float64()
			if i >= 600 && i < 900 {
				income = math.NaN()
			} else if i >= 1200 {
				price *= 100
			}
			return []any{age, income, price, []string{"no", "yes"}[int(2*age)]}
		}))
}

func TestDriftShowsWhenEachColumnChanged(t *testing.T) {
	lanes := mapped(chartOf(t, "faults", "drift").Spells.Lanes, func(l spellLane) string {
		return fmt.Sprint(l.Name, " ", l.Spells[0].From, " to ", l.Spells[0].To, ", ", l.State)
	})
	want(t, "lanes", lanes, []string{
		"price 1201 to 1500, now: new scale, affecting 100% of rows",
		"income 601 to 901, earlier: blank, affecting 100% of rows",
	})
}

func TestDriftShowsRowsThatWereOnlyPredicted(t *testing.T) {
	m, w := modelOf(t, "faults"), new(accrete.Watcher)
	_, err := w.PredictWith(m, sampled(200, "age income price", func(r *rand.Rand, _ int) []any {
		return []any{math.NaN(), r.Float64(), 100 + 100*r.Float64()}
	}), accrete.Query{})
	must(t, err)
	p := BuildServed("", m, w, nil)
	states := mapped(viewOf(t, p, "drift").Charts[0].Spells.Lanes,
		func(l spellLane) string { return l.Name + " " + l.State })
	want(t, fmt.Sprint("age among ", states),
		slices.Contains(states, "age now: blank, affecting 100% of the rows predicted"), true)
	isLarge := func(e chartEvent) bool { return e.Large && strings.Contains(e.Title, "age") }
	want(t, "it is large", slices.ContainsFunc(viewOf(t, p, "events").Charts[0].Events.Events, isLarge), true)
}

func TestThresholdsCountWhatWouldHaveBeenFlagged(t *testing.T) {
	rows := sampled(600, "x y", func(r *rand.Rand, _ int) []any {
		x := r.Float64()
		return []any{x, map[bool]string{true: "fraud", false: "fine"}[r.Float64() < x*x*x]}
	})
	m := learned(t, forest.Kind(), fast(accrete.Spec{Target: "y"}))
	var counted thresholdPoint
	for i := range rows.Len() {
		row := rows.Slice(i, i+1)
		p, err := m.PredictWith(row, accrete.Query{Horizon: accrete.Next})
		must(t, err)
		if class := slices.Index(p.Classes, "fraud"); class >= 0 && p.Probabilities[0][class] >= 0.3 {
			if row.Column("y").Text[0] == "fraud" {
				counted.Caught++
			} else {
				counted.False++
			}
		}
		must(t, m.Learn(row))
	}
	curve := viewOf(t, Build("", m), "thresholds").Charts[0].Thresholds.Curves[0]
	frauds := strings.Count(strings.Join(rows.Column("y").Text, " "), "fraud")
	counted.Threshold = 0.3
	want(t, "the curve", []any{curve.Class, curve.Members, curve.Points[8]}, []any{"fraud", number(frauds), counted})
}

// pictures are 6 by 6, with a blank border, and each of six kinds has a stroke of its own.
func pictures(t testing.TB) *accrete.Model {
	columns := tabulate(36, func(j int) string { return fmt.Sprint("p", j) })
	return learned(t, mixture.Kind(), accrete.Spec{}, sampled(600, strings.Join(columns, " ")+" site",
		func(r *rand.Rand, i int) []any {
			return append(tabulate(36, func(j int) any {
				switch x, y, kind := j%6, j/6, i%6; {
				case x == 0 || y == 0 || x == 5 || y == 5:
					return 0.1
				case x == kind+1 || y == kind-2:
					return 200 + 10*r.NormFloat64()
				}
				return 10 * r.NormFloat64()
			}), "north")
		}))
}

func TestMapOfImagesSeparatesTheClusters(t *testing.T) {
	c := chartOf(t, "pictures", "map").Ovals
	want(t, "discs", []any{c.Discs, len(c.Ovals)}, []any{true, 6})
	for i, a := range c.Ovals {
		for _, b := range c.Ovals[:i] {
			d := math.Hypot(float64(a.Centre[0]-b.Centre[0]), float64(a.Centre[1]-b.Centre[1]))
			if d /= float64(c.Y.Range[1] - c.Y.Range[0]); !(d > 0.05) {
				t.Errorf("clusters %s and %s are %v of the map's height apart", a.Name, b.Name, d)
			}
		}
	}
	want(t, "width of a tile", chartOf(t, "pictures", "components").Image.Width, 6)
}

func TestMapTakesColumnsThatTogetherPartTheClusters(t *testing.T) {
	table := func(cells func(k float64) []any) *accrete.Table {
		return sampled(4, "component corner left twin up", func(_ *rand.Rand, k int) []any {
			return append([]any{k}, cells(float64(k))...)
		})
	}
	c := mapView(showcase{
		"components": table(func(k float64) []any {
			return []any{0.1 + 1e-17*k*k, 50 * math.Mod(k, 2), 60 * math.Mod(k, 2), 10 * math.Floor(k/2)}
		}),
		"spreads": table(func(float64) []any { return []any{0, 1, 1, 1} }),
	}.source(t, accrete.Cluster)).Charts[0].Ovals
	want(t, "axes", []string{c.X.Label, c.Y.Label}, []string{"twin", "up"})
}

func TestNumbersStayReadable(t *testing.T) {
	for value, text := range map[float64]string{
		0: "0", 0.00123: "0.00123", 0.000123: "1.23e-4", -2e-9: "-2e-9", 12.345: "12.3", 999.7: "1,000", 3.1e12: "3.1e12",
	} {
		want(t, "a number", rounded(value), text)
	}
	for share, text := range map[float64]string{0: "0%", 0.00004: "0.004%", 0.123: "12.3%", 0.9998: "99.98%", 1: "100%"} {
		want(t, "a share", percent(share), text)
	}
	latitudes := []float64{51.50012, 51.50047}
	want(t, "close values", roundedTo(latitudes[1], digitsFor(latitudes)), "51.50047")
}

// longNames differ only in their middles.
var longNames = mapped([]string{"north", "south", "north_2"}, func(middle string) string {
	return strings.Repeat("sensor_reading_", 5) + middle + strings.Repeat("_weekly_average", 5)
})

// tiny has long names and tiny values.
func tiny(t testing.TB) *accrete.Model {
	return learned(t, mixture.Kind(), accrete.Spec{}, sampled(500, strings.Join(longNames, " "),
		func(r *rand.Rand, i int) []any {
			return tabulate(3, func(j int) any { return -1.234e-4 * (float64((i+j)%5) + 0.02*r.NormFloat64()) })
		}))
}

func TestLongNamesStayDistinct(t *testing.T) {
	rows := chartOf(t, "tiny", "components").Matrix.Rows
	for i, middle := range []string{"north_w", "south", "north_2"} {
		if !strings.Contains(rows[i], middle) || len([]rune(rows[i])) > longestName {
			t.Errorf("%q does not show %q briefly", rows[i], middle)
		}
	}

	// These differ in two places that are far apart, or only invisibly.
	padding, texts := strings.Repeat("-", 70), []string{"a\x00", "a\x01"}
	for _, pair := range []string{"00", "01", "10", "11"} {
		texts = append(texts, padding+pair[:1]+padding+pair[1:]+padding)
	}
	names := shortenAll(map[string]*accrete.Table{"": {Columns: []accrete.Column{{Text: texts}}}})
	want(t, "distinct names", len(slices.Compact(slices.Sorted(slices.Values(mapped(texts, names.name))))), len(texts))
}

func TestChangesInColumnsOfLikeNamesStayApart(t *testing.T) {
	rows := sampled(600, strings.Join(longNames, " "), func(r *rand.Rand, i int) []any {
		if i >= 400 {
			return []any{math.NaN(), math.NaN(), r.Float64()}
		}
		return []any{r.Float64(), r.Float64(), r.Float64()}
	})
	events := viewOf(t, Build("", learned(t, mixture.Kind(), accrete.Spec{}, rows)), "events").Charts[0].Events.Events
	a, b := events[0].Title, events[1].Title
	if a == b || !strings.HasPrefix(a, "Blank") || !strings.HasPrefix(b, "Blank") {
		t.Errorf("the first changes are %q and %q, want two blank columns", a, b)
	}
}

func TestLatelyShowsOnlyChangesBeyondChance(t *testing.T) {
	page := func(seed uint64, turn int) *Page {
		rows := sampled(2500, "a b c y", func(r *rand.Rand, i int) []any {
			x := []float64{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}
			return []any{x[0], x[1], x[2], x[min(i/turn, 1)] + x[2]/2 + 0.3*r.NormFloat64()}
		})
		return Build("", learned(t, forest.Kind(), accrete.Spec{Target: "y", Seed: seed}, rows))
	}
	for seed := range uint64(2) {
		shown := slices.ContainsFunc(page(seed, 2500).Views, func(v View) bool { return v.ID == "lately" })
		want(t, "a change in a steady table", shown, false)
	}
	bars := viewOf(t, page(0, 1500), "lately").Charts[0].Bars.Bars
	want(t, "changes", mapped(bars, func(b chartBar) string { return fmt.Sprint(b.Name, b.Value > *b.Beside) }),
		[]string{"btrue", "afalse"})
}

func TestForgottenRowsAreGoneFromThePage(t *testing.T) {
	m := learned(t, forest.Kind(), fast(accrete.Spec{Target: "label"}), generated(t, "sea", 600))
	if _, err := m.Forget(t.Context(), accrete.ForgetOptions{From: 201, To: 450}); err != nil {
		t.Fatal(err)
	}
	p := Build("", m)
	want(t, "rows", []string{p.Facts[0].Value, p.Facts[0].Other}, []string{"350", "after forgetting 250 of 600"})
	lines := scoreLines(t, p)
	gap := slices.IndexFunc(lines.Series[0].Values, func(v number) bool { return !finite(float64(v)) })
	if gap < 1 || lines.At[gap-1] > 202 || lines.At[gap] < 450 {
		t.Errorf("the line breaks at point %d of %v, want from row 201 to 450", gap, lines.At)
	}
}

func TestEventsAreInPlainWords(t *testing.T) {
	s := showcase{"events": sampled(1, "row event detail", func(*rand.Rand, int) []any {
		return []any{10, "new concept", "concept 2, and 23 more by row 2506"}
	})}.source(t, accrete.Classify)
	e := eventsView(s).Charts[0].Events.Events[0]
	want(t, "the event", e.Title+": "+e.Detail,
		"A new pattern: the model began to learn pattern 2; the like happened 23 more times, up to row 2,506")
}

func TestPanelsOfBarsShareAScale(t *testing.T) {
	charts := viewOf(t, Build("", modelOf(t, "topics")), "topics").Charts
	longest := slices.Max(mapped(charts, func(c chart) number { return c.Bars.Bars[0].Length }))
	for _, c := range charts {
		want(t, "the reach of "+c.Label, c.Bars.Reach[1], longest)
		want(t, "the room for names in "+c.Label, c.Bars.Room, max(charts[0].Bars.Room, len(c.Bars.Bars[0].Name)))
	}
}

func TestAccuracyOnARareClassIsSetAgainstGuessing(t *testing.T) {
	rows := sampled(500, "x y", func(r *rand.Rand, _ int) []any {
		return []any{r.Float64(), map[bool]string{true: "fraud", false: "fine"}[r.IntN(25) == 0]}
	})
	p := Build("", learned(t, forest.Kind(), fast(accrete.Spec{Target: "y"}), rows))
	if !strings.Contains(p.Facts[1].Detail, "guessing gets 9") || !strings.Contains(p.Facts[2].Label, "AUC") {
		t.Errorf("the headlines are %+v, want the baseline and the ranking", p.Facts)
	}
	want(t, "a warning", strings.Contains(viewOf(t, p, "score").Note, "accuracy says little"), true)
}

func TestForecastsAreNotSetAgainstOtherSeries(t *testing.T) {
	want(t, "lines of one series", len(chartOf(t, "forecast", "score").Lines.Series), 3)
	want(t, "lines of many", len(chartOf(t, "shops", "score").Lines.Series), 1)
	flatters := func(f Fact) bool { return strings.Contains(f.Detail, "guessing") || strings.HasPrefix(f.Label, "R²") }
	want(t, "a headline flatters", slices.ContainsFunc(Build("", modelOf(t, "shops")).Facts, flatters), false)
	ahead, headline := modelOf(t, "shops").Tables()["ahead"], Build("", modelOf(t, "shops")).Facts[1]
	want(t, "the headline", []string{headline.Value, headline.Detail}, []string{
		rounded(ahead.Column("mae").Numbers[0]),
		"repeating the last season gets " + rounded(ahead.Column("naive_mae").Numbers[0]),
	})
}

func TestMovesThatComeAndGoAreNotLarge(t *testing.T) {
	columns := []string{"rain", "rain", "price", "rain"}
	s := showcase{"events": sampled(len(columns), "row event detail", func(_ *rand.Rand, i int) []any {
		return []any{100 * i, string(drift.Moved), fmt.Sprint("move ", i)}
	})}.source(t, accrete.Classify)
	for i, column := range columns {
		s.changes = append(s.changes, accrete.Change{
			Kind: drift.Moved, Column: column, Size: 0.8, Ongoing: i == 3, Detail: fmt.Sprint("move ", i),
		})
	}
	large := slices.DeleteFunc(s.events(), func(e event) bool { return !e.large })
	want(t, "large", mapped(large, func(e event) string { return e.text("detail") }), []string{"move 3", "move 2"})
}

func TestExpertsAreSummedByFamily(t *testing.T) {
	votes := [][]any{{"window 64 cells", 0.625}, {"a week ago", -0.125}, {"window 256 leaves", -0.25}}
	table := sampled(len(votes), "expert weight", func(_ *rand.Rand, i int) []any { return votes[i] })
	want(t, "bars", expertsView(showcase{"experts": table}.source(t, accrete.Classify)).Charts[0].Bars.Bars, []chartBar{
		{Name: "trees of recent rows", Value: 0.75, Length: 0.75},
		{Name: "a week ago (offsetting)", Value: 0.25, Length: 0.25},
	})
}
