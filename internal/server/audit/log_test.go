package audit

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/rig"
)

func openLog(t *testing.T, size int64, log *slog.Logger) *Log {
	t.Parallel()
	node, err := cluster.Open(t.Context(), cluster.Config{Folder: t.TempDir()})
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, node.Close(context.Background())) })
	return Open(node, size, log)
}

func (l *Log) actions(t *testing.T, model string) []string {
	page, err := l.Read(t.Context(), Query{Model: model, Limit: 1000})
	rig.Must(t, err)
	return rig.Each(page.Events, func(e Event) string { return e.Action })
}

func TestTheSumsOfManyModelsTakeOneWrite(t *testing.T) {
	l := openLog(t, 1<<20, slog.Default())
	for i := range 3 * sumsAtOnce {
		l.Add(Event{Token: "feed", Action: "learn", Model: fmt.Sprint(i % sumsAtOnce), From: fmt.Sprint(i), Rows: 2})
	}
	page, err := l.Read(t.Context(), Query{Model: "7", Limit: 10})
	rig.Must(t, err)
	sum := page.Events[0]
	rig.Want(t, "sum", fmt.Sprintf("%d %d %d %q", len(page.Events), sum.Requests, sum.Rows, sum.From), `1 3 6 ""`)
	stream, err := l.open(t.Context())
	rig.Must(t, err)
	rig.Want(t, "messages", stream.CachedInfo().State.Msgs, 1)
}

func TestAnEventWaitsForRoom(t *testing.T) {
	var logged strings.Builder
	l := openLog(t, 1<<20, slog.New(slog.NewTextHandler(&logged, nil)))
	stream, err := l.node.OpenStream(t.Context(), jetstream.StreamConfig{
		Name: streamName, Subjects: []string{"accrete.audit.>"}, MaxMsgs: 1, Discard: jetstream.DiscardNew,
	})
	rig.Must(t, err)
	l.Record(t.Context(), Event{Action: "create", Model: "m"})
	l.Record(t.Context(), Event{Action: "delete", Model: "m"})
	rig.Want(t, "while it is full", l.actions(t, "m"), []string{"create"})
	rig.Want(t, "waiting and dropped", fmt.Sprint(l.Backlog()), "1 0")
	rig.Want(t, "it is in the server's log", strings.Contains(logged.String(), "delete"), true)

	rig.Must(t, stream.Purge(t.Context()))
	rig.Want(t, "once there is room", l.actions(t, "m"), []string{"delete"})
	rig.Want(t, "waiting and dropped", fmt.Sprint(l.Backlog()), "0 0")
}

func TestTrimmingKeepsEveryChange(t *testing.T) {
	l := openLog(t, 100, slog.Default())
	l.Record(t.Context(), Event{Action: "create", Model: "m"})
	l.Record(t.Context(), Event{Action: "upload", Model: "m"})
	for _, action := range []string{"old", "new"} {
		l.Add(Event{Action: action, Model: "m"})
		rig.Must(t, l.endPeriod(t.Context()))
	}
	rig.Want(t, "events", l.actions(t, "m"), []string{"create", "upload", "new"})
}

func FuzzParsePosition(f *testing.F) {
	f.Add("12-3")
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := ParsePosition(text); err == nil && text != "" && p.String() != text {
			t.Errorf("%q is read as %v", text, p)
		}
	})
}
