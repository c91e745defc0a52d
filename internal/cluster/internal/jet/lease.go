package jet

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cluster/refusal"
)

const (
	nodesBucket   = "accrete-nodes"
	nodesStream   = "KV_" + nodesBucket
	nodesSubjects = "$KV." + nodesBucket + "."
)

// A Lease is a node's claim to be alive, and so to the shards that name it. It is
// a key that NATS removes unless the node keeps writing it.
type Lease struct {
	link   *Link
	bucket jetstream.KeyValue
	node   string
	length time.Duration

	mu             sync.Mutex
	since, renewed time.Time // when it was last gained, and last written
	refused        time.Time // when there was last no room to write it
	live           []string  // the nodes with a lease, at the last look
}

// OpenLease returns one that is not yet held. The first node to start fixes the length for all.
func OpenLease(ctx context.Context, l *Link, node string, length time.Duration) (*Lease, error) {
	bucket, err := l.openBucket(ctx, nodesBucket, length)
	if err != nil {
		return nil, err
	}
	err = RetryCall(ctx, func(ctx context.Context) error {
		status, err := bucket.Status(ctx)
		if err == nil {
			length = cmp.Or(status.TTL(), length)
		}
		return err
	})
	return &Lease{link: l, bucket: bucket, node: node, length: length}, err
}

// Period returns how often to renew it.
func (l *Lease) Period() time.Duration { return l.length / 4 }

// Renew writes nothing on a lone node, which has the lock on its folder instead.
func (l *Lease) Renew(ctx context.Context, value []byte) error {
	if l.link.IsLone() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, l.Period())
	defer cancel()
	sent := time.Now()
	err := l.link.Room.Insist(ctx, len(value), func(ctx context.Context) error {
		_, err := l.bucket.Put(ctx, l.node, value)
		return err
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	if errors.Is(err, refusal.ErrFull) {
		l.refused = time.Now()
	} else if err != nil && time.Since(l.renewed) >= l.length {
		l.link.Room.stalled.Store(true) // a full NATS cluster may only fall silent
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

// IsAlone reports whether the node has to serve every model itself: it is a lone node, or NATS is
// too full for leases, so that nodes cannot find each other. Nothing can be learned then, and so
// their copies of a model agree.
func (l *Lease) IsAlone() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.link.IsLone() || time.Since(l.renewed) >= l.length && time.Since(l.refused) < l.length
}

// HeldBefore reports whether the lease has been held without a break since before t.
// A node that is alone has nobody to lose it to.
func (l *Lease) HeldBefore(t time.Time) bool {
	alone := l.IsAlone()
	l.mu.Lock()
	defer l.mu.Unlock()
	return alone || time.Since(l.renewed) < l.length && l.since.Before(t)
}

// Look returns the nodes that hold a lease now, in order.
func (l *Lease) Look(ctx context.Context) (live []string, err error) {
	err = Call(ctx, func(ctx context.Context) error {
		if l.IsAlone() {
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

// LiveNodes returns what [Lease.Look] last found.
func (l *Lease) LiveNodes() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.live
}

// ValueOf returns what a node last renewed its lease with.
func (l *Lease) ValueOf(ctx context.Context, node string) (value []byte, err error) {
	err = Call(ctx, func(ctx context.Context) error {
		entry, err := l.bucket.Get(ctx, node)
		if err == nil {
			value = entry.Value()
		}
		return err
	})
	return value, err
}

// GiveUp ends the lease early.
func (l *Lease) GiveUp(ctx context.Context) error {
	if l.IsAlone() {
		return nil
	}
	return l.link.Purge(ctx, nodesStream, jetstream.WithPurgeSubject(nodesSubjects+l.node))
}
