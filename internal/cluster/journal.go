package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cluster/ledger"
)

const (
	chunkBytes = 1 << 20 // of a ledger's changes, before they are compressed

	// Cases are deleted this long after they expire, so that a replay still finds those that it
	// found the first time. It also has that done in batches.
	expiryMargin = time.Hour

	mostExpiredChunks = 256 // at one checkpoint
)

// A journal keeps a shard's ledger in NATS, as a log of the changes up to each checkpoint. The
// store on the node's disk is a cache of it, which any node can make anew.
type journal struct {
	journalRecord
	log     log
	store   *ledger.Store
	prepare func() error // makes the store's folder
	trimmed uint64
}

// A journalRecord says which of a journal's entries belong to a checkpoint.
type journalRecord struct {
	Start  uint64       `json:"start"` // those up to here have expired
	End    uint64       `json:"end"`
	Void   ledger.Spans `json:"void,omitempty"` // written for checkpoints that were never stored
	Oldest ledger.Time  `json:"oldest"`         // when the first was written
}

// A journalID names a journal's stream and folder.
type journalID struct {
	model  string
	shard  int
	forgot uint64 // as in the shard's lineage
}

func (id journalID) String() string { return fmt.Sprint(id.model, "-", id.shard, "-", id.forgot) }

func parseJournalID(name string) (id journalID, ok bool) {
	_, err := fmt.Sscan(strings.ReplaceAll(name, "-", " "), &id.model, &id.shard, &id.forgot)
	return id, err == nil
}

// modelOf returns the id of the model to which a log or a journal belongs.
func modelOf(log string) string {
	model, _, _ := strings.Cut(log, "-")
	return model
}

// isInUse reports whether a journal's model exists, and has not forgotten rows since.
func (n *Node) isInUse(id journalID) bool {
	record := n.store.shards.Get(shardKey(id.model, id.shard))
	return record.Epoch > 0 && id.forgot >= record.Forgot
}

func (n *Node) newJournal(id journalID, record journalRecord) *journal {
	j := &journal{journalRecord: record, log: log{n.link, id.String()}, store: new(ledger.Store)}
	j.prepare = func() (err error) {
		j.store.Folder, err = n.folders.add(id)
		return err
	}
	return j
}

// open readies the store for reading. It needs no disk while the journal is empty.
func (j *journal) open(ctx context.Context) error {
	if j.End == 0 {
		return nil
	}
	return j.openDisk(ctx)
}

func (j *journal) openDisk(ctx context.Context) error {
	if j.store.IsOpen() {
		return nil
	}
	if err := j.prepare(); err != nil {
		return err
	}
	mark, err := j.store.Open(func(m ledger.Mark) bool { return m.Start >= j.Start && m.End <= j.End && m.End > 0 })
	if err != nil {
		return err
	}
	mark.Start = max(mark.Start, j.Start)
	err = j.read(ctx, max(mark.End, j.Start), func(e *entry) (bool, error) {
		mark.End = e.last
		return true, j.store.Absorb(mark, e.data)
	})
	if err != nil {
		j.store.Close()
	}
	return err
}

// read visits the entries after a position, for as long as visit asks for more.
func (j *journal) read(ctx context.Context, after uint64, visit func(*entry) (more bool, err error)) error {
	r := reader{log: j.log, position: after}
	defer r.close()
	for more := true; more && r.position < j.End; {
		e, err := r.next(ctx)
		switch {
		case err != nil:
		case e == nil || j.Void.Has(e.last):
		case e.Operation == opGap:
			err = fmt.Errorf("stream %s lacks messages %d to %d, which had remembered predictions; restore it from a backup",
				j.log.name(), e.first, e.last)
		default:
			more, err = visit(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// commit appends the store's changes, and has them named in a checkpoint. If that fails, or
// is uncertain, the next commit appends them again.
func (j *journal) commit(ctx context.Context, name func(journalRecord) error) error {
	chunks, next := j.store.Chunks(chunkBytes), j.journalRecord
	if len(chunks) == 0 {
		return name(next)
	}
	if err := j.openDisk(ctx); err != nil {
		return err
	}
	config := jetstream.StreamConfig{
		Name: j.log.name(), Subjects: []string{logSubjects + j.log.id}, AllowAtomicPublish: true,
	}
	if err := j.log.link.OpenStream(ctx, config); err != nil {
		return err
	}
	marks := make([]ledger.Mark, len(chunks))
	for i, chunk := range chunks {
		e := &entry{Operation: opCheckpoint, data: chunk}
		if err := j.log.append(ctx, e); err != nil {
			return err
		}
		if e.first > next.End+1 {
			next.Void = next.Void.With(next.End, e.first-1)
		}
		next.End, marks[i] = e.last, ledger.Mark{Start: j.Start, End: e.last}
	}
	if next.Oldest == 0 {
		next.Oldest = ledger.TimeOf(time.Now())
	}
	if err := name(next); err != nil {
		return err
	}
	j.journalRecord = next
	j.store.DropChanges()
	for i := 0; i < len(chunks) && j.store.IsOpen(); i++ {
		_ = j.store.Absorb(marks[i], chunks[i]) // or it closes, and opening it catches up
	}
	return nil
}

// nextExpiry returns when expire next has work, or 0.
func (j *journalRecord) nextExpiry(retention time.Duration) ledger.Time {
	if j.Oldest == 0 {
		return 0
	}
	return j.Oldest.Add(retention + min(retention, 2*expiryMargin))
}

// expire drops the cases that were last changed well before a time, and counts those that had had no label.
func (j *journal) expire(ctx context.Context, now ledger.Time, retention time.Duration) (waiting int64, err error) {
	if due := j.nextExpiry(retention); due == 0 || due > now {
		return 0, nil
	}
	if err := j.openDisk(ctx); err != nil {
		return 0, err
	}
	before, chunks := now.Add(-retention-min(retention/2, expiryMargin)), 0
	err = j.read(ctx, j.Start, func(e *entry) (bool, error) {
		if j.Oldest = ledger.TimeOf(e.time); j.Oldest >= before || chunks == mostExpiredChunks {
			return false, nil
		}
		n, err := j.store.Expire(ledger.Mark{Start: e.last, End: j.End}, e.data, before)
		if err == nil {
			j.Start, waiting, chunks = e.last, waiting+n, chunks+1
		}
		return true, err
	})
	if j.Start == j.End {
		j.Oldest = 0
	}
	j.Void = slices.DeleteFunc(slices.Clone(j.Void), func(span [2]uint64) bool { return span[1] <= j.Start })
	return waiting, err
}

// trim drops the expired entries, once a checkpoint says that they are.
func (j *journal) trim(ctx context.Context) error {
	if j.Start == j.trimmed {
		return nil
	}
	err := j.log.link.Purge(ctx, j.log.name(), jetstream.WithPurgeSequence(j.Start+1))
	if err == nil {
		j.trimmed = j.Start
	}
	return err
}

// dropOldJournals deletes those of a model's journals that are no longer in use.
func (n *Node) dropOldJournals(ctx context.Context, model string) (err error) {
	var old []string
	names := n.link.JS.StreamNames(ctx)
	for name := range names.Name() {
		if id, ok := parseJournalID(strings.TrimPrefix(name, logStreams)); ok && id.model == model && !n.isInUse(id) {
			old = append(old, name)
		}
	}
	for _, name := range old {
		err = errors.Join(err, n.deleteStream(ctx, name))
	}
	n.tellAll(ctx, "") // so that they delete their caches
	return errors.Join(err, names.Err())
}
