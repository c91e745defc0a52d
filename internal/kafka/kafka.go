// Package kafka has the models of a [cluster.Node] read rows, labels and requests from Kafka
// topics, and write predictions to them. docs/kafka.md is its manual.
//
// No consumer group shares out the work. The node that leads a model reads all of its partitions,
// and each batch goes into the model's log with the offsets that it covers. A batch that does not
// start where the last one ended is refused, so a reader that has been replaced can do no harm.
package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"

	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/kafka/serde"
)

// A Config is what the operator says of Kafka. No request can change it.
type Config struct {
	Brokers  []string // with none, a model that has topics only reports that they are not read
	TLS      *tls.Config
	SASL     sasl.Mechanism
	Registry *serde.Registry

	// Topics, unless empty, are patterns for all that models may name. In them, * stands for
	// any text and {model} for the model's name.
	Topics []string

	Log *slog.Logger

	// Period is the time between looks at the topics, and the unit of other waits. It is
	// half a second by default.
	Period time.Duration
}

// Waits, in periods.
const (
	reportPeriods  = 4   // between writes of a reader's status, each of which every node must read
	pausePeriods   = 4   // without a record, after which rows no longer wait for those that follow
	gracePeriods   = 6   // for which a fault goes unreported, as elections take that long
	backoffPeriods = 30  // at most, between attempts after a fault
	idlePeriods    = 120 // without a record, after which a reader closes its client
)

const (
	callTimeout  = 10 * time.Second // of a request to a broker, with its retries
	batchTimeout = 5 * time.Minute  // to load a model, or to have it take a batch
)

var errNoBrokers = errors.New("the node was started without --kafka; give every node the same Kafka flags")

// A Service runs the readers of the models that its node leads.
type Service struct {
	config Config
	node   *cluster.Node
	client *kgo.Client // for all but fetching; nil with no brokers

	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start returns a running service. It does not wait for a broker, since the
// models must serve while Kafka is down.
func Start(node *cluster.Node, config Config) (s *Service, err error) {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	config.Period = cmp.Or(config.Period, time.Second/2)
	s = &Service{config: config, node: node}
	if len(config.Brokers) > 0 {
		// A record that is given up on may be written twice, which its readers must expect anyway.
		s.client, err = s.newClient(kgo.AllowIdempotentProduceCancellation(), kgo.UnknownTopicRetries(1))
		if err != nil {
			return nil, fmt.Errorf("%w; give --kafka brokers as HOST:PORT", err)
		}
	}
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	s.running.Go(func() { s.run(ctx) })
	return s, nil
}

// Close stops the readers. What they had not handed over is read again by the next.
func (s *Service) Close() {
	s.stop()
	if s.running.Wait(); s.client != nil {
		s.client.Close()
	}
}

func (s *Service) newClient(more ...kgo.Opt) (*kgo.Client, error) {
	opts := []kgo.Opt{
		kgo.SeedBrokers(s.config.Brokers...), kgo.ClientID("accrete"), kgo.DialTLSConfig(s.config.TLS),
		kgo.DisableClientMetrics(), kgo.MetadataMinAge(s.config.Period),
		kgo.RequestRetries(2), kgo.RetryBackoffFn(func(int) time.Duration { return s.config.Period }),
	}
	if s.config.SASL != nil {
		opts = append(opts, kgo.SASL(s.config.SASL))
	}
	return kgo.NewClient(append(opts, more...)...)
}

// A job is one topic of one model, under one revision of its settings.
type job struct {
	model    *cluster.Model
	role     cluster.Role
	revision string
}

// run keeps a reader for each job, and shows each its topic. One look serves them all,
// so a reader with nothing to read needs neither a client nor its model.
func (s *Service) run(ctx context.Context) {
	readers := map[job]*reader{}
	for ticker := time.Tick(s.config.Period); ; {
		readers = s.reassign(ctx, readers)
		topics := map[string]bool{}
		for _, r := range readers {
			topics[r.topic] = true
		}
		views := s.look(ctx, slices.Collect(maps.Keys(topics))...)
		for _, r := range readers {
			r.show(views[r.topic])
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker:
		}
	}
}

func (s *Service) reassign(ctx context.Context, old map[job]*reader) map[job]*reader {
	readers := map[job]*reader{}
	for _, m := range s.node.Models() {
		attached := m.Attachment()
		if attached.Revision == "" || !m.IsLeading() {
			continue
		}
		for role := range attached.Topics.Inputs() {
			j := job{m, role, attached.Revision}
			if readers[j] = old[j]; old[j] == nil {
				readers[j] = s.startReader(ctx, j, &attached)
			}
			delete(old, j)
		}
	}
	for _, r := range old {
		r.stop()
	}
	return readers
}
