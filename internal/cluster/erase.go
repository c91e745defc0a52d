package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// NATS keeps a stream in files, called blocks. A message that is deleted stays in its block until
// all the others there have gone too. So a stream is erased by filling its last block with
// padding, copying what is still wanted from before that to after it, and purging the rest. The
// padding also outweighs what a Raft log may hold before NATS compacts it.
const blockBytes = 8 << 20 // at most

// An erasure says how far NATS has got in deleting what a log's models have forgotten.
type erasure struct {
	Forgot  uint64 `json:"forgot"`  // as in the lineage; only the object store may have anything older
	Padding uint64 `json:"padding"` // where that ends in the object store, or 0 once nothing is left before
	Dead    int64  `json:"dead"`    // how many dead letters the models had had
}

var errUnswept = errors.New("a file that no record names has yet to be named or swept away")

func padding() []byte { return random(blockBytes + 1) }

// random returns bytes that neither NATS nor a file system can compress.
func random(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data) // it never fails
	return data
}

// pad returns the sequence of the padding's last message.
func (l *link) pad(ctx context.Context, subject string) (last uint64, err error) {
	for _, part := range split(padding(), l.partSize()) {
		if last, err = l.publish(ctx, &nats.Msg{Subject: subject, Data: part}); err != nil {
			return 0, err
		}
	}
	return last, nil
}

func (l *link) publish(ctx context.Context, m *nats.Msg, opts ...jetstream.PublishOpt) (sequence uint64, err error) {
	err = call(ctx, func(ctx context.Context) error {
		ack, err := l.js.PublishMsg(ctx, m, opts...)
		if err == nil {
			sequence = ack.Sequence
		}
		return err
	})
	return sequence, l.room.explain(ctx, err)
}

// needsErasing is for a model that follows none.
func (m *Model) needsErasing() bool {
	done := m.node.store.erasures.get(m.def.ID)
	return done.Forgot < m.node.store.shards.get(shardKey(m.def.ID, 0)).Forgot || done.Padding > 0
}

// eraseIfDue finishes the work of a request that was cut short.
func (m *Model) eraseIfDue(ctx context.Context) error {
	if m.def.Follows != "" || !m.needsErasing() {
		return nil
	}
	select {
	case m.erasing <- struct{}{}:
		defer func() { <-m.erasing }()
		return m.erase(ctx)
	default:
		return nil
	}
}

// eraseNow waits for files that are being stored, but not for the sweep of one that a dead node left.
func (m *Model) eraseNow(ctx context.Context) (erased bool, err error) {
	const attempts = 10
	unswept := 0
	err = retry(ctx, func() error {
		err := m.erase(ctx)
		if erased = err == nil; errors.Is(err, errUnswept) {
			if unswept++; unswept == attempts {
				return nil
			}
		}
		return err
	})
	if err != nil {
		return false, fmt.Errorf("the rows are forgotten, but NATS has yet to delete their bytes (%v); "+
			"the server goes on with that, and to wait for it, %s", err, sendAgain)
	}
	return erased, nil
}

// erase deletes all that NATS holds from before the log's models last forgot. It can be repeated
// from any point. The caller holds m.erasing.
func (m *Model) erase(ctx context.Context) error {
	n := m.node
	if err := n.store.sync(ctx); err != nil || !m.needsErasing() {
		return err
	}
	done, forgot := n.store.erasures.get(m.def.ID), n.store.shards.get(shardKey(m.def.ID, 0)).Forgot
	record := func() error {
		return n.store.erasures.update(ctx, m.def.ID, func(r *erasure) error {
			if r.Forgot <= done.Forgot {
				*r = done
			}
			return nil
		})
	}
	if done.Forgot < forgot {
		dead, err := m.eraseAllButFiles(ctx, done.Dead)
		if err != nil {
			return err
		}
		done = erasure{Forgot: forgot, Dead: dead}
		if done.Padding, err = n.link.pad(ctx, filesPadding); err != nil {
			return err
		}
		if err := record(); err != nil {
			return err
		}
	}
	if err := n.files.erase(ctx, n.namedFiles(), done.Padding); err != nil {
		return err
	}
	done.Padding = 0
	return record()
}

// eraseAllButFiles also sees that no record names an old file. It takes and returns the count of dead letters.
func (m *Model) eraseAllButFiles(ctx context.Context, deadBefore int64) (dead int64, err error) {
	n := m.node
	if err := n.flush(ctx, &m.def, padding()); err != nil {
		return 0, err
	}
	if err := n.trim(ctx, m.def.Log); err != nil {
		return 0, err
	}
	for _, def := range n.readersOf(m.def.Log) {
		reader, err := n.Model(ctx, def.Name)
		if err == nil {
			err = errors.Join(reader.dropOldCopies(ctx), n.dropOldJournals(ctx, def.ID))
		}
		if err != nil {
			return 0, err
		}
		dead += n.store.shards.get(shardKey(def.ID, 0)).Counts.Dead
	}
	return dead, n.eraseDeadLetters(ctx, dead != deadBefore)
}

// dropOldCopies replaces the merge, and deletes any snapshot that was taken while the model forgot.
func (m *Model) dropOldCopies(ctx context.Context) error {
	if m.IsMerged() {
		if err := m.merge(ctx); err != nil && !isRefusal(err) { // one that fails drops the old merge all the same
			return err
		}
		m.node.tellAll(ctx, m.def.Name)
	}
	m.snapshotting.Lock()
	defer m.snapshotting.Unlock()
	forgot := m.node.store.shards.get(shardKey(m.def.ID, 0)).Forgot
	for _, s := range m.node.store.snapshots.get(m.def.ID) {
		if s.Forgot < forgot {
			if err := m.node.replaceSnapshot(ctx, &m.def, s); err != nil {
				return err
			}
		}
	}
	return nil
}
