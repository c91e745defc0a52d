package cluster

import (
	"context"
	"errors"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/internal/stored"
	"example.com/accrete/internal/cluster/refusal"
)

// forgetInSnapshots has each snapshot forget, or deletes it, and adds which to r. The lineage is the
// model's before the entry at that position. If that is 0, nothing is changed.
func (n *Node) forgetInSnapshots(
	ctx context.Context, def *definition, q *stored.Selection, before lineage, position uint64, r *Removal,
) error {
	if err := jet.Retry(ctx, func() error { return n.store.Sync(ctx) }); err != nil {
		return err
	}
	for _, listed := range n.store.snapshots.Get(def.ID) {
		s, file, err := n.readSnapshot(ctx, def, listed.ID)
		if errors.Is(err, refusal.ErrNotFound) || err == nil && s.Forgot > before.Forgot { // the entry is being replayed
			continue
		} else if err != nil {
			return err
		}
		next := s
		next.Forgot = position
		with := []snapshotRecord{next}
		switch model, ok := n.forgetInSnapshot(s, file, q, before, position == 0); {
		case !ok:
			r.Deleted, with = append(r.Deleted, s.ID), nil
		case model != nil:
			if r.Rewritten = append(r.Rewritten, s.ID); position > 0 {
				with[0].File, err = n.putModel(ctx, model)
				with[0].Version = "" // it is another state now
			}
		}
		if err == nil && position > 0 {
			err = n.replaceSnapshot(ctx, def, s, with...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// forgetInSnapshot returns nil if the snapshot has none of the rows, and false if it cannot tell
// or cannot forget. Its rows have the model's numbers only if nothing has replaced the model since.
func (n *Node) forgetInSnapshot(
	s snapshotRecord, file []byte, q *stored.Selection, now lineage, dryRun bool,
) (_ *accrete.Model, ok bool) {
	model, err := decodeModel(file, n.config.Kinds)
	if err != nil || s.Forgot != now.Forgot || slices.Contains(q.Lost, s.ID) {
		return nil, false
	}
	if q.ByNumber() && s.Restored != now.Restored {
		q = q.ByTrace()
	}
	own := *q
	if own.To = min(q.To, model.Rows()); q.ByNumber() && max(1, q.From) > model.Rows() {
		return nil, true
	}
	done, err := own.Apply(model, false, dryRun)
	if err != nil || !done.Rebuilt {
		return nil, err == nil || stored.HasNone(model, err)
	}
	return model, true
}

// replaceSnapshot puts at most one in the place of old, if that is still there.
func (n *Node) replaceSnapshot(ctx context.Context, def *definition, old snapshotRecord, with ...snapshotRecord) error {
	err := n.store.snapshots.Update(ctx, def.ID, func(all *[]snapshotRecord) error {
		at := slices.IndexFunc(*all, func(s snapshotRecord) bool { return s.ID == old.ID && s.Forgot == old.Forgot })
		if at >= 0 {
			*all = slices.Replace(*all, at, at+1, with...)
		}
		return nil
	})
	for _, s := range append(with, old) {
		if err == nil && !slices.Contains(n.namedFiles(), s.file()) {
			n.files.Discard(ctx, s.file())
		}
	}
	return err
}
