//go:build unix

package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/accrete/internal/manual"
)

// Every block of the manual is run by bash, but for what these three lists excuse.
var (
	pagesTestedElsewhere = map[string]string{
		"docs/serve.md":      "internal/server runs it against a server",
		"docs/kafka.md":      "internal/server runs it against a server",
		"docs/operations.md": "internal/server runs it against a server",
		"docs/labels.md":     "internal/server runs it against a server",
		"docs/versions.md":   "internal/server runs it against a server",
		"docs/access.md":     "internal/server runs it against a server",
		"docs/alerts.md":     "internal/server runs it against a server",
		"docs/dashboard.md":  "internal/server runs it against a server",
		"docs/tutorial.md":   "internal/server runs it against a server",

		"docs/recipes/kafka.md":          "internal/server runs it against a server",
		"docs/recipes/river-lightgbm.md": "the Python package's tests run it",

		"docs/python.md": "the Python package's tests run it",
	}
	otherLanguages = map[string]string{
		"go":     "TestManualGoIsCompiled checks it",
		"python": "the Python package's tests run it",
		"text":   "it is a synopsis, a formula or an output",
		"output": "it is compared with what the commands print",
		"csv":    "it is data",
		"yaml":   "it is data",
		"json":   "it is data",
	}
	linesNotRun = map[*regexp.Regexp]string{
		regexp.MustCompile(`^(\w+=\S+ )*go `):                      "it runs the Go toolchain",
		regexp.MustCompile(`^(\w+=\S+ )*bench/run\b`):              "it installs peers and takes minutes",
		regexp.MustCompile(`^(tools/(check-)?release|\.ci/run)\b`): "it builds the release",
		regexp.MustCompile(`^(pip|docker) `):                       "it installs software",
		regexp.MustCompile(`^mkdir /`):                             "it writes outside the test's folder",
	}
)

// The server is started on a port of its own, and stopped once it is up.
const prelude = `set -euo pipefail
unset ACCRETE_NATS
curl() { echo "a page with curl is for the tests of internal/server" >&2; return 1; }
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
		t.Run(strings.TrimPrefix(page.Path, "docs/"), func(t *testing.T) {
			if reason, ok := pagesTestedElsewhere[page.Path]; ok {
				t.Skip(reason)
			}
			if indentedCommand.MatchString(page.Prose) {
				t.Errorf("%s indents a command; put it between fences, so that it is run", page.Path)
			}
			f, promise := newFolder(t), promises[page.Path]
			if promise == nil { // a recipe makes its own files
				f.writeManualFiles()
			}
			f.check(f.bash(givens[page.Path], io.Discard))
			var printed strings.Builder
			for _, b := range page.Blocks {
				t.Run(fmt.Sprint("line ", b.Line), func(t *testing.T) {
					if err := f.bash(scriptOf(t, b), &printed); err != nil {
						t.Errorf("%s:%d: %v\nThe files are those of manualFiles. Mark a block as text if it is no command.",
							page.Path, b.Line, err)
					}
				})
			}
			f.check(page.CheckOutput(printed.String()))
			if promise != nil {
				promise(f)
			}
		})
	}
}

var indentedCommand = regexp.MustCompile(`(?m)^( {4}|\t)\s*accrete `)

func TestManualCannotFailQuietly(t *testing.T) {
	f := newFolder(t)
	f.writeManualFiles()
	for _, script := range []string{
		"accrete learn rows.csv --target absent\naccrete --version",
		"accrete generate absent | cat",
		"accrete serve --absent",
	} {
		if f.bash(scriptOf(t, manual.Block{Lines: strings.Split(script, "\n")}), io.Discard) == nil {
			t.Errorf("%q passed", script)
		}
	}
}

// scriptOf returns the lines that can be run, and skips the test if there are none.
func scriptOf(t *testing.T, b manual.Block) string {
	if reason, ok := otherLanguages[b.Language]; ok {
		t.Skip(reason)
	}
	lines := strings.Split(strings.ReplaceAll(strings.Join(b.Lines, "\n"), "\\\n", ""), "\n")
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

func (f folder) writeManualFiles() {
	for name, content := range manualFiles() {
		path := filepath.Join(f.dir, name)
		f.check(os.MkdirAll(filepath.Dir(path), 0o777))
		f.check(os.WriteFile(path, []byte(content), 0o777)) // one is a program
	}
}

func (f folder) bash(script string, printed io.Writer) error {
	cmd := exec.CommandContext(f.t.Context(), "bash", "-c", prelude+script)
	cmd.Dir = f.dir
	var messages strings.Builder
	cmd.Stdout, cmd.Stderr = printed, &messages
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%w\n%s\n%s", err, script, &messages)
	}
	return nil
}
