package features_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/features"
	"example.com/accrete/internal/synthetic"
)

func events(m *accrete.Model) string {
	table, all := m.Tables()["events"], ""
	for i := range table.Len() {
		all += table.Column("event").Cell(i) + ": " + table.Column("detail").Cell(i) + "\n"
	}
	return all
}

func TestEventsNameTheCause(t *testing.T) {
	rows := synthetic.Planted{}.Table(300, 1)
	constant := edited(rows, func(_, column int, _ float64) float64 { return float64(column) / 10 })
	notes, cities := accrete.Column{Name: "note"}, accrete.Column{Name: "city", Categorical: true}
	for i := range rows.Len() {
		notes.Text = append(notes.Text, fmt.Sprintf("parcel number %d came late and was left at door %d", i, i*i))
		cities.Text = append(cities.Text, fmt.Sprint("city", i%150))
	}
	table := func(columns ...accrete.Column) *accrete.Table { return &accrete.Table{Columns: columns} }
	for want, m := range map[string]*accrete.Model{
		"no features: no column holds numbers":    learn(t, nil, table(notes)),
		"text left out: note":                     learn(t, nil, table(notes, rows.Columns[0])),
		"categories left out: city":               learn(t, nil, table(cities)),
		"no features: only one column varies":     learn(t, nil, table(rows.Columns[0], constant.Columns[1])),
		"no features: every column is constant":   learn(t, nil, constant),
		"no features: too few rows":               learn(t, nil, rows.Slice(0, 5)),
		"no features: no pattern":                 learn(t, nil, synthetic.Planted{Features: -1}.Table(100, 1)),
		"cap reached: 3 features; raise `max_fea": learn(t, accrete.Params{"max_features": 3}, rows),
	} {
		if got := events(m); !strings.Contains(got, want) {
			t.Errorf("the events are %q; want %q", got, want)
		}
	}
	if got := events(learn(t, nil, rows)); got != "" {
		t.Errorf("ordinary rows give the events %q", got)
	}
}

func TestFilterRefusesOtherFamilies(t *testing.T) {
	_, err := accrete.New(features.Kind(), accrete.Spec{Params: accrete.Params{"method": "filter", "family": "nonneg"}})
	if err == nil || !strings.Contains(err.Error(), "use gauss or binary") {
		t.Errorf("got the error %v", err)
	}
}

func column(cells ...float64) *accrete.Table {
	return &accrete.Table{Columns: []accrete.Column{{Name: "x", Numbers: cells}}}
}

func TestOneColumnIsANormalDistribution(t *testing.T) {
	m := rowFree(t, learn(t, nil, column(slices.Repeat([]float64{8, 12}, 200)...)))
	p := predict(t, m, column(math.NaN(), 10, 16))
	want := -math.Log10(math.Erfc(3 / math.Sqrt2))
	if mean := p.Inputs[0][0]; math.Abs(mean-10) > 0.05 || !(p.Anomaly[1] <= 0.05) ||
		!(math.Abs(p.Anomaly[2]-want) <= 0.1) {
		t.Errorf("the mean is %v and the scores are %v; want %.2f at 3 sds", mean, p.Anomaly, want)
	}
}

func TestEveryRowMovesThePrediction(t *testing.T) {
	rows := synthetic.Planted{Features: 3}.Table(700, 1)
	m, asked := learn(t, nil, rows.Slice(0, 600)), rows.Slice(0, 1)
	for i := 600; i < rows.Len(); i++ {
		before := predict(t, m, asked).Inputs[0][0]
		if must(t, m.Learn(rows.Slice(i, i+1))); predict(t, m, asked).Inputs[0][0] == before {
			t.Fatalf("row %d changed nothing", i)
		}
	}
}

func TestConstantColumnsStayOutOfFeatures(t *testing.T) {
	for _, scale := range []string{"auto", "none"} {
		p := synthetic.Planted{Features: 3}
		rows := edited(p.Table(1500, 1), func(row, column int, v float64) float64 {
			switch {
			case column == 1 && row == 50:
				return 1e100
			case column < 2:
				return 7
			}
			return v
		})
		m := learn(t, accrete.Params{"scale": scale}, rows)
		if got := predict(t, m, p.Table(1, 2)).Inputs[0][:2]; !slices.Equal(got, []float64{7, 7}) {
			t.Errorf("scale %s: the constants are imputed as %v", scale, got)
		}
		wantRecovery(t, m, p.Components(), 0.9)
	}
}

func TestLeavingAConstantIsAnomalous(t *testing.T) {
	scores := predict(t, learn(t, nil, column(slices.Repeat([]float64{0.1}, 98)...)), column(0.1, 0.2)).Anomaly
	if scores[0] != 0 || !(scores[1] > 2) {
		t.Errorf("the scores are %v; want 0 and over 2", scores)
	}
}

func TestAbsurdCellsDoNoLastingDamage(t *testing.T) {
	p := synthetic.Planted{Features: 3}
	for name, absurd := range map[string]func(row int) bool{
		"first":    func(row int) bool { return row == 0 },
		"early":    func(row int) bool { return row == 20 },
		"repeated": func(row int) bool { return row%50 == 49 },
	} {
		for _, scale := range []string{"auto", "none"} {
			t.Run(name+"/"+scale, func(t *testing.T) {
				m := learn(t, accrete.Params{"scale": scale}, edited(p.Table(1000, 1), func(row, column int, v float64) float64 {
					if column == 0 && absurd(row) {
						return -1e100
					}
					return v
				}))
				wantRecovery(t, m, p.Components(), 0.99)
				wantImputation(t, m, p)
			})
		}
	}
}

func TestAColumnMayMoveFarForGood(t *testing.T) {
	p := synthetic.Planted{Features: 3}
	move := func(_, column int, v float64) float64 {
		if column == 0 {
			v += 1e6
		}
		return v
	}
	m := learn(t, nil, p.Table(1500, 1), edited(p.Table(2500, 2), move))
	unseen := edited(p.Table(1, 3), move)
	if got := predict(t, m, unseen).Inputs[0][0]; got < 0.5e6 {
		t.Errorf("the column is estimated at %v", got)
	}
	for _, part := range p.Components() {
		found := components(m)
		for id := range found {
			found[id] = found[id][1:]
		}
		if _, cosine := closest(found, part[1:]); cosine < 0.99 {
			t.Errorf("in the other columns, a feature has a cosine of %.3f", cosine)
		}
	}
}

func TestColumnsMayComeAndGo(t *testing.T) {
	p := synthetic.Planted{Features: 4}
	early, late := p.Table(8000, 1), p.Table(2500, 2)
	early.Columns, late.Columns = early.Columns[:48], late.Columns[16:]
	m := learn(t, nil, early, late)
	wantRecovery(t, m, p.Components(), 0.99)
	wantImputation(t, m, p)
}

func TestCategoriesAreImputed(t *testing.T) {
	rows, random := synthetic.Planted{Features: -1, Columns: 12}.Table(600, 1), newRandom(1)
	names, colour := []string{"red", "green", "blue"}, accrete.Column{Name: "colour"}
	for i := range rows.Len() {
		group := random.IntN(len(names))
		colour.Text = append(colour.Text, names[group])
		for j := group; j < len(rows.Columns); j += len(names) {
			rows.Columns[j].Numbers[i] += 3
		}
	}
	m := learn(t, nil, (&accrete.Table{Columns: append(slices.Clone(rows.Columns), colour)}).Slice(0, 500))
	if got := predict(t, m, rows.Slice(500, 600)).Imputed.Column("colour").Text; !slices.Equal(got, colour.Text[500:]) {
		t.Errorf("got %v; want %v", got, colour.Text[500:])
	}
	if m.Tables()["components"].Column("colour=green") == nil {
		t.Errorf("the components have no column for a category")
	}
}

func TestWeightsCount(t *testing.T) {
	cycle := func(row, _ int, _ float64) float64 { return float64(row % 3) }
	rows := edited(synthetic.Planted{Features: -1, Columns: 1}.Table(900, 1), cycle)
	rows.Weights = slices.Repeat([]float64{10, 30, 0}, 300)
	if got := learn(t, nil, rows).Tables()["noise"].Column("offset").Numbers[0]; !(math.Abs(got-0.75) <= 0.02) {
		t.Errorf("the weighted mean is %v; want 0.75", got)
	}
}

func TestWideRowsStayWithinTheBudget(t *testing.T) {
	p := synthetic.Planted{Features: 3, Columns: 2000}
	for budget, want := range map[int64]string{16 << 20: "", 2 << 20: "columns left out"} {
		m, err := accrete.New(features.Kind(), accrete.Spec{MaxMemory: budget})
		must(t, err)
		must(t, m.Learn(p.Table(250, 1)))
		if got := events(m); m.Summary().Bytes > budget || !strings.Contains(got, want) {
			t.Errorf("the model has %d bytes of %d, and the events %q", m.Summary().Bytes, budget, got)
		}
		if want == "" {
			wantRecovery(t, m, p.Components(), 0.95)
		}
	}
}
