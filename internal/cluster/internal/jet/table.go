package jet

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cluster/refusal"
)

// A Table is the records of one type. What it returns must not be changed.
type Table[T any] struct {
	store   *Records
	prefix  string
	records map[string]record[T]
	changes int
}

type record[T any] struct {
	value    T
	stored   []byte // empty once deleted
	revision uint64
}

// Open makes t the records whose keys have a prefix.
func (t *Table[T]) Open(s *Records, prefix string) {
	*t = Table[T]{store: s, prefix: prefix, records: map[string]record[T]{}}
	s.tables[prefix] = t
}

func (t *Table[T]) absorb(key string, stored []byte, revision uint64) error {
	r := record[T]{stored: stored, revision: revision}
	if len(stored) > 0 {
		if err := json.Unmarshal(stored, &r.value); err != nil {
			return err
		}
	}
	if revision > t.records[key].revision {
		t.records[key] = r
		t.changes++
	}
	return nil
}

func (t *Table[T]) size() int { return len(t.records) }

func (t *Table[T]) subject(key string) string { return stateSubjects + t.prefix + "." + key }

func (t *Table[T]) prune(exists func(subject string) bool, upTo uint64) {
	t.store.mu.RLock()
	keys := slices.Collect(maps.Keys(t.records))
	t.store.mu.RUnlock()
	for _, key := range keys {
		if !exists(t.subject(key)) {
			t.drop(key, upTo)
		}
	}
}

// drop forgets a record, unless it has been written since a revision.
func (t *Table[T]) drop(key string, upTo uint64) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	if t.records[key].revision <= upTo {
		delete(t.records, key)
		t.changes++
	}
}

func (t *Table[T]) record(key string) record[T] {
	t.store.mu.RLock()
	defer t.store.mu.RUnlock()
	return t.records[key]
}

// ChangeCount rises whenever the copy changes.
func (t *Table[T]) ChangeCount() int {
	t.store.mu.RLock()
	defer t.store.mu.RUnlock()
	return t.changes
}

// Get returns the zero value if there is no such record.
func (t *Table[T]) Get(key string) T { return t.record(key).value }

// All returns the records by key.
func (t *Table[T]) All() map[string]T {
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

// Update changes the latest value of a record, which is zero if there is none,
// unless change refuses. If a reply is lost, change is called again on its own result.
func (t *Table[T]) Update(ctx context.Context, key string, change func(*T) error) error {
	return Retry(ctx, func() error {
		if err := t.store.Sync(ctx); err != nil {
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
		packed, err := t.store.pack(stored)
		if err != nil {
			return err
		}
		return t.store.link.Room.Insist(ctx, len(packed), func(ctx context.Context) error {
			revision, err := t.store.bucket.Update(ctx, t.prefix+"."+key, packed, old.revision)
			if err != nil {
				return err
			}
			t.store.mu.Lock()
			defer t.store.mu.Unlock()
			return t.absorb(key, stored, revision)
		})
	})
}

// Delete removes a record if it matches. With no room to say so, it purges the record.
func (t *Table[T]) Delete(ctx context.Context, key string, matches func(T) bool) error {
	return Retry(ctx, func() error {
		if err := t.store.Sync(ctx); err != nil {
			return err
		}
		old := t.record(key)
		if len(old.stored) == 0 || !matches(old.value) {
			return nil
		}
		link := t.store.link
		err := link.Room.Insist(ctx, 0, func(ctx context.Context) error {
			return t.store.bucket.Delete(ctx, t.prefix+"."+key, jetstream.LastRevision(old.revision))
		})
		if errors.Is(err, refusal.ErrFull) {
			err = link.Purge(ctx, stateStream, jetstream.WithPurgeSubject(t.subject(key)),
				jetstream.WithPurgeSequence(old.revision+1))
			if err == nil {
				t.drop(key, old.revision)
			}
		}
		return errors.Join(err, t.store.Sync(ctx))
	})
}
