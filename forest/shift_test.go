package forest_test

import (
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
)

func TestJumpIsFollowedWithinAFewRows(t *testing.T) {
	t.Parallel()
	stream := generate("sensor", 2400, 1) // which changes half way
	m := learn(accrete.Spec{}, stream.Slice(0, 1230))
	if at := events(m, "new concept"); len(at) != 1 {
		t.Fatalf("concepts began at %v, want one near 1200", at)
	}
	atLeast(t, "accuracy after 30 rows", accuracy(m, stream.Slice(1900, 2400)), 85)
}

func TestJumpIsFollowedInNamedTasks(t *testing.T) {
	t.Parallel()
	stream := inTask("sensor", generate("sensor", 2400, 1))
	m := learn(tasked(0, true), stream.Slice(0, 1230))
	atLeast(t, "accuracy after 30 rows", accuracy(m, stream.Slice(1900, 2400)), 85)
}

// Any few rows differ from those before in columns that keep rising.
func TestBadLuckOnATrendIsNoJump(t *testing.T) {
	t.Parallel()
	rows := generate("sensor", 1400, 1).Slice(0, 700)
	for i := 600; i < 608; i++ {
		if label := &target(rows).Text[i]; *label == "state0" {
			*label = "state1"
		} else {
			*label = "state0"
		}
	}
	for _, c := range slices.Clone(rows.Columns[:8]) {
		rising := linalg.Tabulate(rows.Len(), func(i int) float64 { return float64(i) + c.Numbers[i] })
		rows.Columns = slices.Insert(rows.Columns, 0, accrete.Column{Name: "worn " + c.Name, Numbers: rising})
	}
	if at := events(learn(accrete.Spec{}, rows), "new concept"); at != nil {
		t.Errorf("concepts began at %v", at)
	}
}

// mostlyOneState keeps the rows of the first state, and a fifth of the rest.
func mostlyOneState(t *accrete.Table) *accrete.Table {
	kept := &accrete.Table{Columns: slices.Clone(t.Columns)}
	dropped := func(i int) bool { return target(t).Text[i] != "state0" && i%5 > 0 }
	rows := slices.DeleteFunc(linalg.Indices(t.Len()), dropped)
	for j, c := range t.Columns[:len(t.Columns)-1] {
		kept.Columns[j].Numbers = linalg.Pick(c.Numbers, rows)
	}
	target(kept).Text = linalg.Pick(target(t).Text, rows)
	return kept
}

func TestAdaptingTellsAFaultFromANewMixOfClasses(t *testing.T) {
	t.Parallel()
	stream := generate("sensor", 2400, 1)
	m := learn(with(0, "adapt", true), stream.Slice(0, 400))
	sound, faulty := mostlyOneState(stream.Slice(400, 1200)), mostlyOneState(stream.Slice(1200, 2000))

	skewed := teach(reload(m), unlabel(sound, never))
	if len(events(skewed, "shift")) == 0 {
		t.Fatal("the new mix was not noticed")
	}
	if n := skewed.Tables()["alignment"].Len(); n > 0 {
		t.Errorf("%d sound columns were aligned", n)
	}
	test := stream.Slice(2000, 2400)
	atMost(t, "accuracy after the fault", accuracy(m, test), 70)
	atLeast(t, "accuracy once adapted", accuracy(teach(m, unlabel(faulty, never)), test), 93)
}
