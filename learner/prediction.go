package learner

import (
	"math"
	"strconv"

	"example.com/accrete/table"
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

	// RowWeight names the column by which Model.Evaluate weighs the rows. By default
	// it is the model's own, if it has one and the rows do too.
	RowWeight string

	// Quantiles lists shares, rising and between 0 and 1, for [Prediction.Quantiles].
	// The target must be a number.
	Quantiles []float64

	// Steps is how far ahead Model.Forecast looks. By default it is as far as the model has learned to.
	Steps int

	// Accept names columns to take as they are, though they are unlike the model's. "*" is all.
	Accept []string

	// Decimal and DateOrder are as in a table, and hold for all those of the call.
	Decimal, DateOrder string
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

	// Quantiles is nil unless the query asks for some. A new observation is at most
	// Quantiles[row][j] with the probability Shares[j].
	Shares    []float64
	Quantiles [][]float64

	// Features says how much of each feature a row holds. From
	// Model.PredictThenLearn it covers every feature that existed at some time
	// during the table, and is zero in the rows for which one did not.
	FeatureIDs []int
	Features   [][]float64 // by row, then as FeatureIDs
	Anomaly    []float64   // higher for odder rows; each learner gives its scale

	// Components holds the id of each row's cluster, state or topic, or -1 if there
	// is no answer. Anomaly is then higher for rows that fit it less well.
	Components []int

	// Memberships holds the probability of each component, for hidden states. It is nil
	// for other components, and in the predictions that are made while learning.
	ComponentIDs []int
	Memberships  [][]float64 // by row, then as ComponentIDs

	// Inputs is nil unless imputing. It holds, by row and then by the schema's
	// inputs, the learner's estimate in the user's units, a category as its index.
	// It is NaN for an input that the learner does not model.
	Inputs  [][]float64
	Imputed *table.Table // what Model.Impute returns, made from Inputs

	// Explanations is nil unless the query asks for them. Explained then names the columns
	// that the model reads, and Texts those of them that hold text.
	Explanations     []Explanation
	Explained, Texts []string

	// Learned is how many rows the model had taken in when it answered, and Baselines what one
	// could then have guessed without the inputs. Neither is set while learning.
	Learned   int64
	Baselines []Baseline

	Findings table.Findings
}

// A Baseline holds two guesses at a target: the commonest class or the mean, and the last label.
// A class is given by its index, and NaN stands for no guess.
type Baseline struct{ Usual, Previous float64 }

// Len returns the number of rows.
func (p *Prediction) Len() int { return max(len(p.Labels), len(p.Mean), len(p.Anomaly)) }

// Table returns the prediction as columns: prediction and p_<class>; or
// prediction, sd, lower, upper and q<share>; or f<id> and anomaly; or, for components,
// prediction and any p_<id>. If it has explanations, why_columns, why_experts, baseline,
// effect_<column> and words_<column> follow. The table shares p's memory.
func (p *Prediction) Table() *table.Table {
	var t table.Table
	add := func(name string, value func(row int) float64, answered func(row int) bool) {
		c := table.Column{Name: name, Numbers: make([]float64, p.Len())}
		for i := range c.Numbers {
			if c.Numbers[i] = math.NaN(); answered(i) {
				c.Numbers[i] = value(i)
			}
		}
		t.Columns = append(t.Columns, c)
	}
	switch {
	case p.Components != nil:
		answered := func(i int) bool { return p.Components[i] >= 0 }
		add("prediction", func(i int) float64 { return float64(p.Components[i]) }, answered)
		t.Columns[0].Categorical = true
		for j, id := range p.ComponentIDs {
			add("p_"+strconv.Itoa(id), func(i int) float64 { return p.Memberships[i][j] }, answered)
		}
	case p.Anomaly != nil:
		answered := func(i int) bool { return !math.IsNaN(p.Anomaly[i]) }
		for j, id := range p.FeatureIDs {
			add("f"+strconv.Itoa(id), func(i int) float64 { return p.Features[i][j] }, answered)
		}
		t.Columns = append(t.Columns, table.Column{Name: "anomaly", Numbers: p.Anomaly})
	case p.Mean != nil:
		t.Columns = []table.Column{
			{Name: "prediction", Numbers: p.Mean}, {Name: "sd", Numbers: p.SD},
			{Name: "lower", Numbers: p.Lower}, {Name: "upper", Numbers: p.Upper},
		}
		always := func(int) bool { return true }
		for j, share := range p.Shares {
			name := "q" + strconv.FormatFloat(share, 'g', -1, 64)
			add(name, func(i int) float64 { return p.Quantiles[i][j] }, always)
		}
	default:
		t.Columns = []table.Column{{Name: "prediction", Text: p.Labels}}
		answered := func(i int) bool { return p.Labels[i] != "" }
		for class, name := range p.Classes {
			add("p_"+name, func(i int) float64 { return p.Probabilities[i][class] }, answered)
		}
	}
	if p.Explanations != nil {
		t.Columns = append(t.Columns, p.explanationColumns()...)
	}
	return &t
}
