package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func wantFiles(t *testing.T, want ...string) {
	t.Helper()
	if got, err := filepath.Glob("*"); err != nil || !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, %v; want %q", got, err, want)
	}
}

func needUnix(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix permissions and links")
	}
}

func TestOldContentStaysUntilTheNewIsWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("m", text("old")))
	must(t, Write("m", func(w io.Writer) error {
		defer wantContent(t, "m", "old")
		return text("new")(w)
	}))
	wantContent(t, "m", "new")
	wantFiles(t, "m")
}

func TestFailureLeavesEverythingAsItWas(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("m", text("old")))
	must(t, os.Mkdir("folder", 0o777))
	full := errors.New("no space left")
	if err := Write("m", func(w io.Writer) error { return errors.Join(text("half")(w), full) }); !errors.Is(err, full) {
		t.Errorf("a full disk gave %v", err)
	}
	for _, path := range []string{"folder", filepath.Join("absent", "m")} {
		if Write(path, text("new")) == nil {
			t.Errorf("%s was written", path)
		}
	}
	wantContent(t, "m", "old")
	wantFiles(t, "folder", "m")
}

func TestPermissionsAreKept(t *testing.T) {
	needUnix(t)
	t.Chdir(t.TempDir())
	must(t, Write("m", text("old")))
	for _, want := range []os.FileMode{0o600, 0o666} {
		must(t, os.Chmod("m", want))
		must(t, Write("m", text("new")))
		if info, err := os.Stat("m"); err != nil || info.Mode() != want {
			t.Errorf("got %v, %v; want mode %v", info, err, want)
		}
	}
}

func TestLinksAreFollowed(t *testing.T) {
	needUnix(t)
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("deep/er", 0o777))
	must(t, os.Symlink("deep/er", "shortcut"))
	must(t, os.Symlink("../m", "deep/er/link"))
	must(t, os.Symlink("shortcut/link", "latest"))
	for _, content := range []string{"while the link dangles", "once the file exists"} {
		must(t, Write("latest", text(content)))
		wantContent(t, "deep/m", content)
	}
}

func TestSweepRemovesOnlyLeftovers(t *testing.T) {
	t.Chdir(t.TempDir())
	kept := []string{".m.tmp-notes", ".n.tmp-ABCDEFGH", "m"}
	for _, name := range kept {
		must(t, Write(name, text("")))
	}
	leftover, err := createTemp("m")
	must(t, err)
	must(t, leftover.Close())
	must(t, Sweep("m"))
	wantFiles(t, kept...)
}
