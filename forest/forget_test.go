package forest_test

import (
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/rig"
)

func TestFilesOfTheFirstReleaseForgetByWhatTheyStore(t *testing.T) {
	learned := generate("friedman", 100, 1)
	open := func() *accrete.Model { return must(accrete.Load("testdata/v1-numbers.acc", forest.Kind())) }
	byRows, byNumbers, byValue := open(), open(), open()
	want := accrete.Forgotten{Removed: 30, Rebuilt: true, Kept: 70}
	some := accrete.SourceOf(learned.Slice(10, 40))
	rig.Want(t, "by rows", must(byRows.Forget(t.Context(), accrete.ForgetOptions{}, some)), want)
	rig.Want(t, "by numbers", must(byNumbers.Forget(t.Context(), accrete.ForgetOptions{From: 11, To: 40})), want)
	rig.Want(t, "answers", must(byRows.Predict(learned)).Mean, must(byNumbers.Predict(learned)).Mean)

	column := &learned.Columns[0]
	where := map[string][]string{column.Name: {column.Cell(7)}}
	rig.Want(t, "by a value", must(byValue.Forget(t.Context(), accrete.ForgetOptions{Where: where})).Removed, 1)
}

func TestEventsKeepTheirRowsWhenOthersAreForgotten(t *testing.T) {
	rows := accrete.NewTable("x", "y")
	for i := range 500 {
		rows.AddRow(i%7, []string{"a", "b", "c"}[i%2+i/449*(2-i%2)])
	}
	m := must(accrete.New(forest.Kind(), accrete.Spec{Target: "y", Params: accrete.Params{"preset": "fast"}}))
	rig.Must(t, m.LearnWith(rows, accrete.TableOptions{KeepOrder: true}))
	must(m.Forget(t.Context(), accrete.ForgetOptions{From: 101, To: 200}))
	events := m.Tables()["events"]
	rig.Want(t, "the event", events.Column("event").Cell(0)+" at "+events.Column("row").Cell(0), "new class at 450")
}
