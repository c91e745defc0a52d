package drift_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/rig"
)

// A row is one of a steady stream, which a test may alter.
type row struct {
	number     int // from 1
	income     float64
	age        float64
	city, note string
	y          string
}

func stream(rows int, alter func(*row)) *accrete.Table {
	random := rand.New(rand.NewPCG(1, uint64(rows)))
	t := accrete.NewTable("when", "income", "age", "city", "note", "y")
	for i := range rows {
		r := row{
			number: i + 1, income: math.Round(math.Exp(10 + random.NormFloat64()/2)), age: 40 + 10*random.NormFloat64(),
			city: []string{"Oslo", "Lima", "Pune"}[random.IntN(3)], note: fmt.Sprint("called about order ", i), y: "young",
		}
		if r.age+3*random.NormFloat64() > 40 {
			r.y = "old"
		}
		if random.IntN(50) == 0 {
			r.income = math.NaN()
		}
		if alter != nil {
			alter(&r)
		}
		when := time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(i) * 10 * time.Minute)
		t.AddRow(when.Format(time.DateTime), r.income, r.age, r.city, r.note, r.y)
	}
	return t
}

// during alters rows from up to, but not including, to.
func during(from, to int, alter func(*row)) func(*row) {
	return func(r *row) {
		if r.number >= from && r.number < to {
			alter(r)
		}
	}
}

func all(alters ...func(*row)) func(*row) {
	return func(r *row) {
		for _, alter := range alters {
			alter(r)
		}
	}
}

func blankIncome(r *row) { r.income = math.NaN() }
func inCents(r *row)     { r.income *= 100 }
func stuckAge(r *row)    { r.age = 37.25 }
func older(r *row)       { r.age += 10 }
func flip(r *row)        { r.y = map[string]string{"old": "young", "young": "old"}[r.y] }

func newCity(r *row) {
	if r.number%5 == 0 {
		r.city = "Kyiv"
	}
}

func codedAge(r *row) {
	if r.number%3 == 0 {
		r.age = -999
	}
}

var spec = accrete.Spec{Target: "y", Text: []string{"note"}}

func learn(t *testing.T, m *accrete.Model, tables ...*accrete.Table) *accrete.Model {
	t.Helper()
	for _, table := range tables {
		rig.Must(t, m.LearnWith(table, accrete.TableOptions{Accept: []string{"*"}, KeepOrder: true}))
	}
	return m
}

// watched returns a model that learns nothing from the tables, and so costs only the watch.
func watched(t *testing.T, tables ...*accrete.Table) *accrete.Model {
	t.Helper()
	return learn(t, rig.NewModel(t, rig.ForgetterKind(), spec), tables...)
}

func fastForest(t *testing.T, tables ...*accrete.Table) *accrete.Model {
	t.Helper()
	fast := accrete.Spec{Target: "y", Ignore: []string{"note"}, Params: accrete.Params{"preset": "fast"}}
	return learn(t, rig.NewModel(t, forest.Kind(), fast), tables...)
}

// An expected change began near a row, and its detail has a phrase.
type expected struct {
	kind, column string
	since        int64
	phrase       string
}

func wantChanges(t *testing.T, changes []accrete.Change, wanted ...expected) {
	t.Helper()
	const slack, deadline = 30, 500
	matches := func(c accrete.Change, e expected) bool {
		return string(c.Kind) == e.kind && c.Column == e.column && strings.Contains(c.Detail, e.phrase) &&
			strings.Contains(c.Detail, e.column) && max(c.Since-e.since, e.since-c.Since) <= slack &&
			c.Row >= e.since && c.Row < e.since+deadline
	}
	if !slices.EqualFunc(changes, wanted, matches) {
		t.Errorf("the changes are\n%+v\nwant\n%+v", changes, wanted)
	}
}

func about(column string, changes []accrete.Change) []accrete.Change {
	return slices.DeleteFunc(changes, func(c accrete.Change) bool { return c.Column != column })
}

func TestEachFaultIsNamedAndSoIsItsEnd(t *testing.T) {
	for _, c := range []struct {
		expected
		alter func(*row)
	}{
		{expected{"blank", "income", 1012, `"income" blank since row 1,012; 2% before`}, blankIncome},
		{expected{"blank", "note", 1012, `"note" blank since row 1,012; 0% before`}, func(r *row) { r.note = "" }},
		{expected{"blank", "city", 1012, "% of rows"}, func(r *row) { r.city = strings.Trim(r.city, "Lima") }},
		{expected{"new scale", "income", 1012, "about 100 times larger"}, inCents},
		{expected{"new scale", "age", 1012, "times smaller"}, func(r *row) { r.age /= 12 }},
		{expected{"out of range", "age", 1012, "out of range in 100% of rows"}, func(r *row) { r.age += 100 }},
		{expected{"new value", "age", 1012, ": -999; from "}, codedAge},
		{expected{"stuck", "age", 1012, "stuck since row 1,012, at 37.25"}, stuckAge},
		{expected{"stuck", "city", 1012, `at "Lima"`}, func(r *row) { r.city = "Lima" }},
		{expected{"moved", "age", 1012, "higher"}, older},
		{expected{"moved", "age", 1012, "more spread out"}, func(r *row) { r.age = 40 + 3*(r.age-40) }},
	} {
		t.Run(c.kind+" "+c.column, func(t *testing.T) {
			changes := watched(t, stream(2400, during(1012, 1733, c.alter))).Changes()
			if changes = about(c.column, changes); c.phrase == "% of rows" { // the other cities' shares rise too
				changes = slices.DeleteFunc(changes, func(c accrete.Change) bool { return !strings.Contains(c.Detail, "blank") })
			}
			wantChanges(t, changes, c.expected, expected{"back to normal", c.column, 1733, ""})
		})
	}
}

func TestAMovedTailIsNoNewScale(t *testing.T) {
	tail := func(factor float64) func(*row) {
		return func(r *row) {
			if r.number%3 == 0 {
				r.income *= factor
			}
		}
	}
	changes := about("income", watched(t, stream(2000, all(tail(1e-3), during(1012, 2001, tail(1e6))))).Changes())
	if len(changes) == 0 || changes[0].Kind == "new scale" {
		t.Errorf("the changes are %+v", changes)
	}
}

func TestAbsentAndUnreadableColumnsAreToldFromBlankOnes(t *testing.T) {
	rows := stream(900, nil)
	lacking, worded := rows.Slice(500, 700), rows.Slice(700, 900)
	lacking.Columns = slices.Delete(slices.Clone(lacking.Columns), 3, 4)
	worded.Columns = slices.Clone(worded.Columns)
	worded.Columns[2] = accrete.Column{Name: "age", Text: rig.Repeat(200, "withheld")}
	wantChanges(t, watched(t, rows.Slice(0, 500), lacking, worded).Changes(),
		expected{"absent", "city", 501, "absent since row 501"},
		expected{"blank", "age", 701, `unreadable since row 701, as in "withheld"`},
		expected{"back to normal", "city", 701, ""})
}

func TestARevisedTypeIsNoChange(t *testing.T) {
	rows := stream(1200, during(901, 1201, blankIncome))
	codes := accrete.Column{Name: "code", Text: rig.Formatted("%d", 1200, 3)}
	copy(codes.Text[200:], rig.Repeat(250, "0", "1", "x", "z"))
	rows.Columns = slices.Insert(rows.Columns, 0, codes)
	m := watched(t, rows.Slice(0, 200), rows.Slice(200, 1200))
	rig.Want(t, "revisions", len(m.Revisions()), 1)
	wantChanges(t, m.Changes(), expected{"blank", "income", 901, "2% before"})
}

func TestOneChangeNeverMasksTheNext(t *testing.T) {
	changes := watched(t, stream(6000, all(
		during(1001, 6001, inCents), during(1101, 6001, newCity), during(1301, 1601, blankIncome),
		during(2001, 6001, inCents), during(2601, 3101, blankIncome), during(3601, 4101, blankIncome),
		during(4601, 6001, func(r *row) { r.income = 7 }),
	))).Changes()
	wantChanges(t, changes,
		expected{"new scale", "income", 1001, "100 times"}, expected{"new categories", "city", 1105, `"Kyiv"; 0% new`},
		expected{"blank", "income", 1301, ""}, expected{"back to normal", "income", 1601, ""},
		expected{"new scale", "income", 2001, "100 times"},
		expected{"blank", "income", 2601, ""}, expected{"back to normal", "income", 3101, ""},
		expected{"blank", "income", 3601, ""}, expected{"back to normal", "income", 4101, ""},
		expected{"stuck", "income", 4601, "at 7"})
	ongoing := rig.Each(changes, func(c accrete.Change) bool { return c.Ongoing })
	rig.Want(t, "ongoing", ongoing, []bool{false, false, false, false, true, false, false, false, false, true})
}

func TestBriefChangesThatRecurAreCounted(t *testing.T) {
	nightly := func(r *row) {
		if r.number > 1000 && r.number%1000 <= 60 {
			blankIncome(r)
		}
	}
	changes := watched(t, stream(7500, nightly)).Changes()
	if len(changes) != 4 || !strings.Contains(changes[2].Detail, "briefly again 5 times") {
		t.Errorf("the changes are %+v; want two blanks, their ends, and a count of the rest", changes)
	}
}

func TestSteadyStreamsAndCyclesAreQuiet(t *testing.T) {
	wantChanges(t, watched(t, stream(20_000, nil)).Changes())
	wantChanges(t, watched(t, stream(6000, func(r *row) {
		r.age += 30 * math.Sin(float64(r.number)/60)
		r.income = float64(1000 + r.number/700) // a counter
	})).Changes())
}

func TestAFaultShowsThroughACycle(t *testing.T) {
	seasons := func(r *row) { r.age += 20 * math.Sin(float64(r.number)/200) }
	changes := watched(t, stream(4000, all(seasons, during(3001, 4001, func(r *row) { r.age *= 10 })))).Changes()
	wantChanges(t, changes[max(0, len(changes)-1):], expected{"new scale", "age", 3001, "larger"})
}

func TestFlippedLabelsAreNamedThoughTheModelAdapts(t *testing.T) {
	changes := fastForest(t, stream(2200, during(1012, 1733, flip))).Changes()
	flips := slices.DeleteFunc(changes, func(c accrete.Change) bool { return c.Kind != "labels flipped" })
	wantChanges(t, flips, expected{"labels flipped", "y", 1012, `by "age"`}, expected{"labels flipped", "y", 1733, ""})
}

func TestLossAndPredictionsAreWatched(t *testing.T) {
	noise := func(r *row) { r.y = []string{"old", "young"}[int(r.income)&1] }
	wantChanges(t, fastForest(t, stream(1800, during(1201, 1801, noise))).Changes(),
		expected{"loss rose", "y", 1201, "wrong in"})

	unlabelled := func(r *row) { r.age, r.y = r.age+15, "" }
	wantChanges(t, about("y", fastForest(t, stream(1800, during(1201, 1801, unlabelled))).Changes()),
		expected{"predictions moved", "y", 1201, ""})
}

func TestChangesHaveTimes(t *testing.T) {
	timed := spec
	timed.Time = "when"
	m := learn(t, rig.NewModel(t, rig.ForgetterKind(), timed), stream(500, during(344, 501, blankIncome)))
	wantChanges(t, m.Changes(), expected{"blank", "income", 344, "blank since 3 March 2025, 09:10 (row 344)"})
	rig.Want(t, "time", m.Changes()[0].Time, "2025-03-03T09:10:00")
	rig.Want(t, "events", m.Tables()["events"].Column("detail").Text, []string{m.Changes()[0].Detail})
}

func TestSmallFilesGiveTheSameChanges(t *testing.T) {
	rows := stream(2100, all(
		during(412, 733, blankIncome), during(901, 2101, inCents), during(1212, 2101, newCity),
		during(1500, 2101, flip), during(1900, 2101, stuckAge)))
	daily := watched(t)
	for from := 0; from < rows.Len(); from += 105 {
		var err error
		daily, err = learn(t, daily, rows.Slice(from, from+105)).Clone()
		rig.Must(t, err)
	}
	rig.Want(t, "changes", daily.Changes(), watched(t, rows).Changes())
	rig.Want(t, "how many", len(daily.Changes()), 6)
}

func predicted(t *testing.T, m *accrete.Model, rows *accrete.Table) []accrete.Change {
	t.Helper()
	var w accrete.Watcher
	_, err := w.PredictWith(m, rows, accrete.Query{Accept: []string{"*"}})
	rig.Must(t, err)
	return slices.DeleteFunc(w.Conclude(m), func(c accrete.Change) bool { return c.Column == "y" }) // it repeats one label
}

func TestPredictedRowsAreWatchedAndChangeNothing(t *testing.T) {
	m := watched(t, stream(1020, nil))
	before := rig.Encode(t, m)
	wantChanges(t, predicted(t, m, stream(3000, nil)))
	wantChanges(t, predicted(t, m, stream(12, blankIncome)), expected{"blank", "income", 1, "blank since row 1;"})
	wantChanges(t, predicted(t, m, stream(30, stuckAge)), expected{"stuck", "age", 1, ""})
	wantChanges(t, predicted(t, m, stream(100, inCents)), expected{"new scale", "income", 1, ""})
	wantChanges(t, predicted(t, m, stream(100, newCity)), expected{"new categories", "city", 5, `"Kyiv"`})
	if !bytes.Equal(rig.Encode(t, m), before) {
		t.Error("watching changed the model")
	}

	learn(t, m, stream(200, blankIncome))
	wantChanges(t, predicted(t, m, stream(100, blankIncome)), expected{"blank", "income", 1, "2% before"})
	wantChanges(t, predicted(t, m, stream(101, nil)))
}

func TestNumbersAreOutOfRangeOnlyIfNewAndNotTrending(t *testing.T) {
	far := stream(200, func(r *row) { r.age += 400 })
	for name, c := range map[string]struct {
		alter func(*row)
		want  bool
	}{
		"steady":   {nil, true},
		"trending": {func(r *row) { r.age += float64(r.number) / 5 }, false},
		"met once": {during(1, 200, func(r *row) { r.age += 400 }), false},
	} {
		m, err := watched(t, stream(1200, c.alter)).Clone()
		rig.Must(t, err)
		got := slices.ContainsFunc(predicted(t, m, far), func(c accrete.Change) bool { return c.Kind == "out of range" })
		rig.Want(t, name, got, c.want)
	}
}

func TestRunsAreToldTruly(t *testing.T) {
	zeroBut := func(oneIn int, plus float64) func(*row) {
		return func(r *row) {
			if r.number%oneIn != 0 {
				r.age = 0
			}
			r.age += plus
		}
	}
	wantChanges(t, predicted(t, watched(t, stream(1000, zeroBut(150, 0))), stream(200, zeroBut(150, -5))),
		expected{"out of range", "age", 1, "typically -5; from 0 to"})
	wantChanges(t, predicted(t, watched(t, stream(1000, zeroBut(5, 0))), stream(200, stuckAge)),
		expected{"stuck", "age", 1, "at most 4 rows at 0, and 1 at any other value"})
}

func TestRowFreeCopiesAndMergesGoOnWatching(t *testing.T) {
	site := fastForest(t, stream(900, all(during(601, 701, stuckAge), during(701, 901, newCity))))
	bare, err := site.WithoutRows()
	rig.Must(t, err)
	secret := []byte("37.25")
	if !bytes.Contains(rig.Encode(t, site), secret) || bytes.Contains(rig.Encode(t, bare), secret) {
		t.Error("a stuck value should be in the model's file, and not in that of its row-free copy")
	}
	merged, _, err := accrete.Merge([]*accrete.Model{bare, fastForest(t, stream(500, nil))}, accrete.MergeOptions{})
	rig.Must(t, err)
	wantChanges(t, merged.Changes()[:1], expected{"stuck", "age", 601, "of site 1"})
	wantChanges(t, about("income", predicted(t, merged, stream(50, blankIncome))), expected{"blank", "income", 1, ""})
	changes := about("income", learn(t, merged, stream(1000, during(701, 1001, inCents))).Changes())
	wantChanges(t, changes, expected{"new scale", "income", 1400 + 701, ""})
}

func TestForgettingTheRowsForgetsTheirChange(t *testing.T) {
	rows := stream(1000, all(during(301, 401, stuckAge), during(801, 1001, blankIncome)))
	m := fastForest(t, rows)
	_, err := m.Forget(t.Context(), accrete.ForgetOptions{}, accrete.SourceOf(rows.Slice(300, 400)))
	rig.Must(t, err)
	wantChanges(t, m.Changes(), expected{"blank", "income", 801, "since row 801"})
}

func TestWideTablesAreBounded(t *testing.T) {
	random, wide := rand.New(rand.NewPCG(1, 2)), rig.Labelled(rig.Repeat(400, "a")...)
	for j := range 60 {
		values := rig.Series(400, func(i int) float64 { return random.Float64() * float64(1-i/300) })
		wide.Columns = append(wide.Columns, accrete.Column{Name: fmt.Sprint("v", j), Numbers: values})
	}
	changes := learn(t, rig.NewModel(t, rig.ForgetterKind(), accrete.Spec{}), wide).Changes()
	if len(changes) != 13 || !strings.Contains(changes[12].Detail, "likewise 47 other columns") {
		t.Errorf("60 columns stuck at once gave %+v", changes)
	}
	small := learn(t, rig.NewModel(t, rig.ForgetterKind(), accrete.Spec{MaxMemory: 1 << 20}), wide).Changes()
	if len(small) == 0 || len(small) > 8 {
		t.Errorf("a thirty-second of a mebibyte watched %d columns", len(small))
	}
}
