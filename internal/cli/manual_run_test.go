//go:build unix

package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Every block of the manual is run by bash, but for what these three lists excuse.
var (
	pagesTestedElsewhere = map[string]string{
		"docs/serve.md":      "internal/server runs it against a server",
		"docs/kafka.md":      "internal/server runs it against a server",
		"docs/operations.md": "internal/server runs it against a server",
		"docs/labels.md":     "internal/server runs it against a server",
		"docs/versions.md":   "internal/server runs it against a server",
		"docs/python.md":     "the Python package's tests run it",
	}
	otherLanguages = map[string]string{
		"go":     "TestManualGoIsCompiled checks it",
		"python": "the Python package's tests run it",
		"text":   "it is a synopsis, a formula or an output",
		"csv":    "it is data",
		"json":   "it is data",
	}
	linesNotRun = map[*regexp.Regexp]string{
		regexp.MustCompile(`^(\w+=\S+ )*go `):             "it runs the Go toolchain",
		regexp.MustCompile(`^(\w+=\S+ )*bench/run\b`):     "it installs peers and takes minutes",
		regexp.MustCompile(`^(tools/release|\.ci/run)\b`): "it builds for every system",
		regexp.MustCompile(`^(pip|docker) `):              "it installs software",
		regexp.MustCompile(`^mkdir /`):                    "it writes outside the test's folder",
	}
)

// The server is started on a port of its own, and stopped once it is up.
const prelude = `set -euo pipefail
unset ACCRETE_NATS
accrete() {
  if [[ $1 != serve ]]; then command accrete "$@"; return; fi
  : >serve.log
  env accrete "$@" --listen 127.0.0.1:0 2>serve.log &
  until grep -q serving serve.log; do kill -0 $! || { cat serve.log; return 1; }; sleep 0.05; done
  kill $! && wait $!
}
`

// A page's blocks run in order, in one folder. Test with -v to see what is skipped.
func TestManualCommandsRun(t *testing.T) {
	for _, page := range readManual(t) {
		t.Run(filepath.Base(page.path), func(t *testing.T) {
			if reason, ok := pagesTestedElsewhere[page.path]; ok {
				t.Skip(reason)
			}
			if indentedCommand.MatchString(page.prose) {
				t.Errorf("%s indents a command; put it between fences, so that it is run", page.path)
			}
			f := newManualFolder(t)
			f.check(f.bash(givens[page.path]))
			for _, b := range page.blocks {
				t.Run(fmt.Sprint("line ", b.line), func(t *testing.T) {
					if err := f.bash(b.script(t)); err != nil {
						t.Errorf("%s:%d: %v\nThe files are those of manualFiles. Mark a block as text if it is no command.",
							page.path, b.line, err)
					}
				})
			}
		})
	}
}

var indentedCommand = regexp.MustCompile(`(?m)^( {4}|\t)\s*accrete `)

func TestManualCannotFailQuietly(t *testing.T) {
	f := newManualFolder(t)
	for _, script := range []string{
		"accrete learn rows.csv --target absent\naccrete --version",
		"accrete generate absent | cat",
		"accrete serve --absent",
	} {
		if f.bash(parsePage("", "```\n"+script+"\n```").blocks[0].script(t)) == nil {
			t.Errorf("%q passed", script)
		}
	}
}

// script returns the lines that can be run, and skips the test if there are none.
func (b block) script(t *testing.T) string {
	if reason, ok := otherLanguages[b.language]; ok {
		t.Skip(reason)
	}
	lines := strings.Split(strings.ReplaceAll(strings.Join(b.lines, "\n"), "\\\n", ""), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool {
		for pattern, reason := range linesNotRun {
			if pattern.MatchString(line) {
				t.Logf("not run, as %s: %s", reason, line)
				return true
			}
		}
		return line == ""
	})
	if len(lines) == 0 {
		t.SkipNow()
	}
	return strings.Join(lines, "\n")
}

func newManualFolder(t *testing.T) folder {
	f := newFolder(t)
	for name, content := range manualFiles() {
		path := filepath.Join(f.dir, name)
		f.check(os.MkdirAll(filepath.Dir(path), 0o777))
		f.check(os.WriteFile(path, []byte(content), 0o777)) // one is a program
	}
	return f
}

func (f folder) bash(script string) error {
	cmd := exec.CommandContext(f.t.Context(), "bash", "-c", prelude+script)
	cmd.Dir = f.dir
	var messages strings.Builder
	cmd.Stderr = &messages
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%w\n%s\n%s", err, script, &messages)
	}
	return nil
}
