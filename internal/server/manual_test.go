//go:build soak && unix

package server

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/accrete/internal/manual"
)

var (
	startsUp   = regexp.MustCompile(`(?m)^accrete serve\b.*`)
	notRun     = regexp.MustCompile(`^(nats |ACCRETE_WEBHOOK=)`)
	serverURL  = regexp.MustCompile(`https?://[\w.:-]+`)
	brokerURLs = regexp.MustCompile(`nats://\S+|localhost:9092`)
)

// pageTimeout ends a page that waits in a loop for what never comes.
const pageTimeout = 3 * time.Minute

// shellBlocks returns a page's blocks of sh, but for those of NATS's own command, which is not
// installed, and of a webhook on another host.
// The block of Python runs in triton/test_triton.py.
func shellBlocks(t *testing.T, page manual.Page) (blocks []string) {
	for _, b := range page.Blocks {
		switch block := strings.Join(b.Lines, "\n") + "\n"; {
		case b.Language == "":
			t.Errorf("this block does not name its language:\n%s", block)
		case b.Language == "sh" && !notRun.MatchString(block):
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// followPage runs a page's blocks up to the one that starts a server, starts that, and runs the
// rest in one shell. Only the addresses differ from the page: every one is on loopback.
func followPage(t *testing.T, name, brokers string) client {
	text, err := os.ReadFile(filepath.Join("..", "..", "docs", name))
	must(t, err)
	page := manual.Parse(name, string(text))
	folder, blocks := t.TempDir(), shellBlocks(t, page)
	if !slices.ContainsFunc(blocks, startsUp.MatchString) {
		blocks = slices.Insert(blocks, 0, "accrete serve\n")
	}
	at := slices.IndexFunc(blocks, startsUp.MatchString)
	if at == len(blocks)-1 {
		t.Fatalf("%s does not use its server", name)
	}
	rows := func(seed int) string { return strings.Replace(csvRows(seed, 100), "a,b,y", "plan,calls,churned", 1) }
	const curlrc = "fail-with-body\nsilent\nshow-error\nnoproxy = *\n"
	for name, text := range map[string]string{"monday.csv": rows(1), "north.csv": rows(2), ".curlrc": curlrc} {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	path := "PATH=" + filepath.Dir(accretePath) + ":" + os.Getenv("PATH")
	env := []string{path, "CURL_HOME=" + folder, "ACCRETE_NATS=", "ACCRETE_TOKEN="}

	ctx, cancel := context.WithTimeout(t.Context(), pageTimeout)
	defer cancel()
	var printed strings.Builder
	follow := func(script string) {
		var trace strings.Builder
		user := exec.CommandContext(ctx, "bash", "-euxc", brokerURLs.ReplaceAllLiteralString(script, brokers))
		user.Dir, user.Env, user.WaitDelay = folder, append(os.Environ(), env...), time.Second
		user.Stdout, user.Stderr = &printed, &trace
		if err := user.Run(); err != nil {
			t.Fatalf("%v\n%s\n%s", err, &printed, &trace)
		}
	}
	follow(strings.Join(blocks[:at], ""))

	// The variables that the server's block sets, such as tokens, are handed on to the later ones.
	start := brokerURLs.ReplaceAllLiteralString(blocks[at], brokers)
	start = startsUp.ReplaceAllString(start, "export -p >.variables; exec $0 --listen 127.0.0.1:0")
	server := newProcess(t, env, "bash", "-euc", `set -a; cd "$CURL_HOME"`+"\n"+start).start().ready()

	const quietly = "set +x; source .variables; set -x\n"
	follow(quietly + serverURL.ReplaceAllLiteralString(strings.Join(blocks[at+1:], ""), server.url))
	must(t, page.CheckOutput(printed.String()))
	return server
}

func TestSoakTheTutorial(t *testing.T) {
	t.Parallel()
	server := followPage(t, "tutorial.md", "")
	churn := server.object("GET churn", "")
	if gain := churn.at("far", "accuracy").(float64) - churn.at("far", "majority_accuracy").(float64); gain < 0.04 {
		t.Errorf("the model beats its baseline by %.3f", gain)
	}
	want(t, "a dashboard at /", strings.Contains(string(server.ok("GET /", "").body), "<html"), true)
}

func TestSoakTheServingPage(t *testing.T) {
	t.Parallel()
	server := followPage(t, "serve.md", "")
	churn := server.object("GET churn", "")
	want(t, "rows and late labels", []any{churn["rows"], churn.at("labels", "matched")}, "[101 1]")
	want(t, "rows forgotten", churn["forgotten"], 100)
	want(t, "rows of the withdrawn site", server.rowCount("risk"), 0)
}

func TestSoakTheOperationsPage(t *testing.T) {
	t.Parallel()
	server := bearing(followPage(t, "operations.md", startNATS(t).urls), "SECRET")
	want(t, "shards", len(server.object("GET churn", "")["shards"].([]any)), 4)
	want(t, "rows after restoring", server.rowCount("churn"), 100)
}

func TestSoakTheAccessPage(t *testing.T) {
	t.Parallel()
	followPage(t, "access.md", "").refuses(http.StatusUnauthorized, "GET fraud-cards", "")
}

func TestSoakTheAlertsPage(t *testing.T) {
	t.Parallel()
	want(t, "alerts", followPage(t, "alerts.md", "").object("GET /alerts", "")["alerts"], "[]")
}

func TestSoakTheLabelsPage(t *testing.T) {
	t.Parallel()
	found := followPage(t, "labels.md", "").object("GET churn/predictions/17", "")
	want(t, "labels", []any{found["label"], found["earlier_labels"]}, "[below [above]]")
}

func TestSoakTheVersionsPage(t *testing.T) {
	t.Parallel()
	want(t, "rows of the promoted follower", followPage(t, "versions.md", "").rowCount("churn"), 1)
}

func TestSoakTheDashboardPage(t *testing.T) {
	t.Parallel()
	want(t, "rows", followPage(t, "dashboard.md", "").rowCount("churn"), 100)
}
