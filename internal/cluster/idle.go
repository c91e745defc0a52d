package cluster

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// A model is in use until it has rested for a second, and another for each so many of its
	// bytes. That is far longer than it takes to store and load it, so that never dominates.
	restBytes = 4 << 20

	logsEvery = 30 * time.Second

	// Unloaded models keep this much of what their watchers have seen, so that drift is also found
	// in one that is seldom asked.
	watcherBytes = 64 << 20
)

// A use says when a model was last wanted on this node. While it is unloaded, its log is watched
// through plain subscriptions, which cost far less than a consumer.
type use struct {
	mu       sync.Mutex
	last     time.Time // zero while it is not wanted
	messages chan *nats.Msg
	watching []*nats.Subscription
}

func (u *use) touch() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.last = time.Now()
}

func (u *use) lastUsed() time.Time {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.last
}

// isWanted reports whether the model has been asked for, or its log has had a message, since it was unloaded.
func (u *use) isWanted() bool {
	if len(u.messages) > 0 {
		u.touch()
	}
	if u.lastUsed().IsZero() {
		return false
	}
	u.stopWatching()
	return true
}

func (u *use) watch(m *Model) error {
	if u.watching != nil {
		return nil
	}
	subjects := []string{logSubjects + m.def.Log, rowsSubjects + token(cmp.Or(m.def.Follows, m.def.Name))}
	u.messages = make(chan *nats.Msg, len(subjects))
	for _, subject := range subjects {
		s, err := m.node.link.Conn.ChanSubscribe(subject, u.messages)
		if err == nil {
			u.watching = append(u.watching, s)
			err = s.AutoUnsubscribe(1)
		}
		if err != nil {
			u.stopWatching()
			return err
		}
	}
	return nil
}

func (u *use) stopWatching() {
	for _, s := range u.watching {
		_ = s.Unsubscribe() // it may have ended by itself
	}
	u.watching, u.messages = nil, nil
}

// isUnloaded reports whether no node has any of the model's shards in memory.
func (m *Model) isUnloaded() bool {
	for shard := range m.def.Shards {
		if !m.node.store.shards.Get(shardKey(m.def.ID, shard)).Unloaded {
			return false
		}
	}
	return true
}

// A resident is a model that takes memory on this node.
type resident struct {
	*Model
	shards []*shard
	used   time.Time
	size   int64
}

// unloadIdle unloads the models that have long been idle, and others that are not in use while there are too many.
func (n *Node) unloadIdle(models map[string]*Model) {
	shards := map[string][]*shard{}
	for _, s := range n.localShards() {
		shards[s.def.Name] = append(shards[s.def.Name], s)
	}
	var resting []resident
	for name, m := range models {
		r := resident{Model: m, shards: shards[name], used: m.use.lastUsed(), size: m.snapshots.size()}
		if merged := m.merged.Load(); merged != nil {
			r.size += merged.size
		}
		for _, s := range r.shards {
			r.size += s.size.Load()
		}
		rest := min(n.config.IdleAfter, time.Duration(1+r.size/restBytes)*time.Second)
		if r.size > 0 && time.Since(r.used) > rest && !slices.ContainsFunc(r.shards, (*shard).isBusy) && !m.busy.Load() {
			resting = append(resting, r)
		}
	}
	slices.SortFunc(resting, func(a, b resident) int { return b.used.Compare(a.used) })
	for i, r := range resting {
		if (i >= n.config.MaxIdle || time.Since(r.used) > n.config.IdleAfter) && r.unload() {
			n.watchers.keep(r.Model, watcherBytes)
		}
	}
}

func (s *shard) isBusy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.leaving.Load() || s.serving.Load() == nil || len(s.turn)+len(s.waiters) > 0
}

// lacksRoom reports whether the storage is too full for what unloading the shard would write.
func (s *shard) lacksRoom() bool {
	n := s.node
	return n.link.Room.IsStarved() ||
		n.storageFault() != nil && s.currentProgress().Position != n.store.shards.Get(s.key()).Position
}

// unload reports false if the model has just been used after all, or must stay.
func (r *resident) unload() bool {
	if len(r.shards) > 0 && (slices.ContainsFunc(r.shards, (*shard).lacksRoom) || r.use.watch(r.Model) != nil) {
		return false // it could not be stored, or would miss its rows
	}
	r.use.mu.Lock()
	defer r.use.mu.Unlock()
	if !r.use.last.Equal(r.used) {
		return false
	}
	r.use.last = time.Time{}
	for _, s := range r.shards {
		s.leaving.Store(true)
		s.stop(errHandover)
	}
	r.merged.Store(nil)
	r.snapshots.clear()
	return true
}

// idleWatchers are those of the models that were unloaded last, oldest first.
type idleWatchers struct {
	kept  []idleWatcher
	bytes int64
}

type idleWatcher struct {
	model *Model
	bytes int64
}

// keep adds the watcher of a model that has just been unloaded, and resets the oldest to stay within a budget.
func (w *idleWatchers) keep(m *Model, budget int64) {
	if i := slices.IndexFunc(w.kept, func(k idleWatcher) bool { return k.model == m }); i >= 0 {
		w.bytes -= w.kept[i].bytes
		w.kept = slices.Delete(w.kept, i, i+1)
	}
	if bytes := m.Watcher.Release(); bytes > 0 {
		w.kept, w.bytes = append(w.kept, idleWatcher{m, bytes}), w.bytes+bytes
	}
	for ; w.bytes > budget; w.kept = w.kept[1:] {
		oldest := w.kept[0]
		if w.bytes -= oldest.bytes; oldest.model.use.lastUsed().IsZero() {
			oldest.model.Watcher.Reset()
		}
	}
}

// checkIdleLogs loads the models whose logs have had messages that nobody saw, as when a node was
// reconnecting or had yet to take them over.
func (n *Node) checkIdleLogs(ctx context.Context) error {
	var idle []*Model
	for _, m := range *n.models.Load() {
		if !m.def.isFederated() && m.use.lastUsed().IsZero() {
			idle = append(idle, m)
		}
	}
	if len(idle) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, logsEvery)
	defer cancel()
	ends, streams := map[string]uint64{}, n.link.JS.ListStreams(ctx, jetstream.WithStreamListSubject(logSubjects+"*"))
	for info := range streams.Info() {
		ends[info.Config.Name] = info.State.LastSeq
	}
	for _, m := range idle {
		for shard := range m.def.Shards {
			if max(m.def.From, n.store.shards.Get(shardKey(m.def.ID, shard)).Position) < ends[n.logOf(&m.def).name()] {
				m.use.touch()
			}
		}
	}
	return streams.Err()
}
