//go:build soak && unix

package server

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A kafkaFlood adds to a flood, through topics: rows, bad records, requests and their late labels.
type kafkaFlood struct {
	*flood
	model     string
	producing sync.WaitGroup
	asked     int
	answered  sync.Map // by key
	answers   atomic.Int64
	distinct  atomic.Int64
}

func (f *flood) addKafka(c client, model string, fake *kfake.Cluster) *kafkaFlood {
	k, topic := &kafkaFlood{flood: f, model: model}, func(use string) string { return model + "." + use }
	for _, use := range []string{"rows", "requests", "labels", "predictions"} {
		must(f.t, fake.CreateTopic(topic(use), 3, nil))
	}
	c.ok("PUT "+model+"/kafka", fmt.Sprintf(`{"rows": %q, "requests": %q, "labels": %q, "predictions": %q}`,
		topic("rows"), topic("requests"), topic("labels"), topic("predictions")))
	broker, err := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...), kgo.ConsumeTopics(topic("predictions")),
		kgo.WithContext(f.t.Context()))
	must(f.t, err)
	f.t.Cleanup(broker.Close)
	go func() {
		for f.t.Context().Err() == nil {
			broker.PollFetches(f.t.Context()).EachRecord(func(r *kgo.Record) {
				if _, again := k.answered.LoadOrStore(string(r.Key), true); !again {
					k.distinct.Add(1)
				}
				k.answers.Add(1)
			})
		}
	}()
	send := func(use string, key int, value, label string) {
		r := &kgo.Record{Topic: topic(use), Key: []byte(strconv.Itoa(key)), Value: []byte(value)}
		broker.Produce(f.t.Context(), r, func(_ *kgo.Record, err error) {
			f.mu.Lock()
			defer f.mu.Unlock()
			if err == nil && label != "" {
				f.acked[label]++
			}
		})
	}
	k.producing.Go(func() {
		const late, rowsEach, badEvery = 50, 5, 40
		labelled := 0
		label := func(upTo int) {
			for ; labelled < upTo; labelled++ {
				send("labels", labelled, `{"y": "late"}`, "late")
			}
		}
		for ; !f.stopping.Load(); time.Sleep(f.pause()) {
			for i := range rowsEach {
				class := fmt.Sprint("k", i%3)
				send("rows", k.asked*rowsEach+i, fmt.Sprintf(`{"a": %d, "y": %q}`, i, class), class)
			}
			if k.asked%badEvery == 0 {
				send("rows", k.asked, "not a row", "")
				f.dead++
			}
			send("requests", k.asked, `{"a": 3}`, "")
			k.asked++
			label(k.asked - late)
		}
		label(k.asked)
		_ = broker.Flush(f.t.Context()) // only what was acknowledged is counted
	})
	return k
}

// flow waits until both the requests and the topics have got further.
func (k *kafkaFlood) flow(requests int) {
	k.t.Helper()
	k.flood.flow(requests)
	before := k.distinct.Load()
	waitFor(k.t, "a prediction", func() bool { return k.distinct.Load() > before })
}

func (k *kafkaFlood) check(c client) {
	k.t.Helper()
	k.stop()
	k.producing.Wait()
	waitFor(k.t, "the topics to be read", func() bool {
		time.Sleep(time.Second)
		patiently(c, "POST "+k.model+"/merge")
		described, lag := patiently(c, "GET "+k.model), 0.0
		for _, offsets := range described.at("kafka", "lag").(map[string]any) {
			lag += offsets.(float64)
		}
		rows, _ := k.totals()
		return lag == 0 && int(described.number("rows")) >= rows && int(k.distinct.Load()) == k.asked
	})
	k.flood.check(c, k.model)
	labels := object(patiently(c, "GET "+k.model)["labels"].(map[string]any))
	got := []any{int(labels.number("matched") + labels.number("reversed")), labels["repeated"], labels["replaced"]}
	want(k.t, k.model+": labels joined and repeated, and requests remembered twice", got, []int{k.asked, 0, 0})
	k.t.Logf("%s: %d Kafka requests had %d predictions; %d bad records", k.model, k.asked, k.answers.Load(), k.dead)
}

func TestSoakTheKafkaPage(t *testing.T) {
	t.Parallel()
	fake, brokers := startKafka(t)
	for _, topic := range []string{"payments", "chargebacks", "scores", "history"} {
		must(t, fake.CreateTopic(topic, 1, nil))
	}
	server := followPage(t, "kafka.md", brokers)
	want(t, "detached", server.object("GET fraud", "")["kafka"], nil)
}

func TestSoakTheKafkaRecipe(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("kcat"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	fake, brokers := startKafka(t)
	for _, topic := range []string{"history", "payments", "scores", "outcomes"} {
		must(t, fake.CreateTopic(topic, 1, nil))
	}
	server := followPage(t, "recipes/kafka.md", brokers)
	fraud := server.object("GET fraud", "")
	want(t, "rows and dead letters", []any{fraud["rows"], fraud["dead_letters"]}, "[3001 0]")
	if p := server.object("GET fraud/predictions/P1", "").at("answer", "p_yes").(float64); p < 0.1 {
		t.Errorf("the suspicious payment got %.3f, and one in 40 is a fraud", p)
	}
}
