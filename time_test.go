package accrete_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/rig"
)

func TestTimesReachTheLearnerAsWritten(t *testing.T) {
	for cells, want := range map[string]string{
		"2025-04-03||soon|23 April 2025 2:05 pm":              "2025-04-03|||2025-04-23T14:05:00",
		"2025-03-30T01:30+01:00|2025-03-30T03:30:00.25+02:00": "2025-03-30T01:30:00+01:00|2025-03-30T03:30:00.25+02:00",
		"2025-01|202502|03/2025":                              "2025-01-01|2025-02-01|2025-03-01",
		"Apr 2025|2025Q3|2026-W01":                            "2025-04-01|2025-07-01|2025-12-29",
		"20250403|20250404":                                   "2025-04-03|2025-04-04",
		"1743689100|1743689100.5":                             "2025-04-03T14:05:00Z|2025-04-03T14:05:00.5Z",
		"1999|2000.25|2001":                                   "1999|2000.25|2001",
		"0|2999|45000|202501":                                 "0|2999|45000|202501",
	} {
		table := rig.Labelled(rig.Repeat(strings.Count(cells, "|")+1, "a")...)
		table.Columns = append(table.Columns, accrete.Column{Name: "at", Text: strings.Split(cells, "|")})
		r := rig.New(t, accrete.Spec{Time: "at"}, table, rig.Parse("at|y", "2100-01-01|a"), rig.Parse("at|y", "4e9|a"))
		rig.Want(t, cells, strings.Join(rig.Each(r.Got.Times[:table.Len()], accrete.Time.String), "|"), want)
		rig.Want(t, "bytes after reloading", r.Bytes(), r.Reloaded().Bytes())
	}
}

func TestWaitingRowsKeepTheirTimes(t *testing.T) {
	r := rig.New(t, accrete.Spec{Target: "y", Time: "at", Delay: 1}, rig.Parse("at|y", "7|a")).Reloaded()
	r.MustLearn(rig.Parse("at|y", "8|b", "9|a"))
	rig.Want(t, "time", r.Got.Times[0].Value, 7)
}

func TestAColumnOfTimesMustPlaceRows(t *testing.T) {
	r := rig.New(t, accrete.Spec{Target: "y", Time: "at"})
	r.Refuses(rig.Parse("x|y", "1|a"), `no column is named "at"`)
	r.Refuses(rig.Parse("at|y", "14:05|a"), `"14:05" cannot place a row in time`)
	r.Refuses(rig.Parse("at|y", "Jan-19|a", "Jan-20|b"), `"Jan-20" may be a month or a day`)
}

// known returns how many rows the learner had learned when it predicted each.
func known(r *rig.Rig) []int {
	return rig.Each(r.Got.Asked, func(row rig.AskedRow) int { return row.Known })
}

func TestALabelIsLearnedOnceItsTimeHasPassed(t *testing.T) {
	table := rig.Parse("at|y|told", "1|a|9", "1|b|1", "2|a|3", "|b|", "4|a|4", "5|b|5", "10|a|11")
	for _, c := range []struct {
		spec accrete.Spec
		want []int
	}{
		{accrete.Spec{}, []int{0, 0, 2, 2, 4, 5, 6}},
		{accrete.Spec{TimeDelay: "2steps"}, []int{0, 0, 0, 0, 2, 4, 6}},
		{accrete.Spec{TimeDelay: "2steps", LabelTime: "told"}, []int{0, 0, 0, 0, 1, 3, 6}},
	} {
		c.spec.Time = "at"
		r := rig.New(t, c.spec, table)
		rig.Want(t, "rows known", known(r), c.want)
		rig.Want(t, "the label's time is an input", len(r.Got.Schema.Inputs()) == 2, c.spec.LabelTime == "")
		r.WantDoubt("at", "took that of the row before")
	}
}

func TestALabelWithABareDateIsKnownWhenItsDayEnds(t *testing.T) {
	r := rig.New(t, accrete.Spec{Time: "at", LabelTime: "told"}, rig.Parse("at|y|told",
		"2025-04-22 09:00|a|23/04/2025", "2025-04-23 15:00||", "2025-04-24 00:00||"))
	rig.Want(t, "rows known", known(r), []int{0, 0, 2})
}

func TestTheNewestRowsLearnedAreAFairSample(t *testing.T) {
	for name, c := range map[string]struct {
		spec   accrete.Spec
		labels [2]float64 // the usual one, and that of every tenth row
		waits  [2]int
	}{
		"a delay":        {accrete.Spec{TimeDelay: "100steps"}, [2]float64{0, 1}, [2]int{100, 5}},
		"rare and quick": {accrete.Spec{}, [2]float64{0, 1}, [2]int{100, 5}},
		"rare and slow":  {accrete.Spec{}, [2]float64{0, 1}, [2]int{5, 100}},
		"numbers":        {accrete.Spec{Goal: accrete.Regress}, [2]float64{20.5, 30.5}, [2]int{100, 5}},
	} {
		table := accrete.NewTable("at", "y", "told")
		for i := range 400 {
			kind := i % 10 / 9
			table.AddRow(i, c.labels[kind], i+c.waits[kind])
		}
		c.spec.Time, c.spec.LabelTime = "at", "told"
		r := rig.New(t, c.spec, table.Slice(0, 350)).Reloaded()
		r.MustLearn(table.Slice(350, 400))
		times := rig.Each(r.Got.Times, func(t accrete.Time) float64 { return t.Value })
		rig.Want(t, name, times[len(times)-50:], rig.Series(50, func(i int) float64 { return float64(249 + i) }))
		if scored := r.Summary().Scored; scored > 320 {
			t.Errorf("%s: %d rows were scored; want few of the first 100", name, scored)
		}
		if c.spec.TimeDelay == "" {
			r.WantDoubt("told", "waits at least 100")
		}
	}
}

func TestWaitsThatSayNothingOfLabelsAreKept(t *testing.T) {
	table := accrete.NewTable("at", "y", "told")
	for i := range 400 {
		table.AddRow(i, i/2%2, i+i%2*100)
	}
	rig.Want(t, "waiting", rig.New(t, accrete.Spec{Time: "at", LabelTime: "told"}, table).Summary().Pending, 51)
}

func TestImpossibleTimesOfLabels(t *testing.T) {
	rows := func(told string) *accrete.Table {
		return rig.Parse("at|y|told", "2025-04-20|a|"+told, "2025-04-21|b|2025-04-21", "2025-04-23||")
	}
	spec := accrete.Spec{Time: "at", LabelTime: "told"}
	bare := rig.New(t, spec)
	spec.TimeDelay = "2d"
	for _, none := range []string{"9999-12-31", "1900-01-01", "1970-01-01 00:00:00"} {
		rig.Want(t, none, known(rig.New(t, spec, rows(none))), []int{0, 0, 1})
		bare.Refuses(rows(none), "row 1", "stands for no time")
	}
	rig.New(t, spec).Refuses(rows("2025-04-17"), "row 1", "before the row's own time")
	rig.New(t, spec).Refuses(rows("2099-12-31"), "row 1", "50 years after")
	bare.Refuses(rig.Parse("at|y|told", "7|a|0"), "before the row's own time")
}

func TestDelaysThatCannotBeKeptAreRefused(t *testing.T) {
	for phrase, spec := range map[string]accrete.Spec{
		"needs each row's time":   {TimeDelay: "3d"},
		"is not a length of time": {Time: "at", TimeDelay: "3 months"},
		"need a target and":       {LabelTime: "told"},
	} {
		spec.Target = "y"
		_, err := accrete.New(rig.ForgetterKind(), spec)
		rig.WantError(t, err, phrase)
	}
	rig.New(t, accrete.Spec{Time: "at", TimeDelay: "72h"}).Refuses(rig.Parse("at|y", "7|a"), "a delay of 3d does not suit")
	r := rig.New(t, accrete.Spec{Time: "at", LabelTime: "told"})
	r.Refuses(rig.Parse("at|y", "7|a"), `no column is named "told"`)
	r.Refuses(rig.Parse("at|y|told", "7||", "8|a|"), "row 2", "the label has no time")
	r.Refuses(rig.Parse("at|y|told", "7|a|soon"), `"soon" is not a time`)
}

// steps returns rows with these times, and labels that number them.
func steps(n int, at func(i int) int) *accrete.Table {
	t := accrete.NewTable("at", "y")
	for i := range n {
		t.AddRow(at(i), float64(i)+0.5)
	}
	return t
}

func TestMoreRowsWaitThanFitTheBudget(t *testing.T) {
	const rows, delay = 6000, 2500
	table := steps(rows, func(i int) int { return i })
	r := rig.New(t, accrete.Spec{Time: "at", TimeDelay: "2500steps", MaxMemory: 1 << 20}, table.Slice(0, 2400))
	if s := r.Summary(); s.Pending != 2400 || s.Bytes > 1<<18 {
		t.Errorf("%d rows wait in %d bytes", s.Pending, s.Bytes)
	}
	r = r.Reloaded()
	r.MustLearn(table.Slice(2400, rows))
	rig.Want(t, "labels", r.Labels(), table.Columns[1].Numbers[:rows-delay-1])
	scores := r.Summary().Metrics
	rig.Want(t, "errors", []float64{scores["mae"], scores["repeat_mae"]}, []float64{delay + 1, delay + 1})
}

func TestSeriesThatFollowOneAnotherAreInterleaved(t *testing.T) {
	table := steps(60, func(i int) int { return i % 30 })
	r := rig.New(t, accrete.Spec{Time: "at"})
	done := r.MustLearnFrom(accrete.LearnOptions{}, accrete.SourceOf(table))
	rig.Want(t, "labels", r.Labels()[:4], []float64{0.5, 30.5, 1.5, 31.5})
	rig.Want(t, "notes", done.Notes(),
		[]string{`the 60 rows are not all in order of "at", so they were learned earliest first`})

	// In two inputs they cannot be, and the second is scored only where it is barely late.
	r = rig.New(t, accrete.Spec{Time: "at"}, table.Slice(0, 30), table.Slice(30, 60))
	if s := r.Summary(); s.Rows != 60 || s.Scored > 29+16 {
		t.Errorf("%d of %d rows were scored", s.Scored, s.Rows)
	}
	r.WantDoubt("at", "in one file")
}

func TestASlipInADateStopsNothing(t *testing.T) {
	r := rig.New(t, accrete.Spec{Time: "at"}, rig.Parse("at|y", "1|0.5", "9999|0.5"),
		steps(50, func(i int) int { return 2 + i }))
	rig.Want(t, "scored and waiting", []int{int(r.Summary().Scored), r.Summary().Pending}, []int{51, 2})
}

func TestWaitingRowsSurviveARevision(t *testing.T) {
	r := rig.New(t, accrete.Spec{Time: "at", LabelTime: "told"}, rig.Parse("at|y|told", "1|1|50", "2|0|2", "3|1|40"))
	later := steps(60, func(i int) int { return 4 + i })
	later.Columns = append(later.Columns, accrete.Column{Name: "told", Numbers: later.Columns[0].Numbers})
	for i := 0; i < 60; i += 2 { // so that the long waits are not those of the least labels
		later.Columns[1].Numbers[i] *= -1
	}
	r.MustLearn(later)
	rig.Want(t, "goal", r.Spec().Goal, accrete.Regress)
	labels := r.Labels()
	rig.Want(t, "the early labels", []float64{labels[0], labels[37], labels[48]}, []float64{0, 1, 1})
	rig.Want(t, "rows learned", len(labels), 62)
}

func TestTablesAndTestsCarryTimes(t *testing.T) {
	table := steps(120, func(i int) int { return 1900 + i/2 })
	m := rig.NewModel(t, forest.Kind(), accrete.Spec{Target: "y", Time: "at", TimeDelay: "2steps"})
	rig.Must(t, m.Learn(table.Slice(0, 100)))
	history := m.Tables()["history"]
	rig.Want(t, "the last time in the history", history.Column("time").Text[history.Len()-1], "1949")
	rig.Want(t, "times", []string{m.Summary().Since, m.TimeOf(3).String(), m.Summary().Until},
		[]string{"1900", "1901", "1949"})

	e, err := m.Evaluate(t.Context(), accrete.Query{}, accrete.SourceOf(steps(2000, func(i int) int { return 2000 + i })))
	rig.Must(t, err)
	if mae := e.Metrics["repeat_mae"]; math.Floor(mae) != 3 { // until then it errs as the model does
		t.Errorf("repeating the last label errs by %g; want it to wait 3 rows", mae)
	}
	rig.Want(t, "the test's first time", e.Tables["history"].Column("time").Text[0], "2049")
}

func TestBaselinesOfATestStartFromTheLabelsLearned(t *testing.T) {
	day := func(n int) *accrete.Table {
		table := accrete.NewTable("day", "x", "y")
		for i := range 100 {
			table.AddRow(n, i+n, []string{"fraud", "fine"}[min(i%10, 1)])
		}
		return table
	}
	for _, spec := range []accrete.Spec{{Time: "day"}, {Time: "day", TimeDelay: "1steps"}, {Delay: 150}} {
		spec.Target, spec.Params = "y", accrete.Params{"preset": "fast"}
		m := rig.NewModel(t, forest.Kind(), spec)
		for n := range 4 {
			rig.Must(t, m.Learn(day(n)))
		}
		e, err := m.Evaluate(t.Context(), accrete.Query{}, accrete.SourceOf(day(4)))
		rig.Must(t, err)
		rig.Want(t, "majority", e.Metrics["majority_accuracy"], 0.9)
		rig.Want(t, "repeating", e.Metrics["repeat_accuracy"], 0.9)

		other := rig.NewModel(t, forest.Kind(), spec)
		rig.Must(t, other.Learn(day(3)))
		merged, _, err := accrete.Merge([]*accrete.Model{m, other}, accrete.MergeOptions{})
		rig.Must(t, err)
		e, err = merged.Evaluate(t.Context(), accrete.Query{}, accrete.SourceOf(day(4)))
		rig.Must(t, err)
		rig.Want(t, "majority after a merge, of the test's own labels", e.Metrics["majority_accuracy"], 0.88)
	}
}

func TestTheBaselineRepeatsTheEntitysOwnLabel(t *testing.T) {
	days := func(from, to int) *accrete.Table {
		table := accrete.NewTable("day", "shop", "y")
		for day := from; day < to; day++ {
			table.AddRow(day, "small", float64(day)+0.5)
			table.AddRow(day, "large", float64(day)+100.5)
		}
		return table
	}
	for delay, want := range map[string]float64{"": 1, "2steps": 3} {
		spec := accrete.Spec{Target: "y", Goal: accrete.Regress, Time: "day", TimeDelay: delay, Sequence: "shop"}
		m := rig.NewModel(t, forest.Kind(), spec)
		rig.Must(t, m.Learn(days(0, 20)))
		e, err := m.Evaluate(t.Context(), accrete.Query{}, accrete.SourceOf(days(20, 30)))
		rig.Must(t, err)
		rig.Want(t, "errors", []float64{m.Summary().Metrics["repeat_mae"], e.Metrics["repeat_mae"]}, []float64{want, want})
	}
}

func TestFarScoresDoNotLeanOnLabelsOfTheSameTime(t *testing.T) {
	// The rows of a day share a label that nothing foretells.
	random, table := rand.New(rand.NewPCG(1, 1)), accrete.NewTable("day", "x", "y")
	for day := range 8 {
		y := 100 * random.NormFloat64()
		for range 150 {
			table.AddRow(day, random.Float64(), y)
		}
	}
	spec := accrete.Spec{Target: "y", Time: "day", Goal: accrete.Regress, Params: accrete.Params{"preset": "fast"}}
	m := rig.NewModel(t, forest.Kind(), spec)
	rig.Must(t, m.Learn(table))
	s := m.Summary()
	if far, ok := s.Far["mae"]; s.Metrics["mae"] < 50 || s.Metrics["repeat_mae"] < 50 || ok && far < 50 {
		t.Errorf("the scores are %v, and %v for later rows", s.Metrics, s.Far)
	}
}
