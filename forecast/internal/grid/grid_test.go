package grid

import (
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/accrete/internal/rig"
	"example.com/accrete/learner"
)

func on(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// dates returns those of the first n that are not zero.
func dates(n int, date func(i int) time.Time) (times []learner.Time) {
	for i := range n {
		if d := date(i); !d.IsZero() {
			times = append(times, learner.TimeOf(d, d.Location() != time.UTC))
		}
	}
	return times
}

func every(step time.Duration, keep func(time.Time) bool) func(int) time.Time {
	return func(i int) time.Time {
		if d := on(2024, 1, 1).Add(time.Duration(i) * step); keep == nil || keep(d) {
			return d
		}
		return time.Time{}
	}
}

func TestStepsAreFoundAndContinued(t *testing.T) {
	const oneDay = 24 * time.Hour
	working := func(d time.Time) bool { return d.Weekday()%6 != 0 && d.Day() != 17 }
	numbers := func(values ...float64) []learner.Time {
		return rig.Each(values, func(v float64) learner.Time { return learner.Time{Value: v, Form: learner.PlainTime} })
	}
	saving := func(d time.Time) time.Time { // the clocks go forward on 31 March
		if d.Before(on(2024, 3, 31).Add(time.Hour)) {
			return d.In(time.FixedZone("", hour))
		}
		return d.In(time.FixedZone("", 2*hour))
	}
	for _, c := range []struct {
		step    string
		times   []learner.Time
		next    string
		periods []float64
	}{
		{"1 hour", dates(50, every(time.Hour, nil)), "2024-01-03T02:00:00 2024-01-03T03:00:00", []float64{24, 168}},
		{"1 day", dates(59, every(oneDay, nil)), "2024-02-29 2024-03-01", []float64{7}},
		{"1 day", dates(300, every(oneDay, func(d time.Time) bool { return d.YearDay()*d.YearDay()%11 < 2 })), "",
			[]float64{7}},
		{"1 day, 5 of every 7", dates(60, every(oneDay, working)), "2024-03-01 2024-03-04", []float64{5}},
		{
			"1 hour, 40 of every 168",
			dates(24*26, every(time.Hour, func(d time.Time) bool { return working(d) && d.Hour() >= 9 && d.Hour() < 17 })),
			"2024-01-29T09:00:00 2024-01-29T10:00:00", []float64{8, 40},
		},
		{"1 week", dates(9, every(7*oneDay, nil)), "2024-03-04 2024-03-11", []float64{year / week}},
		{"4 weeks", dates(9, every(28*oneDay, nil)), "2024-09-09 2024-10-07", []float64{year / week / 4}},
		{"1 month", dates(13, func(i int) time.Time { return on(2023, time.Month(1+i), 1) }), "2024-02-01 2024-03-01",
			[]float64{12}},
		{"1 month", dates(14, func(i int) time.Time { return on(2022, time.Month(2+i), 0) }), "2023-03-31 2023-04-30",
			[]float64{12}},
		{"3 months", dates(6, func(i int) time.Time { return on(2022, time.Month(4+3*i), 0) }), "2023-09-30 2023-12-31",
			[]float64{4}},
		{"1 year", dates(5, func(i int) time.Time { return on(2019+i, 7, 1) }), "2024-07-01 2025-07-01", nil},
		{
			"1 hour", dates(48, func(i int) time.Time { return saving(on(2024, 3, 30).Add(time.Duration(i) * time.Hour)) }),
			"2024-04-01T02:00:00+02:00 2024-04-01T03:00:00+02:00", []float64{24, 168},
		},
		{
			"5 minutes", dates(99, func(i int) time.Time {
				return on(2024, 1, 1).Add(time.Duration(300*i+i*i%7) * time.Second)
			}),
			"", []float64{288, 2016},
		},
		{"1", numbers(1990, 1991, 1993, 1994), "1995 1996", nil},
		{"0.1", numbers(0.1, 0.2, 0.3, 0.4, 0.5, 0.6), "0.7 0.8", nil},
		{"0.08333333333333333", numbers(2015.5, 2015+7./12, 2015+8./12, 2015.75, 2015+10./12), "2015.91666667 2016", nil},
	} {
		g, last := Find([][]learner.Time{c.times}), c.times[len(c.times)-1]
		rig.Want(t, "the step", g.String(), c.step)
		rig.Want(t, "the periods of "+c.step, g.Periods(), c.periods)
		if c.next != "" {
			rig.Want(t, "after "+c.step, []string{g.After(last, 1).String(), g.After(last, 2).String()}, strings.Fields(c.next))
		}
		indices := rig.Each(c.times, func(at learner.Time) int64 { index, _ := g.Index(at); return index })
		rig.Want(t, "different indices of "+c.step, len(slices.Compact(slices.Clone(indices))), len(indices))
		far, open := g.Index(g.After(last, 1000))
		rig.Want(t, "1,000 steps of "+c.step, open && far == indices[len(indices)-1]+1000, true)
	}
}

func TestMovableHolidaysMatch(t *testing.T) {
	for name, pair := range map[string][2]time.Time{
		"Good Friday":                {on(2025, 4, 18), on(2024, 3, 29)},
		"Easter Monday":              {on(2019, 4, 22), on(2016, 3, 28)},
		"the last Monday of May":     {on(2021, 5, 31), on(2020, 5, 25)},
		"the first of September":     {on(2020, 9, 7), on(2019, 9, 2)},
		"November's fourth Thursday": {on(2019, 11, 28), on(2018, 11, 22)},
	} {
		rig.Want(t, name, pair[0].AddDate(0, 0, -SameWeekday(pair[0], pair[0].Year()-pair[1].Year())), pair[1])
	}
}

func TestChristmasStartsOutAsASunday(t *testing.T) {
	g := Find([][]learner.Time{dates(50, every(time.Hour, nil))})
	index := func(day int) int64 {
		i, _ := g.Index(learner.TimeOf(on(2024, 12, day).Add(time.Hour), false))
		return i
	}
	for day, want := range map[int][2]int{24: {24, 24}, 25: {22, 22}, 29: {29, 29}, 30: {30, 28}} {
		first, second := g.Alike(index(day))
		rig.Want(t, "the steps", [2]int64{first, second}, [2]int64{index(want[0]), index(want[1])})
	}
}
