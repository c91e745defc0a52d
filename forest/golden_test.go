package forest_test

import (
	"bytes"
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/modeltest"
)

// everything is a stream that uses every part of a saved forest.
func everything(rows int, seed uint64) (accrete.Spec, []*accrete.Table) {
	spec := accrete.Spec{
		Task: "task", Delay: 3, Seed: seed, MaxMemory: 8 << 20,
		Params: accrete.Params{"groups": "series=t0..t39:sequence", "adapt": true},
	}
	sparse := unlabel(generate("agrawal", 2*rows, seed), func(row int) bool { return row%2 == 0 })
	return spec, []*accrete.Table{inTask("loans", sparse), inTask("runs", generate("patterns", rows, seed))}
}

func TestEveryPartSurvivesSaving(t *testing.T) {
	t.Parallel()
	spec, tables := everything(300, 1)
	kept := learn(spec, tables...)

	loaded := reload(kept)
	_, tables = everything(300, 2)
	if !bytes.Equal(modeltest.Encode(teach(kept, tables...)), modeltest.Encode(teach(loaded, tables...))) {
		t.Error("a loaded model went on differently")
	}
}

func TestGoldenFilesOpen(t *testing.T) {
	check := func(name string, rows *accrete.Table, train func() *accrete.Model) {
		modeltest.Golden{
			Kind: forest.Kind(), Case: name, Train: train,
			Answers: func(m *accrete.Model) []float64 {
				p := must(m.Predict(rows))
				return slices.Concat(slices.Concat(p.Probabilities...), p.Mean, p.SD, p.Lower, p.Upper)
			},
			GoOn: func(m *accrete.Model) { teach(m, rows) },
		}.Check(t)
	}
	spec, tables := everything(25, 1)
	check("classes", tables[0], func() *accrete.Model { return learn(spec, tables...) })
	check("numbers", generate("friedman", 30, 2), func() *accrete.Model { return learn(with(0, "preset", "fast"), generate("friedman", 100, 1)) })
}
