package server

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/tableio"
)

// holding returns the files under a folder that have some text.
func holding(t testing.TB, folder, text string) (paths []string) {
	t.Helper()
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error { // files come and go
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
			paths = append(paths, strings.TrimPrefix(path, folder))
		}
		return nil
	})
	return paths
}

const (
	planted  = "Zebediahtown"
	byTown   = `{"where": {"town": "` + planted + `"}}`
	townSpec = `"target": "y", "categorical": ["town"], "params": {"preset": "fast"}`
)

// townRows returns 60 rows, of which 6 are of the planted town.
func townRows(seed int) string {
	lines := strings.Fields(csvRows(seed, 60))
	text := "town," + lines[0] + "\n"
	for i, line := range lines[1:] {
		text += map[bool]string{true: planted, false: fmt.Sprint("t", i%3)}[i%10 == 0] + "," + line + "\n"
	}
	return text
}

// plant puts a town wherever the leader m and its sharded follower f keep anything, and returns a snapshot's id.
func plant(c client) (snapshot string) {
	c.ok("PUT other", fastModel)
	c.ok("POST other/learn", csvRows(9, 50))
	c.ok("POST other/snapshots", "")
	c.ok("PUT m", "{"+townSpec+"}")
	c.ok("PUT f", `{"follows": "m", "shards": 2, "shard_key": "town", "params": {"preset": "fast"}}`)
	c.with("Idempotency-Key", "first").ok("POST m/learn", townRows(1))
	snapshot = c.object("POST m/snapshots", "")["id"].(string)
	c.ok("POST f/snapshots", "")
	c.ok("PUT picky", `{"follows": "m", "row_weight": "absent"}`) // to which every row is a dead letter
	c.ok("POST m/learn", townRows(2))
	c.ok("POST m/predict", `[{"id": "`+planted+`-1", "town": "`+planted+`", "a": 1}, {"id": 2, "town": "t1", "a": 1}]`)
	c.ok("POST f/learn", `{"town": "t1", "a": 0.5, "b": 0.1, "y": "above"}`)
	c.ok("POST f/merge", "")
	return snapshot
}

// checkForgotten tries each way by which the planted rows might come back.
func checkForgotten(c client, snapshot string) {
	c.Helper()
	c.ok("DELETE picky", "") // or the retry would be a new dead letter
	labels := c.object("POST m/labels", `[{"id": "`+planted+`-1", "y": "above"}, {"id": 2, "y": "above"}]`)
	want(c, "only the other label is learned", labels["learned"], 1)
	want(c, "a retry", c.with("Idempotency-Key", "first").object("POST m/learn", townRows(1))["duplicate"], true)
	for _, step := range []string{"POST f/merge", "POST m/snapshots/" + snapshot + "/rollback"} {
		for _, name := range []string{"m", "f"} {
			want(c, name+" has the town, at "+step, bytes.Contains(c.ok("GET "+name+"/file", "").body, []byte(planted)), false)
		}
		c.ok(step, "")
	}
	back := c.model("m").Summary()
	want(c, "the snapshot's rows, and those forgotten", []int64{back.Rows, back.Forgotten}, "[60 6]")
	others := c.object("GET other/snapshots", "").at("snapshots", 0, "id").(string)
	want(c, "another model's snapshot", c.object("POST other/snapshots/"+others+"/rollback", "")["rows"], 50)
}

func TestAForgottenValueIsNowhereInTheFolder(t *testing.T) {
	r := newRig(t)
	snapshot := plant(r.client)
	before := fmt.Sprint(holding(t, r.config.Folder, planted))
	for _, stream := range []string{"OBJ_accrete-files", "accrete-dead", "ledgers", "-0-0"} {
		want(t, "planted in "+stream, strings.Contains(before, stream), true)
	}
	counts := func(o object) []any {
		return []any{o["removed"], o["waiting"], o.at("others", "f", "removed"), o["snapshots_rewritten"], o["erased"]}
	}
	want(t, "a dry run", counts(r.object("POST m/forget?dry_run=true", byTown)), []any{12, 1, 12, []any{snapshot}, false})
	r.ok("POST m/learn", `{"town": "`+planted+`", "a": 0.5, "b": 0.2, "y": "above"}`)
	want(t, "planted in the log", strings.Contains(fmt.Sprint(holding(t, r.config.Folder, planted)), "accrete-log"), true)

	keyed := r.with("Idempotency-Key", "erase")
	want(t, "forgetting", counts(keyed.object("POST m/forget", byTown)), []any{13, 1, 13, []any{snapshot}, true})
	want(t, "files with the town", holding(t, r.config.Folder, planted), "[]")
	again := keyed.object("POST m/forget", byTown)
	want(t, "a repeat", []any{again["removed"], again["duplicate"]}, "[13 true]")

	r = r.restarted()
	checkForgotten(r.client, snapshot)
	want(t, "files with the town in the end", holding(t, r.config.Folder, planted), "[]")
}

func TestForgettingIsRefusedUnlessItCanBeDone(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 20))
	before := r.ok("GET m/file", "").body
	for _, c := range [][3]string{
		{"", "", "no rows are named"},
		{"", `{"dry_run": false}`, "no rows are named"},
		{"?rows=1..2", csvRows(1, 2), "both rows and conditions"},
		{"?where=custmer=1", "", "no column"},
		{"?where=a", "", "lacks its value"},
		{"?where=a=high", "", "is not"},
		{"?rows=1..2&since=", "", "is empty"},
		{"", `{"rows": "1..2", "until": null}`, "is empty"},
		{"", `{"rows": "1..2", "where": {}}`, "is empty"},
		{"", `{"where": {"a": []}}`, "is empty"},
		{"", `{"rows": 1, "dryrun": true}`, "dryrun"},
		{"?rows=1&dryrun=true", "", "dryrun"},
		{"?rows=1&rows=2", "", "twice"},
		{"?rows=0..2", "", "counted from 1"},
		{"?rows=19..21", "", "1..20"},
		{"?since=2025-01-01", "", "no dates"},
		{"", csvRows(2, 5), "knows none"},
		{"", `{"wher": {"a": 1}}`, "no rows with the model's columns"},
	} {
		r.refuses(http.StatusUnprocessableEntity, "POST m/forget"+c[0], c[1], c[2])
	}
	want(t, "a dry run", r.object("POST m/forget", `{"rows": "3..", "dry_run": true}`)["removed"], 18)

	r.ok("PUT f", `{"follows": "m", "learner": "mlp", "params": {"hidden": "2"}}`)
	want(t, "a follower with no rows", r.object("POST m/forget?dry_run=true", csvRows(1, 3))["removed"], 3)
	want(t, "the model is as it was", bytes.Equal(r.ok("GET m/file", "").body, before), true)
	r.ok("POST m/learn", csvRows(3, 1001))
	r.refuses(http.StatusUnprocessableEntity, "POST m/forget", csvRows(1, 3), `model \"f\"`, "summed up")
	want(t, "nothing is forgotten", r.model("m").Summary().Forgotten, 0)

	r.ok("PUT all/sites/north", siteFile(t, 1))
	r.refuses(http.StatusConflict, "POST all/forget?rows=1", "", "forget at the site")
}

// forgottenIn returns how many rows each of a model's snapshots has forgotten, oldest first.
func forgottenIn(c client, name string) (counts []int64) {
	for _, s := range c.object("GET "+name+"/snapshots", "")["snapshots"].([]any) {
		counts = append(counts, c.model(name+"/snapshots/"+s.(map[string]any)["id"].(string)).Summary().Forgotten)
	}
	return counts
}

func TestNumbersMeanTheSameRowsInEverySnapshotAndFollower(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 20))
	r.ok("POST m/snapshots", `{"name": "monday"}`)
	r.ok("PUT f", `{"follows": "m", "params": {"preset": "fast"}}`)
	r.ok("PUT s", `{"follows": "m", "shards": 2, "params": {"preset": "fast"}}`)
	r.ok("POST m/learn", csvRows(2, 20))
	r.ok("POST f/snapshots", "")
	r.ok("POST m/promote/f", "")
	r.ok("POST m/snapshots/monday/rollback", "")
	r.ok("POST m/learn", csvRows(3, 20))
	r.ok("POST m/snapshots", "")
	r.ok("POST m/predict", `{"id": 1, "a": 0.25, "b": 0.5}`)
	r.ok("POST m/labels", `{"id": 1, "y": "above"}`)
	counts := func(o object) []any {
		return []any{o["removed"], o.at("others", "f", "removed"), o.at("others", "s", "removed"), o["snapshots_deleted"]}
	}
	for _, query := range []string{"&dry_run=true", ""} {
		want(t, "removed and deleted"+query, counts(r.object("POST m/forget?rows=16..23"+query, "")), "[8 3 3 <nil>]")
	}
	// Those of Monday, of the leader and the follower at the promotion, and of the present lineage.
	want(t, "in the snapshots", [][]int64{forgottenIn(r.client, "m"), forgottenIn(r.client, "f")}, "[[5 5 0 8] [0]]")
	first := strings.Join(strings.Fields(csvRows(3, 20))[:4], "\n")
	r.refuses(http.StatusUnprocessableEntity, "POST f/forget?dry_run=true", first, "knows none")

	late := r.object("POST f/forget?rows=41", "")
	want(t, "a late label's row, by the follower's number", []any{late["removed"], late["waiting"],
		late.at("others", "m", "removed"), late.at("others", "m", "waiting")}, "[1 1 1 1]")
	r.refuses(http.StatusUnprocessableEntity, "POST s/forget?rows=1", "", "each shard numbers")
}

func TestNumbersNeverCostAPinnedSnapshot(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "learner": "mlp", "params": {"hidden": "2"}}`)
	r.ok("POST m/learn", csvRows(1, 1001)) // too many for it to forget
	r.ok("POST m/snapshots", `{"name": "innocent"}`)
	r.ok("PUT f", `{"follows": "m", "learner": "forest", "params": {"preset": "fast"}}`)
	r.ok("POST m/learn", csvRows(2, 20))
	guilty := r.object("POST m/snapshots", `{"name": "guilty"}`)["id"]
	r.ok("POST m/promote/f", "")
	for _, query := range []string{"&dry_run=true", ""} {
		r.refuses(http.StatusConflict, "POST m/forget?rows=1..5"+query, "", `\"guilty\"`, "unpin")
	}
	want(t, "by their cells", r.object("POST m/forget?dry_run=true", csvRows(2, 5)).at("snapshots_deleted", 1), guilty)
	r.ok("DELETE m/snapshots/guilty", "")
	named := r.object("POST m/forget?rows=1..5&dry_run=true", "")["snapshots_deleted"].([]any)
	want(t, "deleted", []any{len(named), r.object("POST m/forget?rows=1..5", "")["snapshots_deleted"]}, []any{1, named})
	want(t, "left", forgottenIn(r.client, "m"), "[0]")
}

func TestNumbersAreRefusedIfAFollowerSpellsTheRowsOtherwise(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "date_order": "dmy", "params": {"preset": "fast"}}`)
	r.ok("PUT f", `{"follows": "m", "ignore": ["day"], "params": {"preset": "fast"}}`)
	r.ok("POST m/learn", "day,a,y\n01/02/2025,1,p\n03/02/2025,2,q\n13/02/2025,3,p\n")
	r.refuses(http.StatusConflict, "POST m/forget?rows=1..3", "", `model \"f\"`, "delete the challenger")
	want(t, "a row that both read alike", r.object("POST m/forget?rows=3", "").at("others", "f", "removed"), 1)
}

// mailRows returns 30 rows with an address and a falling date.
func mailRows() string {
	const n = 30
	lines := strings.Fields(csvRows(1, n))
	text := "mail,day," + lines[0] + "\n"
	for i, line := range lines[1:] {
		text += fmt.Sprintf("Person%d@example.org,2031-01-%02d,%s\n", i%10, n-i, line)
	}
	return text
}

func TestIgnoredColumnsAreNotStored(t *testing.T) {
	t.Parallel()
	r := startRig(t, cluster.Config{}, Config{})
	r.ok("PUT m", `{"target": "y", "ignore": ["mail", "day"], "params": {"preset": "fast"}}`)
	want(t, "the order", r.object("POST m/learn", mailRows())["notes"], []any{
		accrete.Reordering{Rows: 30, Method: "reversed", Column: "day"},
	})
	r.ok("POST m/predict?id=mail", `[{"mail": "late@example.org", "a": 1}, {"mail": "person1@example.org", "a": 2}]`)
	r.ok("POST m/labels?id=mail", `{"mail": "late@example.org", "y": "above"}`)
	r.ok("PUT s", `{"target": "y", "ignore": ["mail", "day"], "shards": 2, "shard_key": "mail"}`)
	r.ok("PUT picky", `{"follows": "s", "row_weight": "absent"}`)
	r.ok("POST s/learn", mailRows())
	r.ok("GET s/compare/picky", "") // which waits for it
	want(t, "files with a cell of the log", len(holding(t, r.config.Folder, "above")) > 0, true)
	for _, value := range []string{"example.org", "2031-01"} {
		want(t, "files with "+value, holding(t, r.config.Folder, value), "[]")
	}
	want(t, "dead letters", r.object("GET picky", "")["dead_letters"], 1)
	want(t, "the letter", strings.Contains(fmt.Sprint(holding(t, r.config.Folder, `"y":"above"`)), "accrete-dead"), true)
	want(t, "files with an address in the end", holding(t, r.config.Folder, "example.org"), "[]")

	fifth := strings.Join(strings.Fields(mailRows())[:6], "\n")
	rows, _, err := tableio.Parse([]byte(fifth), "", tableio.Options{})
	must(t, err)
	for _, name := range []string{"m", "s"} {
		done := r.object("POST "+name+"/forget?dry_run=true&where=mail=person1@example.org", "")
		want(t, "by value in "+name, []any{done["removed"], done["waiting"]}, []any{3, map[string]int{"m": 1}[name]})
		want(t, "by the rows in "+name, r.object("POST "+name+"/forget?dry_run=true", fifth)["removed"], 5)
	}
	want(t, "a late label", r.object("POST m/forget?dry_run=true&where=mail=late@example.org", "")["removed"], 1)
	pulled := r.model("m")
	byRows, err := pulled.Forget(t.Context(), accrete.ForgetOptions{}, accrete.SourceOf(rows))
	must(t, err)
	byValue, err := pulled.Forget(t.Context(), accrete.ForgetOptions{Where: map[string][]string{"day": {"2031-01-02"}}})
	want(t, "in the file", []any{byRows.Removed, byValue.Removed, err}, "[5 1 <nil>]")

	r.ok("PUT f", `{"follows": "m", "categorical": ["mail"], "params": {"preset": "fast"}}`)
	want(t, "rows are known again, masked or not", r.object("POST m/learn", mailRows())["skipped"], 30)
	r.ok("POST f/learn", `{"mail": "Person1@example.org", "a": 1, "y": "above"}`)
	want(t, "a follower has the column that it uses", strings.Contains(fileOf(t, r.model("f")), "Person1@"), true)
	want(t, "files with a day", holding(t, r.config.Folder, "2031-01"), "[]")
}
