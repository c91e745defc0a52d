package jet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cluster/refusal"
)

// A Message is a message as the JetStream API returns it.
type Message struct {
	Subject  string `json:"subject"`
	Sequence uint64 `json:"seq"`
	Header   []byte `json:"hdrs"`
	Data     []byte `json:"data"`
}

// FirstFrom returns a stream's first message at or after a sequence, or nil. It
// asks the stream's leader, whereas the client library may ask a replica that lags.
func (l *Link) FirstFrom(ctx context.Context, stream string, sequence uint64) (*Message, error) {
	return l.firstOn(ctx, stream, ">", sequence)
}

// firstOn is firstFrom for the messages on a subject.
func (l *Link) firstOn(ctx context.Context, stream, subject string, sequence uint64) (*Message, error) {
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	request := fmt.Appendf(nil, `{"seq":%d,"next_by_subj":%q}`, sequence, subject)
	reply, err := l.Conn.RequestWithContext(ctx, "$JS.API.STREAM.MSG.GET."+stream, request)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Message *Message            `json:"message"`
		Error   *jetstream.APIError `json:"error"`
	}
	if err := json.Unmarshal(reply.Data, &answer); err != nil {
		return nil, err
	}
	if answer.Error != nil && answer.Error.ErrorCode != jetstream.JSErrCodeMessageNotFound {
		return nil, answer.Error
	}
	return answer.Message, nil
}

// NextMessage returns a stream's first message on a subject, at or after a sequence.
func NextMessage(ctx context.Context, s jetstream.Stream, at uint64, subject string) (*jetstream.RawStreamMsg, error) {
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	return s.GetMsg(ctx, at, jetstream.WithGetMsgSubject(subject))
}

// subjects returns those of a stream's subjects that match a filter and hold messages. They come
// in one reply, so it is for those that are few.
func (l *Link) subjects(ctx context.Context, name, filter string) (map[string]uint64, error) {
	stream, err := l.JS.Stream(ctx, name)
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(filter))
	if err != nil {
		return nil, err
	}
	return info.State.Subjects, nil
}

// LastWrites returns when each of a stream's subjects was last written, however many they are.
func (l *Link) LastWrites(ctx context.Context, stream string) (map[string]time.Time, error) {
	consumer, err := l.JS.CreateConsumer(ctx, stream, jetstream.ConsumerConfig{
		DeliverPolicy: jetstream.DeliverLastPerSubjectPolicy, FilterSubject: ">", HeadersOnly: true,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: time.Minute,
	})
	if err != nil {
		return nil, err
	}
	defer func() { _ = l.JS.DeleteConsumer(ctx, stream, consumer.CachedInfo().Name) }() // or it expires
	written := map[string]time.Time{}
	for pending := consumer.CachedInfo().NumPending; pending > 0; {
		const page = 1000
		batch, err := consumer.FetchNoWait(int(min(pending, page)))
		if err != nil {
			return nil, err
		}
		before := pending
		for m := range batch.Messages() {
			meta, err := m.Metadata()
			if err != nil {
				return nil, err
			}
			written[m.Subject()], pending = meta.Timestamp, meta.NumPending
		}
		if err := batch.Error(); err != nil {
			return nil, err
		}
		if pending == before { // the rest have been deleted meanwhile
			break
		}
	}
	return written, nil
}

// Purge deletes some of a stream's messages.
func (l *Link) Purge(ctx context.Context, name string, what ...jetstream.StreamPurgeOpt) error {
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	stream, err := l.JS.Stream(ctx, name)
	if err != nil {
		return err
	}
	defer l.Room.changed.Store(true)
	return stream.Purge(ctx, what...)
}

// openOrCreate leaves what exists as it is, since an operator may have changed it.
func openOrCreate[T any](ctx context.Context, open, create func(context.Context) (T, error)) (opened T, err error) {
	err = RetryCall(ctx, func(ctx context.Context) (err error) {
		opened, err = open(ctx)
		if errors.Is(err, jetstream.ErrBucketNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
			opened, err = create(ctx)
		}
		return err
	})
	return opened, err
}

// replicated creates something with the link's replicas. A leaf node gives a cluster's name even
// if it is alone, so only JetStream's answer shows whether it can keep several.
func replicated[T any](l *Link, create func(replicas int) (T, error)) (T, error) {
	created, err := create(l.replicas)
	if HasCode(err, codeNotClustered) && l.guessed {
		created, err = create(1)
	}
	switch {
	case HasCode(err, codeNotClustered):
		err = errLoneServer(l.replicas)
	case HasCode(err, codeTooManyStreams):
		err = refusal.Conflict("the NATS account allows no more streams; delete a model, or raise its max_streams")
	}
	return created, err
}

func errLoneServer(replicas int) error {
	return refusal.Conflict("a lone NATS server cannot keep %d replicas; use --replicas 1, or a NATS cluster", replicas)
}

func (l *Link) openBucket(ctx context.Context, name string, lifetime time.Duration) (jetstream.KeyValue, error) {
	return openOrCreate(ctx,
		func(ctx context.Context) (jetstream.KeyValue, error) { return l.JS.KeyValue(ctx, name) },
		func(ctx context.Context) (jetstream.KeyValue, error) {
			return replicated(l, func(replicas int) (jetstream.KeyValue, error) {
				return l.JS.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: name, TTL: lifetime, Replicas: replicas})
			})
		})
}

func (l *Link) createStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	return replicated(l, func(replicas int) (jetstream.Stream, error) {
		config.Replicas = replicas
		return l.JS.CreateStream(ctx, config)
	})
}

// OpenStream creates a stream unless it exists.
func (l *Link) OpenStream(ctx context.Context, config jetstream.StreamConfig) error {
	_, err := openOrCreate(ctx,
		func(ctx context.Context) (jetstream.Stream, error) { return l.JS.Stream(ctx, config.Name) },
		func(ctx context.Context) (jetstream.Stream, error) { return l.createStream(ctx, config) })
	return err
}

// Publish returns the message's sequence.
func (l *Link) Publish(ctx context.Context, m *nats.Msg, opts ...jetstream.PublishOpt) (sequence uint64, err error) {
	err = Call(ctx, func(ctx context.Context) error {
		ack, err := l.JS.PublishMsg(ctx, m, opts...)
		if err == nil {
			sequence = ack.Sequence
		}
		return err
	})
	return sequence, l.Room.Explain(ctx, err)
}
