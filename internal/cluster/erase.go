package cluster

import (
	"context"
	"errors"
	"fmt"

	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/refusal"
)

// An erasure says how far NATS has got in deleting what a log's models have forgotten.
type erasure struct {
	Forgot  uint64 `json:"forgot"`  // as in the lineage; only the object store may have anything older
	Padding uint64 `json:"padding"` // where that ends in the object store, or 0 once nothing is left before
	Dead    int64  `json:"dead"`    // how many dead letters the models had had
}

// needsErasing is for a model that follows none.
func (m *Model) needsErasing() bool {
	done := m.node.store.erasures.Get(m.def.ID)
	return done.Forgot < m.node.store.shards.Get(shardKey(m.def.ID, 0)).Forgot || done.Padding > 0
}

// eraseIfDue finishes the work of a request that was cut short.
func (m *Model) eraseIfDue(ctx context.Context) error {
	if m.def.Follows != "" || !m.needsErasing() {
		return nil
	}
	select {
	case m.erasing <- struct{}{}:
		defer func() { <-m.erasing }()
		return m.erase(ctx)
	default:
		return nil
	}
}

// eraseNow waits for files that are being stored, but not for the sweep of one that a dead node left.
func (m *Model) eraseNow(ctx context.Context) (erased bool, err error) {
	const attempts = 10
	unswept := 0
	err = jet.Retry(ctx, func() error {
		err := m.erase(ctx)
		if erased = err == nil; errors.Is(err, jet.ErrUnswept) {
			if unswept++; unswept == attempts {
				return nil
			}
		}
		return err
	})
	if err != nil {
		return false, fmt.Errorf("the rows are forgotten, but NATS has yet to delete their bytes (%v); "+
			"the server goes on with that, and to wait for it, %s", err, sendAgain)
	}
	return erased, nil
}

// erase deletes all that NATS holds from before the log's models last forgot. It can be repeated
// from any point. The caller holds m.erasing.
func (m *Model) erase(ctx context.Context) error {
	n := m.node
	if err := n.store.Sync(ctx); err != nil || !m.needsErasing() {
		return err
	}
	done, forgot := n.store.erasures.Get(m.def.ID), n.store.shards.Get(shardKey(m.def.ID, 0)).Forgot
	record := func() error {
		return n.store.erasures.Update(ctx, m.def.ID, func(r *erasure) error {
			if r.Forgot <= done.Forgot {
				*r = done
			}
			return nil
		})
	}
	if done.Forgot < forgot {
		dead, err := m.eraseAllButFiles(ctx, done.Dead)
		if err != nil {
			return err
		}
		done = erasure{Forgot: forgot, Dead: dead}
		if done.Padding, err = n.files.Pad(ctx); err != nil {
			return err
		}
		if err := record(); err != nil {
			return err
		}
	}
	if err := n.files.Erase(ctx, n.namedFiles(), done.Padding); err != nil {
		return err
	}
	done.Padding = 0
	return record()
}

// eraseAllButFiles also sees that no record names an old file. It takes and returns the count of dead letters.
func (m *Model) eraseAllButFiles(ctx context.Context, deadBefore int64) (dead int64, err error) {
	n := m.node
	if err := n.flush(ctx, &m.def, jet.Padding()); err != nil {
		return 0, err
	}
	if err := n.trim(ctx, m.def.Log); err != nil {
		return 0, err
	}
	for _, def := range n.readersOf(m.def.Log) {
		reader, err := n.Model(ctx, def.Name)
		if err == nil {
			err = errors.Join(reader.dropOldCopies(ctx), n.dropOldJournals(ctx, def.ID))
		}
		if err != nil {
			return 0, err
		}
		dead += n.store.shards.Get(shardKey(def.ID, 0)).Counts.Dead
	}
	return dead, n.eraseDeadLetters(ctx, dead != deadBefore)
}

// dropOldCopies replaces the merge, and deletes any snapshot that was taken while the model forgot.
func (m *Model) dropOldCopies(ctx context.Context) error {
	if m.IsMerged() {
		if err := m.merge(ctx); err != nil && !refusal.Is(err) { // one that fails drops the old merge all the same
			return err
		}
		m.node.tellAll(ctx, m.def.Name)
	}
	m.snapshotting.Lock()
	defer m.snapshotting.Unlock()
	forgot := m.node.store.shards.Get(shardKey(m.def.ID, 0)).Forgot
	for _, s := range m.node.store.snapshots.Get(m.def.ID) {
		if s.Forgot < forgot {
			if err := m.node.replaceSnapshot(ctx, &m.def, s); err != nil {
				return err
			}
		}
	}
	return nil
}
