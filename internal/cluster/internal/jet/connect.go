package jet

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The oldest NATS that will do. It brought atomic batches.
const leastMajor, leastMinor = 2, 12

// A Server says where NATS is, and what may be stored there.
type Server struct {
	// URL lists the servers, with commas between. If it is empty, one is run in this process,
	// which stores in Folder and opens no port.
	URL, Folder string

	// These files are for connecting to URL.
	Credentials, RootCA, Certificate, Key string

	Replicas int   // of what is created; the default is 3 on a NATS cluster, else 1
	MaxDisk  int64 // bytes, near which new data is refused
	Log      *slog.Logger
}

// A Link is a connection to JetStream.
type Link struct {
	Conn     *nats.Conn
	JS       jetstream.JetStream
	replicas int
	guessed  bool      // the replicas, which a lone server may then lower
	embedded *embedded // nil if the server is another process
	Room     *Room
}

// Connect starts the server first, if it has no URL.
func Connect(ctx context.Context, config Server) (l *Link, err error) {
	l = &Link{replicas: config.Replicas}
	l.Room = newRoom(account{l, config.MaxDisk})
	options := connectOptions(config)
	if config.URL == "" {
		if l.embedded, err = startEmbedded(config); err != nil {
			return nil, err
		}
		l.Room, options = newRoom(l.embedded), append(options, nats.InProcessServer(l.embedded))
	}
	if l.Conn, err = dial(ctx, config, options); err != nil {
		l.Close()
		return nil, fmt.Errorf("cannot connect to NATS: %w; check --nats, the credentials, and that the server is running",
			err)
	}
	l.JS, err = jetstream.New(l.Conn)
	if err = errors.Join(err, checkVersion(l.Conn.ConnectedServerVersion())); err != nil {
		l.Close()
		return nil, err
	}
	if l.guessed = l.replicas == 0; l.guessed {
		if l.replicas = 1; l.Conn.ConnectedClusterName() != "" {
			l.replicas = 3
		}
	}
	return l, nil
}

// dial waits a while for servers that are starting too, as after a power cut.
func dial(ctx context.Context, config Server, options []nats.Option) (*nats.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	for attempt := 0; ; attempt++ {
		conn, err := nats.Connect(config.URL, options...)
		if _, malformed := errors.AsType[*url.Error](err); malformed {
			return nil, errors.New("its URL is malformed") // and may hold a password
		}
		if !errors.Is(err, nats.ErrNoServers) || !Sleep(ctx, Tick) {
			return conn, err
		}
		if attempt == 0 {
			config.Log.Warn("waiting for NATS to answer")
		}
	}
}

func connectOptions(config Server) []nats.Option {
	log := config.Log
	options := []nats.Option{
		nats.Name("accrete"), nats.MaxReconnects(-1), nats.ReconnectWait(Tick), nats.NoCallbacksAfterClientClose(),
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

// CheckJetStream saves a minute of retrying what can never work.
func (l *Link) CheckJetStream(ctx context.Context) error {
	var err error
	alone := l.Conn.ConnectedClusterName() == ""
	for { // a cluster may be starting, and a leaf node may have yet to reach its hub
		err = Call(ctx, func(ctx context.Context) error {
			_, err := l.JS.AccountInfo(ctx)
			return err
		})
		if alone || !errors.Is(err, jetstream.ErrJetStreamNotEnabled) || !Sleep(ctx, Tick) {
			break
		}
	}
	switch {
	case errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return errors.New("the NATS server has no JetStream for this account; enable it, as with nats-server --jetstream")
	case alone && l.replicas > 1:
		return errLoneServer(l.replicas)
	}
	return nil
}

// IsLone reports whether the server runs in this process, so that no other node can use it.
func (l *Link) IsLone() bool { return l.embedded != nil }

// Close also stops a server that runs in this process.
func (l *Link) Close() {
	if l.Conn != nil {
		l.Conn.Close()
	}
	if l.embedded != nil {
		l.embedded.stop()
	}
}

// PartSize returns how much data fits one message, beside its headers.
func (l *Link) PartSize() int { return int(min(l.Conn.MaxPayload()/2, 512<<10)) }

// LargestPart returns the most that a stored message may hold. The API returns it in base64, and a
// leaf node drops its connection at a reply that is past max_payload.
func (l *Link) LargestPart() int { return int(l.Conn.MaxPayload() / 3 * 2) }
