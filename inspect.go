package accrete

import (
	"fmt"
	"maps"
	"slices"

	"example.com/accrete/internal/answer"
	"example.com/accrete/internal/cell"
)

// A Summary is the state of a model at a glance.
type Summary struct {
	Learner      string       `json:"learner"`
	Goal         Goal         `json:"goal"`
	GoalInferred bool         `json:"goal_inferred"`
	Spec         Spec         `json:"spec"`
	Rows         int64        `json:"rows"`                // taken in, in all
	Scored       int64        `json:"scored"`              // of those, labelled and predicted
	Pending      int          `json:"pending"`             // of those, still waiting to be learned
	Forgotten    int64        `json:"forgotten,omitempty"` // of those, removed by [Model.Forget]
	Bytes        int64        `json:"bytes"`
	RowFree      bool         `json:"row_free"` // it has learned no row since [Model.WithoutRows]
	Classes      []string     `json:"classes,omitempty"`
	Tasks        []string     `json:"tasks,omitempty"`
	FeatureIDs   []int        `json:"features,omitempty"`
	ComponentIDs []int        `json:"components,omitempty"`
	Columns      []ColumnInfo `json:"columns"`

	// Since and Until are the times of the first and the last row, if rows have times.
	Since string `json:"since,omitempty"`
	Until string `json:"until,omitempty"`

	// Entities counts those that have a history: see [Spec.Sequence].
	Entities int `json:"entities,omitempty"`

	// Wide says that the model has met too many sparse columns to list. It uses them all.
	Wide bool `json:"wide,omitempty"`

	// Each row was scored before it was learned. Recent covers the last 1,000.
	Metrics Metrics `json:"metrics"`
	Recent  Metrics `json:"recent"`

	// Far is what to expect of [Model.Predict] on the rows to come, if the learner has a far
	// horizon. Earlier states of the model answered FarScored of the last FarRows rows.
	Far       Metrics `json:"far,omitempty"`
	FarScored int64   `json:"far_scored,omitempty"`
	FarRows   int64   `json:"far_rows,omitempty"`

	// Revisions lists the latest changes to the inferred goal and types.
	Revisions []Revision `json:"revisions,omitempty"`

	// Doubts lists the guesses about the input that the user should check.
	Doubts []string `json:"doubts,omitempty"`
}

// A ColumnInfo says what a model takes a column to be: number, boolean, category,
// time, text, id, empty, ignored, target, task, sequence, weight or label time.
type ColumnInfo struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Columns is the part of [Model.Summary] by that name, and much quicker.
func (m *Model) Columns() []ColumnInfo {
	m.mu.RLockSoon()
	defer m.mu.RUnlock()
	return m.columns()
}

// Class returns the class that the model would take a label for, as yes for Y.
func (m *Model) Class(label string) (class string, ok bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if i, ok := m.schema.Class(cell.Trim(label)); ok {
		return m.schema.Classes()[i], true
	}
	return "", false
}

// Categories returns, by column, the categories that the model has kept, in the order that it met them.
func (m *Model) Categories() map[string][]string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	all := map[string][]string{}
	for j, input := range m.schema.Inputs() {
		if names := m.schema.Categories(j); len(names) > 0 && input.Name == input.Column {
			all[input.Column] = slices.Clone(names)
		}
	}
	return all
}

func (m *Model) columns() []ColumnInfo {
	t := m.schema.Columns()
	infos := make([]ColumnInfo, t.Len())
	for i := range infos {
		infos[i] = ColumnInfo{Name: t.Columns[0].Text[i], Type: t.Columns[1].Text[i]}
	}
	return infos
}

// Summary describes the model.
func (m *Model) Summary() Summary {
	m.mu.RLock()
	defer m.mu.RUnlock()
	t := &m.trainer
	s := Summary{
		Learner: m.kind.Name, Goal: m.schema.Goal, GoalInferred: m.spec.Goal != m.schema.Goal, Spec: m.spec.clone(),
		Rows: t.Rows, Scored: t.Scores.Scored(), Pending: t.Waiting(), RowFree: m.rowFree,
		Bytes:   t.Learner.Size() + m.schema.Size() + t.Scores.Size() + t.Pending.Size() + m.history.Log.Size(),
		Classes: slices.Clone(m.schema.Classes()), Tasks: slices.Clone(m.schema.Tasks()), Columns: m.columns(),
		Wide: m.schema.Wide(), Forgotten: m.history.Forgotten.Removed,
		FeatureIDs: slices.Clone(answer.FeatureIDs(t.Learner)), ComponentIDs: slices.Clone(answer.ComponentIDs(t.Learner)),
		Metrics: m.fair(t.Scores.Overall()), Recent: m.fair(t.Scores.Recent()),
	}
	s.Bytes += t.Watch.Size()
	if far, scored, after := t.Scores.Far(); scored > 0 {
		s.Far, s.FarScored, s.FarRows = far, scored, t.Rows-after
	}
	s.Spec.Goal, s.Revisions = s.Goal, slices.Clone(m.schema.Revisions.Latest)
	m.summariseTimes(&s)
	m.summariseEntities(&s)
	if s.Bytes += t.Quarantine.Size(); s.Bytes > m.spec.MaxMemory {
		s.Doubts = append(s.Doubts, fmt.Sprintf("the model takes %d bytes, over its budget, and cannot be smaller "+
			"with so many columns, classes or tasks; start again with a larger `max_memory`", s.Bytes))
	}
	s.Doubts = slices.Concat(s.Doubts, m.schema.Doubts(), t.Quarantine.Doubts())
	if m.kind.Forecasts {
		s.Doubts = append(s.Doubts, m.forecastDoubts()...)
	}
	return s
}

// Tables returns the details of the model by name. Every model has columns and events; one
// with a target has history, and any other has census; one that classifies has
// classes, thresholds, calibration and confusion; one that was merged has sites and
// sharing. The rest come from its learner, with the prefix learner_ if they take one of
// these names. If rows have times, so do events, history and census.
func (m *Model) Tables() map[string]*Table { return m.tables(nil) }

// tables also lists some changes in rows that were only predicted.
func (m *Model) tables(predicted []Change) map[string]*Table {
	m.mu.RLock()
	defer m.mu.RUnlock()
	tables := map[string]*Table{"columns": m.schema.Columns()}
	if m.kind.HasTarget() {
		tables["history"] = m.trainer.Scores.History()
	} else {
		tables["census"] = m.trainer.Census.Table()
	}
	if m.schema.Goal == Classify {
		maps.Copy(tables, m.trainer.Scores.ClassTables(m.schema.Classes()))
	}
	maps.Copy(tables, m.sharing.Tables())
	for name, t := range m.describe() {
		if slices.Contains(ownTables, name) {
			name = "learner_" + name
		}
		tables[name] = t
	}
	tables["events"] = m.withChanges(m.withRevisions(tables["events"]), predicted)
	if clock := m.trainer.Clock; clock != nil {
		for _, name := range []string{"events", "history", "census"} {
			clock.Line.Date(tables[name])
		}
	}
	return tables
}

// ownTables mean the same in every model that has them.
var ownTables = []string{
	"columns", "history", "census", "classes", "thresholds", "calibration", "confusion", "sites", "sharing",
}
