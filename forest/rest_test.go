package forest

import (
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/num"
)

func TestTreesRestWhileOthersDoBetterUntilTheConceptEnds(t *testing.T) {
	t.Parallel()
	const steady = 3000 // the first third, on which boosted trees do best
	rows := stream(t, "friedman", 3*steady, 1)
	e := expose(t, accrete.Spec{Target: "target"}).teach(rows.Slice(0, steady))
	task, planned := e.tasks[0], e.layout.lifetime.Trees
	if trees := len(task.lifetime.Trees); trees > 2*planned/3 {
		t.Errorf("%d of %d lifetime trees work, and the rest is %+v", trees, planned, task.rest)
	}
	if e.teach(rows.Slice(steady, steady+3*cohort.RoundRows)); task.rest != (cohort.Rest{}) {
		t.Errorf("after a change of concept the rest is %+v", task.rest)
	}
}

func TestTreesWorkWhereTheirLeavesMatter(t *testing.T) {
	t.Parallel()
	board, random := accrete.NewTable("x", "y", "colour"), num.Random(1)
	for range 2500 {
		x, y := 8*random.Float64(), 8*random.Float64()
		board.AddRow(x, y, []string{"black", "white"}[(int(x)+int(y))%2])
	}
	e, windows := expose(t, accrete.Spec{Target: "colour"}), 0.0
	for from := 0; from < board.Len(); from += 250 {
		windows = max(windows, e.teach(board.Slice(from, from+250)).tasks[0].rest.Windows)
	}
	if trees := len(e.tasks[0].lifetime.Trees); trees < e.layout.lifetime.Trees || windows == 0 {
		t.Errorf("%d lifetime trees work, and the windows' greatest rest was %v", trees, windows)
	}
}
