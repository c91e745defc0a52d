//go:build soak && linux

package server

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	waitingRows = flag.Int("waiting", 5_000_000, "predictions in BenchmarkWaiting")
	smallModels = flag.Int("models", 5000, "models in BenchmarkManyModels")
)

// peak returns the most memory that the process has had, in MiB.
func (p *process) peak() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	must(p.t, err)
	kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	must(p.t, err)
	return kibibytes / 1024
}

// payment returns the cells of a generated row, and its label.
func payment(id int) (cells, label string) {
	random := rand.New(rand.NewPCG(uint64(id), 1))
	amount, age, shop := 100*random.ExpFloat64(), random.IntN(2000), random.IntN(50)
	fraud := amount > 250 && age < 400 || random.IntN(200) == 0
	return fmt.Sprintf("%.2f,%d,shop%d,%.4f", amount, age, shop, random.Float64()), strconv.FormatBool(fraud)
}

const paymentColumns = "amount,age,shop,risk"

func payments(from, n int) string {
	return numbered(paymentColumns+",y", n, func(i int) string {
		cells, label := payment(from + i)
		return cells + "," + label
	})
}

// inParts calls send with the start and length of each part of so many rows.
func inParts(rows int, send func(from, n int)) {
	const part = 5000
	for from := 0; from < rows; from += part {
		send(from, min(part, rows-from))
	}
}

// BenchmarkWaiting kills the server once when every prediction waits, and again amid their labels.
func BenchmarkWaiting(b *testing.B) {
	server := serve(b, "--data", b.TempDir(), "--timeout", "10m").start()
	c, peak := server.ready(), 0.0
	restart := func() {
		peak = max(peak, server.peak())
		server.kill()
		c = server.start().ready()
	}
	c.ok("PUT m", fastModel)
	c.ok("POST m/learn", payments(-2000, 2000))
	predicting := seconds(func() {
		inParts(*waitingRows, func(from, n int) {
			rows := numbered("id,"+paymentColumns, n, func(i int) string {
				cells, _ := payment(from + i)
				return fmt.Sprint("tx", from+i, ",", cells)
			})
			want(b, "remembered", c.object("POST m/predict", rows)["remembered"], n)
		})
	})
	restart()
	b.ReportMetric(seconds(func() { c.ok("GET m/predictions/tx0", "") }), "restart-s")
	labelling := seconds(func() {
		inParts(*waitingRows, func(from, n int) {
			if from <= *waitingRows/2 && *waitingRows/2 < from+n {
				restart()
			}
			labels := numbered("id,y", n, func(i int) string {
				_, label := payment(from + i)
				return fmt.Sprint("tx", from+i, ",", label)
			})
			want(b, "matched", c.labels("m", labels)["matched"], n)
		})
	})
	want(b, "rows", c.rowCount("m"), *waitingRows+2000)
	b.ReportMetric(float64(*waitingRows)/predicting, "predicted/s")
	b.ReportMetric(float64(*waitingRows)/labelling, "labelled/s")
	b.ReportMetric(max(peak, server.peak()), "peak-MiB")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkManyModels has each learn and predict, and then predict again in random order after a restart.
func BenchmarkManyModels(b *testing.B) {
	server := serve(b, "--data", b.TempDir()).start()
	c, answers := server.ready(), make([]any, *smallModels)
	each := func(do func(name string, i int)) {
		var clients sync.WaitGroup
		var next atomic.Int64
		for range 4 {
			clients.Go(func() {
				for i := int(next.Add(1)) - 1; i < *smallModels; i = int(next.Add(1)) - 1 {
					do(fmt.Sprint("m", i), i)
				}
			})
		}
		clients.Wait()
	}
	const row = `{"amount": 300, "age": 10, "shop": "shop1", "risk": 0.5}`
	b.ReportMetric(seconds(func() {
		each(func(name string, i int) {
			c.ok("PUT "+name, `{"target": "y"}`)
			c.ok("POST "+name+"/learn", payments(100*i, 100))
			answers[i] = c.object("POST "+name+"/predict", row)
		})
	}), "creating-s")
	b.ReportMetric(seconds(func() { c.ok("GET /v1/models", "") }), "listing-s")
	c.ok("GET /metrics", "")
	b.ReportMetric(server.peak(), "first-peak-MiB")
	server.kill()
	b.ReportMetric(seconds(func() { c = server.start().ready() }), "restart-s")
	order := rand.New(rand.NewPCG(1, 1)).Perm(*smallModels)
	b.ReportMetric(seconds(func() {
		each(func(_ string, i int) {
			name := fmt.Sprint("m", order[i])
			want(b, name, c.object("POST "+name+"/predict", row), answers[order[i]])
		})
	}), "reloading-s")
	b.ReportMetric(server.peak(), "second-peak-MiB")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkBulk times one-row predictions, alone and then amid bulk ones, while a row is learned now and then.
func BenchmarkBulk(b *testing.B) {
	c := serve(b, "--data", b.TempDir()).start().ready()
	c.ok("PUT m", `{"target": "y"}`)
	c.ok("POST m/learn", payments(0, 20_000))
	var others sync.WaitGroup
	var ended atomic.Bool
	repeat := func(pause time.Duration, line string, body func(i int) string) {
		others.Go(func() {
			for i := 0; !ended.Load(); i++ {
				c.ok(line, body(i))
				time.Sleep(pause)
			}
		})
	}
	percentile := func() float64 {
		var waits []float64
		for start := time.Now(); time.Since(start) < 10*time.Second; time.Sleep(time.Millisecond) {
			waits = append(waits, seconds(func() { c.ok("POST m/predict", `{"amount": 300, "age": 10}`) }))
		}
		slices.Sort(waits)
		return 1000 * waits[len(waits)*99/100]
	}
	bulk := payments(50_000, 100_000)
	repeat(100*time.Millisecond, "POST m/learn", func(i int) string { return payments(20_000+i, 1) })
	idle := percentile()
	sent, start := 0, time.Now()
	repeat(0, "POST m/predict", func(int) string {
		sent++
		return bulk
	})
	busy := percentile()
	ended.Store(true)
	others.Wait()
	b.ReportMetric(100_000*float64(sent)/time.Since(start).Seconds(), "bulk-rows/s")
	b.ReportMetric(idle, "idle-p99-ms")
	b.ReportMetric(busy, "busy-p99-ms")
	b.ReportMetric(busy/idle, "ratio")
	b.ReportMetric(0, "ns/op")
}
