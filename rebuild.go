package accrete

import (
	"cmp"
	"context"
	"math"
	"slices"

	"example.com/accrete/internal/schema"
	"example.com/accrete/internal/train"
)

// rebuild replaces m's state by that of a new model which has learned the rows. So nothing
// outlasts forgetting unless it is handed on here. If the rows that go are all those of some
// entities, the histories of the others hold nothing of them, and so are.
func (m *Model) rebuild(ctx context.Context, rows []schema.Row, removed int64, entities []uint64) error {
	pruned, rows, err := m.schema.Pruned(rows)
	if err != nil {
		return err
	}
	fresh := assemble(m.kind, m.spec, pruned)
	t, total := &fresh.trainer, m.trainer.Rows
	if t.Learner, err = m.kind.New(fresh.config(t.Goal)); err != nil {
		return err
	}
	if len(rows) > 0 {
		t.Unit = m.trainer.Unit
	}
	if m.entities != nil && len(rows) > 0 {
		if fresh.entities.Fit(pruned); entities != nil {
			fresh.inheritEntities(m, entities)
		}
	}
	for block := range slices.Chunk(rows, pruned.BlockRows()) {
		if err := cmp.Or(ctx.Err(), fresh.replay(block, entities == nil)); err != nil {
			return err
		}
	}
	if err := t.Flush(); err != nil {
		return err
	}

	var prints []uint64
	for i := range rows {
		if rows[i].Traced() && !rows[i].Origin.Again {
			prints = append(prints, rows[i].Origin.Print)
		}
	}
	fresh.history, fresh.sharing, fresh.rowFree = m.history.Keeping(prints), m.sharing, m.rowFree
	fresh.sharing.KeepOnly("task", pruned.Tasks())
	fresh.sharing.KeepOnly("class", pruned.Classes())
	record := &fresh.history.Forgotten
	record.Removed, record.Gone, record.Row = record.Removed+removed, total-int64(len(rows)), total
	t.Rows, t.Lock = total, &m.mu
	if t.Clock != nil {
		t.Clock.Copy = m.copyLearner
	}
	fresh.noteUnseen(record.Gone)

	m.mu.Lock()
	defer m.mu.Unlock()
	m.state = fresh.state
	return nil
}

// replay scores and learns stored rows, under their own numbers.
func (m *Model) replay(rows []schema.Row, histories bool) error {
	block, pass := &m.scratch.block, train.Pass{}
	m.schema.Fill(block, rows)
	for i := range rows {
		r := &rows[i]
		pass.Labels, pass.Weights = append(pass.Labels, r.Label), append(pass.Weights, m.trainer.Unit.Restore(r.Weight))
		pass.Unscored, pass.Numbers = append(pass.Unscored, r.Origin.Again), append(pass.Numbers, r.Origin.Row)
		block.Notes(i).Label = math.NaN()
	}
	m.placeAgain(rows, &pass, histories)
	m.schema.Recall(block, pass.Labels)
	return m.trainer.Learn(block, 0, &pass)
}
