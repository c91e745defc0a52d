package accrete

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"

	"example.com/accrete/internal/answer"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/metrics"
	"example.com/accrete/internal/schema"
	"example.com/accrete/internal/train"
)

// Metrics holds scores by name, leaving out those that are undefined so far.
//
// For classes: accuracy, balanced_accuracy, macro_f1, kappa, temporal_kappa,
// log_loss, roc_auc, average_precision, calibration_error, and the baselines
// majority_accuracy, repeat_accuracy and chance_precision. For numbers: mae, rmse,
// r2, coverage, and the baselines mean_mae and repeat_mae. Rows count in these by
// their weights. Without a target, from [Model.Evaluate] alone: imputation_r2 and
// mean_anomaly.
type Metrics map[string]float64

// fair drops the scores that would flatter a forecaster of many series, by setting it against guesses
// from other series. Its table of steps ahead has a baseline for each series.
func (m *Model) fair(scores Metrics) Metrics {
	if m.kind.Forecasts && m.spec.Sequence != "" {
		for _, name := range []string{"mean_mae", "repeat_mae", "r2"} {
			delete(scores, name)
		}
	}
	return scores
}

// An Evaluation is a model's score on rows that it does not learn.
type Evaluation struct {
	Learner    string  `json:"learner"`
	Rows       int64   `json:"rows"`       // scored
	Unlabelled int64   `json:"unlabelled"` // left out
	Metrics    Metrics `json:"metrics"`
	RowWeight  string  `json:"row_weight,omitempty"` // the column that weighed the rows
	Findings

	// Changes lists how the columns and the predictions differ from those of the rows learned.
	Changes []Change `json:"changes,omitempty"`

	// Tables has history and, for classes, those of [Model.Tables] that detail the scores.
	Tables map[string]*Table `json:"-"`
}

// Evaluate scores the model on the labelled rows of the sources, holding one
// table at a time. A model without a target is scored on every row: by its anomaly
// and, if it can impute, by hiding a tenth of the numbers. It changes nothing in
// the model.
func (m *Model) Evaluate(ctx context.Context, q Query, sources ...Source) (*Evaluation, error) {
	m.mu.RLock()
	goal := m.schema.Goal
	e := evaluator{model: m, goal: goal, query: q, set: m.schema.NewTestSet()}
	e.earlier.watcher = new(Watcher)
	e.scores = metrics.NewTracker(goal.Numeric())
	e.baselines = m.trainer.NewBaselines(e.scores)
	m.mu.RUnlock()
	if goal == "" {
		return nil, errors.New("the model has learned no labels yet; learn some labelled rows first")
	}
	if q.RowWeight != "" && !goal.HasTarget() {
		return nil, fault.Spec("the scores of a model without a target are not weighted; leave out `row_weight`")
	}
	for _, source := range sources {
		if err := m.schema.Declared.Each(ctx, m.spelledToAsk(source, q), true, e.add); err != nil {
			return nil, err
		}
	}
	e.result.Changes = e.earlier.watcher.Conclude(m)
	e.result.Learner, e.result.Rows, e.result.Metrics = m.kind.Name, e.scores.Scored(), m.fair(e.scores.Overall())
	if !goal.HasTarget() {
		e.result.Rows, e.result.Metrics = e.unsupervised.Scored, e.unsupervised.Overall()
		return &e.result, nil
	}
	e.result.Tables = map[string]*Table{"history": e.scores.History()}
	e.baselines.Date(e.result.Tables["history"])
	if goal == Classify {
		maps.Copy(e.result.Tables, e.scores.ClassTables(e.set.Classes()))
	}
	return &e.result, nil
}

// An evaluator is one call of Evaluate.
type evaluator struct {
	model        *Model
	goal         Goal
	query        Query
	set          *schema.TestSet
	scores       *metrics.Tracker
	unsupervised metrics.Unsupervised // in place of scores if there is no target
	baselines    *train.Baselines
	result       Evaluation
	earlier      recollection
	started      bool
}

func (e *evaluator) add(t *Table) error {
	m := e.model
	m.mu.RLock()
	defer m.mu.RUnlock()
	var s predictScratch
	b := &s.binding
	t, _ = m.inOrderOfTime(t)
	if err := b.Bind(m.schema, t); err != nil {
		return err
	}
	if b.Goal != e.goal {
		return errors.New("the model's goal was revised while it was being scored; score it again")
	}
	first := !e.started
	if first {
		e.started, e.result.Absent = true, b.Absent()
	}
	if !b.Goal.HasTarget() {
		return e.addUnsupervised(&s)
	}
	if err := cmp.Or(e.set.Check(b), e.weigh(b, first)); err != nil {
		return err
	}
	out, err := m.predict(&s, e.query, &e.result.Findings, &e.earlier)
	if err := cmp.Or(err, b.CheckWeights()); err != nil {
		return err
	}
	for i, label := range e.set.Labels(b, out, &e.result.Findings) {
		if e.baselines.Reach(e.scores.Scored()+1, b.Time(i)); math.IsNaN(label) {
			e.result.Unlabelled++
			continue
		}
		e.baselines.Score(answer.Outcome(out, i, label, b.Weight(i)), b.LabelTime(i), e.earlier.latestOf(i))
	}
	return nil
}

// weigh finds b's column of weights. Either all tables have one, or none.
func (e *evaluator) weigh(b *schema.Binding, first bool) error {
	if first {
		e.result.RowWeight = cmp.Or(e.query.RowWeight, b.WeightColumn())
	}
	if e.result.RowWeight == "" {
		if name := b.WeightColumn(); name != "" {
			return fmt.Errorf("only some of the rows have column %s, the weights; give it to all or none", fault.Quote(name))
		}
		return nil
	}
	return b.WeighBy(e.result.RowWeight)
}

func (e *evaluator) addUnsupervised(s *predictScratch) error {
	m, b := e.model, &s.binding
	out, err := m.predict(s, e.query, &e.result.Findings, &e.earlier)
	if err != nil {
		return err
	}
	e.unsupervised.AddAnomalies(out.Anomaly)
	var block Batch
	for from := 0; b.Goal == Encode && from < b.Len(); from += block.Len() {
		b.Encode(&block, from, min(from+m.schema.BlockRows(), b.Len()), false, new(Findings))
		e.unsupervised.Impute(&block, m.schema.NumberInputs(), func() [][]float64 {
			estimates := m.trainer.Blank(block.Len())
			estimates.Inputs = answer.Unknown(block.Len(), b.Width)
			m.trainer.Learner.Predict(&block, Query{Horizon: Far, Level: m.spec.Level, Impute: true}, estimates)
			return estimates.Inputs
		})
	}
	return nil
}
