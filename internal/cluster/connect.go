package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The oldest NATS that will do. It brought atomic batches.
const leastMajor, leastMinor = 2, 12

// A link is a connection to JetStream.
type link struct {
	conn     *nats.Conn
	js       jetstream.JetStream
	replicas int
	guessed  bool      // the replicas, which a lone server may then lower
	embedded *embedded // nil if the server is another process
	room     *room
}

func connect(ctx context.Context, config Config) (l *link, err error) {
	l = &link{replicas: config.Replicas}
	l.room = newRoom(account{l, config.MaxDisk})
	options := connectOptions(config)
	if config.URL == "" {
		if l.embedded, err = startEmbedded(config); err != nil {
			return nil, err
		}
		l.room, options = newRoom(l.embedded), append(options, nats.InProcessServer(l.embedded))
	}
	if l.conn, err = dial(ctx, config, options); err != nil {
		l.close()
		return nil, fmt.Errorf("cannot connect to NATS: %w; check --nats, the credentials, and that the server is running",
			err)
	}
	l.js, err = jetstream.New(l.conn)
	if err = errors.Join(err, checkVersion(l.conn.ConnectedServerVersion())); err != nil {
		l.close()
		return nil, err
	}
	if l.guessed = l.replicas == 0; l.guessed {
		if l.replicas = 1; l.conn.ConnectedClusterName() != "" {
			l.replicas = 3
		}
	}
	return l, nil
}

// dial waits a while for servers that are starting too, as after a power cut.
func dial(ctx context.Context, config Config, options []nats.Option) (*nats.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	for attempt := 0; ; attempt++ {
		conn, err := nats.Connect(config.URL, options...)
		if _, malformed := errors.AsType[*url.Error](err); malformed {
			return nil, errors.New("its URL is malformed") // and may hold a password
		}
		if !errors.Is(err, nats.ErrNoServers) || !sleep(ctx, tick) {
			return conn, err
		}
		if attempt == 0 {
			config.Log.Warn("waiting for NATS to answer")
		}
	}
}

func connectOptions(config Config) []nats.Option {
	log := config.Log
	options := []nats.Option{
		nats.Name("accrete"), nats.MaxReconnects(-1), nats.ReconnectWait(tick), nats.NoCallbacksAfterClientClose(),
		nats.PingInterval(2 * time.Second),
		nats.ReconnectBufSize(-1), // a message that failed must not arrive later
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { log.Warn("lost the connection to NATS", "error", err) }),
		nats.ReconnectHandler(func(c *nats.Conn) { log.Info("reconnected to NATS", "server", c.ConnectedUrlRedacted()) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			log.Warn("NATS reported an error", "error", err)
		}),
	}
	if config.Credentials != "" {
		options = append(options, nats.UserCredentials(config.Credentials))
	}
	if config.RootCA != "" {
		options = append(options, nats.RootCAs(config.RootCA))
	}
	if config.Certificate != "" {
		options = append(options, nats.ClientCert(config.Certificate, config.Key))
	}
	return options
}

func checkVersion(version string) error {
	var major, minor int
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	if err != nil || major < leastMajor || major == leastMajor && minor < leastMinor {
		return fmt.Errorf("the NATS server is version %s; upgrade it to %d.%d or later", version, leastMajor, leastMinor)
	}
	return nil
}

func (l *link) close() {
	if l.conn != nil {
		l.conn.Close()
	}
	if l.embedded != nil {
		l.embedded.stop()
	}
}

// partSize returns how much data fits one message, beside its headers.
func (l *link) partSize() int { return int(min(l.conn.MaxPayload()/2, 512<<10)) }

// largestPart returns the most that a stored message may hold. The API returns it in base64, and a
// leaf node drops its connection at a reply that is past max_payload.
func (l *link) largestPart() int { return int(l.conn.MaxPayload() / 3 * 2) }

// A storedMessage is a message as the JetStream API returns it.
type storedMessage struct {
	Subject  string `json:"subject"`
	Sequence uint64 `json:"seq"`
	Header   []byte `json:"hdrs"`
	Data     []byte `json:"data"`
}

// firstFrom returns a stream's first message at or after a sequence, or nil. It
// asks the stream's leader, whereas the client library may ask a replica that lags.
func (l *link) firstFrom(ctx context.Context, stream string, sequence uint64) (*storedMessage, error) {
	return l.firstOn(ctx, stream, ">", sequence)
}

// firstOn is firstFrom for the messages on a subject.
func (l *link) firstOn(ctx context.Context, stream, subject string, sequence uint64) (*storedMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request := fmt.Appendf(nil, `{"seq":%d,"next_by_subj":%q}`, sequence, subject)
	reply, err := l.conn.RequestWithContext(ctx, "$JS.API.STREAM.MSG.GET."+stream, request)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Message *storedMessage      `json:"message"`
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

// nextMessage returns a stream's first message on a subject, at or after a sequence.
func nextMessage(ctx context.Context, s jetstream.Stream, at uint64, subject string) (*jetstream.RawStreamMsg, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return s.GetMsg(ctx, at, jetstream.WithGetMsgSubject(subject))
}

// subjects returns those of a stream's subjects that match a filter and hold messages. They come
// in one reply, so it is for those that are few.
func (l *link) subjects(ctx context.Context, name, filter string) (map[string]uint64, error) {
	stream, err := l.js.Stream(ctx, name)
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(filter))
	if err != nil {
		return nil, err
	}
	return info.State.Subjects, nil
}

// lastWrites returns when each of a stream's subjects was last written, however many they are.
func (l *link) lastWrites(ctx context.Context, stream string) (map[string]time.Time, error) {
	consumer, err := l.js.CreateConsumer(ctx, stream, jetstream.ConsumerConfig{
		DeliverPolicy: jetstream.DeliverLastPerSubjectPolicy, FilterSubject: ">", HeadersOnly: true,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: time.Minute,
	})
	if err != nil {
		return nil, err
	}
	defer func() { _ = l.js.DeleteConsumer(ctx, stream, consumer.CachedInfo().Name) }() // or it expires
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

func (l *link) purge(ctx context.Context, name string, what ...jetstream.StreamPurgeOpt) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	stream, err := l.js.Stream(ctx, name)
	if err != nil {
		return err
	}
	defer l.room.changed.Store(true)
	return stream.Purge(ctx, what...)
}

// openOrCreate leaves what exists as it is, since an operator may have changed it.
func openOrCreate[T any](ctx context.Context, open, create func(context.Context) (T, error)) (opened T, err error) {
	err = retryCall(ctx, func(ctx context.Context) (err error) {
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
func replicated[T any](l *link, create func(replicas int) (T, error)) (T, error) {
	created, err := create(l.replicas)
	if hasCode(err, codeNotClustered) && l.guessed {
		created, err = create(1)
	}
	switch {
	case hasCode(err, codeNotClustered):
		err = errLoneServer(l.replicas)
	case hasCode(err, codeTooManyStreams):
		err = refuse(ErrConflict, "the NATS account allows no more streams; delete a model, or raise its max_streams")
	}
	return created, err
}

func errLoneServer(replicas int) error {
	return refuse(ErrConflict, "a lone NATS server cannot keep %d replicas; use --replicas 1, or a NATS cluster", replicas)
}

func (l *link) openBucket(ctx context.Context, name string, lifetime time.Duration) (jetstream.KeyValue, error) {
	return openOrCreate(ctx,
		func(ctx context.Context) (jetstream.KeyValue, error) { return l.js.KeyValue(ctx, name) },
		func(ctx context.Context) (jetstream.KeyValue, error) {
			return replicated(l, func(replicas int) (jetstream.KeyValue, error) {
				return l.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: name, TTL: lifetime, Replicas: replicas})
			})
		})
}

func (l *link) createStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	return replicated(l, func(replicas int) (jetstream.Stream, error) {
		config.Replicas = replicas
		return l.js.CreateStream(ctx, config)
	})
}

func (l *link) openStream(ctx context.Context, config jetstream.StreamConfig) error {
	_, err := openOrCreate(ctx,
		func(ctx context.Context) (jetstream.Stream, error) { return l.js.Stream(ctx, config.Name) },
		func(ctx context.Context) (jetstream.Stream, error) { return l.createStream(ctx, config) })
	return err
}
