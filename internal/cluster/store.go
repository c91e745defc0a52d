package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/nats-io/nats.go/jetstream"
)

// dataFormat is the version of all that is kept in NATS, apart from model files. A
// release must raise it before it writes anything that an earlier one would misread
// or drop. From that record on, an earlier one's copy stands still, so it writes none.
const (
	dataFormat = 2
	versionKey = "version"
)

// A store is this node's copy of the records that all nodes share.
type store struct {
	link   *link
	bucket jetstream.KeyValue

	format    table[int]
	models    table[definition]       // by the token of the name
	shards    table[shardRecord]      // by shardKey
	merges    table[mergeRecord]      // by the model's id, as are the rest
	sites     table[[]siteRecord]     // in order of name
	snapshots table[[]snapshotRecord] // oldest first
	erasures  table[erasure]
	tables    map[string]recordSink // by prefix

	mu       sync.RWMutex // guards the tables too
	revision uint64       // up to which the copy is complete
}

type recordSink interface {
	absorb(key string, value []byte, revision uint64) error
}

func openStore(ctx context.Context, l *link) (s *store, err error) {
	s = &store{link: l, tables: map[string]recordSink{}}
	if s.bucket, err = l.openBucket(ctx, stateBucket, 0); err != nil {
		return nil, err
	}
	s.format.open(s, "format")
	s.models.open(s, "model")
	s.shards.open(s, "shard")
	s.merges.open(s, "merge")
	s.sites.open(s, "sites")
	s.snapshots.open(s, "snapshots")
	s.erasures.open(s, "erasure")
	return s, s.format.update(ctx, versionKey, func(version *int) error {
		*version = dataFormat
		return nil
	})
}

// sync brings the copy up to date: it then has every change made before the call.
func (s *store) sync(ctx context.Context) error {
	for {
		next, err := s.link.firstFrom(ctx, "KV_"+stateBucket, s.synced()+1)
		if err != nil || next == nil {
			return err
		}
		if err := s.absorb(next); err != nil {
			return err
		}
	}
}

func (s *store) synced() uint64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.revision
}

func (s *store) absorb(m *storedMessage) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	prefix, key, _ := strings.Cut(strings.TrimPrefix(m.Subject, "$KV."+stateBucket+"."), ".")
	if t := s.tables[prefix]; t != nil { // others are a later release's
		if err := t.absorb(key, m.Data, m.Sequence); err != nil {
			return fmt.Errorf("record %s is damaged (%w); restore the data from a backup", m.Subject, err)
		}
	}
	if version := s.format.records[versionKey].value; version > dataFormat {
		return refuse(ErrConflict, "the data is in format %d, which a newer release wrote; upgrade accrete to open it",
			version)
	}
	s.revision = max(s.revision, m.Sequence)
	return nil
}

// A table is the records of one type. What it returns must not be changed.
type table[T any] struct {
	store   *store
	prefix  string
	records map[string]record[T]
}

type record[T any] struct {
	value    T
	stored   []byte // empty once deleted
	revision uint64
}

func (t *table[T]) open(s *store, prefix string) {
	*t = table[T]{s, prefix, map[string]record[T]{}}
	s.tables[prefix] = t
}

func (t *table[T]) absorb(key string, stored []byte, revision uint64) error {
	r := record[T]{stored: stored, revision: revision}
	if len(stored) > 0 {
		if err := json.Unmarshal(stored, &r.value); err != nil {
			return err
		}
	}
	if revision > t.records[key].revision {
		t.records[key] = r
	}
	return nil
}

func (t *table[T]) record(key string) record[T] {
	t.store.mu.RLock()
	defer t.store.mu.RUnlock()
	return t.records[key]
}

// get returns the zero value if there is no such record.
func (t *table[T]) get(key string) T { return t.record(key).value }

func (t *table[T]) all() map[string]T {
	t.store.mu.RLock()
	defer t.store.mu.RUnlock()
	values := map[string]T{}
	for key, r := range t.records {
		if len(r.stored) > 0 {
			values[key] = r.value
		}
	}
	return values
}

// update changes the latest value of a record, which is zero if there is none,
// unless change refuses. If a reply is lost, change is called again on its own result.
func (t *table[T]) update(ctx context.Context, key string, change func(*T) error) error {
	return retry(ctx, func() error {
		if err := t.store.sync(ctx); err != nil {
			return err
		}
		var value T
		old := t.record(key)
		if len(old.stored) > 0 {
			if err := json.Unmarshal(old.stored, &value); err != nil {
				return err
			}
		}
		if err := change(&value); err != nil {
			return err
		}
		stored, err := json.Marshal(value)
		if err != nil || string(stored) == string(old.stored) {
			return err
		}
		return call(ctx, func(ctx context.Context) error {
			revision, err := t.store.bucket.Update(ctx, t.prefix+"."+key, stored, old.revision)
			if err != nil {
				return err
			}
			t.store.mu.Lock()
			defer t.store.mu.Unlock()
			return t.absorb(key, stored, revision)
		})
	})
}

// delete removes a record if it matches.
func (t *table[T]) delete(ctx context.Context, key string, matches func(T) bool) error {
	return retry(ctx, func() error {
		if err := t.store.sync(ctx); err != nil {
			return err
		}
		old := t.record(key)
		if len(old.stored) == 0 || !matches(old.value) {
			return nil
		}
		err := call(ctx, func(ctx context.Context) error {
			return t.store.bucket.Delete(ctx, t.prefix+"."+key, jetstream.LastRevision(old.revision))
		})
		return errors.Join(err, t.store.sync(ctx))
	})
}
