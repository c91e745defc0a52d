//go:build soak && linux

package server

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.com/accrete/internal/datasets"
)

// Each of these runs once, and reports its own figures: use -benchtime 1x.

func eachPreset(b *testing.B, measure func(b *testing.B, preset string)) {
	for _, preset := range []string{"default", "fast"} {
		b.Run(preset, func(b *testing.B) {
			measure(b, preset)
			b.ReportMetric(0, "ns/op")
		})
	}
}

// asJSON returns simple CSV rows as an array of objects.
func asJSON(header string, rows []string) string {
	names, objects := strings.Split(strings.TrimSpace(header), ","), make([]string, len(rows))
	for i, row := range rows {
		cells := strings.Split(strings.TrimSpace(row), ",")
		for j := range cells {
			if !json.Valid([]byte(cells[j])) {
				cells[j] = strconv.Quote(cells[j])
			}
			cells[j] = strconv.Quote(names[j]) + ":" + cells[j]
		}
		objects[i] = "{" + strings.Join(cells, ",") + "}"
	}
	return "[" + strings.Join(objects, ",") + "]"
}

// electricity returns elec2 as requests of 500 rows, and a request of one.
func electricity(b *testing.B) (batches []string, one string) {
	header, rows := dataFile(b, "elec2.csv")
	for batch := range slices.Chunk(rows, 500) {
		batches = append(batches, asJSON(header, batch))
	}
	return batches, asJSON(header, rows[20_000:20_001])
}

func electricityServer(b *testing.B, preset string) client {
	c := serve(b, "--data", b.TempDir()).start().ready()
	c.ok("PUT m", fmt.Sprintf(`{"target": "class", "params": {"preset": %q}}`, preset))
	return c
}

func seconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

func BenchmarkLearning(b *testing.B) {
	eachPreset(b, func(b *testing.B, preset string) {
		batches, _ := electricity(b)
		c := electricityServer(b, preset)
		alone := seconds(func() {
			run(b, "learn", datasets.Path(b, "elec2.csv"), "--target", "class", "--preset", preset)
		})
		served := seconds(func() {
			for i, batch := range batches {
				c.with("Idempotency-Key", strconv.Itoa(i)).ok("POST m/learn", batch)
			}
		})
		b.ReportMetric(float64(c.rowCount("m"))/served, "rows/s")
		b.ReportMetric(100*alone/served, "%of-command")
	})
}

// hammer sends one request over and over on eight connections, with as little work
// of its own as it can. It returns how long each took.
func hammer(b *testing.B, c client, length time.Duration, line, body string) []time.Duration {
	const format = "%s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
	request := fmt.Appendf(nil, format, line, len(body), body)
	var group sync.WaitGroup
	waits, end := make([][]time.Duration, 8), time.Now().Add(length)
	for i := range waits {
		conn, err := net.Dial("tcp", strings.TrimPrefix(c.url, "http://"))
		must(b, err)
		group.Go(func() {
			defer func() { _ = conn.Close() }()
			for in, sent := bufio.NewReader(conn), time.Now(); sent.Before(end); sent = time.Now() {
				if err := exchange(conn, in, request); err != nil {
					b.Error(err)
					return
				}
				waits[i] = append(waits[i], time.Since(sent))
			}
		})
	}
	group.Wait()
	return slices.Concat(waits...)
}

func exchange(conn net.Conn, in *bufio.Reader, request []byte) error {
	if _, err := conn.Write(request); err != nil {
		return err
	}
	response, err := http.ReadResponse(in, nil)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("got %s", response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

// BenchmarkPredicting takes the route that says the server is alive as an empty handler.
func BenchmarkPredicting(b *testing.B) {
	eachPreset(b, func(b *testing.B, preset string) {
		batches, row := electricity(b)
		c := electricityServer(b, preset)
		for _, batch := range batches {
			c.ok("POST m/learn", batch)
		}
		compare := func(when string) {
			const turns, turn = 10, 500 * time.Millisecond // short turns even out a machine's moods
			var empty, waits []time.Duration
			for range turns {
				empty = append(empty, hammer(b, c, turn, "GET /v2/health/live", "")...)
				waits = append(waits, hammer(b, c, turn, "POST /v1/models/m/predict", row)...)
			}
			slices.Sort(waits)
			b.ReportMetric(float64(len(waits))/(turns*turn).Seconds(), when+"-requests/s")
			b.ReportMetric(100*float64(len(waits))/float64(len(empty)), when+"-%of-empty")
			b.ReportMetric(1000*waits[len(waits)*99/100].Seconds(), when+"-p99-ms")
		}
		compare("idle")
		var stop atomic.Bool
		var writer sync.WaitGroup
		writer.Go(func() {
			for i := 0; !stop.Load(); i++ {
				if _, err := c.try("POST m/learn?again=true", batches[i%len(batches)]); err != nil {
					b.Error(err)
				}
			}
		})
		compare("learning")
		var before, after int
		took := seconds(func() {
			before = c.rowCount("m")
			hammer(b, c, 3*time.Second, "POST /v1/models/m/predict", row)
			after = c.rowCount("m")
		})
		b.ReportMetric(float64(after-before)/took, "rows/s-meanwhile")
		stop.Store(true)
		writer.Wait()
	})
}

func metric(c client, name string) float64 {
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (.*)$`).FindSubmatch(c.ok("GET /metrics", "").body)
	if found == nil {
		c.Fatalf("there is no metric %s", name)
	}
	v, err := strconv.ParseFloat(string(found[1]), 64)
	must(c, err)
	return v
}

// BenchmarkMemory gives the model a budget that it fills early, so that what is left
// to grow is the server. It reports the peak during each quarter of a million rows.
func BenchmarkMemory(b *testing.B) {
	folder := b.TempDir()
	c := serve(b, "--data", folder, "--checkpoint", "5s").start().ready()
	c.ok("PUT m", `{"target": "y", "max_memory": 16777216}`)
	for quarter := range 4 {
		peak := 0.0
		for i := range 500 {
			c.with("Idempotency-Key", fmt.Sprint(quarter, "-", i)).ok("POST m/learn", csvRows(500*quarter+i, 500))
			if i%10 == 0 {
				peak = max(peak, metric(c, "process_resident_memory_bytes"))
			}
		}
		b.ReportMetric(peak/(1<<20), fmt.Sprintf("MiB-by-%04dk", 250*(quarter+1)))
	}
	b.ReportMetric(0, "ns/op")
}

// drain returns how long some nodes of one core each take to learn a waiting log.
func drain(b *testing.B, cores int) float64 {
	const model = `{"target": "class", "shards": 2}`
	nats, batches := startNATS(b), func() []string { all, _ := electricity(b); return slices.Repeat(all, 4) }()
	var nodes []*process
	for core := range cores {
		nodes = append(nodes, newProcess(b, []string{"GOMAXPROCS=1"}, "taskset", "-c", strconv.Itoa(core),
			accretePath, "serve", "--listen", "127.0.0.1:0", "--nats", nats.urls,
			"--node", strconv.Itoa(core), "--lease", "1m").start())
		nodes[core].ready()
	}
	nodes[0].now().ok("PUT m", model)
	waitForOwners(nodes[0].now(), "m", []int{0, 1}[:cores]...)
	for _, node := range nodes {
		node.signal(syscall.SIGSTOP)
	}
	js := nats.jetStream()
	for _, batch := range batches {
		_, err := js.Publish(b.Context(), "accrete.rows.m", []byte(batch))
		must(b, err)
	}
	return seconds(func() {
		for _, node := range nodes {
			node.signal(syscall.SIGCONT)
		}
		for core, node := range nodes { // each knows its own shards at once
			shards := func() []any { return node.now().object("GET /v1/models", "").at("models", 0, "shards").([]any) }
			for slices.ContainsFunc(shards(), func(shard any) bool {
				return shard.(map[string]any)["node"] == strconv.Itoa(core) && shard.(map[string]any)["lag"] != 0.0
			}) {
				time.Sleep(100 * time.Millisecond)
			}
		}
	})
}

func BenchmarkTwoNodes(b *testing.B) {
	took := map[int]float64{}
	for _, cores := range []int{1, 2} {
		b.Run(strconv.Itoa(cores), func(b *testing.B) {
			took[cores] = drain(b, cores)
			b.ReportMetric(4*45312/took[cores], "rows/s")
			b.ReportMetric(took[1]/took[cores], "times-one-node")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkUpkeep measures what sizing a cluster needs, on a NATS cluster.
func BenchmarkUpkeep(b *testing.B) {
	const shards = 4
	batches, _ := electricity(b)
	c := startNATS(b).nodes(1, "--checkpoint", "1h", "--merge", "1h")[0].now()
	c.ok("PUT m", fmt.Sprintf(`{"target": "class", "shards": %d}`, shards))
	cpu := func() float64 { return metric(c, "process_cpu_seconds_total") }
	before := cpu()
	storing := seconds(func() {
		for _, batch := range slices.Repeat(batches, shards) {
			c.ok("POST m/learn", batch)
		}
	})
	waitFor(b, "the log to drain", func() bool { return c.object("GET /v1/models", "").number("models", 0, "lag") == 0 })
	b.ReportMetric(1e6*(cpu()-before)/(shards*45312), "CPU-µs/row")
	b.ReportMetric(shards*45312/storing, "rows-stored/s")
	c.ok("POST m/merge", "")
	for _, work := range []string{"checkpoint", "merge"} {
		series := fmt.Sprintf(`{work=%q}`, work)
		const name = "accrete_upkeep_duration_seconds"
		b.ReportMetric(metric(c, name+"_sum"+series)/metric(c, name+"_count"+series), "s/"+work)
	}
	b.ReportMetric(float64(len(c.ok("GET m/file", "").body))/(1<<20), "MiB/merged-model")
	b.ReportMetric(0, "ns/op")
}
