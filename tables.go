package accrete

import (
	"slices"

	"example.com/accrete/internal/metrics"
)

// Tables returns the details of the model by name. Every model has columns; one
// with a target has history, and any other has census; one that classifies has
// classes, calibration and confusion; one that was merged has sites and sharing.
// The rest come from its learner, with the prefix learner_ if they take one of
// these names.
func (m *Model) Tables() map[string]*Table {
	m.mu.RLock()
	defer m.mu.RUnlock()
	tables := map[string]*Table{"columns": m.columnsTable()}
	if m.kind.HasTarget() {
		tables["history"] = m.historyTable()
	} else {
		tables["census"] = m.censusTable()
	}
	if m.schema.goal == Classify {
		tables["classes"], tables["calibration"], tables["confusion"] = m.classesTable(), m.calibrationTable(), m.confusionTable()
	}
	if len(m.sharing.sites) > 0 {
		tables["sites"], tables["sharing"] = m.sharing.sitesTable(), m.sharing.partsTable()
	}
	for name, table := range m.learner.Describe(m.schema) {
		if slices.Contains(ownTables, name) {
			name = "learner_" + name
		}
		tables[name] = table
	}
	return tables
}

// ownTables mean the same in every model that has them.
var ownTables = []string{"columns", "history", "census", "classes", "calibration", "confusion", "sites", "sharing"}

func (m *Model) columnsTable() *Table {
	columns := m.schema.columns
	return &Table{Columns: []Column{
		textColumn("column", len(columns), func(i int) string { return columns[i].name }),
		textColumn("type", len(columns), func(i int) string { return columns[i].role.String() }),
		numberColumn("categories", len(columns), func(i int) float64 { return float64(len(columns[i].categories.names)) }),
	}}
}

func (m *Model) historyTable() *Table {
	spans := m.tracker.History()
	mean := func(name string, sum func(metrics.Span) float64) Column {
		return numberColumn(name, len(spans), func(i int) float64 { return sum(spans[i]) / float64(spans[i].Scored) })
	}
	score, usual := "accuracy", "majority_"
	if m.schema.goal.numeric() {
		score, usual = "mae", "mean_"
	}
	return &Table{Columns: []Column{
		numberColumn("row", len(spans), func(i int) float64 { return float64(spans[i].LastRow) }),
		mean(score, func(s metrics.Span) float64 { return s.Model }),
		mean(usual+score, func(s metrics.Span) float64 { return s.Usual }),
		mean("repeat_"+score, func(s metrics.Span) float64 { return s.Previous }),
	}}
}

func (m *Model) censusTable() *Table {
	counts := m.census.Counts()
	return &Table{Columns: []Column{
		numberColumn("row", len(counts), func(i int) float64 { return float64(counts[i].Row) }),
		numberColumn("count", len(counts), func(i int) float64 { return float64(counts[i].Count) }),
	}}
}

func (m *Model) classesTable() *Table {
	names := m.schema.Classes()
	counts := make([]metrics.Class, len(names))
	copy(counts, m.tracker.Classes())
	return &Table{Columns: []Column{
		{Name: "class", Text: slices.Clone(names)},
		numberColumn("rows", len(names), func(i int) float64 { return float64(counts[i].Rows) }),
		numberColumn("precision", len(names), func(i int) float64 { return float64(counts[i].Correct) / float64(counts[i].Predicted) }),
		numberColumn("recall", len(names), func(i int) float64 { return float64(counts[i].Correct) / float64(counts[i].Rows) }),
	}}
}

func (m *Model) calibrationTable() *Table {
	bins := m.tracker.Calibration()
	return &Table{Columns: []Column{
		numberColumn("up_to", len(bins), func(i int) float64 { return float64(i+1) / float64(len(bins)) }),
		numberColumn("rows", len(bins), func(i int) float64 { return float64(bins[i].Rows) }),
		numberColumn("probability", len(bins), func(i int) float64 { return bins[i].Probability / float64(bins[i].Rows) }),
		numberColumn("accuracy", len(bins), func(i int) float64 { return float64(bins[i].Correct) / float64(bins[i].Rows) }),
	}}
}

func (m *Model) confusionTable() *Table {
	pairs := m.tracker.Confusion()
	names := append([]string{""}, m.schema.Classes()...) // no prediction comes first
	return &Table{Columns: []Column{
		textColumn("class", len(pairs), func(i int) string { return names[1+pairs[i].Class] }),
		textColumn("prediction", len(pairs), func(i int) string { return names[1+pairs[i].Predicted] }),
		numberColumn("rows", len(pairs), func(i int) float64 { return float64(pairs[i].Rows) }),
	}}
}
