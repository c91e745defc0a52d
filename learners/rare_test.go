package learners_test

import (
	"bytes"
	"fmt"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/internal/rig"
	"example.com/accrete/learners"
)

// visits has four rows that are rare in every way, and five that are just common enough.
func visits(seed int) *accrete.Table {
	t := accrete.NewTable("ward", "contact", "notes", "x", "y")
	for i := range 60 {
		name := fmt.Sprint("usual", i%2)
		if i < 4 {
			name = "secret" + "abcd"[seed:]
		} else if i < 9 {
			name = "fivefold"
		}
		t.AddRow(name, name+"@example.com", "the patient called "+name+" is well", float64(i*seed%17)/3, float64(i)/7)
	}
	return t
}

func names(m *accrete.Model) [2]bool {
	file := modeltest.Encode(m)
	return [2]bool{bytes.Contains(file, []byte("secret")), bytes.Contains(file, []byte("fivefold"))}
}

func TestNoRareNameIsInARowFreeCopy(t *testing.T) {
	for _, kind := range learners.All() {
		if kind.Forecasts {
			continue // its history is its model, so it has no such copy
		}
		spec := accrete.Spec{Task: "ward", Categorical: []string{"contact"}, Ignore: []string{"notes"}}
		if kind.HasTarget() {
			spec.Target = "y"
		}
		if kind.Text {
			spec.Ignore, spec.Text = nil, []string{"notes"}
		}
		site := func(seed int) *accrete.Model {
			m := modeltest.Learn(t, kind, spec)
			for range 2 { // rows that come again are not more rows
				rig.Must(t, m.LearnWith(visits(seed), accrete.TableOptions{Again: true, KeepOrder: true}))
			}
			return m
		}
		merged, _, err := accrete.Merge([]*accrete.Model{site(1), site(2)}, accrete.MergeOptions{})
		rig.Must(t, err)
		for what, m := range map[string]*accrete.Model{"one": site(1), "a merged": merged} {
			rig.Want(t, "names in "+what+" "+kind.Name, names(m), [2]bool{true, true})
			bare, err := m.WithoutRows()
			rig.Must(t, err)
			rig.Want(t, "names in a copy of "+what+" "+kind.Name, names(bare), [2]bool{false, true})
			rig.Must(t, bare.Learn(visits(3)))
		}
	}
}

func TestRareNamesStayOnRequest(t *testing.T) {
	m := modeltest.Learn(t, forest.Kind(), accrete.Spec{Target: "y"}, visits(1))
	kept, err := m.WithoutRowsWith(accrete.RowFreeOptions{KeepRare: true})
	rig.Must(t, err)
	rig.Want(t, "names", names(kept), [2]bool{true, true})
}

func TestARareWordThatNamesASparseColumnIsWithheld(t *testing.T) {
	rows := accrete.NewTable("secret", "fivefold", "y")
	rows.Sparse = true
	for i := range 40 {
		rows.AddRow(max(0, 4-i), max(0, 5-i), float64(i)/3)
	}
	bare, err := modeltest.Learn(t, forest.Kind(), accrete.Spec{Target: "y"}, rows).WithoutRows()
	rig.Must(t, err)
	rig.Want(t, "names", names(bare), [2]bool{false, true})
	rig.Must(t, bare.Learn(rows))
}
