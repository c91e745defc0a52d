package kafka

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/kafka/serde"
	"example.com/accrete/internal/rig"
)

// scenarios run against a fake broker here, and against a real one under the tag kafka.
var scenarios = map[string]func(*site){
	"each record is learned once, in order of time": learnsOnceInOrder,
	"bad records become dead letters":               isolatesBadRecords,
	"requests are answered and meet their labels":   answersRequests,
	"only committed records count":                  readsCommitted,
	"topics lose records, grow and are made anew":   followsChangingTopics,
	"rows in another unit stop the reading":         stopsAtAnotherUnit,
}

func TestScenarios(t *testing.T) {
	t.Parallel()
	_, config := newFake(t)
	runScenarios(t, config)
}

func runScenarios(t *testing.T, config Config) {
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(newSite(t, config))
		})
	}
}

func learnsOnceInOrder(s *site) {
	const n = 1500 // of which each partition has more than one fetch
	topic, records, start := s.topic("rows", 3), counting(0, n), time.Now().Add(-time.Hour)
	client := s.newClient(kgo.ProducerBatchCompression(kgo.NoCompression()))
	for i, r := range records {
		r.Topic, r.Partition, r.Timestamp = topic, int32(i*i%7%3), start.Add(time.Duration(i)*time.Second)
		r.Key = make([]byte, 1000)
	}
	for part := range slices.Chunk(records, n/5) {
		rig.Must(s, client.ProduceSync(s.Context(), part...).FirstErr())
	}
	rival, err := Start(s.node, s.config) // as if it had been replaced, and did not know
	rig.Must(s, err)
	s.attach(cluster.Topics{Rows: topic})
	rig.Want(s, "steps between labels", s.settle(n, 0).Metrics["repeat_mae"], 1)
	rival.Close()

	s.stop()
	s.start()
	for round := range int64(2) { // as inputs of their own, these would be reordered, and then skipped
		again := counting(0, 200)
		slices.Reverse(again)
		s.send(topic, again...)
		rig.Want(s, "scored", s.settle(n+200*(round+1), 0).Scored, n+200*(round+1)-1)
	}
	s.await("the group's offsets", func(cluster.Listing) bool { return s.committed() == n+400 })
}

// committed returns the sum of the offsets that a lag monitor would see.
func (s *site) committed() (sum int64) {
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group = "accrete-" + s.model.Name()
	reply, err := request.RequestWith(s.Context(), s.client)
	rig.Must(s, err)
	for _, t := range reply.Topics {
		for _, p := range t.Partitions {
			sum += p.Offset
		}
	}
	return sum
}

func traced(key, value string) *kgo.Record {
	return &kgo.Record{
		Key: []byte(key), Value: []byte(value), Headers: []kgo.RecordHeader{{Key: "trace", Value: []byte("7")}},
	}
}

func isolatesBadRecords(s *site) {
	topic := s.topic("rows", 1)
	bad := [][2]string{
		{`{"x": 1, "y"}`, "JSON needs a colon"}, {``, "not a JSON object"}, {`[{"x": 1, "y": 2}]`, "not a JSON object"},
		{`{"x": 1, "y": 2} {"x": 1, "y": 2}`, "2 rows"}, {`{"x": 1}`, `"y"`},
		{"\x00\x00\x00\x00\x07", "--kafka-registry"}, {strings.Repeat("x", 1_040_000), "not a JSON object"},
	}
	records := counting(0, 100)
	for i, b := range bad {
		records = slices.Insert(records, 50+5*i, traced("k", b[0]))
	}
	s.send(topic, append(records, &kgo.Record{Key: []byte("a tombstone")})...)
	s.send(topic, values(`{"x": "high", "y": 100}`)...)
	s.attach(cluster.Topics{Rows: topic})
	rig.Want(s, "dirty cells", s.settle(101, int64(len(bad))).Kafka.DirtyCells, 1)

	for _, letter := range s.read(topic+".dead-letters", len(bad)) {
		var offset int
		_, err := fmt.Sscan(headerOf(letter, "accrete-offset"), &offset)
		rig.Must(s, err)
		b := bad[(offset-50)/5]
		rig.WantError(s, fmt.Errorf("%s", headerOf(letter, "accrete-reason")), b[1])
		rig.Want(s, "origin", headerOf(letter, "accrete-topic")+headerOf(letter, "accrete-partition"), topic+"0")
		if got := string(letter.Key) + headerOf(letter, "trace") + string(letter.Value); len(b[0]) < 1e6 {
			rig.Want(s, "key, header and value", got, "k7"+b[0])
		}
	}

	s.pause(func() {
		s.attach(cluster.Topics{Rows: topic, Strict: true})
		s.send(topic, slices.Insert(counting(101, 120), 7, kgo.StringRecord(`{"x": "high", "y": 0}`))...)
	})
	rig.Want(s, "steps between labels", s.settle(120, int64(len(bad))+1).Metrics["repeat_mae"], 1)
}

func answersRequests(s *site) {
	t := cluster.Topics{
		Rows: s.topic("rows", 1), Requests: s.topic("requests", 1), Labels: s.topic("labels", 1),
		Predictions: s.prefix + "predictions", DeadLetters: s.topic("dead", 1),
	}
	s.attach(t)
	s.send(t.Rows, counting(0, 10)...)
	s.settle(10, 0)
	s.send(t.Requests, traced("a", `{"x": 1}`), kgo.KeyStringRecord("customer", `{"id": 17, "x": 2}`),
		kgo.KeyStringRecord("c", `{"id": null, "x": 3}`), kgo.StringRecord(`{"x": 4}`))
	rig.Want(s, "requests that wait", s.awaitError("cannot write predictions").Kafka.Lag[t.Requests] > 0, true)
	s.pause(func() {
		s.send(t.Requests, kgo.KeyStringRecord(strings.Repeat("long", 100), `{"x": 5}`), kgo.StringRecord(`{"z": 1}`))
		s.topic("predictions", 1)
	})
	s.settle(10, 2)

	var got []string
	for _, r := range s.read(t.Predictions, 4) {
		var answer struct {
			ID, Version string
			Prediction  float64
		}
		rig.Must(s, json.Unmarshal(r.Value, &answer))
		got = append(got, fmt.Sprintf("%s/%s/%s/%s/%v/%v",
			r.Key, headerOf(r, "trace"), headerOf(r, "accrete-offset"), answer.ID, answer.Prediction, answer.Version != ""))
	}
	rig.Want(s, "predictions", got, []string{"a/7/0/a/9/true", "customer//1/17/9/true", "c//2/c/9/true", "//3//9/true"})

	s.send(t.Labels, kgo.KeyStringRecord("a", `{"y": 1}`), kgo.StringRecord(`{"y": 2}`),
		kgo.KeyStringRecord("17", `{"label": 3}`), kgo.StringRecord(`{"id": "c", "y": 4}`))
	rig.Want(s, "labels that met their predictions", s.settle(13, 3).Labels.Matched, 3)
}

func readsCommitted(s *site) {
	topic := s.topic("rows", 1)
	s.attach(cluster.Topics{Rows: topic})
	client := s.newClient(kgo.TransactionalID(s.prefix), kgo.DefaultProduceTopic(topic))
	for i, commits := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort, kgo.TryCommit, kgo.TryAbort} {
		rig.Must(s, client.BeginTransaction())
		rig.Must(s, client.ProduceSync(s.Context(), counting(0, 1<<i)...).FirstErr())
		rig.Must(s, client.EndTransaction(s.Context(), commits))
	}
	s.settle(1+4, 0)
}

func followsChangingTopics(s *site) {
	topic := s.prefix + "rows"
	s.attach(cluster.Topics{Rows: topic})
	s.awaitError("no such topic")
	s.send(s.topic("rows", 1), counting(0, 10)...)
	s.settle(10, 0)

	s.ask(&kmsg.CreatePartitionsRequest{TimeoutMillis: 1e4, Topics: []kmsg.CreatePartitionsRequestTopic{
		{Topic: topic, Count: 2},
	}})
	s.await("the partition", func(cluster.Listing) bool {
		return len(s.service.look(s.Context(), topic)[topic].partitions) == 2
	})
	s.client = s.newClient()
	s.send(topic, &kgo.Record{Partition: 1, Value: []byte(`{"x": 1, "y": 10}`)})
	s.settle(11, 0)

	s.pause(func() {
		s.send(topic, counting(11, 21)...)
		s.ask(&kmsg.DeleteRecordsRequest{TimeoutMillis: 1e4, Topics: []kmsg.DeleteRecordsRequestTopic{
			{Topic: topic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: 17}}},
		}})
	})
	s.settle(14, 1)
	rig.WantError(s, fmt.Errorf("%s", headerOf(s.read(topic+".dead-letters", 1)[0], "accrete-reason")), "offsets 10 to 16")

	s.ask(&kmsg.DeleteTopicsRequest{TimeoutMillis: 1e4, Topics: []kmsg.DeleteTopicsRequestTopic{{Topic: &topic}}})
	s.client = s.newClient()
	s.send(s.topic("rows", 1), counting(0, 30)...)
	s.settle(44, 1)

	rig.Must(s, s.model.Detach(s.Context()))
	s.pause(func() { s.send(topic, counting(30, 32)...) })
	s.attach(cluster.Topics{Rows: topic})
	s.settle(46, 1)

	s.pause(func() {
		s.send(topic, counting(32, 40)...)
		s.attach(cluster.Topics{Rows: topic, Start: "latest"})
		s.send(topic, counting(40, 41)...)
		s.attach(cluster.Topics{Rows: topic, Start: "latest", Strict: true})
	})
	s.settle(47, 1)

	s.pause(func() { // as if the model had read records that the brokers then lost
		feed := feedName(cluster.RowsRole, topic, s.service.look(s.Context(), topic)[topic], 0)
		rig.Must(s, s.model.Skip(s.Context(), &cluster.Batch{Cursors: []cluster.Cursor{{Feed: feed, From: 41, To: 50}}}))
		reading := cluster.Reading{Offsets: map[string]int64{feed: 50}}
		rig.Must(s, s.model.Report(s.Context(), s.model.Attachment().Revision, cluster.RowsRole, reading))
	})
	s.settle(47, 2)
	s.send(topic, counting(41, 42)...)
	s.settle(48, 2)
}

// inCents returns rows whose x becomes a hundred times as large at one of them.
func inCents(n, from int) []*kgo.Record {
	return rig.Series(n, func(i int) *kgo.Record {
		x := 10 + float64(i*37%101)/10
		if i >= from {
			x *= 100
		}
		return &kgo.Record{Value: fmt.Appendf(nil, `{"x": %.1f, "y": %d.5}`, x, i%7), Offset: int64(i)}
	})
}

func stopsAtAnotherUnit(s *site) {
	topic := s.topic("rows", 1)
	s.send(topic, inCents(1200, 1030)...)
	s.attach(cluster.Topics{Rows: topic, Accept: []string{"unheard of"}})
	l := s.awaitError("give `accept` with \"x\"")
	rig.Want(s, "no row in cents is learned", l.Rows > 1030-windowRows && l.Rows <= 1030, true)
	rig.Want(s, "rows learned or waiting, and dead", []int64{l.Rows + l.Kafka.Lag[topic], l.Dead}, []int64{1200, 0})
	s.attach(cluster.Topics{Rows: topic, Accept: []string{"x"}})
	s.settle(1200, 0)
}

func TestAnotherUnitIsFoundInATrickle(t *testing.T) {
	t.Parallel()
	_, config := newFake(t)
	s := newSite(t, config)
	_, err := s.model.Home(t.Context())
	r := &reader{
		job: job{model: s.model, role: cluster.RowsRole}, service: s.service, log: s.service.config.Log,
		view: new(view), offsets: map[string]int64{},
	}
	var waiting []*record
	for records := inCents(500, 210); err == nil && len(records) > 0; records = records[1:] {
		waiting, err = r.take(t.Context(), waiting, records[:1], false)
	}
	rig.WantError(t, err, "unlike the model's")
	rig.Want(t, "no row in cents is learned", s.listing().Rows <= 210, true)
}

func TestOutagesMakeNoDeadLetters(t *testing.T) {
	t.Parallel()
	fake, config := newFake(t)
	mock := srfake.New()
	defer mock.Close()
	mock.SeedSchema("rows-value", 1, 7, sr.Schema{Schema: `{"type": "record", "name": "row", "fields": [
		{"name": "x", "type": ["null", "int"]}, {"name": "y", "type": "int"}]}`})
	mock.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusBadGateway)
		return true
	})
	client, err := sr.NewClient(sr.URLs(mock.URL()))
	rig.Must(t, err)
	config.Registry = serde.NewRegistry(client)
	s := newSite(t, config)
	topic := s.topic("rows", 1)
	s.send(topic, values("\x00\x00\x00\x00\x07\x02\x06\x08", "\x00\x00\x00\x00\x07\x00\x0a")...)
	s.attach(cluster.Topics{Rows: topic})
	s.awaitError("the schema registry cannot be read")
	mock.ClearInterceptors()
	rig.Want(t, "the step from 4 to 5", s.settle(2, 0).Metrics["repeat_mae"], 1)

	fault := fake.Fault(kfake.Fault{
		Keys: []kmsg.Key{kmsg.Metadata}, Topic: topic, Err: kerr.TopicAuthorizationFailed, Count: -1,
	})
	s.awaitError("ACLs")
	fault.Remove()
	s.settle(2, 0)
	fake.Close()
	s.awaitError("cannot reach Kafka")
}

func TestIdleReadersHoldNoConsumer(t *testing.T) {
	t.Parallel()
	fake, config := newFake(t)
	s := newSite(t, config)
	topic := s.topic("rows", 2)
	s.send(topic, counting(0, 3)...)
	s.attach(cluster.Topics{Rows: topic})
	s.settle(3, 0)
	var fetches, looks atomic.Int64
	s.pause(func() {
		fake.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
			switch kmsg.Key(request.Key()) {
			case kmsg.Fetch:
				fetches.Add(1)
			case kmsg.ListOffsets:
				looks.Add(1)
			}
			return nil, nil, false
		})
	})
	s.await("some looks", func(cluster.Listing) bool { return looks.Load() > 10 })
	before := fetches.Load() // as the last consumer closed
	s.await("more looks", func(cluster.Listing) bool { return looks.Load() > 50 })
	rig.Want(t, "fetches", fetches.Load(), before)
	s.send(topic, counting(3, 4)...)
	s.settle(4, 0)
}

func TestTopicsThatCannotWorkAreRefused(t *testing.T) {
	t.Parallel()
	_, config := newFake(t)
	config.Topics = []string{"{model}.*", "shared*"}
	s := newSite(t, config)
	s.attach(cluster.Topics{Requests: "shared1", Predictions: "shared2"})
	for phrase, topics := range map[string]cluster.Topics{
		"no topic":              {DeadLetters: "a.dead"},
		"go together":           {Requests: "a.in"},
		"named twice":           {Requests: "a.in", Predictions: "a.in"},
		"cannot name":           {Rows: "a.b c"},
		"Kafka's own":           {Rows: "__consumer_offsets"},
		"--kafka-topics":        {Rows: "b.rows"},
		"cannot go to":          {Rows: "a.x", Labels: "a.x.dead-letters"},
		"through another model": {Requests: "shared2", Predictions: "shared1"},
	} {
		rig.WantError(t, s.service.Check("a", &topics), phrase)
	}
	rig.Must(t, s.service.Check("a", &cluster.Topics{Rows: "a.rows", Requests: "shared2", Predictions: "shared3"}))
	rig.WantError(t, s.service.Check("*", &cluster.Topics{Rows: "b.rows"}), "--kafka-topics")

	s.config.Brokers = nil
	s.pause(func() {})
	s.awaitError("without --kafka")
}

// FuzzRows checks that a record which passes alone is one row among others too, with its key as its id.
func FuzzRows(f *testing.F) {
	for _, value := range []string{`{}`, `{"a": [1, {"b": NaN}], "id": null,}`, "{\"a\": 1} # }", "{\n// }\n}"} {
		f.Add([]byte(value), "key")
	}
	f.Fuzz(func(t *testing.T, value []byte, key string) {
		r := &reader{job: job{role: cluster.LabelsRole}, service: new(Service)}
		row, _, err := r.rowOf(t.Context(), &kgo.Record{Key: []byte(key), Value: value})
		if err != nil {
			return
		}
		request := r.request([][]byte{row, []byte(`{"last": 1}`), row})
		table, err := request.Parse(nil)
		rig.Must(t, err)
		rig.Want(t, "rows", table.Len(), 3)
	})
}
