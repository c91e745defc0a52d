package forest

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/codec"
	"example.com/accrete/synth"
)

// An exposed model lets a test see the forest inside it.
type exposed struct {
	*accrete.Model
	*forest
	t *testing.T
}

func expose(t *testing.T, spec accrete.Spec) *exposed {
	t.Helper()
	return exposeWith(t, spec, func(*forest) {})
}

// exposeWith lets a test change the new forest.
func exposeWith(t *testing.T, spec accrete.Spec, change func(*forest)) *exposed {
	t.Helper()
	e, kind := &exposed{t: t}, Kind()
	kind.New = func(config accrete.Config) (learner accrete.Learner, err error) {
		e.forest, err = newForest(config)
		change(e.forest)
		return e.forest, err
	}
	var err error
	if e.Model, err = accrete.New(kind, spec); err != nil {
		t.Fatal(err)
	}
	return e
}

func (e *exposed) teach(rows *accrete.Table) *exposed {
	e.t.Helper()
	if err := e.Model.Learn(rows); err != nil {
		e.t.Fatal(err)
	}
	return e
}

func stream(t *testing.T, name string, rows int, seed uint64) *accrete.Table {
	t.Helper()
	g, err := synth.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return g.Table(rows, seed)
}

func bytesOf(t *testing.T, owner *task, trees grove) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := codec.Encode(&out, func(c *codec.Coder) { trees.code(c, &owner.workshop) }); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestCountedRowsRouteToTheirLeaves(t *testing.T) {
	t.Parallel()
	rows := stream(t, "agrawal", 1500, 1)
	for i := range rows.Len() {
		if i%7 == 0 {
			rows.Columns[0].Numbers[i] = math.NaN()
		}
		if i%3 == 0 {
			rows.Column("label").Text[i] = ""
		}
	}
	task, checked := expose(t, accrete.Spec{Target: "label"}).teach(rows).tasks[0], 0
	for _, tree := range slices.Concat(task.lifetime.trees, task.settings.active.trees) {
		for at, n := range tree.nodes {
			for link := int32(none); n.kind == leafNode; {
				if link == none {
					link = tree.leaves[n.index].chain
				} else if link = tree.links[link].next; link == none {
					break
				}
				if !task.store.holds(tree.links[link], task.outputs) {
					continue
				}
				x := task.example(tree.links[link].slot).x
				if alone, abreast := tree.route(x), (grove{tree}).route(x, nil)[0]; int(alone) != at || alone != abreast {
					t.Fatalf("a row counted at node %d routes to %d alone and %d abreast", at, alone, abreast)
				}
				checked++
			}
		}
	}
	if checked < 10_000 {
		t.Errorf("only %d rows were checked", checked)
	}
}

func TestDormantSettingsNeverChange(t *testing.T) {
	t.Parallel()
	rows := stream(t, "recurring", 4500, 1)
	e := expose(t, accrete.Spec{Target: "label"}).teach(rows.Slice(0, 2000))
	task := e.tasks[0]
	if len(task.settings.dormant) != 1 {
		t.Fatalf("%d settings are dormant, want 1", len(task.settings.dormant))
	}
	before := bytesOf(t, task, task.settings.dormant[0].trees)
	e.teach(rows.Slice(2000, 3000))
	if !bytes.Equal(before, bytesOf(t, task, task.settings.dormant[0].trees)) {
		t.Error("the dormant trees changed")
	}
}

func TestOtherTasksLeaveOwnTreesAlone(t *testing.T) {
	t.Parallel()
	named := func(name string) *accrete.Table {
		rows := stream(t, name, 200, 1)
		rows.Columns = append(rows.Columns, accrete.Column{Name: "task", Text: slices.Repeat([]string{name}, 200)})
		return rows
	}
	e := expose(t, accrete.Spec{Target: "label", Task: "task"}).teach(named("xor"))
	first := e.tasks[0]
	before := bytesOf(t, first, first.lifetime.trees)
	e.teach(named("xnor"))
	if !bytes.Equal(before, bytesOf(t, first, first.lifetime.trees)) {
		t.Error("the first task's trees changed")
	}
	if len(first.borrowed.trees) != borrowedTrees {
		t.Errorf("the first task borrowed %d trees, want %d", len(first.borrowed.trees), borrowedTrees)
	}
}

// treeVotes returns the per cent of rows that each far expert gets right.
func (e *exposed) treeVotes(rows *accrete.Table) []float64 {
	task, classes := e.tasks[0], e.Summary().Classes
	right, raw := make([]float64, farExperts), make([]float64, len(rows.Columns)-1)
	var p poll
	for i := range rows.Len() {
		for j := range raw {
			raw[j] = rows.Columns[j].Numbers[i]
		}
		p.x = e.features.encode(p.x, raw)
		task.pollFar(&p, task.panel())
		for expert := range right {
			if classes[task.classes[greatest(p.votes.row(expert))]] == rows.Column("label").Text[i] {
				right[expert] += 100 / float64(rows.Len())
			}
		}
	}
	return right
}

func TestPooledTreesMatchTheBetterOfOldAndNew(t *testing.T) {
	if testing.Short() {
		t.Skip("measures quality on long streams")
	}
	t.Parallel()
	const seeds = 3
	for name, change := range map[string]int{"with a shift": 4000, "without": 2000} {
		var old, fresh, pooled float64
		for seed := range uint64(seeds) {
			rows, spec := stream(t, "sensor", 8000, seed), accrete.Spec{Target: "label", Seed: seed}
			test := rows.Slice(change+500, change+2000)
			e := expose(t, spec).teach(rows.Slice(change-2000, change))
			votes := e.teach(rows.Slice(change, change+300)).treeVotes(test)
			old, fresh, pooled = old+votes[farLifetime]/seeds, fresh+votes[farSetting]/seeds, pooled+votes[farPooled]/seeds
			if shifted := e.tasks[0].settings.active.shift > 0; shifted != (change == 4000) {
				t.Errorf("%s, seed %d: shift found is %v", name, seed, shifted)
			}
		}
		// The tests cannot tell scores closer than half a point apart.
		if t.Logf("%s: lifetime trees %.1f, the setting's %.1f, pooled %.1f", name, old, fresh, pooled); pooled < max(old, fresh)-0.5 {
			t.Errorf("%s: pooling is worse than one side alone", name)
		}
	}
}

func TestPosteriorsFindUsefulColumns(t *testing.T) {
	if testing.Short() {
		t.Skip("measures quality on long streams")
	}
	t.Parallel()
	rows := stream(t, "needle", 2000, 1)
	trained := func(posteriors bool) *exposed {
		return expose(t, accrete.Spec{Target: "label", Params: accrete.Params{"posteriors": posteriors}}).teach(rows.Slice(0, 600))
	}
	learned, test := trained(true), rows.Slice(600, 2000)
	with, without := learned.treeVotes(test)[farPooled], trained(false).treeVotes(test)[farPooled]
	if t.Logf("trees score %.1f with posteriors and %.1f without", with, without); with < without+3 {
		t.Error("posteriors gain under 3 points")
	}
	for _, name := range learned.Tables()["importance"].Column("column").Text[:5] {
		if end := name[len(name)-2:]; end != "25" && end != "75" {
			t.Errorf("the useless column %s is among the most important", name)
		}
	}
}

func TestBudgetKeepsEveryClass(t *testing.T) {
	t.Parallel()
	rows := stream(t, "classes", 4000, 1)
	e := expose(t, accrete.Spec{Target: "label", MaxMemory: 1 << 20})
	for from := 0; from < rows.Len(); from += 10 {
		if e.teach(rows.Slice(from, from+10)); e.Size() > e.budget {
			t.Fatalf("%d bytes after %d rows, over the budget of %d", e.Size(), from+10, e.budget)
		}
	}
	if e.fit == 1 {
		t.Error("the budget never pressed")
	}
	for output, class := range e.tasks[0].reservoir.classes {
		if class.held == 0 {
			t.Errorf("class %d has left the reservoir", output)
		}
	}
}
