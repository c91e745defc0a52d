package cluster

import "testing"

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
