package cluster

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cluster/internal/jet"
)

// A shard checkpoints early once it has read this many bytes, so that the log
// stays short, or once the changes to its ledger take so many in memory.
const checkpointBytes, ledgerBytes = 64 << 20, 24 << 20

// mostTransfers is how many checkpoints a node loads or stores at once. When it starts or stops,
// all of them are due, and would make each other time out.
const mostTransfers = 8

func (n *Node) awaitTransfer(ctx context.Context) (done func(), err error) {
	select {
	case n.transfers <- struct{}{}:
		return func() { <-n.transfers }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// A checkpointer is a shard's state, with when it was last stored.
type checkpointer struct {
	applier
	shard   *shard
	journal *journal

	file    string // the stored checkpoint's, if there is one
	saved   uint64 // its position
	savedAt time.Time
	unsaved int   // bytes read since
	wanted  bool  // an entry has asked for a checkpoint
	failure error // of the last attempt

	report *forgetReport // of the last entry that forgot, if this owner applied it
}

// load returns the stored state, or else a new one.
func (s *shard) load(ctx context.Context) (*checkpointer, error) {
	n := s.node
	c := &checkpointer{applier: applier{def: s.def, index: s.index, kinds: n.config.Kinds}, shard: s, savedAt: time.Now()}
	if err := n.store.Sync(ctx); err != nil {
		return nil, err
	}
	record := n.store.shards.Get(s.key())
	if record.Epoch != s.epoch {
		return nil, errFenced
	}
	c.file, c.saved = record.File, record.Position
	if err := c.read(ctx); err != nil {
		return nil, err
	}
	c.useJournal(record.Journal)
	c.ledger.Retention = s.def.retention()
	c.openLedger = func() error { return c.journal.open(ctx) }
	c.migrateCases()
	return c, nil
}

func (c *checkpointer) read(ctx context.Context) error {
	if c.file == "" {
		return c.begin(ctx)
	}
	done, err := c.shard.node.awaitTransfer(ctx)
	if err != nil {
		return err
	}
	defer done()
	checkpoint, err := c.shard.node.files.Get(ctx, c.file)
	if err == nil {
		c.state, err = decodeState(checkpoint, c.kinds)
	}
	return err
}

// useJournal gives the ledger its store. Each time that the model forgets, that is a new one.
func (c *checkpointer) useJournal(record journalRecord) {
	c.journal = c.shard.node.newJournal(journalID{c.def.ID, c.index, c.Forgot}, record)
	c.ledger.Store = c.journal.store
}

func (c *checkpointer) progress() progress { return c.progressWith(c.journal.journalRecord) }

func (c *checkpointer) progressWith(journal journalRecord) progress {
	p := c.state.progress()
	if c.failure != nil {
		p.Error = "cannot store a checkpoint: " + c.failure.Error()
	}
	p.Due = journal.nextExpiry(c.ledger.Retention)
	if next := c.nextDue(); next != 0 && (p.Due == 0 || next < p.Due) {
		p.Due = next
	}
	return p
}

func (c *checkpointer) begin(ctx context.Context) error {
	n := c.shard.node
	model, err := n.newModel(c.def, c.index)
	if err != nil {
		return err
	}
	c.state = &state{model: model, position: c.def.From}
	if c.def.Follows != "" {
		return nil
	}
	return n.createLog(ctx, c.def) // in case its creator died first
}

// saveIfDue is called after each entry, and with nil when the log is idle. A shard
// that cannot store its state goes on learning, as the log still has everything.
func (c *checkpointer) saveIfDue(ctx context.Context, e *entry) error {
	if e != nil {
		c.unsaved += len(e.data)
		c.wanted = c.wanted || e.replacesOrStores()
	}
	if !c.isDue() {
		return nil
	}
	c.failure = nil
	err := c.save(ctx)
	c.savedAt, c.unsaved, c.wanted, c.failure = time.Now(), 0, false, err
	if err != nil && !errors.Is(err, errFenced) {
		if ctx.Err() == nil {
			c.shard.log.Error("cannot store a checkpoint", "error", err)
			c.shard.publish(c)
		}
		return nil
	}
	return err
}

func (c *checkpointer) isDue() bool {
	expiry := c.journal.nextExpiry(c.ledger.Retention)
	pressing := c.ledger.Size() >= ledgerBytes || expiry != 0 && expiry <= c.ledger.Now
	return c.position != c.saved && (c.wanted || c.unsaved >= checkpointBytes || pressing && c.failure == nil ||
		time.Since(c.savedAt) >= c.shard.node.config.CheckpointEvery)
}

func (c *checkpointer) save(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, jet.TransferTimeout)
	defer cancel()
	n := c.shard.node
	done, err := n.awaitTransfer(ctx)
	if err != nil {
		return err
	}
	defer done()
	start := time.Now()
	expired, err := c.journal.expire(ctx, c.ledger.Now, c.ledger.Retention)
	if c.counts.Labels.Expired += expired; err != nil {
		return err
	}
	checkpoint, err := c.encode()
	if err != nil {
		return err
	}
	file, err := n.files.Put(ctx, checkpoint)
	if err != nil {
		return err
	}
	offered := false // to the record, which may then name it whatever the reply
	err = c.journal.commit(ctx, func(journal journalRecord) error {
		offered = true
		return c.fenced(ctx, func(r *shardRecord) {
			r.File, r.Journal, r.Lacks, r.progress = file, journal, c.ledger.Lacks, c.progressWith(journal)
			if r.describe(c.model); c.report != nil {
				r.Forgetting = *c.report
			}
		})
	})
	if !offered || errors.Is(err, errFenced) && n.store.shards.Get(c.shard.key()).File != file {
		n.files.Discard(ctx, file)
	}
	if err != nil {
		return err
	}
	n.files.Discard(ctx, c.file)
	c.file, c.saved = file, c.position
	c.shard.publish(c)
	n.observe("checkpoint", start)
	c.shard.log.Debug("stored a checkpoint", "position", c.position, "bytes", len(checkpoint), "took", time.Since(start))
	return errors.Join(n.trim(ctx, c.def.Log), c.journal.trim(ctx))
}

// fenced changes the shard's record, unless the shard is borrowed or has had another owner since.
func (c *checkpointer) fenced(ctx context.Context, change func(*shardRecord)) error {
	return c.shard.node.store.shards.Update(ctx, c.shard.key(), func(r *shardRecord) error {
		if r.Epoch != c.shard.epoch || r.Owner != c.shard.node.id {
			return errFenced
		}
		change(r)
		return nil
	})
}

// handOver spares the next owner a replay.
func (c *checkpointer) handOver(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, jet.TransferTimeout/4)
	defer cancel()
	if c.position == c.saved {
		return
	}
	if err := c.save(ctx); err != nil {
		c.shard.log.Warn("cannot store a last checkpoint, so the next owner will replay the log", "error", err)
	}
}

// confirmGap reports whether messages are really missing. Those that a later owner
// has learned are trimmed, as may be those sent while a follower was being created.
func (c *checkpointer) confirmGap(ctx context.Context, e *entry) (bool, error) {
	if err := c.fenced(ctx, func(*shardRecord) {}); err != nil {
		return false, err
	}
	if c.def.Follows != "" && c.position == c.def.From && e.last <= c.shard.node.trimmable(c.def.Log, c.def.ID) {
		c.position = e.last
		return false, nil
	}
	c.shard.log.Error("the log lacks messages, so their rows are not learned", "first", e.first, "last", e.last)
	return true, nil
}

// flush has every shard of the log store a checkpoint, and waits for them.
func (n *Node) flush(ctx context.Context, def *definition, padding []byte) error {
	e := &entry{Operation: opCheckpoint, Model: def.ID, data: padding}
	if err := n.logOf(def).append(ctx, e); err != nil {
		return err
	}
	return n.awaitCheckpoints(ctx, def.Log, e.last)
}

func (n *Node) awaitCheckpoints(ctx context.Context, log string, position uint64) error {
	for n.store.Sync(ctx) != nil || n.trimmable(log, "") < position {
		if !jet.Sleep(ctx, jet.Tick/20) {
			return errors.New("the model or a follower has not caught up with the log; try again once their lag is small")
		}
	}
	return nil
}

// trim drops the part of a log that every shard has in its checkpoint.
func (n *Node) trim(ctx context.Context, id string) error {
	if err := n.store.Sync(ctx); err != nil {
		return err
	}
	if upTo := n.trimmable(id, ""); upTo > 0 {
		return n.link.Purge(ctx, logStreams+id, jetstream.WithPurgeSequence(upTo+1))
	}
	return nil
}

// trimmable returns how far a log is in the checkpoints of all its models but one.
func (n *Node) trimmable(log, except string) uint64 {
	least := uint64(math.MaxUint64)
	for _, def := range n.readersOf(log) {
		for shard := 0; def.ID != except && shard < def.Shards; shard++ {
			least = min(least, max(def.From, n.store.shards.Get(shardKey(def.ID, shard)).Position))
		}
	}
	if least == math.MaxUint64 {
		return 0
	}
	return least
}
