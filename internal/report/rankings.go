package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/accrete"
)

const (
	mostBars   = 12
	mostPanels = 6
)

// A ranking is a view of one column of a table as bars, the longest first, with a
// chart for each task and horizon.
type ranking struct {
	id                   string // if not the table's name
	table, names, values string
	beside               string            // a column to mark on each bar
	keeps                func(record) bool // nil keeps all
	unit                 unit
	most                 int
	title, guide, nouns  string
}

var (
	importance = ranking{
		table: "importance", names: "column", values: "importance", unit: share, most: mostBars, nouns: "columns",
		title: "Which columns matter",
		guide: "Each column's share of the harm that scrambling one column does to predictions, over all rows.",
	}
	recentImportance = ranking{
		id: "lately", table: "importance", names: "column", values: "recent", unit: share, most: mostBars,
		nouns: "columns", title: "Which columns matter lately", beside: "importance", keeps: hasChanged,
		guide: "Only the columns whose share has changed by more than chance. The bar is for the latest rows, " +
			"and the thin mark for all.",
	}
	relevance = ranking{
		table: "lengthscales", names: "column", values: "relevance", most: mostBars, nouns: "columns",
		title: "Which columns matter",
		guide: "The longer the bar, the more often the answer can turn across that column's range.",
	}
	strength = ranking{
		table: "inputs", names: "input", values: "strength", most: mostBars, nouns: "inputs",
		title: "Which inputs weigh most",
		guide: "The size of each input's weights in the first layer, a rough sign of how much it matters.",
	}
	sites = ranking{
		table: "sites", names: "site", values: "rows", unit: count, most: mostBars, nouns: "sites",
		title: "Sites", guide: "How many rows each site had learned when it was merged.",
	}
)

// hasChanged reports whether a column's recent importance is beyond the noise of its lifelong one.
// Shares are compared by their ratio, as the noise grows with them.
func hasChanged(r record) bool {
	const errors, negligible = 2.5, 0.02 // chance alone seldom goes so far in any of a dozen columns
	ratio := (r.number("recent") + negligible) / (r.number("importance") + negligible)
	return math.Abs(math.Log(ratio)) > errors*r.number("recent_noise")
}

func (k ranking) view(s *source) *View {
	v := &View{ID: cmp.Or(k.id, k.table), Title: k.title, Guide: k.guide}
	records := s.records(k.table, k.names, k.values)
	if k.keeps != nil {
		records = slices.DeleteFunc(records, func(r record) bool { return !k.keeps(r) })
	}
	shows := func(r record) bool { return k.keeps != nil || finite(r.number(k.values)) && r.number(k.values) != 0 }
	if !slices.ContainsFunc(records, shows) {
		return nil
	}
	panels := cut(v, groupBy(records, panelKey), mostPanels, "charts")
	for _, panel := range panels {
		longest := largestFirst(panel.records, numberOf(k.values))
		if len(panels) > 1 && len(longest) > k.most {
			v.note(fmt.Sprintf("Each chart shows its %d leading %s.", k.most, k.nouns))
			longest = longest[:k.most]
		}
		longest = cut(v, longest, k.most, k.nouns)
		bars := newBars(longest, k.names, k.values, k.unit)
		for i := 0; k.beside != "" && i < len(longest); i++ {
			bars.Bars[i].Beside = new(number(longest[i].number(k.beside)))
		}
		v.Charts = append(v.Charts, chart{Label: panelLabel(panel.records[0]), Bars: bars})
	}
	v.Wide = len(v.Charts) > 2
	v.shareScale()
	return v
}

// shareScale makes equal bars mean the same in all of a view's charts.
func (v *View) shareScale() {
	var lengths []float64
	room := 0
	for _, c := range v.Charts {
		for _, bar := range c.Bars.Bars {
			lengths, room = append(lengths, float64(bar.Length)), max(room, utf8.RuneCountInString(bar.Name))
		}
	}
	low, high := extent(lengths)
	for _, c := range v.Charts {
		c.Bars.Reach, c.Bars.Room = numbers([]float64{low, high}), room
	}
}

func newBars(records []record, names, values string, u unit) *barChart {
	return &barChart{Unit: u, Bars: mapped(records, func(r record) chartBar {
		return chartBar{Name: r.name(names), Value: number(r.number(values)), Length: number(r.number(values))}
	})}
}

func panelKey(r record) string { return r.text("horizon") + " " + r.text("task") }

func panelLabel(r record) string {
	var parts []string
	if task := r.text("task"); task != "" {
		parts = append(parts, "task "+r.names.mention(task))
	}
	switch accrete.Horizon(r.text("horizon")) {
	case accrete.Next:
		parts = append(parts, "for the very next row")
	case accrete.Far:
		parts = append(parts, "for rows well ahead")
	}
	return capitalised(strings.Join(parts, ", "))
}

// familyOf says in plain words what sort of expert casts a vote. One of an unknown sort keeps its name.
func familyOf(r record) string {
	vote := r.text("expert")
	switch word, _, _ := strings.Cut(vote, " "); {
	case word == "window":
		return "trees of recent rows"
	case word == "lifetime", word == "pooled":
		return "trees of all rows"
	case word == "concept", word == "dormant":
		return "trees of one concept"
	case strings.HasSuffix(vote, " linear"):
		return "linear models"
	}
	return r.name("expert")
}

// expertsView sums the weights by family, as those of like experts largely cancel.
func expertsView(s *source) *View {
	v := &View{
		ID: "experts", Title: "Which parts of the model answer",
		Guide: "The model blends several parts. This is how much say each has in its answers.",
	}
	weightOf := func(family group) float64 { return total(family.records, "weight") }
	for _, panel := range cut(v, groupBy(s.records("experts", "expert", "weight"), panelKey), mostPanels, "charts") {
		families := first(largestFirst(groupBy(panel.records, familyOf), weightOf), mostBars)
		all := 0.0
		for _, family := range families {
			all += math.Abs(weightOf(family))
		}
		bars := mapped(families, func(family group) chartBar {
			name, say := family.key, number(math.Abs(weightOf(family))/cmp.Or(all, 1))
			if weightOf(family) < 0 {
				name += " (offsetting)"
				v.note("An offsetting part is subtracted, to take back what the others overdo.")
			}
			return chartBar{Name: name, Value: say, Length: say}
		})
		v.Charts = append(v.Charts, chart{Label: panelLabel(panel.records[0]), Bars: &barChart{Unit: share, Bars: bars}})
	}
	v.Wide = len(v.Charts) > 1
	v.shareScale()
	return v
}

func transferView(s *source) *View {
	tasks := s.records("transfer", "task", "forward", "backward", "total")
	if len(tasks) < 2 {
		return nil
	}
	v := &View{
		ID: "transfer", Title: "How the tasks help each other",
		Guide: "A task's error alone, over its error with the others. Above 1 they helped it, and below 1 they hindered.",
	}
	affected := largestFirst(tasks, func(r record) float64 { return r.number("total") - 1 })
	tasks = cut(v, affected, mostBars, "tasks, those most affected")
	for _, way := range [][2]string{{"forward", "From earlier tasks"}, {"backward", "From later tasks"}} {
		bars := newBars(tasks, "task", way[0], plain)
		for i := range bars.Bars {
			bars.Bars[i].Length--
		}
		v.Charts = append(v.Charts, chart{Label: way[1], Bars: bars})
	}
	v.shareScale()
	return v
}

func usageView(s *source) *View {
	noun := s.noun()
	k := ranking{
		names: "component", unit: share, most: mostBars, nouns: plural(noun),
		title: "Rows by " + noun, guide: "How many of the rows each " + noun + " covers.",
	}
	if k.table, k.values = s.sizeColumn(); k.values == "rows" {
		k.unit = count
	}
	v := k.view(s)
	if v != nil {
		v.ID = "usage"
	}
	return v
}
