package forest_test

import (
	"bytes"
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/tableio"
)

var writeGolden = flag.String("golden", "", "write new golden files with this prefix; never replace a released one")

// everything is a stream that uses every part of a saved forest.
func everything(rows int, seed uint64) (accrete.Spec, []*accrete.Table) {
	spec := accrete.Spec{
		Task: "task", Delay: 3, Seed: seed, MaxMemory: 8 << 20,
		Params: accrete.Params{"groups": "series=t0..t39:sequence", "adapt": true},
	}
	sparse := unlabel(generate("agrawal", 2*rows, seed), func(row int) bool { return row%2 == 0 })
	return spec, []*accrete.Table{inTask("loans", sparse), inTask("runs", generate("patterns", rows, seed))}
}

func encode(m *accrete.Model) []byte {
	var file bytes.Buffer
	if err := m.Encode(&file); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func TestEveryPartSurvivesSaving(t *testing.T) {
	t.Parallel()
	spec, tables := everything(300, 1)
	kept := learn(spec, tables...)

	loaded := reload(kept)
	_, tables = everything(300, 2)
	if !bytes.Equal(encode(teach(kept, tables...)), encode(teach(loaded, tables...))) {
		t.Error("a loaded model went on differently")
	}
}

// Each golden model has beside it the predictions that it made when it was written.
func TestGoldenFilesOpen(t *testing.T) {
	spec, tables := everything(25, 1)
	queries := map[string]*accrete.Table{"classes": tables[0], "numbers": generate("friedman", 30, 2)}
	if *writeGolden != "" {
		saveGolden(t, "classes", learn(spec, tables...), queries["classes"])
		saveGolden(t, "numbers", learn(with(0, "preset", "fast"), generate("friedman", 100, 1)), queries["numbers"])
	}
	for name, rows := range queries {
		paths := must(filepath.Glob("testdata/*-" + name + ".acc"))
		if len(paths) == 0 {
			t.Fatalf("no golden model for %s", name)
		}
		for _, path := range paths {
			m := must(accrete.Load(path, forest.Kind()))
			got, want := must(m.Predict(rows)).Table(), must(tableio.ReadFile(path+".jsonl", tableio.Options{}))
			for _, c := range want.Columns {
				same := func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }
				if !slices.EqualFunc(got.Column(c.Name).Numbers, c.Numbers, same) || !slices.Equal(got.Column(c.Name).Text, c.Text) {
					t.Errorf("%s: %s has changed", path, c.Name)
				}
			}
			teach(m, rows)
		}
	}
}

func saveGolden(t *testing.T, name string, m *accrete.Model, rows *accrete.Table) {
	t.Helper()
	path := filepath.Join("testdata", *writeGolden+"-"+name+".acc")
	var predictions bytes.Buffer
	if err := must(tableio.NewWriter(&predictions, "jsonl")).Write(must(m.Predict(rows)).Table()); err != nil {
		t.Fatal(err)
	}
	for file, content := range map[string][]byte{path: encode(m), path + ".jsonl": predictions.Bytes()} {
		if err := os.WriteFile(file, content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
