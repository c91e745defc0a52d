package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cluster/internal/jet"
)

const (
	// With a limit in bytes alone, the client would set aside room for a million messages.
	readAhead, pullBytes = 64, 8 << 20

	// After this long without a message, a reader asks whether there really is none.
	silence = time.Second
)

// A reader yields the entries of a log in order, and a gap for whatever is missing.
type reader struct {
	log      log
	position uint64 // of the last message taken

	messages jetstream.MessagesContext // nil until needed, and after a fault
	consumer string

	entry entry // under assembly
	parts jet.Assembly
}

// next returns nil if no entry comes for a while.
func (r *reader) next(ctx context.Context) (*entry, error) {
	for {
		m, err := r.receive(ctx)
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			return r.checkIdle(ctx)
		}
		var meta *jetstream.MsgMetadata
		if err == nil {
			meta, err = m.Metadata()
		}
		if err != nil {
			r.close()
			return nil, err
		}
		switch sequence := meta.Sequence.Stream; {
		case sequence <= r.position:
		case sequence > r.position+1:
			return r.resume(ctx, sequence-1) // the messages between may only have been lost on the way
		default:
			if e := r.take(m); e != nil {
				e.time = meta.Timestamp
				return e, nil
			}
		}
	}
}

func (r *reader) receive(ctx context.Context) (jetstream.Msg, error) {
	if r.messages == nil {
		if err := jet.Call(ctx, r.open); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	return r.messages.Next(jetstream.NextContext(ctx))
}

// open makes a consumer that is used once. After any doubt, another takes its place.
func (r *reader) open(ctx context.Context) error {
	consumer, err := r.log.link.JS.CreateConsumer(ctx, r.log.name(), jetstream.ConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: r.position + 1,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: time.Minute,
	})
	if err == nil {
		r.consumer = consumer.CachedInfo().Name
		r.messages, err = consumer.Messages(jetstream.PullMaxMessagesWithBytesLimit(
			readAhead, int(max(pullBytes, 2*r.log.link.Conn.MaxPayload()))))
	}
	return err
}

func (r *reader) close() {
	if r.messages != nil {
		r.messages.Stop()
		// NATS would drop it after a minute, by when there may be thousands. Nobody waits for the answer.
		_ = r.log.link.Conn.PublishRequest("$JS.API.CONSUMER.DELETE."+r.log.name()+"."+r.consumer, nats.NewInbox(), nil)
	}
	r.messages = nil
}

// checkIdle tells an idle log from a consumer that has died or a log that was purged.
func (r *reader) checkIdle(ctx context.Context) (*entry, error) {
	state, err := r.log.state(ctx)
	switch {
	case err != nil || state.LastSeq == r.position:
		return nil, err
	case state.LastSeq < r.position:
		return nil, fmt.Errorf("the log ends at message %d, before the checkpoint at %d; restore both from one backup",
			state.LastSeq, r.position)
	}
	return r.resume(ctx, state.LastSeq)
}

// resume starts afresh, knowing that the log has had messages up to last. It
// returns a gap if the stream's leader no longer has the next of them.
func (r *reader) resume(ctx context.Context, last uint64) (gap *entry, err error) {
	r.close()
	next, err := r.log.link.FirstFrom(ctx, r.log.name(), r.position+1)
	if next != nil {
		last = next.Sequence - 1
	}
	if err == nil && last > r.position {
		gap = &entry{Operation: opGap, first: r.position + 1, last: last}
		r.position, r.parts = last, jet.Assembly{}
	}
	return gap, err
}

// take returns the entry that the next message completes, if it does.
func (r *reader) take(m jetstream.Msg) *entry {
	r.position++
	foreign := &entry{Operation: opRows, Format: "json", data: m.Data(), first: r.position, last: r.position}
	if m.Subject() != logSubjects+r.log.id || m.Headers().Get(jet.PartHeader) == "" {
		return foreign
	}
	if header := m.Headers().Get(entryHeader); header != "" {
		if r.entry = (entry{first: r.position}); json.Unmarshal([]byte(header), &r.entry) != nil {
			return foreign
		}
	}
	if !r.parts.Add(m.Headers(), m.Data()) {
		return nil
	}
	e := r.entry
	e.data, e.last, r.parts = r.parts.Data, r.position, jet.Assembly{}
	return &e
}
