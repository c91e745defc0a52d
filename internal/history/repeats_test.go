package history_test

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
	"example.com/accrete/internal/history"
	"example.com/accrete/internal/rig"
)

// A stream makes each row from its number.
type stream func(i int) string

func chance(i int) *rand.Rand { return rand.New(rand.NewPCG(uint64(i), 7)) }

func measured(i int) string { r := chance(i); return fmt.Sprintf("%.6f|%d", r.Float64(), r.IntN(2)) }
func fewKinds(i int) string { r := chance(i); return fmt.Sprintf("k%d|%d", r.IntN(20), r.IntN(2)) }

func dated(i int) string {
	return fmt.Sprintf("%s|%d", time.Date(2000, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), chance(i).IntN(2))
}

// rows returns the rows between each pair of bounds.
func (s stream) rows(bounds ...int) *accrete.Table {
	lines := []string{"x|y"}
	for pair := range slices.Chunk(bounds, 2) {
		lines = append(lines, rig.Series(pair[1]-pair[0], func(i int) string { return s(pair[0] + i) })...)
	}
	return rig.Parse(lines...)
}

func shuffled(t *accrete.Table) *accrete.Table { return t.Pick(chance(0).Perm(t.Len())) }

func TestWhatIsSkipped(t *testing.T) {
	m, d, few := stream(measured), stream(dated), stream(fewKinds)
	alike, cycle := stream(func(int) string { return "1.5|a" }), stream(func(i int) string { return measured(i % 24) })
	grid := func(day int) stream { // the same shops each day, of which a few change their label
		return func(i int) string { return fmt.Sprintf("shop %d|%v", i, i%200 == 7+day) }
	}
	for _, c := range []struct {
		name         string
		first, later *accrete.Table
		skipped      int64
	}{
		{"the same", m.rows(0, 300), m.rows(0, 300), 300},
		{"the same few", m.rows(0, 8), m.rows(0, 8), 8},
		{"grown", m.rows(0, 1000), m.rows(0, 1100), 1000},
		{"grown from a cut line", m.rows(0, 50, 9000, 9001), m.rows(0, 100), 50},
		{"grown at the top", m.rows(0, 1000), m.rows(1000, 1700, 0, 1000), 1000},
		{"rolling", m.rows(0, 700), m.rows(100, 800), 600},
		{"a stretch", m.rows(0, 700), m.rows(100, 200), 100},
		{"in another order", m.rows(0, 700), shuffled(m.rows(0, 700)), 700},
		{"grown, in another order", m.rows(0, 300), shuffled(m.rows(0, 900)), 300},
		{"rolling, in another order", d.rows(0, 700), shuffled(d.rows(400, 1100)), 300},
		{"one row edited", m.rows(0, 700), m.rows(0, 350, 9000, 9001, 351, 700), 699},
		{"few kinds", few.rows(0, 1000), few.rows(0, 1200), 1000},
		{"few kinds, rolling", few.rows(0, 1000), few.rows(500, 1200), 500},
		{"few kinds, in another order", few.rows(0, 1000), shuffled(few.rows(0, 1000)), 1000},

		{"the next rows", m.rows(0, 700), m.rows(700, 1400), 0},
		{"the same start", m.rows(0, 700), m.rows(0, 400, 1000, 1300), 0},
		{"the same start, dated", d.rows(0, 700), d.rows(0, 400, 1000, 1300), 0},
		{"some equal rows", m.rows(0, 700), shuffled(m.rows(600, 1400)), 0},
		{"too few", m.rows(0, 7), m.rows(0, 7), 0},
		{"twice within itself", m.rows(0, 10), m.rows(100, 600, 100, 600), 0},
		{"more of few kinds", few.rows(0, 1000), few.rows(1000, 1500), 0},
		{"all alike", alike.rows(0, 500), alike.rows(0, 500), 0},
		{"a cycle", cycle.rows(0, 480), cycle.rows(480, 960), 0},
		{"the same shops", grid(0).rows(0, 600), grid(1).rows(0, 600), 0},
	} {
		for _, cut := range []int{250, 10_000} {
			r := rig.New(t, accrete.Spec{})
			r.MustLearnFrom(accrete.LearnOptions{}, rig.Cut(c.first, cut))
			done := r.Reloaded().MustLearnFrom(accrete.LearnOptions{}, rig.Cut(c.later, cut))
			rig.Want(t, fmt.Sprint(c.name, ", in tables of ", cut),
				[]int64{done.Skipped, done.Rows}, []int64{c.skipped, int64(c.later.Len()) - c.skipped})
		}
		r := rig.New(t, accrete.Spec{}, c.first, c.later)
		rig.Want(t, c.name+", whole", len(r.Got.Learned), c.first.Len()+c.later.Len()-int(c.skipped))
	}
}

func TestBatchesOfFewKindsOfRowAreNeverSkipped(t *testing.T) {
	for _, kinds := range []int{2, 8, 100, 3000} {
		s := stream(func(i int) string { return fmt.Sprintf("%d.5|a", int(chance(i).ExpFloat64()*float64(kinds)/4)) })
		m, rows := rig.NewModel(t, rig.ForgetterKind(), accrete.Spec{}), 0
		for batch := range 1000 {
			size := []int{1, 8, 12, 30}[batch%4]
			rig.Must(t, m.Learn(s.rows(rows, rows+size)))
			rows += size
		}
		rig.Want(t, fmt.Sprint("rows of ", kinds, " kinds"), m.Rows(), int64(rows))
	}
}

func TestRepeatsAreKnownInAnotherSpelling(t *testing.T) {
	plain := accrete.NewTable("monthly_spend", "plan", "since", "y")
	respelled := []string{"Y|Since|Monthly Spend|note|PLAN"}
	for i := range 20 {
		since := time.Date(2024, 3, 1+i, 0, 0, 0, 0, time.UTC)
		plain.AddRow(1000.25+float64(i), "basic", since.Format(time.DateOnly), i%2)
		respelled = append(respelled,
			fmt.Sprintf("%s|%s|$1,%03d.250|NA| Basic", []string{"No", "Yes"}[i%2], since.Format("2 Jan 2006"), i))
	}
	rig.Want(t, "rows", rig.New(t, accrete.Spec{}, plain, rig.Parse(respelled...)).Rows(), 20)
}

func TestRepeatsAreKnownFromAnotherCountry(t *testing.T) {
	written := func(from, to int, layout, mark string) *accrete.Table {
		return rig.Parse(append([]string{"at|x|plan|y"}, rig.Series(to-from, func(i int) string {
			i += from
			at, plan := time.Date(2025, 3, 1, 3*i, 0, 0, 0, time.UTC), map[string]string{".": "Pro Plus", ",": "pro_plus"}
			x := strings.Replace(fmt.Sprintf("%.3f", 3*chance(i).Float64()), ".", mark, 1)
			return fmt.Sprintf("%s|%s|%s|%d", at.Format(layout), x, plan[mark], i%2)
		})...)...)
	}
	for _, layout := range []string{"02.01.2006 15:04", "02/01/2006 15:04", "01/02/2006 15:04"} {
		for name, tables := range map[string][2]*accrete.Table{
			"second": {written(0, 60, time.DateTime, "."), written(30, 150, layout, ",")},
			"first":  {written(0, 60, layout, ","), written(30, 150, time.DateTime, ".")},
		} {
			rig.Want(t, layout+", "+name, rig.New(t, accrete.Spec{}, tables[:]...).Rows(), 150)
			r := rig.New(t, accrete.Spec{})
			r.MustLearnFrom(accrete.LearnOptions{}, rig.Cut(tables[0], 50), rig.Cut(tables[1], 50))
			rig.Want(t, layout+", "+name+", in tables", r.Rows(), 150)
		}
	}
}

func TestARepeatChangesNothingAndHasNoAnswer(t *testing.T) {
	r := rig.New(t, accrete.Spec{Goal: accrete.Regress}, stream(measured).rows(0, 100))
	before := r.Bytes()
	r.MustLearn(stream(measured).rows(0, 100))
	r.MustLearnFrom(accrete.LearnOptions{}, rig.Cut(stream(measured).rows(0, 100), 30))
	rig.Want(t, "the same bytes", bytes.Equal(r.Bytes(), before), true)
	p, err := r.PredictThenLearn(stream(measured).rows(80, 103))
	rig.Must(t, err)
	rig.Want(t, "unanswered", rig.Each(p.Mean, math.IsNaN), rig.Series(23, func(i int) bool { return i < 20 }))
}

func TestAgainLearnsRepeatsWithoutScoringThem(t *testing.T) {
	for _, spec := range []accrete.Spec{{}, {Delay: 3}} {
		r := rig.New(t, spec, stream(measured).rows(0, 100))
		done := r.MustLearnFrom(accrete.LearnOptions{Again: true}, rig.Cut(stream(measured).rows(0, 130), 40))
		rig.Want(t, "taken in, relearned, learned and scored",
			[]any{done.Rows, done.Relearned, len(r.Got.Learned), r.Summary().Scored},
			[]any{130, 100, 230 - spec.Delay, 130})
		rig.Want(t, "skipped later", r.MustLearnFrom(resume, rig.Cut(shuffled(stream(measured).rows(0, 130)), 40)).Rows, 0)
	}
}

func TestTheLogIsBounded(t *testing.T) {
	const budget = 1 << 20
	s, m := stream(measured), rig.NewModel(t, rig.ForgetterKind(), accrete.Spec{MaxMemory: budget})
	rig.Must(t, m.Learn(s.rows(0, 2000)))
	early := m.Summary().Bytes
	rig.Must(t, m.Learn(s.rows(2000, 20_000)))
	if grown := m.Summary().Bytes - early; grown > budget/32 {
		t.Errorf("the model has grown by %d bytes", grown)
	}
	rig.Must(t, m.Learn(shuffled(s.rows(19_000, 20_000)))) // known by the log
	rig.Must(t, m.Learn(s.rows(0, 2010)))                  // and by a bookmark
	rig.Want(t, "rows", m.Rows(), 20_010)
}

func TestFingerprintsNeverChange(t *testing.T) {
	var prints history.Prints
	prints.Read(rig.Parse("A b|c", "Word|1.25", "yes|2024-03-01 10:00", "|-7"), nil)
	rig.Want(t, "prints", strings.Trim(fmt.Sprintf("%x", prints.Rows), "[]"),
		"3568c8400eaa96f8 69345d2fb6ea1de 605ff6971f5be756")
}
