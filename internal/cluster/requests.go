package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/order"
	"example.com/accrete/tableio"
)

// Rows is the body of a request.
type Rows struct {
	Data   []byte
	Format string // json, jsonl, csv, tsv, libsvm, or empty to detect it
	Key    string // a request that repeats an earlier one's is not applied again
	Strict bool   // refuse a cell that does not fit its column

	KeepBlank bool // each row is owed an answer, even one with nothing in it

	Again, KeepOrder bool // as in [accrete.LearnOptions]

	Accept             []string // columns to take as they are, though they are unlike the model's
	Decimal, DateOrder string   // as in a table

	Notes []string // what parsing had to guess
}

// Parse returns the rows as a table for a model, and sets the notes.
func (r *Rows) Parse(model *accrete.Model) (t *accrete.Table, err error) {
	opts := tableio.Options{Format: r.Format, MaxCells: MaxCells, SkipBlank: !r.KeepBlank}
	if r.Format != "json" { // which has no header to find, and copying the spec takes time
		read := frontend.ReadFor(model, opts)
		opts.Expect, opts.Dense = read.Expect, read.Dense
	}
	if t, r.Notes, err = tableio.Parse(r.Data, "", opts); err != nil {
		return nil, refuse(ErrMalformed, "%v", err)
	}
	t.Decimal, t.DateOrder = r.Decimal, r.DateOrder
	return t, nil
}

func (m *Model) newEntry(op operation, key string, data []byte) *entry {
	e := &entry{Operation: op, Model: m.def.ID, data: data}
	if key != "" {
		e.Key = hashText(key)
	}
	return e
}

// Learn stores the rows. A model of one shard has learned them when it returns; one
// of several will, and its outcome counts only the rows that were stored.
func (m *Model) Learn(ctx context.Context, rows *Rows) (_ Outcome, found accrete.Findings, err error) {
	model, err := m.freshest(ctx)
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
	if m.IsMerged() {
		served, err := m.Serving(ctx)
		if err != nil {
			return Outcome{}, found, err
		}
		return Outcome{Learned: int64(t.Len()), Rows: served.Rows(), Goal: model.Spec().Goal}, found, m.append(ctx, e)
	}
	outcome, err := m.submit(ctx, e)
	return outcome, found, err
}

// tableEntry returns the entry for rows that have been parsed as t.
func (m *Model) tableEntry(model *accrete.Model, t *accrete.Table, rows *Rows) (e *entry, err error) {
	e = m.newEntry(opTable, rows.Key, rows.Data).withDigest()
	e.Again, e.KeepOrder, e.parsed = rows.Again, rows.KeepOrder, m.masker(model).mask(model, t)
	if e.parsed != t && !e.KeepOrder {
		var plan order.Plan
		if plan, e.KeepOrder = orderLost(model, t, e.parsed); e.KeepOrder && plan.Method != "" {
			e.parsed = e.parsed.Pick(plan.Rows(t))
			done := accrete.Reordering{Rows: int64(t.Len()), Method: string(plan.Method), Column: plan.Column}
			rows.Notes = append(rows.Notes, done.String())
		}
	}
	e.data, err = encodeTable(e.parsed)
	return e, err
}

// withDigest takes the digest of the data, which is about to be replaced.
func (e *entry) withDigest() *entry {
	if e.Key != "" {
		e.Digest = new(e.digest())
	}
	return e
}

// freshest returns the model that is best placed to check rows. All shards know the
// same columns and classes, and know them sooner than their merge does.
func (m *Model) freshest(ctx context.Context) (*accrete.Model, error) {
	for shard := 0; m.IsMerged() && shard < m.def.Shards; shard++ {
		if s := m.node.localShard(shardKey(m.def.ID, shard)); s != nil {
			if model := s.serving.Load(); model != nil {
				return model, nil
			}
		}
	}
	if err := m.def.checkTakesRows(); err != nil {
		return nil, err
	}
	return m.Serving(ctx)
}

func (m *Model) check(model *accrete.Model, t *accrete.Table, rows *Rows) (accrete.Findings, error) {
	found, err := model.CheckWith(t, accrete.TableOptions{Accept: rows.Accept})
	switch {
	case err != nil:
		return found, refuse(ErrRefused, "%v", err)
	case rows.Strict && found.DirtyCells > 0:
		return found, refuse(ErrRefused, "%s; correct it, or leave out `strict` to count it as missing", found.Examples[0])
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
	if b == nil || time.Since(b.at) > tick {
		state, _ := m.node.logOf(&m.def).state(ctx) // appending will say what is wrong
		b = &backlog{state.Bytes, time.Now()}
		m.backlog.Store(b)
	}
	if b.bytes > uint64(m.node.config.MaxBacklog) {
		return refuse(ErrBusy,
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
func (m *Model) submit(ctx context.Context, e *entry) (outcome Outcome, err error) {
	err = m.write(ctx, func(ctx context.Context) error {
		s, _, err := m.home()
		if err == nil {
			outcome, err = s.submit(ctx, e)
		}
		return err
	})
	return outcome, err
}

// TakesLabels reports whether predictions of this model can be remembered.
func (m *Model) TakesLabels(model *accrete.Model) bool {
	return !m.def.isFederated() && model.Kind().HasTarget()
}

// Predicted is some rows, with what a model predicted for them.
type Predicted struct {
	Rows       *accrete.Table
	IDs        *accrete.Column // one of the rows' columns
	Prediction *accrete.Prediction
}

// Remember stores the rows that have an id until their labels come, and counts them.
func (m *Model) Remember(ctx context.Context, model *accrete.Model, p Predicted) (int, error) {
	t, spec := spelledOut(model, p.Rows), model.Spec()
	ids := t.Column(p.IDs.Name)
	target := t.Column(spec.Target)
	var columns []accrete.Column
	needed := cell.SameName(m.def.ShardKey, ids.Name) || hasColumn(model, ids.Name)
	for i := range t.Columns {
		if c := &t.Columns[i]; c != target && (c != ids || needed) {
			columns = append(columns, *c)
		}
	}
	blank := accrete.Column{Name: spec.Target, Text: make([]string, t.Len())}
	unlabelled := accrete.Table{Columns: append(slices.Clip(columns), blank), Delimiter: t.Delimiter}
	if _, err := m.check(model, &unlabelled, &Rows{Accept: everyColumn}); err != nil {
		return 0, err
	}
	for row := 0; spec.RowWeight != "" && row < t.Len(); row++ {
		if weights := unlabelled.Column(spec.RowWeight); cell.Blank(cell.Trim(weights.Cell(row))) && ids.Cell(row) != "" {
			return 0, refuse(ErrRefused, "row %d lacks its %q, which its label will need; fill it in", row+1, weights.Name)
		}
	}
	masked := m.masker(model).mask(model, &accrete.Table{Columns: columns})
	rows, err := jsonRows(t.Len(), masked.Columns...)
	var predictions []prediction
	for row := 0; row < len(rows) && err == nil; row++ {
		var id string
		if id, err = idAt(ids, row); id != "" {
			predictions = append(predictions, prediction{hashText(id), rows[row], predictedAt(p.Prediction, row)})
		}
	}
	if err != nil || len(predictions) == 0 {
		return 0, err
	}
	e, err := m.listEntry(opRemember, "", predictions)
	if err == nil {
		err = m.append(ctx, e)
	}
	return len(predictions), err
}

func (m *Model) listEntry(op operation, key string, list any) (*entry, error) {
	data, err := json.Marshal(list)
	if len(data) > ledgerBytes {
		return nil, refuse(ErrRefused, "the rows take %d bytes to remember, and a model keeps %d; send fewer at once",
			len(data), ledgerBytes)
	}
	e := m.newEntry(op, key, data)
	e.Hashed = true
	return e, err
}

// Label joins labels to the predictions with the same ids, and has the model score
// and learn those. Each row has an id, and the target or else a column called label.
// It needs the model's home.
func (m *Model) Label(ctx context.Context, rows *Rows, idColumn string) (Outcome, error) {
	_, model, err := m.home()
	if err != nil {
		return Outcome{}, err
	}
	if !m.TakesLabels(model) {
		return Outcome{}, refuse(ErrConflict, "model %q has no target; send its rows to learn", m.def.Name)
	}
	t, err := rows.Parse(model)
	if err != nil || t.Len() == 0 {
		return Outcome{Rows: model.Rows()}, err
	}
	labels, err := readLabels(model, t, idColumn, rows.Accept)
	if err != nil {
		return Outcome{}, err
	}
	asked, err := m.listEntry(opLabels, rows.Key, labels)
	if err != nil {
		return Outcome{}, err
	}
	for i := range labels {
		labels[i].ID = hashText(labels[i].ID)
	}
	e, err := m.listEntry(opLabels, rows.Key, labels)
	if err != nil {
		return Outcome{}, err
	}
	e.Digest = asked.withDigest().Digest // as the first release took it
	return m.submit(ctx, e)
}

func readLabels(model *accrete.Model, t *accrete.Table, idColumn string, accept []string) ([]label, error) {
	spec := model.Spec()
	ids, given := t.Column(idColumn), t.Column(spec.Target)
	if given == nil {
		given = t.Column("label")
	}
	if ids == nil || given == nil {
		return nil, refuse(ErrRefused, "each row needs the columns %q and %q; add what is missing", idColumn, spec.Target)
	}
	target := *given
	target.Name = spec.Target
	trial := *t
	trial.Columns = []accrete.Column{target}
	target = spelledOut(model, &trial).Columns[0]
	for _, name := range []string{spec.Task, spec.Sequence, spec.Time} {
		if name != "" {
			trial.Columns = append(trial.Columns, accrete.Column{Name: name, Text: make([]string, t.Len())})
		}
	}
	if spec.RowWeight != "" {
		trial.Columns = append(trial.Columns, accrete.Column{Name: spec.RowWeight, Numbers: make([]float64, t.Len())})
	}
	opts := accrete.TableOptions{Accept: accept, Predicted: new(accrete.Prediction)}
	if found, err := model.CheckWith(&trial, opts); err != nil {
		return nil, refuse(ErrRefused, "%v", err)
	} else if found.DirtyCells > 0 {
		return nil, refuse(ErrRefused, "%s; correct it", found.Examples[0])
	}
	values, err := jsonRows(t.Len(), target)
	labels := make([]label, len(values))
	for row := 0; row < len(values) && err == nil; row++ {
		labels[row].Value = values[row]
		labels[row].ID, err = idAt(ids, row)
		if err == nil && (labels[row].ID == "" || cell.Blank(cell.Trim(target.Cell(row)))) {
			err = refuse(ErrRefused, "row %d lacks its %q or its %q; fill it in, or leave the row out",
				row+1, idColumn, given.Name)
		}
	}
	return labels, err
}

// ReadModel checks a model's file.
func (n *Node) ReadModel(file []byte) (*accrete.Model, error) {
	model, err := decodeModel(file, n.config.Kinds)
	if err != nil {
		return nil, refuse(ErrMalformed, "%v", err)
	}
	spec := model.Spec()
	return model, n.checkBudget(&spec)
}

// Restore has the model continue from a file that [Node.ReadModel] accepts, after
// taking a snapshot of what it replaces. It needs the model's home.
func (m *Model) Restore(ctx context.Context, file []byte) error {
	return m.restore(ctx, m.newEntry(opRestore, "", file))
}

func (m *Model) restore(ctx context.Context, e *entry) error {
	_, replaced, err := m.home()
	if err == nil && replaced.Rows() > 0 {
		_, err = m.TakeSnapshot(ctx, "replaced")
	}
	if err == nil {
		_, err = m.submit(ctx, e)
	}
	if err == nil && m.IsMerged() {
		err = m.MergeNow(ctx)
	}
	return err
}
