package cluster

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/mlp"
)

var goldenConfig = Config{Kinds: []accrete.Kind{mlp.Kind()}, Name: "golden", CheckpointEvery: time.Hour, SnapshotEvery: 1 << 62}

func withKey(key string, r *Rows) *Rows {
	r.Key = key
	return r
}

func (r *rig) predictWithID(m *Model, id string) {
	model, err := m.Serving(r.Context())
	must(r.T, err)
	t := &accrete.Table{Columns: []accrete.Column{{Name: "id", Text: []string{id}}, {Name: "a", Numbers: []float64{1}}}}
	p, err := model.Predict(t)
	must(r.T, err)
	_, err = m.Remember(r.Context(), model, t, t.Column("id"), p)
	must(r.T, err)
}

// saveGolden stores every kind of record and entry, as a crash would leave them.
func saveGolden(t *testing.T, path string) {
	r := open(t, goldenConfig)
	small := Plan{Learner: "mlp", Spec: accrete.Spec{Target: "y", Params: accrete.Params{"hidden": "2"}}, Shards: 1}
	m := r.create("one", small)
	for _, stage := range []string{"checkpointed", "logged"} {
		_, _, err := m.Learn(t.Context(), withKey(stage, rows(10)))
		must(t, err)
		if r.predictWithID(m, stage); stage == "checkpointed" {
			_, err = m.TakeSnapshot(t.Context(), "requested")
			must(t, err)
			must(t, m.parts().flush(t.Context()))
		}
	}
	_, err := m.Label(t.Context(), &Rows{Data: []byte("id,y\nearly,p\n")}, "id")
	must(t, err)

	small.Shards = 2
	sharded := r.create("two", small)
	r.learn(sharded, 30)
	must(t, sharded.MergeNow(t.Context()))
	served, err := sharded.Serving(t.Context())
	must(t, err)
	served, err = served.WithoutRows()
	must(t, err)
	file, err := encodeModel(served)
	must(t, err)
	_, err = r.Push(t.Context(), "sites", "north", file)
	must(t, err)
	r.crash()

	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	must(t, w.AddFS(os.DirFS(r.config.Folder)))
	must(t, w.Close())
	must(t, os.WriteFile(path, archive.Bytes(), 0o644))
}

func TestGoldenDataOpens(t *testing.T) {
	if *modeltest.NewGolden != "" {
		saveGolden(t, filepath.Join("testdata", *modeltest.NewGolden+".zip"))
	}
	paths, err := filepath.Glob("testdata/*.zip")
	if err != nil || len(paths) == 0 {
		t.Fatalf("there is no golden data: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { checkGolden(t, path) })
	}
}

func checkGolden(t *testing.T, path string) {
	archive, err := zip.OpenReader(path)
	must(t, err)
	config := goldenConfig
	config.Folder = t.TempDir()
	must(t, os.CopyFS(config.Folder, archive))
	must(t, archive.Close())
	r := open(t, config)

	m := r.model("one")
	for _, key := range []string{"checkpointed", "logged"} {
		outcome, _, err := m.Learn(t.Context(), withKey(key, rows(10)))
		want(t, key, []any{outcome.Duplicate, outcome.Rows, err}, "[true 20 <nil>]")
	}
	r.predictWithID(m, "early")
	outcome, err := m.Label(t.Context(), &Rows{Data: []byte("id,y\ncheckpointed,p\nlogged,p\n")}, "id")
	want(t, "labels", []any{outcome.Labels.Matched, outcome.Rows, err}, "[2 23 <nil>]")
	snapshots, err := m.Snapshots(t.Context())
	must(t, err)
	must(t, m.RollBack(t.Context(), snapshots[0].ID))
	for name, rows := range map[string]int{"one": 10, "two": 30, "sites": 30} {
		model, err := r.model(name).Latest(t.Context())
		must(t, err)
		want(t, name, model.Rows(), rows)
	}
}
