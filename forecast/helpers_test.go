package forecast_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"example.com/accrete"
	"example.com/accrete/forecast"
	"example.com/accrete/internal/rig"
)

var monday = time.Date(2024, time.February, 5, 0, 0, 0, 0, time.UTC)

func date(day int) string { return monday.AddDate(0, 0, day).Format(time.DateOnly) }

// A shop gives its value on a day. NaN leaves out the row.
type shop struct {
	name  string
	value func(day int) float64
}

// days returns rows in order of time.
func days(from, to int, shops ...shop) *accrete.Table {
	t := accrete.NewTable("date", "shop", "y")
	for day := from; day < to; day++ {
		for _, s := range shops {
			if y := s.value(day); !math.IsNaN(y) {
				t.AddRow(date(day), s.name, y)
			}
		}
	}
	return t
}

func week(day int) float64 { return []float64{1, 0.8, 0.9, 1, 1.3, 1.8, 0.4}[day%7] }

// noise is standard normal, and the same whenever it is asked for.
func noise(seed, day int) float64 {
	return rand.New(rand.NewPCG(uint64(seed), uint64(day)*0x9e3779b97f4a7c15)).NormFloat64()
}

// weekly returns a shop with a weekly season, and noise of a twentieth.
func weekly(name string, level float64) shop {
	return shop{name, func(day int) float64 { return level * week(day) * (1 + noise(int(level), day)/20) }}
}

func (s shop) between(from, to int) shop {
	return shop{s.name, func(day int) float64 {
		if day < from || day >= to {
			return math.NaN()
		}
		return s.value(day)
	}}
}

func spec(ahead int) accrete.Spec {
	return accrete.Spec{Target: "y", Time: "date", Sequence: "shop", Ahead: ahead}
}

func learn(t testing.TB, spec accrete.Spec, tables ...*accrete.Table) *accrete.Model {
	t.Helper()
	m := rig.NewModel(t, forecast.Kind(), spec)
	for _, table := range tables {
		rig.Must(t, m.Learn(table))
	}
	return m
}

func ask(t testing.TB, m *accrete.Model, known *accrete.Table) *accrete.Forecast {
	t.Helper()
	f, err := m.Forecast(known, accrete.Query{})
	rig.Must(t, err)
	return f
}

// wantNear checks the mean absolute error of one series' forecast, as a share of the truth's mean size.
func wantNear(t *testing.T, f *accrete.Forecast, series string, most float64, truth func(step int) float64) {
	t.Helper()
	var miss, size float64
	for i, name := range f.Series {
		if name == series {
			miss, size = miss+math.Abs(f.Mean[i]-truth(f.Steps[i])), size+math.Abs(truth(f.Steps[i]))
		}
	}
	if !(miss <= most*size) || size == 0 {
		t.Errorf("series %q is off by %.3f; want at most %v", series, miss/size, most)
	}
}

func setting(m *accrete.Model, name string) string {
	t := m.Tables()["settings"]
	for i, key := range t.Columns[0].Text {
		if key == name {
			return t.Columns[1].Text[i]
		}
	}
	return ""
}
