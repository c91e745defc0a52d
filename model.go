package accrete

import (
	"cmp"
	"sync"
	"sync/atomic"

	"example.com/accrete/internal/drift"
	"example.com/accrete/internal/entity"
	"example.com/accrete/internal/history"
	"example.com/accrete/internal/metrics"
	"example.com/accrete/internal/quarantine"
	"example.com/accrete/internal/schema"
	"example.com/accrete/internal/train"
)

// A Model learns from tables and predicts for them. It is safe for concurrent
// use: calls that learn take turns, and predictions slip in between their rows.
type Model struct {
	kind Kind
	spec Spec

	// turn is held for a whole table while learning, and while saving. Its holder
	// may read everything below, and needs mu only to write.
	turn sync.Mutex
	mu   train.Lock

	state
	scratch learnScratch // guarded by turn alone
	spare   atomic.Pointer[predictScratch]

	// saving keeps an older state from overtaking a newer on its way to a file.
	saving sync.Mutex
}

// A state is all that a model has from its rows, and so all that forgetting must replace.
type state struct {
	schema   *schema.Schema
	trainer  train.Trainer
	entities *entity.Store // nil unless rows have histories
	sharing  history.Sharing
	rowFree  bool
	history  history.History // guarded by turn alone, but for its log's size and what is forgotten
}

// New returns an untrained model.
func New(kind Kind, spec Spec) (*Model, error) {
	spec, err := spec.resolve(&kind)
	if err != nil {
		return nil, err
	}
	m := assemble(kind, spec, schema.New(spec.declared(&kind)))
	if m.trainer.Learner, err = kind.New(m.config(m.trainer.Goal)); err != nil {
		return nil, err
	}
	return m, nil
}

// assemble returns a model that lacks only its learner.
func assemble(kind Kind, spec Spec, s *schema.Schema) *Model {
	m := &Model{kind: kind, spec: spec, state: state{schema: s}}
	m.trainer = train.Trainer{
		Lock: &m.mu, Schema: &s.View, Level: spec.Level,
		Pending: history.Queue{Delay: spec.Delay, Batch: spec.Batch, Budget: spec.pendingBudget()},
	}
	if spec.Time != "" {
		m.trainer.Clock = m.newClock()
	}
	if spec.hasHistories(&kind) {
		m.entities = &entity.Store{Budget: spec.entityBudget(), Delay: spec.Delay}
	}
	m.trainer.Watch = drift.New(s, spec.driftBudget())
	m.history.Log.Budget = spec.logBudget()
	m.setGoal(s.Goal)
	return m
}

// setGoal starts the scores afresh. Until the model's goal is known, the learner has the
// kind's first, so that unlabelled rows have somewhere to go.
func (m *Model) setGoal(goal Goal) {
	m.schema.Goal, m.trainer.Goal = goal, cmp.Or(goal, m.kind.Goals[0])
	m.trainer.Scores = metrics.NewTracker(goal.Numeric())
	m.trainer.Scores.LimitHistory(m.spec.timelineBudget())
	m.resetQuarantine()
}

// resetQuarantine gives none to a learner of sequences, each of which has its own level.
func (m *Model) resetQuarantine() {
	if m.trainer.Quarantine = nil; m.schema.Goal.Numeric() && !m.kind.Sequences {
		m.trainer.Quarantine = &quarantine.Quarantine{Schema: m.schema, Budget: m.spec.logBudget()}
	}
}

func (m *Model) config(goal Goal) Config {
	config := Config{Goal: goal, Params: m.spec.clone().Params, Seed: m.spec.Seed, MaxMemory: m.spec.learnerBudget()}
	config.Ahead, config.Level, config.Sequence = m.spec.Ahead, m.spec.Level, m.spec.Sequence
	if m.entities != nil {
		config.MaxMemory -= m.entities.Budget
	}
	return config
}

// Kind returns the model's algorithm.
func (m *Model) Kind() Kind { return m.kind }

// Rows returns how many rows the model has taken in.
func (m *Model) Rows() int64 {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.trainer.Rows
}

// Spec returns what the model learns, with its defaults filled in, and its goal
// once that is known.
func (m *Model) Spec() Spec {
	m.mu.RLock()
	defer m.mu.RUnlock()
	spec := m.spec.clone()
	spec.Goal = m.schema.Goal
	return spec
}
