package server

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/accrete/internal/cluster"
)

// answer returns the version that predicts a fixed row, and what it says.
func (c client) answer(path string) [2]any {
	c.Helper()
	model, query, _ := strings.Cut(path, "?")
	p := c.object("POST "+model+"/predict?"+query, `{"a": 0.55, "b": 0.5}`)
	return [2]any{p["version"], p.at("predictions", 0, "p_above")}
}

func TestAVersionNamesOneState(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 60))
	first := r.answer("m")
	want(t, "listed", r.object("GET m", "")["version"], first[0])
	want(t, "of a snapshot", r.object("POST m/snapshots", `{"name": "first"}`)["version"], first[0])
	r.ok("POST m/learn", csvRows(2, 60))
	second := r.answer("m")
	r = r.restarted()
	want(t, "after a restart", r.answer("m"), second)
	for _, called := range []any{"first", first[0]} {
		want(t, "from the snapshot", r.answer(fmt.Sprint("m?snapshot=", called)), first)
	}
	versions := map[any]bool{first[0]: true, second[0]: true}
	r.ok("POST m/snapshots/first/rollback", "")
	r.ok("POST m/learn", csvRows(3, 60))
	versions[r.answer("m")[0]] = true
	r.ok("POST m/forget", strings.Join(strings.Fields(csvRows(1, 60))[:6], "\n"))
	versions[r.answer("m")[0]], versions[r.answer("m?snapshot=first")[0]] = true, true
	want(t, "different versions", len(versions), 5)
}

func TestServingStaysOnAPinnedSnapshot(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 60))
	pinned, id := r.answer("m"), r.object("POST m/snapshots", "")["id"].(string)
	want(t, "serving", r.object("PUT m/serving", `{"snapshot": "`+id+`"}`)["serving"], id)
	r.ok("POST m/learn", csvRows(2, 60))
	r.ok("POST m/snapshots", `{"name": "kept"}`)
	r.refuses(http.StatusConflict, "POST m/snapshots", `{"name": "kept"}`, "another name")
	for range 11 {
		r.ok("POST m/snapshots", "")
	}
	r = r.restarted()
	want(t, "pinned", []any{r.answer("m"), r.rowCount("m")}, []any{pinned, 120})
	want(t, "snapshots", len(r.object("GET m/snapshots", "")["snapshots"].([]any)), 12)
	r.refuses(http.StatusConflict, "DELETE m/snapshots/"+id, "", "serve another")
	r.ok("PUT m/snapshots/"+id, `{"name": "old"}`)
	r.ok("PUT copy/file", string(r.ok("GET m/snapshots/old/file", "").body))
	want(t, "downloaded", r.answer("copy")[1], pinned[1])

	r.ok("DELETE m/serving", "")
	want(t, "the latest", r.answer("m"), r.answer("m?snapshot=kept"))
	r.ok("DELETE m/snapshots/old", "")
	r.refuses(http.StatusNotFound, "PUT m/serving", `{"snapshot": "old"}`)
}

func TestAFollowerIsComparedOnTheSameRows(t *testing.T) {
	r := newRig(t)
	r.ok("PUT blind", `{"target": "y", "ignore": ["a"], "params": {"preset": "fast"}}`)
	r.ok("POST blind/learn", csvRows(1, 50))
	r.ok("PUT m", `{"follows": "blind", "numeric": ["a"], "params": {"preset": "fast"}}`)
	r.ok("PUT other", `{"follows": "blind", "target": "b", "params": {"preset": "fast"}}`)
	r.ok("PUT apart", fastModel)
	verdict := func(other string) []any {
		c := r.object("GET blind/compare/"+other, "")
		return []any{c["verdict"], c["rows"], c["better"]}
	}
	r.ok("POST blind/learn", csvRows(2, 20))
	want(t, "on 20 rows", verdict("m"), "[too early 20 <nil>]")
	r.ok("POST blind/snapshots", `{"name": "early"}`)
	r.ok("POST blind/learn", csvRows(3, 900))
	r.ok("POST blind/predict", `{"id": 1, "a": 0.9, "b": 0.2}`)
	r.labels("blind", `{"id": 1, "y": "above"}`)
	r = r.restarted()
	want(t, "on many", verdict("m"), "[different 921 m]")
	want(t, "of another target", verdict("other"), "[not comparable 0 <nil>]")
	want(t, "of other rows", verdict("apart"), "[not comparable 0 <nil>]")
	r.refuses(http.StatusConflict, "POST blind/promote/other", "", "target")
	r.refuses(http.StatusConflict, "POST blind/promote/apart", "", "does not follow")

	r.ok("POST blind/snapshots/early/rollback", "")
	r.ok("POST blind/learn", csvRows(4, 5))
	want(t, "after a rollback", verdict("m"), "[too early 5 <nil>]")
	r.refuses(http.StatusConflict, "DELETE blind", "", "follows")
}

func TestRowsThatAFollowerCouldNotAnswerAreNotCompared(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 50))
	r.ok("PUT new", `{"follows": "m", "params": {"preset": "fast"}}`)
	r.ok("POST m/predict", numbered("id,a", 300, func(i int) string { return fmt.Sprint(i, ",", float64(i%10)/10) }))
	classes := []string{"below", "above"}
	r.labels("m", numbered("id,y", 300, func(i int) string { return fmt.Sprint(i, ",", classes[i%10/5]) }))
	got := r.object("GET m/compare/new", "")
	want(t, "verdict and rows", []any{got["verdict"], got["rows"]}, "[too early 0]")
}

func TestPromotionLosesNoRow(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "seed": 1, "params": {"preset": "fast"}}`)
	r.ok("PUT new", `{"follows": "m", "seed": 2, "params": {"preset": "fast"}}`)
	r.ok("POST m/learn", csvRows(0, 100))
	r.ok("PUT m/serving", fmt.Sprintf(`{"snapshot": %q}`, r.object("POST m/snapshots", "")["id"]))
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := range 40 {
			if got, err := r.try("POST m/learn", csvRows(1+i, 3)); err != nil || got.status != http.StatusOK {
				t.Error("learn:", got, err)
			}
		}
	})
	r.ok("POST m/promote/new", "")
	writer.Wait()
	r.ok("GET m/compare/new", "") // which waits for the follower
	want(t, "rows and answer", []any{r.rowCount("m"), r.answer("m")[1]}, []any{220, r.answer("new")[1]})
}

func TestAnUnrelatedUploadIsRefused(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 20))
	for why, rows := range map[string]string{
		"target": "a,b,z\n1,2,above", "classes": "a,b,y\n1,2,cat", "columns": "c,d,y\n1,2,above", "goal": "a,b,y\n1,2,0.5",
	} {
		r.ok("PUT "+why, fmt.Sprintf(`{"target": %q}`, rows[4:5]))
		r.ok("POST "+why+"/learn", rows)
		r.refuses(http.StatusConflict, "PUT m/file", string(r.ok("GET "+why+"/file", "").body), why, "replace")
	}
	want(t, "forced", r.object("PUT m/file?replace=true", string(r.ok("GET target/file", "").body))["target"], "z")
}

func TestShardsAnswerForWhatTheyAcknowledge(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "shards": 3, "params": {"preset": "fast"}}`)
	keyed := r.with("Idempotency-Key", "k")
	want(t, "rows", keyed.object("POST m/learn", csvRows(1, 90))["rows"], 90)
	want(t, "it answers", r.answer("m")[1] != nil, true)
	want(t, "a repeat", keyed.object("POST m/learn", csvRows(1, 90))["duplicate"], true)
	keyed.refuses(http.StatusUnprocessableEntity, "POST m/learn", csvRows(2, 90), "Idempotency-Key")
}

func TestIdleModelsAreUnloadedAndLoseNothing(t *testing.T) {
	t.Parallel()
	r := startRig(t, cluster.Config{IdleAfter: 50 * time.Millisecond}, Config{})
	r.ok("PUT m", fastModel)
	r.ok("PUT n", `{"follows": "m", "shards": 2, "params": {"preset": "fast"}}`)
	r.ok("POST m/learn", csvRows(1, 60))
	r.ok("POST m/predict", `{"id": 1, "a": 0.9, "b": 0.1}`)
	answer := r.answer("m")
	listed := func(model int, field string) any { return r.object("GET /v1/models", "").at("models", model, field) }
	waitFor(t, "both to be unloaded", func() bool { return listed(0, "loaded") == false && listed(1, "loaded") == false })
	want(t, "listed", []any{listed(0, "rows"), listed(0, "version")}, []any{60, answer[0]})
	want(t, "loaded again", r.answer("m"), answer)
	want(t, "its label", r.labels("m", "id,y\n1,above"), "map[learned:1 matched:1]")
	waitFor(t, "the follower to notice", func() bool { return listed(1, "rows") == 61.0 })
}
