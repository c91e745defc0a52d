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
	"github.com/chromedp/chromedp/kb"

	"example.com/accrete"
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
	url            string
	isDown, isSlow atomic.Bool

	mu    sync.Mutex
	asked map[string]int // by method and path
}

// A slowed learner takes its time while a test watches it.
type slowed struct {
	accrete.Learner
	isSlow *atomic.Bool
}

func (l slowed) Learn(b *accrete.Batch) error {
	for row := 0; row < b.Len() && l.isSlow.Load(); row++ {
		time.Sleep(3 * time.Millisecond)
	}
	return l.Learner.Learn(b)
}

func startSite(t *testing.T, config server.Config) *site {
	return startSiteOn(t, cluster.Config{}, config)
}

func startSiteOn(t *testing.T, nodeConfig cluster.Config, config server.Config) *site {
	s := &site{T: t, asked: map[string]int{}}
	config.Kinds, config.Local = learners.All(), true
	newForest := config.Kinds[0].New
	config.Kinds[0].New = func(c accrete.Config) (accrete.Learner, error) {
		l, err := newForest(c)
		if s.isSlow.Load() {
			l = slowed{l, &s.isSlow}
		}
		return l, err
	}
	nodeConfig.Kinds, nodeConfig.Folder = config.Kinds, t.TempDir()
	node, err := cluster.Open(t.Context(), nodeConfig)
	rig.Must(t, err)
	api := server.New(node, config)
	proxy := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.isDown.Load() {
			panic(http.ErrAbortHandler)
		}
		s.mu.Lock()
		s.asked[r.Method+" "+r.URL.Path]++
		s.mu.Unlock()
		api.ServeHTTP(w, r)
	})
	listener := httptest.NewServer(http.StripPrefix("/proxy", proxy))
	t.Cleanup(func() {
		s.isSlow.Store(false)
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
	return s.send(method, strings.TrimSuffix("v1/models/"+url.PathEscape(model)+"/"+path, "/"), body)
}

func (s *site) send(method, path, body string) (status int, reply map[string]any) {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, strings.NewReader(body))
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

// listing returns a model's, which does not load it.
func (s *site) listing(model string) map[string]any {
	s.Helper()
	_, reply := s.send(http.MethodGet, "dashboard/"+model+"/status", "")
	return reply["model"].(map[string]any)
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

// tabTo presses Tab until the focus is on a control whose label begins with a text.
func (u *user) tabTo(label string) {
	u.Helper()
	u.sees(label)
	const focused = "((e) => e.matches('body') ? '' : e.ariaLabel ?? e.labels?.[0]?.innerText ?? e.innerText)" +
		"(document.activeElement)"
	for range 60 {
		if u.Do(chromedp.KeyEvent(kb.Tab)); strings.HasPrefix(browsertest.Evaluate[string](u.Tab, focused), label) {
			return
		}
	}
	u.Fatalf("the keyboard cannot reach %q", label)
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
		literal(name) + ")); " +
		within(".drop") + "[0].dispatchEvent(new DragEvent('drop', {dataTransfer, bubbles: true})) }")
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
	text, isMarked := strings.CutPrefix(u.downloaded(pattern), "\ufeff")
	rig.Want(u, "Excel would know it for UTF-8", isMarked, true)
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	rig.Must(u, err)
	return records
}
