package jet

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cluster/refusal"
)

const (
	stateBucket   = "accrete-state"
	stateStream   = "KV_" + stateBucket
	stateSubjects = "$KV." + stateBucket + "."
	versionKey    = "version"
)

// Records are a node's copy of the key-value bucket that all nodes share.
type Records struct {
	link    *Link
	bucket  jetstream.KeyValue
	version int // of the format; the copy stands still at the record of a later one
	format  Table[int]
	tables  map[string]recordSink // by prefix

	mu       sync.RWMutex // guards the tables too
	revision uint64       // up to which the copy is complete
}

type recordSink interface {
	absorb(key string, value []byte, revision uint64) error
	size() int
	prune(exists func(subject string) bool, upTo uint64)
}

// OpenRecords returns an empty copy. Open its tables, and then stamp it.
func OpenRecords(ctx context.Context, l *Link, version int) (s *Records, err error) {
	s = &Records{link: l, version: version, tables: map[string]recordSink{}}
	s.format.Open(s, "format")
	s.bucket, err = l.openBucket(ctx, stateBucket, 0)
	return s, err
}

// Stamp reads all the records, and raises the version of their format.
func (s *Records) Stamp(ctx context.Context) error {
	return s.format.Update(ctx, versionKey, func(version *int) error {
		*version = s.version
		return nil
	})
}

// Sync brings the copy up to date: it then has every change made before the call.
func (s *Records) Sync(ctx context.Context) error {
	for {
		next, err := s.link.FirstFrom(ctx, stateStream, s.Synced()+1)
		if err != nil || next == nil {
			return err
		}
		if err := s.absorb(next); err != nil {
			return err
		}
	}
}

// Synced returns the revision up to which the copy is complete.
func (s *Records) Synced() uint64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.revision
}

func (s *Records) absorb(m *Message) error {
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
	if version := s.format.records[versionKey].value; version > s.version {
		return refusal.Conflict("the data is in format %d, which a newer release wrote; upgrade accrete to open it",
			version)
	}
	s.revision = max(s.revision, m.Sequence)
	return nil
}

// Prune drops the records that another node has purged, which leaves no message for sync to find.
func (s *Records) Prune(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, TransferTimeout)
	defer cancel()
	known := 0
	s.mu.RLock()
	upTo := s.revision
	for _, t := range s.tables {
		known += t.size()
	}
	s.mu.RUnlock()
	stream, err := s.link.JS.Stream(ctx, stateStream)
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
func (s *Records) pack(value []byte) ([]byte, error) {
	most := s.link.LargestPart()
	if len(value) <= most {
		return value, nil
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(value)
	if err = errors.Join(err, w.Close()); err == nil && packed.Len() > most {
		err = refusal.TooLarge("the model's settings, sites or snapshots would not fit one NATS message; "+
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
