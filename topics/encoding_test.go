package topics_test

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete"
)

var update = flag.Bool("update", false, "rewrite the golden model and its answers")

func TestGoldenModel(t *testing.T) {
	const modelFile, answersFile = "testdata/v1.acc", "testdata/v1.json"
	answers := func(m *accrete.Model) []float64 {
		got, tables := predict(t, m, column("t0w0 t0w3 t1w1", "t1w2", "t2w0 t2w5 unheard")), m.Tables()
		all := slices.Concat(got.Anomaly, tables["components"].Column("coherence").Numbers, tables["steps"].Column("share").Numbers)
		for _, id := range got.Components {
			all = append(all, float64(id))
		}
		return all
	}
	if *update {
		p := plant(12, 10)
		m := learn(t, "", accrete.Spec{Sequence: "year"}, inStep("1999", p.texts(60, 0, 1)), inStep("2000", p.texts(60, 1, 2)))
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
	m, p := decode(t, file), plant(12, 10)
	if got := answers(m); !floats.EqualApprox(got, want, 1e-6) {
		t.Errorf("got %v; want %v", got, want)
	}
	must(t, m.Learn(inStep("2001", p.texts(200, 0, 3))))
	wantThemes(t, m, p, 0, 1, 2, 3)
}
