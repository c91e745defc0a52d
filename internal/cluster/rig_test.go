package cluster

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete"
	"example.com/accrete/forest"
)

// startNATS returns the URL of a lone server in this process.
func startNATS(t *testing.T, options server.Options) string {
	options.StoreDir = t.TempDir()
	return runNATS(t, &options).ClientURL()
}

func runNATS(t *testing.T, options *server.Options) *server.Server {
	options.Host, options.Port, options.NoSigs = "127.0.0.1", server.RANDOM_PORT, true
	s, err := server.NewServer(options)
	must(t, err)
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	return s
}

type rig struct {
	*testing.T
	*Node
	closed bool
}

func open(t *testing.T, config Config) *rig {
	t.Helper()
	if config.Kinds == nil {
		config.Kinds = []accrete.Kind{forest.Kind()}
	}
	if config.Folder == "" {
		config.Folder = t.TempDir()
	}
	node, err := Open(t.Context(), config)
	must(t, err)
	r := &rig{T: t, Node: node}
	t.Cleanup(r.close)
	return r
}

func (r *rig) close() {
	if !r.closed {
		r.closed = true
		must(r.T, r.Close(context.Background()))
	}
}

// crash ends the node without a last checkpoint.
func (r *rig) crash() {
	r.closed = true
	r.halt()
	r.link.Close()
}

// halt ends the node's work, but leaves it connected.
func (r *rig) halt() {
	r.end()
	r.jobs.Wait()
	for _, s := range r.localShards() {
		s.stop(errFenced)
		<-s.stopped
	}
}

func plan(shards int) Plan {
	spec := accrete.Spec{Target: "y", Params: accrete.Params{"preset": "fast"}}
	return Plan{Learner: "forest", Spec: spec, Shards: shards}
}

func (r *rig) create(name string, p Plan) *Model {
	r.Helper()
	_, _, err := r.Create(r.Context(), name, p)
	must(r.T, err)
	return r.model(name)
}

// model waits until the model has a home.
func (r *rig) model(name string) *Model {
	r.Helper()
	m, err := r.Model(r.Context(), name)
	must(r.T, err)
	_, err = m.Home(r.Context())
	must(r.T, err)
	return m
}

func rows(n int) *Rows { return &Rows{Data: []byte("a,y\n" + strings.Repeat("1,p\n", n))} }

func (r *rig) learn(m *Model, n int) int64 {
	r.Helper()
	outcome, _, err := m.Learn(r.Context(), rows(n))
	must(r.T, err)
	return outcome.Rows
}

func (r *rig) publish(subject, data string) {
	r.Helper()
	_, err := r.link.JS.Publish(r.Context(), subject, []byte(data))
	must(r.T, err)
}

func (r *rig) stream(name string) jetstream.Stream {
	r.Helper()
	stream, err := r.link.JS.Stream(r.Context(), name)
	must(r.T, err)
	return stream
}

// deadLetters returns the reason and the data of each.
func (r *rig) deadLetters() (letters []string) {
	r.Helper()
	stream := r.stream(deadStream)
	for i := range stream.CachedInfo().State.LastSeq {
		m, err := stream.GetMsg(r.Context(), i+1)
		must(r.T, err)
		letters = append(letters, m.Subject+": "+m.Header.Get("Accrete-Reason")+": "+string(m.Data))
	}
	return letters
}

func (r *rig) report(m *Model) Listing { return r.List(r.Context(), m)[0] }

func waitFor(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// want compares values as they print.
func want(t *testing.T, what string, got, wanted any) {
	t.Helper()
	if g, w := fmt.Sprint(got), fmt.Sprint(wanted); g != w {
		t.Errorf("%s: got %.600s, want %.600s", what, g, w)
	}
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v; want an error with %q", err, phrase)
	}
}
