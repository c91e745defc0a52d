package alert

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/rig"
	"example.com/accrete/learners"
)

const quickly = 20 * time.Millisecond

func openNode(t *testing.T, config cluster.Config) (node *cluster.Node, stop func()) {
	config.Kinds, config.Folder = learners.All(), cmp.Or(config.Folder, t.TempDir())
	node, err := cluster.Open(t.Context(), config)
	rig.Must(t, err)
	stop = sync.OnceFunc(func() { rig.Must(t, node.Close(context.Background())) })
	t.Cleanup(stop)
	return node, stop
}

func create(t *testing.T, node *cluster.Node, name string) *cluster.Model {
	spec := accrete.Spec{Target: "y", Params: accrete.Params{"preset": "fast"}}
	model, _, err := node.Create(t.Context(), name, cluster.Plan{Learner: "forest", Shards: 1, Spec: spec})
	rig.Must(t, err)
	return model
}

func refuseAll(m *Monitor, model string, status int) {
	for range leastRefusals {
		m.Observe(model, "learn", status)
	}
}

func (m *Monitor) firing() []Alert {
	models := m.node.Models()
	return m.Firing(models, m.node.List(context.Background(), models...))
}

// waitFor gives up only after far longer than anything should take.
func waitFor(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(quickly / 4) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// A receiver is a webhook that keeps the notices that it takes.
type receiver struct {
	ignored Kind
	url     string
	status  atomic.Int64

	mu      sync.Mutex
	notices []string
	ids     map[string]int // calls, taken or not
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{ids: map[string]int{}}
	r.status.Store(http.StatusOK)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var n notice
		if err := json.NewDecoder(request.Body).Decode(&n); err != nil || request.URL.Path != "/hook" {
			t.Errorf("a call to %s: %v", request.URL, err)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		status := int(r.status.Load())
		if r.ids[n.ID]++; status == http.StatusOK {
			r.notices = append(r.notices, fmt.Sprint(n.Model, " ", n.Kind, " ", n.Status))
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/hook"
	return r
}

func (r *receiver) await(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	waitFor(t, "notices", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		got = slices.DeleteFunc(slices.Clone(r.notices), func(notice string) bool {
			return r.ignored != "" && strings.Contains(notice, " "+string(r.ignored)+" ")
		})
		return len(got) >= len(want)
	})
	rig.Want(t, "notices", got, want)
}

func isDelivered(m *Monitor) func() bool {
	return func() bool {
		waiting, _ := m.Backlog()
		return waiting == 0
	}
}

func TestTheWebhookIsToldOnceAcrossRefusalsAndARestart(t *testing.T) {
	t.Parallel()
	hook, config := newReceiver(t), cluster.Config{Folder: t.TempDir()}
	hook.status.Store(http.StatusTemporaryRedirect)
	node, stop := openNode(t, config)
	m := Start(node, Config{Webhook: hook.url, Every: quickly})
	create(t, node, "m")
	refuseAll(m, "m", http.StatusUnprocessableEntity)
	waitFor(t, "retries", func() bool { _, failures := m.Backlog(); return failures >= 3 })
	waitFor(t, "both records", func() bool { return len(node.AlertRecords()) == 2 })
	before := m.firing()
	stop()

	hook.status.Store(http.StatusOK)
	var ahead atomic.Int64
	ahead.Store(int64(time.Minute))
	node, _ = openNode(t, config)
	now := func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	m = Start(node, Config{Webhook: hook.url, Every: quickly, Now: now})
	rig.Want(t, "after a restart", m.firing(), before)
	hook.await(t, "m refused firing")
	rig.Want(t, "ids", len(hook.ids), 1)

	m.Observe("m", "learn", http.StatusOK)
	hook.await(t, "m refused firing", "m refused resolved")
	ahead.Add(int64(reportLife))
	waitFor(t, "the records to go", func() bool { return len(node.AlertRecords()) == 0 })
}

func TestThreeNodesTellOnce(t *testing.T) {
	t.Parallel()
	nats, err := natsserver.NewServer(&natsserver.Options{
		Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true,
	})
	rig.Must(t, err)
	nats.Start()
	t.Cleanup(func() { nats.Shutdown(); nats.WaitForShutdown() })
	waitFor(t, "NATS", func() bool { return nats.ReadyForConnections(time.Second) })
	hook, stops := newReceiver(t), map[*cluster.Node]func(){}
	hook.ignored = Failing // which a model is while it moves between nodes, at these short looks
	var model *cluster.Model
	for range 3 {
		node, stop := openNode(t, cluster.Config{URL: nats.ClientURL()})
		stops[node], model = stop, create(t, node, "m") // which has every node look at the others
	}
	var first *Monitor
	var others []*Monitor
	// The clock stands until every node has refused, so that all date that to the same second.
	var resumed atomic.Pointer[time.Time]
	start := time.Now()
	now := func() time.Time {
		if at := resumed.Load(); at != nil {
			return start.Add(time.Since(*at))
		}
		return start
	}
	for node := range stops {
		m := Start(node, Config{Webhook: hook.url, Every: quickly, Now: now})
		if refuseAll(m, "m", http.StatusForbidden); node.IsFirst() {
			first = m
		} else {
			others = append(others, m)
		}
	}
	resumed.Store(new(time.Now()))
	hook.await(t, "m refused firing")
	waitFor(t, "delivery", isDelivered(first))
	since := func(m *Monitor) time.Time {
		alerts := m.firing()
		return alerts[slices.IndexFunc(alerts, func(a Alert) bool { return a.Model == "m" && a.Kind == Refused })].Since
	}
	began := since(first)
	stops[first.node]()

	create(t, others[0].node, "next")
	refuseAll(others[1], "next", http.StatusForbidden)
	hook.await(t, "m refused firing", "next refused firing")
	rig.Want(t, "since", since(others[0]), began)
	rig.Must(t, others[0].node.Known(model.Name()).Delete(t.Context()))
	hook.await(t, "m refused firing", "next refused firing", "m refused resolved")
}

func TestASlowReceiverHoldsUpNothing(t *testing.T) {
	t.Parallel()
	called, release := make(chan struct{}, 8), make(chan struct{})
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		called <- struct{}{}
		<-release
	}))
	t.Cleanup(hook.Close)
	defer close(release)
	node, _ := openNode(t, cluster.Config{})
	m := Start(node, Config{Webhook: hook.URL, Every: quickly})
	create(t, node, "m")
	refuseAll(m, "m", http.StatusBadRequest)
	<-called
	m.Observe("m", "learn", http.StatusOK)
	rig.Want(t, "alerts", len(m.firing()), 0)
	waitFor(t, "its end to be queued", func() bool { waiting, _ := m.Backlog(); return waiting == 2 })
	_, failures := m.Backlog()
	rig.Want(t, "calls that have timed out", failures, 0)
}

func TestOnlyALastingRunOfRefusalsFires(t *testing.T) {
	t.Parallel()
	node, _ := openNode(t, cluster.Config{})
	create(t, node, "m")
	now := time.Now()
	m := newMonitor(node, Config{Now: func() time.Time { return now }})
	for range 3 * leastRefusals {
		m.Observe("m", "predict", http.StatusBadRequest)
		m.Observe("m", "predict", http.StatusOK)
	}
	refuseAll(m, "absent", http.StatusNotFound)
	refuseAll(m, "m", http.StatusTooManyRequests)
	rig.Want(t, "after some refusals and a burst", len(m.firing()), 0)
	now = now.Add(leastOverload)
	m.Observe("m", "learn", http.StatusTooManyRequests)
	m.Observe("m", "predict", http.StatusOK)
	rig.Want(t, "text", m.firing()[0].Text, "every request to learn is refused, the last with 429 Too Many Requests")
	now = now.Add(lingering)
	rig.Want(t, "once nobody asks", len(m.firing()), 0)
}

func TestAnOlderCheckpointClearsNothing(t *testing.T) {
	t.Parallel()
	node, _ := openNode(t, cluster.Config{})
	m, models := newMonitor(node, Config{}), []*cluster.Model{create(t, node, "m")}
	count := func(position uint64, drifts ...cluster.Drift) int {
		return len(m.Firing(models, []cluster.Listing{{Symptoms: cluster.Symptoms{Position: position, Drifts: drifts}}}))
	}
	drift := cluster.Drift{Column: "a"}
	rig.Want(t, "alerts", []int{count(5, drift), count(3), count(6), count(5, drift)}, []int{1, 1, 0, 0})
}

func TestAWebhooksURLIsNeverQuoted(t *testing.T) {
	t.Parallel()
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hook.Close()
	err := newSender(newMonitor(nil, Config{Webhook: hook.URL + "/hunter2"})).post(t.Context(), notice{})
	for _, err := range []error{err, CheckWebhook("example.com/hunter2"), CheckWebhook("http://a b/hunter2")} {
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want an error without the secret", err)
		}
	}
}
