package accrete_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

// A package may import only those in earlier layers.
var layers = [][]string{
	{"internal/linalg", "internal/assign", "internal/huddle", "internal/codec", "internal/cell", "internal/phrase", "internal/fault", "internal/drain", "internal/array", "internal/scalar", "internal/atomicfile", "internal/datasets"},
	{"internal/metrics", "internal/kmeans", "internal/tensorio", "internal/container"},
	{".", "match", "shift"},
	{"internal/onehot", "internal/sheet"},
	{"forest", "gp", "features", "mixture", "topics", "hmm", "mlp"},
	{"tableio", "synth", "learnertest", "learners", "internal/contrast", "internal/modeltest"},
	{"internal/report", "internal/cluster"},
	{"internal/server"},
	{"internal/cli", "python/internal/bridge"},
	{"cmd/accrete", "python"},
}

func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, folder) })
}

// eachSource visits the Go files, less the tests, of the module at the root of tree.
func eachSource(t *testing.T, tree fs.FS, visit func(name string, source []byte)) {
	must(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir() && outsideModule(tree, name):
			err = fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			source, err := fs.ReadFile(tree, name)
			must(t, err)
			visit(name, source)
		}
		return err
	}))
}

// breaches lists what breaks the layers.
func breaches(t *testing.T, tree fs.FS) (found []string) {
	eachSource(t, tree, func(name string, source []byte) { found = append(found, fileBreaches(t, name, source)...) })
	return found
}

func outsideModule(tree fs.FS, folder string) bool {
	_, err := fs.Stat(tree, folder+"/go.mod")
	name := path.Base(folder)
	return err == nil || name == "testdata" || name[0] == '.' || name[0] == '_'
}

func fileBreaches(t *testing.T, name string, source []byte) (found []string) {
	layer := layerOf(path.Dir(name))
	if layer < 0 {
		return []string{name + " is in no layer"}
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
	must(t, err)
	for _, spec := range file.Imports {
		imported, err := strconv.Unquote(spec.Path.Value)
		must(t, err)
		if rest, ours := strings.CutPrefix(imported+"/", "example.com/accrete/"); ours && layerOf(path.Clean(rest)) >= layer {
			found = append(found, name+" imports "+imported)
		}
	}
	return found
}

func TestImportLayers(t *testing.T) {
	for _, breach := range breaches(t, os.DirFS(".")) {
		t.Error(breach)
	}
}

func TestBreachesOfTheLayersAreFound(t *testing.T) {
	importing := func(suffix string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(`package p; import "example.com/accrete` + suffix + `"`)}
	}
	want(t, "breaches", breaches(t, fstest.MapFS{
		"forest/down.go": importing(""), "forest/across.go": importing("/gp"), "forest/up_test.go": importing("/tableio"),
		"internal/cell/up.go": importing(""), "stray/stray.go": importing(""),
		"bench/go.mod": {}, "bench/main.go": importing("/internal/cli"),
	}), []string{
		"forest/across.go imports example.com/accrete/gp", "internal/cell/up.go imports example.com/accrete", "stray/stray.go is in no layer",
	})
}
