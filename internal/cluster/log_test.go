package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/cluster/internal/jet"
)

func TestProducersAndDeadLetters(t *testing.T) {
	t.Parallel()
	r := open(t, Config{})
	m := r.create("café 1", plan(2))
	for _, data := range []string{`{"a": 1, "y": "p"}`, `{"a": `, `[{"a": 2, "y": "q"}, {"a": 3, "y": "q"}]`, `{"a": 4}`} {
		r.publish("accrete.rows.caf=C3=A9=201", data)
	}
	must(t, m.MergeNow(t.Context()))
	want(t, "rows and dead letters", []int64{r.report(m).Rows, r.report(m).Dead}, "[3 2]")
	letters := r.deadLetters()
	const cut, unlabelled = `complete it or remove it: {"a": `, `accrete.dead.caf=C3=A9=201: no column is named "y"`
	if len(letters) != 2 || !strings.HasSuffix(letters[0], cut) || !strings.HasPrefix(letters[1], unlabelled) {
		t.Errorf("the dead letters are %q", letters)
	}
}

func TestTheLogIsTrimmedBehindEveryReader(t *testing.T) {
	t.Parallel()
	r := open(t, Config{CheckpointEvery: time.Hour})
	m, follower := r.create("m", plan(1)), plan(1)
	follower.Follows = "m"
	r.learn(m, 1)
	f := r.create("f", follower)
	r.learn(m, 2)
	held := func() uint64 { return r.stream(r.logOf(&m.def).name()).CachedInfo().State.Msgs }

	leader := r.localShard(shardKey(m.def.ID, 0))
	leader.stop(errHandover)
	<-leader.stopped
	want(t, "messages that the follower still needs", held(), 1)
	must(t, f.parts().flush(t.Context()))
	must(t, m.parts().flush(t.Context()))
	waitFor(t, "the log to be trimmed", func() bool { return held() == 0 })
	want(t, "rows", []int64{r.report(m).Rows, r.report(f).Rows}, "[3 2]")
}

func TestAGapIsReported(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*rig, jetstream.Stream) (missing string, err error){
		"in the middle": func(r *rig, s jetstream.Stream) (string, error) { return "2 to 2", s.DeleteMsg(r.Context(), 2) },
		"at the end":    func(r *rig, s jetstream.Stream) (string, error) { return "3 to 3", s.DeleteMsg(r.Context(), 3) },
		"at the start": func(r *rig, s jetstream.Stream) (string, error) {
			return "1 to 1", s.Purge(r.Context(), jetstream.WithPurgeSequence(2))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := open(t, Config{CheckpointEvery: time.Hour})
			m := r.create("m", plan(1))
			for range 3 {
				r.learn(m, 10)
			}
			missing, err := lose(r, r.stream(r.logOf(&m.def).name()))
			must(t, err)
			r.crash()

			r = open(t, r.config)
			m = r.model("m")
			want(t, "rows", r.learn(m, 1), 21)
			want(t, "gaps", r.report(m).Shards[0].Gaps, 1)
			want(t, "dead letters", r.deadLetters(), "[accrete.dead.m: messages "+missing+" are missing from the log: ]")
		})
	}
}

func TestHalfARequestIsNeverLearned(t *testing.T) {
	t.Parallel()
	r := open(t, Config{})
	m := r.create("m", plan(1))
	_, err := r.link.JS.PublishMsg(t.Context(), &nats.Msg{
		Subject: logSubjects + m.def.Log, Data: rows(5).Data,
		Header: nats.Header{jet.PartHeader: {"1/2"}, entryHeader: {`{"op": "rows"}`}},
	})
	must(t, err)
	want(t, "rows", r.learn(m, 1), 1)
}

// A fragile learner panics at a row whose first input is 13.
type fragile struct{ accrete.Learner }

func (f fragile) Learn(b *accrete.Batch) error {
	err := f.Learner.Learn(b)
	if b.Row(0)[0] == 13 {
		panic("unlucky")
	}
	return err
}

func TestAPanicCostsOnlyItsMessage(t *testing.T) {
	t.Parallel()
	kind := forest.Kind()
	kind.New = func(c accrete.Config) (accrete.Learner, error) {
		learner, err := forest.Kind().New(c)
		return fragile{learner}, err
	}
	r := open(t, Config{Kinds: []accrete.Kind{kind}, CheckpointEvery: time.Hour})
	m := r.create("m", plan(1))
	r.learn(m, 5)
	_, _, err := m.Learn(t.Context(), &Rows{Data: []byte("a,y\n1,p\n13,p\n")})
	wantError(t, err, "unlucky")
	want(t, "rows", r.learn(r.model("m"), 1), 6)
}

// A stuck learner waits in Learn until it is let go.
type stuck struct {
	accrete.Learner
	entered, released chan struct{}
}

func (s stuck) Learn(b *accrete.Batch) error {
	s.entered <- struct{}{}
	<-s.released
	return s.Learner.Learn(b)
}

func TestALongUpdateHoldsUpNoPrediction(t *testing.T) {
	t.Parallel()
	kind, entered, released := forest.Kind(), make(chan struct{}), make(chan struct{})
	kind.New = func(c accrete.Config) (accrete.Learner, error) {
		learner, err := forest.Kind().New(c)
		return stuck{learner, entered, released}, err
	}
	r := open(t, Config{Kinds: []accrete.Kind{kind}})
	m := r.create("m", plan(1))
	go func() {
		defer close(released)
		<-entered
		if model, err := m.Serving(t.Context()); err != nil || model.Rows() != 0 { // which needs the model's lock
			t.Errorf("during the update: %v", err)
		}
	}()
	r.learn(m, 1)
	model, err := m.Serving(t.Context())
	must(t, err)
	want(t, "rows after it", model.Rows(), 1)
}

func TestAFencedOwnerStoresNothing(t *testing.T) {
	t.Parallel()
	r := open(t, Config{CheckpointEvery: time.Hour})
	m := r.create("m", plan(1))
	key := shardKey(m.def.ID, 0)
	c, err := r.localShard(key).load(t.Context())
	must(t, err)
	must(t, r.store.shards.Update(t.Context(), key, func(record *shardRecord) error {
		record.Epoch++
		return nil
	}))
	c.position = 99
	want(t, "fenced", errors.Is(c.save(t.Context()), errFenced), true)
	files := r.stream(jet.FilesStream).CachedInfo().State.Msgs
	want(t, "position and files", []uint64{r.store.shards.Get(key).Position, files}, "[0 0]")
}

func TestNothingIsLeftBehind(t *testing.T) {
	t.Parallel()
	r := open(t, Config{})
	subjects := func() uint64 { return r.stream(jet.FilesStream).CachedInfo().State.NumSubjects }
	kept, matches := r.create("kept", plan(1)), r.create("matches", plan(2))
	for range 3 {
		r.learn(kept, 5)
		r.learn(matches, 5)
		must(t, errors.Join(kept.parts().flush(t.Context()), matches.MergeNow(t.Context())))
	}
	waitFor(t, "only the latest files to remain", func() bool { return subjects() == 2*4 })

	// A deletion and two uploads are cut short.
	must(t, r.store.models.Delete(t.Context(), "matches", always))
	r.publish(jet.ChunkSubjects+"nameless", "part")
	_, err := r.files.Put(t.Context(), []byte("never recorded"))
	must(t, err)
	r.crash()

	r = open(t, r.config)
	got := []int{int(subjects()), len(r.store.shards.All()), len(r.store.merges.All())}
	want(t, "subjects and records", got, "[2 1 0]")
	_, err = r.link.JS.Stream(t.Context(), r.logOf(&matches.def).name())
	want(t, "the log is gone", errors.Is(err, jetstream.ErrStreamNotFound), true)
	want(t, "rows of the other", r.learn(r.model("kept"), 1), 16)
}

func TestTimersMergeAndSnapshot(t *testing.T) {
	t.Parallel()
	r := open(t, Config{CheckpointEvery: 1, MergeEvery: 1, SnapshotEvery: 1})
	m := r.create("m", plan(2))
	r.learn(m, 10)
	waitFor(t, "a snapshot of the merge", func() bool {
		all, err := m.Snapshots(t.Context())
		return err == nil && len(all) > 0 && all[len(all)-1].Rows == 10 && all[len(all)-1].Reason == onTimer
	})
}

func TestNewerDataIsLeftAlone(t *testing.T) {
	t.Parallel()
	r := open(t, Config{})
	bucket, err := r.link.JS.KeyValue(t.Context(), "accrete-state")
	must(t, err)
	_, err = bucket.Put(t.Context(), "format.version", fmt.Append(nil, dataFormat+1))
	must(t, err)
	_, err = bucket.Put(t.Context(), "model.m", []byte(`"in another form"`))
	must(t, err)
	_, _, err = r.Create(t.Context(), "n", plan(1))
	wantError(t, err, "a newer release wrote")
	r.close()
	_, err = Open(t.Context(), r.config)
	wantError(t, err, "a newer release wrote")
}

func TestSmallMessages(t *testing.T) {
	t.Parallel()
	url := startNATS(t, server.Options{JetStream: true, MaxPayload: 16 << 10})
	a, b := open(t, Config{URL: url}), open(t, Config{URL: url})
	b.Answer(func(_ context.Context, request []byte) []byte { return append(request, request...) })
	waitFor(t, "the nodes to meet", func() bool { return a.isLive(b.id) })
	reply, err := a.Ask(t.Context(), b.id, make([]byte, 50_000))
	want(t, "reply", []any{len(reply), err}, "[100000 <nil>]")

	m := a.create("m", plan(2))
	want(t, "subject", a.report(m).Subject, "accrete.rows.m")
	for _, r := range []*rig{a, b} {
		if home, _ := r.model("m").Home(t.Context()); home == "" {
			r.learn(r.model("m"), 5000) // more than a message holds
		}
	}
	must(t, m.MergeNow(t.Context()))
	served, err := b.model("m").Serving(t.Context())
	must(t, err)
	want(t, "rows at the other node", served.Rows(), 5000)
}
