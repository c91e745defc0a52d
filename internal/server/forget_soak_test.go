//go:build soak && unix

package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestSoakKillsWhileForgetting(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	server := serve(t, "--data", folder).start()
	snapshot := plant(server.ready())
	var seen []int64
	for pause := 5 * time.Millisecond; ; pause += pause / 2 {
		answer := make(chan *response)
		go func(c client) {
			r, _ := c.with("Idempotency-Key", "erase").try("POST m/forget", byTown) // which the kill may cut short
			answer <- r
		}(server.now())
		time.Sleep(pause)
		server.kill()
		r := <-answer
		if r != nil && r.status == http.StatusOK {
			want(t, "files with the town once it has answered", holding(t, folder, planted), "[]")
			want(t, "the count", strings.Contains(string(r.body), `"removed":12,`), true)
		}
		c := server.start().ready()
		c.ok("POST f/merge", "")
		forgotten := c.model("m").Summary().Forgotten
		want(t, "all rows or none", forgotten == 0 || forgotten == 12, true)
		want(t, "the follower has the town", strings.Contains(fileOf(t, c.model("f")), planted), forgotten == 0)
		if seen = append(seen, forgotten); r != nil && r.status == http.StatusOK {
			break
		}
	}
	t.Log("rows forgotten after each kill:", seen)
	checkForgotten(server.now(), snapshot)
	want(t, "files with the town", holding(t, folder, planted), "[]")
}

func TestSoakThreeNodesForget(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	nodes := nats.nodes(3)
	snapshot := plant(nodes[0].now())
	stored := func() (paths []string) {
		for _, folder := range nats.folders {
			paths = append(paths, holding(t, folder, planted)...)
		}
		return paths
	}
	want(t, "the town is stored", len(stored()) > 0, true)
	done := nodes[1].now().object("POST f/forget", byTown)
	want(t, "removed", []any{done["removed"], done.at("others", "m", "removed"), done["erased"]}, "[12 12 true]")
	for i, node := range nodes {
		want(t, fmt.Sprint("the town at node ", i), strings.Contains(fileOf(t, node.now().model("f")), planted), false)
	}
	const raftCompaction = 4 * time.Minute // at the latest; the padding mostly brings it on at once
	for start := time.Now(); len(stored()) > 0 && time.Since(start) < raftCompaction; {
		time.Sleep(time.Second)
	}
	want(t, "files with the town", stored(), "[]")

	for _, node := range nodes {
		node.kill()
	}
	checkForgotten(nats.nodes(1)[0].now(), snapshot)
}
