package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc64"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/internal/stored"
	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/internal/forget"
	"example.com/accrete/internal/frontend"
)

// Forgetting takes three steps. A trial on the checkpoints finds any reason to refuse. Then one
// entry in the log has every shard forget, and so it happens whole or not at all, whoever dies.
// Last, [Model.erase] removes the bytes that NATS still has; upkeep resumes that if it is cut short.

// A Forgetting is what came of a request to forget, or what would.
type Forgetting struct {
	Removal
	Others    map[string]Removal `json:"others,omitempty" doc:"By name, the leader and followers that share its rows"`
	Duplicate bool               `json:"duplicate" doc:"The key was seen before, and only removed is told again"`
	Erased    bool               `json:"erased" doc:"The old bytes are deleted; if not, the server goes on with that"`
}

// A Removal is what forgetting takes from one model.
type Removal struct {
	accrete.Forgotten
	Waiting   int64    `json:"waiting" doc:"Remembered predictions that were dropped"`
	Rewritten []string `json:"snapshots_rewritten,omitempty" doc:"Snapshots that forgot the rows too"`
	Deleted   []string `json:"snapshots_deleted,omitempty" doc:"Snapshots that could not, and were deleted"`
}

// add takes that of another shard. They all have the same predictions waiting.
func (r *Removal) add(shard Removal) {
	r.Removed, r.Kept, r.Unstored = r.Removed+shard.Removed, r.Kept+shard.Kept, r.Unstored+shard.Unstored
	r.Copies += shard.Copies
	r.AtLeast, r.Rebuilt, r.Waiting = r.AtLeast || shard.AtLeast, r.Rebuilt || shard.Rebuilt, max(r.Waiting, shard.Waiting)
	r.Rewritten, r.Deleted = append(r.Rewritten, shard.Rewritten...), append(r.Deleted, shard.Deleted...)
}

func (r *Removal) isEmpty() bool { return r.Removed+r.Waiting == 0 && !r.AtLeast && r.Rewritten == nil }

// forgetting puts together the removals, which are by the names of their models.
func (m *Model) forgetting(removals map[string]Removal, q *stored.Selection) Forgetting {
	for name, r := range removals {
		if q.Rows != nil && !r.AtLeast {
			r.Unmatched = max(0, int64(q.Rows.Len())-r.Removed)
		}
		removals[name] = r
	}
	own := removals[m.def.Name]
	delete(removals, m.def.Name)
	return Forgetting{Removal: own, Others: removals}
}

// Forget removes from every model of the log the rows of the request or, if it has no data, those
// that opts describes. Then it erases what NATS had stored of them. It needs the model's home.
func (m *Model) Forget(ctx context.Context, opts accrete.ForgetOptions, rows *Rows) (done Forgetting, err error) {
	if m.def.isFederated() {
		return done, refusal.Conflict("model %q is merged from its sites, whose files cannot tell which rows went "+
			"into them; forget at the site that learned the rows, and push its model again", m.def.Name)
	}
	q, err := m.selection(ctx, opts, rows)
	if err != nil {
		return done, err
	}
	leader, err := m.node.Model(ctx, cmp.Or(m.def.Follows, m.def.Name))
	if err != nil {
		return done, err
	}
	e := m.newEntry(opForget, cmp.Or(rows.Key, jet.NewID()), nil) // with a key, NATS may be sent it twice
	if e.data, err = q.Encode(); err != nil {
		return done, err
	}
	e.Request, e.Digest = jet.NewID(), new(blurred(crc64.Checksum(e.data, digestTable)))
	select {
	case leader.erasing <- struct{}{}:
		defer func() { <-leader.erasing }()
	case <-ctx.Done():
		return done, errors.New("the model is still forgetting other rows; try again")
	}
	err = m.whileExists(ctx, func(ctx context.Context) (err error) {
		if done, err = m.tryForgetting(ctx, q, e); err != nil || opts.DryRun {
			return err
		}
		if !done.Duplicate {
			done, err = m.submitForgetting(ctx, q, e)
		}
		if err == nil {
			done.Erased, err = leader.eraseNow(ctx)
		}
		return err
	})
	return done, err
}

func (m *Model) selection(ctx context.Context, opts accrete.ForgetOptions, rows *Rows) (*stored.Selection, error) {
	_, model, err := m.home(ctx)
	if err != nil {
		return nil, err
	}
	q := &stored.Selection{ForgetOptions: opts}
	switch described := q.ByNumber() || q.ByCells(); {
	case !described && len(rows.Data) == 0:
		return nil, refusal.Unfit("no rows are named; send the rows themselves, or `rows`, `since`, `until` or `where`")
	case described && len(rows.Data) > 0:
		return nil, refusal.Unfit("both rows and conditions are given; forget by one, and then by the other")
	case described:
		return q, nil
	}
	if q.Rows, err = rows.Parse(model); err != nil {
		return nil, err
	}
	if q.Rows.Len() == 0 || len(q.Rows.Entries) == 0 && !frontend.SharesColumn(model, q.Rows) {
		return nil, refusal.Unfit("the body has no rows with the model's columns; send rows as they were learned")
	}
	return q, nil
}

// tryForgetting works on the checkpoints, so that a request which goes no further is never stored.
func (m *Model) tryForgetting(ctx context.Context, q *stored.Selection, e *entry) (Forgetting, error) {
	n := m.node
	if err := n.flush(ctx, &m.def, nil); err != nil {
		return Forgetting{}, err
	}
	if q.ByNumber() && m.IsMerged() {
		return Forgetting{}, refusal.Unfit("each shard numbers its rows differently; " +
			"send the rows themselves, or name them by `since`, `until` or `where`")
	}
	t := trial{node: n, asked: &m.def, selection: q, entry: e, removals: map[string]Removal{}}
	others := slices.DeleteFunc(n.readersOf(m.def.Log), func(def definition) bool { return def.ID == m.def.ID })
	for _, def := range append([]definition{m.def}, others...) {
		if err := t.add(ctx, &def); err != nil {
			return Forgetting{}, err
		}
	}
	if t.duplicate {
		return Forgetting{Removal: t.removals[m.def.Name], Duplicate: true}, nil
	}
	return m.forgetting(t.removals, q), t.verdict()
}

// A trial gathers what would come of an entry that forgets.
type trial struct {
	node      *Node
	asked     *definition // which is tried first
	selection *stored.Selection
	entry     *entry

	removals  map[string]Removal
	duplicate bool
	found     bool  // some of the rows
	applied   bool  // some shard could apply the conditions
	unknown   error // why another could not, though it surely has no such rows
}

func (t *trial) add(ctx context.Context, def *definition) error {
	var all Removal
	for shard := range def.Shards {
		if t.node.store.shards.Get(shardKey(def.ID, shard)).File == "" { // of a follower that has just been created
			continue
		}
		s, err := t.node.readCheckpoint(ctx, shardKey(def.ID, shard))
		if err != nil {
			return err
		}
		if earlier, ok := s.keys.get(t.entry.Key); ok && !earlier.isFor(*t.entry.Digest) {
			return errReusedKey
		} else if ok || t.duplicate {
			all.Removed, t.duplicate = all.Removed+earlier.learned, true
			continue
		}
		if err := t.traceNumbers(def, s); err != nil {
			return err
		}
		var one Removal
		one.Forgotten, err = t.selection.For(def.ID).Apply(s.model, def.Shards > 1, true)
		if stored.HasNone(s.model, err) {
			t.unknown, err = err, nil
		} else if t.applied = true; err != nil {
			return t.refuse(def, err)
		}
		if shard == 0 && (t.selection.DryRun || t.selection.ByNumber() || one.isEmpty()) {
			err = t.addCopies(ctx, def, s, &one)
		}
		if all.add(one); err != nil {
			return err
		}
	}
	t.removals[def.Name], t.found = all, t.found || !all.isEmpty()
	return nil
}

// addCopies looks in the snapshots and the ledger, which takes long if that is large. It is
// spared when the request will go ahead whatever is there.
func (t *trial) addCopies(ctx context.Context, def *definition, s *state, r *Removal) error {
	q := t.selection.For(def.ID)
	err := t.node.forgetInSnapshots(ctx, def, q, s.lineage, 0, r)
	if err == nil {
		err = t.sparePinned(def, r.Deleted)
	}
	if err != nil || !q.DryRun && q.Rows == nil && t.applied {
		return err
	}
	m, err := t.node.Model(ctx, def.Name)
	if err != nil {
		return err
	}
	return m.inspect(ctx, func(c *checkpointer) error {
		if err := c.journal.open(ctx); err != nil {
			return err
		}
		sieve := q.Sieve(s.model, &c.ledger.State)
		return c.ledger.Pages(func(page *ledger.Page) error {
			named, err := sieve.Named(page.Cases)
			r.Waiting += int64(len(named))
			return cmp.Or(err, ctx.Err())
		})
	})
}

func (t *trial) verdict() error {
	switch {
	case t.found:
		return nil
	case t.selection.Rows != nil:
		return refusal.Unfit("%v", forget.ErrUnknownRows)
	case !t.applied:
		return refusal.Unfit("%v", t.unknown)
	}
	return nil
}

func (n *Node) readCheckpoint(ctx context.Context, key string) (*state, error) {
	var checkpoint []byte
	err := jet.Retry(ctx, func() (err error) {
		if err = n.store.Sync(ctx); err == nil {
			checkpoint, err = n.files.Get(ctx, n.store.shards.Get(key).File)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return decodeState(checkpoint, n.config.Kinds)
}

// submitForgetting appends the entry, and returns once every shard has stored what came of it.
func (m *Model) submitForgetting(ctx context.Context, q *stored.Selection, e *entry) (Forgetting, error) {
	n := m.node
	var err error
	if e.data, err = q.Encode(); err != nil { // now with what the trial found
		return Forgetting{}, err
	}
	if err := cmp.Or(n.storageFault(), n.logOf(&m.def).append(ctx, e)); err != nil {
		return Forgetting{}, err
	}
	readers := slices.DeleteFunc(n.readersOf(m.def.Log), func(def definition) bool { return def.From >= e.last })
	if n.awaitCheckpoints(ctx, m.def.Log, e.last) != nil {
		return Forgetting{}, errors.New("the request is stored, and the models are still forgetting; " + sendAgain)
	}
	removals := map[string]Removal{}
	for _, def := range readers {
		var all Removal
		for shard := range def.Shards {
			report := n.store.shards.Get(shardKey(def.ID, shard)).Forgetting
			if report.Request != e.Request {
				return Forgetting{}, fmt.Errorf("model %q changed while the request was checked, and did not forget; "+
					"send it again with a new key", def.Name)
			}
			all.add(report.Removal)
		}
		removals[def.Name] = all
	}
	return m.forgetting(removals, q), nil
}
