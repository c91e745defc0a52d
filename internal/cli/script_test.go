package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts accrete on the PATH, so that tests run it as a real process.
func TestMain(m *testing.M) {
	// The race detector would otherwise sleep for a second as each process ends.
	if err := os.Setenv("GORACE", os.Getenv("GORACE")+" atexit_sleep_ms=0"); err != nil {
		log.Fatal(err)
	}
	testscript.Main(m, map[string]func(){"accrete": func() { os.Exit(Main()) }})
}

func TestScripts(t *testing.T) {
	formats, err := filepath.Abs("../../tableio/testdata/same")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("FORMATS", formats)
			env.Setenv("GOGC", "800") // the heaps are tiny
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "generate": generate, "json": isJSON, "lines": lines,
		},
	})
}

// exits STATUS PROGRAM ARG... runs a program that must fail with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// generate FILE ARG... saves what accrete generate writes.
func generate(ts *testscript.TestScript, _ bool, args []string) {
	out, err := exec.Command("accrete", append([]string{"generate"}, args[1:]...)...).Output()
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), out, 0o666))
}

// json KEY... checks that standard output is one object with these keys.
func isJSON(ts *testscript.TestScript, _ bool, keys []string) {
	var object map[string]any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &object))
	for _, key := range keys {
		if object[key] == nil {
			ts.Fatalf("the object lacks %q", key)
		}
	}
}

// lines COUNT FILE checks how many lines a file has.
func lines(ts *testscript.TestScript, _ bool, args []string) {
	if got := strings.Count(ts.ReadFile(args[1]), "\n"); strconv.Itoa(got) != args[0] {
		ts.Fatalf("%s has %d lines, want %s", args[1], got, args[0])
	}
}

// A folder is where one test runs accrete.
type folder struct {
	t   *testing.T
	dir string
}

func newFolder(t *testing.T) folder {
	t.Parallel()
	return folder{t, t.TempDir()}
}

// command prepares a command line whose arguments hold no spaces.
func (f folder) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(f.t.Context(), "accrete", strings.Fields(line)...)
	cmd.Dir, cmd.Stderr = f.dir, new(bytes.Buffer)
	return cmd
}

// run returns the output of a command that must succeed.
func (f folder) run(line string) string {
	f.t.Helper()
	cmd := f.command(line)
	out, err := cmd.Output()
	if err != nil {
		f.t.Fatalf("accrete %s: %v\n%s", line, err, cmd.Stderr)
	}
	return string(out)
}

func (f folder) write(name, content string) {
	f.t.Helper()
	if err := os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o666); err != nil {
		f.t.Fatal(err)
	}
}

// read returns "" for a file that does not exist.
func (f folder) read(name string) string {
	f.t.Helper()
	content, err := os.ReadFile(filepath.Join(f.dir, name))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		f.t.Fatal(err)
	}
	return string(content)
}

func (f folder) wantSame(what, got, want string) {
	f.t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			f.t.Fatalf("%s: line %d is %.200q, want %.200q", what, i+1, gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		f.t.Fatalf("%s: %d lines, want %d", what, len(gotLines), len(wantLines))
	}
}
