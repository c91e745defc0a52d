package server

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"example.com/accrete/internal/cluster"
)

type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

func newMetrics(node *cluster.Node) *metrics {
	histogram := func(name, help, label string) *prometheus.HistogramVec {
		opts := prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(1e-4, 3, 13)}
		return prometheus.NewHistogramVec(opts, []string{label})
	}
	requests := prometheus.CounterOpts{Name: "accrete_requests_total", Help: "Requests answered."}
	m := &metrics{
		registry: prometheus.NewRegistry(),
		requests: prometheus.NewCounterVec(requests, []string{"route", "code"}),
		seconds:  histogram("accrete_request_duration_seconds", "Time taken to answer a request.", "route"),
	}
	upkeep := histogram("accrete_upkeep_duration_seconds", "Time taken by this node's checkpoints and merges.", "work")
	node.Observe(func(work string, took time.Duration) { upkeep.WithLabelValues(work).Observe(took.Seconds()) })
	m.registry.MustRegister(m.requests, m.seconds, upkeep, modelCollector{node},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// observer returns a function that records a route's requests.
func (m *metrics) observer(route string) func(status int, took time.Duration) {
	seconds, ok := m.seconds.WithLabelValues(route), m.requests.WithLabelValues(route, "200")
	return func(status int, took time.Duration) {
		if seconds.Observe(took.Seconds()); status == http.StatusOK {
			ok.Inc()
		} else {
			m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
		}
	}
}

func (s *Server) scrape(context.Context, *call, *struct{}) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	}}, nil
}

// A modelCollector reports the models as they are at each scrape.
type modelCollector struct{ node *cluster.Node }

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("accrete_"+name, help, append([]string{"model"}, labels...), nil)
}

var (
	rowsMetric       = describe("model_rows", "Rows learned by all shards or sites.")
	scoreMetric      = describe("model_recent_score", "Scores over each shard's last 1,000 labelled rows.", "score")
	failingMetric    = describe("model_failing", "1 if the model's status has an error.")
	sitesMetric      = describe("model_sites", "Sites that have pushed.")
	mergedMetric     = describe("model_merged_timestamp_seconds", "When the shards or sites were last merged.")
	duplicatesMetric = describe("duplicate_requests_total", "Requests that repeated an idempotency key.")
	deadMetric       = describe("dead_letters_total", "Messages that could not be learned.")
	labelsMetric     = describe("labels_total", "Late labels and remembered predictions, by outcome.", "outcome")
	lagMetric        = describe("shard_lag_messages", "Messages in the log that the shard has yet to learn.", "shard")
	ownedMetric      = describe("shard_owned", "1 if a living node learns the shard.", "shard")
	gapsMetric       = describe("shard_gap_messages_total", "Messages that were missing from the log.", "shard")
)

// Describe sends nothing, which leaves the collector unchecked: its series come and go.
func (modelCollector) Describe(chan<- *prometheus.Desc) {}

func (c modelCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	for _, r := range c.node.List(ctx, c.node.Models()...) {
		collectModel(out, &r)
	}
}

func collectModel(out chan<- prometheus.Metric, r *cluster.Listing) {
	s := &r.Status
	send := func(kind prometheus.ValueType, desc *prometheus.Desc, v float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, kind, v, append([]string{s.Name}, labels...)...)
	}
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	send(gauge, rowsMetric, float64(r.Rows))
	send(gauge, failingMetric, float64(min(1, len(s.Error))))
	send(gauge, sitesMetric, float64(s.Sites))
	send(counter, duplicatesMetric, float64(s.Duplicates))
	send(counter, deadMetric, float64(s.Dead))
	if s.Merged != nil {
		send(gauge, mergedMetric, float64(s.Merged.Unix()))
	}
	for score, v := range r.Recent {
		send(gauge, scoreMetric, v, score)
	}
	l := &s.Labels
	for outcome, n := range map[string]int64{
		"matched": l.Matched, "repeated": l.Repeated, "unknown": l.Unknown,
		"reversed": l.Reversed, "replaced": l.Replaced, "expired": l.Expired,
		"corrected": l.Corrected, "uncorrected": l.Uncorrected,
	} {
		send(counter, labelsMetric, float64(n), outcome)
	}
	for i, shard := range s.Shards {
		send(gauge, lagMetric, float64(shard.Lag), strconv.Itoa(i))
		send(gauge, ownedMetric, float64(min(1, len(shard.Node))), strconv.Itoa(i))
		send(counter, gapsMetric, float64(shard.Gaps), strconv.Itoa(i))
	}
}
