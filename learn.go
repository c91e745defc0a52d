package accrete

import (
	"example.com/accrete/internal/array"
	"example.com/accrete/internal/metrics"
)

// learnScratch is memory that learning reuses, so that it allocates nothing in
// the steady state.
type learnScratch struct {
	binding           binding
	labels            []float64
	hashes            []uint64 // of the latest table's rows
	block, slice, due Batch
	answers, answered Prediction
	memos             [][]float32
	sliceRows         int

	earlier     *Prediction // to be scored in place of the present ones, if set
	earlierFrom int64       // the rows taken in before its first
}

// Learn predicts each row of t, scores the prediction, and then learns the row.
// A row whose target is blank is unlabelled. When Learn returns, predictions
// reflect every row, apart from those that [Spec.Delay] holds back. If it refuses
// the table, nothing has changed.
func (m *Model) Learn(t *Table) error {
	return m.learnWhole(t, lesson{found: new(Findings)})
}

// PredictThenLearn is [Model.Learn], and also returns the prediction that was
// made for each row, with the next horizon, before its label was known.
func (m *Model) PredictThenLearn(t *Table) (*Prediction, error) {
	var out Prediction
	var found Findings
	if err := m.learnWhole(t, lesson{first: true, out: &out, found: &found}); err != nil {
		return nil, err
	}
	out.Findings = found
	return &out, nil
}

func (m *Model) learnWhole(t *Table, l lesson) error {
	m.turn.Lock()
	defer m.turn.Unlock()
	if err := m.learn(t, l); err != nil {
		return err
	}
	return m.flush()
}

// A lesson says how to learn one table.
type lesson struct {
	TableOptions
	strict    bool
	first     bool        // note the model's columns that the table lacks
	checkSpec bool        // the table must have every column that the spec names
	out       *Prediction // nil if the predictions are not wanted
	found     *Findings
}

// learn takes in t. A last, partial batch is left pending.
func (m *Model) learn(t *Table, l lesson) error {
	s := &m.scratch
	defer s.binding.release()
	if err := m.admit(t, l); err != nil {
		return err
	}
	m.askers.Store(min(1, m.askers.Load())) // those who came before this table are no queue
	t = m.applyOptions(l.TableOptions)
	s.hashes = s.binding.hashRows(s.hashes)
	for _, hash := range s.hashes {
		m.lineage.own.add(hash)
	}
	if l.out != nil {
		m.reset(l.out, t.Len())
	}
	learnBlock := m.learnLabelled
	if !m.goal().hasTarget() {
		learnBlock = m.learnUntargeted
	}
	for from := 0; from < t.Len(); from += s.block.Len() {
		m.mu.Lock()
		s.binding.encode(&s.block, from, min(from+m.schema.blockRows(), t.Len()), true, l.found)
		m.mu.Unlock()
		if err := learnBlock(&s.block, from, l.out); err != nil {
			return err
		}
	}
	if l.out != nil {
		l.out.nameLabels()
		l.out.padFeatures()
	}
	return nil
}

// applyOptions returns the part of the admitted table that is to be learned.
func (m *Model) applyOptions(opts TableOptions) *Table {
	s, rows := &m.scratch, opts.Rows
	if rows != nil {
		s.binding.narrow(rows)
		s.labels = pick(s.labels, rows)
	}
	if s.earlier, s.earlierFrom = nil, m.rows; opts.Predicted != nil && m.kind.HasTarget() {
		if rows == nil {
			rows = array.Indices(len(s.labels))
		}
		s.earlier = m.restate(opts.Predicted, rows)
	}
	return s.binding.table
}

func (m *Model) learningQuery() Query { return Query{Horizon: Next, Level: m.spec.Level} }

// admit checks the whole of t, and only then grows the schema and reads the labels.
func (m *Model) admit(t *Table, l lesson) error {
	b := &m.scratch.binding
	if err := b.match(m, t); err != nil {
		return err
	}
	if err := b.plan(m.kind.Goals, l.strict); err != nil {
		return err
	}
	if l.checkSpec {
		if err := b.checkNamed(); err != nil {
			return err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.adopt(b.goal); err != nil {
		return err
	}
	if l.first {
		l.found.Absent = b.absent()
	}
	b.commit()
	m.rowFree = m.rowFree && t.Len() == 0
	m.scratch.labels = b.labels(m.scratch.labels[:0], &m.schema.classes, l.found)
	return nil
}

// adopt readies the model for a goal that has just been inferred, if one has.
func (m *Model) adopt(goal Goal) error {
	if goal == m.schema.goal {
		return nil
	}
	if goal != m.goal() {
		learner, err := m.kind.New(m.config(goal))
		if err != nil {
			return err
		}
		m.learner = learner
		m.pending.dropMemos() // they are the stand-in's
	}
	m.tracker = metrics.NewTracker(goal.numeric())
	return nil
}
