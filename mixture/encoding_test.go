package mixture_test

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete"
)

var update = flag.Bool("update", false, "rewrite the golden model and its answers")

func TestGoldenModel(t *testing.T) {
	const modelFile, answersFile = "testdata/v1.acc", "testdata/v1.json"
	s := round(3, 3, 9, 1).stretched(3, false)
	answers := func(m *accrete.Model) []float64 {
		p := predict(t, m, s.rows(8, 2).changed(blanks(0.2)).Table)
		return append(p.Anomaly, p.Table().Columns[0].Numbers...)
	}
	if *update {
		m := withoutRows(t, learn(t, accrete.Spec{}, s.rows(200, 1).Table))
		must(t, m.Learn(s.rows(40, 3).changed(blanks(0.1)).Table))
		text, err := json.Marshal(answers(m))
		must(t, err)
		must(t, os.WriteFile(modelFile, encode(t, m), 0o644))
		must(t, os.WriteFile(answersFile, text, 0o644))
	}
	file, err := os.ReadFile(modelFile)
	must(t, err)
	text, err := os.ReadFile(answersFile)
	must(t, err)
	var want []float64
	must(t, json.Unmarshal(text, &want))
	m := decode(t, file)
	if got := answers(m); !floats.EqualApprox(got, want, 1e-6) {
		t.Errorf("got %v; want %v", got, want)
	}
	must(t, m.Learn(s.rows(300, 4).Table))
	wantClusters(t, m, s.rows(300, 5), 3, 0.98)
}
