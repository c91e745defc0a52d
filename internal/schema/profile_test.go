package schema_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/rig"
)

func TestColumnTypes(t *testing.T) {
	scattered := rig.Series(200, func(i int) string { return fmt.Sprint(i * 7919 % 10007) })
	for _, test := range []struct {
		name  string
		cells []string
		want  string
	}{
		{"x", rig.Repeat(50, "1", "2.5", "NA"), "number"},
		{"x", append(rig.Formatted("%d.5", 100, 100), rig.Repeat(30, "unknown")...), "number"},
		{"x", append(rig.Repeat(100, "0", "1"), "oops"), "number"},
		{"x", rig.Repeat(50, "1", "2", "3", "4+"), "category"},
		{"x", rig.Repeat(50, "Yes", "no", ""), "boolean"},
		{"x", rig.Repeat(50, "yes", "no", "maybe"), "category"},
		{"x", rig.Repeat(50, "New York", "San José"), "category"},
		{"x", rig.Formatted("2025-04-03 10:%02d", 100, 60), "time"},
		{"x", rig.Formatted("parcel %d came late", 100, 100), "text"},
		{"x", []string{"a single row with enough words to be prose"}, "text"},
		{"x", rig.Repeat(50, "", "?", "null"), "empty"},
		{"x", rig.Formatted("u%04d", 200, 200), "id"},
		{"x", rig.Formatted("u%04d", 200, 150), "category"},
		{"x", rig.Formatted("%d", 200, 200), "number"},
		{"index", rig.Formatted("%d", 200, 200), "id"},
		{"", rig.Formatted("%d", 200, 200), "id"},
		{"PASSENGERID", rig.Formatted("%d", 200, 200), "id"},
		{"index", scattered, "number"},
		{"order_id", scattered, "id"},
		{"orderId", scattered, "id"},
		{"AMOUNT_PAID", scattered, "number"},
		{"shop_id", rig.Formatted("%d", 200, 7), "number"},
	} {
		table := rig.WithX(test.cells...)
		table.Columns[0].Name = test.name
		rig.Want(t, fmt.Sprintf("%q like %q", test.name, test.cells[len(test.cells)-1]),
			rig.New(t, accrete.Spec{}, table).TypeOf(test.name), test.want)
	}
}

func TestTypedColumns(t *testing.T) {
	thursday := time.Date(2025, 4, 3, 14, 30, 59, 0, time.FixedZone("", -5*3600))
	r := rig.New(t, accrete.Spec{}, &accrete.Table{Columns: []accrete.Column{
		{Name: "code", Numbers: []float64{7, 3, 7}, Categorical: true},
		{Name: "at", Times: []time.Time{thursday, {}, thursday}},
		{Name: "y", Numbers: []float64{0, 1, 0}},
	}})
	dated, blank := []float64{0, 14.5, 3, 4, 1919.8125, 93}, []float64{1, rig.NaN, rig.NaN, rig.NaN, rig.NaN, rig.NaN}
	rig.Want(t, "rows", r.Inputs(), [][]float64{dated, blank, dated})
	rig.Want(t, "inputs", r.Got.Schema.Inputs(), []accrete.Input{
		{Name: "code", Column: "code", Categorical: true},
		{Name: "at.hour", Column: "at", Cyclic: true}, {Name: "at.weekday", Column: "at", Cyclic: true},
		{Name: "at.month", Column: "at", Cyclic: true},
		{Name: "at.days_since_2020", Column: "at", Calendar: true}, {Name: "at.day_of_year", Column: "at", Calendar: true},
	})
	rig.Want(t, "the same as text", r.Read(rig.Parse("at|code", "2025-04-03T14:30-05:00|3.0")),
		[][]float64{{1, 14.5, 3, 4, 1919.8125, 93}})
}

func TestSpecOverridesTypes(t *testing.T) {
	spec := accrete.Spec{Ignore: []string{"a"}, Categorical: []string{"B"}, Numeric: []string{"c"}, Text: []string{"d"}}
	r := rig.New(t, spec, rig.Parse("a|b|c|d|y", "1|2|none|red|k", "1|3|5|red|k"))
	rig.Want(t, "types", rig.Each([]string{"a", "B", "c", "d"}, r.TypeOf),
		[]string{"ignored", "category", "number", "text"})
	rig.Want(t, "inputs", len(r.Got.Schema.Inputs()), 2+512)
}

func TestTypesAreKeptForALaterRow(t *testing.T) {
	lines := append([]string{"size|weight|member|y"}, rig.Repeat(30, "S|1|yes|a", "40|2|no|a", "M|3|no|a")...)
	r := rig.New(t, accrete.Spec{}, rig.Parse(lines...)).Reloaded()
	row := rig.Parse("size|weight|member|y", "40|heavy|1|a")
	rig.Want(t, "predicted", r.Read(row), [][]float64{{1, rig.NaN, 1}})
	r.MustLearn(row)
	rig.Want(t, "learned", r.Inputs()[90], []float64{1, rig.NaN, 1})
}

func TestColumnThatStartsToVary(t *testing.T) {
	for _, test := range []struct {
		start string
		later []string
		want  string
	}{
		{"", rig.Formatted("%d.5", 200, 200), "number"},
		{"", rig.Repeat(100, "red", "blue"), "category"},
		{"0.003", rig.Formatted("%d.5", 200, 200), "number"},
		{"-", rig.Formatted("%d.5", 200, 200), "number"},
		{"0", rig.Repeat(100, "red", "blue"), "category"},
		{"no", rig.Repeat(100, "red", "blue"), "category"},
		{"-", rig.Formatted("2025-04-03 %02d:00", 200, 24), "time"},
		{"none", rig.Formatted("parcel %d came late", 200, 200), "text"},
	} {
		r := rig.New(t, accrete.Spec{}, rig.WithX(rig.Repeat(3000, test.start)...)).Reloaded()
		r.MustLearn(rig.WithX(test.later...))
		rig.Want(t, fmt.Sprintf("%q then %q", test.start, test.later[0]), r.TypeOf("x"), test.want)
		if rows := r.Read(rig.WithX(test.later[:2]...)); fmt.Sprint(rows[0]) == fmt.Sprint(rows[1]) {
			t.Errorf("after %q, the learner cannot tell %q from %q", test.start, test.later[0], test.later[1])
		}
	}
}

func TestTextIsABagOfWords(t *testing.T) {
	r := rig.New(t, accrete.Spec{},
		rig.Parse(append([]string{"review|y"}, rig.Formatted("parcel %d came late|bad", 30, 30)...)...))
	rows := r.Read(rig.Parse("review|y", "Late, LATE parcel!|", "parcel late|", "NA|"))
	rig.Want(t, "the same words", rows[0], rows[1])
	rig.Want(t, "buckets marked", slices.DeleteFunc(rows[1], func(v float64) bool { return v == 0 }), []float64{1, 1})
	rig.Want(t, "no words", rows[2], make([]float64, 512))
}

func TestOnlyColumnIsNeverAnID(t *testing.T) {
	r := rig.New(t, accrete.Spec{},
		rig.Parse(append([]string{"url|y"}, rig.Formatted("example.com/%d|bad", 30, 30)...)...))
	rig.Want(t, "type", r.TypeOf("url"), "text")
}
