package server

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/accrete/internal/kafka"
)

func startKafka(t *testing.T) (fake *kfake.Cluster, brokers string) {
	fake, err := kfake.NewCluster(kfake.NumBrokers(2))
	must(t, err)
	t.Cleanup(fake.Close)
	return fake, strings.Join(fake.ListenAddrs(), ",")
}

func (r *rig) useKafka(config kafka.Config) {
	service, err := kafka.Start(r.node, config)
	must(r, err)
	r.Cleanup(service.Close)
	r.server.config.Kafka = service
}

func TestTopicsAreSetListedAndDropped(t *testing.T) {
	r := newRig(t)
	const sharded = `{"target": "y", "shards": 2, "params": {"preset": "fast"}, "kafka": {"rows": "in"}}`
	r.refuses(http.StatusUnprocessableEntity, "PUT m", sharded, "--kafka")
	fake, _ := startKafka(t)
	r.useKafka(kafka.Config{Brokers: fake.ListenAddrs(), Period: 10 * time.Millisecond})
	r.refuses(http.StatusUnprocessableEntity, "PUT m", `{"kafka": {"row": "in"}}`, "row")
	r.refuses(http.StatusConflict, "PUT m", `{"kafka": {"labels": "in"}}`, "no target")
	r.refuses(http.StatusNotFound, "GET m", "")

	r.ok("PUT m", sharded)
	r.refuses(http.StatusConflict, "PUT other", `{"follows": "m", "kafka": {"rows": "in"}}`, "follows")
	awaitMetric := func(series string) {
		waitFor(t, series, func() bool { return strings.Contains(string(r.ok("GET /metrics", "").body), "accrete_"+series) })
	}
	awaitMetric(`model_failing{model="m"} 1`)
	wantKeys(t, "the listing", r.object("GET m", "")["kafka"], "rows lag dirty_cells error")

	must(t, fake.CreateTopic("in", 1, nil))
	client, err := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...), kgo.DefaultProduceTopic("in"))
	must(t, err)
	defer client.Close()
	for _, row := range []string{`{"a": 1, "y": "u"}`, `{"id": 1, "a": 1, "y": "u"}`, `{"a": 2, "y": "v"}`} {
		must(t, client.ProduceSync(t.Context(), kgo.StringRecord(row), kgo.StringRecord(row)).FirstErr())
	}
	awaitMetric(`model_rows{model="m"} 5`) // the row with an id is learned once
	awaitMetric(`kafka_lag_offsets{model="m",topic="in"} 0`)
	awaitMetric(`kafka_dirty_cells_total{model="m"} 0`)

	want(t, "the new topic", r.object("PUT m/kafka", `{"labels": "late"}`).at("kafka", "lag"), "map[late:0]")
	want(t, "topics after detaching", r.object("DELETE m/kafka", "")["kafka"], nil)
}
