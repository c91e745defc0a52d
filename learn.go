package accrete

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"example.com/accrete/internal/answer"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/history"
	"example.com/accrete/internal/schema"
	"example.com/accrete/internal/train"
)

// Learn predicts each row of t, scores the prediction, and then learns the row.
// A row whose target is blank is unlabelled. When Learn returns, predictions
// reflect every row, apart from those that a delay holds back. If it refuses
// the table, nothing has changed.
//
// A table that is sorted by its target, or newest first, is learned in its natural
// order, and rows that the model has learned before are skipped. docs/order.md has
// the rules, and [Model.LearnWith] tells what was done.
func (m *Model) Learn(t *Table) error {
	return m.LearnWith(t, TableOptions{})
}

// LearnRow is [Model.Learn] for one struct or map, which is read as [table.Of] says. Many rows
// are learned faster as one table, from [TableOf].
func (m *Model) LearnRow(row any) error {
	t, err := TableOf(row)
	if err != nil {
		return err
	}
	return m.Learn(t)
}

// PredictThenLearn is [Model.Learn], and also returns the prediction that was
// made for each row before its label was known: with the next horizon or, under a
// delay in time, the far one. They are in the table's order, and skipped rows
// have no answer.
func (m *Model) PredictThenLearn(t *Table) (*Prediction, error) {
	var progress Progress
	out, err := m.learnWhole(t, learnCall{noteAbsent: true, predict: true}, &progress)
	if err != nil {
		return nil, err
	}
	out.Findings = progress.Findings
	return out, nil
}

// TableOptions says how [Model.LearnWith] treats its table.
type TableOptions struct {
	// Rows, unless nil, lists the only rows to learn. The rest still show what the
	// columns and classes are, so models that divide a stream between them agree
	// on those, and refuse the same tables. They are learned as listed, unless Shared.
	Rows []int

	// Shared says that other models learn the rest of the table, which is therefore
	// reordered, and searched for repeats, as a whole.
	Shared bool

	// Again and KeepOrder are as in [LearnOptions].
	Again, KeepOrder bool

	// Accept is as in [LearnOptions].
	Accept []string

	// Vetted says that the rows can no longer be refused for being unlike the model's
	// or ambiguous, as when they were checked and acknowledged some time ago.
	Vetted bool

	// Piece, if set, came with the table from [LearnOptions.OnPiece]. The table is then not an
	// input of its own, and is neither reordered nor searched for repeats.
	Piece *Piece

	// Progress, if set, has what was done added to it.
	Progress *Progress

	// Predicted, if set, holds what was predicted for the table's rows some time
	// ago. It is scored in place of what the model would predict now. Only its
	// Classes and Probabilities, or its Mean, Lower and Upper, and any Baselines
	// are read. The rows are then learned as they are listed.
	Predicted *Prediction

	// Scored, if set, is told the log loss or absolute error of each row that is scored,
	// which is NaN if a number had no answer. It must not call the model.
	Scored func(row int, loss, weight float64)
}

// LearnWith is [Model.Learn] with options.
func (m *Model) LearnWith(t *Table, opts TableOptions) error {
	if at := slices.IndexFunc(opts.Rows, func(row int) bool { return row < 0 || row >= t.Len() }); at >= 0 {
		return fault.Spec("a table of %d rows has no row %d; count them from 0", t.Len(), opts.Rows[at])
	}
	if p := opts.Predicted; p != nil && !answer.Covers(p, t.Len()) {
		return fault.Spec("the earlier prediction does not answer for each of the %d rows; "+
			"give what Predict returned for them", t.Len())
	}
	_, err := m.learnWhole(t, learnCall{TableOptions: opts}, cmp.Or(opts.Progress, new(Progress)))
	return err
}

// Check reports why [Model.Learn] would refuse t now, if it would, and otherwise
// what it would find amiss. It changes nothing, and does not wait for learning.
func (m *Model) Check(t *Table) (Findings, error) { return m.CheckWith(t, TableOptions{}) }

// CheckWith is [Model.Check] for [Model.LearnWith].
func (m *Model) CheckWith(t *Table, opts TableOptions) (Findings, error) {
	m.mu.RLockSoon()
	defer m.mu.RUnlock()
	var b schema.Binding
	if err := m.plan(&b, t, learnCall{TableOptions: opts}); err != nil {
		return Findings{}, err
	}
	return b.Findings(), nil
}

// A learnCall says how to learn one table.
type learnCall struct {
	TableOptions
	strict     bool
	noteAbsent bool     // list the model's columns that the table lacks
	checkSpec  bool     // the table must have every column that the spec names
	firstInput bool     // the model knew nothing before the table's source, so cannot tell which part of it is right
	predict    bool     // the predictions are wanted
	unscored   []bool   // by row; nil if all are scored
	prints     []uint64 // by row that is learned
}

// scoredAt returns Scored for a table of the listed rows. Nil stands for all.
func (c *learnCall) scoredAt(rows []int) func(row int, loss, weight float64) {
	scored := c.Scored
	if scored == nil || rows == nil {
		return scored
	}
	return func(row int, loss, weight float64) { scored(rows[row], loss, weight) }
}

// learnScratch is memory that learning reuses, so that it allocates nothing in the steady state.
type learnScratch struct {
	binding         schema.Binding
	labels, weights []float64
	times, due      []float64
	hashes          []uint64
	prints          history.Prints
	block           Batch
}

// learn is the path of every row. The schema checks its table and encodes it, the trainer
// predicts, scores and learns it, and the history records it. None of them calls back.
func (m *Model) learn(t *Table, call learnCall, found *Findings) (*Prediction, error) {
	s, b := &m.scratch, &m.scratch.binding
	defer b.Release()
	if err := m.plan(b, t, call); err != nil {
		return nil, err
	}
	if b.NoteAccepted(found); call.noteAbsent {
		found.Absent = b.Absent()
	}
	if err := m.commit(b, found); err != nil {
		return nil, err
	}

	pass := train.Pass{Labels: s.labels, Unscored: call.unscored, Cells: b, Scored: call.scoredAt(call.Rows)}
	if call.Rows != nil {
		b.Pick(call.Rows)
		pass.Pick(call.Rows)
	}
	s.weights = s.weights[:0]
	for row := range b.Len() {
		s.weights = append(s.weights, b.Weight(row))
	}
	pass.Weights = s.weights
	if call.Predicted != nil && m.kind.HasTarget() {
		m.scoreEarlier(&pass, call, b.Len())
	}
	if call.predict {
		pass.Out = m.trainer.Blank(b.Len())
	}
	for from := 0; from < b.Len(); from += s.block.Len() {
		m.mu.Lock()
		var known []int
		if call.predict && pass.Out.Anomaly != nil {
			known = countCategories(&m.schema.View)
		}
		b.Encode(&s.block, from, min(from+m.schema.BlockRows(), b.Len()), true, found)
		if known != nil {
			noteUnseen(&s.block, b, from, known)
		}
		m.trainer.Unit.Normalise(&s.block)
		for i := range s.block.Len() {
			origin, row := &s.block.Notes(i).Origin, from+i
			origin.Row, origin.Print = m.trainer.Rows+int64(i)+1, call.prints[row]
			origin.Again = pass.Unscored != nil && pass.Unscored[row]
		}
		m.placeRows(b, from, &pass)
		b.Keep(&s.block, from, pass.Labels)
		m.schema.Observe(&s.block, pass.Labels[from:])
		m.mu.Unlock()
		if err := m.trainer.Learn(&s.block, from, &pass); err != nil {
			return nil, err
		}
	}
	if call.predict {
		answer.Finish(pass.Out)
	}

	s.hashes = b.HashRows(s.hashes)
	m.history.Record(s.hashes)
	return pass.Out, nil
}

// scoreEarlier has a pass of so many rows score what was predicted some time ago.
func (m *Model) scoreEarlier(pass *train.Pass, call learnCall, rows int) {
	pass.Earlier = m.trainer.Blank(rows)
	answer.Restate(pass.Earlier, call.Predicted, call.Rows, m.schema.Class)
	if pass.Earlier.Baselines == nil { // they can at least be kept from this table's labels
		pass.Earlier.Baselines = slices.Repeat([]Baseline{Baseline(m.trainer.Scores.Baseline(math.NaN()))}, rows)
	}
	if call.Predicted.Mean != nil && !m.schema.Goal.Numeric() { // it answered for a goal since revised
		pass.Unscored = slices.Repeat([]bool{true}, rows)
	}
}

// plan finds every reason to refuse t, and changes nothing.
func (m *Model) plan(b *schema.Binding, t *Table, call learnCall) error {
	if err := b.Bind(m.schema, t); err != nil {
		return err
	}
	if err := b.Plan(m.kind.Goals); err != nil && (!call.Vetted || !errors.Is(err, ErrAmbiguous)) {
		return err
	}
	if err := m.checkTimes(b, call); err != nil {
		return err
	}
	if err := b.Compare(call.Accept, call.Vetted || call.firstInput); err != nil {
		return err
	}
	if err := m.checkClasses(b.Goal, t); err != nil {
		return err
	}
	if err := m.trainer.Pending.CheckWidth(b.Width); err != nil {
		return t.Errorf("%w", err)
	}
	if err := b.CheckCells(call.strict); err != nil || !call.checkSpec {
		return err
	}
	return b.CheckNamed()
}

// checkClasses refuses a table whose new classes would be more than the kind can bear.
func (m *Model) checkClasses(goal Goal, t *Table) error {
	if m.kind.MostClasses == 0 || goal != Classify {
		return nil
	}
	at := slices.IndexFunc(t.Columns, func(c Column) bool { return cell.SameName(c.Name, m.spec.Target) })
	if at < 0 {
		return nil
	}
	fresh := map[string]bool{}
	for row := range t.Len() {
		label := cell.Trim(t.Columns[at].Cell(row))
		if _, known := m.schema.Class(label); known || cell.Blank(label) {
			continue
		}
		if fresh[string(cell.AppendKey(nil, label))] = true; len(m.schema.Classes())+len(fresh) > m.kind.MostClasses {
			return t.Errorf("column %s has more than %d classes, which is too many for the %s learner; "+
				"learn a new model with `learner=forest`", fault.Quote(m.spec.Target), m.kind.MostClasses, m.kind.Name)
		}
	}
	return nil
}

// commit adopts the verdicts that the table leads to, grows the schema and reads the labels.
func (m *Model) commit(b *schema.Binding, found *Findings) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	revising, err := m.startRevising(b)
	if err != nil {
		return err
	}
	if b.Goal != m.schema.Goal {
		if b.Goal != m.trainer.Goal {
			replacement, err := m.kind.New(m.config(b.Goal))
			if err != nil {
				return err
			}
			m.trainer.Learner = replacement
			m.trainer.Pending.DropMemos()
			m.trainer.Clock.DropAhead()
		}
		m.setGoal(b.Goal)
	}
	b.Commit()
	m.rowFree = m.rowFree && b.Len() == 0
	m.scratch.labels = b.Labels(m.scratch.labels[:0], found)
	if m.entities != nil {
		m.entities.Fit(m.schema)
	}
	if revising != nil {
		return m.finishRevising(revising)
	}
	return nil
}
