package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/ledger"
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
		q.rows, _, err = decodeTable(rows)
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
	model, err := a.model.Clone() // so that the one being served stays as its version says
	if err != nil {
		return err
	}
	report, sieve := forgetReport{Request: e.Request}, q.sieve(a.model, &a.ledger.State)
	if report.Forgotten, err = q.from(model, a.def.Shards > 1, false); err != nil && !hasNone(model, err) {
		report, sieve = forgetReport{}, nil // the trial passed, but later rows have made it impossible
	}
	for _, r := range a.keys.all() {
		r.digest = blurred(r.digest)
	}
	a.forgetting = &unfinished{selection: q, sieve: sieve, before: a.lineage, report: report}
	a.model, a.changed, a.losses = model, e.last, nil
	a.Forgot, o.Learned = e.last, report.Removed
	return nil
}

// unfinished is what a shard has yet to do about an entry that it has forgotten by.
type unfinished struct {
	selection *selection
	sieve     *sieve // of the model as it was, which knew the columns; nil if nothing is forgotten
	before    lineage
	report    forgetReport
}

// finishForgetting must succeed before the next checkpoint, after which the entry is never read again.
func (c *checkpointer) finishForgetting(ctx context.Context) (err error) {
	u := c.forgetting
	if u.report.Waiting, err = c.rewriteLedger(ctx, u.sieve); err != nil {
		return err
	}
	if c.index == 0 {
		err = c.shard.node.forgetInSnapshots(ctx, c.def, u.selection, u.before, c.Forgot, &u.report.Removal)
	}
	c.forgetting, c.report = nil, &u.report
	return err
}

// rewriteLedger moves to a new journal all but the cases that are named, and counts those. The old
// one has every earlier state of each case, and is deleted whole.
func (c *checkpointer) rewriteLedger(ctx context.Context, s *sieve) (dropped int64, err error) {
	if err := c.journal.open(ctx); err != nil {
		return 0, err
	}
	old, classes := c.ledger, c.model.Summary().Classes
	defer old.Close()
	c.useJournal(journalRecord{})
	err = old.Pages(func(page *ledger.Page) error {
		if s != nil {
			named, err := s.named(page.Cases)
			if err != nil {
				return err
			}
			for _, k := range named {
				*k, dropped = ledger.Case{ID: k.ID, Closed: true}, dropped+1 // so that a later label is ignored
			}
		}
		for _, k := range page.Cases {
			k.Guess = withClasses(k.Guess, classes)
		}
		if c.ledger.PutPage(page); c.ledger.Size() < ledgerBytes {
			return nil
		}
		return c.journal.commit(ctx, func(journalRecord) error { return nil }) // the next checkpoint names it
	})
	return dropped, err
}
