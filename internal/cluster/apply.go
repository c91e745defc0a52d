package cluster

import (
	"errors"
	"hash/crc64"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/cluster/refusal"
)

// An Outcome is what came of a request.
type Outcome struct {
	Learned   int64    // of the request's rows, by all shards together
	Skipped   int64    // of the same, as learned before
	Notes     []string // of rows that were reordered or skipped
	Rows      int64    // in all, by the model that is served
	Duplicate bool     // the request had been applied before, with this outcome
	Labels    ledger.Counts
	Goal      accrete.Goal // the model's, once it is known
}

// An applier makes one shard's state follow its log. It does nothing else, and
// depends on nothing else, so every replay ends alike.
type applier struct {
	*state
	def   *definition
	index int // of the shard
	kinds []accrete.Kind

	openLedger func() error // readies its cases, which can take long and may fail for now
	forgetting *unfinished  // set by an entry that forgets
}

var (
	digestTable    = crc64.MakeTable(crc64.ECMA)
	errReusedKey   = refusal.Unfit("the Idempotency-Key was used before, for another request; give each its own")
	errOldSnapshot = refusal.Conflict("the model has forgotten rows since the snapshot was read; try again")
	errOvertaken   = refusal.Conflict("rows kept coming while the model was copied; pause the producers, and try again")
)

// apply takes the next entry. If it gives a refusal, the model is as it was.
func (a *applier) apply(e *entry) (Outcome, error) {
	a.position, a.ledger.Now = e.last, max(a.ledger.Now, ledger.TimeOf(e.time))
	if !a.isNext(e) {
		return Outcome{}, ErrStaleCursor
	}
	var digest uint64
	if e.Key != "" {
		digest = e.digest()
		if earlier, ok := a.keys.get(e.Key); ok && !earlier.isFor(digest) {
			return Outcome{}, errReusedKey
		} else if ok {
			a.counts.Duplicates++
			return Outcome{Learned: earlier.learned, Skipped: earlier.skipped, Labels: earlier.labels, Duplicate: true}, nil
		}
	}
	var o Outcome
	if err := a.dispatch(e, &o); err != nil {
		return Outcome{}, err
	}
	a.advance(e)
	if err := a.settle(e, &o); err != nil {
		return Outcome{}, err
	}
	a.counts.Labels.Add(o.Labels)
	if e.Key != "" {
		if a.keys.put(e.Key, receipt{digest, o.Learned, o.Labels, o.Skipped}); a.keys.len() > rememberedKeys {
			a.keys.dropOldest()
		}
	}
	return o, nil
}

func (a *applier) countDead(letters int64) {
	if a.counts.Dead += letters; letters > 0 {
		a.activity.lastDead = a.ledger.Now
	}
}

func (e *entry) digest() uint64 {
	if e.Digest != nil {
		return *e.Digest
	}
	return crc64.Checksum(e.data, digestTable)
}

// errUnknownOperation stops the shard, so that a node of a later release can go on.
var errUnknownOperation = errors.New("the log has an entry that a newer release wrote; upgrade this node")

func (a *applier) dispatch(e *entry, o *Outcome) error {
	switch e.Operation {
	case opTable, opRows:
		return a.learnRows(e, o)
	case opRemember:
		return a.remember(e, o)
	case opLabels:
		return a.label(e, o)
	case opRestore:
		return a.restore(e)
	case opForget:
		return a.forget(e, o)
	case opGap:
		a.counts.Gaps += int64(e.last - e.first + 1)
	case opSkip, opCheckpoint:
	default:
		return errUnknownOperation
	}
	return nil
}

// restore gives what the file has learned to the first shard. The others start
// again, unless it has learned no rows that would then count twice.
func (a *applier) restore(e *entry) error {
	if e.Model != a.def.ID {
		return nil
	}
	if e.Forgot != nil && *e.Forgot < a.Forgot {
		return errOldSnapshot
	}
	if e.After != nil && *e.After < a.changed {
		return errOvertaken
	}
	m, err := decodeModel(e.data, a.kinds)
	if errors.Is(err, accrete.ErrNewer) {
		return errUnknownOperation
	}
	if err != nil {
		return refusal.Unfit("%v", err)
	}
	rows := m.Rows()
	if e.Continues {
		a.model, a.taken, a.changed = m, a.taken+rows-a.model.Rows(), e.last
		a.activity.add(a.ledger.Now, rows)
		return nil
	}
	if a.index > 0 && rows > 0 {
		if m, err = newShardModel(m.Kind(), m.Spec(), a.index); err != nil {
			return refusal.Unfit("%v", err)
		}
	}
	a.model, a.taken, a.Restored, a.changed, a.losses = m, rows, e.last, e.last, nil
	if e.Back == nil {
		a.ledger.Replace(e.last)
		a.activity.arrivals = nil
		return nil
	}
	if err := a.openLedger(); err != nil {
		return err
	}
	a.activity.rollBack(rows)
	a.busy = 0 // the corrections that it lacks are made at once
	return a.ledger.RollBack(e.Back.Lacks.With(e.Back.Position, e.last))
}

func newShardModel(kind accrete.Kind, spec accrete.Spec, shard int) (*accrete.Model, error) {
	spec.Seed += uint64(shard)
	return accrete.New(kind, spec)
}
