// Package train takes encoded rows through a learner in the order that keeps scores honest:
// each is predicted, scored, held until its label is due and its batch is full, and learned.
package train

import (
	"math"
	"slices"

	"example.com/accrete/internal/answer"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/drift"
	"example.com/accrete/internal/entity"
	"example.com/accrete/internal/history"
	"example.com/accrete/internal/metrics"
	"example.com/accrete/internal/quarantine"
	"example.com/accrete/internal/schema"
	"example.com/accrete/learner"
)

// A Trainer owns a learner, its scores and the rows that wait for it. One caller at a time
// may use its methods, which take Lock to write. Others need Lock to read the fields.
type Trainer struct {
	Lock *Lock

	Learner learner.Learner
	Goal    learner.Goal // the learner's
	Level   float64      // of the intervals that are scored

	Rows       int64 // taken in, whether learned or pending
	Unit       WeightUnit
	Pending    history.Queue
	Quarantine *quarantine.Quarantine // nil unless the target is a number
	Scores     *metrics.Tracker
	Census     metrics.Census // if there is no target

	Watch *drift.Watch // may be nil

	Schema *learner.Schema
	Clock  *Clock // nil if rows have no times

	learning bool // a reader can see this only while the learner works aside

	// Memory that is reused, so that the steady state allocates nothing.
	slice, due        learner.Batch
	answers           answer.Buffer
	answered, stretch learner.Prediction
	memos             [][]float32
	far               learner.FarSample
	farAnswers        answer.Buffer
}

// A Pass is what goes with the rows of one table. Its slices are by the table's rows.
type Pass struct {
	Labels   []float64
	Weights  []float64           // as the user gave them, for the scores; nil means 1
	Unscored []bool              // marks the rows that the learner has met before; may be nil
	Numbers  []int64             // of rows that are learned anew after others are forgotten; may be nil
	Earlier  *learner.Prediction // if set, it is scored in place of what the learner says now
	Out      *learner.Prediction // if set, it receives what the learner says
	Latest   []entity.Latest     // nil without histories
	Cells    *schema.Binding     // if set, it has the rows as they were written

	Scored func(row int, loss, weight float64) // may be nil

	// Times and Due are from [Clock.Stamp], and nil without a clock.
	Times, Due []float64
	early      []int // the rows that come before the first common wait has passed
}

// Pick keeps the labels and marks of the listed rows. Weights come later.
func (p *Pass) Pick(rows []int) {
	labels, unscored := make([]float64, len(rows)), make([]bool, len(rows))
	for i, row := range rows {
		labels[i], unscored[i] = p.Labels[row], p.Unscored != nil && p.Unscored[row]
	}
	p.Labels, p.Unscored = labels, unscored
}

// Waiting returns how many rows have been taken in but not learned.
func (t *Trainer) Waiting() int {
	if t.Clock == nil {
		return t.Pending.Len()
	}
	return t.Pending.Len() + t.Clock.Held.Len()
}

// Blank returns a prediction for the learner to fill in.
func (t *Trainer) Blank(rows int) *learner.Prediction {
	return new(answer.Buffer).Reset(t.Learner, t.Goal, t.Schema.Classes(), rows)
}

// Learn takes in an unlabelled block that starts at row from of its table. A last, partial
// batch is left pending.
func (t *Trainer) Learn(block *learner.Batch, from int, pass *Pass) error {
	if from == 0 {
		t.Lock.begin()
	}
	out, offset := pass.Out, from
	if out == nil && t.Goal.HasTarget() {
		out, offset = t.answers.Reset(t.Learner, t.Goal, t.Schema.Classes(), block.Len()), 0
	}
	for at := 0; at < block.Len(); at += t.slice.Len() {
		rows, hold, err := t.nextSlice(pass, from+at, block.Len()-at)
		if err != nil {
			return err
		}
		if t.slice = block.Slice(at, at+rows); t.Goal.HasTarget() {
			t.answered = answer.Slice(out, offset+at, offset+at+rows)
			err = t.scoreAndLearn(&t.slice, from+at, pass, &t.answered, hold)
		} else {
			err = t.learnUnscored(&t.slice, from+at, out)
		}
		if err != nil {
			return err
		}
	}
	t.watch(block, from, pass, out, offset)
	return nil
}

func (t *Trainer) query() learner.Query {
	if t.Clock != nil && t.Clock.Delayed { // no row directly follows a label
		return learner.Query{Horizon: learner.Far, Level: t.Level}
	}
	return learner.Query{Horizon: learner.Next, Level: t.Level}
}

// rowLearner returns the learner if each label follows its own prediction at once
// and it can take both in one step.
func (t *Trainer) rowLearner() learner.RowLearner {
	if l, ok := t.Learner.(learner.RowLearner); ok && t.Goal.HasTarget() && t.Pending.Batch == 1 && t.Pending.Delay == 0 {
		return l
	}
	return nil
}

// nextSlice returns how many of the rows that are left can be predicted before any must be
// learned, and whether they are then held until their time has passed.
func (t *Trainer) nextSlice(pass *Pass, from, left int) (rows int, hold bool, err error) {
	if t.Clock != nil && t.Goal.HasTarget() {
		return t.nextInTime(pass, from, left)
	}
	return min(left, t.room()), false, nil
}

// room returns how many rows the learner may take in one turn.
func (t *Trainer) room() int {
	if t.rowLearner() != nil {
		return t.Lock.nextRows()
	}
	return t.Pending.Room()
}

// scoreAndLearn takes in b, whose first row is row from of the pass.
func (t *Trainer) scoreAndLearn(b *learner.Batch, from int, pass *Pass, out *learner.Prediction, hold bool) error {
	t.Lock.Lock()
	defer t.Lock.Unlock()
	labels := pass.Labels[from:][:b.Len()]
	if l := t.rowLearner(); l != nil && !hold {
		for i, label := range labels {
			b.Notes(i).Label = label
		}
		return t.Quarantine.Feed(b, func(part *learner.Batch, at int) error {
			t.stretch = answer.Slice(out, at, at+part.Len())
			return t.predictThenLearn(l, part, from+at, pass, &t.stretch)
		}, t.learnLate)
	}

	t.memos = slices.Grow(t.memos[:0], b.Len())[:b.Len()]
	for i := range t.memos {
		t.memos[i] = t.memos[i][:0]
	}
	if l, ok := t.Learner.(learner.LateLearner); ok {
		l.PredictWithMemos(b, t.query(), out, t.memos)
	} else {
		t.Learner.Predict(b, t.query(), out)
	}
	if t.Clock != nil {
		return t.scoreAndHold(b, from, pass, out, hold)
	}
	for i, label := range labels {
		b.Notes(i).Label = label
		t.score(pass, from+i, out, i)
		t.Pending.Push(b, i, t.memos[i])
	}
	return t.learnIfFull()
}

func (t *Trainer) predictThenLearn(
	l learner.RowLearner, b *learner.Batch, from int, pass *Pass, out *learner.Prediction,
) error {
	b.Hold(t.Lock)
	t.askFar(b)
	t.learning = true
	err := l.PredictThenLearn(b, t.query(), out)
	if t.learning = false; err != nil {
		return err
	}
	for i := range b.Len() {
		t.score(pass, from+i, out, i)
		t.scoreFar(b, i, t.Rows)
		t.reveal(b, i)
		t.Clock.passed(pass, from+i)
	}
	return nil
}

// learnLate learns rows that were scored long ago.
func (t *Trainer) learnLate(b *learner.Batch) error {
	for i := range b.Len() {
		t.reveal(b, i)
	}
	return t.Learner.Learn(b)
}

// score counts a row of the pass, which is row i of out.
func (t *Trainer) score(pass *Pass, row int, out *learner.Prediction, i int) {
	if pass.Numbers != nil {
		t.Rows = max(t.Rows, pass.Numbers[row]-1)
	}
	if pass.Earlier != nil {
		out, i = pass.Earlier, row
	}
	if t.Rows++; pass.Unscored != nil && pass.Unscored[row] || t.Clock.excuses(pass, row) {
		t.Scores.SkipFar(t.Rows)
	} else if !math.IsNaN(pass.Labels[row]) {
		weight, last := 1.0, math.NaN()
		if pass.Latest != nil {
			last = pass.Latest[row].Label
		}
		if pass.Weights != nil {
			weight = pass.Weights[row]
		}
		outcome, baseline := answer.Outcome(out, i, pass.Labels[row], weight), t.Scores.Baseline(last)
		if pass.Earlier != nil {
			baseline = metrics.Baseline(out.Baselines[i])
		}
		if t.Scores.ScoreAgainst(t.Rows, outcome, baseline); pass.Scored != nil {
			pass.Scored(row, outcome.Loss(), weight)
		}
	}
}

func (t *Trainer) reveal(b *learner.Batch, i int) {
	if !math.IsNaN(b.Label(i)) {
		t.Scores.Reveal(b.Label(i), b.Weight(i))
	}
}

// learnUnscored is scoreAndLearn for a model without a target, which predicts only on
// request. Its features may come and go, so each slice is answered apart.
func (t *Trainer) learnUnscored(b *learner.Batch, from int, out *learner.Prediction) error {
	if out != nil {
		some := t.answers.Reset(t.Learner, t.Goal, nil, b.Len())
		t.Learner.Predict(b, t.query(), some)
		answer.Insert(out, from, some)
	}
	t.Lock.Lock()
	defer t.Lock.Unlock()
	for i := range b.Len() {
		t.Rows++
		t.Pending.Push(b, i, nil)
	}
	return t.learnIfFull()
}

func (t *Trainer) learnIfFull() error {
	if t.Pending.Room() > 0 {
		return nil
	}
	return t.learnDue()
}

// Flush learns a partial batch.
func (t *Trainer) Flush() error {
	if t.Pending.Len() <= t.Pending.Delay {
		return nil
	}
	t.Lock.Lock()
	defer t.Lock.Unlock()
	t.Clock.DropAhead()
	return t.learnDue()
}

// learnDue learns the pending rows whose labels are now known.
func (t *Trainer) learnDue() error {
	t.Pending.Pop(&t.due, t.Schema, t.Pending.Len()-t.Pending.Delay)
	err := t.Quarantine.Feed(&t.due, func(part *learner.Batch, at int) error {
		part.Hold(t.Lock)
		t.askFar(part)
		t.learning = true
		err := t.Learner.Learn(part)
		t.learning = false
		for i := range part.Len() {
			t.scoreFar(part, i, t.Rows-int64(t.Waiting()+t.due.Len()-1-at-i))
			t.reveal(part, i)
		}
		return err
	}, t.learnLate)
	if !t.Goal.HasTarget() {
		t.Census.Take(t.Rows, func() int { return len(answer.FeatureIDs(t.Learner)) + len(answer.ComponentIDs(t.Learner)) })
	}
	return err
}

// LearnPending learns the rows that wait, even if their labels are not due. The trainer
// must not be shared yet.
func (t *Trainer) LearnPending() error {
	if err := t.release(math.Inf(1)); err != nil {
		return err
	}
	if t.Pending.Len() == 0 {
		return nil
	}
	var due learner.Batch
	t.Pending.Pop(&due, t.Schema, t.Pending.Len())
	return Screened(t.Learner, t.Quarantine, &due)
}

// Screened has a learner learn the rows that a quarantine lets through.
func Screened(l learner.Learner, q *quarantine.Quarantine, b *learner.Batch) error {
	return q.Feed(b, func(part *learner.Batch, _ int) error { return l.Learn(part) }, l.Learn)
}

// CodeScores encodes or decodes the row count, the census, the scores and the unit of weight.
func (t *Trainer) CodeScores(c *codec.Coder) {
	version := c.Version(metrics.Version)
	c.Count(&t.Rows)
	t.Census.Code(c)
	t.Scores.Code(c, version, len(t.Schema.Classes()))
	if version > 1 {
		if t.Unit.code(c); t.Quarantine != nil {
			t.Quarantine.Code(c)
		}
	} else if t.Rows > 0 {
		t.Unit = WeightUnit{unitRows, 1, 1} // its learner took weights as they came
	}
}
