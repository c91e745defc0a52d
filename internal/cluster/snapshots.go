package cluster

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/accrete"
)

// A model keeps this many of the snapshots that were taken on the timer, and as many others.
const keptSnapshots = 10

const onTimer = "timer"

// A Snapshot is an earlier state of a model, to which it can be rolled back.
type Snapshot struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Rows   int64     `json:"rows"`
	Reason string    `json:"reason" enum:"timer,requested,replaced" doc:"Replaced: by a rollback or an upload"`
}

type snapshotRecord struct {
	Snapshot
	File    string `json:"file,omitempty"` // once it has been rewritten; until then its id names its file
	lineage        // of the model, at or before the time when it was copied
}

func (s *snapshotRecord) file() string { return cmp.Or(s.File, s.ID) }

// Snapshots returns the model's snapshots, oldest first.
func (m *Model) Snapshots(ctx context.Context) ([]Snapshot, error) {
	err := retry(ctx, func() error { return m.node.store.sync(ctx) })
	all := []Snapshot{}
	for _, record := range m.node.store.snapshots.get(m.def.ID) {
		all = append(all, record.Snapshot)
	}
	return all, err
}

// TakeSnapshot stores the model with every row acknowledged so far. It needs the
// model's home.
func (m *Model) TakeSnapshot(ctx context.Context, reason string) (Snapshot, error) {
	_, _, err := m.home()
	if err == nil {
		err = m.MergeNow(ctx)
	}
	if err != nil {
		return Snapshot{}, err
	}
	return m.snapshotServing(ctx, reason)
}

func (m *Model) snapshotServing(ctx context.Context, reason string) (Snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	m.snapshotting.Lock()
	defer m.snapshotting.Unlock()
	n := m.node
	model, from, err := m.servingLineage(ctx)
	if err == nil {
		model, err = model.Clone() // so that its rows are counted as it is stored
	}
	if err != nil {
		return Snapshot{}, err
	}
	s := Snapshot{Time: time.Now().UTC(), Rows: model.Rows(), Reason: reason}
	if s.ID, err = n.putModel(ctx, model); err != nil {
		return Snapshot{}, err
	}
	var unused string
	err = n.store.snapshots.update(ctx, m.def.ID, func(all *[]snapshotRecord) error {
		if !slices.ContainsFunc(*all, func(known snapshotRecord) bool { return known.ID == s.ID }) {
			*all, unused = withSnapshot(*all, snapshotRecord{Snapshot: s, lineage: from})
		}
		return nil
	})
	if err == nil {
		n.files.discard(ctx, unused)
	}
	return s, err
}

// servingLineage reads the lineage first, so that the model is never the older of the two.
func (m *Model) servingLineage(ctx context.Context) (*accrete.Model, lineage, error) {
	if m.IsMerged() {
		from := lineage{Forgot: m.node.store.merges.get(m.def.ID).Forgot}
		model, err := m.loadMerged(ctx)
		return model, from, err
	}
	s, _, err := m.home()
	if err != nil {
		return nil, lineage{}, err
	}
	from := s.currentProgress().lineage
	model, err := m.Serving(ctx)
	return model, from, err
}

// withSnapshot adds s, and drops the oldest of its sort if there are then too many.
func withSnapshot(all []snapshotRecord, s snapshotRecord) (_ []snapshotRecord, dropped string) {
	all = append(all, s)
	alike := 0
	for i, older := range slices.Backward(all) {
		if (older.Reason == onTimer) != (s.Reason == onTimer) {
			continue
		}
		if alike++; alike > keptSnapshots {
			return slices.Delete(all, i, i+1), older.file()
		}
	}
	return all, ""
}

func (m *Model) snapshotIfDue(ctx context.Context) error {
	latest := Snapshot{Time: m.def.Created}
	if all := m.node.store.snapshots.get(m.def.ID); len(all) > 0 {
		latest = all[len(all)-1].Snapshot
	}
	if time.Since(latest.Time) < m.node.config.SnapshotEvery || m.firstShard() == nil {
		return nil
	}
	model, err := m.Serving(ctx)
	if err == nil && model.Rows() != latest.Rows {
		_, err = m.snapshotServing(ctx, onTimer)
	}
	return err
}

// RollBack has the model continue from a snapshot. It needs the model's home.
func (m *Model) RollBack(ctx context.Context, id string) error {
	s, file, err := m.node.readSnapshot(ctx, &m.def, id)
	if err != nil {
		return err
	}
	e := m.newEntry(opRestore, "", file)
	e.Forgot = &s.Forgot
	return m.restore(ctx, e)
}

func (n *Node) readSnapshot(ctx context.Context, def *definition, id string) (snapshotRecord, []byte, error) {
	var s snapshotRecord
	var file []byte
	err := retry(ctx, func() (err error) {
		if err := n.store.sync(ctx); err != nil {
			return err
		}
		all := n.store.snapshots.get(def.ID)
		at := slices.IndexFunc(all, func(s snapshotRecord) bool { return s.ID == id })
		if at < 0 {
			return refuse(ErrNotFound, "model %q has no snapshot %.60q; list its snapshots to see their ids", def.Name, id)
		}
		s = all[at]
		file, err = n.files.get(ctx, s.file())
		return err
	})
	return s, file, err
}
