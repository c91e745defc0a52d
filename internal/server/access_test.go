package server

import (
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/accrete/internal/cluster"
)

func bearing(c client, secret string) client { return c.with("Authorization", "Bearer "+secret) }

var tokens = []Token{
	{Secret: "w", Access: Write}, {Secret: "r", Access: Read}, {Secret: "s", Access: Site, Model: "all", Site: "north"},
}

// Every route in the description is tried, so a new one cannot be left open.
func TestEveryRouteChecksItsToken(t *testing.T) {
	t.Parallel()
	r := startRig(t, cluster.Config{}, Config{Tokens: tokens})
	bearing(r.client, "w").ok("PUT m", fastModel)
	open := map[string]bool{"v2-live": true, "v2-ready": true}
	readable := "list inspect compare predict forecast suggest snapshots sites metrics token alerts model-alerts " +
		"learners predict-file forecast-file"
	for path, item := range r.object("GET /openapi.json", "")["paths"].(map[string]any) {
		for method, op := range item.(map[string]any) {
			id := op.(map[string]any)["operationId"].(string)
			names := strings.NewReplacer("{name}", "m", "{other}", "m", "{", "", "}", "")
			line := strings.ToUpper(method) + " " + names.Replace(path)
			if open[id] {
				r.ok(line, "")
				continue
			}
			r.refuses(http.StatusUnauthorized, line, "", "needs a token")
			bearing(r.client, "wrong").refuses(http.StatusUnauthorized, line, "")
			if id != "token" {
				bearing(r.client, "s").refuses(http.StatusForbidden, line, "")
			}
			got, err := bearing(r.client, "r").try(line, "")
			must(t, err)
			reads := strings.HasPrefix(id, "v2-") || strings.Contains(" "+readable+" ", " "+id+" ")
			want(t, "read access to "+id, got.status != http.StatusForbidden, reads)
		}
	}
	p := bearing(r.client, "r").object("POST m/predict", `{"id": 1, "a": 1}`)
	want(t, "a reader leaves nothing", []any{p["remembered"], len(p["notes"].([]any))}, "[0 1]")
	r.ok("GET /", "")
	r.refuses(http.StatusUnauthorized, "GET /dashboard/m", "") // which is not described
	bearing(r.client, "r").ok("GET /dashboard/m", "")
}

func TestASiteWritesOnlyItself(t *testing.T) {
	t.Parallel()
	own := Token{Secret: "m", Access: Site, Model: "m", Site: "north"}
	r := startRig(t, cluster.Config{}, Config{Tokens: append([]Token{own}, tokens...)})
	site, file := bearing(r.client, "s"), siteFile(t, 1)
	site.ok("PUT all/sites/north", file)
	site.refuses(http.StatusForbidden, "PUT all/sites/south", file)
	site.refuses(http.StatusForbidden, "PUT other/sites/north", file)
	site.refuses(http.StatusForbidden, "DELETE all/sites/south", "")
	want(t, "pulled", site.model("all").Rows(), 100)
	site.ok("DELETE all/sites/north", "")

	bearing(r.client, "w").ok("PUT m", fastModel)
	bearing(r.client, "m").refuses(http.StatusForbidden, "GET m/file", "", "training rows")
	bearing(r.client, "m").refuses(http.StatusConflict, "PUT m/sites/north", file, "learns rows here")
}

func TestLoopbackChecksHostAndOrigin(t *testing.T) {
	t.Parallel()
	r := startRig(t, cluster.Config{}, Config{Local: true, Hosts: []string{"proxy.example"}})
	for _, headers := range [][]string{
		{"Host", "localhost:1"}, {"Host", "[::1]"}, {"Origin", r.url},
		{"Host", "proxy.example", "Origin", "https://proxy.example"},
	} {
		r.with(headers...).ok("GET /v1/models", "")
	}
	for _, headers := range [][]string{
		{"Host", "evil.example"}, {"Host", "localhost.evil.example"},
		{"Origin", "https://evil.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"},
	} {
		r.with(headers...).refuses(http.StatusForbidden, "PUT m", fastModel, headers[0])
	}
	want(t, "models", r.object("GET /v1/models", "")["models"], "[]")
}

func TestANameNeverBecomesAPath(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"marker é.*.>", `marker"; x=<b>`, "marker%2F..", "Marker", "marker"} {
		r.ok("PUT "+url.PathEscape(name), fastModel)
		r.ok("POST "+url.PathEscape(name)+"/learn", csvRows(1, 2))
		path := url.PathEscape(name)
		want(t, "name and rows", []any{r.object("GET "+path, "")["name"], r.rowCount(path)}, []any{name, 2})
		disposition := r.ok("GET "+path+"/file", "").header.Get("Content-Disposition")
		want(t, "header", strings.HasPrefix(disposition, "attachment; filename"), true)
	}
	metrics := string(r.ok("GET /metrics", "").body)
	want(t, "metrics", strings.Contains(metrics, `accrete_model_rows{model="marker\"; x=<b>"} 2`), true)
	long := strings.Repeat("x", 129)
	for _, name := range []string{"..%2F..%2Fmarker", "%2E%2E", "a%5Cb", "a%00", "a%0D%0Ab", "%FF", long} {
		r.refuses(http.StatusBadRequest, "PUT "+name, fastModel, "cannot name a model")
	}
	r.stop()
	must(t, filepath.WalkDir(r.config.Folder, func(path string, entry fs.DirEntry, err error) error {
		if strings.Contains(strings.ToLower(entry.Name()), "marker") {
			t.Errorf("%s has a model's name", path)
		}
		return err
	}))
}

func TestOverloadGets429(t *testing.T) {
	t.Parallel()
	r := startRig(t, cluster.Config{MaxBacklog: 1000}, Config{MaxRequests: 1})
	r.ok("PUT m", fastModel)
	body, rest := io.Pipe()
	slow := make(chan int)
	go func() {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, r.url+"/v1/models/m/learn", body)
		if response, err := pooledClient.Do(request); err == nil && response.Body.Close() == nil {
			slow <- response.StatusCode
		}
		close(slow)
	}()
	waitFor(t, "the first request to end", func() bool { return r.server.load.writes.bytes.Load() == 0 })
	_, err := io.WriteString(rest, csvRows(1, 100))
	must(t, err)
	waitFor(t, "the slow request to start", func() bool { return r.server.load.writes.bytes.Load() > 0 })
	r.refuses(http.StatusTooManyRequests, "POST m/learn", csvRows(1, 1), "under way")
	r.ok("POST m/predict", `{"a": 1}`)
	must(t, rest.Close())
	want(t, "the slow request", <-slow, http.StatusOK)

	waitFor(t, "the backlog to be noticed", func() bool {
		got, err := r.try("POST m/learn", csvRows(1, 1))
		return err == nil && got.status == http.StatusTooManyRequests && got.header.Get("Retry-After") != "" &&
			strings.Contains(string(got.body), "log holds")
	})
}

// waitFor gives up only after far longer than anything should take.
func waitFor(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
