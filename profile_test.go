package accrete_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"example.com/accrete"
)

func TestColumnTypes(t *testing.T) {
	scattered := series(200, func(i int) string { return fmt.Sprint(i * 7919 % 10007) })
	for _, test := range []struct {
		name  string
		cells []string
		want  string
	}{
		{"x", repeat(50, "1", "2.5", "NA"), "number"},
		{"x", append(formatted("%d.5", 100, 100), repeat(30, "unknown")...), "number"},
		{"x", append(repeat(100, "0", "1"), "oops"), "number"},
		{"x", repeat(50, "1", "2", "3", "4+"), "category"},
		{"x", repeat(50, "Yes", "no", ""), "boolean"},
		{"x", repeat(50, "yes", "no", "maybe"), "category"},
		{"x", repeat(50, "New York", "San José"), "category"},
		{"x", formatted("2025-04-03 10:%02d", 100, 60), "time"},
		{"x", formatted("parcel %d came late", 100, 100), "text"},
		{"x", []string{"a single row with enough words to be prose"}, "text"},
		{"x", repeat(50, "", "?", "null"), "empty"},
		{"x", formatted("u%04d", 200, 200), "id"},
		{"x", formatted("u%04d", 200, 150), "category"},
		{"x", formatted("%d", 200, 200), "number"},
		{"index", formatted("%d", 200, 200), "id"},
		{"", formatted("%d", 200, 200), "id"},
		{"PASSENGERID", formatted("%d", 200, 200), "id"},
		{"index", scattered, "number"},
		{"order_id", scattered, "id"},
		{"orderId", scattered, "id"},
		{"AMOUNT_PAID", scattered, "number"},
		{"shop_id", formatted("%d", 200, 7), "number"},
	} {
		table := withX(test.cells...)
		table.Columns[0].Name = test.name
		want(t, fmt.Sprintf("%q like %q", test.name, test.cells[len(test.cells)-1]), newRig(t, accrete.Spec{}, table).typeOf(test.name), test.want)
	}
}

func TestTypedColumns(t *testing.T) {
	thursday := time.Date(2025, 4, 3, 14, 30, 59, 0, time.FixedZone("", -5*3600))
	r := newRig(t, accrete.Spec{}, &accrete.Table{Columns: []accrete.Column{
		{Name: "code", Numbers: []float64{7, 3, 7}, Categorical: true},
		{Name: "at", Times: []time.Time{thursday, {}, thursday}},
		{Name: "y", Numbers: []float64{0, 1, 0}},
	}})
	want(t, "rows", r.inputs(), [][]float64{{0, 14.5, 3, 4}, {1, nan, nan, nan}, {0, 14.5, 3, 4}})
	want(t, "inputs", r.got.schema.Inputs(), []accrete.Input{
		{Name: "code", Column: "code", Categorical: true},
		{Name: "at.hour", Column: "at"}, {Name: "at.weekday", Column: "at"}, {Name: "at.month", Column: "at"},
	})
	want(t, "the same as text", r.read(parse("at|code", "2025-04-03T14:30-05:00|3.0")), [][]float64{{1, 14.5, 3, 4}})
}

func TestSpecOverridesTypes(t *testing.T) {
	spec := accrete.Spec{Ignore: []string{"a"}, Categorical: []string{"B"}, Numeric: []string{"c"}, Text: []string{"d"}}
	r := newRig(t, spec, parse("a|b|c|d|y", "1|2|none|red|k", "1|3|5|red|k"))
	want(t, "types", each([]string{"a", "B", "c", "d"}, r.typeOf), []string{"ignored", "category", "number", "text"})
	want(t, "inputs", len(r.got.schema.Inputs()), 2+512)
}

func TestTypesAreKeptForALaterRow(t *testing.T) {
	lines := append([]string{"size|weight|member|y"}, repeat(30, "S|1|yes|a", "40|2|no|a", "M|3|no|a")...)
	r := newRig(t, accrete.Spec{}, parse(lines...)).reloaded()
	row := parse("size|weight|member|y", "40|heavy|1|a")
	want(t, "predicted", r.read(row), [][]float64{{1, nan, 1}})
	r.learn(row)
	want(t, "learned", r.inputs()[90], []float64{1, nan, 1})
}

func TestColumnThatStartsToVary(t *testing.T) {
	for _, test := range []struct {
		start string
		later []string
		want  string
	}{
		{"", formatted("%d.5", 200, 200), "number"},
		{"", repeat(100, "red", "blue"), "category"},
		{"0.003", formatted("%d.5", 200, 200), "number"},
		{"-", formatted("%d.5", 200, 200), "number"},
		{"0", repeat(100, "red", "blue"), "category"},
		{"no", repeat(100, "red", "blue"), "category"},
		{"-", formatted("2025-04-03 %02d:00", 200, 24), "time"},
		{"none", formatted("parcel %d came late", 200, 200), "text"},
	} {
		r := newRig(t, accrete.Spec{}, withX(repeat(3000, test.start)...)).reloaded()
		r.learn(withX(test.later...))
		want(t, fmt.Sprintf("%q then %q", test.start, test.later[0]), r.typeOf("x"), test.want)
		if rows := r.read(withX(test.later[:2]...)); fmt.Sprint(rows[0]) == fmt.Sprint(rows[1]) {
			t.Errorf("after %q, the learner cannot tell %q from %q", test.start, test.later[0], test.later[1])
		}
	}
}

func TestTextIsABagOfWords(t *testing.T) {
	r := newRig(t, accrete.Spec{}, parse(append([]string{"review|y"}, formatted("parcel %d came late|bad", 30, 30)...)...))
	rows := r.read(parse("review|y", "Late, LATE parcel!|", "parcel late|", "NA|"))
	want(t, "the same words", rows[0], rows[1])
	want(t, "buckets marked", slices.DeleteFunc(rows[1], func(v float64) bool { return v == 0 }), []float64{1, 1})
	want(t, "no words", rows[2], make([]float64, 512))
}

func TestOnlyColumnIsNeverAnID(t *testing.T) {
	r := newRig(t, accrete.Spec{}, parse(append([]string{"url|y"}, formatted("example.com/%d|bad", 30, 30)...)...))
	want(t, "type", r.typeOf("url"), "text")
}
