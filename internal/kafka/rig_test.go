package kafka

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/rig"
)

// A site is a node and its service, with one model, and a client of the same brokers.
// It uses only what a real broker can do too.
type site struct {
	*testing.T
	config  Config
	folder  string
	prefix  string // of its topics
	node    *cluster.Node
	service *Service
	model   *cluster.Model
	client  *kgo.Client
}

func newFake(t *testing.T) (*kfake.Cluster, Config) {
	fake, err := kfake.NewCluster(kfake.NumBrokers(2), kfake.DefaultNumPartitions(1))
	rig.Must(t, err)
	t.Cleanup(fake.Close)
	return fake, Config{Brokers: fake.ListenAddrs(), Period: 10 * time.Millisecond}
}

var sites atomic.Int64

func newSite(t *testing.T, config Config) *site {
	s := &site{T: t, config: config, folder: t.TempDir(), prefix: fmt.Sprint("t", sites.Add(1), ".")}
	s.start()
	s.client = s.newClient()
	t.Cleanup(func() { s.stop() })
	return s
}

func (s *site) start() {
	var err error
	kind := rig.ForgetterKind()
	s.node, err = cluster.Open(s.Context(), cluster.Config{Kinds: []accrete.Kind{kind}, Folder: s.folder})
	rig.Must(s, err)
	plan := cluster.Plan{Learner: kind.Name, Shards: 1, Spec: accrete.Spec{Target: "y", Goal: accrete.Regress}}
	s.model, _, err = s.node.Create(s.Context(), s.prefix+"m", plan)
	rig.Must(s, err)
	s.service, err = Start(s.node, s.config)
	rig.Must(s, err)
}

func (s *site) stop() {
	s.service.Close()
	rig.Must(s, s.node.Close(context.Background()))
}

// pause stops the readers while something is done.
func (s *site) pause(do func()) {
	s.service.stop()
	s.service.running.Wait()
	do()
	s.service.Close()
	var err error
	s.service, err = Start(s.node, s.config)
	rig.Must(s, err)
}

func (s *site) newClient(opts ...kgo.Opt) *kgo.Client {
	client, err := s.service.newClient(append(opts, kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.RequestRetries(100), kgo.UnknownTopicRetries(-1), kgo.ProducerBatchMaxBytes(1<<20+12))...)
	rig.Must(s, err)
	s.Cleanup(client.Close)
	return client
}

func (s *site) topic(name string, partitions int32) string {
	s.Helper()
	request := kmsg.NewPtrCreateTopicsRequest()
	name = s.prefix + name
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: name, NumPartitions: partitions, ReplicationFactor: 1}}
	reply, err := request.RequestWith(s.Context(), s.client)
	rig.Must(s, err)
	rig.Must(s, kerr.ErrorForCode(reply.Topics[0].ErrorCode))
	return name
}

func (s *site) ask(request kmsg.Request) {
	s.Helper()
	_, err := s.client.Request(s.Context(), request)
	rig.Must(s, err)
}

func (s *site) attach(t cluster.Topics) {
	s.Helper()
	rig.Must(s, s.service.Attach(s.Context(), s.model, &t))
}

func (s *site) send(topic string, records ...*kgo.Record) {
	s.Helper()
	for _, r := range records {
		r.Topic = topic
	}
	rig.Must(s, s.client.ProduceSync(s.Context(), records...).FirstErr())
}

func values(texts ...string) []*kgo.Record { return rig.Each(texts, kgo.StringRecord) }

// counting returns rows whose y counts up, so that the error of repeating the last shows their order.
func counting(from, to int) []*kgo.Record {
	return rig.Series(to-from, func(i int) *kgo.Record {
		return kgo.StringRecord(fmt.Sprintf(`{"x": %d.5, "y": %d}`, 10+(from+i)*7%11, from+i))
	})
}

func (s *site) listing() cluster.Listing { return s.node.List(s.Context(), s.model)[0] }

func (s *site) await(what string, done func(cluster.Listing) bool) cluster.Listing {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(s.config.Period / 2) {
		l := s.listing()
		if done(l) {
			return l
		} else if time.Now().After(deadline) {
			text, _ := json.Marshal(l)
			s.Fatalf("gave up waiting for %s: %s", what, text)
		}
	}
}

// settle waits until the model has read all that its topics hold, and checks what it made of that.
func (s *site) settle(rows, dead int64) cluster.Listing {
	s.Helper()
	s.await("the topics to be read", func(l cluster.Listing) bool {
		attached := s.model.Attachment()
		for role, topic := range attached.Topics.Inputs() {
			v := s.service.look(s.Context(), topic)[topic]
			for p, b := range v.partitions {
				if attached.Readings[role].Offsets[feedName(role, topic, v, p)] != b.end {
					return false
				}
			}
			if v.err != nil || attached.Readings[role].Lag > 0 {
				return false
			}
		}
		return l.Error == "" && l.Rows >= rows && l.Dead >= dead
	})
	l := s.listing()
	rig.Want(s, "rows and dead letters", []int64{l.Rows, l.Dead}, []int64{rows, dead})
	return l
}

func (s *site) awaitError(phrase string) cluster.Listing {
	s.Helper()
	return s.await(phrase, func(l cluster.Listing) bool { return strings.Contains(l.Error, phrase) })
}

// read returns the first records of a topic.
func (s *site) read(topic string, n int) (records []*kgo.Record) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), time.Minute)
	defer cancel()
	for client := s.newClient(kgo.ConsumeTopics(topic)); len(records) < n; {
		records = append(records, client.PollFetches(ctx).Records()...)
		rig.Must(s, ctx.Err())
	}
	rig.Want(s, "records in "+topic, len(records), n)
	return records
}

func headerOf(r *kgo.Record, name string) string {
	for _, h := range r.Headers {
		if h.Key == name {
			return string(h.Value)
		}
	}
	return ""
}
