package cluster

import (
	"cmp"
	"context"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/internal/stored"
	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/internal/columnar"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/order"
	"example.com/accrete/tableio"
)

// Rows is the body of a request.
type Rows struct {
	Data   []byte
	Format string // json, jsonl, csv, tsv, libsvm, [columnar.MediaType], or empty to detect it
	Key    string // a request that repeats an earlier one's is not applied again
	Strict bool   // refuse a cell that does not fit its column

	KeepBlank bool // each row is owed an answer, even one with nothing in it

	Again, KeepOrder bool // as in [accrete.LearnOptions]

	Accept             []string // columns to take as they are, though they are unlike the model's
	Decimal, DateOrder string   // as in a table

	ID string // the column that has the rows' ids, if there is one

	Batch *Batch // if the rows come from a feed

	Notes []string // what parsing had to guess
}

// Parse returns the rows as a table for a model, and sets the notes.
func (r *Rows) Parse(model *accrete.Model) (t *accrete.Table, err error) {
	if r.Format == columnar.MediaType {
		return r.parseColumns()
	}
	opts := tableio.Options{Format: r.Format, MaxCells: MaxCells, SkipBlank: !r.KeepBlank}
	if r.Format != "json" { // which has no header to find, and copying the spec takes time
		read := frontend.ReadFor(model, opts)
		opts.Expect, opts.Dense = read.Expect, read.Dense
	}
	if t, r.Notes, err = tableio.Parse(r.Data, "", opts); err != nil {
		return nil, r.unreadable(err)
	}
	t.Decimal, t.DateOrder = r.Decimal, r.DateOrder
	return t, r.checkHeader(model, t)
}

func (m *Model) newEntry(op operation, key string, data []byte) *entry {
	e := &entry{Operation: op, Model: m.def.ID, data: data}
	if key != "" {
		e.Key = stored.Hash(key)
	}
	return e
}

// Learn stores the rows, and returns once the model's first shard has learned its share. Every
// shard refuses the same requests, so the others will learn theirs. It needs the model's home.
func (m *Model) Learn(ctx context.Context, rows *Rows) (_ Outcome, found accrete.Findings, err error) {
	_, model, err := m.home(ctx)
	if err != nil {
		return Outcome{}, found, err
	}
	t, err := rows.Parse(model)
	if err != nil {
		return Outcome{}, found, err
	}
	if t.Len()+len(t.Columns) > 0 { // or any line of text would pass for a header
		found, err = m.check(model, t, rows)
	}
	if err != nil || t.Len() == 0 {
		return Outcome{Rows: model.Rows()}, found, err
	}
	e, err := m.tableEntry(model, t, rows)
	if err != nil {
		return Outcome{}, found, err
	}
	outcome, err := m.submit(ctx, e)
	return outcome, found, err
}

// tableEntry returns the entry for rows that have been parsed as t.
func (m *Model) tableEntry(model *accrete.Model, t *accrete.Table, rows *Rows) (e *entry, err error) {
	e = m.newEntry(opTable, rows.Key, rows.content(t)).withDigest()
	e.Again, e.KeepOrder, e.parsed = rows.Again, rows.KeepOrder, m.masker(model).Mask(model, t)
	e.Batch, e.ID, e.ids = rows.Batch, rows.ID, rowIDs(model, t, rows.ID)
	if e.parsed != t && !e.KeepOrder {
		var plan order.Plan
		if plan, e.KeepOrder = stored.OrderLost(model, t, e.parsed); e.KeepOrder && plan.Method != "" {
			moved := plan.Rows(t)
			e.parsed, e.ids = e.parsed.Pick(moved), rowIDs(model, t.Pick(moved), rows.ID)
			done := accrete.Reordering{Rows: int64(t.Len()), Method: string(plan.Method), Column: plan.Column}
			rows.Notes = append(rows.Notes, done.String())
		}
	}
	e.data, err = stored.EncodeTable(e.parsed, e.ids...)
	return e, err
}

// withDigest takes the digest of the data, which is about to be replaced.
func (e *entry) withDigest() *entry {
	if e.Key != "" {
		e.Digest = new(e.digest())
	}
	return e
}

func (m *Model) check(model *accrete.Model, t *accrete.Table, rows *Rows) (accrete.Findings, error) {
	found, err := model.CheckWith(t, accrete.TableOptions{Accept: rows.Accept})
	switch {
	case err != nil:
		return found, refusal.Unfit("%v", err)
	case rows.Strict && found.DirtyCells > 0:
		return found, refusal.Unfit("%s; correct it, or leave out `strict` to count it as missing", found.Examples[0])
	}
	_, err = m.def.keyColumn(t)
	return found, err
}

// A backlog is the size of a log at some time.
type backlog struct {
	bytes uint64
	at    time.Time
}

func (m *Model) checkBacklog(ctx context.Context) error {
	b := m.backlog.Load()
	if b == nil || time.Since(b.at) > jet.Tick {
		state, _ := m.node.logOf(&m.def).state(ctx) // appending will say what is wrong
		b = &backlog{state.Bytes, time.Now()}
		m.backlog.Store(b)
	}
	if b.bytes > uint64(m.node.config.MaxBacklog) {
		return refusal.Busy(
			"the model's log holds %d bytes that are not yet in a checkpoint; send more slowly, or add nodes", b.bytes)
	}
	return nil
}

func (m *Model) append(ctx context.Context, e *entry) error {
	return m.write(ctx, func(ctx context.Context) error { return m.node.logOf(&m.def).append(ctx, e) })
}

// write does something to the log if that has room.
func (m *Model) write(ctx context.Context, do func(context.Context) error) error {
	if err := cmp.Or(m.node.storageFault(), m.checkBacklog(ctx)); err != nil {
		return err
	}
	return m.whileExists(ctx, do)
}

// submit appends an entry and waits for its outcome. It needs the model's home.
func (m *Model) submit(ctx context.Context, e *entry) (Outcome, error) {
	gate := &m.leader().promoting
	gate.RLock()
	outcome, err := m.submitNow(ctx, e)
	if gate.RUnlock(); err == nil && m.IsMerged() {
		if m.hasOutgrownMerge() {
			_ = m.MergeNow(ctx) // the rows are safe, and the model's status tells of a merge that fails
		}
		outcome.Rows = m.node.store.merges.Get(m.def.ID).Rows
	}
	return outcome, err
}

func (m *Model) submitNow(ctx context.Context, e *entry) (outcome Outcome, err error) {
	err = m.write(ctx, func(ctx context.Context) error {
		s, _, err := m.home(ctx)
		if err == nil {
			err = e.Batch.publish(ctx)
		}
		if err == nil {
			outcome, err = s.submit(ctx, e)
		}
		return err
	})
	return outcome, err
}
