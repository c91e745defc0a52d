package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cluster/internal/stored"
	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/cluster/refusal"
)

// Remembers reports whether the model keeps predictions that have ids.
func (m *Model) Remembers() bool { return !m.def.isFederated() }

// Predicted is some rows, with what a model predicted for them.
type Predicted struct {
	Rows       *accrete.Table
	IDs        *accrete.Column // one of the rows' columns
	Prediction *accrete.Prediction

	Batch *Batch // with which the call needs the model's home
}

// Remember stores the rows that have an id, to be looked up and labelled, and counts them.
func (m *Model) Remember(ctx context.Context, served Served, p Predicted) (int, error) {
	predictions, err := m.predictions(served, p)
	if err != nil || len(predictions) == 0 && p.Batch == nil {
		return 0, err
	}
	e, err := m.listEntry(opRemember, "", predictions)
	if err != nil {
		return 0, err
	}
	e.Stored = m.IsMerged() || m.pinned().ID != ""
	if e.Batch = p.Batch; e.Batch != nil {
		_, err = m.submit(ctx, e)
	} else {
		err = m.append(ctx, e)
	}
	return len(predictions), err
}

func (m *Model) predictions(served Served, p Predicted) (all []stored.Prediction, err error) {
	model := served.Model
	t, spec := stored.SpelledOut(model, p.Rows), model.Spec()
	ids, target := t.Column(p.IDs.Name), t.Column(spec.Target)
	inputs := accrete.Table{Delimiter: t.Delimiter, Lines: make([]int, t.Len())}
	needed := cell.SameName(m.def.ShardKey, ids.Name) || stored.HasColumn(model, ids.Name)
	for i := range t.Columns {
		if c := &t.Columns[i]; c != target && (c != ids || needed) {
			inputs.Columns = append(inputs.Columns, *c)
		}
	}
	if err := m.checkLabellable(model, inputs, ids); err != nil {
		return nil, err
	}
	rows, err := stored.JSONRows(t.Len(), m.masker(model).Mask(model, &inputs).Columns...)
	if err != nil {
		return nil, err
	}
	guesses, err := stored.GuessesOf(p.Prediction)
	version, prints := served.Version(p.Prediction), stored.RowPrints(t, &spec, ids.Name)
	for row := 0; row < len(rows) && err == nil; row++ {
		var id string
		if id, err = stored.IDAt(ids, row); id != "" {
			all = append(all, stored.Prediction{
				ID: stored.Hash(id), Row: rows[row], Guess: guesses[row], Version: version, Print: prints[row],
				Time: p.Batch.timeAt(row),
			})
		}
	}
	return all, err
}

// checkLabellable refuses rows that could not be learned once they have their labels.
func (m *Model) checkLabellable(model *accrete.Model, t accrete.Table, ids *accrete.Column) error {
	spec := model.Spec()
	if !model.Kind().HasTarget() {
		return nil
	}
	t.Columns = append(slices.Clip(t.Columns), accrete.Column{Name: spec.Target, Text: make([]string, t.Len())})
	t.Lines = nil
	if _, err := m.check(model, &t, &Rows{Accept: stored.EveryColumn}); err != nil {
		return err
	}
	for row := 0; spec.RowWeight != "" && row < t.Len(); row++ {
		if weights := t.Column(spec.RowWeight); cell.Blank(cell.Trim(weights.Cell(row))) && ids.Cell(row) != "" {
			return refusal.Unfit("row %d lacks its %q, which its label will need; fill it in", row+1, weights.Name)
		}
	}
	return nil
}

func (m *Model) listEntry(op operation, key string, list any) (*entry, error) {
	data, err := json.Marshal(list)
	if len(data) > stored.MostListBytes {
		return nil, refusal.Unfit("the rows take %d bytes to remember, and the limit is %d; send fewer at once",
			len(data), stored.MostListBytes)
	}
	e := m.newEntry(op, key, data)
	e.Hashed = true
	return e, err
}

// Label joins labels to the predictions with the same ids, and has the model score
// and learn those. Each row has an id, and the target or else a column called label.
// It needs the model's home.
func (m *Model) Label(ctx context.Context, rows *Rows) (Outcome, error) {
	_, model, err := m.home(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if !model.Kind().HasTarget() {
		return Outcome{}, refusal.Conflict("model %q has no target; send its rows to learn", m.def.Name)
	}
	t, err := rows.Parse(model)
	if err != nil || t.Len() == 0 {
		return Outcome{Rows: model.Rows()}, err
	}
	labels, prints, err := readLabels(model, t, rows.ID, rows.Accept)
	if err != nil {
		return Outcome{}, err
	}
	asked, err := m.listEntry(opLabels, rows.Key, labels)
	if err != nil {
		return Outcome{}, err
	}
	for i, fingerprint := range prints {
		labels[i].ID, labels[i].Print, labels[i].Time = stored.Hash(labels[i].ID), fingerprint, rows.Batch.timeAt(i)
	}
	e, err := m.listEntry(opLabels, rows.Key, labels)
	if err != nil {
		return Outcome{}, err
	}
	e.Digest = asked.withDigest().Digest // as the first release took it
	e.Batch = rows.Batch
	return m.submit(ctx, e)
}

// CheckLabels returns the model's own reason for refusing the labels in t, if it has one.
func CheckLabels(model *accrete.Model, t *accrete.Table, accept []string) error {
	_, err := checkedLabels(model, t, accept)
	return err
}

// checkedLabels returns them under the target's name, with nothing left ambiguous.
func checkedLabels(model *accrete.Model, t *accrete.Table, accept []string) (target accrete.Column, err error) {
	spec := model.Spec()
	given := cmp.Or(t.Column(spec.Target), t.Column("label"))
	if given == nil {
		return target, fmt.Errorf("there is no column %q or \"label\"; add one", spec.Target)
	}
	target = *given
	target.Name = spec.Target
	trial := *t
	trial.Columns = []accrete.Column{target}
	target = stored.SpelledOut(model, &trial).Columns[0]
	for _, name := range []string{spec.Task, spec.Sequence, spec.Time} {
		if name != "" {
			trial.Columns = append(trial.Columns, accrete.Column{Name: name, Text: make([]string, t.Len())})
		}
	}
	if spec.RowWeight != "" {
		trial.Columns = append(trial.Columns, accrete.Column{Name: spec.RowWeight, Numbers: make([]float64, t.Len())})
	}
	found, err := model.CheckWith(&trial, accrete.TableOptions{Accept: accept, Predicted: new(accrete.Prediction)})
	if err == nil && found.DirtyCells > 0 {
		err = fmt.Errorf("%s; correct it", found.Examples[0])
	}
	return target, err
}

// readLabels also returns their prints.
func readLabels(
	model *accrete.Model, t *accrete.Table, idColumn string, accept []string,
) ([]stored.Label, []uint64, error) {
	spec := model.Spec()
	ids, given := t.Column(idColumn), cmp.Or(t.Column(spec.Target), t.Column("label"))
	if ids == nil || given == nil {
		return nil, nil, refusal.Unfit("each row needs the columns %q and %q; add what is missing",
			idColumn, spec.Target)
	}
	target, err := checkedLabels(model, t, accept)
	if err != nil {
		return nil, nil, refusal.Of(err)
	}
	values, err := stored.JSONRows(t.Len(), target)
	labels := make([]stored.Label, len(values))
	for row := 0; row < len(values) && err == nil; row++ {
		labels[row].Value = values[row]
		labels[row].ID, err = stored.IDAt(ids, row)
		if err == nil && (labels[row].ID == "" || cell.Blank(cell.Trim(target.Cell(row)))) {
			err = refusal.Unfit("row %d lacks its %q or its %q; fill it in, or leave the row out",
				row+1, idColumn, given.Name)
		}
	}
	return labels, stored.LabelPrints(spec.Target, &target), err
}

// A Remembered is a prediction that had an id.
type Remembered = stored.Remembered

// Find returns the latest prediction with an id. It needs the model's home.
func (m *Model) Find(ctx context.Context, id string) (Remembered, error) {
	var k *ledger.Case
	err := m.inspect(ctx, func(c *checkpointer) (err error) {
		if err = c.journal.open(ctx); err == nil {
			k, err = c.ledger.Find(stored.Hash(cell.Trim(id)), ledger.TimeOf(time.Now()))
		}
		return err
	})
	if err != nil {
		return stored.Remembered{}, err
	}
	if k.Row == "" {
		return stored.Remembered{}, refusal.NotFound("model %q remembers no prediction with the id %.300q; "+
			"it keeps those that had an id for %s, unless they are forgotten",
			m.def.Name, id, cmp.Or(m.def.Retention, usualRetention))
	}
	return stored.RememberedOf(id, k)
}
