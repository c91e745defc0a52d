package cluster

import (
	"context"

	"example.com/accrete/internal/cluster/internal/stored"
	"example.com/accrete/internal/cluster/ledger"
)

// A forgetReport is how a shard tells the node that was asked what came of a request.
type forgetReport struct {
	Request string `json:"request"`
	Removal
}

func (a *applier) forget(e *entry, o *Outcome) error {
	q, err := stored.DecodeSelection(e.data)
	if err != nil {
		return err
	}
	q = q.For(a.def.ID)
	model, err := a.model.Clone() // so that the one being served stays as its version says
	if err != nil {
		return err
	}
	report, sieve := forgetReport{Request: e.Request}, q.Sieve(a.model, &a.ledger.State)
	if report.Forgotten, err = q.Apply(model, a.def.Shards > 1, false); err != nil && !stored.HasNone(model, err) {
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
	selection *stored.Selection
	sieve     *stored.Sieve // of the model as it was, which knew the columns; nil if nothing is forgotten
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
func (c *checkpointer) rewriteLedger(ctx context.Context, s *stored.Sieve) (dropped int64, err error) {
	if err := c.journal.open(ctx); err != nil {
		return 0, err
	}
	old, classes := c.ledger, c.model.Summary().Classes
	defer old.Close()
	c.useJournal(journalRecord{})
	err = old.Pages(func(page *ledger.Page) error {
		if s != nil {
			named, err := s.Named(page.Cases)
			if err != nil {
				return err
			}
			for _, k := range named {
				*k, dropped = ledger.Case{ID: k.ID, Closed: true}, dropped+1 // so that a later label is ignored
			}
		}
		for _, k := range page.Cases {
			k.Guess = stored.WithClasses(k.Guess, classes)
		}
		if c.ledger.PutPage(page); c.ledger.Size() < ledgerBytes {
			return nil
		}
		return c.journal.commit(ctx, func(journalRecord) error { return nil }) // the next checkpoint names it
	})
	return dropped, err
}
