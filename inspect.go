package accrete

import (
	"fmt"
	"slices"
	"strings"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/metrics"
)

// A Summary is the state of a model at a glance.
type Summary struct {
	Learner      string       `json:"learner"`
	Goal         Goal         `json:"goal"`
	GoalInferred bool         `json:"goal_inferred"`
	Spec         Spec         `json:"spec"`
	Rows         int64        `json:"rows"`    // taken in, in all
	Scored       int64        `json:"scored"`  // of those, labelled and predicted
	Pending      int          `json:"pending"` // of those, still waiting to be learned
	Bytes        int64        `json:"bytes"`
	RowFree      bool         `json:"row_free"` // it has learned no row since [Model.WithoutRows]
	Classes      []string     `json:"classes,omitempty"`
	Tasks        []string     `json:"tasks,omitempty"`
	FeatureIDs   []int        `json:"features,omitempty"`
	ComponentIDs []int        `json:"components,omitempty"`
	Columns      []ColumnInfo `json:"columns"`

	// Each row was scored before it was learned. Recent covers the last 1,000.
	Metrics Metrics `json:"metrics"`
	Recent  Metrics `json:"recent"`

	// Doubts lists the guesses about the input that the user should check.
	Doubts []string `json:"doubts,omitempty"`
}

// ColumnInfo says what a model takes a column to be: number, boolean, category,
// time, text, id, empty, ignored, target, task or sequence.
type ColumnInfo struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Columns is the part of [Model.Summary] by that name, and much quicker.
func (m *Model) Columns() []ColumnInfo {
	m.readLock()
	defer m.mu.RUnlock()
	return m.schema.describeColumns()
}

func (s *Schema) describeColumns() []ColumnInfo {
	return tabulate(len(s.columns), func(i int) ColumnInfo { return ColumnInfo{s.columns[i].name, s.columns[i].role.String()} })
}

// Summary describes the model.
func (m *Model) Summary() Summary {
	m.mu.RLock()
	defer m.mu.RUnlock()
	s := Summary{
		Learner: m.kind.Name, Goal: m.schema.goal, GoalInferred: m.spec.Goal != m.schema.goal, Spec: m.spec.clone(),
		Rows: m.rows, Scored: m.tracker.Scored(), Pending: m.pending.len(), RowFree: m.rowFree,
		Bytes:   m.learner.Size() + m.schema.size() + m.tracker.Size() + m.pending.size,
		Classes: slices.Clone(m.schema.Classes()), Tasks: slices.Clone(m.schema.Tasks()), FeatureIDs: slices.Clone(m.featureIDs()),
		ComponentIDs: slices.Clone(m.componentIDs()),
		Metrics:      m.tracker.Overall(), Recent: m.tracker.Recent(),
	}
	s.Spec.Goal = s.Goal
	if s.Bytes > m.spec.MaxMemory {
		s.Doubts = append(s.Doubts, fmt.Sprintf("the model takes %d bytes, over its budget, and cannot be smaller with so many columns, classes or tasks; start again with a larger `max_memory`", s.Bytes))
	}
	s.Columns = m.schema.describeColumns()
	for _, c := range m.schema.columns {
		s.Doubts = append(s.Doubts, c.doubts()...)
	}
	s.Doubts = append(s.Doubts, classDoubts(s.Classes)...)
	return s
}

// classDoubts names the first few classes that look like slips for others.
func classDoubts(classes []string) []string {
	var doubts []string
	earlier := map[string]string{}
	for _, class := range classes {
		// Signs and brackets are left on: they tell B+ from B-, and C# from C.
		key := cell.FoldName(strings.TrimRight(class, ".,;:!?。 "))
		if twin, ok := earlier[key]; !ok {
			earlier[key] = class
		} else if key != "" && len(doubts) < maxExamples {
			doubts = append(doubts, fmt.Sprintf("classes %s and %s differ only in case or final punctuation; if they are one class, spell it one way and start again", quote(twin), quote(class)))
		}
	}
	return doubts
}

func (c *column) doubts() []string {
	var doubts []string
	if c.decimal.basis == byGuess {
		example, other := "1,234", "comma"
		if c.decimal.alternate {
			example, other = "1.234", "point"
		}
		doubts = append(doubts, fmt.Sprintf("column %s is ambiguous: numbers like %s were read as thousands; if they are decimals, start again with `decimal=%s`", quote(c.name), example, other))
	}
	if c.dateOrder.basis == byGuess {
		first, other := "month", "dmy"
		if c.dateOrder.alternate {
			first, other = "day", "mdy"
		}
		doubts = append(doubts, fmt.Sprintf("column %s is ambiguous: dates like 03/04/2025 were read %s first; if that is wrong, start again with `date_order=%s`", quote(c.name), first, other))
	}
	if len(c.categories.names) >= maxCategories {
		doubts = append(doubts, fmt.Sprintf("column %s has reached %d categories, and further ones count as missing; if it is prose, start again with `text`", quote(c.name), maxCategories))
	}
	return doubts
}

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
