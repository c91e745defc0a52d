package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/accrete"
)

// shapes lists the columns of the tables that the views read. Text ends in $.
var shapes = map[string]string{
	"history": "row accuracy mae", "census": "row count", "events": "row event$ detail$", "columns": "column$ type$",
	"calibration": "rows probability accuracy", "confusion": "class$ prediction$ rows",
	"importance": "task$ column$ importance recent recent_noise", "experts": "task$ horizon$ expert$ weight",
	"transfer":     "task$ forward backward total",
	"lengthscales": "column$ relevance", "inducing": "x", "inputs": "input$ strength", "layers": "layer$ inputs neurons",
	"components": "component x y z$", "spreads": "component x y", "correlations": "component column$ with$ correlation",
	"usage": "component share", "noise": "column$ noise",
	"words": "component word$ weight", "steps": "step$ component share",
	"timeline": "sequence$ from_row to_row component", "transitions": "from to probability",
	"thresholds": "class$ threshold flagged precision recall", "classes": "class$ rows",
	"sites": "site$ rows", "sharing": "type$ name$ sites site$",
}

func shaped(shape string, rows int, text func(row int) string, value func(row int) float64) *accrete.Table {
	return &accrete.Table{Columns: mapped(strings.Fields(shape), func(column string) accrete.Column {
		if name, isText := strings.CutSuffix(column, "$"); isText {
			return accrete.Column{Name: name, Text: tabulate(rows, text)}
		}
		return accrete.Column{Name: column, Numbers: tabulate(rows, value)}
	})}
}

var goals = []accrete.Goal{accrete.Classify, accrete.Regress, accrete.Encode, accrete.Cluster}

func TestAnyTablesGiveAPage(t *testing.T) {
	sources := mapped(goals, func(goal accrete.Goal) *source { return showcase{}.source(t, goal) })
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SampledFrom([]float64{0, 1, 2, -1, 0.5, 1e-320, 1e308, -1e308, math.Inf(1), math.NaN()})
		texts := rapid.SampledFrom([]string{"", "x", "y", "\xff"})
		s := rapid.SampledFrom(sources).Draw(t, "source")
		s.tables = showcase{}
		for _, name := range slices.Sorted(maps.Keys(shapes)) {
			choices := []string{shapes[name], shapes[name], strings.ReplaceAll(shapes[name], "$", ""), "other", ""}
			columns := rapid.SampledFrom(choices).Draw(t, name)
			if columns != "" {
				s.tables[name] = shaped(columns, rapid.IntRange(0, 4).Draw(t, "rows"),
					func(int) string { return texts.Draw(t, "text") }, func(int) float64 { return values.Draw(t, "value") })
			}
		}
		if _, err := json.Marshal(s.page("")); err != nil {
			t.Fatal(err)
		}
	})
}

func TestHugeTablesGiveASmallPage(t *testing.T) {
	const mostBytes = 400 << 10
	r := rand.New(rand.NewPCG(1, 1))
	names := tabulate(1000, func(i int) string { return fmt.Sprint(i, strings.Repeat("n", 200)) })
	wide := func(columns int) *accrete.Table {
		shape := strings.Join(tabulate(columns, func(j int) string { return fmt.Sprint("p", j) }), " ")
		return shaped("component "+shape, 30, nil, func(row int) float64 { return float64(row) })
	}
	for _, goal := range goals {
		tables := showcase{}
		for name, shape := range shapes {
			text := func(int) string { return names[r.IntN(1+r.IntN(len(names)))] }
			value := func(int) float64 { return float64(r.IntN(1000)) }
			tables[name] = shaped(shape, 5000, text, value)
		}
		for bounded, rows := range map[string]int{"history": 1024, "census": 256, "thresholds": 17} { // by the model
			tables[bounded] = tables[bounded].Slice(0, rows)
		}
		tables["calibration"], tables["columns"] = nil, nil
		widths := map[accrete.Goal]int{accrete.Regress: 64 * 64, accrete.Encode: 20_000, accrete.Cluster: 20_000}
		if columns := widths[goal]; columns > 0 {
			tables["components"], tables["spreads"], tables["words"] = wide(columns), wide(columns), nil
		}
		p := tables.source(t, goal).page(names[0])
		page, err := json.Marshal(p)
		must(t, err)
		if len(page) > mostBytes || len(p.Views) < 12 {
			t.Errorf("%s: %d views take %d bytes, want at least 12 in at most %d", goal, len(p.Views), len(page), mostBytes)
		}
		want(t, "note", viewOf(t, p, "sites").Note, "Shows 12 of 5,000 sites.")
	}
}
