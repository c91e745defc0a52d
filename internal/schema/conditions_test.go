package schema

import (
	"cmp"
	"testing"

	"example.com/accrete/learner"
	"example.com/accrete/table"
)

func TestALongNumberWithoutAKeyIsInDoubt(t *testing.T) {
	s := New(Declared{Goal: learner.Encode, Numeric: []string{"account"}, CategoryBudget: 1 << 20})
	var b Binding
	rows := &table.Table{Columns: []table.Column{{Name: "account", Numbers: []float64{410000007}}}}
	if err := cmp.Or(b.Bind(s, rows), b.Plan([]learner.Goal{learner.Encode})); err != nil {
		t.Fatal(err)
	}
	b.Commit()
	old := s.NewRow([]float64{float64(float32(410000007))}, learner.Notes{})
	for value, wantKnown := range map[string]bool{"410000007": false, "409999999": false, "510000007": true} {
		condition, err := s.OneOf("account", []string{value})
		if err != nil {
			t.Fatal(err)
		}
		if holds, known := condition(&old); holds || known != wantKnown {
			t.Errorf("for %s, it holds: %v, and is known: %v", value, holds, known)
		}
	}
}
