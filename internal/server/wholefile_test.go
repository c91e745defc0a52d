package server

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/tableio"
)

func creating(settings string) string { return "settings=" + url.QueryEscape(settings) }

// asTheCommand learns files as accrete learn does.
func asTheCommand(t testing.TB, spec accrete.Spec, files ...string) *accrete.Model {
	spec.Params = accrete.Params{"preset": "fast"}
	m, err := accrete.New(forest.Kind(), spec)
	must(t, err)
	for _, file := range files {
		reader := tableio.NewReader(strings.NewReader(file), "", frontend.ReadFor(m, tableio.Options{SkipBlank: true}))
		_, err := m.LearnFrom(t.Context(), accrete.LearnOptions{}, reader)
		must(t, cmp.Or(err, reader.Close()))
	}
	return m
}

// awkwardFiles are of several tables each. The first is sorted by its target, and only its last
// row shows the order of its dates. The second has grown from it, and is compressed.
func awkwardFiles() (first, second string) {
	lines := strings.Fields(csvRows(1, 1200))[1:]
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(a[16:], b[16:]) })
	first = "A report\n\na,b,y,born\n"
	for i, line := range lines {
		first += fmt.Sprintf("%s,%02d/%02d/1990\n", line, 1+i*7%12+i/1199*12, 1+i*5%11)
	}
	second = first + strings.ReplaceAll(csvRows(2, 1100), "\n", ",01/02/1990\n")[len("a,b,y,01/02/1990\n"):]
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, second) // to memory
	_ = w.Close()
	return first, packed.String()
}

func TestAFileGivesTheCommandsModel(t *testing.T) {
	t.Parallel()
	r := startRig(t, cluster.Config{}, Config{MaxBody: 100})
	first, second := awkwardFiles()
	wanted := fileOf(t, asTheCommand(t, accrete.Spec{Target: "y"}, first, second))

	made := r.object("POST alone/learn-file?"+creating(fastModel), first)
	want(t, "a note of the order", strings.Contains(fmt.Sprint(made["notes"]), "sorted by the target"), true)
	grown := r.object("POST alone/learn-file", second)
	want(t, "learned and skipped", []any{made["learned"], grown["learned"], grown["skipped"]}, "[1200 1100 1200]")
	want(t, "its last row has a time", r.object("GET alone", "")["last_row"] != nil, true)

	r.ok("PUT leader", fastModel)
	r.ok("PUT follower", `{"follows": "leader", "params": {"preset": "fast"}}`)
	r.ok("POST leader/learn-file", first)
	r.ok("POST follower/learn-file", second)
	want(t, "rows to compare", r.object("GET leader/compare/follower", "").number("rows") >= 1000, true)
	for _, name := range []string{"alone", "leader", "follower"} {
		want(t, "the same file for "+name, fileOf(t, r.model(name)) == wanted, true)
	}

	// The log keeps only hashes of an ignored column, by which a repeat must still be known.
	r.ok("PUT masked", `{"target": "y", "ignore": ["born"], "params": {"preset": "fast"}}`)
	r.ok("POST masked/learn-file", first)
	r.ok("PUT second", `{"follows": "masked", "params": {"preset": "fast"}}`)
	r.ok("POST masked/learn-file", second)
	want(t, "skipped though masked", r.object("POST masked/learn-file", second)["skipped"], 2300)

	r.ok("POST shards/learn-file?"+creating(`{"target": "y", "shards": 2, "params": {"preset": "fast"}}`), first)
	want(t, "skipped by shards", r.object("POST shards/learn-file", second)["skipped"], 1200)
	want(t, "rows of shards", r.rowCount("shards"), 2300)
}

func TestFilesOfEveryFormatAreLearned(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"table.xlsx", "table.parquet", "table.csv.zst", "european.csv"} {
		file, err := os.ReadFile("../../tableio/testdata/same/" + name)
		must(t, err)
		target := r.object("POST /v1/preview", string(file)).at("columns", 0, "name").(string)
		r.ok("POST "+name+"/learn-file?"+creating(strings.Replace(fastModel, "y", target, 1)), string(file))
		wanted := asTheCommand(t, accrete.Spec{Target: target}, string(file))
		want(t, name, fileOf(t, r.model(name)) == fileOf(t, wanted), true)
	}
}

func TestAFaultyFileChangesNothing(t *testing.T) {
	folder := t.TempDir()
	r := startRig(t, cluster.Config{}, Config{MaxFile: 1 << 20})
	t.Setenv("TMPDIR", folder)
	late := csvRows(1, 2100) + "1,\"2,above\n"
	r.refuses(http.StatusUnprocessableEntity, "POST m/learn-file?filename=late.csv&"+creating(fastModel), late, "late.csv")
	r.refuses(http.StatusNotFound, "GET m", "")
	r.ok("POST m/learn-file?"+creating(fastModel), csvRows(2, 50))
	r.ok("PUT follower", `{"follows": "m"}`)
	r.refuses(http.StatusUnprocessableEntity, "POST m/learn-file", late, "line 2102")
	r.refuses(http.StatusUnprocessableEntity, "POST m/predict-file", late, "line 2102")
	r.refuses(http.StatusUnprocessableEntity, "POST m/learn-file", "a,b,y\n", "no rows")
	r.refuses(http.StatusRequestEntityTooLarge, "POST m/learn-file", strings.Repeat("a", 1<<20+1), "--max-file")
	r.refuses(http.StatusConflict, "POST m/learn-file?"+creating(fastModel), late, "already")
	r.refuses(http.StatusUnprocessableEntity, "POST n/learn-file?"+creating(`{"taget": "y"}`), late, "taget")
	lines := strings.Split(strings.TrimSpace(string(r.ok("POST m/learn-file?progress=true", late).body)), "\n")
	var last struct{ Problem problem }
	must(t, json.Unmarshal([]byte(lines[len(lines)-1]), &last))
	want(t, "the last line's status", last.Problem.Status, http.StatusUnprocessableEntity)
	want(t, "rows", []int{r.rowCount("m"), r.rowCount("follower")}, "[50 0]")
	left, err := os.ReadDir(folder)
	want(t, "temporary files", []any{len(left), err}, "[0 <nil>]")
}

// A gated learner waits for its gate before it learns a row whose first input is negative.
type gated struct {
	accrete.Learner
	reached chan<- bool
	gate    <-chan bool
}

func (g gated) Learn(b *accrete.Batch) error {
	for i := range b.Len() {
		if b.Row(i)[0] < 0 {
			g.reached <- true
			<-g.gate
		}
	}
	return g.Learner.Learn(b)
}

func gatedKind(reached chan<- bool, gate <-chan bool) accrete.Kind {
	kind, plain := forest.Kind(), forest.Kind()
	kind.Decode = func(c accrete.Config, s *accrete.Schema, r io.Reader, size int64) (accrete.Learner, error) {
		l, err := plain.Decode(c, s, r, size)
		return gated{l, reached, gate}, err
	}
	return kind
}

func TestAFileOutlastsTheTimeoutAndLosesNoOtherRows(t *testing.T) {
	t.Parallel()
	const timeout = 300 * time.Millisecond
	reached, gate := make(chan bool, 8), make(chan bool)
	r := startRig(t, cluster.Config{Kinds: []accrete.Kind{gatedKind(reached, gate)}}, Config{})
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 20))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	go func() { _ = New(r.node, Config{Timeout: timeout}).Serve(t.Context(), listener) }() // it ends with the test
	hasty, done := client{TB: t, url: "http://" + listener.Addr().String()}, make(chan *response)
	go func() {
		got, _ := hasty.try("POST m/learn-file", csvRows(2, 100)+"-1,0,below\n")
		done <- cmp.Or(got, new(response))
	}()
	<-reached
	hasty.refuses(http.StatusConflict, "POST m/learn-file", "", "another file")
	r.ok("POST m/learn", csvRows(3, 30))
	want(t, "rows meanwhile", r.rowCount("m"), 50)
	time.Sleep(4 * timeout)
	close(gate)
	want(t, "status", (<-done).status, http.StatusOK)
	want(t, "rows", r.rowCount("m"), 151)
}

func TestPreview(t *testing.T) {
	r := newRig(t)
	file := "a,b,y,gone\n"
	for _, line := range strings.Fields(csvRows(1, 6000))[1:] {
		file += line + map[bool]string{true: ",moved\n", false: ",\n"}[strings.HasSuffix(line, "above")]
	}
	p := r.object("POST /v1/preview?"+creating(`{"target": "y", "categorical": ["b"]}`), file+"\"never read")
	want(t, "rows", []any{p.number("rows") >= 5000, p["complete"], p["goal"]}, "[true false classify]")
	want(t, "types", []any{p.at("columns", 0, "type"), p.at("columns", 1, "type")}, "[number category]")
	want(t, "examples and blanks", fmt.Sprintf("%v %.1f", p.at("columns", 3, "examples"), p.at("columns", 3, "blank")),
		"[moved] 0.5")
	want(t, "a leak", []any{p.at("notes", 0, "column"), p.at("notes", 0, "remedies")}, "[gone [map[setting:ignore]]]")
	want(t, "models", r.object("GET /v1/models", "")["models"], "[]")

	const dates = "day,y\n03/04/2025,a\n05/06/2025,b\n"
	r.refuses(http.StatusUnprocessableEntity, "POST /v1/preview", dates,
		`"remedies":[{"setting":"date_order","value":"mdy"},{"setting":"date_order","value":"dmy"}]`, `shows which","rem`)
	want(t, "once it is settled", r.object("POST /v1/preview?date_order=dmy", dates)["complete"], true)
	r.refuses(http.StatusUnprocessableEntity, "POST /v1/preview", "a,y\ncaf\xe9,b\n", `[{"setting":"encoding"}]`)
	r.refuses(http.StatusUnprocessableEntity, "POST /v1/preview?"+creating(`{"learner": "oak"}`), dates, "oak")
}

func TestAnswersAreWrittenLikeTheirFile(t *testing.T) {
	r := newRig(t)
	r.ok("POST m/learn-file?"+creating(fastModel), csvRows(1, 100))
	for _, c := range [][3]string{
		{"", "a;b\n0,9;0,1\n", `^"0,9",\w+,0\.\d+,`},
		{"like_file=true", "a;b\n0,9;0,1\n", `^"0,9";\w+;0,\d+;`},
		{"like_file=true", "a;b\n1;0\n", `^1;\w+;0,\d+;`},
		{"like_file=true", "a;b\n0.9;0.1\n", `^0.9;\w+;0\.\d+;`},
		{"like_file=true", "a\tb\n0,9\t0,1\n", `^"0,9"\t\w+\t0,\d+\t`},
		{"like_file=true", "a,b\n\"0,9\",\"0,1\"\n", `^"0,9",\w+,"0,\d+",`},
		{"like_file=true&semicolons=true", "a,b\n0.9,0.1\n", `^0.9,\w+,0\.\d+,`},
		{"like_file=true&semicolons=true", `{"a": 0.9, "b": 0.1}`, `^0,9;\w+;0,\d+;`},
	} {
		_, row, _ := strings.Cut(string(r.ok("POST m/predict-file?keep=a&"+c[0], c[1]).body), "\n")
		want(t, row+" is like "+c[2], regexp.MustCompile(c[2]).MatchString(row), true)
	}
}

func TestPredictingAFile(t *testing.T) {
	r := newRig(t)
	r.ok("POST m/learn-file?"+creating(fastModel), csvRows(1, 300))
	const file = "prediction,a,b\n=1+1,0.9,0.1\n,,\n@x,0.1,0.9\n"
	got := r.ok("POST m/predict-file?keep=*&flag=above&threshold=0.5", file)
	answers, _, err := tableio.Parse(got.body, "", tableio.Options{})
	must(t, err)
	want(t, "kept", frontend.ColumnNames(answers)[:4], "[input_prediction a b prediction]")
	want(t, "formulas", bytes.Count(got.body, []byte("\n'")), 2)
	flags := answers.Column("flagged").Text
	want(t, "flags", []any{len(flags), flags[0], flags[2]}, "[3 yes no]")

	var pieces strings.Builder
	for line := range bytes.Lines(r.ok("POST m/predict-file?keep=*&flag=above&progress=true", file).body) {
		var piece struct{ CSV string }
		must(t, json.Unmarshal(line, &piece))
		pieces.WriteString(piece.CSV)
	}
	want(t, "the same in pieces", pieces.String(), string(got.body))

	r.ok("POST m/snapshots", `{"name": "first"}`)
	r.ok("PUT m/serving", `{"snapshot": "first"}`)
	r.ok("POST m/learn-file", csvRows(2, 300))
	want(t, "a pinned model's", string(r.ok("POST m/predict-file?keep=*&flag=above", file).body), string(got.body))
	r.refuses(http.StatusUnprocessableEntity, "POST m/predict-file?flag=beside", file, "no class")
	r.refuses(http.StatusUnprocessableEntity, "POST m/predict-file?keep=c", file, "`keep`")
	r.refuses(http.StatusUnprocessableEntity, "POST m/predict-file", "p,q\n1,2\n", "none of the model's columns")
}

func TestFilesKeepToATokensScopeAndAreAudited(t *testing.T) {
	r, admin, team := newTeamRig(t)
	app, viewer, rows := bearing(r.client, "p"), bearing(r.client, "one"), csvRows(1, 30)
	team.ok("POST our-m/learn-file?progress=true&"+creating(fastModel), rows)
	team.ok("POST our-m/learn-file?progress=true", "a,b,y\n")
	team.ok("POST /v1/preview", rows)
	for _, c := range []client{app, viewer} {
		c.ok("POST our-m/predict-file", rows)
		c.refuses(http.StatusForbidden, "POST our-m/learn-file", rows)
		c.refuses(http.StatusForbidden, "POST /v1/preview", rows)
		c.refuses(http.StatusForbidden, "POST their/predict-file", rows)
	}
	team.refuses(http.StatusForbidden, "POST their/learn-file?"+creating(fastModel), rows)
	team.refuses(http.StatusUnprocessableEntity, "POST our-n/learn-file?"+creating(`{"follows": "their"}`), rows)
	team.refuses(http.StatusUnprocessableEntity, "POST our-n/learn-file?"+creating(`{"kafka": {}}`), rows, "`kafka`")
	admin.ok("PUT their", fastModel)
	admin.ok("PUT our-follower", `{"follows": "their"}`)
	team.refuses(http.StatusForbidden, "POST our-follower/learn-file", rows)

	want(t, "events", actions(admin, "our-m/audit"),
		"[create learn-file learn-file:refused learn-file:denied learn-file:denied]")
	learned := auditPage(admin, "our-m/audit").Events[1]
	want(t, "who taught how much", []any{learned.Token, learned.Rows}, "[team 30]")
	want(t, "a follower's", actions(admin, "our-follower/audit"), "[create learn-file:denied]")
}

func TestAWholeFileWithoutItsLineBreaksIsRefusedAndAlerts(t *testing.T) {
	r := newRig(t)
	r.ok("POST m/learn-file?"+creating(fastModel), csvRows(1, 30))
	stripped := strings.ReplaceAll(csvRows(2, 20), "\n", "")
	for _, line := range []string{"POST /v1/preview", "POST n/learn-file?" + creating(fastModel), "POST m/predict-file"} {
		r.refuses(http.StatusBadRequest, line, stripped, "no line break", "--data-binary")
	}
	want(t, "answers to a header", string(r.ok("POST m/predict-file", "a,b\n").body)[:11], "prediction,")
	for range 5 {
		want(t, "the cause", strings.Contains(string(r.ok("POST m/learn-file?progress=true", stripped).body), "curl"), true)
	}
	want(t, "alerts", alertsAt(r.client, "m/alerts"),
		"[m refused: every request to learn-file is refused, the last with 400 Bad Request]")
}

func TestAPreviewFindsTheSeries(t *testing.T) {
	r := newRig(t)
	file := "day,price,open,shop,item,y\n"
	for i := range 120 {
		file += fmt.Sprintf("%d,%d.5,%d,%d,%d,%d\n", 2000+i/4, i%29, i%3/2, i%4, i%2, i)
	}
	for settings, wanted := range map[string]string{
		``: "[90 shop]", `, "sequence": "shop"`: "[<nil> <nil>]", `, "sequence": "item"`: "[60 <nil>]",
	} {
		p := r.object("POST /v1/preview?"+creating(`{"target": "y", "time": "day", "ahead": 2`+settings+`}`), file)
		want(t, "repeats and series"+settings, []any{p["repeated_times"], p["series"]}, wanted)
	}
}
