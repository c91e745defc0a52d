package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"example.com/accrete/internal/cluster/internal/stored"
	"example.com/accrete/internal/cluster/ledger"
)

func (r *rig) label(m *Model, lines string) ledger.Counts {
	r.Helper()
	outcome, err := m.Label(r.Context(), &Rows{Data: []byte("id,y\n" + lines), ID: "id"})
	must(r.T, err)
	return outcome.Labels
}

func TestAnotherNodeRebuildsTheLedger(t *testing.T) {
	t.Parallel()
	config := Config{URL: startNATS(t, server.Options{JetStream: true})}
	r := open(t, config)
	m := r.create("m", plan(1))
	r.predictWithID(m, "stored")
	must(t, r.flush(t.Context(), &m.def, nil))
	must(t, m.inspect(t.Context(), func(c *checkpointer) error { // a checkpoint that fails half way
		c.ledger.Put(&ledger.Case{ID: stored.Hash("stored"), Closed: true})
		want(t, "committing", c.journal.commit(t.Context(), func(journalRecord) error { return errFenced }), errFenced)
		c.ledger.DropChanges()
		return nil
	}))
	r.predictWithID(m, "later")
	r.close()
	caches, _ := filepath.Glob(filepath.Join(r.config.Folder, "*"))
	want(t, "caches that are left", caches, "[]")

	r = open(t, config)
	want(t, "matched", r.label(r.model("m"), "stored,p\nlater,p\n").Matched, 2)
}

func TestADamagedCacheIsRebuilt(t *testing.T) {
	t.Parallel()
	r := open(t, Config{})
	m := r.create("m", plan(1))
	r.predictWithID(m, "1")
	must(t, r.flush(t.Context(), &m.def, nil))
	r.close()
	files, _ := filepath.Glob(filepath.Join(r.config.Folder, "ledgers", "*", "MANIFEST*"))
	must(t, os.WriteFile(files[0], []byte("rubbish"), 0o600))
	r = open(t, r.config)
	want(t, "matched", r.label(r.model("m"), "1,p\n").Matched, 1)
}

func TestPredictionsExpireWithoutAnotherRequest(t *testing.T) {
	t.Parallel()
	r, p := open(t, Config{}), plan(1)
	p.Retention = "1s"
	m := r.create("m", p)
	for id := range 3 {
		r.predictWithID(m, fmt.Sprint(id))
	}
	matched := r.label(m, "0,p\n").Matched // unless the machine stalls
	must(t, r.flush(t.Context(), &m.def, nil))
	journal := r.stream(logStreams + journalID{model: m.def.ID}.String())
	waitFor(t, "the journal to be empty", func() bool {
		info, err := journal.Info(t.Context())
		return err == nil && info.State.Msgs == 0
	})
	want(t, "counts", []int64{r.report(m).Labels.Expired + matched, r.label(m, "1,p\n").Unknown}, "[3 1]")
}

func TestRecordsOfAFeedAreLearnedOnce(t *testing.T) {
	t.Parallel()
	r := open(t, Config{})
	learn := func(from, to int64) error {
		some := rows(int(to - from))
		some.Batch = &Batch{Cursors: []Cursor{{"topic/0", from, to}}}
		_, _, err := r.model("m").Learn(t.Context(), some)
		return err
	}
	m := r.create("m", plan(1))
	must(t, learn(5, 7))
	must(t, m.Skip(t.Context(), &Batch{Cursors: []Cursor{{"topic/0", 7, 8}}, Dead: 1}))
	r.close()
	r = open(t, r.config)
	want(t, "again, and past a gap", []error{learn(5, 9), learn(9, 10)}, []error{ErrStaleCursor, ErrStaleCursor})
	must(t, learn(8, 9))
	next, err := r.model("m").Cursors(t.Context())
	listing := r.report(r.model("m"))
	want(t, "in the end", []any{next, err, listing.Rows, listing.Dead}, "[map[topic/0:9] <nil> 3 1]")
}
