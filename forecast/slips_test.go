package forecast_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/internal/rig"
)

func doubts(m *accrete.Model) string { return strings.Join(m.Summary().Doubts, "\n") }

func wantDoubt(t *testing.T, m *accrete.Model, words string, want bool) {
	t.Helper()
	if got := doubts(m); strings.Contains(got, words) != want {
		t.Errorf("the doubts are %q; want %q among them: %v", got, words, want)
	}
}

func TestRowsOfOneTimeAreJoined(t *testing.T) {
	whole, _ := promoted(0, 100)
	prices, _ := promoted(0, 100)
	prices.Columns[5] = accrete.Column{Name: "y", Text: make([]string, prices.Len())}
	actuals := &accrete.Table{Columns: []accrete.Column{whole.Columns[0], whole.Columns[1], whole.Columns[5]}}
	next, _ := promoted(100, 102)
	plan, truth := promoted(102, 109)
	for name, tables := range map[string][]*accrete.Table{
		"restated": {whole, actuals, next}, "planned": {prices, actuals, next}, "completed": {actuals, prices, next},
	} {
		t.Run(name, func(t *testing.T) {
			wantNear(t, ask(t, learn(t, spec(7), tables...), plan), "a", 0.12, func(step int) float64 { return truth[step-1] })
		})
	}
}

func TestALoneValueFarAheadWaits(t *testing.T) {
	a, b := weekly("a", 5), weekly("b", 800)
	m := learn(t, spec(2), days(0, 30, a, b), days(7000, 7001, a), days(9000, 9001, b), days(30, 33, a, b))
	for _, m := range []*accrete.Model{m, modeltest.Reload(t, m)} {
		f := ask(t, m, nil)
		rig.Want(t, "the first times", []string{f.Times[0].String(), f.Times[2].String()}, []string{date(33), date(33)})
		rig.Want(t, "the notes", f.Notes, m.Summary().Doubts)
		wantDoubt(t, m, "a at "+date(7000)+" (row 61)", true)
	}
	rig.Must(t, m.Learn(days(7001, 7002, b)))
	rig.Want(t, "the first time once it is borne out", ask(t, m, nil).Times[0].String(), date(7001))
	wantDoubt(t, m, date(7000), false)
}

func TestFaultyPlans(t *testing.T) {
	past, _ := promoted(0, 60)
	m := learn(t, spec(2), past)
	for _, price := range []float64{500, 0.05} {
		plan := accrete.NewTable("date", "shop", "price")
		plan.AddRow(date(60), "a", price)
		_, err := m.Forecast(plan, accrete.Query{})
		rig.Want(t, "unlike", errors.Is(err, accrete.ErrUnlike), true)
		f, err := m.Forecast(plan, accrete.Query{Accept: []string{"price"}})
		rig.Must(t, err)
		rig.Want(t, "a note", strings.Contains(strings.Join(f.Notes, " "), "another unit"), true)
	}
	for price, noted := range map[float64]bool{5: false, 15: true} {
		plan := accrete.NewTable("date", "shop", "price")
		plan.AddRow(date(60), "a", price)
		rig.Want(t, "a note", strings.Contains(strings.Join(ask(t, m, plan).Notes, " "), "check its unit"), noted)
	}
	for column, cause := range map[string]string{"shop": "keep one row", "store": `no column is named "shop"`} {
		plan := accrete.NewTable("date", column, "price")
		plan.AddRow(date(60), "a", 5)
		plan.AddRow(date(60), "a", 5)
		ask(t, m, plan)
		plan.AddRow(date(60), "a", 4)
		_, err := m.Forecast(plan, accrete.Query{})
		rig.WantError(t, err, cause)
	}
}

func TestTheLatestRowsAreDoubtedAtOnce(t *testing.T) {
	m := learn(t, spec(2), days(0, 30, weekly("a", 5), weekly("b", 800)))
	rig.Want(t, "the doubts", doubts(m), "")
	rig.Must(t, m.Learn(days(29, 30, weekly("a", 6))))
	wantDoubt(t, m, "1 row had a time", true)
	wantDoubt(t, m, "`sequence`", false)
	for day := 30; day < 33; day++ {
		rig.Must(t, m.Learn(days(day, day+1, weekly("a", 500), weekly("b", 80_000))))
		wantDoubt(t, m, "since "+date(30)+" the values are about", true)
	}
	rig.Must(t, m.Learn(days(30, 33, weekly("a", 5), weekly("b", 800))))
	wantDoubt(t, m, "another unit", false)
}

func TestMostlyZeroDemandHasAMedianOfZero(t *testing.T) {
	var shops []shop
	for seed, name := range []string{"a", "b", "c", "d"} {
		shops = append(shops, shop{name, func(day int) float64 { return math.Ceil(3 * max(0, noise(seed, day)-1)) }})
	}
	market := shop{"market", func(day int) float64 { return []float64{0, 0, 0, 0, 0, 40, 8}[day%7] }}
	f := ask(t, learn(t, spec(7), days(0, 100, append(shops, market)...)), nil)
	for i, name := range f.Series {
		if sells := name == market.name && market.value(99+f.Steps[i]) > 0; (f.Mean[i] > 0) != sells {
			t.Errorf("series %s has the forecast %v at step %d", name, f.Mean[i], f.Steps[i])
		}
	}
}

func TestYearWeekNumbersAreNotForecast(t *testing.T) {
	rows := accrete.NewTable("t", "y")
	for week := 40; week <= 52; week++ {
		rows.AddRow(202100+week, noise(1, week))
	}
	m := learn(t, accrete.Spec{Target: "y", Time: "t", Ahead: 2}, rows)
	wantDoubt(t, m, "2021-W52", true)
	_, err := m.Forecast(nil, accrete.Query{})
	rig.WantError(t, err, "2021-W52")
}
