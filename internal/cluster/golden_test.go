package cluster

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/mlp"
)

var goldenConfig = Config{
	Kinds: []accrete.Kind{mlp.Kind()}, Name: "golden", CheckpointEvery: time.Hour, SnapshotEvery: 1 << 62,
}

func withKey(key string, r *Rows) *Rows {
	r.Key = key
	return r
}

func (r *rig) predictWithID(m *Model, id string) {
	model, err := m.Answering(r.Context(), "")
	must(r.T, err)
	t := &accrete.Table{Columns: []accrete.Column{{Name: "id", Text: []string{id}}, {Name: "a", Numbers: []float64{1}}}}
	p, err := model.Predict(t)
	must(r.T, err)
	_, err = m.Remember(r.Context(), model, Predicted{Rows: t, IDs: t.Column("id"), Prediction: p})
	must(r.T, err)
}

func small(shards int) Plan {
	return Plan{Learner: "mlp", Spec: accrete.Spec{Target: "y", Params: accrete.Params{"hidden": "2"}}, Shards: shards}
}

// saveGolden stores every kind of record and entry, as a crash would leave them.
func saveGolden(t *testing.T, path string) {
	r := open(t, goldenConfig)
	r.saveLoneModels()
	r.saveMergedModels()
	r.halt()
	r.saveUnreadEntries()
	r.crash()

	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	must(t, w.AddFS(os.DirFS(r.config.Folder)))
	must(t, w.Close())
	must(t, os.WriteFile(path, archive.Bytes(), 0o644))
}

func (r *rig) saveLoneModels() {
	m := r.create("one", small(1))
	for _, stage := range []string{"checkpointed", "logged"} {
		_, _, err := m.Learn(r.Context(), withKey(stage, rows(10)))
		must(r.T, err)
		r.predictWithID(m, stage)
		r.publish(rowsSubjects+"one", "a dead letter")
		_, err = m.Label(r.Context(), &Rows{Data: []byte("id,y\nearly " + stage + ",p\n"), ID: "id"})
		if must(r.T, err); stage == "checkpointed" {
			_, err = m.TakeSnapshot(r.Context(), SnapshotChange{})
			must(r.T, err)
			must(r.T, m.parts().flush(r.Context()))
		}
	}
	numeric := small(1)
	numeric.Spec.Goal = accrete.Regress
	m = r.create("numeric", numeric)
	_, _, err := m.Learn(r.Context(), &Rows{Data: []byte("a,y\n" + strings.Repeat("1,2\n2,4\n", 20))})
	must(r.T, err)
	r.predictWithID(m, "7")

	follower := small(1)
	follower.Follows = "one"
	r.create("follower", follower)
}

func (r *rig) saveMergedModels() {
	keyed := small(3)
	keyed.ShardKey = "a"
	r.create("keyed", keyed)
	sharded := r.create("dealt", small(3))
	r.learn(sharded, 30)
	must(r.T, sharded.MergeNow(r.Context()))
	_, err := r.Push(r.Context(), "sites", "north", r.rowFreeFile(sharded))
	must(r.T, err)
	must(r.T, r.model("sites").MergeNow(r.Context()))
	must(r.T, r.store.merges.Update(r.Context(), sharded.def.ID, func(record *mergeRecord) error {
		record.Notes, record.LeftOut, record.Error = []string{"a note"}, []string{"a site"}, "an error"
		return nil
	}))
}

func (r *rig) rowFreeFile(m *Model) []byte {
	file, err := r.files.Get(r.Context(), r.store.merges.Get(m.def.ID).File)
	must(r.T, err)
	model, err := decodeModel(file, r.config.Kinds)
	must(r.T, err)
	model, err = model.WithoutRows()
	must(r.T, err)
	file, err = encodeModel(model)
	must(r.T, err)
	return file
}

// saveUnreadEntries adds those that a running shard would checkpoint past, and rows
// that every release must deal alike, since shards may replay them under different ones.
func (r *rig) saveUnreadEntries() {
	models := *r.models.Load()
	add := func(name string, op operation, data []byte) {
		must(r.T, r.logOf(&models[name].def).append(r.Context(), models[name].newEntry(op, "", data)))
	}
	add("follower", opRestore, r.rowFreeFile(models["dealt"]))
	r.publish(rowsSubjects+"one", `{"a": 1, "y": "p"}`)
	add("one", opRows, []byte(`{"a": 1, "y": "p"}`+strings.Repeat(" ", r.link.PartSize())))
	add("one", opCheckpoint, nil)
	for i := range 20 {
		add("dealt", opRows, rows(1).Data)
		add("keyed", opRows, fmt.Appendf(nil, "a,y\n%d,p\n", i))
	}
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
	checkRecords(t, config)
	r := open(t, config)

	want(t, "the follower's file and later rows", r.learn(r.model("follower"), 0), 32)
	m := r.model("one")
	for _, stage := range []string{"checkpointed", "logged"} {
		outcome, _, err := m.Learn(t.Context(), withKey(stage, rows(10)))
		want(t, stage, []any{outcome.Duplicate, outcome.Rows, err}, "[true 22 <nil>]")
	}
	r.predictWithID(m, "early checkpointed")
	r.predictWithID(m, "early logged")
	r.checkEarlyLabels(m)
	outcome, err := m.Label(t.Context(), &Rows{Data: []byte("id,y\ncheckpointed,p\nlogged,p\n"), ID: "id"})
	want(t, "labels", []any{outcome.Labels.Matched, outcome.Rows, err}, "[2 26 <nil>]")
	want(t, "dead letters", r.report(m).Dead, 2) // the letters themselves expire
	r.checkRemembered()
	snapshots, err := m.Snapshots(t.Context())
	must(t, err)
	must(t, m.RollBack(t.Context(), snapshots[0].ID))
	for name, rows := range map[string]int{"one": 10, "dealt": 30, "sites": 30} {
		model, err := r.model(name).Latest(t.Context())
		must(t, err)
		want(t, name, model.Rows(), rows)
		p, err := model.Predict(&accrete.Table{Columns: []accrete.Column{{Name: "a", Numbers: []float64{1}}}})
		must(t, err)
		want(t, name+" answers", p.Labels, "[p]")
	}
	for name, rows := range map[string]string{"dealt": "[21 14 15]", "keyed": "[7 7 6]"} {
		must(t, r.model(name).MergeNow(t.Context()))
		shards := r.report(r.model(name)).Shards
		want(t, name, []int64{shards[0].Rows, shards[1].Rows, shards[2].Rows}, rows)
	}
}

// checkEarlyLabels lets the minute pass for which they wait.
func (r *rig) checkEarlyLabels(m *Model) {
	must(r.T, m.inspect(r.Context(), func(c *checkpointer) error {
		c.ledger.Now = c.ledger.Now.Add(ledger.Grace)
		return nil
	}))
	_, err := m.submit(r.Context(), m.newEntry(opSkip, "", nil))
	want(r.T, "early labels", []any{r.report(m).Labels.Reversed, err}, "[2 <nil>]")
}

// checkRemembered looks at scores that depend on the remembered predictions.
func (r *rig) checkRemembered() {
	before := r.report(r.model("numeric")).Scored
	_, err := r.model("numeric").Label(r.Context(), &Rows{Data: []byte("id,y\n7,2\n"), ID: "id"})
	must(r.T, err)
	want(r.T, "the interval is scored", r.report(r.model("numeric")).Scored, before+1)
	// The first batch of 10 had no answers. A lost prediction would count as one more mistake.
	right := math.Round(26 * r.report(r.model("one")).Metrics["accuracy"])
	want(r.T, fmt.Sprint(right, " rows were right, of at least 16"), right >= 16, true)
}

// checkRecords looks at the records before a node has rewritten any.
func checkRecords(t *testing.T, config Config) {
	config = config.WithDefaults()
	link, err := jet.Connect(t.Context(), config.server())
	must(t, err)
	defer link.Close()
	bucket, err := link.JS.KeyValue(t.Context(), "accrete-state")
	must(t, err)
	checkFields[definition](t, bucket, "model")
	checkFields[shardRecord](t, bucket, "shard")
	checkFields[mergeRecord](t, bucket, "merge")
	checkFields[[]siteRecord](t, bucket, "sites")
	checkFields[[]snapshotRecord](t, bucket, "snapshots")
}

func checkFields[T any](t *testing.T, bucket jetstream.KeyValue, prefix string) {
	keys, err := bucket.Keys(t.Context())
	must(t, err)
	keys = slices.DeleteFunc(keys, func(key string) bool { return !strings.HasPrefix(key, prefix+".") })
	want(t, "there are records of "+prefix, len(keys) > 0, true)
	for _, key := range keys {
		record, err := bucket.Get(t.Context(), key)
		must(t, err)
		decoder := json.NewDecoder(bytes.NewReader(record.Value()))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(new(T)); err != nil {
			t.Errorf("%s would lose something: %v", key, err)
		}
	}
}
