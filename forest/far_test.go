package forest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/accrete"
)

// flipping has a rule that is reversed after every so many rows.
func flipping(rows, every int, seed uint64) *accrete.Table {
	r, table := rand.New(rand.NewPCG(seed, 3)), accrete.NewTable("a", "b", "label")
	for i := range rows {
		a, b := r.NormFloat64(), r.NormFloat64()
		table.AddRow(a, b, fmt.Sprint(a+b > 0 == (i/every%2 == 0)))
	}
	return table
}

// A frozen copy is always wrong after a flip, and a combiner could learn to rely on that.
func TestFarAnswersAreNotInvertedByFlips(t *testing.T) {
	slow(t)
	for _, rows := range []int{2600, 3000, 4600, 5000} {
		m := learn(with(0, "preset", "fast"), flipping(rows, 1000, 1))
		atLeast(t, fmt.Sprintf("accuracy after %d rows", rows), accuracy(m, flipping(500, 1000, 2)), 90)
	}
}

func TestOneMistypedLabelMovesFewAnswers(t *testing.T) {
	noisy := func(rows int, seed uint64) *accrete.Table {
		r, table := rand.New(rand.NewPCG(seed, 3)), accrete.NewTable("a", "b", "label")
		for range rows {
			a, b := r.NormFloat64(), r.NormFloat64()
			table.AddRow(a, b, fmt.Sprint(a+b+2*r.NormFloat64() > 2))
		}
		return table
	}
	last := accrete.NewTable("a", "b", "label")
	last.AddRow(0.5, 0.5, "treu")
	p := must(learn(accrete.Spec{}, noisy(1000, 1), last).Predict(noisy(300, 2)))
	var share float64
	for _, row := range p.Probabilities {
		share += row[slices.Index(p.Classes, "treu")] / 300
	}
	atMost(t, "the mean probability of the mistyped class", share, 0.01)
}
