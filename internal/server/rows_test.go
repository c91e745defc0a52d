package server

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/learners"
	"example.com/accrete/tableio"
)

// learnedAlone returns the model that the library makes of these requests.
func learnedAlone(t testing.TB, bodies ...string) *accrete.Model {
	t.Helper()
	m, err := accrete.New(forest.Kind(), accrete.Spec{Target: "y", Params: accrete.Params{"preset": "fast"}})
	must(t, err)
	for _, body := range bodies {
		must(t, m.Learn(tableFrom(t, body)))
	}
	return m
}

func tableFrom(t testing.TB, body string) *accrete.Table {
	t.Helper()
	table, _, err := tableio.Parse([]byte(body), "", tableio.Options{MaxCells: cluster.MaxCells})
	must(t, err)
	return table
}

func TestServerLearnsAsTheLibraryDoes(t *testing.T) {
	r := newRig(t)
	want(t, "status", r.ok("PUT m", fastModel).status, http.StatusCreated)
	want(t, "before any row", r.object("POST m/predict", `{"a": 1}`)["predictions"], "[map[prediction:<nil>]]")
	bodies := []string{
		csvRows(1, 300), `[{"a": 0.9, "b": null, "y": "above"}]`, "{\"a\": NaN, \"y\": \"below\"}\n{\"b\": 1, \"y\": null}\n",
	}
	for _, body := range bodies {
		r.ok("POST m/learn", body)
	}
	want(t, "the same file", string(r.ok("GET m/file", "").body) == fileOf(t, learnedAlone(t, bodies...)), true)

	p := r.with("Content-Type", "text/csv").object("POST m/predict", "a,b\n0.9,0.1\n0.1,0.9\n")
	got := []any{p.at("predictions", 0, "prediction"), p.at("predictions", 1, "prediction")}
	want(t, "predictions", got, "[above below]")
	want(t, "likely", p.number("predictions", 0, "p_above") > 0.8, true)
	want(t, "findings", r.object("POST m/predict", `{"a": "high"}`)["dirty_cells"], 1)
	want(t, "no rows", r.object("POST m/predict", "[]")["predictions"], "[]")

	r = r.restarted()
	want(t, "after a restart", string(r.ok("GET m/file", "").body) == fileOf(t, learnedAlone(t, bodies...)), true)
	want(t, "status of the same plan", r.ok("PUT m", fastModel).status, http.StatusOK)
	r.ok("DELETE m", "")
	r.refuses(http.StatusNotFound, "GET m", "", "no model called")
	r.ok("PUT m", `{"target": "b"}`)
	want(t, "rows under a reused name", r.rowCount("m"), 0)
	const note = "[skipped line 3, which holds totals]"
	want(t, "a guess is told", r.object("POST m/learn", "a,b\nx,1\nTotal,1\n")["notes"], note)
}

func TestUnlikeAndAmbiguousRows(t *testing.T) {
	spend := func(scale int) string {
		body := "spend,y\n"
		for i := range 100 {
			body += fmt.Sprintf("%d,%c\n", scale*(50+i*37%100), "ab"[i*i%7%2])
		}
		return body
	}
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", spend(1))
	r.refuses(http.StatusUnprocessableEntity, "POST m/learn", spend(100), "about 100 times", "accept")
	p := r.object("POST m/predict", spend(100))
	want(t, "an answer", p.at("predictions", 99, "prediction") != nil, true)
	want(t, "and the finding", strings.Contains(fmt.Sprint(p["unlike_columns"]), "about 100 times"), true)
	r.ok("POST m/learn?accept=spend", spend(100))

	const dated = "spend,day,y\n70,03/11/2025,a\n"
	r.refuses(http.StatusUnprocessableEntity, "POST m/learn", dated, "date_order")
	r.ok("POST m/learn?date_order=dmy", dated)
	before := r.ok("GET m/file", "").body
	r = r.restarted()
	want(t, "rows", r.rowCount("m"), 201)
	want(t, "after a restart", bytes.Equal(r.ok("GET m/file", "").body, before), true)
}

func TestRowsAreWeighted(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"learner": "gp", "target": "y", "goal": "regress", "row_weight": "w"}`)
	r.ok("POST m/learn", "a,w,y\n1,3,0\n1,1,10\n")
	mean := r.object("POST m/predict", `{"a": 1}`).number("predictions", 0, "prediction")
	want(t, "the weighted mean", fmt.Sprintf("%.2f", mean), "2.50")
	r.refuses(http.StatusUnprocessableEntity, "POST m/learn", "a,w,y\n1,-1,0\n", "is not a weight")
	r.refuses(http.StatusUnprocessableEntity, "POST m/predict", `{"id": 1, "a": 1, "w": null}`, "label will need")
	r.ok("POST m/predict", `{"id": 1, "a": 1, "w": 4}`)
	r.ok("POST m/labels", `{"id": 1, "y": 10}`)
	mean = r.object("POST m/predict", `{"a": 1}`).number("predictions", 0, "prediction")
	want(t, "with a late label", fmt.Sprintf("%.2f", mean), "6.25")
}

func TestQuantilesAndRankingScoresAreServed(t *testing.T) {
	r := newRig(t)
	r.ok("PUT numbers", `{"learner": "gp", "target": "b", "ignore": ["y"]}`)
	r.ok("POST numbers/learn", csvRows(1, 60))
	p := r.object("POST numbers/predict?quantiles=0.25,0.75", `{"a": 0.5}`)
	want(t, "rising quantiles", p.number("predictions", 0, "q0.25") < p.number("predictions", 0, "q0.75"), true)

	r.ok("PUT classes", `{"learner": "gp", "target": "y"}`)
	r.ok("POST classes/learn", csvRows(1, 60))
	want(t, "average precision", strings.Contains(string(r.ok("GET classes", "").body), `"average_precision":0.`), true)
	want(t, "thresholds", strings.Contains(string(r.ok("GET classes/tables/thresholds", "").body), "recall"), true)
}

func TestEveryLearnerIsServed(t *testing.T) {
	r := newRig(t)
	for _, kind := range learners.All() {
		settings, rows := `"ignore": ["y"]`, csvRows(1, 60)
		if kind.Forecasts {
			settings = `"target": "y", "time": "a", "ahead": 1`
		} else if kind.HasTarget() {
			settings = `"target": "y"`
		} else if kind.Text {
			settings, rows = `"text": ["a"]`, "a\n"+strings.Repeat("stars planets orbit moon\nsoldiers army battle march\n", 30)
		}
		r.ok("PUT "+kind.Name, fmt.Sprintf(`{"learner": %q, %s}`, kind.Name, settings))
		r.ok("GET /dashboard/"+kind.Name, "")
		want(t, kind.Name, r.object("POST "+kind.Name+"/learn", rows)["rows"], 60)
		want(t, kind.Name, len(r.object("POST "+kind.Name+"/predict", rows)["predictions"].([]any)), 60)
		want(t, kind.Name, r.object("GET "+kind.Name+"/tables/columns", "").at("rows", 0, "column") != nil, true)
		r.ok("GET /dashboard/"+kind.Name, "")
		r.ok("GET /v2/models/"+kind.Name, "")
	}
	want(t, "models", len(r.object("GET /v1/models", "")["models"].([]any)), len(learners.All()))
}

func TestEightWritersWithReaders(t *testing.T) {
	const writers, requests, rows = 8, 6, 25
	r := startRig(t, cluster.Config{CheckpointEvery: 1}, Config{})
	r.ok("PUT m", fastModel)
	var group sync.WaitGroup
	send := func(c client, line, body string) {
		if got, err := c.try(line, body); err != nil || got.status != http.StatusOK {
			t.Errorf("%s: %v, %+v", line, err, got)
		}
	}
	for writer := range writers {
		group.Go(func() {
			for i := range requests {
				send(r.with("Idempotency-Key", fmt.Sprint(writer, "-", i)), "POST m/learn", csvRows(100*writer+i, rows))
				other := (writer + 1) % writers
				send(r.with("Idempotency-Key", fmt.Sprint(other, "-", i)), "POST m/learn", csvRows(100*other+i, rows))
			}
		})
	}
	for _, line := range []string{"POST m/predict", "GET m", "GET m/file", "GET /dashboard/m", "GET /metrics"} {
		group.Go(func() {
			for range requests {
				send(r.client, line, `{"a": 0.5}`)
			}
		})
	}
	group.Wait()
	described := r.object("GET m", "")
	sent := writers * requests
	want(t, "rows and duplicates", []any{described["rows"], described["duplicates"]}, []int{sent * rows, sent})
}

func TestIdempotencyKeys(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.with("Idempotency-Key", "a key, é").ok("POST m/learn", csvRows(1, 10))
	keyed := r.restarted().with("Idempotency-Key", "a key, é") // by then the log is trimmed
	const again = "map[dirty_cells:0 duplicate:true goal:classify learned:10 rows:10]"
	want(t, "again", keyed.object("POST m/learn", csvRows(1, 10)), again)
	keyed.refuses(http.StatusUnprocessableEntity, "POST m/learn", csvRows(2, 10), "used before")
	want(t, "rows", keyed.rowCount("m"), 10)
}

func TestARequestLargerThanAMessageIsWhole(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "ignore": ["padding"], "params": {"preset": "fast"}}`)
	body := "a,padding,y\n" + strings.Repeat("1,"+strings.Repeat("x", 30_000)+",p\n", 100)
	r.refuses(http.StatusUnprocessableEntity, "POST m/learn", body+"1,x,"+strings.Repeat("y", 5000), "line 102")
	want(t, "rows", r.object("POST m/learn", body)["rows"], 100)
}

func gzipped(t *testing.T, text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	must(t, err)
	must(t, w.Close())
	return packed.String()
}

func TestBadRequestsChangeNothing(t *testing.T) {
	t.Parallel()
	r := startRig(t, cluster.Config{MaxModels: 2}, Config{MaxBody: 100_000, MaxFile: 200_000})
	r.ok("PUT m", fastModel)
	r.with("Content-Encoding", "gzip").ok("POST m/learn", gzipped(t, csvRows(1, 100)))
	before := string(r.ok("GET m/file", "").body)

	var classes, sparse strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&classes, `{"y": "c%d"}`, i)
		fmt.Fprintf(&sparse, `{"c%d": 1}`, i)
	}
	for _, test := range []struct {
		status             int
		line, body, phrase string
	}{
		{400, "POST m/learn", "", "empty"},
		{400, "POST m/learn", `[{"a": 1, "y": "above"}, {"a": `, "ends in the middle"},
		{400, "POST m/learn", strings.Repeat(`{"a":`, 100), "nested"},
		{400, "POST m/learn", "\x1f\x8b\x08\x00\x00\x00", "compressed with gzip"},
		{400, "POST m/learn", "PAR1\x15\x04\x15\x80\x00", "this is Parquet; send the rows as CSV or JSON"},
		{422, "POST m/learn", "hello", "no column"},
		{400, "POST m/learn", sparse.String(), "more than 8388608 cells"},
		{413, "POST m/learn", csvRows(1, 10_000), "limit of 100000 bytes"},
		{422, "POST m/learn", `[{"a": 1}]`, `no column is named \"y\"`},
		{422, "POST m/learn", classes.String(), "more than 1000 classes"},
		{422, "POST m/learn?strict=true", `[{"a": "high", "y": "above"}]`, `\"high\" is not`},
		{404, "POST other/learn", csvRows(1, 1), `no model called \"other\"`},
		{422, "POST m/predict", `{"rows": [{"a": 1}]}`, "none of the model's columns"},
		{422, "POST m/predict?level=7", `{"a": 1}`, "level is 7"},
		{422, "POST m/learn?strickt=true", csvRows(1, 1), "strickt"},
		{422, "POST m/predict?strict=true", `{"a": "high"}`, "leave out `strict`"},
		{422, "POST m/predict?horizon=soon", `{"a": 1}`, "horizon"},
		{422, "POST m/predict", `{"a": 1, "id": "` + strings.Repeat("x", 300) + `"}`, "longer than 256"},
		{422, "POST m/labels", `[{"y": "above"}]`, `needs the columns \"id\"`},
		{422, "POST m/labels", `[{"id": 1, "y": "above"}, {"id": 2}]`, "row 2 lacks"},
		{400, "PUT m/file", "not a model", "not an accrete model"},
		{400, "PUT new/file", before[:len(before)-1], "damaged"},
		{413, "PUT m/file", strings.Repeat("x", 200_001), "limit of 200000"},
		{404, "POST m/snapshots/none/rollback", "", "no snapshot"},
		{404, "GET m/tables/none", "", "choose from"},
		{409, "PUT m", `{"target": "a"}`, "other settings"},
		{400, "PUT new", `{"target": `, "unexpected end"},
		{422, "PUT new", `{"targett": "y"}`, "targett"},
		{422, "PUT new", `{"learner": "oracle"}`, "choose from forest"},
		{422, "PUT new", `{"learner": "gp"}`, "needs a target"},
		{422, "PUT new", `{"target": "y", "params": {"depth": 3}}`, `no parameter \"depth\"`},
		{422, "PUT new", `{"target": "y", "shards": 0}`, "shards"},
		{422, "PUT new", `{"target": "y", "max_memory": 1000000000000}`, "this server allows"},
		{404, "PUT new", `{"follows": "other"}`, "no model called"},
		{405, "POST m", "", "GET or PUT or DELETE"},
		{404, "GET /v3", "", "no route"},
	} {
		r.refuses(test.status, test.line, test.body, test.phrase)
	}
	bomb := gzipped(t, strings.Repeat(" ", 10<<20))
	r.with("Content-Encoding", "gzip").refuses(413, "POST m/learn", bomb, "limit of 100000")
	r.with("Content-Encoding", "gzip").refuses(400, "POST m/learn", gzipped(t, csvRows(1, 100))[:200], "cut short")
	r.with("Content-Encoding", "br").refuses(415, "POST m/learn", "a", "Content-Encoding")
	r.with("Content-Type", "multipart/form-data").refuses(415, "POST m/learn", "a", "Content-Type")
	r.with("Content-Type", "application/json").refuses(400, "POST m/learn", csvRows(1, 1), "line 1")

	want(t, "unchanged", string(r.ok("GET m/file", "").body) == before, true)
	described := r.object("GET m", "")
	want(t, "dead letters and labels", []any{described["dead_letters"], described.at("labels", "unknown")}, "[0 0]")
	r.ok("PUT second", fastModel)
	r.refuses(409, "PUT third", fastModel, "--max-models")
}

func TestAFollowerReadsRowsAsItsLeaderDoes(t *testing.T) {
	r := newRig(t)
	r.ok("PUT leader", `{"target": "y", "ignore": ["leak", "b"], "categorical": ["zip"]}`)
	r.ok("POST leader/learn", `{"a": 1, "y": 0.5}`)
	r.ok("PUT gp", `{"follows": "leader", "learner": "gp", "numeric": ["b"]}`)
	r.ok("PUT mixture", `{"follows": "leader", "learner": "mixture"}`)
	gp, mixture := r.model("gp").Spec(), r.model("mixture").Spec()
	want(t, "gp", []any{gp.Target, gp.Goal, gp.Ignore, gp.Numeric, gp.Categorical}, "[y regress [leak] [b] [zip]]")
	want(t, "mixture", mixture.Ignore, "[leak b y]")
}

func TestRequestsRaceWithDeletion(t *testing.T) {
	r := newRig(t)
	var group sync.WaitGroup
	requests := map[string]string{
		"PUT m": fastModel, "DELETE m": "", "POST m/learn": csvRows(1, 50), "POST m/predict": `{"id": 1, "a": 1}`,
	}
	for line, body := range requests {
		group.Go(func() {
			for range 40 {
				if got, err := r.try(line, body); err != nil || got.status > http.StatusConflict {
					t.Errorf("%s: %v %s", line, err, got.body)
				}
				time.Sleep(5 * time.Millisecond)
			}
		})
	}
	group.Wait()
}

func TestSnapshotsAndUploads(t *testing.T) {
	r := newRig(t)
	first := fileOf(t, learnedAlone(t, csvRows(1, 100)))
	want(t, "uploaded", r.object("PUT m/file", first)["rows"], 100)
	id := r.object("POST m/snapshots", "")["id"].(string)
	r.ok("POST m/learn", csvRows(2, 50))
	want(t, "rolled back", r.object("POST m/snapshots/"+id+"/rollback", "")["rows"], 100)
	r = r.restarted()
	want(t, "the same file", string(r.ok("GET m/file", "").body) == first, true)

	replaced := r.object("GET m/snapshots", "").at("snapshots", 1).(map[string]any)
	want(t, "what was replaced", []any{replaced["rows"], replaced["reason"]}, "[150 replaced]")
	r.ok("POST m/snapshots/"+replaced["id"].(string)+"/rollback", "")
	want(t, "rows", r.object("POST m/learn", csvRows(3, 1))["rows"], 151)
	for range 12 {
		r.ok("POST m/snapshots", "")
	}
	want(t, "snapshots kept", len(r.object("GET m/snapshots", "")["snapshots"].([]any)), 10)
}

func TestShardsCountEveryRowOnce(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "shards": 3, "params": {"preset": "fast"}}`)
	same := "a,b,y\n" + strings.Repeat("1,0,above\n", 150) // shards with the same history are not one shard
	for i, body := range []string{same, csvRows(1, 300), same} {
		r.with("Idempotency-Key", fmt.Sprint(len(body))).ok("POST m/learn", body)
		status := r.object("POST m/merge", "") // whose lags, gaps and dead letters tell late rows from lost ones
		for shard := range 3 {
			want(t, fmt.Sprint("shard ", shard, " of ", status), status.at("shards", shard, "rows"), min(50+100*i, 150))
		}
	}
	want(t, "rows", r.rowCount("m"), 450)
	want(t, "pooled accuracy", r.object("GET m", "").number("metrics", "accuracy") > 0.8, true)
	answer := r.object("POST m/predict", `{"id": 1, "a": 0.1, "b": 0.9}`)
	want(t, "prediction", answer.at("predictions", 0, "prediction"), "below")
	want(t, "label", r.object("POST m/labels", `{"id": 1, "y": "below"}`)["matched"], 1)

	id := r.object("POST m/snapshots", "")["id"].(string)
	r.ok("POST m/learn", csvRows(2, 90))
	r.ok("POST m/snapshots/"+id+"/rollback", "")
	r.ok("POST m/learn", csvRows(3, 30))
	r = r.restarted()
	r.ok("POST m/merge", "")
	want(t, "rows after a rollback", r.rowCount("m"), 481)
}

func TestAKeyKeepsRowsTogether(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "shards": 4, "shard_key": "user", "params": {"preset": "fast"}}`)
	r.refuses(http.StatusUnprocessableEntity, "POST m/learn", csvRows(1, 1), `\"user\"`)
	r.ok("POST m/learn", `[{"user": 7, "y": "p"}, {"user": 7, "y": "q"}]`)
	r.ok("POST m/learn", "user,y\n7.0,p\n 7,q\n")
	counts := map[any]int{}
	for _, shard := range r.object("POST m/merge", "")["shards"].([]any) {
		counts[shard.(map[string]any)["rows"]]++
	}
	want(t, "shards by their rows", counts, "map[0:3 4:1]")
}

func TestBlankRowsAreAnsweredAndNotLearned(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "params": {"preset": "fast"}}`)
	want(t, "rows", r.object("POST m/learn", "a,y\n1,p\n,\n2,q\n")["rows"], 2)
	for _, body := range []string{"a,b\n1,2\n,\n3,4\n", "a\n1\n\n3\n\n"} {
		want(t, "answers", len(r.object("POST m/predict", body)["predictions"].([]any)), 3)
	}
}

func TestRepeatsAreSkippedAndSortedRowsShuffled(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 100))
	grown := r.object("POST m/learn", csvRows(1, 130))
	want(t, "learned and skipped", []any{grown["learned"], grown["skipped"]}, "[30 100]")
	want(t, "learned again", r.object("POST m/learn?again=true", csvRows(1, 130))["learned"], 130)

	sorted := func(seed int) string {
		lines := strings.Split(strings.TrimSpace(csvRows(seed, 100)), "\n")
		label := func(line string) string { return line[strings.LastIndex(line, ","):] }
		slices.SortStableFunc(lines[1:], func(a, b string) int { return strings.Compare(label(a), label(b)) })
		return strings.Join(lines, "\n")
	}
	want(t, "notes", r.object("POST m/learn", sorted(2))["notes"],
		"[the 100 rows are sorted by the target, so they were learned in a shuffled order]")
	want(t, "notes if the order is kept", r.object("POST m/learn?keep_order=true", sorted(3))["notes"], "<nil>")
	before := string(r.ok("GET m/file", "").body)
	want(t, "the same after a restart", string(r.restarted().ok("GET m/file", "").body) == before, true)
}

func TestWideSparseRowsComeAsLibSVMOrJSON(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", strings.Replace(fastModel, `"y"`, `"label"`, 1))
	var rows strings.Builder
	for i := range 1200 { // too many decide the label for each to have a column
		fmt.Fprintf(&rows, "%d %d:1 %d:0.5\n", i*7%200%2, i*7%200, 1000+i*797)
	}
	r.with("Content-Type", "text/libsvm").ok("POST m/learn", rows.String())
	r = r.restarted()
	for _, body := range []string{"198:1 5000000:1\n199:1\n", `[{"198": 1, "5000000": 1}, {"199": 1}]`} {
		p := r.object("POST m/predict", body)
		want(t, "sure of 0", p.number("predictions", 0, "p_0") > 0.8, true)
		want(t, "sure of 1", p.number("predictions", 1, "p_1") > 0.8, true)
		want(t, "absent", p["absent_columns"], nil)
	}
}
