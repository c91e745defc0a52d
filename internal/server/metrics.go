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

	staleTokens prometheus.Gauge
}

func newMetrics(s *Server) *metrics {
	histogram := func(name, help, label string) *prometheus.HistogramVec {
		opts := prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(1e-4, 3, 13)}
		return prometheus.NewHistogramVec(opts, []string{label})
	}
	requests := prometheus.CounterOpts{Name: "accrete_requests_total", Help: "Requests answered."}
	m := &metrics{
		registry: prometheus.NewRegistry(),
		requests: prometheus.NewCounterVec(requests, []string{"route", "code"}),
		seconds:  histogram("accrete_request_duration_seconds", "Time taken to answer a request.", "route"),
		staleTokens: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "accrete_tokens_stale", Help: "1 while the file of tokens cannot be used, and the old ones hold.",
		}),
	}
	upkeep := histogram("accrete_upkeep_duration_seconds", "Time taken by this node's checkpoints and merges.", "work")
	s.node.Observe(func(work string, took time.Duration) { upkeep.WithLabelValues(work).Observe(took.Seconds()) })
	m.registry.MustRegister(m.requests, m.seconds, upkeep, m.staleTokens, prometheus.CollectorFunc(s.collectBacklogs),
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

// scrape shows a token for some models only those, and nothing of the node.
func (s *Server) scrape(_ context.Context, c *call, _ *struct{}) (*huma.StreamResponse, error) {
	models := prometheus.NewRegistry()
	models.MustRegister(modelCollector{s, s.models(c)})
	shown := prometheus.Gatherers{models}
	if !c.token.isScoped() {
		shown = append(shown, s.metrics.registry)
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		promhttp.HandlerFor(shown, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	}}, nil
}

const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue

func (s *Server) collectBacklogs(out chan<- prometheus.Metric) {
	send := func(kind prometheus.ValueType, name, help string, v float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("accrete_"+name, help, nil, nil), kind, v)
	}
	events, dropped := s.audit.Backlog()
	send(gauge, "audit_waiting_events", "Audit events that could not be stored yet.", float64(events))
	send(counter, "audit_dropped_events_total", "Audit events that were lost, as too many waited.", float64(dropped))
	notices, failures := s.alerts.Backlog()
	send(gauge, "webhook_waiting_notices", "Notices that the webhook has yet to take.", float64(notices))
	send(counter, "webhook_failures_total", "Calls to the webhook that failed.", float64(failures))
}

// A modelCollector reports some models as they are at one scrape.
type modelCollector struct {
	server *Server
	models []*cluster.Model
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("accrete_"+name, help, append([]string{"model"}, labels...), nil)
}

var (
	rowsMetric       = describe("model_rows", "Rows learned by all shards or sites.")
	scoreMetric      = describe("model_recent_score", "Scores over each shard's last 1,000 labelled rows.", "score")
	failingMetric    = describe("model_failing", "1 if the model's status has an error.")
	loadedMetric     = describe("model_loaded", "1 unless the model is idle and in no node's memory.")
	lastRowMetric    = describe("model_last_row_timestamp_seconds", "When it last learned a row or a label.")
	sitesMetric      = describe("model_sites", "Sites that have pushed.")
	mergedMetric     = describe("model_merged_timestamp_seconds", "When the shards or sites were last merged.")
	duplicatesMetric = describe("duplicate_requests_total", "Requests that repeated an idempotency key.")
	deadMetric       = describe("dead_letters_total", "Messages that could not be learned.")
	labelsMetric     = describe("labels_total", "Late labels and remembered predictions, by outcome.", "outcome")
	lagMetric        = describe("shard_lag_messages", "Messages in the log that the shard has yet to learn.", "shard")
	ownedMetric      = describe("shard_owned", "1 if a living node has the shard loaded.", "shard")
	alertMetric      = describe("alert_firing", "1 for each alert, while it lasts.", "kind", "column")
	sinceMetric      = describe("alert_since_timestamp_seconds", "When the alert began.", "kind", "column")
	gapsMetric       = describe("shard_gap_messages_total", "Messages that were missing from the log.", "shard")
)

// Describe sends nothing, which leaves the collector unchecked: its series come and go.
func (modelCollector) Describe(chan<- *prometheus.Desc) {}

func (c modelCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	listings := c.server.node.List(ctx, c.models...)
	for i := range listings {
		collectModel(out, &listings[i])
	}
	for _, a := range c.server.alerts.Firing(c.models, listings) {
		labels := []string{a.Model, string(a.Kind), a.Column}
		out <- prometheus.MustNewConstMetric(alertMetric, gauge, 1, labels...)
		out <- prometheus.MustNewConstMetric(sinceMetric, gauge, float64(a.Since.Unix()), labels...)
	}
}

func collectModel(out chan<- prometheus.Metric, r *cluster.Listing) {
	s := &r.Status
	send := func(kind prometheus.ValueType, desc *prometheus.Desc, v float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, kind, v, append([]string{s.Name}, labels...)...)
	}
	send(gauge, rowsMetric, float64(r.Rows))
	send(gauge, failingMetric, float64(min(1, len(s.Error))))
	send(gauge, sitesMetric, float64(s.Sites))
	send(counter, duplicatesMetric, float64(s.Duplicates))
	send(counter, deadMetric, float64(s.Dead))
	if s.Loaded {
		send(gauge, loadedMetric, 1)
	} else {
		send(gauge, loadedMetric, 0)
	}
	if s.LastRow != nil {
		send(gauge, lastRowMetric, float64(s.LastRow.Unix()))
	}
	if s.Merged != nil {
		send(gauge, mergedMetric, float64(s.Merged.Unix()))
	}
	if k := s.Kafka; k != nil {
		send(counter, kafkaDirtyMetric, float64(k.DirtyCells))
		for topic, lag := range k.Lag {
			send(gauge, kafkaLagMetric, float64(lag), topic)
		}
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
