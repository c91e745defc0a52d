package accrete

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"example.com/accrete/internal/answer"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/explain"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema"
)

// Predict answers for each row of t, with the far horizon. It changes nothing in
// the model, and ignores the target and any columns that it does not know. If rows
// have times, each is answered from the labels that were known by its own.
func (m *Model) Predict(t *Table) (*Prediction, error) {
	return m.PredictWith(t, Query{})
}

// PredictWith is [Model.Predict] with options.
func (m *Model) PredictWith(t *Table, q Query) (*Prediction, error) {
	return m.predictTable(t, q, new(recollection))
}

// PredictRow is [Model.Predict] for one struct or map, which is read as [table.Of] says. For
// options, give [TableOf] to [Model.PredictWith], and take the prediction's Row(0).
func (m *Model) PredictRow(row any) (Answer, error) {
	t, err := TableOf(row)
	if err != nil {
		return Answer{}, err
	}
	p, err := m.Predict(t)
	if err != nil {
		return Answer{}, err
	}
	return p.Row(0), nil
}

// A table of more rows than this takes long enough to predict that others should not wait for it.
// While they come, it is predicted politeRows at a time, which one core does, and leaves them the rest.
const fewRows, politeRows = 16, 32

// Without a pause between those, a thread that wakes on that core waits for a whole time slice.
const politePause = 20 * time.Microsecond

// predictScratch is the memory of one prediction. That of a quick one is kept for the next, since
// making it would take longer than encoding a row.
type predictScratch struct {
	binding schema.Binding
	batch   Batch
	block   Prediction // the answers for a part of the batch
}

func (m *Model) predictTable(t *Table, q Query, earlier *recollection) (*Prediction, error) {
	var s *predictScratch
	if t.Len() > fewRows || q.Explain {
		m.mu.RLockSlow()
		defer m.mu.RUnlockSlow()
		s = new(predictScratch)
	} else {
		m.mu.NoteQuick()
		m.mu.RLockSoon()
		defer m.mu.RUnlock()
		if s = m.spare.Swap(nil); s == nil {
			s = new(predictScratch)
		}
		defer m.spare.Store(s)
	}
	b := &s.binding
	defer b.Release()
	t, moved := m.inOrderOfTime(schema.Spelled(t, q.Decimal, q.DateOrder))
	if err := b.Bind(m.schema, t); err != nil {
		return nil, err
	}
	b.IgnoreTarget()
	found := Findings{Absent: b.Absent()}
	out, err := m.predict(s, q, &found, earlier)
	if err != nil {
		return nil, err
	}
	if out.Findings = found; moved != nil {
		out = answer.Spread(out, moved, len(moved))
	}
	return out, nil
}

// PredictFrom calls use with each table of the source and the answers for it. Unlike
// [Model.PredictWith], it settles ambiguous cells by the evidence of the whole source,
// for which it may read ahead. Sequences run on from one table to the next.
func (m *Model) PredictFrom(ctx context.Context, q Query, source Source, use func(*Table, *Prediction) error) error {
	return m.predictFrom(ctx, q, source, nil, use)
}

func (m *Model) predictFrom(
	ctx context.Context, q Query, source Source, w *Watcher, use func(*Table, *Prediction) error,
) error {
	earlier := recollection{ahead: &lookahead{use: use}, watcher: w}
	return earlier.ahead.run(ctx, q, m.spelledToAsk(source, q), func(t *Table) (*Prediction, error) {
		return m.predictTable(t, q, &earlier)
	})
}

func (m *Model) spelledToAsk(source Source, q Query) Source {
	return &schema.Speller{Source: source, Decimal: q.Decimal, DateOrder: q.DateOrder, Ambiguous: func(t *Table) bool {
		m.mu.RLockSoon()
		defer m.mu.RUnlock()
		var b schema.Binding
		return b.Bind(m.schema, t) == nil && errors.Is(b.Spell(), ErrAmbiguous)
	}}
}

// Impute returns t with the model's estimate in each blank or dirty cell of its
// numbers, booleans and categories. Every other cell is as it was, and those of
// the model's columns that t lacks are added at the end. A cell stays blank if the
// learner has no estimate for it. The result shares t's unchanged columns.
//
// Only a model whose goal is [Encode] can impute.
func (m *Model) Impute(t *Table) (*Table, error) {
	p, err := m.PredictWith(t, Query{Impute: true})
	if err != nil {
		return nil, err
	}
	return p.Imputed, nil
}

// predict answers for the rows that s has bound.
func (m *Model) predict(s *predictScratch, q Query, found *Findings, earlier *recollection) (*Prediction, error) {
	b, batch := &s.binding, &s.batch
	q.Horizon, q.Level = cmp.Or(q.Horizon, Far), cmp.Or(q.Level, m.spec.Level)
	if err := cmp.Or(m.checkQuery(q), b.Spell(), b.Compare(q.Accept, false), b.CheckCells(q.Strict)); err != nil {
		return nil, err
	}
	b.NoteAccepted(found)
	b.Far = q.Horizon == Far
	rows, began := b.Len(), time.Now()
	out := m.trainer.Blank(rows)
	out.Learned = m.trainer.Rows
	var layout *explain.Layout
	if q.Explain {
		layout = m.readyToExplain(out, rows)
	}
	if q.Impute {
		out.Inputs = answer.Unknown(rows, b.Width)
	}
	if len(q.Quantiles) > 0 && out.Mean != nil {
		out.Shares, out.Quantiles = slices.Clone(q.Quantiles), answer.Unknown(rows, len(q.Quantiles))
	}
	predict := Learner.Predict
	if l, ok := m.trainer.Learner.(SequenceLearner); ok {
		predict = earlier.ahead.follow(l, q, out)
	}
	for from := 0; from < rows; from += batch.Len() {
		if from > 0 && m.mu.HadQuick(began) {
			time.Sleep(politePause)
		}
		b.Encode(batch, from, min(from+m.rowsAtOnce(rows, began), rows), false, found)
		if out.Anomaly != nil {
			noteUnseen(batch, b, from, countCategories(batch.Schema()))
		}
		earlier.recall(m, b, batch, from)
		for i := 0; m.kind.HasTarget() && i < batch.Len(); i++ {
			out.Baselines = append(out.Baselines, Baseline(m.trainer.Scores.Baseline(earlier.latestOf(from+i).Label)))
		}
		err := m.trainer.AsOf(batch, func(l Learner, part *Batch, at int) {
			s.block = answer.Slice(out, from+at, from+at+part.Len())
			if predict(l, part, q, &s.block); q.Explain {
				m.explain(l, out, layout, b, part, from+at, q)
			}
		})
		if err != nil {
			return nil, err
		}
		earlier.watcher.observe(m, b, batch, from, out)
	}
	answer.Finish(out)
	if q.Impute {
		out.Imputed = b.Imputed(out.Inputs)
	}
	return out, nil
}

// rowsAtOnce returns how many to predict next, of a table of so many that was begun at some time.
func (m *Model) rowsAtOnce(rows int, began time.Time) int {
	switch {
	case m.kind.Sequences && !m.kind.Text: // each row's answer depends on its neighbours
		return rows
	case m.mu.HadQuick(began):
		return min(politeRows, m.schema.BlockRows())
	}
	return m.schema.BlockRows()
}

// countCategories returns how many categories each input has so far.
func countCategories(s *Schema) []int {
	counts := make([]int, len(s.Inputs()))
	for j := range counts {
		counts[j] = len(s.Categories(j))
	}
	return counts
}

// noteUnseen marks the unknown categories in a batch, which has the rows of b from one on. Encoding
// leaves them blank or, if they are to be learned, numbers them after those known before it.
func noteUnseen(batch *Batch, b *schema.Binding, from int, known []int) {
	for j, in := range batch.Schema().Inputs() {
		next := float64(known[j])
		for i := 0; in.Categorical && in.Name == in.Column && i < batch.Len(); i++ {
			v := batch.Row(i)[j]
			if v >= next {
				next = v + 1
			} else if !math.IsNaN(v) || cell.Blank(cell.Trim(b.Cell(in.Column, from+i))) {
				continue
			}
			batch.Notes(i).Unseen = append(batch.Notes(i).Unseen, j)
		}
	}
}

func (m *Model) checkQuery(q Query) error {
	switch _, explains := m.trainer.Learner.(Explainer); {
	case q.Horizon != Far && q.Horizon != Next:
		return fault.Spec("the horizon is %q; use far or next", q.Horizon)
	case q.Explain && !explains:
		return fault.Spec("the %s learner cannot explain its predictions; leave out `explain`", m.kind.Name)
	case q.Impute && m.trainer.Goal != Encode:
		return fault.Spec("the %s learner cannot fill in blanks; leave out `impute`, or learn a model with no target",
			m.kind.Name)
	case len(q.Quantiles) > 0 && m.schema.Goal != "" && !m.schema.Goal.Numeric():
		return fault.Spec("only a number has quantiles, and this model's goal is to %s; leave out `quantiles`",
			m.schema.Goal)
	}
	return cmp.Or(checkLevel(q.Level), checkQuantiles(q.Quantiles))
}

func checkQuantiles(shares []float64) error {
	const most = 100
	if len(shares) > most {
		return fault.Spec("`quantiles` lists %d shares; ask for at most %d", len(shares), most)
	}
	below := 0.0
	for _, share := range shares {
		if !(share > below && share < 1) {
			return fault.Spec("`quantiles` has %v; list rising shares between 0 and 1, such as 0.1,0.5,0.9", share)
		}
		below = share
	}
	return nil
}
