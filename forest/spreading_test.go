package forest_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/modeltest"
)

// rings returns rows whose class is which of three rings they lie on.
func rings(rows int, seed uint64) *accrete.Table {
	table, rng := accrete.NewTable("x", "y", "label"), rand.New(rand.NewPCG(seed, 0))
	for range rows {
		ring := rng.IntN(3)
		sin, cos := math.Sincos(2 * math.Pi * rng.Float64())
		radius := float64(1+ring) + 0.05*rng.NormFloat64()
		table.AddRow(radius*cos, radius*sin, fmt.Sprint("ring", ring))
	}
	return table
}

func spreads(m *accrete.Model) bool {
	return slices.Contains(m.Tables()["experts"].Column("expert").Text, "label spreading")
}

func TestLabelsSpreadAlongRings(t *testing.T) {
	for name, labelled := range map[string]func(row int) bool{
		"first":   func(row int) bool { return row < 45 },
		"last":    func(row int) bool { return row >= 855 },
		"between": func(row int) bool { return row%20 == 0 },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			train, test := unlabel(rings(900, 1), labelled), rings(500, 2)
			atLeast(t, "points gained", gain(t, 1, train, test, "unlabelled", false, true), 8)
		})
	}
}

// Among so many columns, some part a few random labels by chance.
func TestLabelsThatAreNoiseDoNotSpread(t *testing.T) {
	t.Parallel()
	rows := scrambled(generate("needle", 200, 1), 1)
	if spreads(learn(accrete.Spec{}, unlabel(rows, func(row int) bool { return row < 24 }))) {
		t.Error("the graph has a share of the answer")
	}
}

func TestSpreadingSurvivesSavingAndANewClass(t *testing.T) {
	t.Parallel()
	few := func(row int) bool { return row%20 == 0 }
	kept := learn(accrete.Spec{}, unlabel(rings(900, 1), few))
	if !spreads(kept) {
		t.Fatal("the graph has no share of the answer")
	}
	why := must(kept.PredictWith(rings(1, 3), accrete.Query{Explain: true})).Explanations[0].Experts
	if why[0].Name != "label spreading" {
		t.Errorf("the answer is put down to %v", why)
	}
	loaded, more := reload(kept), unlabel(rings(100, 2), few)
	target(more).Text[1] = "stray"
	if !bytes.Equal(modeltest.Encode(teach(kept, more)), modeltest.Encode(teach(loaded, more))) {
		t.Error("a loaded model went on differently")
	}
	for _, probabilities := range must(reload(kept).Predict(more)).Probabilities {
		total := 0.0
		for _, p := range probabilities {
			total += p
		}
		modeltest.Near(t, "sum of probabilities", total, 1, 1e-9)
	}
}
