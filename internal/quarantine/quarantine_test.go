package quarantine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/internal/rig"
)

// sales returns rows whose prices are multiplied by a factor.
func sales(from, to int, shop string, factor float64) *accrete.Table {
	t := accrete.NewTable("day", "shop", "size", "y")
	for row := from; row < to; row++ {
		r := rand.New(rand.NewPCG(1, uint64(row)))
		size := r.NormFloat64()
		t.AddRow(row/100, shop, size, factor*math.Exp(12+size/2+r.NormFloat64()/10))
	}
	return t
}

var anyhow = accrete.TableOptions{Accept: []string{"*"}, KeepOrder: true}

func teach(t *testing.T, m *accrete.Model, tables ...*accrete.Table) *accrete.Model {
	for _, rows := range tables {
		rig.Must(t, m.LearnWith(rows, anyhow))
	}
	return m
}

// taught returns how many rows reached the learner with any weight.
func taught(t *testing.T, tables ...*accrete.Table) int {
	r := rig.New(t, accrete.Spec{Goal: accrete.Regress})
	teach(t, r.Model, tables...)
	return len(slices.DeleteFunc(r.Got.Learned, func(row rig.LearnedRow) bool { return row.Weight == 0 }))
}

func TestABatchInAnotherUnitMovesNoPrediction(t *testing.T) {
	next := sales(700, 800, "a", 1)
	for _, spec := range []accrete.Spec{{}, {Delay: 10}, {Time: "day"}} {
		spec.Params = accrete.Params{"preset": "fast"}
		clean := teach(t, rig.NewModel(t, forest.Kind(), spec), sales(0, 600, "a", 1))
		want := modeltest.Predict(t, clean, next).Mean
		for _, factor := range []float64{1000, 100, 0.001, -100} {
			m := modeltest.Reload(t, teach(t, modeltest.Reload(t, clean), sales(600, 669, "a", factor)))
			moved := 0.0
			for i, got := range modeltest.Predict(t, m, next).Mean {
				moved += math.Abs(got/want[i]-1) / float64(len(want))
			}
			modeltest.Near(t, fmt.Sprintf("move by a factor of %v with %+v", factor, spec), moved, 0, 0.05)
		}
	}
}

func TestWhichWildRowsAreLearned(t *testing.T) {
	usual, calm := sales(0, 500, "a", 1), sales(2000, 2020, "a", 1)
	one := func(y float64) *accrete.Table {
		rows := sales(500, 501, "a", 1)
		rows.Column("y").Numbers[0] = y
		return rows
	}
	for name, test := range map[string]struct {
		rows *accrete.Table
		want int
	}{
		"a batch":          {sales(500, 800, "a", 1000), 0},
		"a lasting change": {sales(500, 900, "a", 1000), 400},
		"a new shop":       {sales(500, 530, "b", 1000), 30},
		"a heavy tail":     {one(8e6), 1},
		"an absurd row":    {one(1e9), 0},
	} {
		rig.Want(t, name, taught(t, usual, test.rows, calm)-520, test.want)
	}
}

func TestHeldRowsAreNamedAndCanBeForgotten(t *testing.T) {
	spec := accrete.Spec{Params: accrete.Params{"preset": "fast"}}
	bad := sales(1100, 1169, "a", 1000)
	m := teach(t, rig.NewModel(t, forest.Kind(), spec), sales(0, 1100, "a", 1), bad)
	rig.WantError(t, fmt.Errorf("%q", m.Summary().Doubts), "69 rows among rows 1101 to 1169")
	done, err := m.Forget(t.Context(), accrete.ForgetOptions{}, accrete.SourceOf(bad))
	rig.Must(t, err)
	rig.Want(t, "kept rows and doubts", []int{int(done.Kept), len(m.Summary().Doubts)}, []int{1100, 0})
}

func TestAMergedForestKnowsItsRange(t *testing.T) {
	site := func(from int) *accrete.Model {
		m := rig.NewModel(t, forest.Kind(), accrete.Spec{Params: accrete.Params{"preset": "fast"}})
		return teach(t, m, sales(from, from+200, "a", 1))
	}
	m, _, err := accrete.Merge([]*accrete.Model{site(0), site(200)}, accrete.MergeOptions{})
	rig.Must(t, err)
	rig.Want(t, "doubts", len(teach(t, m, sales(400, 420, "a", 1000)).Summary().Doubts), 1)
}

func TestReleaseDoesNotDependOnTableEdgesOrSaving(t *testing.T) {
	spec := accrete.Spec{Goal: accrete.Regress, Params: accrete.Params{"preset": "fast"}}
	usual, changed := sales(0, 200, "a", 1), sales(200, 650, "a", 1000)
	whole := teach(t, rig.NewModel(t, forest.Kind(), spec), usual, changed)
	cut := teach(t, rig.NewModel(t, forest.Kind(), spec), usual)
	for from := 0; from < changed.Len(); from += 90 {
		cut = modeltest.Reload(t, teach(t, cut, changed.Slice(from, from+90)))
	}
	rig.Want(t, "answers", modeltest.Predict(t, cut, changed).Mean, modeltest.Predict(t, whole, changed).Mean)
}
