package forecast_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forecast"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/internal/rig"
)

func TestUnlikeSeriesShareAModel(t *testing.T) {
	const n = 140
	rising := func(day int) float64 { return (100 + 2*float64(day)) * week(day) }
	below := func(day int) float64 { return 10*week(day) - 12 }
	shops := []shop{
		weekly("small", 3), weekly("large", 30_000), weekly("middle", 50), weekly("other", 400),
		weekly("new", 700).between(n-3, n), weekly("ended", 90).between(0, 100),
		{"rising", func(day int) float64 { return rising(day) + noise(1, day) }},
		{"negative", func(day int) float64 { return below(day) + noise(2, day)/10 }},
		{"gappy", func(day int) float64 {
			if noise(3, day) > 0.5 && day < n-1 {
				return math.NaN()
			}
			return weekly("", 20).value(day)
		}},
		{"spoiled", func(day int) float64 {
			if day == 110 {
				return 1e50
			}
			return weekly("", 60).value(day)
		}},
	}
	f := ask(t, learn(t, spec(7), days(0, n, shops...)), nil)
	for name, level := range map[string]float64{"small": 3, "large": 30_000, "gappy": 20} {
		wantNear(t, f, name, 0.05, func(step int) float64 { return level * week(n-1+step) })
	}
	wantNear(t, f, "spoiled", 0.1, func(step int) float64 { return 60 * week(n-1+step) })
	wantNear(t, f, "new", 0.15, func(step int) float64 { return 700 * week(n-1+step) }) // it borrows the season
	wantNear(t, f, "ended", 0.05, func(step int) float64 { return 90 * week(99+step) })
	wantNear(t, f, "rising", 0.02, func(step int) float64 { return rising(n - 1 + step) })
	wantNear(t, f, "negative", 0.05, func(step int) float64 { return below(n - 1 + step) })
	rig.Want(t, "the ended series' first time", f.Times[slices.Index(f.Series, "ended")].String(), date(100))
	rig.Want(t, "a note of it", strings.HasPrefix(f.Notes[0], "1 of the series stopped"), true)
}

func TestSeasonsAreFoundWithoutACalendar(t *testing.T) {
	truth := func(i int) float64 { return 50 + 5*float64(i%5) + 12*math.Sin(2*math.Pi*float64(i)/24) }
	rows := accrete.NewTable("t", "y")
	for i := range 600 {
		rows.AddRow(10*i, truth(i)+noise(1, i))
	}
	m := learn(t, accrete.Spec{Target: "y", Time: "t", Ahead: 24}, rows)
	rig.Want(t, "seasons", setting(m, "seasons"), "5, 24")
	f := ask(t, m, nil)
	wantNear(t, f, "", 0.02, func(step int) float64 { return truth(599 + step) })
	rig.Want(t, "the first row", rig.Lines(f.Table())[1][:7], "6000|1|")
}

func TestMostlyZeroDemandIsNeverNegative(t *testing.T) {
	lumpy := func(seed int) func(int) float64 {
		return func(day int) float64 { return math.Ceil(3 * max(0, noise(seed, day)-0.8)) }
	}
	m := learn(t, spec(7), days(0, 200, shop{"a", lumpy(1)}, shop{"b", lumpy(2)},
		shop{"none", func(int) float64 { return 0 }}))
	f, err := m.Forecast(nil, accrete.Query{Quantiles: []float64{0.001, 0.5, 0.99}})
	rig.Must(t, err)
	for i, name := range f.Series {
		q := f.Quantiles[i]
		if f.Mean[i] > 0.2 || q[0] != 0 || f.Lower[i] != 0 || q[1] != f.Mean[i] || (q[2] >= 1) != (name != "none") {
			t.Errorf("series %s has the forecast %v and the quantiles %v", name, f.Mean[i], q)
		}
	}
}

func TestIntervalsCoverAndWiden(t *testing.T) {
	const n, ahead = 80, 8
	var shops []shop
	for seed := range 60 {
		walk := []float64{1000}
		for day := range n + ahead {
			walk = append(walk, walk[day]+noise(seed, day)*float64(1+seed%5))
		}
		shops = append(shops, shop{string(rune('A' + seed)), func(day int) float64 { return walk[day] }})
	}
	m := learn(t, spec(ahead), days(0, n, shops...))
	f, covered, widening := ask(t, m, nil), 0.0, 0.0
	for i, step := range f.Steps {
		if y := shops[i/ahead].value(n - 1 + step); f.Lower[i] <= y && y <= f.Upper[i] {
			covered++
		}
		if step == ahead {
			widening += f.SD[i] / f.SD[i+1-ahead] / float64(len(shops))
		}
	}
	modeltest.Near(t, "coverage", covered/float64(len(f.Steps)), 0.9, 0.05)
	modeltest.Near(t, "the widening", widening, math.Sqrt(ahead), 0.6)

	// A random walk's seasonal naive error is that of seven steps, or fourteen.
	scores := m.Tables()["ahead"]
	modeltest.Near(t, "the relative error of one step", scores.Column("relative_mae").Numbers[0], math.Sqrt(1./7), 0.12)
	modeltest.Near(t, "the naive error", scores.Column("naive_mae").Numbers[ahead-1], 3*math.Sqrt(14*2/math.Pi), 1.5)
}

// promoted returns days on which a price and a promotion move the sales.
func promoted(from, to int) (rows *accrete.Table, truth []float64) {
	rows = accrete.NewTable("date", "shop", "price", "promotion", "region", "y")
	for day := from; day < to; day++ {
		price, promotion := 5+noise(1, day)/2, "none"
		y := 100 * week(day) * math.Pow(price/5, -2)
		if noise(2, day) > 0.7 {
			promotion, y = "flyer", 1.8*y
		}
		rows.AddRow(date(day), "a", price, promotion, "north", y*(1+noise(3, day)/50))
		truth = append(truth, y)
	}
	return rows, truth
}

func TestInputsKnownInAdvance(t *testing.T) {
	past, _ := promoted(0, 300)
	plan, truth := promoted(300, 314)
	plan.Columns = plan.Columns[:4]
	m := learn(t, spec(14), past)
	with, without := ask(t, m, plan), ask(t, m, nil)
	wantNear(t, with, "a", 0.06, func(step int) float64 { return truth[step-1] })
	rig.Want(t, "notes", len(with.Notes), 0)
	if note := without.Notes[0]; !strings.Contains(note, "no value of price") || strings.Contains(note, "region") {
		t.Errorf("the note is %q", note)
	}
	covered := 0
	for i, y := range truth {
		if without.Lower[i] <= y && y <= without.Upper[i] {
			covered++
		}
	}
	if covered < 11 || without.SD[0] < 2*with.SD[0] {
		t.Errorf("without inputs %d of 14 are covered, with an SD of %v against %v", covered, without.SD[0], with.SD[0])
	}

	// Rows that are learned without a value are a plan too, and predict reads the same inputs.
	p, err := m.Predict(plan)
	rig.Must(t, err)
	rig.Want(t, "predictions", p.Mean, with.Mean)
	plan.Columns = append(plan.Columns, accrete.Column{Name: "y", Text: make([]string, plan.Len())})
	rig.Must(t, m.Learn(plan))
	wantNear(t, ask(t, m, nil), "a", 0.06, func(step int) float64 { return truth[step-1] })
}

func TestHolidaysAreLearnedFromEarlierYears(t *testing.T) {
	closed := func(s shop) shop {
		return shop{s.name, func(day int) float64 {
			d := monday.AddDate(0, 0, day)
			if d.Weekday() == 1 && d.Day() > 24 && (d.Month() == 5 || d.Month() == 8 || d.Month() == 2) {
				return s.value(day) / 5
			}
			return s.value(day)
		}}
	}
	const lastMondayOfMay = 1211 // 2027-05-31, a week later than 364 days would have it
	m := learn(t, spec(8), days(0, lastMondayOfMay-7, closed(weekly("a", 100)), closed(weekly("b", 7))))
	f := ask(t, m, nil)
	modeltest.Near(t, "the Monday before", f.Mean[0], 100, 10)
	modeltest.Near(t, "the holiday", f.Mean[7], 20, 30)
}

func TestALaterRowCorrectsAnEarlier(t *testing.T) {
	flat := func(y float64) shop { return shop{"a", func(int) float64 { return y }} }
	m := learn(t, spec(1), days(0, 30, flat(5)), days(10, 30, flat(9)), days(30, 31, flat(9)))
	wantNear(t, ask(t, m, nil), "a", 0.05, func(int) float64 { return 9 })
	rig.Want(t, "the doubt", strings.Contains(strings.Join(m.Summary().Doubts, " "), "20 rows had a time"), true)
}

func TestOmittedZerosAreDoubted(t *testing.T) {
	sold := shop{"a", func(day int) float64 { return math.Ceil(math.Sqrt(noise(1, day))) }}
	doubts := strings.Join(learn(t, spec(1), days(0, 100, sold)).Summary().Doubts, " ")
	rig.Want(t, "the doubt", strings.Contains(doubts, "add a row with 0"), true)
}

func TestFaultyQuestions(t *testing.T) {
	for phrase, s := range map[string]accrete.Spec{
		"`ahead`": spec(0), "`time`": {Target: "y", Ahead: 1}, "`delay`": {Target: "y", Time: "t", Ahead: 1, Delay: 1},
	} {
		_, err := accrete.New(forecast.Kind(), s)
		rig.WantError(t, err, phrase)
	}
	m := learn(t, spec(2), days(0, 1, weekly("a", 1)))
	_, err := m.Forecast(nil, accrete.Query{})
	rig.WantError(t, err, "the step is not known")
	rig.Must(t, m.Learn(days(1, 2, weekly("a", 1))))
	rig.Want(t, "the time after two", ask(t, m, nil).Times[0].String(), date(2))
	_, err = m.Forecast(nil, accrete.Query{Steps: 1 << 20})
	rig.WantError(t, err, "`steps`")
}

func TestNoBaselineMixesTheSeries(t *testing.T) {
	scores := learn(t, spec(1), days(0, 30, weekly("small", 10), weekly("large", 1000))).Summary().Metrics
	for name, wanted := range map[string]bool{"mae": true, "mean_mae": false, "repeat_mae": false, "r2": false} {
		if _, has := scores[name]; has != wanted {
			t.Errorf("%s is among the scores: %v", name, has)
		}
	}
}
