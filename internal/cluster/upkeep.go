package cluster

import (
	"context"
	"errors"
	"time"

	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/ledger"
)

// mostUpkeep is for how many models a node does background work at once. That loads them, and
// thousands may be due together.
const mostUpkeep = 16

// needsUpkeep goes by the records, and loads nothing.
func (m *Model) needsUpkeep(leading bool) bool {
	return m.isBehindMerge() || leading && (m.isMergeDue() || m.hasOutgrownMerge() || m.isTickDue() ||
		m.isSnapshotDue() || m.def.Follows == "" && m.needsErasing())
}

func (m *Model) isMergeDue() bool {
	return m.IsMerged() && time.Since(*m.lastMerge.Load()) >= m.parts().lag() && m.needsMerge()
}

// firstProgress returns that of the first shard, or of its checkpoint if this node has not loaded it.
func (m *Model) firstProgress() progress {
	key := shardKey(m.def.ID, 0)
	if s := m.node.localShard(key); s != nil {
		return s.currentProgress()
	}
	return m.node.store.shards.Get(key).progress
}

// isTickDue reports whether the shards have work that waits only for an entry to tell them the time.
func (m *Model) isTickDue() bool {
	due := m.firstProgress().Due
	return due != 0 && due < ledger.TimeOf(time.Now())
}

// startUpkeep does in the background whatever is due, and reports false if that is under way.
// The node that leads the model also merges it, takes its snapshots and erases what it forgot.
func (m *Model) startUpkeep(leading bool) bool {
	if !m.busy.CompareAndSwap(false, true) {
		return false
	}
	n := m.node
	n.upkeeps.Add(1)
	go func() {
		defer m.busy.Store(false)
		err := m.upkeep(n.life, leading)
		if n.upkeeps.Add(-1); err != nil && n.life.Err() == nil && m.checkExists() == nil {
			n.config.Log.Warn("cannot keep the model up to date", "model", m.def.Name, "error", err)
			jet.Sleep(n.life, 10*jet.Tick)
		}
	}()
	return true
}

func (m *Model) upkeep(ctx context.Context, leading bool) (err error) {
	ctx, cancel := context.WithTimeout(ctx, jet.TransferTimeout)
	defer cancel()
	if leading && m.isMergeDue() {
		err = m.merge(ctx)
		m.lastMerge.Store(new(time.Now()))
	} else if leading && m.hasOutgrownMerge() {
		err = m.MergeNow(ctx)
	}
	if m.isBehindMerge() {
		_, loadErr := m.loadMerged(ctx)
		err = errors.Join(err, loadErr)
	}
	if !leading {
		return err
	}
	if m.isTickDue() {
		_, tickErr := m.submit(ctx, m.newEntry(opSkip, "", nil))
		err = errors.Join(err, tickErr)
	}
	if err == nil && m.isSnapshotDue() {
		_, err = m.takeSnapshot(ctx, Snapshot{Reason: onTimer})
	}
	return errors.Join(err, m.eraseIfDue(ctx))
}
