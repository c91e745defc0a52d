package accrete

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"example.com/accrete/internal/drift"
	"example.com/accrete/internal/schema"
	"example.com/accrete/learner"
)

// A Change says that a column, the predictions or the errors began to differ: what, since when
// and how. docs/drift.md lists its fields and kinds.
type Change = drift.Change

// Changes returns the latest changes among the rows that the model took in, in the order
// in which it noticed them. They are also in the table events.
func (m *Model) Changes() []Change {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.trainer.Watch.Changes()
}

// A Watcher looks for changes in rows that are only predicted, which a [Model] never remembers.
// It starts from what its first model knows of each column, and counts rows from 1. The zero
// value is ready, and is safe for concurrent use.
type Watcher struct {
	// Now, if set, dates the rows that have no time of their own.
	Now func() time.Time

	mu    sync.Mutex
	watch *drift.Watch
	rows  int64
}

// PredictWith is [Model.PredictWith], and watches the rows. A later call may give a model that
// has replaced m, such as a newer merge.
func (w *Watcher) PredictWith(m *Model, t *Table, q Query) (*Prediction, error) {
	return m.predictTable(t, q, &recollection{watcher: w})
}

// PredictFrom is [Model.PredictFrom], and watches the rows.
func (w *Watcher) PredictFrom(
	ctx context.Context, m *Model, q Query, source Source, use func(*Table, *Prediction) error,
) error {
	return m.predictFrom(ctx, q, source, w, use)
}

// Changes returns the latest changes among the rows so far, in the order in which they were noticed.
func (w *Watcher) Changes() []Change {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watch == nil {
		return nil
	}
	return w.watch.Changes()
}

// Release lets the last model be freed, and returns roughly how many bytes the watcher still holds.
// It goes on with the next model that it is given.
func (w *Watcher) Release() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watch == nil {
		return 0
	}
	w.watch.Release()
	return w.watch.Size()
}

// Reset forgets the rows so far, and their changes.
func (w *Watcher) Reset() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watch, w.rows = nil, 0
}

// Tables is [Model.Tables], with the watcher's changes among the events, each at the
// last row that the model had then taken in.
func (w *Watcher) Tables(m *Model) map[string]*Table { return m.tables(w.Changes()) }

// Conclude is [Watcher.Changes] for when no more rows will come, so that a test need not wait for them.
// m is the model that was last given.
func (w *Watcher) Conclude(m *Model) []Change {
	if w == nil {
		return nil
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watch == nil {
		return nil
	}
	w.watch.Follow(m.trainer.Watch)
	return w.watch.Conclude()
}

// observe takes a block of b's rows, which starts at row from. The caller holds m's lock to read.
func (w *Watcher) observe(m *Model, b *schema.Binding, block *Batch, from int, out *Prediction) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watch == nil {
		w.watch = m.trainer.Watch.Fork()
	}
	w.watch.Follow(m.trainer.Watch)
	w.rows += int64(block.Len())
	rows := drift.Rows{
		Batch: block, From: from, Cells: b, Predicted: out, Offset: from, Last: w.rows, Learned: m.trainer.Rows,
	}
	if w.Now != nil {
		rows.Arrived = learner.TimeOf(w.Now(), true)
	}
	w.watch.Observe(rows)
}

// withChanges returns the events, which may be nil, with the changes in the stream among them.
func (m *Model) withChanges(events *Table, predicted []Change) *Table {
	all := NewEvents()
	for _, c := range m.trainer.Watch.Changes() {
		all.AddRow(c.Row, string(c.Kind), c.Detail)
	}
	for _, c := range predicted {
		all.AddRow(max(c.Learned, 1), string(c.Kind), drift.AmongPredicted+c.Detail)
	}
	if all.Len() == 0 && events != nil {
		return events
	}
	return joinEvents(all, events, 0)
}

// joinEvents adds more events, which may be nil, and whose rows are counted from a later one. It sorts them all.
func joinEvents(all, more *Table, after int64) *Table {
	if more != nil {
		row, kind, detail := more.Column("row"), more.Column("event"), more.Column("detail")
		for i := 0; row != nil && kind != nil && detail != nil && i < len(row.Numbers); i++ {
			all.AddRow(row.Numbers[i]+float64(after), kind.Cell(i), detail.Cell(i))
		}
	}
	order, rows := make([]int, all.Len()), all.Columns[0].Numbers
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rows[a], rows[b]) })
	return all.Pick(order)
}
