package cluster

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/refusal"
)

// A model keeps so many of the snapshots that were taken on the timer, and as many others,
// besides those that are pinned.
const keptSnapshots, mostPinned = 10, 100

const onTimer = "timer"

// A Snapshot is an earlier state of a model, which can answer, and to which it can be rolled back.
type Snapshot struct {
	ID      string    `json:"id"`
	Name    string    `json:"name,omitempty"`
	Time    time.Time `json:"time"`
	Rows    int64     `json:"rows"`
	Reason  string    `json:"reason" enum:"timer,requested,replaced" doc:"Replaced: by a rollback, upload or promotion"`
	Version string    `json:"version" doc:"As its predictions give it"`
	Pinned  bool      `json:"pinned" doc:"It is kept however many come after it"`
	Serving bool      `json:"serving,omitempty" doc:"It answers in the model's place"`
}

// A SnapshotChange sets what is not nil.
type SnapshotChange struct {
	Name   *string `json:"name,omitempty" doc:"By which it can be called instead of its id; empty for none"`
	Pinned *bool   `json:"pinned,omitempty" doc:"By default, giving a name pins it"`
}

type snapshotRecord struct {
	Snapshot
	File    string `json:"file,omitempty"` // once it has been rewritten; until then its id names its file
	lineage        // of the model, at or before the time when it was copied
	origin
}

func (s *snapshotRecord) file() string { return cmp.Or(s.File, s.ID) }

func (s *snapshotRecord) listed(def *definition) Snapshot {
	listed := s.Snapshot
	listed.Version = cmp.Or(s.Version, Served{generation: def.storedGeneration(s.file())}.version(s.Rows))
	return listed
}

// Snapshots returns the model's snapshots, oldest first.
func (m *Model) Snapshots(ctx context.Context) ([]Snapshot, error) {
	err := jet.Retry(ctx, func() error { return m.node.store.Sync(ctx) })
	all := []Snapshot{}
	for _, record := range m.node.store.snapshots.Get(m.def.ID) {
		all = append(all, record.listed(&m.def))
	}
	return all, err
}

// TakeSnapshot stores the model with every row acknowledged so far. It needs the model's home.
func (m *Model) TakeSnapshot(ctx context.Context, with SnapshotChange) (Snapshot, error) {
	s := Snapshot{Reason: "requested"}
	with.apply(&s)
	if err := checkAmong(m.node.store.snapshots.Get(m.def.ID), &s); err != nil {
		return Snapshot{}, err
	}
	return m.takeSnapshot(ctx, s)
}

func (m *Model) takeSnapshot(ctx context.Context, s Snapshot) (Snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, jet.TransferTimeout)
	defer cancel()
	m.snapshotting.Lock()
	defer m.snapshotting.Unlock()
	n := m.node
	if err := n.link.Room.Admit(ctx, 0); err != nil {
		return Snapshot{}, err
	}
	now, err := m.copyNow(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	s.Time, s.Rows, s.Version = time.Now().UTC(), now.Rows(), now.version(now.Rows())
	if s.ID, err = n.putModel(ctx, now.Model); err != nil {
		return Snapshot{}, err
	}
	var unused []string
	err = n.store.snapshots.Update(ctx, m.def.ID, func(all *[]snapshotRecord) error {
		if slices.ContainsFunc(*all, func(known snapshotRecord) bool { return known.ID == s.ID }) {
			return nil
		}
		err := checkAmong(*all, &s)
		*all, unused = withoutOldest(append(*all, snapshotRecord{Snapshot: s, lineage: now.lineage, origin: now.origin}))
		return err
	})
	for i := 0; err == nil && i < len(unused); i++ {
		n.files.Discard(ctx, unused[i])
	}
	return s, err
}

// withoutOldest drops the snapshots past those that are kept, and returns their files.
func withoutOldest(all []snapshotRecord) (_ []snapshotRecord, dropped []string) {
	later := map[bool]int{} // by whether they are the timer's
	for i, s := range slices.Backward(all) {
		if s.Pinned || s.Serving {
			continue
		}
		if later[s.Reason == onTimer]++; later[s.Reason == onTimer] > keptSnapshots {
			all, dropped = slices.Delete(all, i, i+1), append(dropped, s.file())
		}
	}
	return all, dropped
}

func (c *SnapshotChange) apply(s *Snapshot) {
	if c.Name != nil {
		s.Name, s.Pinned = *c.Name, s.Pinned || *c.Name != ""
	}
	if c.Pinned != nil {
		s.Pinned = *c.Pinned
	}
}

// checkAmong refuses a snapshot that could not be one of a model's.
func checkAmong(all []snapshotRecord, s *Snapshot) error {
	pinned := 0
	for _, other := range all {
		switch {
		case other.ID == s.ID:
		case s.Name != "" && (other.Name == s.Name || other.ID == s.Name):
			return refusal.Conflict("snapshot %s is called %q; choose another name, or rename that one", other.ID, s.Name)
		case other.Pinned:
			pinned++
		}
	}
	if s.Pinned && pinned >= mostPinned {
		return refusal.Conflict("%d snapshots are pinned, which is the limit; unpin or delete one", mostPinned)
	}
	if s.Name == "" {
		return nil
	}
	return checkName("snapshot", s.Name)
}

// ChangeSnapshot names or pins one.
func (m *Model) ChangeSnapshot(ctx context.Context, snapshot string, change SnapshotChange) (Snapshot, error) {
	s, err := m.node.findSnapshot(ctx, &m.def, snapshot)
	if err != nil {
		return Snapshot{}, err
	}
	err = m.node.store.snapshots.Update(ctx, m.def.ID, func(all *[]snapshotRecord) error {
		at, err := indexSnapshot(*all, &m.def, s.ID)
		if err != nil {
			return err
		}
		change.apply(&(*all)[at].Snapshot)
		s = (*all)[at]
		return checkAmong(*all, &s.Snapshot)
	})
	return s.listed(&m.def), err
}

// DeleteSnapshot removes one, unless it is being served.
func (m *Model) DeleteSnapshot(ctx context.Context, snapshot string) error {
	s, err := m.node.findSnapshot(ctx, &m.def, snapshot)
	if err != nil {
		return err
	}
	if s.Serving {
		return refusal.Conflict("snapshot %s answers for model %q; serve another or the latest first", s.ID, m.def.Name)
	}
	return m.node.replaceSnapshot(ctx, &m.def, s)
}

// SnapshotFile returns a snapshot as a model's file.
func (m *Model) SnapshotFile(ctx context.Context, snapshot string) ([]byte, error) {
	_, file, err := m.node.readSnapshot(ctx, &m.def, snapshot)
	return file, err
}

func (m *Model) isSnapshotDue() bool {
	latest := Snapshot{Time: m.def.Created}
	if all := m.node.store.snapshots.Get(m.def.ID); len(all) > 0 {
		latest = all[len(all)-1].Snapshot
	}
	if m.def.isFederated() || time.Since(latest.Time) < m.node.config.SnapshotEvery || m.node.storageFault() != nil {
		return false
	}
	if m.IsMerged() {
		return m.node.store.merges.Get(m.def.ID).Rows != latest.Rows
	}
	return m.firstProgress().Rows != latest.Rows
}

// indexSnapshot finds one by its id, name or version.
func indexSnapshot(all []snapshotRecord, def *definition, called string) (int, error) {
	for _, isIt := range []func(snapshotRecord) bool{
		func(s snapshotRecord) bool { return s.ID == called || s.Name == called && called != "" },
		func(s snapshotRecord) bool { return s.listed(def).Version == called },
	} {
		if at := slices.IndexFunc(all, isIt); at >= 0 {
			return at, nil
		}
	}
	return -1, refusal.NotFound("model %q has no snapshot %.150q; list its snapshots to see their ids and names",
		def.Name, called)
}

func (n *Node) findSnapshot(ctx context.Context, def *definition, called string) (s snapshotRecord, err error) {
	if err := jet.Retry(ctx, func() error { return n.store.Sync(ctx) }); err != nil {
		return s, err
	}
	all := n.store.snapshots.Get(def.ID)
	at, err := indexSnapshot(all, def, called)
	if err != nil {
		return s, err
	}
	return all[at], nil
}

func (n *Node) readSnapshot(
	ctx context.Context, def *definition, called string,
) (s snapshotRecord, file []byte, err error) {
	err = jet.Retry(ctx, func() (err error) {
		if s, err = n.findSnapshot(ctx, def, called); err == nil {
			file, err = n.files.Get(ctx, s.file())
		}
		return err
	})
	return s, file, err
}
