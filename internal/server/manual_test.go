//go:build soak && unix

package server

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	startsUp    = regexp.MustCompile(`(?m)^accrete serve\b.*`)
	serverURL   = regexp.MustCompile(`https?://[\w.:-]+`)
	brokerURLs  = regexp.MustCompile(`nats://\S+|localhost:9092`)
)

// shellBlocks returns a page's blocks of sh, but for those of NATS's own command,
// which is not installed. The block of Python runs in triton/test_triton.py.
func shellBlocks(t *testing.T, page string) (blocks []string) {
	text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
	must(t, err)
	for _, found := range fencedBlock.FindAllStringSubmatch(string(text), -1) {
		switch language, block := found[1], found[2]; {
		case language == "":
			t.Errorf("this block does not name its language:\n%s", block)
		case language == "sh" && !strings.HasPrefix(block, "nats "):
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// followPage starts the server of a page's first block, and runs the rest in one shell.
// Only the addresses differ from the page: every one is on loopback.
func followPage(t *testing.T, page, brokers string) client {
	folder, blocks := t.TempDir(), shellBlocks(t, page)
	if len(blocks) < 2 || !startsUp.MatchString(blocks[0]) {
		t.Fatalf("%s does not start a server and then use it", page)
	}
	rows := func(seed int) string { return strings.Replace(csvRows(seed, 100), "a,b,y", "plan,calls,churned", 1) }
	const curlrc = "fail-with-body\nsilent\nshow-error\nnoproxy = *\n"
	for name, text := range map[string]string{"monday.csv": rows(1), "north.csv": rows(2), ".curlrc": curlrc} {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	shell := []string{"bash", "-euc"}
	path := "PATH=" + filepath.Dir(accretePath) + ":" + os.Getenv("PATH")
	env := []string{path, "CURL_HOME=" + folder, "ACCRETE_NATS=", "ACCRETE_TOKEN="}

	start := brokerURLs.ReplaceAllLiteralString(blocks[0], brokers)
	start = startsUp.ReplaceAllString(start, "exec $0 --listen 127.0.0.1:0")
	server := newProcess(t, env, append(shell, `cd "$CURL_HOME"`+"\n"+start)...).start().ready()

	settings := startsUp.ReplaceAllString(blocks[0], "")
	script := serverURL.ReplaceAllLiteralString(settings+strings.Join(blocks[1:], ""), server.url)
	user := exec.CommandContext(t.Context(), shell[0], shell[1]+"x", script)
	user.Dir, user.Env = folder, append(os.Environ(), env...)
	if out, err := user.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return server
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

func TestSoakTheLabelsPage(t *testing.T) {
	t.Parallel()
	found := followPage(t, "labels.md", "").object("GET churn/predictions/17", "")
	want(t, "labels", []any{found["label"], found["earlier_labels"]}, "[below [above]]")
}

func TestSoakTheVersionsPage(t *testing.T) {
	t.Parallel()
	want(t, "rows of the promoted follower", followPage(t, "versions.md", "").rowCount("churn"), 1)
}
