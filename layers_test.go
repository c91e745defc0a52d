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

	"example.com/accrete/internal/rig"
)

// A package may import only those in earlier layers, and those of its own family: a
// listed folder and the folders beneath it.
var layers = [][]string{
	{"internal/assign", "internal/codec", "internal/cell", "internal/phrase", "internal/fault", "internal/shapley"},
	{"internal/charset", "internal/manual", "internal/paired", "internal/histtree"},
	{"internal/linalg", "internal/atomicfile", "internal/datasets", "internal/running", "internal/grouping"},
	{"table", "internal/kmeans", "internal/tensorio", "internal/container"},
	{"learner", "internal/spill", "internal/margins"},
	{"internal/schema", "internal/columnar", "internal/metrics", "internal/timeline"},
	{"internal/history", "internal/quarantine", "internal/answer", "internal/optimize", "internal/order"},
	{"internal/waiting", "internal/entity", "internal/drift"},
	{"internal/train", "internal/intake", "internal/explain", "internal/forget"},
	{".", "match", "shift"},
	{"internal/rig", "internal/onehot", "internal/residual", "internal/blanks", "internal/synthetic"},
	{"forest", "gp", "features", "mixture", "topics", "hmm", "mlp", "forecast"},
	{"tableio", "synth", "learnertest", "learners", "internal/contrast", "internal/modeltest"},
	{"internal/preview", "internal/frontend"},
	{"internal/report", "internal/cluster"},
	{"internal/browsertest", "internal/dashboard"},
	{"internal/kafka", "internal/apidocs"},
	{"internal/server"},
	{"internal/cli", "python/internal/bridge"},
	{"cmd/accrete", "python"},
}

// placeOf returns the nearest listed folder at or above the given one, and its layer, or -1.
func placeOf(folder string) (family string, layer int) {
	for family = folder; ; family = path.Dir(family) {
		layer = slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, family) })
		if layer >= 0 || path.Dir(family) == "." {
			return family, layer
		}
	}
}

// eachSource visits the Go files, less the tests, of the module at the root of tree.
func eachSource(t *testing.T, tree fs.FS, visit func(name string, source []byte)) {
	rig.Must(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir() && outsideModule(tree, name):
			err = fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			source, err := fs.ReadFile(tree, name)
			rig.Must(t, err)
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
	family, layer := placeOf(path.Dir(name))
	if layer < 0 {
		return []string{name + " is in no layer"}
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
	rig.Must(t, err)
	for _, spec := range file.Imports {
		imported, err := strconv.Unquote(spec.Path.Value)
		rig.Must(t, err)
		rest, ours := strings.CutPrefix(imported+"/", "example.com/accrete/")
		if !ours {
			continue
		}
		if other, its := placeOf(path.Clean(rest)); other != family && its >= layer {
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
	rig.Want(t, "breaches", breaches(t, fstest.MapFS{
		"forest/down.go": importing(""), "forest/across.go": importing("/gp"), "forest/up_test.go": importing("/tableio"),
		"internal/cell/up.go": importing(""), "stray/stray.go": importing(""),
		"gp/internal/part/own.go": importing("/gp/internal/other"),
		"bench/go.mod":            {}, "bench/main.go": importing("/internal/cli"),
	}), []string{
		"forest/across.go imports example.com/accrete/gp", "internal/cell/up.go imports example.com/accrete",
		"stray/stray.go is in no layer",
	})
}
