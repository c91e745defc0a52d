package hmm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/modeltest"
)

var usual = plant{states: 4, columns: 3, stay: 40, gap: 4, memory: true, seed: 2}

func TestFindsPlantedStates(t *testing.T) {
	for name, c := range map[string]struct {
		plant
		emission string
		rows     int
		least    float64
	}{
		"200 rows":       {plant{3, 3, 30, 4, false, 2}, "auto", 200, 0.95},
		"one column":     {plant{3, 1, 50, 6, false, 1}, "gaussian", 1000, 0.95},
		"autoregressive": {usual, "autoregressive", 1100, 0.95},
		"brief stays":    {plant{5, 4, 5, 3, false, 4}, "auto", 1100, 0.85},
		"far apart":      {plant{5, 3, 40, 30, false, 6}, "auto", 1100, 0.99},
		"pace alone":     {plant{2, 8, 80, 0, true, 7}, "auto", 1100, 0.85},
		"many columns":   {plant{4, 50, 40, 1, true, 5}, "auto", 600, 0.95},
		"one state":      {plant{1, 3, 40, 1, true, 5}, "auto", 600, 0},
	} {
		t.Run(name, func(t *testing.T) {
			m := learn(accrete.Params{"emission": c.emission}, c.plant.rows(c.rows, 1))
			if wantStates(t, m, c.states); c.states > 1 {
				wantAgreement(t, m, c.least, c.plant.rows(1000, 2))
			}
		})
	}
}

func TestUnitsChangeNothing(t *testing.T) {
	rows := usual.rows(600, 1)
	converted := edited(rows, func(_, j int, v float64) float64 { return []float64{v * 1e-30, v + 1e9, 5 - v*1e60}[j] })
	want, got := must(learn(nil, rows).Predict(rows)), must(learn(nil, converted).Predict(converted))
	if index := modeltest.AdjustedRand(want.Components, got.Components); index < 0.99 {
		t.Errorf("in other units, the labels agree only to %.3f", index)
	}
}

func TestAwkwardCells(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	wide := plant{states: 4, columns: 6, stay: 40, gap: 3, memory: true, seed: 2}
	for name, edit := range map[string]func(row, column int, v float64) (float64, bool){
		"a third blank":   func(int, int, float64) (float64, bool) { return math.NaN(), random.IntN(3) == 0 },
		"blank rows":      func(i, _ int, _ float64) (float64, bool) { return math.NaN(), i%10 < 2 },
		"constant":        func(_, j int, _ float64) (float64, bool) { return 0.1, j > 2 },
		"whole numbers":   func(_, _ int, v float64) (float64, bool) { return math.Round(v / 2), true },
		"absurd":          func(i, j int, _ float64) (float64, bool) { return -1e90, j == 0 && i%300 == 0 },
		"absurd constant": func(i, j int, _ float64) (float64, bool) { return 1e9 * float64(min(i%500, 1)-1), j == 0 },
		"vanishing":       func(i, j int, _ float64) (float64, bool) { return math.NaN(), j < 2 && i > 700 },
		"late":            func(i, j int, _ float64) (float64, bool) { return math.NaN(), j < 2 && i < 700 },
	} {
		t.Run(name, func(t *testing.T) {
			rows := edited(wide.rows(1500, 1), func(i, j int, v float64) float64 {
				if replacement, ok := edit(i, j, v); ok {
					return replacement
				}
				return v
			})
			m := learn(accrete.Params{"window": 512}, rows)
			wantAgreement(t, m, 0.93, rows)
			wantStates(t, m, wide.states)
		})
	}
}

func TestCategoriesAloneTellStatesApart(t *testing.T) {
	rows, random := without(usual.rows(1100, 1), "x0", "x1", "x2"), rand.New(rand.NewPCG(1, 1))
	mode := accrete.Column{Name: "mode"}
	for _, k := range rows.Column("truth").Numbers {
		mode.Text = append(mode.Text, string(rune('a'+2*int(k)+random.IntN(2))))
	}
	rows.Columns = append(rows.Columns, mode)
	m := learn(nil, rows)
	wantAgreement(t, m, 0.95, rows)
	if m.Tables()["components"].Column("mode=a") == nil {
		t.Error("components has no column for the category a")
	}
}

// interleaved returns a row from each table in turn.
func interleaved(tables ...*accrete.Table) *accrete.Table {
	all := new(accrete.Table)
	for j, c := range tables[0].Columns {
		mixed := accrete.Column{Name: c.Name}
		for i := range c.Len() {
			for _, t := range tables {
				if c.Text != nil {
					mixed.Text = append(mixed.Text, t.Columns[j].Text[i])
				} else {
					mixed.Numbers = append(mixed.Numbers, t.Columns[j].Numbers[i])
				}
			}
		}
		all.Columns = append(all.Columns, mixed)
	}
	return all
}

func TestInterleavedSequences(t *testing.T) {
	takes := []*accrete.Table{usual.rows(400, 1), usual.rows(400, 2), usual.rows(400, 3)}
	for i, take := range takes { // long names that differ only at the end
		take.Column("take").Text = slices.Repeat([]string{fmt.Sprint(strings.Repeat("é", 200), i)}, take.Len())
	}
	all := interleaved(takes...)
	m := learn(nil, all)
	wantAgreement(t, m, 0.95, all)
	together := must(m.Predict(all)).Components
	for i, id := range must(m.Predict(takes[1])).Components {
		if together[3*i+1] != id {
			t.Fatalf("row %d of a sequence is in state %d alone, but %d among others", i, id, together[3*i+1])
		}
	}
}

func TestNextFollowsTheLastRow(t *testing.T) {
	for _, n := range []int{512, 530} { // with and without waiting rows
		first, second := usual.rows(n, 1), usual.rows(64, 2, 3)
		m := learn(nil, second, first.Slice(64, n))
		for _, take := range []*accrete.Table{first, second} {
			blank := edited(take.Slice(0, 1), func(int, int, float64) float64 { return math.NaN() })
			got := must(m.PredictWith(blank, accrete.Query{Horizon: accrete.Next})).Components[0]
			want := must(m.Predict(take)).Components[take.Len()-1]
			if got != want {
				t.Errorf("after %d rows, a blank row is in state %d; want its sequence's last, %d", n, got, want)
			}
		}
	}
}

func TestNextUsesNoLaterRow(t *testing.T) {
	m, rows, next := learn(nil, usual.rows(500, 1)), usual.rows(200, 2), accrete.Query{Horizon: accrete.Next}
	all := must(m.PredictWith(rows, next)).Components
	for n := 1; n < len(all); n++ {
		if got := must(m.PredictWith(rows.Slice(0, n), next)).Components; !slices.Equal(got, all[:n]) {
			t.Fatalf("later rows changed the states of the first %d", n)
		}
	}
}

func TestOldStatesKeepTheirIDs(t *testing.T) {
	asked := usual.rows(300, 9, 0, 1)
	m := learn(accrete.Params{"window": 256}, usual.rows(600, 1, 0, 1))
	want, size := must(m.Predict(asked)).Components, len(modeltest.Encode(m))
	must(0, m.Learn(usual.rows(5000, 2, 2, 3)))
	wantStates(t, m, 4)
	same := 0.0
	for i, id := range must(m.Predict(asked)).Components {
		if id == want[i] {
			same++
		}
	}
	wantNear(t, "the share of rows with the same id", same/float64(len(want)), 1, 0.03)
	if grown := len(modeltest.Encode(m)); grown > 4*size {
		t.Errorf("the file grew from %d to %d bytes", size, grown)
	}
}

func TestStatesStayUnderTheCap(t *testing.T) {
	m := learn(accrete.Params{"max_states": 2, "window": 128})
	for seed := range uint64(8) {
		if must(0, m.Learn(usual.rows(90, seed))); states(m) > 2 {
			t.Fatalf("there are %d states", states(m))
		}
	}
	if got := m.Tables()["events"].Column("event").Text; !slices.Equal(got, []string{"cap reached"}) {
		t.Errorf("the events are %q", got)
	}
}

func TestTables(t *testing.T) {
	level := []float64{0, 20}
	rows := plant{states: 1, columns: 1, seed: 1}.rows(1000, 1)
	rows = edited(rows, func(i, _ int, v float64) float64 { return v + level[i/50%2] })
	tables := learn(accrete.Params{"window": 256, "stickiness": 0.0}, rows).Tables()
	for k, mean := range level {
		wantNear(t, "a mean", tables["components"].Column("x0").Numbers[k], mean, 0.2)
		wantNear(t, "a spread", tables["spreads"].Column("x0").Numbers[k], 1, 0.1)
		wantNear(t, "a count", tables["usage"].Column("rows").Numbers[k], 500, 0)
		wantNear(t, "a stay", tables["usage"].Column("mean_stay").Numbers[k], 50, 6)
		p := tables["transitions"].Column("probability").Numbers[2*k:]
		wantNear(t, "the chance of staying", p[k], 0.98, 0.003)
		wantNear(t, "a sum of probabilities", p[0]+p[1], 1, 1e-12)
	}
	timeline := tables["timeline"]
	wantNear(t, "the number of segments", float64(timeline.Len()), 20, 0)
	for i := range timeline.Len() {
		wantNear(t, "a first row", timeline.Column("from_row").Numbers[i], float64(50*i+1), 0)
		wantNear(t, "a last row", timeline.Column("to_row").Numbers[i], float64(50*i+50), 0)
		wantNear(t, "a state", timeline.Column("component").Numbers[i], tables["components"].Columns[0].Numbers[i%2], 0)
	}
}

func TestAnomalyIsTheMeanSquaredResidual(t *testing.T) {
	m, rows := learn(nil, usual.rows(1100, 1)), usual.rows(1000, 2)
	rows.Column("x1").Numbers[500] += 12
	anomaly := must(m.Predict(rows)).Anomaly
	wantNear(t, "the median", slices.Sorted(slices.Values(anomaly))[500], 0.79, 0.1) // of χ² over 3
	if anomaly[500] < 10 {
		t.Errorf("a cell 12 sds out scores %v", anomaly[500])
	}
}

func TestSmoothNoiseMakesNoStates(t *testing.T) {
	const rows, span = 1024, 8
	noise := plant{states: 1, columns: 2}.rows(rows+2*span, 1)
	for _, c := range noise.Columns[2:] {
		for range 2 {
			for i := range len(c.Numbers) - span {
				c.Numbers[i] = floats.Sum(c.Numbers[i : i+span])
			}
		}
	}
	wantStates(t, learn(nil, noise.Slice(0, rows)), 1)
}

func TestMembershipsAreCalibrated(t *testing.T) {
	blurred := plant{states: 3, columns: 2, stay: 30, gap: 1.5, seed: 1}
	m, unseen := learn(nil, blurred.rows(2000, 1)), blurred.rows(3000, 2)
	p, truth := must(m.Predict(unseen)), unseen.Column("truth").Numbers
	counts, sure := linalg.New(len(p.ComponentIDs), 3), 0.0
	for i, row := range p.Memberships {
		wantNear(t, "the sum of a row", floats.Sum(row), 1, 1e-9)
		counts.Row(floats.MaxIdx(row))[int(truth[i])]++
		sure += floats.Max(row) / 3000
	}
	right := floats.Sum(linalg.Tabulate(counts.Rows, func(k int) float64 { return floats.Max(counts.Row(k)) })) / 3000
	if right > 0.99 {
		t.Fatalf("%v of the rows are right, which leaves no doubt to test", right)
	}
	wantNear(t, "the mean probability of the likeliest state", sure, right, 0.02)
}
