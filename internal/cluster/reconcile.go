package cluster

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/refusal"
)

// reconcile reads the shared state, and then takes up, hands over and drops shards
// until this node has its share. Every node works out the same shares.
func (n *Node) reconcile(ctx context.Context) error {
	n.reconciling.Lock()
	defer n.reconciling.Unlock()
	if err := n.life.Err(); err != nil {
		return err
	}
	began := time.Now()
	live, err := n.lease.Look(ctx)
	if err == nil {
		err = n.store.Sync(ctx)
	}
	if err != nil {
		return err
	}
	models := n.adoptModels()
	n.dropLostShards(models)
	n.folders.sweep(n.isInUse)
	n.looked.Store(int64(began.Sub(n.started)))
	if !slices.Contains(live, n.id) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, jet.CallTimeout)
	defer cancel()
	if !slices.Equal(live, n.live) {
		n.live, n.membership = live, n.membership+1
	}
	n.unloadIdle(models)
	room := max(0, mostUpkeep-int(n.upkeeps.Load()))
	for _, m := range models {
		err = errors.Join(err, n.reconcileModel(ctx, m))
		if leading := m.placement.owners[0] == n.id; room > 0 && m.needsUpkeep(leading) && m.startUpkeep(leading) {
			room--
		}
	}
	return err
}

// load does for one model what reconcile would, without waiting for it.
func (n *Node) load(ctx context.Context, m *Model) {
	n.reconciling.Lock()
	defer n.reconciling.Unlock()
	if n.life.Err() == nil && m.life.Err() == nil && n.isReconciled() && len(n.live) > 0 {
		_ = jet.Call(ctx, func(ctx context.Context) error { return n.reconcileModel(ctx, m) }) // reconcile logs it
	}
}

// A placement is the node that should learn each of a model's shards.
type placement struct {
	owners     []string
	membership int // of the nodes among which they were chosen
}

func (n *Node) reconcileModel(ctx context.Context, m *Model) (err error) {
	p := &m.placement
	if p.membership != n.membership {
		*p = placement{assign(m.def.Log, max(1, m.def.Shards), n.live), n.membership}
	}
	if m.def.isFederated() || !slices.Contains(p.owners, n.id) {
		m.use.stopWatching()
	}
	for shard := range m.def.Shards {
		err = errors.Join(err, n.reconcileShard(ctx, m, shard))
	}
	return err
}

// adoptModels makes a handle for each model that lacks one.
func (n *Node) adoptModels() map[string]*Model {
	known, catalog := *n.models.Load(), n.catalog()
	if catalog == n.adopted {
		return known
	}
	n.adopted = catalog
	models := make(map[string]*Model, len(known)+1)
	for _, def := range catalog.all {
		if models[def.Name] = known[def.Name]; models[def.Name] == nil || models[def.Name].def.ID != def.ID {
			m := &Model{node: n, def: def, merging: make(chan struct{}, 1)}
			m.lastMerge.Store(new(time.Now()))
			m.erasing = make(chan struct{}, 1)
			m.Watcher.Now = time.Now
			m.life, m.end = context.WithCancel(context.Background())
			models[def.Name] = m
		}
	}
	for name, m := range known {
		if models[name] != m {
			m.end()
			m.use.stopWatching()
		}
	}
	n.models.Store(&models)
	return models
}

func (n *Node) dropLostShards(models map[string]*Model) {
	for _, s := range n.localShards() {
		if m := models[s.def.Name]; m == nil || m.def.ID != s.def.ID || n.store.shards.Get(s.key()).Epoch != s.epoch {
			s.serving.Store(nil)
			s.stop(errFenced)
			n.setShard(s.key(), nil)
		}
	}
}

func (n *Node) reconcileShard(ctx context.Context, m *Model, index int) error {
	key, isOwn := shardKey(m.def.ID, index), m.placement.owners[index] == n.id
	s, record := n.localShard(key), n.store.shards.Get(key)
	if s != nil && s.hasStopped() {
		if n.setShard(key, nil); s.leaving.Load() {
			return n.release(ctx, m, key, true)
		}
		return nil
	}
	switch {
	case s != nil && !isOwn:
		s.stop(errHandover)
	case s != nil && record.Owner != n.id && !n.link.Room.IsStarved():
		s.stop(errFenced) // it was borrowed, and can now be acquired
	case s != nil:
	case isOwn && record.Unloaded && !m.use.isWanted():
		return m.use.watch(m)
	case isOwn && n.link.Room.IsStarved():
		n.borrow(m, index, record.Epoch)
	case isOwn && n.mayTakeFrom(record.Owner, n.live):
		return n.acquire(ctx, m, index, record.Epoch)
	case record.Owner == n.id:
		return n.release(ctx, m, key, false)
	}
	return nil
}

// release gives up a shard that has stopped. One that was idle stays unloaded if it is up to date.
func (n *Node) release(ctx context.Context, m *Model, key string, idle bool) error {
	var log jetstream.StreamState
	if idle {
		var err error
		log, err = n.logOf(&m.def).state(ctx)
		idle = err == nil
	}
	return n.store.shards.Update(ctx, key, func(r *shardRecord) error {
		if r.Owner == n.id {
			r.Owner, r.Unloaded = "", idle && max(r.Position, m.def.From) >= log.LastSeq
		}
		return nil
	})
}

// mayTakeFrom gives other nodes a moment to renew if this one's lease is new, since
// an outage of NATS ends all leases at once.
func (n *Node) mayTakeFrom(owner string, live []string) bool {
	return owner == "" || owner == n.id ||
		!slices.Contains(live, owner) && n.lease.HeldBefore(time.Now().Add(-n.lease.Period()))
}

func (n *Node) acquire(ctx context.Context, m *Model, index, seen int) error {
	def := &m.def
	key := shardKey(def.ID, index)
	err := n.store.shards.Update(ctx, key, func(r *shardRecord) error {
		if won := r.Owner == n.id && r.Epoch == seen+1; !won && r.Epoch != seen {
			return errFenced
		}
		r.Owner, r.Epoch, r.Unloaded = n.id, seen+1, false
		return nil
	})
	if errors.Is(err, errFenced) || errors.Is(err, refusal.ErrFull) { // the next look then borrows it
		return nil
	}
	if err == nil {
		n.config.Log.Debug("learning a shard", "model", def.Name, "shard", index, "epoch", seen+1)
		n.setShard(key, n.startShard(m, index, seen+1))
	}
	return err
}

// borrow loads a shard that is wanted for predictions when there is no room to record an owner.
// It follows the log like any other, but can store nothing.
func (n *Node) borrow(m *Model, index, epoch int) {
	if index == 0 && m.use.isWanted() {
		n.setShard(shardKey(m.def.ID, index), n.startShard(m, index, epoch))
	}
}

func (n *Node) localShard(key string) *shard {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.shards[key]
}

func (n *Node) localShards() []*shard {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Collect(maps.Values(n.shards))
}

func (n *Node) setShard(key string, s *shard) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.shards[key] = s; s == nil {
		delete(n.shards, key)
	}
}

// assign returns the node that should learn each shard of a log's models. Nodes get
// equal numbers, give or take one, and a change of nodes moves few shards, as each
// goes to the free node that it ranks highest.
func assign(log string, shards int, nodes []string) []string {
	owners := make([]string, shards)
	var free []string
	for shard := 0; shard < shards && len(nodes) > 0; shard++ {
		if len(free) == 0 {
			free = slices.Clone(nodes)
		}
		rank := func(node string) uint64 { return cell.Mix(cell.Hash(log+node) + uint64(shard)) }
		owners[shard] = slices.MaxFunc(free, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
		free = slices.DeleteFunc(free, func(node string) bool { return node == owners[shard] })
	}
	return owners
}
