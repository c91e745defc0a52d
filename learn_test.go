package accrete_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"example.com/accrete"
	"example.com/accrete/forest"
)

func TestNoLabelArrivesEarly(t *testing.T) {
	const rows = 2100 // more than two blocks
	for _, delay := range []int{0, 1, 48, 1500} {
		for _, batch := range []int{1, 7, 1100} {
			for _, tableRows := range []int{13, rows} {
				r := newRig(t, accrete.Spec{Goal: accrete.Regress, Delay: delay, Batch: batch})
				r.learnFrom(accrete.LearnOptions{}, cut(counting(0, rows), tableRows))
				name := fmt.Sprintf("delay %d, batch %d, tables of %d", delay, batch, tableRows)
				known := func(row int) int { return max(0, row-delay) / batch * batch }
				for i, got := range r.got.asked {
					if got.x[0] != float64(i) || got.label >= 0 || got.known != known(i) || got.query.Horizon != accrete.Next {
						t.Fatalf("%s: row %d was asked as %+v; want no label, and %d rows learned", name, i, got, known(i))
					}
				}
				for i, got := range r.got.learned {
					if got.x[0] != float64(i) || got.label != float64(i) || !slices.Equal(got.memo, []float32{float32(known(i))}) {
						t.Fatalf("%s: row %d was learned as %+v", name, i, got)
					}
				}
				want(t, name, []int{len(r.got.asked), len(r.got.learned), r.Summary().Pending}, []int{rows, rows - delay, delay})
			}
		}
	}
}

// A fused is a recorder that counts the rows it takes in one step.
type fused struct {
	*recorder
	rows int
}

func (f *fused) PredictThenLearn(b *accrete.Batch, _ accrete.Query, out *accrete.Prediction) error {
	for i := range b.Len() {
		answer(out, i, f.goal, f.last)
		f.last = b.Label(i)
	}
	f.rows += b.Len()
	return nil
}

func TestOneStepIsOnlyForPromptLabels(t *testing.T) {
	for _, test := range []struct{ delay, batch, want int }{{0, 1, 1100}, {1, 1, 0}, {0, 2, 0}} {
		spec := accrete.Spec{Goal: accrete.Regress, Delay: test.delay, Batch: test.batch}
		learner := &fused{recorder: &recorder{goal: spec.Goal, last: nan}}
		kind := learner.kind()
		kind.New = func(accrete.Config) (accrete.Learner, error) { return learner, nil }
		m := newModel(t, kind, spec)
		must(t, m.Learn(counting(0, 1100)))
		want(t, fmt.Sprintf("rows in one step with %+v", test), learner.rows, test.want)
		want(t, "scores", m.Summary().Metrics, newRig(t, spec, counting(0, 1100)).Summary().Metrics)
	}
}

func TestLearnEndsItsBatch(t *testing.T) {
	r := newRig(t, accrete.Spec{Batch: 4}, counting(0, 10), counting(10, 15))
	want(t, "batches", r.got.batches, []int{4, 4, 2, 4, 1})
}

func TestBaselinesWaitForLabelsToo(t *testing.T) {
	s := newRig(t, accrete.Spec{Goal: accrete.Regress, Delay: 4}, counting(0, 100)).Summary()
	want(t, "scores", []float64{float64(s.Scored), s.Metrics["mae"], s.Metrics["repeat_mae"]}, []float64{95, 5, 5})
}

func TestPredictingHidesTheTarget(t *testing.T) {
	r := newRig(t, accrete.Spec{Level: 0.8}, parse("x|y", "1|a"))
	r.read(parse("x|y", "2|a"))
	want(t, "asked", r.got.asked, []askedRow{{x: []float64{2}, label: nan, known: 1, query: accrete.Query{Horizon: accrete.Far, Level: 0.8}}})
}

func TestPendingRowsDoNotDependOnTableEdges(t *testing.T) {
	table, spec := parse("x|late|y", "1||a", "2||b", "3|4|a"), accrete.Spec{Delay: 5}
	whole, byRow := newRig(t, spec, table), newRig(t, spec, table.Slice(0, 1), table.Slice(1, 2), table.Slice(2, 3))
	want(t, "the same bytes", bytes.Equal(whole.bytes(), byRow.bytes()), true)
}

func TestMemosGiveWayToTheBudget(t *testing.T) {
	const budget = 1 << 20
	prompt := newModel(t, forgetterKind(), accrete.Spec{MaxMemory: budget})
	late := newModel(t, forgetterKind(), accrete.Spec{MaxMemory: budget, Delay: 1000})
	for _, m := range []*accrete.Model{prompt, late} {
		must(t, m.Learn(counting(0, 5000)))
	}
	if pending := late.Summary().Bytes - prompt.Summary().Bytes; pending < budget/9 || pending > budget/8 {
		t.Errorf("pending rows take %d bytes; want nearly an eighth of %d", pending, budget)
	}
}

// mixedRows returns a column of every type, with classes in y.
func mixedRows(n int) *accrete.Table {
	table := withX(formatted("1,%03d.5", n, 1000)...)
	table.Column("y").Text = formatted("class %d", n, 3)
	table.Columns = append(table.Columns,
		accrete.Column{Name: "Colour", Text: formatted("c%d", n, 5)},
		accrete.Column{Name: "code", Numbers: series(n, func(i int) float64 { return float64(i % 4) }), Categorical: true},
		accrete.Column{Name: "member", Text: series(n, func(i int) string { return fmt.Sprint(i%2 == 0) })},
		accrete.Column{Name: "at", Text: formatted("03/04/2025 10:%02d", n, 60)},
		accrete.Column{Name: "id", Text: formatted("u%d", n, n)},
		accrete.Column{Name: "constant", Text: repeat(n, "1")},
		accrete.Column{Name: "never", Text: repeat(n, "")},
		accrete.Column{Name: "note", Text: formatted("parcel %d came late", n, n)},
	)
	return table
}

func TestSteadyLearningDoesNotAllocatePerRow(t *testing.T) {
	table := mixedRows(1200)
	for _, spec := range []accrete.Spec{{}, {Delay: 48, Batch: 10}, {Target: "x"}} {
		m := newModel(t, forgetterKind(), spec)
		must(t, m.Learn(table))
		for _, rows := range []*accrete.Table{table, table.Slice(0, 1)} {
			if allocations := testing.AllocsPerRun(5, func() { must(t, m.Learn(rows)) }); allocations > 1 {
				t.Errorf("with %+v, learning %d rows allocates %v times", spec, rows.Len(), allocations)
			}
		}
	}
}

func TestModelKeepsNothingOfATable(t *testing.T) {
	table := mixedRows(30)
	r := newRig(t, accrete.Spec{Delay: 5}, table)
	want(t, "the table", table, mixedRows(30))
	before := r.bytes()
	for _, c := range table.Columns {
		clear(c.Text)
		clear(c.Numbers)
	}
	want(t, "the same bytes", bytes.Equal(r.bytes(), before), true)
}

func TestLearningDoesNotStandBackForEarlierPredictions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, row := newModel(t, forest.Kind(), accrete.Spec{Target: "y"}), parse("x|y", "1|a")
		start := time.Now()
		for range 2 {
			_, err := m.Predict(row)
			must(t, err)
		}
		must(t, m.Learn(row))
		want(t, "time asleep", time.Since(start), 0)
	})
}
