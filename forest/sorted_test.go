package forest_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
)

func TestASmallFileSortedByClass(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rows := func() *accrete.Table {
		table := &accrete.Table{Columns: []accrete.Column{{Name: "y"}, {Name: "a"}, {Name: "b"}}}
		for i := range 120 {
			c := table.Columns
			c[0].Text = append(c[0].Text, fmt.Sprint("class", i/40))
			c[1].Numbers = append(c[1].Numbers, float64(i/40)+0.2*random.NormFloat64())
			c[2].Numbers = append(c[2].Numbers, random.NormFloat64())
		}
		return table
	}
	m, err := accrete.New(forest.Kind(), accrete.Spec{Target: "y"})
	if err != nil || m.Learn(rows()) != nil {
		t.Fatal("cannot learn")
	}
	unseen, right := rows(), 0
	p, err := m.Predict(unseen)
	for i := 0; err == nil && i < p.Len(); i++ {
		if p.Labels[i] == unseen.Columns[0].Text[i] {
			right++
		}
	}
	if right < 110 {
		t.Errorf("%d of 120 are right (%v)", right, err)
	}
}
