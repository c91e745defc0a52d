package cluster

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The subjects of the object store, as NATS lays it out.
const (
	filesStream   = "OBJ_" + filesBucket
	chunkSubjects = "$O." + filesBucket + ".C."
	infoSubjects  = "$O." + filesBucket + ".M."
	filesPadding  = chunkSubjects + "padding"
)

// files holds checkpoints and models. A file is written once under a new name, and
// matters only from when a record names it.
type files struct {
	link   *link
	bucket jetstream.ObjectStore
}

func openFiles(ctx context.Context, l *link) (*files, error) {
	bucket, err := openOrCreate(ctx,
		func(ctx context.Context) (jetstream.ObjectStore, error) { return l.js.ObjectStore(ctx, filesBucket) },
		func(ctx context.Context) (jetstream.ObjectStore, error) {
			return replicated(l, func(replicas int) (jetstream.ObjectStore, error) {
				return l.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: filesBucket, Replicas: replicas})
			})
		})
	return &files{l, bucket}, err
}

// transferContext limits how long one attempt to move a file may take. A part that is
// lost with a NATS server shows only by a timeout.
func transferContext(ctx context.Context, size int64) (context.Context, context.CancelFunc) {
	const slowest = 4 << 20 // bytes in callTimeout
	return context.WithTimeout(ctx, callTimeout*time.Duration(2+size/slowest))
}

// put stores data, and returns its name.
func (f *files) put(ctx context.Context, data []byte) (name string, err error) {
	err = retry(ctx, func() error {
		if err := f.link.room.fit(ctx, len(data)); err != nil {
			return err
		}
		ctx, cancel := transferContext(ctx, int64(len(data)))
		defer cancel()
		name = newID()
		meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(f.link.partSize())}}
		_, err := f.bucket.Put(ctx, meta, bytes.NewReader(data))
		return f.link.room.explain(ctx, err)
	})
	return name, err
}

// get makes one attempt, since the file may have been replaced meanwhile.
func (f *files) get(ctx context.Context, name string) ([]byte, error) {
	info, err := f.info(ctx, name)
	if err != nil {
		return nil, err
	}
	ctx, cancel := transferContext(ctx, int64(info.Size))
	defer cancel()
	reader, err := f.bucket.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size+bytes.MinRead))
	_, err = io.Copy(data, reader) // which checks the digest
	return data.Bytes(), errors.Join(err, reader.Close())
}

func (f *files) info(ctx context.Context, name string) (*jetstream.ObjectInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	info, err := f.bucket.GetInfo(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("stored file %s: %w", name, err)
	}
	return info, nil
}

// discard removes a file that no record names any more. If it fails, a sweep will.
// The object store's own deletion would leave a marker for ever.
func (f *files) discard(ctx context.Context, name string) {
	if name == "" {
		return
	}
	if info, err := f.info(ctx, name); err == nil {
		_ = f.link.purge(ctx, filesStream, jetstream.WithPurgeSubject(infoSubject(name)))
		_ = f.link.purge(ctx, filesStream, jetstream.WithPurgeSubject(chunkSubjects+info.NUID))
	}
}

func infoSubject(name string) string {
	return infoSubjects + base64.URLEncoding.EncodeToString([]byte(name))
}

// erase moves the named files past some padding that ends at a sequence, and deletes the blocks
// before it. It gives errUnswept if they hold anything else, as that may be about to be named.
func (f *files) erase(ctx context.Context, named []string, end uint64) error {
	stream, err := f.link.js.Stream(ctx, filesStream)
	for i := 0; i < len(named) && err == nil; i++ {
		if err = f.move(ctx, stream, named[i], end); errors.Is(err, jetstream.ErrMsgNotFound) {
			err = nil // it has been discarded
		}
	}
	if err == nil {
		err = f.link.purge(ctx, filesStream, jetstream.WithPurgeSubject(filesPadding))
	}
	if err != nil {
		return err
	}
	first, err := f.link.firstFrom(ctx, filesStream, 1)
	switch {
	case err != nil || first == nil:
		return err
	case first.Sequence <= end:
		return errUnswept
	}
	// An empty block stays, if it records a deletion in an earlier one, until a purge passes it.
	return f.link.purge(ctx, filesStream, jetstream.WithPurgeSequence(first.Sequence))
}

// move stores a file again under its name, unless it lies after a sequence. The object store's own
// Put would lose both copies if its last reply were lost, and revive a file that was being discarded.
func (f *files) move(ctx context.Context, stream jetstream.Stream, name string, after uint64) error {
	var info jetstream.ObjectInfo
	stored, err := nextMessage(ctx, stream, 1, infoSubject(name))
	if err == nil {
		err = json.Unmarshal(stored.Data, &info)
	}
	if err != nil {
		return err
	}
	from := chunkSubjects + info.NUID
	info.NUID = newID()
	to := chunkSubjects + info.NUID
	for i, next := uint32(0), uint64(1); i < info.Chunks && err == nil; i++ {
		var chunk *jetstream.RawStreamMsg
		if chunk, err = nextMessage(ctx, stream, next, from); err != nil {
			break
		}
		if next = chunk.Sequence + 1; i == 0 && chunk.Sequence > after {
			return nil
		}
		_, err = f.link.publish(ctx, &nats.Msg{Subject: to, Data: chunk.Data})
	}
	if err != nil {
		_ = f.link.purge(context.WithoutCancel(ctx), filesStream, jetstream.WithPurgeSubject(to)) // or a sweep will
		return err
	}
	m := &nats.Msg{Subject: stored.Subject, Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}}}
	if m.Data, err = json.Marshal(info); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // lest the old parts wait for a sweep
	if _, err = f.link.publish(ctx, m, jetstream.WithExpectLastSequencePerSubject(stored.Sequence)); err != nil {
		return err
	}
	return f.link.purge(ctx, filesStream, jetstream.WithPurgeSubject(from))
}
