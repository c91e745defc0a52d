package accrete

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"example.com/accrete/internal/array"
	"example.com/accrete/internal/metrics"
)

// A Horizon says how far from the last label a predicted row lies.
type Horizon string

// The horizons.
const (
	// Far suits rows in bulk, with no labels arriving between them.
	Far Horizon = "far"

	// Next suits the row that directly follows the last one learned. It may
	// lean on the latest labels.
	Next Horizon = "next"
)

// A Query says how to predict. The zero value is the usual way.
type Query struct {
	Horizon Horizon // empty means Far
	Level   float64 // the share that intervals cover; 0 means the model's own
	Strict  bool    // fail at a cell that cannot be read, rather than count it as missing
	Explain bool    // fill in [Prediction.Explanations]
	Impute  bool    // fill in [Prediction.Inputs] and [Prediction.Imputed]
}

func (q Query) resolve(spec *Spec) (Query, error) {
	q.Horizon, q.Level = cmp.Or(q.Horizon, Far), cmp.Or(q.Level, spec.Level)
	if q.Horizon != Far && q.Horizon != Next {
		return q, invalidSpec("the horizon is %q; use far or next", q.Horizon)
	}
	return q, checkLevel(q.Level)
}

// A Prediction holds a model's answers for some rows. What does not apply to the
// model's goal is nil. Until a model has learned enough it has no answer: the
// row's label is then empty, its probabilities and features zero and its other
// numbers NaN.
type Prediction struct {
	Labels        []string    // each row's likeliest class, as the user wrote it
	Classes       []string    // in order of first appearance
	Probabilities [][]float64 // by row, then class

	// Mean and SD describe a new observation of each row's target, which lies
	// between Lower and Upper with the probability asked for.
	Mean, SD, Lower, Upper []float64

	// Features says how much of each feature a row holds. From
	// [Model.PredictThenLearn] it covers every feature that existed at some time
	// during the table, and is zero in the rows for which one did not.
	FeatureIDs []int
	Features   [][]float64 // by row, then as FeatureIDs
	Anomaly    []float64   // higher for rows that the features explain less well

	// Components holds the id of each row's cluster, state or topic, or -1 if there
	// is no answer. Anomaly is then higher for rows that fit it less well.
	Components []int

	// Inputs is nil unless imputing. It holds, by row and then by the schema's
	// inputs, the learner's estimate in the user's units, a category as its index.
	// It is NaN for an input that the learner does not model.
	Inputs  [][]float64
	Imputed *Table // what [Model.Impute] returns, made from Inputs

	Explanations []Explanation
	Findings     Findings

	cells []float64 // backs the slices above
}

// An Explanation lists what drove one prediction, strongest first.
type Explanation struct {
	Columns []Reason // how far each column moved the answer
	Experts []Reason // how far each part of the learner moved it
}

// A Reason is a named share of an answer. A positive effect raises the predicted
// number, or favours the predicted class.
type Reason struct {
	Name   string
	Effect float64
}

// Len returns the number of rows.
func (p *Prediction) Len() int { return max(len(p.Labels), len(p.Mean), len(p.Anomaly)) }

// reset readies p for a learner to fill in, reusing its memory.
func (m *Model) reset(p *Prediction, rows int) {
	switch goal := m.goal(); {
	case goal == Encode:
		p.resetFeatures(m.featureIDs(), rows)
	case goal == Cluster:
		p.resetComponents(rows)
	case goal.numeric():
		p.resetNumbers(rows)
	default:
		p.resetClasses(m.schema.Classes(), rows)
	}
}

func (p *Prediction) resetNumbers(rows int) {
	*p = Prediction{cells: fillNaN(resize(p.cells, 4*rows+1))} // never nil, even for no rows
	for i, series := range []*[]float64{&p.Mean, &p.SD, &p.Lower, &p.Upper} {
		*series = p.cells[i*rows : (i+1)*rows : (i+1)*rows]
	}
}

func (p *Prediction) resetClasses(names []string, rows int) {
	*p = Prediction{
		Labels:        resize(p.Labels, rows),
		Classes:       append(p.Classes[:0], names...),
		Probabilities: resize(p.Probabilities, rows),
		cells:         resize(p.cells, rows*len(names)),
	}
	clear(p.cells)
	divide(p.Probabilities, p.cells)
}

// divide gives each row an equal part of cells, and returns the rows.
func divide(rows [][]float64, cells []float64) [][]float64 {
	for i := range rows {
		width := len(cells) / len(rows)
		rows[i] = part(cells, i*width, (i+1)*width)
	}
	return rows
}

func fillNaN(x []float64) []float64 {
	for i := range x {
		x[i] = math.NaN()
	}
	return x
}

func (p *Prediction) slice(from, to int) Prediction {
	return Prediction{
		Labels: part(p.Labels, from, to), Classes: p.Classes, Probabilities: part(p.Probabilities, from, to),
		Mean: part(p.Mean, from, to), SD: part(p.SD, from, to), Lower: part(p.Lower, from, to), Upper: part(p.Upper, from, to),
		FeatureIDs: p.FeatureIDs, Features: part(p.Features, from, to), Anomaly: part(p.Anomaly, from, to), Inputs: part(p.Inputs, from, to),
		Components: part(p.Components, from, to),
	}
}

// nameLabels sets each label from its row's probabilities.
func (p *Prediction) nameLabels() {
	for i, probabilities := range p.Probabilities {
		p.Labels[i] = ""
		if class := metrics.Likeliest(probabilities); class >= 0 {
			p.Labels[i] = p.Classes[class]
		}
	}
}

func (p *Prediction) outcome(i int, label float64) metrics.Outcome {
	if p.Mean != nil {
		return metrics.Outcome{Label: label, Mean: p.Mean[i], Lower: p.Lower[i], Upper: p.Upper[i]}
	}
	return metrics.Outcome{Label: label, Probabilities: p.Probabilities[i]}
}

// Table returns the prediction as columns: prediction and p_<class>; or
// prediction, sd, lower and upper; or f<id> and anomaly; or, for components,
// prediction alone. If it has explanations, why_columns and why_experts follow.
// The table shares p's memory.
func (p *Prediction) Table() *Table {
	var t Table
	switch {
	case p.Components != nil:
		t.Columns = []Column{p.componentColumn()}
	case p.Anomaly != nil:
		t.Columns = p.featureColumns()
	case p.Mean != nil:
		t.Columns = []Column{
			{Name: "prediction", Numbers: p.Mean}, {Name: "sd", Numbers: p.SD},
			{Name: "lower", Numbers: p.Lower}, {Name: "upper", Numbers: p.Upper},
		}
	default:
		t.Columns = []Column{{Name: "prediction", Text: p.Labels}}
	}
	for class, name := range p.Classes {
		t.Columns = append(t.Columns, numberColumn("p_"+name, p.Len(), func(i int) float64 {
			if p.Labels[i] == "" {
				return math.NaN()
			}
			return p.Probabilities[i][class]
		}))
	}
	if p.Explanations != nil {
		t.Columns = append(t.Columns,
			textColumn("why_columns", p.Len(), func(i int) string { return spellReasons(p.Explanations[i].Columns) }),
			textColumn("why_experts", p.Len(), func(i int) string { return spellReasons(p.Explanations[i].Experts) }))
	}
	return &t
}

func spellReasons(reasons []Reason) string {
	const most = 3
	var parts []string
	for _, r := range reasons[:min(len(reasons), most)] {
		parts = append(parts, fmt.Sprintf("%s %+.3g", r.Name, r.Effect))
	}
	return strings.Join(parts, "; ")
}

func numberColumn(name string, rows int, value func(row int) float64) Column {
	return Column{Name: name, Numbers: array.Tabulate(rows, value)}
}

func textColumn(name string, rows int, value func(row int) string) Column {
	return Column{Name: name, Text: array.Tabulate(rows, value)}
}
