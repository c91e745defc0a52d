package cell

import (
	"testing"
	"time"
)

var periods = map[string]string{
	"2025-04": "2025-04-01", "202504": "2025-04-01", "4/2025": "2025-04-01", "April 2025": "2025-04-01",
	"2025M04": "2025-04-01", "2025Q2": "2025-04-01", "Q4 2025": "2025-10-01", "2020-W53": "2020-12-28",
	"Jan-19": "2019-01-01", "Dec-98": "1998-12-01", "19-Jan": "", "Jan 19": "", "Mon-19": "",
	"2025-W53": "", "2025-13": "", "2025Q5": "", "2025.10": "", "20254": "", "2025": "", "100001": "",
}

func TestPeriods(t *testing.T) {
	for text, want := range periods {
		if m, ok := Period(text); ok != (want != "") || ok && m.Time.Format(time.DateOnly) != want {
			t.Errorf("%q gives %v, %v; want %q", text, m.Time, ok, want)
		}
	}
}

func FuzzPeriodsStartAMonthOrAWeek(f *testing.F) {
	for text := range periods {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if m, ok := Period(text); ok && m.Time.Day() != 1 && m.Time.Weekday() != time.Monday {
			t.Errorf("%q starts on %v", text, m.Time)
		}
	})
}
