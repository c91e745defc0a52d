package cluster

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/internal/stored"
	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/tableio"
)

func (r *rig) folderHas(text string) (has bool) {
	folder := os.DirFS(r.config.Folder)
	_ = fs.WalkDir(folder, ".", func(path string, _ fs.DirEntry, _ error) error { // files come and go
		data, _ := fs.ReadFile(folder, path)
		has = has || bytes.Contains(data, []byte(text))
		return nil
	})
	return has
}

func TestForgettingIsFinishedAfterACrash(t *testing.T) {
	t.Parallel()
	r := open(t, Config{})
	m, other := r.create("m", plan(1)), r.create("other", plan(1))
	_, _, err := m.Learn(t.Context(), &Rows{Data: []byte("a,y\n1,p\n2,q\n3,Zebediah\n")})
	must(t, err)
	taken, err := m.TakeSnapshot(t.Context(), SnapshotChange{})
	must(t, err)
	_, oldFile, err := r.readSnapshot(t.Context(), &m.def, taken.ID)
	must(t, err)
	r.publish(rowsSubjects+"m", "Zebediah's letter")
	r.publish(rowsSubjects+"other", "another letter")
	waitFor(t, "dead letters", func() bool { return r.report(m).Dead+r.report(other).Dead == 2 })

	r.halt()
	named := accrete.ForgetOptions{Where: map[string][]string{"y": {"Zebediah"}}}
	data, err := (&stored.Selection{ForgetOptions: named}).Encode()
	must(t, err)
	must(t, r.logOf(&m.def).append(t.Context(), m.newEntry(opForget, "", data)))
	rollback := m.newEntry(opRestore, "", oldFile) // which had read its snapshot by then
	rollback.Forgot = new(uint64)
	must(t, r.logOf(&m.def).append(t.Context(), rollback))
	r.crash()
	want(t, "the name is stored", r.folderHas("Zebediah"), true)

	r = open(t, Config{Folder: r.config.Folder})
	m = r.model("m")
	waitFor(t, "the erasure", func() bool { return r.store.erasures.Get(m.def.ID).Forgot > 0 && !m.needsErasing() })
	want(t, "the name is stored", r.folderHas("Zebediah"), false)
	kept, err := jet.NextMessage(t.Context(), r.stream(deadStream), 1, ">")
	must(t, err)
	want(t, "the letter that is left", string(kept.Data), "another letter")
	must(t, m.RollBack(t.Context(), taken.ID))
	model, err := m.Serving(t.Context())
	must(t, err)
	want(t, "classes", model.Summary().Classes, "[p q]")
}

func TestErasingSparesAFileThatIsNotYetNamed(t *testing.T) {
	t.Parallel()
	r := open(t, Config{})
	name, err := r.files.Put(t.Context(), []byte("a checkpoint"))
	must(t, err)
	end, err := r.files.Pad(t.Context())
	must(t, err)
	want(t, "unnamed", r.files.Erase(t.Context(), nil, end), jet.ErrUnswept)
	must(t, r.files.Erase(t.Context(), []string{name}, end))
	data, err := r.files.Get(t.Context(), name)
	want(t, "named", []any{string(data), err}, "[a checkpoint <nil>]")
}

func parsed(t *testing.T, text string) *accrete.Table {
	table, _, err := tableio.Parse([]byte(text), "", tableio.Options{})
	must(t, err)
	return table
}

func TestWaitingRowsAreChosen(t *testing.T) {
	model, err := accrete.New(forest.Kind(), accrete.Spec{Target: "y", Time: "at", Ignore: []string{"Mail"}})
	must(t, err)
	must(t, model.Learn(parsed(t, "at,mail,a,y\n2025-01-01,x,1,p\n")))
	rows := parsed(t, "at,mail,a\n2025-03-04 10:00,Ann,1\n2025-03-05 10:00,bob,1\n2025-03-05 10:00,bob,1\n")
	lines, err := stored.JSONRows(3, stored.Masker{Ignored: []string{"Mail"}}.Mask(model, rows).Columns...)
	must(t, err)
	var cases []*ledger.Case
	var ids []string
	for row, line := range lines {
		ids = append(ids, stored.Hash(fmt.Sprint(row)))
		cases = append(cases, &ledger.Case{ID: ids[row], Prediction: ledger.Prediction{Row: strings.TrimSpace(string(line))}})
	}
	type options = accrete.ForgetOptions
	type where = map[string][]string
	for i, c := range []struct {
		q    stored.Selection
		want []string
	}{
		{stored.Selection{ForgetOptions: options{Where: where{"mail": {"ANN", "cy"}}}}, ids[:1]},
		{stored.Selection{ForgetOptions: options{Where: where{"a": {"1.0"}, "at": {"2025-03-05"}}}}, ids[1:]},
		{stored.Selection{ForgetOptions: options{Where: where{"id": {"2"}}}}, ids[2:]},
		{stored.Selection{ForgetOptions: options{Until: "2025-03-04"}}, ids[:1]},
		{stored.Selection{ForgetOptions: options{Since: "2025-03-05 10:01"}}, nil},
		{stored.Selection{ForgetOptions: options{From: 1}}, nil},
		{stored.Selection{Rows: parsed(t, "y,a,mail,at\np,1,Bob,2025-03-05T10:00:00\n")}, ids[1:2]},
		{stored.Selection{Rows: parsed(t, "id,a,mail,at\n2,1,bob,2025-03-05 10:00\n")}, ids[2:]},
	} {
		var got []string
		named, err := c.q.Sieve(model, new(ledger.State)).Named(cases)
		for _, k := range named {
			got = append(got, k.ID)
		}
		want(t, fmt.Sprint("case ", i), []any{got, err}, []any{c.want, nil})
	}
}

func TestProducersDeadLettersLackIgnoredCells(t *testing.T) {
	t.Parallel()
	r, p := open(t, Config{}), plan(1)
	p.Spec.Ignore = []string{"mail"}
	m := r.create("m", p)
	r.publish(rowsSubjects+"m", `{"mail": "ann@example.org", "a": 1}`)
	r.publish(rowsSubjects+"m", `{"a": 2, "mail": "ann@example.org", `)
	waitFor(t, "dead letters", func() bool { return r.report(m).Dead == 2 })
	letters := fmt.Sprint(r.deadLetters())
	want(t, letters, []bool{strings.Contains(letters, `"a":1`), strings.Contains(letters, "ann@")}, "[true false]")
}

func FuzzLoggedTables(f *testing.F) {
	for _, text := range []string{"a;b\n1,5;x\n", `{"a": 1, "b": null}`, "1 3:0.5 70000:2\n0 9:1\n"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = stored.DecodeSelection(append([]byte("{}\n"), data...)) // it must not panic
		table, _, err := tableio.Parse(data, "", tableio.Options{MaxCells: 1 << 16})
		if err != nil {
			return
		}
		logged, err := stored.EncodeTable(table)
		must(t, err)
		replayed, _, err := stored.DecodeTable(logged)
		must(t, err)
		want(t, "the table", *replayed, *table)
	})
}
