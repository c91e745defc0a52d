package learners_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/features"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/mixture"
)

// lateCommonCity has 100 rare cities around x = 0, and then one that has half the rows, at x = 10.
func lateCommonCity() *accrete.Table {
	random := rand.New(rand.NewPCG(1, 2))
	x, city := accrete.Column{Name: "x"}, accrete.Column{Name: "city", Categorical: true}
	for i := range 400 {
		centre, name := 0.0, fmt.Sprint("city", i%100)
		if i >= 200 {
			centre, name = 10, "late"
		}
		x.Numbers, city.Text = append(x.Numbers, centre+random.NormFloat64()), append(city.Text, name)
	}
	return &accrete.Table{Columns: []accrete.Column{x, city}}
}

func TestFeaturesKnowACommonCategoryThatComesLate(t *testing.T) {
	m := modeltest.Reload(t, modeltest.Learn(t, features.Kind(), accrete.Spec{}, lateCommonCity()))
	asked := accrete.NewTable("x", "city")
	asked.AddRow(10.0, "late")
	asked.AddRow(10.0, "")
	asked.AddRow(math.NaN(), "late")
	asked.AddRow(10.0, "city99")
	p, err := m.PredictWith(asked, accrete.Query{Impute: true})
	modeltest.Must(t, err)
	if usual, misplaced := p.Anomaly[0], p.Anomaly[3]; !(usual < 0.5 && misplaced > usual) {
		t.Errorf("it scores %v, and another city in its place %v", usual, misplaced)
	}
	if city, x := p.Imputed.Column("city").Text[1], p.Imputed.Column("x").Numbers[2]; city != "late" || !(x > 9) {
		t.Errorf("the blanks are filled with %q and %v", city, x)
	}
}

func TestMixturesKnowACommonCategoryThatComesLate(t *testing.T) {
	m := modeltest.Reload(t, modeltest.Learn(t, mixture.Kind(), accrete.Spec{}, lateCommonCity()))
	free, err := m.WithoutRows()
	modeltest.Must(t, err)
	merged, _, err := accrete.Merge([]*accrete.Model{free}, accrete.MergeOptions{})
	modeltest.Must(t, err)
	for _, m := range []*accrete.Model{m, merged} {
		if cities := m.Tables()["components"].Column("city").Text; !slices.Contains(cities, "late") {
			t.Errorf("the clusters' cities are %q", cities)
		}
	}
}
