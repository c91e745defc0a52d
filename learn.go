package accrete

import (
	"math"
	"time"

	"example.com/accrete/internal/metrics"
)

const (
	// sliceRows is how many rows a [RowLearner] takes before predictions get a turn.
	// While they are being asked for, it takes one.
	sliceRows = 64

	// courtesy is how long it then stands back, if several came at once.
	courtesy = 100 * time.Microsecond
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
			rows = tabulate(len(s.labels), func(i int) int { return i })
		}
		s.earlier = m.restate(opts.Predicted, rows)
	}
	return s.binding.table
}

// learnLabelled scores and learns a block that starts at row from of its table.
// The table's predictions go to out, unless that is nil.
func (m *Model) learnLabelled(block *Batch, from int, out *Prediction) error {
	s, offset := &m.scratch, from
	if out == nil {
		out, offset = &s.answers, 0
		m.reset(out, block.Len())
	}
	for at := 0; at < block.Len(); at += s.slice.Len() {
		end := min(at+m.nextSlice(), block.Len())
		s.slice, s.answered = block.slice(at, end), out.slice(offset+at, offset+end)
		if err := m.learnSlice(&s.slice, s.labels[from+at:from+end], &s.answered); err != nil {
			return err
		}
	}
	return nil
}

// learnUntargeted is learnLabelled for a model with nothing to score, which
// therefore predicts only on request.
func (m *Model) learnUntargeted(block *Batch, from int, out *Prediction) error {
	s := &m.scratch
	for at := 0; at < block.Len(); at += s.slice.Len() {
		s.slice = block.slice(at, min(at+m.spec.Batch-m.pending.len(), block.Len()))
		if out != nil {
			m.reset(&s.answers, s.slice.Len())
			m.learner.Predict(&s.slice, m.learningQuery(), &s.answers)
			out.insert(from+at, &s.answers)
		}
		if err := m.enqueue(&s.slice); err != nil {
			return err
		}
	}
	return nil
}

// enqueue takes in rows that have no label, and learns them if they fill a batch.
func (m *Model) enqueue(b *Batch) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range b.Len() {
		m.rows++
		m.pending.push(b, i, nil, &m.spec)
	}
	return m.learnIfFull()
}

func (m *Model) learningQuery() Query { return Query{Horizon: Next, Level: m.spec.Level} }

// release drops the binding's references to its table.
func (b *binding) release() {
	clear(b.fields)
	b.table, b.term.text = nil, ""
}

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

// rowLearner returns the learner if each label follows its own prediction at once
// and it can take both in one step.
func (m *Model) rowLearner() RowLearner {
	if learner, ok := m.learner.(RowLearner); ok && m.spec.Batch == 1 && m.spec.Delay == 0 {
		return learner
	}
	return nil
}

// nextSlice returns how many rows can be predicted before any must be learned.
func (m *Model) nextSlice() int {
	if s := &m.scratch; m.rowLearner() != nil {
		s.sliceRows = min(2*s.sliceRows+1, sliceRows)
		askers := m.askers.Swap(0)
		if askers > 0 {
			s.sliceRows = 1
		}
		if askers > 1 { // they are queueing, so let the next ones by too
			time.Sleep(courtesy)
		}
		return s.sliceRows
	}
	return m.spec.Batch + m.spec.Delay - m.pending.len()
}

func (m *Model) learnSlice(b *Batch, labels []float64, out *Prediction) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	q := m.learningQuery()
	if learner := m.rowLearner(); learner != nil {
		b.setLabels(labels)
		b.lock = &m.mu
		if err := learner.PredictThenLearn(b, q, out); err != nil {
			return err
		}
		for i, label := range labels {
			m.score(out, i, label)
			m.reveal(label)
		}
		return nil
	}

	memos := resize(m.scratch.memos, b.Len())
	m.scratch.memos = memos
	for i := range memos {
		memos[i] = memos[i][:0]
	}
	if learner, ok := m.learner.(LateLearner); ok {
		learner.PredictWithMemos(b, q, out, memos)
	} else {
		m.learner.Predict(b, q, out)
	}
	b.setLabels(labels)
	for i, label := range labels {
		m.score(out, i, label)
		m.pending.push(b, i, memos[i], &m.spec)
	}
	return m.learnIfFull()
}

func (m *Model) learnIfFull() error {
	if m.pending.len() < m.spec.Delay+m.spec.Batch {
		return nil
	}
	return m.learnDue()
}

func (b *Batch) setLabels(labels []float64) {
	for i, label := range labels {
		b.notes[i].label = label
	}
}

func (m *Model) score(out *Prediction, i int, label float64) {
	if s := &m.scratch; s.earlier != nil {
		out, i = s.earlier, int(m.rows-s.earlierFrom)
	}
	if m.rows++; !math.IsNaN(label) {
		m.tracker.Score(m.rows, out.outcome(i, label))
	}
}

func (m *Model) reveal(label float64) {
	if !math.IsNaN(label) {
		m.tracker.Reveal(label)
	}
}

// flush learns a partial batch.
func (m *Model) flush() error {
	if m.pending.len() <= m.spec.Delay {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.learnDue()
}

// learnDue learns the pending rows whose labels are now known.
func (m *Model) learnDue() error {
	due := &m.scratch.due
	m.pending.pop(due, m.schema, m.pending.len()-m.spec.Delay)
	due.lock = &m.mu
	for i := range due.Len() {
		m.reveal(due.Label(i))
	}
	err := m.learner.Learn(due)
	if !m.goal().hasTarget() {
		m.census.Take(m.rows, func() int { return len(m.featureIDs()) + len(m.componentIDs()) })
	}
	return err
}
