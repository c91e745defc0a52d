package forest_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/accrete"
)

func tasked(seed uint64, transfer bool) accrete.Spec {
	return accrete.Spec{Task: "task", Seed: seed, Params: accrete.Params{"transfer": transfer}}
}

// scrambled returns t with labels that have nothing to do with its rows.
func scrambled(t *accrete.Table, seed uint64) *accrete.Table {
	t = unlabel(t, func(int) bool { return true })
	labels := target(t).Text
	rand.New(rand.NewPCG(seed, 1)).Shuffle(len(labels), func(i, j int) { labels[i], labels[j] = labels[j], labels[i] })
	return t
}

func TestTasksInterleaveRowByRow(t *testing.T) {
	t.Parallel()
	xor, xnor := inTask("xor", generate("xor", 400, 1)), inTask("xnor", generate("xnor", 400, 2))
	m := learn(tasked(0, true), xor.Slice(0, 200), xnor.Slice(0, 200))
	right := 0.0
	for i := 200; i < 400; i++ {
		right += running(m, xor.Slice(i, i+1)) + running(m, xnor.Slice(i, i+1))
	}
	atLeast(t, "accuracy on opposite tasks taken in turns", right/400, 88)
}

func TestTasksKeepTheirOwnClasses(t *testing.T) {
	t.Parallel()
	sensor := generate("sensor", 600, 1).Slice(0, 300)
	m := learn(tasked(0, true), inTask("xor", generate("xor", 300, 1)), inTask("sensor", sensor))
	p := must(m.Predict(inTask("xor", generate("xor", 50, 2))))
	for _, probabilities := range p.Probabilities {
		for class, probability := range probabilities {
			if own := slices.Contains([]string{"yes", "no"}, p.Classes[class]); own != (probability > 0) {
				t.Fatalf("class %s has probability %v in task xor", p.Classes[class], probability)
			}
		}
	}
}

func TestTaskIsChosenWhenNoneIsNamed(t *testing.T) {
	t.Parallel()
	sensor := generate("sensor", 2000, 1)
	m := learn(tasked(0, true), inTask("xor", generate("xor", 700, 1)), inTask("sensor", sensor.Slice(0, 700)))
	atLeast(t, "accuracy on the earlier task", accuracy(m, generate("xor", 300, 2)), 88)
	atLeast(t, "accuracy on the later task", accuracy(m, sensor.Slice(700, 1000)), 88)

	// These have the same inputs, so only the order of the stream tells them apart.
	m = learn(tasked(0, true), inTask("xor", generate("xor", 300, 1)), inTask("xnor", generate("xnor", 300, 2)))
	test := generate("xnor", 300, 3)
	next := must(m.Evaluate(t.Context(), accrete.Query{Horizon: accrete.Next}, accrete.SourceOf(test)))
	atLeast(t, "accuracy on the current task", 100*next.Metrics["accuracy"], 88)
}
