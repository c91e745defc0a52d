package topics_test

import (
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/topics"
)

func TestGoldenModel(t *testing.T) {
	modeltest.Golden{
		Kind: topics.Kind(),
		Train: func() *accrete.Model {
			p := plant(12, 10)
			return learn(t, "", accrete.Spec{Sequence: "year"}, inStep("1999", p.texts(60, 0, 1)), inStep("2000", p.texts(60, 1, 2)))
		},
		Answers: func(m *accrete.Model) []float64 {
			got, tables := predict(t, m, column("t0w0 t0w3 t1w1", "t1w2", "t2w0 t2w5 unheard")), m.Tables()
			return slices.Concat(got.Anomaly, got.Table().Columns[0].Numbers, tables["components"].Column("coherence").Numbers, tables["steps"].Column("share").Numbers)
		},
		GoOn: func(m *accrete.Model) {
			p := plant(12, 10)
			must(t, m.Learn(inStep("2001", p.texts(200, 0, 3))))
			wantThemes(t, m, p, 0, 1, 2, 3)
		},
	}.Check(t)
}
