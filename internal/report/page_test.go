package report

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
)

func viewOf(t *testing.T, p *Page, id string) View {
	t.Helper()
	i := slices.IndexFunc(p.Views, func(v View) bool { return v.ID == id })
	if i < 0 {
		t.Fatalf("there is no view %s among %v", id, mapped(p.Views, func(v View) string { return v.ID }))
	}
	return p.Views[i]
}

func chartOf(t *testing.T, specimen, id string) chart {
	t.Helper()
	return viewOf(t, Build("", modelOf(t, specimen)), id).Charts[0]
}

func TestEachKindHasItsViews(t *testing.T) {
	for _, s := range specimens {
		t.Run(s.name, func(t *testing.T) {
			p := Build(s.name, modelOf(t, s.name))
			for id := range strings.FieldsSeq(s.views) {
				if v := viewOf(t, p, id); v.Title == "" || v.Guide == "" {
					t.Errorf("view %s lacks its words: %q, %q", id, v.Title, v.Guide)
				}
			}
			_, err := json.Marshal(p)
			must(t, err)
		})
	}
}

func TestUntrainedModelSaysSo(t *testing.T) {
	p := Build("new", modelOf(t, "untrained"))
	want(t, "views", p.Views, []View{})
	want(t, "stage", p.Stage, "The model has learned no rows yet. More appears here as it does.")
}

func TestScoreLineAveragesToTheOverallScore(t *testing.T) {
	lines, overall := chartOf(t, "drift", "score").Lines, modelOf(t, "drift").Summary().Metrics
	for i, metric := range []string{"accuracy", "majority_accuracy", "repeat_accuracy"} {
		var sum, row number
		for j, value := range lines.Series[i].Values {
			sum, row = sum+value*(lines.At[j]-row), lines.At[j]
		}
		if got := float64(sum / row); math.Abs(got-overall[metric]) > 1e-5 { // the points have five digits
			t.Errorf("%s averages %v, want %v", lines.Series[i].Name, got, overall[metric])
		}
	}
	if len(lines.Marks) == 0 {
		t.Error("no change is marked")
	}
}

func TestConfusionCountsTrueClassesByRow(t *testing.T) {
	pairs := [][]any{{"10", "10", 5}, {"10", "9", 2}, {"9", "9", 3}, {"9", "", 1}}
	table := sampled(len(pairs), "class prediction rows", func(_ *rand.Rand, i int) []any { return pairs[i] })
	m := confusionView(showcase{"confusion": table}.source(t, accrete.Classify)).Charts[0].Matrix
	want(t, "names", [][]string{m.Rows, m.Columns}, [][]string{{"9", "10"}, {"9", "10", "(none)"}})
	want(t, "cells", m.Cells, [][]string{{"3", "0", "1"}, {"2", "5", "0"}})
	want(t, "shades", m.Shades[0], []number{0.75, 0, -0.25})
}

func TestConfusionKeepsTheCommonestMistake(t *testing.T) {
	table := sampled(31, "class prediction rows", func(_ *rand.Rand, i int) []any {
		if i == 30 {
			return []any{"29", "28", 2}
		}
		return []any{whole(i), whole(i), 40 - i}
	})
	v := confusionView(showcase{"confusion": table}.source(t, accrete.Classify))
	m := v.Charts[0].Matrix
	want(t, "last row", []string{m.Rows[9], m.Columns[8], m.Cells[9][8]}, []string{"29", "28", "2"})
	want(t, "note", v.Note, "Shows 10 of 30 classes, the most confused.")
}

func TestCurveFollowsTheTruth(t *testing.T) {
	lines := chartOf(t, "curve", "surface").Lines
	curve := lines.Series[0]
	for i, x := range lines.At {
		truth := number(math.Sin(float64(x)))
		covered := curve.Lower[i] < truth && truth < curve.Upper[i]
		if x > 0 && x < 6 && !(covered && curve.Upper[i]-curve.Lower[i] < 0.6) {
			t.Errorf("at %v the band is %v to %v, want close about %v", x, curve.Lower[i], curve.Upper[i], truth)
		}
	}
	want(t, "range", lines.X.Range, []number{-1, 7})
}

func TestSurfaceLiesTheRightWayUp(t *testing.T) {
	image := chartOf(t, "field", "surface").Image
	want(t, "axes", []string{image.X.Label, image.Y.Label}, []string{"east", "north"})
	along := func(r []number, share float64) float64 { return float64(r[0]) + float64(r[1]-r[0])*share }
	for i, level := range image.Levels {
		east := along(image.X.Range, (float64(i%image.Width)+0.5)/surfaceSide)
		north := along(image.Y.Range, 1-(float64(i/image.Width)+0.5)/surfaceSide)
		got, truth := along(image.Scale.Range, float64(level)/100), math.Sin(east/400)+3*north*north
		if east > 50 && east < 950 && north > 0.05 && north < 0.95 && math.Abs(got-truth) > 0.2 {
			t.Fatalf("at %v, %v the surface shows %v, want %v", east, north, got, truth)
		}
	}
}

func TestMapShowsTheTellingColumns(t *testing.T) {
	ovals := chartOf(t, "clusters", "map").Ovals
	want(t, "map", []any{ovals.X.Label, ovals.Y.Label, len(ovals.Ovals)}, []any{"width", "height", 3})
	for _, oval := range ovals.Ovals {
		if oval.Correlation < 0.8 {
			t.Errorf("cluster %s has correlation %v, want about 0.9", oval.Name, oval.Correlation)
		}
	}
}

func TestOnlyNumberedColumnsMakeTiles(t *testing.T) {
	if tile := chartOf(t, "tiles", "components").Image; tile == nil || tile.Width != 6 || len(tile.Levels) != 36 {
		t.Errorf("got %+v, want a tile of 6 by 6", tile)
	}
	lettered := tabulate(25, func(j int) accrete.Column { return accrete.Column{Name: string(rune('a' + j))} })
	_, side := tileColumns(lettered)
	want(t, "side", side, 0)
}

func TestSharingMarksEachSitesParts(t *testing.T) {
	m := chartOf(t, "sites", "sharing").Matrix
	held := map[string]number{}
	for i, site := range m.Rows {
		for _, shade := range m.Shades[i] {
			held[site] += shade
		}
		want(t, site+"'s share of the commonest cluster", m.Shades[i][0], 1)
	}
	want(t, "clusters held", held, map[string]number{"north": 2, "south": 3, "harbour": 5})
}

func TestCountEndsAtThePresentCount(t *testing.T) {
	lines, rows := chartOf(t, "tiles", "census").Lines, modelOf(t, "tiles").Rows()
	counts, last := lines.Series[0].Values, len(lines.At)-1
	want(t, "first, last and its row", []number{counts[0], counts[last], lines.At[last]}, []number{0, 4, number(rows)})
}

func TestPageSpellsOutNoStoredRow(t *testing.T) {
	m := modelOf(t, "field")
	page, err := json.Marshal(Build("", m))
	must(t, err)
	for _, column := range []string{"east", "north", "target"} {
		stored := m.Tables()["memory"].Column(column)
		want(t, "the model stores "+column, len(stored.Numbers) > 0, true)
		for i := range stored.Numbers {
			if strings.Contains(string(page), stored.Cell(i)[:12]) {
				t.Errorf("the page holds %s's value %s", column, stored.Cell(i))
			}
		}
	}
}

func TestBuildingWhileLearning(t *testing.T) {
	m, rows := learned(t, forest.Kind(), accrete.Spec{Target: "label"}), generated(t, "classes", 300)
	done := make(chan error)
	go func() { done <- m.Learn(rows) }()
	for range 20 {
		_, err := json.Marshal(Build("", m))
		must(t, err)
	}
	must(t, <-done)
	want(t, "rows", Build("", m).Facts[0], Fact{Label: "Rows", Value: "300"})
}

func TestNamesAreClipped(t *testing.T) {
	for text, clipped := range map[string]string{
		"short": "short", "abcdefghijklmnop": "abcde…op", "a\u202eb\x00": "a\ufffdb\ufffd",
		"a\nb\xff": "a b\ufffd", "שלום": "שלום",
	} {
		want(t, "clipped", clip(text, 8), clipped)
	}
}
