package forest_test

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/rig"
)

func TestAStreamsDateDoesNotCrowdOutItsSeries(t *testing.T) {
	random, table := rand.New(rand.NewPCG(1, 2)), accrete.NewTable("day", "shop", "y")
	const shops = 20
	for i := range 100 * shops {
		day := time.Date(2025, 1, 1+i/shops, 0, 0, 0, 0, time.UTC)
		level := float64(1+i*7%shops) * float64(1+(int(day.Weekday())+i%shops)%3)
		table.AddRow(day, string(rune('a'+i%shops)), level+0.1*random.NormFloat64())
	}
	spec := accrete.Spec{Params: accrete.Params{"preset": "fast"}}
	whole, resumed := rig.NewModel(t, forest.Kind(), spec), rig.NewModel(t, forest.Kind(), spec)
	rig.Must(t, resumed.Learn(table.Slice(0, 1010)))
	rig.Must(t, whole.Learn(table.Slice(0, 1010)))
	file := rig.Encode(t, resumed)
	resumed, err := accrete.Decode(bytes.NewReader(file), int64(len(file)), forest.Kind())
	rig.Must(t, err)
	for _, m := range []*accrete.Model{whole, resumed} {
		rig.Must(t, m.Learn(table.Slice(1010, table.Len())))
	}
	rig.Want(t, "the same after a file", bytes.Equal(rig.Encode(t, resumed), rig.Encode(t, whole)), true)
	if mae := whole.Summary().Recent["mae"]; mae > 0.15 { // the noise alone gives 0.08
		t.Errorf("the recent error is %g", mae)
	}
}

func TestADateMasksNoShift(t *testing.T) {
	random, table := rand.New(rand.NewPCG(3, 4)), accrete.NewTable("at", "x", "y")
	const rows, change = 4200, 2500
	for i := range rows {
		table.AddRow(time.Date(2025, 1, 1, i/2, 0, 0, 0, time.UTC), random.NormFloat64()+3*float64(min(1, i/change)), "y")
	}
	m := rig.NewModel(t, forest.Kind(), accrete.Spec{})
	rig.Must(t, m.Learn(table))
	events, shifts := m.Tables()["events"], []string{}
	for i := range events.Len() {
		if events.Column("event").Cell(i) == "shift" {
			shifts = append(shifts, events.Column("detail").Cell(i))
		}
	}
	rig.Want(t, "shifts", shifts, []string{"most in x"})
}
