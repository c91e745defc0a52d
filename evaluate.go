package accrete

import (
	"context"
	"errors"
	"math"

	"example.com/accrete/internal/array"
	"example.com/accrete/internal/metrics"
)

// Metrics holds scores by name, leaving out those that are undefined so far.
//
// For classes: accuracy, balanced_accuracy, macro_f1, kappa, temporal_kappa,
// log_loss, roc_auc, calibration_error, and the baselines majority_accuracy and
// repeat_accuracy. For numbers: mae, rmse, r2, coverage, and the baselines
// mean_mae and repeat_mae. Without a target, from [Model.Evaluate] alone:
// imputation_r2 and mean_anomaly.
type Metrics map[string]float64

// An Evaluation is a model's score on rows that it does not learn.
type Evaluation struct {
	Learner    string  `json:"learner"`
	Rows       int64   `json:"rows"`       // scored
	Unlabelled int64   `json:"unlabelled"` // left out
	Metrics    Metrics `json:"metrics"`
	Findings
}

// Evaluate scores the model on the labelled rows of the sources, holding one
// table at a time. A model without a target is scored on every row: by its anomaly
// and, if it can impute, by hiding a tenth of the numbers. It changes nothing in
// the model.
func (m *Model) Evaluate(ctx context.Context, q Query, sources ...Source) (*Evaluation, error) {
	m.mu.RLock()
	goal := m.schema.goal
	e := evaluator{model: m, query: q, tracker: metrics.NewTracker(goal.numeric()), classes: m.schema.classes.clone()}
	m.mu.RUnlock()
	if goal == "" {
		return nil, errors.New("the model has learned no labels yet; learn some labelled rows first")
	}
	add := e.addLabelled
	if !goal.hasTarget() {
		add = e.addUntargeted
	}
	for _, source := range sources {
		err := m.spec.eachCompleted(ctx, source, true, func(t *Table) error { return e.withBinding(t, add) })
		if err != nil {
			return nil, err
		}
	}
	e.result.Learner, e.result.Rows, e.result.Metrics = m.kind.Name, e.tracker.Scored(), e.tracker.Overall()
	if !goal.hasTarget() {
		e.result.Rows, e.result.Metrics = e.recovery.scored, e.recovery.metrics()
	}
	return &e.result, nil
}

type evaluator struct {
	model    *Model
	query    Query
	tracker  *metrics.Tracker
	recovery recovery // in place of tracker if there is no target
	result   Evaluation
	started  bool

	// classes also holds those that the model has not met. They are numbered apart
	// from its own, which may grow meanwhile.
	classes vocabulary
}

func (e *evaluator) withBinding(t *Table, use func(*binding) error) error {
	m := e.model
	m.mu.RLock()
	defer m.mu.RUnlock()
	var b binding
	if err := b.match(m, t); err != nil {
		return err
	}
	return use(&b)
}

func (e *evaluator) addLabelled(b *binding) error {
	m := e.model
	if b.target == nil {
		return b.lacks(m.spec.Target, "scoring needs the true labels in it")
	}
	if !b.goal.numeric() {
		if err := b.checkRoom(b.target, &e.classes, 2*maxClasses, "classes; check that this is the model's target"); err != nil {
			return err
		}
	}
	out, err := m.predict(b, e.query)
	if err != nil {
		return err
	}
	e.note(&out.Findings)
	e.renumber(out)
	for i, label := range b.labels(nil, &e.classes, &e.result.Findings) {
		if math.IsNaN(label) {
			e.result.Unlabelled++
			continue
		}
		e.tracker.Score(e.tracker.Scored()+1, out.outcome(i, label))
		e.tracker.Reveal(label)
	}
	return nil
}

// renumber puts the probabilities in the order of the evaluator's classes.
func (e *evaluator) renumber(out *Prediction) {
	order := array.Tabulate(len(out.Classes), func(class int) int { return e.classes.internName(out.Classes[class]) })
	for i, given := range out.Probabilities {
		out.Probabilities[i] = make([]float64, len(e.classes.names))
		for class, p := range given {
			out.Probabilities[i][order[class]] = p
		}
	}
}

func (e *evaluator) note(found *Findings) {
	all := &e.result.Findings
	if !e.started {
		e.started, all.Absent = true, found.Absent
	}
	all.DirtyCells += found.DirtyCells
	all.Examples = append(all.Examples, found.Examples[:min(len(found.Examples), maxExamples-len(all.Examples))]...)
}
