package cluster

import (
	"bytes"
	"context"
	"fmt"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"example.com/accrete"
	tables "example.com/accrete/table"
)

// drafted returns a draft that has learned rows from..to, in two tables, and its copy.
func (r *rig) drafted(m *Model, from, to int) (*Draft, *accrete.Model) {
	d, err := m.Draft()
	must(r.T, err)
	r.Cleanup(d.Close)
	copied, err := d.Open(r.Context())
	must(r.T, err)
	t := tables.New("a", "y")
	for i := from; i < to; i++ {
		t.AddRow(fmt.Sprint(i, ".5"), "p")
	}
	_, err = d.Learn(r.Context(), accrete.LearnOptions{}, tables.SourceOf(t.Slice(0, 10), t.Slice(10, t.Len())))
	must(r.T, err)
	return d, copied
}

func TestADraftLosesNoRowsThatCameMeanwhile(t *testing.T) {
	t.Parallel()
	r := open(t, Config{})
	m := r.create("m", plan(1))
	d, _ := r.drafted(m, 0, 30)
	gone, leave := context.WithCancel(t.Context())
	leave()
	want(t, "a client that has gone", []any{d.Commit(gone), r.report(m).Rows}, "[context canceled 0]")
	must(t, d.Commit(t.Context()))
	want(t, "rows, and pieces in the log", []int64{r.report(m).Rows, d.sent.Load()}, "[30 0]")

	d, _ = r.drafted(m, 30, 60)
	r.learn(m, 3)
	must(t, d.Commit(t.Context()))
	want(t, "rows, pieces and dead letters", []int64{r.report(m).Rows, d.sent.Load(), r.report(m).Dead}, "[63 2 0]")
}

func TestADraftWorksAwayFromHome(t *testing.T) {
	t.Parallel()
	home := open(t, Config{URL: startNATS(t, server.Options{JetStream: true})})
	away := open(t, home.config)
	waitFor(t, "the nodes to meet", func() bool { return len(home.lease.LiveNodes())+len(away.lease.LiveNodes()) == 4 })
	node, err := home.create("m", plan(1)).Home(t.Context())
	if must(t, err); node != "" {
		home, away = away, home
	}
	home.learn(home.model("m"), 3)
	d, copied := away.drafted(away.model("m"), 0, 30)
	must(t, d.Commit(t.Context()))
	served, err := away.model("m").AnsweringCopy(t.Context())
	must(t, err)
	got, _ := encodeModel(served)
	wanted, _ := encodeModel(copied)
	want(t, "rows, pieces and the same file", []any{served.Rows(), d.sent.Load(), bytes.Equal(got, wanted)}, "[33 2 true]")
}
