package cluster

import (
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/cluster/internal/stored"
	"example.com/accrete/internal/cluster/ledger"
)

func TestRowsLoggedInGuessedEncodingsAreLearned(t *testing.T) {
	r := open(t, Config{})
	m := r.create("m", plan(1))
	for _, data := range []string{
		"a,y\n1,\xe9\n2,é\n",
		"a\x00,\x00y\x00\n\x003\x00,\x00\xe9\x00",
		"\x00a\x00,\x00y\x00\n\x004\x00,\x00\xe9",
	} {
		_, _, err := m.Learn(t.Context(), &Rows{Data: []byte(data)})
		wantError(t, err, "not UTF-8")
		_, err = m.submit(t.Context(), m.newEntry(opRows, "", []byte(data)))
		must(t, err)
	}
	model, err := m.Serving(t.Context())
	must(t, err)
	want(t, "rows and classes", []any{model.Rows(), model.Summary().Classes}, []any{int64(4), []string{"é"}})
}

func TestAWaitingRowOfTheFirstReleaseCanBeForgotten(t *testing.T) {
	model, err := accrete.New(forest.Kind(), accrete.Spec{Target: "y", Ignore: []string{"who"}})
	must(t, err)
	must(t, model.Learn(parsed(t, "id,who,a,y\nt1,Ann,1,p\nt2,Bo,2,q\n")))
	a := applier{state: &state{model: model}, def: new(definition)}
	row := a.migrateRow(`{"who": "Zebediah", "a": 3}`, "t3")
	want(t, row+" has the name", strings.Contains(row, "Zebediah"), false)

	listed := stored.Masker{Ignored: []string{"who"}}.Mask(model, parsed(t, "id,who,a,y\nt3,Zebediah,3,p\n"))
	waiting := &ledger.Case{ID: stored.Hash("t3"), Prediction: ledger.Prediction{Row: row}}
	named, err := (&stored.Selection{Rows: listed}).Sieve(model, new(ledger.State)).Named([]*ledger.Case{waiting})
	want(t, "named", []any{len(named), err}, "[1 <nil>]")
}
