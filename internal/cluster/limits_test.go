package cluster

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/refusal"
)

func openSmall(t *testing.T, limits server.JSLimitOpts) *rig {
	url := startNATS(t, server.Options{JetStream: true, MaxPayload: 4 << 10, JetStreamLimits: limits})
	return open(t, Config{URL: url})
}

func TestAHeartbeatFitsWithManyModels(t *testing.T) {
	t.Parallel()
	r := openSmall(t, server.JSLimitOpts{})
	r.halt()
	beat := heartbeat{Name: "node", Shards: map[string]progress{"z.0": {Error: "stuck"}}}
	for i := range 5000 {
		beat.Shards[shardKey(fmt.Sprint(i), 0)] = progress{Position: 1}
	}
	value, err := beat.encode(r.link.PartSize())
	must(t, err)
	must(t, r.lease.Renew(t.Context(), value))
	beat, err = r.heartbeatOf(t.Context(), r.id)
	want(t, "name, error and others", []any{beat.Name, beat.Shards["z.0"].Error, len(beat.Shards) > 1, err},
		"[node stuck true <nil>]")
}

func TestARecordMayOutgrowAMessage(t *testing.T) {
	t.Parallel()
	r := openSmall(t, server.JSLimitOpts{})
	store := func(n int) error {
		return r.store.sites.Update(t.Context(), "m", func(sites *[]siteRecord) error {
			for i := range n {
				*sites = append(*sites, siteRecord{Site: Site{Name: fmt.Sprint("site", i)}, File: jet.NewID()})
			}
			return nil
		})
	}
	must(t, store(100))
	wantError(t, store(900), "raise max_payload")
	want(t, "sites at another node", len(open(t, r.config).store.sites.Get("m")), 100)
}

// wide returns one row of about this many bytes.
func wide(size int) *Rows { return &Rows{Data: []byte("a,y\n" + strings.Repeat("x", size) + ",p\n")} }

func TestABatchStaysWithinItsLimit(t *testing.T) {
	t.Parallel()
	r := openSmall(t, server.JSLimitOpts{})
	m := r.create("m", plan(1))
	_, _, err := m.Learn(t.Context(), wide(3000<<10))
	want(t, "too large", errors.Is(err, refusal.ErrTooLarge), true)
	wantError(t, err, "raise its max_payload")
	outcome, _, err := m.Learn(t.Context(), wide(2100<<10)) // more than 1,000 ordinary parts
	want(t, "rows", []any{outcome.Rows, err}, "[1 <nil>]")

	r = openSmall(t, server.JSLimitOpts{MaxBatchSize: 3})
	_, _, err = r.create("m", plan(1)).Learn(t.Context(), wide(7<<10))
	wantError(t, err, "limits.batch.max_msgs")
}

func TestBatchesTakeTurns(t *testing.T) {
	t.Parallel()
	r := openSmall(t, server.JSLimitOpts{MaxBatchInflightPerStream: 1})
	m := r.create("m", plan(1))
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			_, _, err := m.Learn(t.Context(), wide(20<<10))
			want(t, "error", err, nil)
		})
	}
	writers.Wait()
	want(t, "rows", r.report(m).Rows, 4)
}

func TestABatchThatTimedOutIsSurelyNotStored(t *testing.T) {
	t.Parallel()
	r := openSmall(t, server.JSLimitOpts{MaxBatchTimeout: 1})
	l := r.logOf(&r.create("m", plan(1)).def)
	e := &entry{Operation: opRows, data: make([]byte, 3<<10)}
	waitFor(t, "a commit that comes too late", func() bool {
		committing, err := l.publish(t.Context(), e, "{}")
		if committing && err != nil {
			want(t, "turned away", wasTurnedAway(err, true), true)
			wantError(t, l.explain(t.Context(), e, err), "limits.batch.timeout")
		}
		return committing && err != nil
	})
}

// startLeaf returns the URL of a leaf node, which has JetStream or else uses its hub's.
func startLeaf(t *testing.T, ownJetStream bool) string {
	hub := &server.Options{JetStream: !ownJetStream, MaxPayload: 8 << 10, StoreDir: t.TempDir()}
	hub.LeafNode.Host, hub.LeafNode.Port = "127.0.0.1", server.RANDOM_PORT
	hub.JsAccDefaultDomain = map[string]string{server.DEFAULT_GLOBAL_ACCOUNT: ""}
	s := runNATS(t, hub)
	leaf := server.Options{ServerName: "leaf", JetStream: ownJetStream, MaxPayload: hub.MaxPayload}
	if !ownJetStream {
		leaf.JsAccDefaultDomain = hub.JsAccDefaultDomain
	}
	address := &url.URL{Scheme: "nats", Host: fmt.Sprint("127.0.0.1:", hub.LeafNode.Port)}
	leaf.LeafNode.Remotes = []*server.RemoteLeafOpts{{URLs: []*url.URL{address}}}
	defer waitFor(t, "the leaf to connect", func() bool { return s.NumLeafNodes() == 1 })
	return startNATS(t, leaf)
}

func TestALeafNodeIsNoCluster(t *testing.T) {
	t.Parallel()
	for _, ownJetStream := range []bool{true, false} {
		config := Config{URL: startLeaf(t, ownJetStream), Replicas: 3}
		_, err := Open(t.Context(), config)
		wantError(t, err, "--replicas 1")
		r := open(t, Config{URL: config.URL})
		want(t, "rows", r.learn(r.create("m", plan(1)), 3), 3)
	}
}

func TestASweepListsMoreThanAMessageHolds(t *testing.T) {
	t.Parallel()
	r := open(t, Config{URL: startLeaf(t, false)})
	const chunks = "$O.accrete-files.C."
	for range 1100 {
		must(t, r.link.Conn.Publish(chunks+jet.NewID(), nil))
	}
	r.publish(chunks+"last", "")
	must(t, r.sweep(t.Context(), time.Hour))
	written, err := r.link.LastWrites(t.Context(), "OBJ_accrete-files")
	want(t, "subjects", []any{len(written), err}, "[1101 <nil>]")
}
