package forget_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/container"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/internal/rig"
	"example.com/accrete/learners"
)

const rowsPerDay = 100

// orders returns the rows of some days, from 1 March 2025.
func orders(seed uint64, from, to int) *accrete.Table {
	t := accrete.NewTable("order_id", "at", "shop", "size", "email", "price")
	for row := from * rowsPerDay; row < to*rowsPerDay; row++ {
		r := rand.New(rand.NewPCG(seed, uint64(row)))
		at := time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(row) * 24 * time.Hour / rowsPerDay)
		shop, size := r.IntN(5), float64(r.IntN(1000))/8
		t.AddRow(fmt.Sprintf("o%d-%d", seed, row), at.Format(time.DateTime), fmt.Sprint("shop ", shop), size,
			fmt.Sprintf("c%d@example.com", row%97), size+20*float64(shop)+r.NormFloat64())
	}
	return t
}

// badDay is in another unit, and from a shop that has no other rows.
func badDay(seed uint64, day int) *accrete.Table {
	t := orders(seed, day, day+1)
	for i := range t.Len() {
		t.Column("price").Numbers[i] *= 3
		t.Column("shop").Text[i] = fmt.Sprint("planted ", seed)
		t.Column("email").Text[i] = "bob@example.com"
	}
	return t
}

func fast() accrete.Spec {
	return accrete.Spec{Target: "price", Ignore: []string{"email"}, Params: accrete.Params{"preset": "fast"}}
}

func learn(t *testing.T, spec accrete.Spec, tables ...*accrete.Table) *accrete.Model {
	m := rig.NewModel(t, forest.Kind(), spec)
	for _, rows := range tables {
		rig.Must(t, m.LearnWith(rows, accrete.TableOptions{Accept: []string{"*"}}))
	}
	return m
}

func forget(t *testing.T, m *accrete.Model, opts accrete.ForgetOptions, tables ...*accrete.Table) accrete.Forgotten {
	t.Helper()
	done, err := m.Forget(t.Context(), opts, rig.Each(tables, func(t *accrete.Table) accrete.Source {
		return accrete.SourceOf(t)
	})...)
	rig.Must(t, err)
	return done
}

func where(column string, values ...string) accrete.ForgetOptions {
	return accrete.ForgetOptions{Where: map[string][]string{column: values}}
}

func meanError(t *testing.T, m *accrete.Model, rows *accrete.Table) (mean float64) {
	for i, predicted := range modeltest.Predict(t, m, rows).Mean {
		mean += math.Abs(predicted-rows.Column("price").Numbers[i]) / float64(rows.Len())
	}
	return mean
}

func TestEveryWayOfNamingADayUndoesIt(t *testing.T) {
	for _, days := range []int{4, 14} { // within the early rows, and beyond them
		before, bad, after, next := orders(1, 0, 2), badDay(1, 2), orders(1, 3, days), orders(1, days, days+2)
		spoilt, clean := learn(t, fast(), before, bad, after), learn(t, fast(), before, after)
		want := meanError(t, clean, next)
		extra := *bad
		extra.Columns = append(slices.Clone(bad.Columns), accrete.Column{Name: "note", Text: rig.Repeat(rowsPerDay, "bad")})
		for name, ask := range map[string]struct {
			accrete.ForgetOptions
			rows []*accrete.Table
		}{
			"its rows":          {rows: []*accrete.Table{bad}},
			"with another cell": {rows: []*accrete.Table{&extra}},
			"numbers":           {ForgetOptions: accrete.ForgetOptions{From: 201, To: 300}},
			"times":             {ForgetOptions: accrete.ForgetOptions{Since: "2025-03-03", Until: "2025-03-03"}},
			"a day":             {ForgetOptions: where("at", "2025-03-03")},
			"a category":        {ForgetOptions: where("Shop", "Planted 1")},
			"an ignored id":     {ForgetOptions: where("email", " Bob@example.com")},
			"ids":               {ForgetOptions: where("order_id", bad.Column("order_id").Text...)},
		} {
			m := modeltest.Reload(t, spoilt)
			rig.Want(t, name, forget(t, m, ask.ForgetOptions, ask.rows...),
				accrete.Forgotten{Removed: rowsPerDay, Rebuilt: true, Kept: int64(days-1) * rowsPerDay})
			m = modeltest.Reload(t, m)
			modeltest.Near(t, "error after forgetting by "+name, meanError(t, m, next), want, 0.03*want)
			modeltest.Near(t, "running error", m.Summary().Metrics["mae"], clean.Summary().Metrics["mae"], 0.03*want)
		}
	}
}

func sections(t *testing.T, m *accrete.Model) map[string][]byte {
	encoded := rig.Encode(t, m)
	file, err := container.Read(bytes.NewReader(encoded), int64(len(encoded)))
	rig.Must(t, err)
	all := map[string][]byte{}
	for name, section := range file.Sections {
		all[name], err = io.ReadAll(section)
		rig.Must(t, err)
	}
	return all
}

// So no test of membership can do better than chance.
func TestWhatIsLeftDoesNotDependOnWhatWasForgotten(t *testing.T) {
	for name, change := range map[string]func(*accrete.Spec){
		"default":     func(s *accrete.Spec) { s.Params = nil },
		"late labels": func(s *accrete.Spec) { s.Delay = 150 },
		"tasks":       func(s *accrete.Spec) { s.Task = "shop" },
		"classes":     func(s *accrete.Spec) { s.Target = "shop" },
		"times":       func(s *accrete.Spec) { s.Time = "at" },
	} {
		spec := fast()
		change(&spec)
		var left [2]map[string][]byte
		for i := range left {
			m := learn(t, spec, orders(1, 0, 10), badDay(uint64(7+i), 10), orders(1, 11, 12))
			forget(t, m, where("email", "bob@example.com"))
			left[i] = sections(t, m)
		}
		for section := range left[0] {
			if section != "lineage" && !bytes.Equal(left[0][section], left[1][section]) {
				t.Errorf("with %s, the section %s depends on the forgotten rows", name, section)
			}
		}
	}
}

func TestRowsThatAreNoLongerStoredLeaveNoMark(t *testing.T) {
	const price = 987.6543 // an extreme, which the model remembers, negated, apart from its row
	person, spec := badDay(9, 1).Slice(0, 1), fast()
	person.Column("price").Numbers[0], spec.MaxMemory = price, 1<<20
	m := learn(t, spec, orders(1, 0, 1), person, orders(1, 2, 80))
	planted := [][]byte{[]byte("planted"), binary.LittleEndian.AppendUint64(nil, math.Float64bits(-price))}
	holds := func() []bool {
		return rig.Each(planted, func(value []byte) bool { return bytes.Contains(rig.Encode(t, m), value) })
	}
	rig.Want(t, "planted values in the file", holds(), []bool{true, true})
	rig.Want(t, "the id in the file", bytes.Contains(rig.Encode(t, m), []byte("bob@")), false)

	done := forget(t, m, where("email", "bob@example.com"))
	rig.Want(t, "removed, at least, rebuilt", []any{done.Removed, done.AtLeast, done.Rebuilt}, []any{int64(0), true, true})
	rig.Want(t, "planted values in the file", holds(), []bool{false, false})
}

func TestAForgottenClassLeavesTheHistories(t *testing.T) {
	spec := accrete.Spec{Target: "shop", Sequence: "email", Time: "at", Params: fast().Params}
	m := learn(t, spec, orders(1, 0, 2), badDay(1, 2), orders(1, 3, 4))
	forget(t, m, where("at", "2025-03-03"))
	rig.Want(t, "its name in the file", bytes.Contains(rig.Encode(t, m), []byte("planted")), false)
	rig.Must(t, modeltest.Reload(t, m).Learn(orders(1, 4, 5)))
}

func TestForgettingAgainDoesNotThinTheSample(t *testing.T) {
	spec := fast()
	spec.Ignore = []string{"email", "at"}
	m := learn(t, spec, orders(1, 0, 130))
	first := forget(t, m, accrete.ForgetOptions{From: 1, To: 50})
	second := forget(t, m, accrete.ForgetOptions{From: 41, To: 60})
	if first.Removed != 50 || first.Unstored == 0 || second.Removed > 10 || second.Kept != first.Kept-second.Removed {
		t.Errorf("forgetting gave %+v, and then %+v", first, second)
	}
}

func TestMendedRowsAreNewAndOthersAreStillKnown(t *testing.T) {
	good, bad := orders(1, 0, 12), orders(1, 12, 13)
	m := learn(t, fast(), good, bad)
	forget(t, m, accrete.ForgetOptions{}, bad)
	all := accrete.SourceOf(orders(1, 0, 13))
	progress, err := modeltest.Reload(t, m).LearnFrom(t.Context(), accrete.LearnOptions{}, all)
	rig.Must(t, err)
	rig.Want(t, "learned and skipped", []int64{progress.Rows, progress.Skipped}, []int64{100, 1200})
	rig.Want(t, "rows and forgotten", []int64{m.Rows(), m.Summary().Forgotten}, []int64{1300, 100})
}

func TestEqualRowsOfOtherDaysStay(t *testing.T) {
	day := func(seed uint64) *accrete.Table {
		t, r := accrete.NewTable("colour", "y"), rand.New(rand.NewPCG(seed, 0))
		for range 400 {
			t.AddRow([]string{"red", "green", "blue"}[r.IntN(3)], []string{"yes", "no"}[r.IntN(2)])
		}
		return t
	}
	m := learn(t, accrete.Spec{Target: "y", Params: fast().Params}, day(1), day(2), day(3))
	rig.Want(t, "forgotten", forget(t, m, accrete.ForgetOptions{}, day(2)),
		accrete.Forgotten{Removed: 400, Rebuilt: true, Kept: 800, Copies: 800})
}

func TestRowsLearnedTwiceGoTwice(t *testing.T) {
	m, bad := learn(t, fast(), orders(1, 0, 2)), orders(1, 2, 3)
	for range 2 {
		rig.Must(t, m.LearnWith(bad, accrete.TableOptions{Again: true}))
	}
	rig.Want(t, "kept", forget(t, m, accrete.ForgetOptions{}, bad).Kept, 200)
}

func TestAFewRowsThatCameTwiceGoTwice(t *testing.T) {
	few := orders(1, 2, 3).Slice(0, 3)
	m := learn(t, fast(), orders(1, 0, 2), few, few)
	rig.Want(t, "forgotten", forget(t, m, accrete.ForgetOptions{}, few),
		accrete.Forgotten{Removed: 6, Rebuilt: true, Kept: 200})
}

func TestNumbersPastDoublePrecisionAreToldApart(t *testing.T) {
	rows := orders(1, 0, 1)
	cards := rig.Series(rows.Len(), func(i int) string { return fmt.Sprint(1<<54 + i%50) })
	rows.Columns = append(rows.Columns, accrete.Column{Name: "card", Text: cards})
	rig.Want(t, "removed", forget(t, learn(t, fast(), rows), where("card", cards[7])).Removed, 2)
}

func TestLongNumbersAreToldApart(t *testing.T) {
	rows := orders(1, 0, 11)
	accounts := rig.Series(rows.Len(), func(i int) float64 { return float64(1e8*(1+i%2) + i%50) })
	rows.Columns = append(rows.Columns, accrete.Column{Name: "account", Numbers: accounts})
	rig.Want(t, "removed", forget(t, learn(t, fast(), rows), where("account", "200000007")).Removed, 22)
}

func TestWhatCannotBeAppliedIsRefusedAndChangesNothing(t *testing.T) {
	m := learn(t, fast(), orders(1, 0, 2))
	before := rig.Encode(t, m)
	for phrase, opts := range map[string]accrete.ForgetOptions{
		"no rows are named":     {},
		`no column "customer"`:  where("customer", "7"),
		"is empty":              where("shop", ""),
		"not a usable number":   where("size", "big"),
		"rows are 1..200":       {From: 150, To: 201},
		"not a date":            {Since: "yesterday"},
		"which is after `until": {Since: "2025-03-02", Until: "2025-03-01"},
	} {
		_, err := m.Forget(t.Context(), opts)
		rig.WantError(t, err, phrase)
		rig.Want(t, "ErrSpec", errors.Is(err, accrete.ErrSpec), true)
	}
	_, err := m.Forget(t.Context(), accrete.ForgetOptions{}, accrete.SourceOf(orders(2, 0, 1)))
	rig.WantError(t, err, "knows none of these rows")
	rig.Want(t, "nobody", forget(t, m, where("email", "eve@example.com")), accrete.Forgotten{})
	rig.Want(t, "a dry run", forget(t, m, accrete.ForgetOptions{From: 191, DryRun: true}).Removed, 10)
	rig.Want(t, "the same bytes", bytes.Equal(rig.Encode(t, m), before), true)
}

func TestOthersGoOnWhileAModelForgets(t *testing.T) {
	spec := fast()
	spec.Time, spec.Sequence = "at", "shop"
	m, next := learn(t, spec, orders(1, 0, 1), badDay(1, 1)), orders(1, 5, 6).Slice(0, 5)
	var others sync.WaitGroup
	others.Go(func() {
		_, err := m.LearnFrom(t.Context(), accrete.LearnOptions{Accept: []string{"*"}}, rig.Cut(orders(1, 2, 4), 20))
		rig.Must(t, err)
	})
	for range 2 {
		others.Go(func() {
			for range 20 {
				modeltest.Predict(t, m, next)
				m.Summary()
			}
		})
	}
	rig.Want(t, "removed", forget(t, m, where("email", "bob@example.com")).Removed, rowsPerDay)
	others.Wait()
	rig.Want(t, "kept", forget(t, m, accrete.ForgetOptions{To: 1}).Kept, 3*rowsPerDay-1)
}

func TestForgettingEverythingLeavesANewModel(t *testing.T) {
	m := learn(t, fast(), badDay(1, 0))
	forget(t, m, accrete.ForgetOptions{From: 1})
	m = modeltest.Reload(t, m)
	rig.Must(t, m.Learn(orders(1, 0, 3)))
	next := orders(1, 3, 4)
	rig.Want(t, "error", meanError(t, m, next), meanError(t, learn(t, fast(), orders(1, 0, 3)), next))
}

func TestMergedModels(t *testing.T) {
	a, b := learn(t, fast(), orders(1, 0, 2), badDay(1, 2)), learn(t, fast(), orders(2, 0, 2))
	merge := func(models ...*accrete.Model) *accrete.Model {
		m, _, err := accrete.Merge(models, accrete.MergeOptions{})
		rig.Must(t, err)
		rig.Must(t, m.Learn(orders(3, 3, 4)))
		return m
	}
	m := merge(a, b)
	_, err := m.Forget(t.Context(), accrete.ForgetOptions{From: 500})
	rig.WantError(t, err, "first 500 rows", "merge")
	rig.Want(t, "by an id", forget(t, m, where("email", "bob@example.com")),
		accrete.Forgotten{Removed: 100, Rebuilt: true, Kept: 500})

	rowFree, err := a.WithoutRows()
	rig.Must(t, err)
	m = merge(rowFree, b)
	_, err = m.Forget(t.Context(), where("email", "bob@example.com"))
	rig.WantError(t, err, "stand-ins", "forget at the site")
	rig.Want(t, "its own rows", forget(t, m, accrete.ForgetOptions{}, orders(3, 3, 4)).Removed, 100)
	_, err = m.Forget(t.Context(), where("email", "bob@example.com"))
	rig.WantError(t, err, "stand-ins")

	// An earlier copy would bring the rows back.
	earlier := modeltest.Reload(t, a)
	forget(t, a, accrete.ForgetOptions{From: 201})
	_, _, err = accrete.Merge([]*accrete.Model{earlier, a}, accrete.MergeOptions{})
	rig.Want(t, "merging with an earlier copy is refused", errors.Is(err, accrete.ErrOverlap), true)
}

func TestEveryLearnerForgetsWhileItHasAllItsRows(t *testing.T) {
	for _, kind := range learners.All() {
		spec := accrete.Spec{Ignore: []string{"email", "at"}}
		if kind.HasTarget() {
			spec.Target = "price"
		}
		if kind.Forecasts {
			spec.Ignore, spec.Time, spec.Sequence, spec.Ahead = nil, "at", "email", 1
		}
		if kind.Text {
			spec.Text = []string{"shop"}
		}
		rows := accrete.SourceOf(orders(1, 0, 1).Slice(0, 60), badDay(1, 1).Slice(0, 20))
		m := modeltest.Learn(t, kind, spec)
		_, err := m.LearnFrom(t.Context(), accrete.LearnOptions{}, rows)
		rig.Must(t, err)
		rig.Want(t, kind.Name, forget(t, m, where("email", "bob@example.com")),
			accrete.Forgotten{Removed: 20, Rebuilt: true, Kept: 60})
		file := rig.Encode(t, modeltest.Reload(t, m))
		rig.Want(t, "a planted name in "+kind.Name, bytes.Contains(file, []byte("planted")), false)
	}
	_, err := rig.New(t, accrete.Spec{}, rig.Counting(0, 1001)).Forget(t.Context(), accrete.ForgetOptions{From: 1001})
	rig.WantError(t, err, "cannot take any back", "learn a new model")
}
