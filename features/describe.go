package features

import (
	"fmt"
	"slices"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
	"example.com/accrete/internal/phrase"
)

func (l *learner) Describe(s *accrete.Schema) map[string]*accrete.Table {
	d := l.method.dictionary()
	return map[string]*accrete.Table{
		"components": l.describeComponents(s, d), "usage": l.describeUsage(d), "noise": l.describeNoise(s, d),
		"buffet": l.describeBuffet(d), "events": l.describeEvents(s, d),
	}
}

func (l *learner) describeComponents(s *accrete.Schema, d *dictionary) *accrete.Table {
	ids := linalg.Map(l.method.ids(), func(id int) float64 { return float64(id) })
	columns := []accrete.Column{{Name: "component", Numbers: ids}}
	for _, j := range l.layout.InSchemaOrder() {
		values := linalg.Map(d.parts.Column(j), func(v float64) float64 { return d.span(j, v) })
		columns = append(columns, accrete.Column{Name: l.layout.Dimensions[j].Name(s), Numbers: values})
	}
	return &accrete.Table{Columns: columns}
}

func (l *learner) describeUsage(d *dictionary) *accrete.Table {
	t := accrete.NewTable("component", "share")
	for k, id := range l.method.ids() {
		t.AddRow(id, d.usage[k])
	}
	return t
}

func (l *learner) describeNoise(s *accrete.Schema, d *dictionary) *accrete.Table {
	t, offsets := accrete.NewTable("column", "offset", "noise"), make([]float64, len(l.layout.Dimensions))
	d.restore(offsets)
	for _, j := range l.layout.InSchemaOrder() {
		t.AddRow(l.layout.Dimensions[j].Name(s), offsets[j], d.span(j, 1))
	}
	return t
}

func (l *learner) describeBuffet(d *dictionary) *accrete.Table {
	t := accrete.NewTable("alpha", "beta")
	t.AddRow(estimateAlpha(len(d.usage), l.learned, l.buffet.Beta), l.buffet.Beta)
	return t
}

func (l *learner) describeEvents(s *accrete.Schema, d *dictionary) *accrete.Table {
	t := accrete.NewEvents()
	add := func(row int64, event, detail string) {
		if row > 0 && detail != "" {
			t.AddRow(row, event, detail)
		}
	}
	add(l.crowdedAt, "columns left out", "the memory budget has no room for them; raise `max_memory`")
	add(l.cappedAt, "cap reached", l.capAdvice())
	var texts, crowded []string
	for i, in := range s.Inputs() {
		if onehot.IsWord(&in) {
			texts = append(texts, in.Column)
		} else if len(s.Categories(i)) > l.layout.Held(i) && l.layout.Held(i) >= onehot.FreeCategories {
			crowded = append(crowded, in.Column)
		}
	}
	add(l.rows, "text left out", about(slices.Compact(texts), "features are made of numbers and categories"))
	add(l.rows, "categories left out", about(crowded, "the rare ones count as one"))
	if len(d.usage) == 0 {
		add(l.rows, "no features", l.whyNoFeatures(d))
	}
	return t
}

// about names a few of the columns to which a remark applies, if there are any.
func about(columns []string, remark string) string {
	const most = 3
	if len(columns) == 0 {
		return ""
	}
	if len(columns) > most {
		columns = append(columns[:most:most], fmt.Sprintf("%d more", len(columns)-most))
	}
	return strings.Join(columns, ", ") + ": " + remark
}

func (l *learner) capAdvice() string {
	if limit := l.featureCap(len(l.layout.Dimensions)); limit < l.maxFeatures {
		return fmt.Sprintf("the memory budget has room for %s; raise `max_memory` for more", phrase.Counted(limit, "feature"))
	}
	return phrase.Counted(l.maxFeatures, "feature") + "; raise `max_features` for more"
}

func (l *learner) whyNoFeatures(d *dictionary) string {
	varying := map[int]bool{}
	for j, gain := range d.gain {
		if gain > 0 {
			varying[l.layout.Dimensions[j].Input] = true
		}
	}
	switch {
	case len(d.gain) == 0:
		return "no column holds numbers or categories"
	case l.learned < leastSearchRows:
		return fmt.Sprintf("too few rows; the search for features starts at %d", leastSearchRows)
	case len(varying) == 0:
		return "every column is constant"
	case len(varying) == 1:
		return "only one column varies, and a feature is a pattern across columns"
	}
	return "no pattern across columns stands out from the noise"
}
