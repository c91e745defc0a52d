package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete"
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
	opGap        operation = "gap"        // never stored: these messages are missing
)

// The headers of the log's messages.
const (
	entryHeader = "Accrete-Entry" // an entry as JSON, on its first message
	partHeader  = "Accrete-Part"  // i/n, counting from 1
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

	data        []byte
	parsed      *accrete.Table // the rows of data, if this node has read them already
	first, last uint64         // the sequences of its messages
}

// replacesOrStores reports whether a checkpoint should follow the entry.
func (e *entry) replacesOrStores() bool {
	return e.Operation == opRestore || e.Operation == opForget || e.Operation == opCheckpoint
}

// A log is the stream that one or more models learn from.
type log struct {
	link *link
	id   string
}

func (l log) name() string { return logStreams + l.id }

func (n *Node) logOf(def *definition) log { return log{n.link, def.Log} }

// createLog makes the stream if need be. It also takes the rows that producers publish.
func (n *Node) createLog(ctx context.Context, def *definition) error {
	l, subject := n.logOf(def), rowsSubjects+token(def.Name)
	err := retryCall(ctx, func(ctx context.Context) error {
		name, err := l.link.js.StreamNameBySubject(ctx, subject)
		switch {
		case errors.Is(err, jetstream.ErrStreamNotFound), name == l.name():
			return nil
		case err != nil:
			return err
		}
		if err := n.store.sync(ctx); err != nil {
			return err
		}
		if n.store.models.get(token(def.Name)).ID != def.ID {
			return errDeletedAtOnce
		}
		if strings.HasPrefix(name, logStreams) {
			return n.deleteStream(ctx, name) // left by a deletion that was cut short
		}
		return refuse(ErrConflict, "stream %s takes the subject %s; narrow its subjects", name, subject)
	})
	if err != nil {
		return err
	}
	subjects := []string{logSubjects + l.id, subject}
	return l.link.openStream(ctx, jetstream.StreamConfig{Name: l.name(), Subjects: subjects, AllowAtomicPublish: true})
}

func (l log) state(ctx context.Context) (state jetstream.StreamState, err error) {
	err = call(ctx, func(ctx context.Context) error {
		stream, err := l.link.js.Stream(ctx, l.name())
		if err == nil {
			state = stream.CachedInfo().State
		}
		return err
	})
	return state, err
}

// end returns the sequence of the last message.
func (l log) end(ctx context.Context) (last uint64, err error) {
	err = retry(ctx, func() error {
		state, err := l.state(ctx)
		last = state.LastSeq
		return err
	})
	return last, err
}

var errUncertain = errors.New("NATS did not confirm the request, which may or may not be stored; " + sendAgain)

// append stores the whole entry or none of it, and sets its last sequence. If an
// attempt may have succeeded, it tries again only if a second copy is harmless.
func (l log) append(ctx context.Context, e *entry) error {
	header, err := json.Marshal(e)
	if err != nil {
		return err
	}
	var uncertain error
	err = retry(ctx, func() error {
		committing, err := l.publish(ctx, e, string(header))
		if err != nil && committing && !wasTurnedAway(err) && e.Key == "" && e.Operation != opCheckpoint {
			uncertain = fmt.Errorf("%w (%v)", errUncertain, err)
			return nil
		}
		return err
	})
	return errors.Join(err, uncertain)
}

func wasTurnedAway(err error) bool {
	return errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, nats.ErrReconnectBufExceeded)
}

// publish sends the parts of an entry as an atomic batch, and reports whether it
// got as far as the last, which commits them.
func (l log) publish(ctx context.Context, e *entry, header string) (committing bool, err error) {
	parts, batch := split(e.data, l.link.partSize()), newID()
	message := func(i int) *nats.Msg {
		m := nats.NewMsg(logSubjects + l.id)
		m.Data, m.Header[partHeader] = parts[i], []string{spellPart(i, len(parts))}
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
	for i := range last {
		if err := l.stage(ctx, message(i)); err != nil {
			return false, err
		}
	}
	return true, l.commit(ctx, message(last), e, last > 0)
}

func (l log) stage(ctx context.Context, m *nats.Msg) error {
	return call(ctx, func(ctx context.Context) error {
		reply, err := l.link.conn.RequestMsgWithContext(ctx, m)
		if err == nil && len(reply.Data) > 0 {
			err = fmt.Errorf("NATS refused a part: %s", reply.Data)
		}
		return err
	})
}

func (l log) commit(ctx context.Context, m *nats.Msg, e *entry, batched bool) error {
	if batched {
		m.Header.Set("Nats-Batch-Commit", "1")
	}
	ctx, cancel := transferContext(ctx, int64(len(e.data)))
	defer cancel()
	ack, err := l.link.js.PublishMsg(ctx, m, jetstream.WithRetryAttempts(0))
	if err == nil {
		e.last = ack.Sequence
	}
	return err
}

// split returns at least one part.
func split(data []byte, size int) [][]byte {
	if len(data) == 0 {
		return [][]byte{nil}
	}
	return slices.Collect(slices.Chunk(data, size))
}

func spellPart(i, parts int) string { return strconv.Itoa(i+1) + "/" + strconv.Itoa(parts) }

// An assembly joins the parts of one entry or message.
type assembly struct {
	data []byte
	have int
}

// add takes the next message, and reports whether it completes the whole. A whole
// that lacks a part is dropped.
func (a *assembly) add(header nats.Header, data []byte) (complete bool) {
	var part, parts int
	_, _ = fmt.Sscanf(header.Get(partHeader), "%d/%d", &part, &parts) // else part 0, which fits nowhere
	switch {
	case part == 1:
		*a = assembly{slices.Clip(data), 1}
	case part > 1 && part == a.have+1:
		*a = assembly{append(a.data, data...), part}
	default:
		*a = assembly{}
		return false
	}
	return part == parts
}
