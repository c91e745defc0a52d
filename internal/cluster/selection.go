package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"example.com/accrete"
	"example.com/accrete/internal/forget"
)

// A selection names the rows to forget: by listing them, or else by conditions.
type selection struct {
	accrete.ForgetOptions
	rows *accrete.Table
}

func (q *selection) byNumber() bool { return q.From != 0 || q.To != 0 }

func (q *selection) byCells() bool { return q.Since != "" || q.Until != "" || len(q.Where) > 0 }

// encode returns a line of JSON, and then any rows.
func (q *selection) encode() ([]byte, error) {
	opts := q.ForgetOptions
	opts.DryRun = false
	line, err := json.Marshal(opts)
	if err != nil || q.rows == nil {
		return line, err
	}
	rows, err := encodeTable(q.rows)
	return append(append(line, '\n'), rows...), err
}

func decodeSelection(data []byte) (q *selection, err error) {
	q = new(selection)
	line, rows, listed := bytes.Cut(data, []byte{'\n'})
	if err := json.Unmarshal(line, &q.ForgetOptions); err != nil {
		return nil, refuse(ErrMalformed, "%v", err)
	}
	if listed {
		q.rows, err = decodeTable(rows)
	}
	return q, err
}

// from has a model forget. It is never cut short, as each replay must end alike.
func (q *selection) from(model *accrete.Model, shared, dryRun bool) (accrete.Forgotten, error) {
	opts := q.ForgetOptions
	opts.Shared, opts.DryRun = shared, dryRun
	if q.rows == nil {
		return model.Forget(context.Background(), opts)
	}
	return model.Forget(context.Background(), opts, accrete.SourceOf(q.rows))
}

// hasNone reports whether a model failed to forget only because it has none of the rows.
func hasNone(model *accrete.Model, err error) bool {
	if err == nil {
		return false
	}
	summary := model.Summary()
	return errors.Is(err, forget.ErrUnknownRows) || summary.Rows == summary.Forgotten
}

// forget removes the rows from the model and from those that wait for labels.
func (s *state) forget(q *selection, def *definition, dryRun bool) (r Removal, err error) {
	waiting, err := q.among(&s.ledger, s.model) // while the model knows the columns
	if err != nil {
		return r, err
	}
	r.Waiting = int64(len(waiting))
	if r.Forgotten, err = q.from(s.model, def.Shards > 1, dryRun); dryRun || err != nil && !hasNone(s.model, err) {
		return r, err
	}
	for _, id := range waiting {
		s.ledger.put(id, pendingRow{}, new(LabelCounts)) // as if it had its label, so that any other is ignored
	}
	s.ledger.keepClasses(s.model.Summary().Classes)
	for _, r := range s.keys.all() {
		r.digest = blurred(r.digest)
	}
	return r, nil
}

// A forgetReport is how a shard tells the node that was asked what came of a request.
type forgetReport struct {
	Request string `json:"request"`
	Removal
}

func (a *applier) forget(e *entry, o *Outcome) error {
	q, err := decodeSelection(e.data)
	if err != nil {
		return err
	}
	report := forgetReport{Request: e.Request}
	if report.Removal, err = a.state.forget(q, a.def, false); err != nil {
		report = forgetReport{} // the trial passed, but later rows have made it impossible
	}
	a.forgetting = &unfinished{selection: q, before: a.lineage, report: report}
	a.Forgot, o.Learned = e.last, report.Removed
	return nil
}

// unfinished is what a shard has yet to do about an entry that it has forgotten by.
type unfinished struct {
	selection *selection
	before    lineage
	report    forgetReport
}

// finishForgetting must succeed before the next checkpoint, after which the entry is never read again.
func (c *checkpointer) finishForgetting(ctx context.Context) (err error) {
	u := c.forgetting
	if c.index == 0 {
		err = c.shard.node.forgetInSnapshots(ctx, c.def, u.selection, u.before, c.Forgot, &u.report.Removal)
	}
	c.forgetting, c.report = nil, &u.report
	return err
}
