package accrete

import (
	"cmp"
	"sync"
	"sync/atomic"

	"example.com/accrete/internal/metrics"
)

// A Model learns from tables and predicts for them. It is safe for concurrent
// use: calls that learn take turns, and predictions slip in between their rows.
type Model struct {
	kind Kind
	spec Spec

	// turn is held for a whole table while learning, and while saving. Its holder
	// may read everything below, and needs mu only to write.
	turn   sync.Mutex
	mu     sync.RWMutex
	askers atomic.Int64 // who have wanted mu since the last slice of rows

	schema  *Schema
	learner Learner
	tracker *metrics.Tracker
	census  metrics.Census // if there is no target
	rows    int64          // taken in, whether learned or pending
	pending pendingRows
	sharing sharing
	rowFree bool

	// Guarded by turn alone.
	position position
	lineage  lineage
	scratch  learnScratch

	// saving keeps an older state from overtaking a newer on its way to a file.
	saving sync.Mutex
}

// New returns an untrained model.
func New(kind Kind, spec Spec) (*Model, error) {
	spec, err := spec.resolve(&kind)
	if err != nil {
		return nil, err
	}
	m := &Model{kind: kind, spec: spec, schema: newSchema(&spec), tracker: metrics.NewTracker(spec.Goal.numeric())}
	if m.learner, err = kind.New(m.config(m.goal())); err != nil {
		return nil, err
	}
	return m, nil
}

// goal returns the learner's goal. Until the model's is known, the kind's first
// stands in, so that unlabelled rows have somewhere to go.
func (m *Model) goal() Goal { return cmp.Or(m.schema.goal, m.kind.Goals[0]) }

func (m *Model) config(goal Goal) Config {
	return Config{Goal: goal, Params: m.spec.clone().Params, Seed: m.spec.Seed, MaxMemory: m.spec.learnerBudget()}
}

// readLock is for those who should not wait long behind learning.
func (m *Model) readLock() {
	m.askers.Add(1)
	m.mu.RLock()
}

// Kind returns the model's algorithm.
func (m *Model) Kind() Kind { return m.kind }

// Rows returns how many rows the model has taken in.
func (m *Model) Rows() int64 {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.rows
}

// Spec returns what the model learns, with its defaults filled in, and its goal
// once that is known.
func (m *Model) Spec() Spec {
	m.mu.RLock()
	defer m.mu.RUnlock()
	spec := m.spec.clone()
	spec.Goal = m.schema.goal
	return spec
}

// blockRows returns how many rows are encoded at once: few enough that wide rows
// take little memory.
func (s *Schema) blockRows() int {
	const mostRows, mostCells = 1024, 1 << 18
	return max(1, min(mostRows, mostCells/(len(s.inputs)+1)))
}

// Predict answers for each row of t, with the far horizon. It changes nothing in
// the model, and ignores the target and any columns that it does not know.
func (m *Model) Predict(t *Table) (*Prediction, error) {
	return m.PredictWith(t, Query{})
}

// PredictWith is [Model.Predict] with options.
func (m *Model) PredictWith(t *Table, q Query) (*Prediction, error) {
	m.readLock()
	defer m.mu.RUnlock()
	var b binding
	if err := b.match(m, t); err != nil {
		return nil, err
	}
	if b.target != nil {
		b.target.role = roleIgnored
	}
	return m.predict(&b, q)
}

func (m *Model) predict(b *binding, q Query) (*Prediction, error) {
	q, err := q.resolve(&m.spec)
	if err != nil {
		return nil, err
	}
	explainer, explains := m.learner.(Explainer)
	if q.Explain && !explains {
		return nil, invalidSpec("the %s learner cannot explain its predictions; leave out `explain`", m.kind.Name)
	}
	if q.Impute && m.goal() != Encode {
		return nil, invalidSpec("the %s learner cannot fill in blanks; leave out `impute`, or learn a model with no target", m.kind.Name)
	}
	b.spell()
	if err := b.checkCells(q.Strict); err != nil {
		return nil, err
	}
	rows := b.table.Len()
	out := new(Prediction)
	m.reset(out, rows)
	out.Findings.Absent = b.absent()
	if q.Explain {
		out.Explanations = make([]Explanation, 0, rows)
	}
	if q.Impute {
		out.Inputs = m.blankInputs(rows)
	}
	blockRows := m.schema.blockRows()
	if m.kind.Sequences && !m.kind.Text {
		blockRows = rows // each row's answer depends on its neighbours
	}
	var batch Batch
	for from := 0; from < rows; from += batch.Len() {
		b.encode(&batch, from, min(from+blockRows, rows), false, &out.Findings)
		block := out.slice(from, from+batch.Len())
		m.learner.Predict(&batch, q, &block)
		for i := 0; q.Explain && i < batch.Len(); i++ {
			out.Explanations = append(out.Explanations, explainer.Explain(&batch, i, q))
		}
	}
	out.nameLabels()
	if q.Impute {
		out.Imputed = b.imputed(out.Inputs)
	}
	return out, nil
}
