package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
)

// A heartbeat is the value of a lease.
type heartbeat struct {
	Name   string              `json:"name"`
	Shards map[string]progress `json:"shards"` // by shardKey, of those that are past their checkpoints
}

// encode leaves out shards until it fits, first those without an error. Other nodes then show
// them as of their checkpoints.
func (h heartbeat) encode(most int) ([]byte, error) {
	keys := slices.SortedFunc(maps.Keys(h.Shards), func(a, b string) int {
		return cmp.Or(cmp.Compare(h.Shards[b].Error, h.Shards[a].Error), cmp.Compare(a, b))
	})
	for {
		value, err := json.Marshal(h)
		if err != nil || len(value) <= most || len(keys) == 0 {
			return value, err
		}
		kept := len(keys) * most / len(value)
		for _, key := range keys[kept:] {
			delete(h.Shards, key)
		}
		keys = keys[:kept]
	}
}

func (n *Node) beat(ctx context.Context) error {
	beat := heartbeat{Name: n.config.Name, Shards: map[string]progress{}}
	for _, s := range n.localShards() {
		if p := s.currentProgress(); p.Error != "" || p.Position != n.store.shards.Get(s.key()).Position {
			beat.Shards[s.key()] = p
		}
	}
	value, err := beat.encode(n.link.PartSize())
	if err != nil {
		return err
	}
	return n.lease.Renew(ctx, value)
}

func (n *Node) heartbeatOf(ctx context.Context, node string) (beat heartbeat, err error) {
	value, err := n.lease.ValueOf(ctx, node)
	if err == nil {
		err = json.Unmarshal(value, &beat)
	}
	return beat, err
}
