//go:build browser

package dashboard_test

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"example.com/accrete/internal/browsertest"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/rig"
	"example.com/accrete/internal/server"
	"example.com/accrete/learners"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

var all, literal = browsertest.All, browsertest.Literal

// A site is the real server, under a prefix as a proxy might add.
type site struct {
	*testing.T
	url    string
	isDown atomic.Bool

	mu    sync.Mutex
	asked map[string]int // by method and path
}

func startSite(t *testing.T, config server.Config) *site {
	config.Kinds, config.Local = learners.All(), true
	node, err := cluster.Open(t.Context(), cluster.Config{Kinds: config.Kinds, Folder: t.TempDir()})
	rig.Must(t, err)
	s, api := &site{T: t, asked: map[string]int{}}, server.New(node, config)
	listener := httptest.NewServer(http.StripPrefix("/proxy", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.isDown.Load() {
			panic(http.ErrAbortHandler)
		}
		s.mu.Lock()
		s.asked[r.Method+" "+r.URL.Path]++
		s.mu.Unlock()
		api.ServeHTTP(w, r)
	})))
	t.Cleanup(func() {
		listener.Close()
		rig.Must(t, node.Close(context.Background()))
	})
	s.url = listener.URL + "/proxy/"
	return s
}

func (s *site) count(request string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.asked[request]
}

// try sends a request for a model, such as "POST learn", with the token w.
func (s *site) try(model, line, body string) (status int, reply map[string]any) {
	s.Helper()
	method, path, _ := strings.Cut(line, " ")
	address := strings.TrimSuffix(s.url+"v1/models/"+url.PathEscape(model)+"/"+path, "/")
	request, err := http.NewRequestWithContext(s.Context(), method, address, strings.NewReader(body))
	rig.Must(s, err)
	request.Header.Set("Authorization", "Bearer w")
	response, err := http.DefaultClient.Do(request)
	rig.Must(s, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	rig.Must(s, err)
	_ = json.Unmarshal(text, &reply) // some have none
	return response.StatusCode, reply
}

func (s *site) ok(model, line, body string) map[string]any {
	s.Helper()
	status, reply := s.try(model, line, body)
	if status >= http.StatusMultipleChoices {
		s.Fatalf("%s of %s: %d %v", line, model, status, reply)
	}
	return reply
}

func (s *site) rows(model string) int { return int(s.ok(model, "GET", "")["rows"].(float64)) }

const fast = `{"target": "churned", "params": {"preset": "fast"}}`

func (s *site) teach(model, settings, rows string) {
	s.Helper()
	s.ok(model, "PUT", settings)
	s.ok(model, "POST learn", rows)
}

// customers returns rows in which those with many calls and a basic plan mostly leave.
func customers(from, n int) string {
	random, text := rand.New(rand.NewPCG(uint64(from), 1)), []byte("customer_id,plan,calls,spend,churned\n")
	for i := range n {
		plan, calls, churned := random.IntN(3), random.IntN(12), "no"
		if float64(calls-3*plan)+random.NormFloat64() > 5 {
			churned = "yes"
		}
		text = fmt.Appendf(text, "C%05d,%s,%d,%.2f,%s\n",
			from+i, []string{"basic", "plus", "pro"}[plan], calls, 20+80*random.Float64(), churned)
	}
	return string(text)
}

// A user works the page by what its controls say.
type user struct {
	*browsertest.Tab
	folder string // of the files that they have, and download
}

func (s *site) visit(fragment string) *user {
	u := &user{browsertest.Open(s.T, s.url+fragment), s.TempDir()}
	_, err := chromedp.CallBrowser(u.Ctx, browser.SetDownloadBehavior,
		browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: u.folder})
	rig.Must(s, err)
	return u
}

// within returns an expression for the selected elements that can be reached now.
func within(selector string) string {
	return "[...(document.querySelector('dialog') ?? document).querySelectorAll(" + literal(selector) + ")]" +
		".filter((e) => e.checkVisibility() && !e.matches(':disabled, [aria-disabled=true]'))"
}

func (u *user) click(text string) {
	u.Helper()
	u.Await("((e) => e && (e.focus(), e.click(), true))(" + within("a, button, summary, label") +
		".find((e) => e.innerText.startsWith(" + literal(text) + ")))")
}

func (u *user) set(label, value string) {
	u.Helper()
	u.Await("((e) => e && (e.value = " + literal(value) + ", ['input', 'change'].every((type) => " +
		"e.dispatchEvent(new Event(type, {bubbles: true})))))(" + within("input, select") +
		".find((e) => (e.ariaLabel ?? e.labels[0]?.innerText) === " + literal(label) + "))")
}

func (u *user) sees(text string) {
	u.Helper()
	u.AwaitText("body", text)
}

func (u *user) offered(selector string) []string {
	u.Helper()
	return browsertest.Evaluate[[]string](u.Tab, within(selector)+".map((e) => e.innerText)")
}

// hurry makes the page poll without waiting for its timer.
func (u *user) hurry() { u.Exec("document.dispatchEvent(new Event('visibilitychange'))") }

// drop drags a small file onto the page.
func (u *user) drop(name, content string) {
	u.Helper()
	bytes, _ := json.Marshal([]byte(content)) // as base64
	u.Await(within(".drop") + ".length > 0")
	u.Exec("{ const dataTransfer = new DataTransfer(); " +
		"dataTransfer.items.add(new File([Uint8Array.from(atob(" + string(bytes) + "), (c) => c.charCodeAt())], " +
		literal(name) + ")); " + within(".drop") + "[0].dispatchEvent(new DragEvent('drop', {dataTransfer, bubbles: true})) }")
}

// choose picks a file in the browser's chooser.
func (u *user) choose(path string) {
	u.Helper()
	u.Await(within(".drop") + ".length > 0")
	u.Do(chromedp.SetUploadFiles(chromedp.CSS("section:not([hidden]) .drop input"), []string{path}))
}

// downloaded waits for a file, and takes it.
func (u *user) downloaded(pattern string) string {
	u.Helper()
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(20 * time.Millisecond) {
		found, _ := filepath.Glob(filepath.Join(u.folder, pattern))
		if len(found) == 0 {
			continue
		}
		content, err := os.ReadFile(found[0])
		if rig.Must(u, err); len(content) > 0 {
			rig.Must(u, os.Remove(found[0]))
			return string(content)
		}
	}
	u.Fatalf("nothing called %s was downloaded", pattern)
	return ""
}

func (u *user) downloadedTable(pattern string) [][]string {
	u.Helper()
	records, err := csv.NewReader(strings.NewReader(u.downloaded(pattern))).ReadAll()
	rig.Must(u, err)
	return records
}
