package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"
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
	live, err := n.lease.look(ctx)
	if err == nil {
		err = n.store.sync(ctx)
	}
	if err != nil {
		return err
	}
	models := n.adoptModels()
	n.dropLostShards(models)
	n.looked.Store(int64(began.Sub(n.started)))
	if n.link.embedded != nil {
		live = []string{n.id} // even if a stalled disk let its lease lapse
	} else if !slices.Contains(live, n.id) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for _, m := range models {
		owners := assign(m.def.Log, max(1, m.def.Shards), live)
		for shard := range m.def.Shards {
			err = errors.Join(err, n.reconcileShard(ctx, &m.def, shard, owners[shard], live))
		}
		m.startUpkeep(owners[0] == n.id)
	}
	return err
}

// adoptModels makes a handle for each model that lacks one.
func (n *Node) adoptModels() map[string]*Model {
	known, models := *n.models.Load(), map[string]*Model{}
	for _, def := range n.store.models.all() {
		if models[def.Name] = known[def.Name]; models[def.Name] == nil || models[def.Name].def.ID != def.ID {
			m := &Model{node: n, def: def, lastMerge: time.Now(), merging: make(chan struct{}, 1)}
			m.erasing = make(chan struct{}, 1)
			m.Watcher.Now = time.Now
			m.life, m.end = context.WithCancel(context.Background())
			models[def.Name] = m
		}
	}
	for name, m := range known {
		if models[name] != m {
			m.end()
		}
	}
	n.models.Store(&models)
	return models
}

func (n *Node) dropLostShards(models map[string]*Model) {
	for _, s := range n.localShards() {
		if m := models[s.def.Name]; m == nil || m.def.ID != s.def.ID || n.store.shards.get(s.key()).Epoch != s.epoch {
			s.serving.Store(nil)
			s.stop(errFenced)
			n.setShard(s.key(), nil)
		}
	}
}

func (n *Node) reconcileShard(ctx context.Context, def *definition, index int, assigned string, live []string) error {
	key := shardKey(def.ID, index)
	s, record := n.localShard(key), n.store.shards.get(key)
	switch {
	case s != nil && s.hasStopped():
		n.setShard(key, nil)
		return nil
	case s != nil && assigned != n.id:
		s.stop(errHandover)
	case s != nil:
	case assigned == n.id && n.mayTakeFrom(record.Owner, live):
		return n.acquire(ctx, def, index, record.Epoch)
	case record.Owner == n.id:
		return n.store.shards.update(ctx, key, func(r *shardRecord) error {
			if r.Owner == n.id {
				r.Owner = ""
			}
			return nil
		})
	}
	return nil
}

// mayTakeFrom gives other nodes a moment to renew if this one's lease is new, since
// an outage of NATS ends all leases at once.
func (n *Node) mayTakeFrom(owner string, live []string) bool {
	return owner == "" || owner == n.id ||
		!slices.Contains(live, owner) && n.lease.heldBefore(time.Now().Add(-n.lease.period()))
}

func (n *Node) acquire(ctx context.Context, def *definition, index, seen int) error {
	key := shardKey(def.ID, index)
	err := n.store.shards.update(ctx, key, func(r *shardRecord) error {
		if won := r.Owner == n.id && r.Epoch == seen+1; !won && r.Epoch != seen {
			return errFenced
		}
		r.Owner, r.Epoch = n.id, seen+1
		return nil
	})
	if errors.Is(err, errFenced) {
		return nil
	}
	if err == nil {
		n.config.Log.Info("learning a shard", "model", def.Name, "shard", index, "epoch", seen+1)
		n.setShard(key, n.startShard(def, index, seen+1))
	}
	return err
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
