package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cell"
)

const (
	nodesStream   = "KV_" + nodesBucket
	nodesSubjects = "$KV." + nodesBucket + "."
)

// A lease is a node's claim to be alive, and so to the shards that name it. It is
// a key that NATS removes unless the node keeps writing it.
type lease struct {
	link   *link
	bucket jetstream.KeyValue
	node   string
	length time.Duration

	mu             sync.Mutex
	since, renewed time.Time // when it was last gained, and last written
	refused        time.Time // when there was last no room to write it
	live           []string  // the nodes with a lease, at the last look
}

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

func openLease(ctx context.Context, l *link, node string, length time.Duration) (*lease, error) {
	bucket, err := l.openBucket(ctx, nodesBucket, length)
	if err != nil {
		return nil, err
	}
	err = retryCall(ctx, func(ctx context.Context) error {
		status, err := bucket.Status(ctx)
		if err == nil {
			length = cmp.Or(status.TTL(), length)
		}
		return err
	})
	return &lease{link: l, bucket: bucket, node: node, length: length}, err
}

func (l *lease) period() time.Duration { return l.length / 4 }

// renew writes nothing on a lone node, which has the lock on its folder instead.
func (l *lease) renew(ctx context.Context, beat heartbeat) error {
	value, err := beat.encode(l.link.partSize())
	if err != nil || l.link.embedded != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, l.period())
	defer cancel()
	sent := time.Now()
	err = l.link.room.insist(ctx, len(value), func(ctx context.Context) error {
		_, err := l.bucket.Put(ctx, l.node, value)
		return err
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	if errors.Is(err, ErrFull) {
		l.refused = time.Now()
	} else if err != nil && time.Since(l.renewed) >= l.length {
		l.link.room.stalled.Store(true) // a full NATS cluster may only fall silent
	}
	if err != nil {
		return err
	}
	if time.Since(l.renewed) >= l.length {
		l.since = time.Now()
	}
	l.renewed = sent
	return nil
}

// isAlone reports whether the node has to serve every model itself: it is a lone node, or NATS is
// too full for leases, so that nodes cannot find each other. Nothing can be learned then, and so
// their copies of a model agree.
func (l *lease) isAlone() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.link.embedded != nil || time.Since(l.renewed) >= l.length && time.Since(l.refused) < l.length
}

// heldBefore reports whether the lease has been held without a break since before t.
// A node that is alone has nobody to lose it to.
func (l *lease) heldBefore(t time.Time) bool {
	alone := l.isAlone()
	l.mu.Lock()
	defer l.mu.Unlock()
	return alone || time.Since(l.renewed) < l.length && l.since.Before(t)
}

// look returns the nodes that hold a lease now, in order.
func (l *lease) look(ctx context.Context) (live []string, err error) {
	err = call(ctx, func(ctx context.Context) error {
		if l.isAlone() {
			live = []string{l.node}
			return nil
		}
		subjects, err := l.link.subjects(ctx, nodesStream, nodesSubjects+">")
		for _, subject := range slices.Sorted(maps.Keys(subjects)) {
			live = append(live, strings.TrimPrefix(subject, nodesSubjects))
		}
		return err
	})
	if err == nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.live = live
	}
	return live, err
}

func (l *lease) liveNodes() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.live
}

func (l *lease) heartbeatOf(ctx context.Context, node string) (beat heartbeat, err error) {
	err = call(ctx, func(ctx context.Context) error {
		value, err := l.bucket.Get(ctx, node)
		if err != nil {
			return err
		}
		return json.Unmarshal(value.Value(), &beat)
	})
	return beat, err
}

func (l *lease) giveUp(ctx context.Context) error {
	if l.isAlone() {
		return nil
	}
	return l.link.purge(ctx, nodesStream, jetstream.WithPurgeSubject(nodesSubjects+l.node))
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
