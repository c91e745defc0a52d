package jet

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The subjects of the object store, as NATS lays it out.
const (
	filesBucket   = "accrete-files"
	FilesStream   = "OBJ_" + filesBucket
	ChunkSubjects = "$O." + filesBucket + ".C."
	infoSubjects  = "$O." + filesBucket + ".M."
	filesPadding  = ChunkSubjects + "padding"
)

// Files holds checkpoints and models. A file is written once under a new name, and
// matters only from when a record names it.
type Files struct {
	link   *Link
	bucket jetstream.ObjectStore
	caches blockCaches
}

// OpenFiles creates the object store if need be.
func OpenFiles(ctx context.Context, l *Link) (*Files, error) {
	bucket, err := openOrCreate(ctx,
		func(ctx context.Context) (jetstream.ObjectStore, error) { return l.JS.ObjectStore(ctx, filesBucket) },
		func(ctx context.Context) (jetstream.ObjectStore, error) {
			return replicated(l, func(replicas int) (jetstream.ObjectStore, error) {
				return l.JS.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: filesBucket, Replicas: replicas})
			})
		})
	return &Files{link: l, bucket: bucket}, err
}

// TransferContext limits how long one attempt to move a file may take. A part that is
// lost with a NATS server shows only by a timeout.
func TransferContext(ctx context.Context, size int64) (context.Context, context.CancelFunc) {
	const slowest = 4 << 20 // bytes in callTimeout
	return context.WithTimeout(ctx, CallTimeout*time.Duration(2+size/slowest))
}

// Put stores data, and returns its name.
func (f *Files) Put(ctx context.Context, data []byte) (name string, err error) {
	err = Retry(ctx, func() error {
		if err := f.link.Room.Fit(ctx, len(data)); err != nil {
			return err
		}
		ctx, cancel := TransferContext(ctx, int64(len(data)))
		defer cancel()
		name = NewID()
		meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(f.link.PartSize())}}
		_, err := f.bucket.Put(ctx, meta, bytes.NewReader(data))
		return f.link.Room.Explain(ctx, err)
	})
	return name, err
}

// Get makes one attempt, since the file may have been replaced meanwhile.
func (f *Files) Get(ctx context.Context, name string) ([]byte, error) {
	info, err := f.info(ctx, name)
	if err != nil {
		return nil, err
	}
	ctx, cancel := TransferContext(ctx, int64(info.Size))
	defer cancel()
	reader, err := f.bucket.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size+bytes.MinRead))
	_, err = io.Copy(data, reader) // which checks the digest
	return data.Bytes(), errors.Join(err, reader.Close())
}

func (f *Files) info(ctx context.Context, name string) (*jetstream.ObjectInfo, error) {
	if f.link.IsLone() {
		f.caches.makeRoom()
	}
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	info, err := f.bucket.GetInfo(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("stored file %s: %w", name, err)
	}
	return info, nil
}

// Discard removes a file that no record names any more. If it fails, a sweep will.
// The object store's own deletion would leave a marker for ever.
func (f *Files) Discard(ctx context.Context, name string) {
	if name == "" {
		return
	}
	if info, err := f.info(ctx, name); err == nil {
		_ = f.link.Purge(ctx, FilesStream, jetstream.WithPurgeSubject(infoSubject(name)))
		_ = f.link.Purge(ctx, FilesStream, jetstream.WithPurgeSubject(ChunkSubjects+info.NUID))
	}
}

func infoSubject(name string) string {
	return infoSubjects + base64.URLEncoding.EncodeToString([]byte(name))
}

// Pad writes padding for erase, and returns the sequence at which it ends.
func (f *Files) Pad(ctx context.Context) (end uint64, err error) {
	return f.link.Pad(ctx, filesPadding)
}

// Erase moves the named files past some padding that ends at a sequence, and deletes the blocks
// before it. It gives errUnswept if they hold anything else, as that may be about to be named.
func (f *Files) Erase(ctx context.Context, named []string, end uint64) error {
	stream, err := f.link.JS.Stream(ctx, FilesStream)
	for i := 0; i < len(named) && err == nil; i++ {
		if err = f.move(ctx, stream, named[i], end); errors.Is(err, jetstream.ErrMsgNotFound) {
			err = nil // it has been discarded
		}
	}
	if err == nil {
		err = f.link.Purge(ctx, FilesStream, jetstream.WithPurgeSubject(filesPadding))
	}
	if err != nil {
		return err
	}
	first, err := f.link.FirstFrom(ctx, FilesStream, 1)
	switch {
	case err != nil || first == nil:
		return err
	case first.Sequence <= end:
		return ErrUnswept
	}
	// An empty block stays, if it records a deletion in an earlier one, until a purge passes it.
	return f.link.Purge(ctx, FilesStream, jetstream.WithPurgeSequence(first.Sequence))
}

// move stores a file again under its name, unless it lies after a sequence. The object store's own
// Put would lose both copies if its last reply were lost, and revive a file that was being discarded.
func (f *Files) move(ctx context.Context, stream jetstream.Stream, name string, after uint64) error {
	var info jetstream.ObjectInfo
	stored, err := NextMessage(ctx, stream, 1, infoSubject(name))
	if err == nil {
		err = json.Unmarshal(stored.Data, &info)
	}
	if err != nil {
		return err
	}
	from := ChunkSubjects + info.NUID
	info.NUID = NewID()
	to := ChunkSubjects + info.NUID
	for i, next := uint32(0), uint64(1); i < info.Chunks && err == nil; i++ {
		var chunk *jetstream.RawStreamMsg
		if chunk, err = NextMessage(ctx, stream, next, from); err != nil {
			break
		}
		if next = chunk.Sequence + 1; i == 0 && chunk.Sequence > after {
			return nil
		}
		_, err = f.link.Publish(ctx, &nats.Msg{Subject: to, Data: chunk.Data})
	}
	if err != nil {
		_ = f.link.Purge(context.WithoutCancel(ctx), FilesStream, jetstream.WithPurgeSubject(to)) // or a sweep will
		return err
	}
	m := &nats.Msg{Subject: stored.Subject, Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}}
	if m.Data, err = json.Marshal(info); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // lest the old parts wait for a sweep
	if _, err = f.link.Publish(ctx, m, jetstream.WithExpectLastSequencePerSubject(stored.Sequence)); err != nil {
		return err
	}
	return f.link.Purge(ctx, FilesStream, jetstream.WithPurgeSubject(from))
}

// NewID returns a random name that any key, subject or stream may have.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// Sweep removes what was written before some time, but for the files that are used. It asks isGone
// about one of those that is missing. It works on the object store's subjects, as an upload
// that was cut short has parts but no name.
func (f *Files) Sweep(ctx context.Context, used map[string]bool, before time.Time, isGone func(string) bool) error {
	subjects, err := f.link.LastWrites(ctx, FilesStream)
	if err != nil {
		return err
	}
	// In any other order, NATS would hold all the store's blocks in memory at once.
	byAge := func(a, b string) int { return subjects[infoSubject(a)].Compare(subjects[infoSubject(b)]) }
	for _, file := range slices.SortedFunc(maps.Keys(used), byAge) {
		if file == "" {
			continue
		}
		info, err := f.info(ctx, file)
		if errors.Is(err, jetstream.ErrObjectNotFound) && isGone(file) {
			continue
		}
		if err != nil {
			return err // without it, its parts cannot be told from rubbish
		}
		delete(subjects, infoSubject(file))
		delete(subjects, ChunkSubjects+info.NUID)
	}
	for subject, written := range subjects {
		if written.Before(before) {
			if err := f.link.Purge(ctx, FilesStream, jetstream.WithPurgeSubject(subject)); err != nil {
				return err
			}
		}
	}
	return nil
}
