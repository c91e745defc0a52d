//go:build soak && unix

package server

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
)

// A flood is some writers that send each request, with a key, until it is acknowledged.
type flood struct {
	t        testing.TB
	stopping atomic.Bool
	resting  atomic.Bool // while the test only waits, a trickle of requests shows as much
	writers  sync.WaitGroup

	mu       sync.Mutex
	acked    map[string]int // rows by label
	requests int
	dead     int // bad records that were sent
}

const floodModel = `{"target": "y", "ignore": ["padding"], "params": {"preset": "fast"}, ` +
	`"max_memory": 4000000, "shards": %d}`

func startFlood(t testing.TB, model string, writers int, nodes ...*process) *flood {
	f := &flood{t: t, acked: map[string]int{}}
	t.Cleanup(f.stop)
	for writer := range writers {
		f.writers.Go(func() {
			random := rand.New(rand.NewPCG(uint64(writer), 1))
			for i := 0; !f.stopping.Load(); i++ {
				label, rows, padding := fmt.Sprint("w", writer, "-", i%3), 1+random.IntN(40), ""
				if random.IntN(40) == 0 {
					padding = strings.Repeat("x", 1_500_000/rows) // so that it takes several messages
				}
				body := "a,padding,y\n" + strings.Repeat(fmt.Sprintf("%d,%s,%s\n", writer, padding, label), rows)
				if !f.send(nodes, random, model, fmt.Sprint(writer, "-", i), body) {
					return
				}
				f.mu.Lock()
				f.acked[label], f.requests = f.acked[label]+rows, f.requests+1
				f.mu.Unlock()
				time.Sleep(f.pause())
			}
		})
	}
	return f
}

func (f *flood) pause() time.Duration {
	if f.resting.Load() {
		return 250 * time.Millisecond
	}
	return 20 * time.Millisecond
}

func (f *flood) send(nodes []*process, random *rand.Rand, model, key, body string) bool {
	for ; f.t.Context().Err() == nil; time.Sleep(f.pause()) {
		node := nodes[random.IntN(len(nodes))].now()
		switch got, err := node.with("Idempotency-Key", key).try("POST "+model+"/learn", body); {
		case err != nil || got.status == http.StatusServiceUnavailable:
		case got.status == http.StatusOK:
			return true
		default:
			f.t.Errorf("learn: %d %s", got.status, got.body)
			return false
		}
	}
	return false
}

func (f *flood) totals() (rows, requests int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, n := range f.acked {
		rows += n
	}
	return rows, f.requests
}

// flow waits until some more requests have been acknowledged.
func (f *flood) flow(requests int) {
	f.t.Helper()
	f.resting.Store(false)
	_, before := f.totals()
	waitFor(f.t, "requests to be acknowledged", func() bool {
		_, now := f.totals()
		return now >= before+requests || f.t.Failed()
	})
}

func (f *flood) stop() {
	f.stopping.Store(true)
	f.writers.Wait()
}

// patiently is object for a cluster that may still be recovering.
func patiently(c client, line string) object {
	c.Helper()
	waitFor(c, line, func() bool {
		got, err := c.try(line, "")
		return err == nil && got.status != http.StatusServiceUnavailable
	})
	return c.object(line, "")
}

// check compares what the model has learned with what was acknowledged.
func (f *flood) check(c client, model string) {
	f.t.Helper()
	f.stop()
	patiently(c, "POST "+model+"/merge")
	described := patiently(c, "GET "+model)
	rows, requests := f.totals()
	got := []any{int(described.number("rows")), described["gaps"], described["dead_letters"]}
	want(f.t, model+": rows, gaps and dead letters", got, []int{rows, 0, f.dead})
	f.t.Logf("%s: %d rows in %d requests, %v of them sent again after being stored",
		model, rows, requests, described["duplicates"])
	if len(described["shards"].([]any)) == 1 {
		want(f.t, model+": rows by label", rowsByLabel(c, model), f.acked)
	}
}

func rowsByLabel(c client, model string) map[string]int {
	learned := map[string]int{}
	for _, class := range patiently(c, "GET "+model+"/tables/classes")["rows"].([]any) {
		learned[object(class.(map[string]any))["class"].(string)] = int(object(class.(map[string]any)).number("rows"))
	}
	return learned
}

var kills = flag.Int("kills", 0, "kills in each part of TestSoakKills; by default 20 alone, and 2 among three nodes")

func TestSoakKills(t *testing.T) {
	t.Parallel()
	t.Run("alone", func(t *testing.T) {
		t.Parallel()
		fake, brokers := startKafka(t)
		server := serve(t, "--data", t.TempDir(), "--checkpoint", "150ms", "--kafka", brokers).start()
		killUnderLoad(t, cmp.Or(*kills, 20), fake, 8, server)
	})
	t.Run("three nodes", func(t *testing.T) {
		t.Parallel()
		fake, brokers := startKafka(t)
		nodes := startNATS(t).nodes(3, "--checkpoint", "1s", "--lease", "2s", "--timeout", "20s", "--kafka", brokers)
		killUnderLoad(t, cmp.Or(*kills, 2), fake, 2, nodes...)
	})
}

// killUnderLoad kills whichever node has the model, while that learns from requests and from topics.
func killUnderLoad(t *testing.T, kills int, fake *kfake.Cluster, writers int, nodes ...*process) {
	nodes[0].ready().ok("PUT m", fmt.Sprintf(floodModel, 1))
	f := startFlood(t, "m", writers, nodes...).addKafka(nodes[0].now(), "m", fake)
	random := rand.New(rand.NewPCG(1, 1))
	for round := range kills {
		f.flow(writers)
		home, _ := strconv.Atoi(owners(nodes[0].now(), "m")[0]) // a lone node has no number
		time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
		nodes[home].kill()
		f.mu.Lock()
		acked := maps.Clone(f.acked)
		f.mu.Unlock()
		learned := rowsByLabel(nodes[home].start().ready(), "m")
		for label, rows := range acked {
			if strings.HasPrefix(label, "w") && learned[label] < rows { // the rest are Kafka's, and may be yet to read
				t.Fatalf("after kill %d the model has %d rows of %s, but %d were acknowledged",
					round+1, learned[label], label, rows)
			}
		}
	}
	f.check(nodes[0].now())
	must(t, nodes[0].end(syscall.SIGTERM))
}

// owners returns the node of each of a model's shards.
func owners(c client, model string) (nodes []string) {
	for _, m := range c.object("GET /v1/models", "")["models"].([]any) {
		for _, shard := range m.(map[string]any)["shards"].([]any) {
			if m.(map[string]any)["name"] == model {
				nodes = append(nodes, shard.(map[string]any)["node"].(string))
			}
		}
	}
	return nodes
}

// waitForOwners waits until the shards are spread evenly over these nodes.
func waitForOwners(c client, model string, nodes ...int) {
	c.Helper()
	waitFor(c, fmt.Sprint("the shards of ", model, " to be on nodes ", nodes), func() bool {
		all, shards := owners(c, model), map[string]int{}
		for _, node := range nodes {
			shards[strconv.Itoa(node)] = 0
		}
		for _, node := range all {
			shards[node]++
		}
		counts := slices.Collect(maps.Values(shards))
		even := len(all) > 0 && len(shards) == len(nodes) && slices.Max(counts)-slices.Min(counts) <= 1
		if !even {
			time.Sleep(100 * time.Millisecond) // each look asks every node
		}
		return even
	})
}

// A trial is a cluster of three nodes under load, on a model of one shard and one of six.
type trial struct {
	*testing.T
	nats   *natsCluster
	nodes  []*process
	floods map[string]*flood
	home   int // of the model of one shard, at the start
}

func startTrial(t *testing.T) *trial {
	t.Parallel()
	tr := &trial{T: t, nats: startNATS(t), floods: map[string]*flood{}}
	tr.nodes = tr.nats.nodes(3, "--checkpoint", "1s", "--merge", "2s", "--timeout", "20s")
	for model, shards := range map[string]int{"one": 1, "six": 6} {
		tr.nodes[0].now().ok("PUT "+model, fmt.Sprintf(floodModel, shards))
		waitForOwners(tr.nodes[1].now(), model, 0, 1, 2)
		tr.floods[model] = startFlood(t, model, 2, tr.nodes...)
	}
	tr.flow()
	tr.home, _ = strconv.Atoi(owners(tr.nodes[0].now(), "one")[0])
	return tr
}

func (tr *trial) flow() {
	tr.Helper()
	for _, f := range tr.floods {
		f.flow(30)
	}
}

// outlast waits until the others have taken the home's shards.
func (tr *trial) outlast() {
	tr.Helper()
	for _, f := range tr.floods {
		f.resting.Store(true)
	}
	start, a, b := time.Now(), (tr.home+1)%3, (tr.home+2)%3
	waitForOwners(tr.nodes[a].now(), "six", a, b)
	waitForOwners(tr.nodes[a].now(), "one", a, b)
	patiently(tr.nodes[a].now(), "GET one")
	tr.Logf("the shards were taken over after %.1f s", time.Since(start).Seconds())
}

func (tr *trial) finish() {
	tr.Helper()
	tr.flow()
	for _, f := range tr.floods {
		f.stopping.Store(true)
	}
	for model, f := range tr.floods {
		f.check(tr.nodes[tr.home].ready(), model)
	}
}

func TestSoakANodeIsKilled(t *testing.T) {
	tr := startTrial(t)
	tr.nodes[tr.home].kill()
	tr.outlast()
	tr.flow()
	waitForOwners(tr.nodes[tr.home].start().ready(), "six", 0, 1, 2)

	leaving := tr.nodes[(tr.home+1)%3]
	must(t, leaving.end(syscall.SIGTERM))
	waitForOwners(tr.nodes[tr.home].now(), "six", tr.home, (tr.home+2)%3)
	tr.finish()
}

func TestSoakANodeIsPausedPastItsLease(t *testing.T) {
	tr := startTrial(t)
	paused, other := tr.nodes[tr.home], tr.nodes[(tr.home+1)%3].now()
	paused.signal(syscall.SIGSTOP)
	tr.outlast()
	for model, f := range tr.floods { // its writers may all be waiting for the paused node
		other.ok("POST "+model+"/learn", "a,y\n1,w0-0\n")
		f.mu.Lock()
		f.acked["w0-0"]++
		f.mu.Unlock()
	}
	patiently(other, "POST six/merge") // so the log is trimmed past what the paused node has read
	paused.signal(syscall.SIGCONT)
	waitForOwners(other, "six", 0, 1, 2)
	tr.finish()
}

func TestSoakANATSServerIsKilled(t *testing.T) {
	tr := startTrial(t)
	leader := tr.nats.servers[tr.nats.logOf("one").CachedInfo().Cluster.Leader]
	leader.kill()
	tr.flow()
	leader.start()
	tr.finish()
}

func TestSoakEverythingRestarts(t *testing.T) {
	tr := startTrial(t)
	all := append(slices.Collect(maps.Values(tr.nats.servers)), tr.nodes...)
	for _, p := range all {
		p.signal(syscall.SIGKILL)
	}
	for _, p := range all {
		p.kill()
	}
	for _, p := range all {
		p.start()
	}
	tr.finish()
}
