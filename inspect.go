package accrete

import (
	"fmt"
	"slices"
	"strings"

	"example.com/accrete/internal/array"
	"example.com/accrete/internal/cell"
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

// A ColumnInfo says what a model takes a column to be: number, boolean, category,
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
	return array.Tabulate(len(s.columns), func(i int) ColumnInfo { return ColumnInfo{s.columns[i].name, s.columns[i].role.String()} })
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
