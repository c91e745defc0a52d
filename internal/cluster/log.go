package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/refusal"
)

// An operation is what an entry of the log asks for.
type operation string

const (
	opTable      operation = "table"      // the data is a table to learn
	opRows       operation = "rows"       // it is rows as text, from a producer or the first release
	opRemember   operation = "remember"   // it is a list of [prediction]
	opLabels     operation = "labels"     // it is a list of [label]
	opRestore    operation = "restore"    // it is a model file to continue from
	opForget     operation = "forget"     // it is a [selection]
	opCheckpoint operation = "checkpoint" // every shard is to store its state; any data is padding
	opSkip       operation = "skip"       // it has no data, and only moves the time and any cursor on
	opGap        operation = "gap"        // never stored: these messages are missing
)

// The headers of the log's messages.
const (
	entryHeader = "Accrete-Entry" // an entry as JSON, on its first message
)

// An entry is one request in a log. It takes several messages if it is large.
type entry struct {
	Operation operation `json:"op"`
	Model     string    `json:"model,omitempty"`   // the id of the model that was asked
	Request   string    `json:"request,omitempty"` // by which its outcome is awaited
	Key       string    `json:"key,omitempty"`     // a hash of the idempotency key
	Format    string    `json:"format,omitempty"`  // of rows
	Again     bool      `json:"again,omitempty"`
	KeepOrder bool      `json:"keep_order,omitempty"`
	Digest    *uint64   `json:"digest,omitempty"` // of the request, if it had a key and the data is not its body
	Hashed    bool      `json:"hashed,omitempty"` // the ids in the data
	Forgot    *uint64   `json:"forgot,omitempty"` // as in the lineage of the snapshot that is restored
	Back      *origin   `json:"back,omitempty"`   // of that snapshot
	After     *uint64   `json:"after,omitempty"`  // the position of a follower that is promoted
	ID        string    `json:"id,omitempty"`     // the column that had the ids of a table
	Stored    bool      `json:"stored,omitempty"` // a merge or a snapshot made the predictions
	Batch     *Batch    `json:"batch,omitempty"`

	// These come from a [Draft].
	Piece     *accrete.Piece `json:"piece,omitempty"`
	Continues bool           `json:"continues,omitempty"` // the file is the model as it was at After, with more rows

	data        []byte
	parsed      *accrete.Table // the rows of data, if this node has read them already
	ids         []string       // theirs, hashed, if they have any
	time        time.Time      // at which it was stored
	first, last uint64         // the sequences of its messages
}

// replacesOrStores reports whether a checkpoint should follow the entry.
func (e *entry) replacesOrStores() bool {
	return e.Operation == opRestore || e.Operation == opForget || e.Operation == opCheckpoint
}

// A log is the stream that one or more models learn from.
type log struct {
	link *jet.Link
	id   string
}

func (l log) name() string { return logStreams + l.id }

func (n *Node) logOf(def *definition) log { return log{n.link, def.Log} }

// createLog makes the stream if need be. It also takes the rows that producers publish.
func (n *Node) createLog(ctx context.Context, def *definition) error {
	l, subject := n.logOf(def), rowsSubjects+token(def.Name)
	err := jet.RetryCall(ctx, func(ctx context.Context) error {
		name, err := l.link.JS.StreamNameBySubject(ctx, subject)
		switch {
		case errors.Is(err, jetstream.ErrStreamNotFound), name == l.name():
			return nil
		case err != nil:
			return err
		}
		if err := n.store.Sync(ctx); err != nil {
			return err
		}
		if n.store.models.Get(token(def.Name)).ID != def.ID {
			return errDeletedAtOnce
		}
		if strings.HasPrefix(name, logStreams) {
			return n.deleteStream(ctx, name) // left by a deletion that was cut short
		}
		return refusal.Conflict("stream %s takes the subject %s; narrow its subjects", name, subject)
	})
	if err != nil {
		return err
	}
	subjects := []string{logSubjects + l.id, subject}
	return l.link.OpenStream(ctx, jetstream.StreamConfig{Name: l.name(), Subjects: subjects, AllowAtomicPublish: true})
}

func (l log) state(ctx context.Context) (state jetstream.StreamState, err error) {
	err = jet.Call(ctx, func(ctx context.Context) error {
		stream, err := l.link.JS.Stream(ctx, l.name())
		if err == nil {
			state = stream.CachedInfo().State
		}
		return err
	})
	return state, err
}

// end returns the sequence of the last message.
func (l log) end(ctx context.Context) (last uint64, err error) {
	err = jet.Retry(ctx, func() error {
		state, err := l.state(ctx)
		last = state.LastSeq
		return err
	})
	return last, err
}

var errUncertain = errors.New("NATS did not confirm the request, which may or may not be stored; " + sendAgain)

// append stores the whole entry or none of it, and sets its sequences. If an
// attempt may have succeeded, it tries again only if a second copy is harmless.
func (l log) append(ctx context.Context, e *entry) error {
	header, err := json.Marshal(e)
	if err != nil {
		return err
	}
	checkRoom := l.link.Room.Admit
	if e.Operation == opCheckpoint || e.Operation == opSkip { // these let logs and journals be trimmed
		checkRoom = l.link.Room.Fit
	}
	unconfirmed, uncertain := false, error(nil)
	err = jet.Retry(ctx, func() error {
		if err := checkRoom(ctx, len(e.data)); err != nil {
			return err
		}
		committing, err := l.publish(ctx, e, string(header))
		unconfirmed = unconfirmed || err != nil && committing && !wasTurnedAway(err, len(e.data) > l.link.PartSize())
		if err != nil && unconfirmed && e.Key == "" && e.Operation != opCheckpoint {
			uncertain = l.link.Room.Explain(ctx, err)
			return nil
		}
		return l.explain(ctx, e, err)
	})
	if err = cmp.Or(err, uncertain); err != nil && unconfirmed {
		return fmt.Errorf("%w (%v)", errUncertain, cmp.Or(l.link.Room.Full(), err))
	}
	return err
}

// wasTurnedAway reports whether nothing was stored. A lone NATS server that fills up during a
// commit keeps the first parts, and may add the rest when it restarts.
func wasTurnedAway(err error, batched bool) bool {
	return errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, nats.ErrReconnectBufExceeded) ||
		errors.Is(err, nats.ErrMaxPayload) || jet.HasCode(err, jet.CodeBatchIncomplete, jet.CodeBatchTooLarge) ||
		jet.IsFull(err) && !batched
}

// explain turns the limits that another attempt would also meet into refusals.
func (l log) explain(ctx context.Context, e *entry, err error) error {
	switch {
	case jet.HasCode(err, jet.CodeBatchTooLarge):
		return refusal.TooLarge("the request takes %s, which is more messages than NATS allows in a batch; "+
			"send less at once, or raise its max_payload or limits.batch.max_msgs", jet.Mebibytes(int64(len(e.data))))
	case errors.Is(err, nats.ErrMaxPayload):
		return refusal.TooLarge("a message of the request is past NATS's max_payload; raise that")
	case jet.HasCode(err, jet.CodeBatchIncomplete):
		return fmt.Errorf("%w; if that lasts, raise NATS's limits.batch.timeout and max_inflight_per_stream", err)
	}
	return l.link.Room.Explain(ctx, err)
}

// batchMessages is the most that NATS takes in an atomic batch, unless it is configured otherwise.
const batchMessages = 1000

// publish sends the parts of an entry as an atomic batch, and reports whether it
// got as far as the last, which commits them.
func (l log) publish(ctx context.Context, e *entry, header string) (committing bool, err error) {
	size := min(max(l.link.PartSize(), len(e.data)/batchMessages+1), l.link.LargestPart())
	parts, batch := jet.Split(e.data, size), jet.NewID()
	message := func(i int) *nats.Msg {
		m := nats.NewMsg(logSubjects + l.id)
		m.Data, m.Header[jet.PartHeader] = parts[i], []string{jet.SpellPart(i, len(parts))}
		if i == 0 {
			m.Header.Set(entryHeader, header)
		}
		if len(parts) > 1 {
			m.Header.Set("Nats-Batch-Id", batch)
			m.Header.Set("Nats-Batch-Sequence", strconv.Itoa(i+1))
		}
		return m
	}
	last := len(parts) - 1
	if len(parts) > batchMessages {
		// NATS drops a part that comes out of turn, but first says if its number is too high.
		if err := l.stage(ctx, message(last)); jet.HasCode(err, jet.CodeBatchTooLarge) {
			return false, err
		}
	}
	for i := range last {
		if err := l.stage(ctx, message(i)); err != nil {
			return false, err
		}
	}
	err = l.commit(ctx, message(last), e, last > 0)
	e.first = e.last - uint64(last)
	return true, err
}

func (l log) stage(ctx context.Context, m *nats.Msg) error {
	return jet.Call(ctx, func(ctx context.Context) error {
		reply, err := l.link.Conn.RequestMsgWithContext(ctx, m)
		if err != nil || len(reply.Data) == 0 {
			return err
		}
		var answer struct {
			Error *jetstream.APIError `json:"error"`
		}
		if json.Unmarshal(reply.Data, &answer) != nil || answer.Error == nil {
			return fmt.Errorf("NATS refused a part: %s", reply.Data)
		}
		return answer.Error
	})
}

func (l log) commit(ctx context.Context, m *nats.Msg, e *entry, batched bool) error {
	if batched {
		m.Header.Set("Nats-Batch-Commit", "1")
	}
	ctx, cancel := jet.TransferContext(ctx, int64(len(e.data)))
	defer cancel()
	ack, err := l.link.JS.PublishMsg(ctx, m, jetstream.WithRetryAttempts(0))
	if err == nil {
		e.last = ack.Sequence
	}
	return err
}
