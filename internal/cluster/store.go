package cluster

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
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

const (
	stateStream   = "KV_" + stateBucket
	stateSubjects = "$KV." + stateBucket + "."
)

// A store is this node's copy of the records that all nodes share.
type store struct {
	link   *link
	bucket jetstream.KeyValue

	format      table[int]
	models      table[definition]       // by the token of the name
	shards      table[shardRecord]      // by shardKey
	merges      table[mergeRecord]      // by the model's id, as are the rest
	sites       table[[]siteRecord]     // in order of name
	snapshots   table[[]snapshotRecord] // oldest first
	erasures    table[erasure]
	attachments table[Attachment]
	alerts      table[json.RawMessage] // by keys of the alert package
	tables      map[string]recordSink  // by prefix

	mu       sync.RWMutex // guards the tables too
	revision uint64       // up to which the copy is complete
}

type recordSink interface {
	absorb(key string, value []byte, revision uint64) error
	size() int
	prune(exists func(subject string) bool, upTo uint64)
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
	s.alerts.open(s, "alerts")
	s.attachments.open(s, "kafka")
	return s, s.format.update(ctx, versionKey, func(version *int) error {
		*version = dataFormat
		return nil
	})
}

// sync brings the copy up to date: it then has every change made before the call.
func (s *store) sync(ctx context.Context) error {
	for {
		next, err := s.link.firstFrom(ctx, stateStream, s.synced()+1)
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
	prefix, key, _ := strings.Cut(strings.TrimPrefix(m.Subject, stateSubjects), ".")
	if t := s.tables[prefix]; t != nil { // others are a later release's
		value, err := unpack(m.Data)
		if err == nil {
			err = t.absorb(key, value, m.Sequence)
		}
		if err != nil {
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

// prune drops the records that another node has purged, which leaves no message for sync to find.
func (s *store) prune(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	known := 0
	s.mu.RLock()
	upTo := s.revision
	for _, t := range s.tables {
		known += t.size()
	}
	s.mu.RUnlock()
	stream, err := s.link.js.Stream(ctx, stateStream)
	if err != nil || stream.CachedInfo().State.NumSubjects >= uint64(known) {
		return err
	}
	exists := func(subject string) bool { // as the stream's leader says, since a replica may lag
		m, err := s.link.firstOn(ctx, stateStream, subject, 1)
		return m != nil || err != nil
	}
	for _, t := range s.tables {
		t.prune(exists, upTo)
	}
	return nil
}

// pack compresses a record that would not fit a message.
func (s *store) pack(value []byte) ([]byte, error) {
	most := s.link.largestPart()
	if len(value) <= most {
		return value, nil
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(value)
	if err = errors.Join(err, w.Close()); err == nil && packed.Len() > most {
		err = refuse(ErrTooLarge, "the model's settings, sites or snapshots would not fit one NATS message; "+
			"keep fewer, or raise max_payload to at least %d", 2*packed.Len())
	}
	return packed.Bytes(), err
}

func unpack(stored []byte) ([]byte, error) {
	if !bytes.HasPrefix(stored, []byte("\x1f\x8b")) { // gzip's mark, with which no JSON starts
		return stored, nil
	}
	r, err := gzip.NewReader(bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// A table is the records of one type. What it returns must not be changed.
type table[T any] struct {
	store   *store
	prefix  string
	records map[string]record[T]
	changes int
}

type record[T any] struct {
	value    T
	stored   []byte // empty once deleted
	revision uint64
}

func (t *table[T]) open(s *store, prefix string) {
	*t = table[T]{store: s, prefix: prefix, records: map[string]record[T]{}}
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
		t.changes++
	}
	return nil
}

func (t *table[T]) size() int { return len(t.records) }

func (t *table[T]) subject(key string) string { return stateSubjects + t.prefix + "." + key }

func (t *table[T]) prune(exists func(subject string) bool, upTo uint64) {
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
func (t *table[T]) drop(key string, upTo uint64) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	if t.records[key].revision <= upTo {
		delete(t.records, key)
		t.changes++
	}
}

func (t *table[T]) record(key string) record[T] {
	t.store.mu.RLock()
	defer t.store.mu.RUnlock()
	return t.records[key]
}

func (t *table[T]) changeCount() int {
	t.store.mu.RLock()
	defer t.store.mu.RUnlock()
	return t.changes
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
		packed, err := t.store.pack(stored)
		if err != nil {
			return err
		}
		return t.store.link.room.insist(ctx, len(packed), func(ctx context.Context) error {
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

// delete removes a record if it matches. With no room to say so, it purges the record.
func (t *table[T]) delete(ctx context.Context, key string, matches func(T) bool) error {
	return retry(ctx, func() error {
		if err := t.store.sync(ctx); err != nil {
			return err
		}
		old := t.record(key)
		if len(old.stored) == 0 || !matches(old.value) {
			return nil
		}
		link := t.store.link
		err := link.room.insist(ctx, 0, func(ctx context.Context) error {
			return t.store.bucket.Delete(ctx, t.prefix+"."+key, jetstream.LastRevision(old.revision))
		})
		if errors.Is(err, ErrFull) {
			err = link.purge(ctx, stateStream, jetstream.WithPurgeSubject(t.subject(key)),
				jetstream.WithPurgeSequence(old.revision+1))
			if err == nil {
				t.drop(key, old.revision)
			}
		}
		return errors.Join(err, t.store.sync(ctx))
	})
}
