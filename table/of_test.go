package table_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"testing"
	"time"

	"example.com/accrete/internal/rig"
	"example.com/accrete/table"
	"example.com/accrete/tableio"
)

func ExampleOf() {
	type customer struct {
		Plan    string
		Zip     int     `accrete:"zip,categorical"`
		Monthly float64 `json:"monthly_spend"`
		Churned *bool   // nil until it is known
		Notes   string  `accrete:"-"`
	}
	t, err := table.Of(customer{Plan: "free", Zip: 10115, Churned: new(true)}, customer{Plan: "pro", Monthly: 29.5})
	for _, c := range t.Columns {
		fmt.Printf("%s: %q %q\n", c.Name, c.Cell(0), c.Cell(1))
	}
	fmt.Println(err)
	// Output:
	// Plan: "free" "pro"
	// zip: "10115" "0"
	// monthly_spend: "0" "29.5"
	// Churned: "true" ""
	// <nil>
}

func lines(t *testing.T, rows ...any) []string {
	t.Helper()
	got, err := table.Of(rows...)
	rig.Must(t, errors.Join(err, got.Check()))
	return rig.Lines(got)
}

func TestCellsOfEveryType(t *testing.T) {
	type (
		celsius float32
		plan    string
		flag    bool
		day     time.Time
	)
	noon := time.Date(2025, 4, 3, 12, 0, 0, 0, time.FixedZone("", 7200))
	for _, test := range []struct {
		value any
		want  string
	}{
		{celsius(0.1), "0.1"}, {plan("pro"), "pro"}, {flag(false), "false"}, {uint8(7), "7"}, {new(new(-3)), "-3"},
		{int64(1<<53 + 1), "9007199254740993"}, {uint64(math.MaxUint64), "18446744073709551615"},
		{noon, "2025-04-03T12:00:00+02:00"}, {day(noon), "2025-04-03T12:00:00+02:00"}, {90 * time.Second, "90"},
		{[]byte("ab"), "ab"}, {[]byte{255}, "ff"}, {netip.MustParseAddr("192.0.2.1"), "192.0.2.1"}, {*big.NewInt(5), "5"},
		{sql.NullInt64{Int64: 4, Valid: true}, "4"}, {sql.NullString{String: "stale"}, ""}, {(*sql.NullInt64)(nil), ""},
		{nil, ""}, {(*int)(nil), ""}, {(*time.Time)(nil), ""}, {time.Time{}, ""}, {math.NaN(), ""},
	} {
		rig.Want(t, fmt.Sprintf("%T", test.value), lines(t, map[string]any{"x": test.value}), []string{"x", test.want})
	}
}

func TestColumnsKeepTheirTypesUnlessMixed(t *testing.T) {
	type row = map[string]any
	got, err := table.Of(row{"b": 1, "mixed": 2.5}, row{"a": time.Unix(0, 0), "mixed": "x"}, row{}, row{"b": 3})
	rig.Must(t, errors.Join(err, got.Check()))
	rig.Want(t, "numbers", got.Column("b").Numbers, []float64{1, math.NaN(), math.NaN(), 3})
	rig.Want(t, "text", got.Column("mixed").Text, []string{"2.5", "x", "", ""})
	rig.Want(t, "times", len(got.Column("a").Times), 4)
	rig.Want(t, "rows of nothing", lines(t, row{}, row{}), []string{"", "", ""})
}

type (
	audit struct{ By, Plan string }
	Home  struct{ City string }
	order struct {
		audit
		*Home
		Plan   string  `json:"plan,omitempty"`
		Billed *Home   `json:"billed,omitempty"`
		Vector []int   `json:"v"`
		Token  func()  `json:"-"`
		Counts counts  `json:"counts"`
		Price  float32 `json:",omitempty"`
		hidden int
	}
	counts map[string]int
)

func TestStructsAreFlattenedAsJSONIs(t *testing.T) {
	type shadowed struct {
		order
		Plan string
	}
	rows := []any{
		shadowed{order{
			audit{"ann", ""}, &Home{"Oslo"}, "", &Home{"Rome"}, []int{1, 2}, nil, counts{"b": 1, "a": 2}, 0.1, 1,
		}, "x"},
		&shadowed{order{Vector: []int{3}, Counts: counts{"c": 4}, Price: 2}, "y"},
	}
	text, err := json.Marshal(rows)
	rig.Must(t, err)
	want, _, err := tableio.Parse(text, "", tableio.Options{})
	rig.Must(t, err)
	rig.Want(t, "rows", lines(t, rows...), rig.Lines(want))
}

func TestTagsOverruleThoseOfJSON(t *testing.T) {
	got, err := table.Of(struct {
		A    int `accrete:"a" json:"other"`
		B    int `accrete:",categorical" json:"b"`
		C    int `accrete:",categorical" json:"-"`
		D    int `accrete:"-" json:"d"`
		Home `accrete:"home"`
	}{})
	rig.Must(t, err)
	rig.Want(t, "rows", rig.Lines(got), []string{"a|b|C|home.City", "0|0|0|"})
	rig.Want(t, "categorical", []bool{got.Columns[0].Categorical, got.Columns[1].Categorical}, []bool{false, true})
}

func TestWhatIsNoRowIsRefused(t *testing.T) {
	type chain struct{ Next *chain }
	loop := new(chain)
	loop.Next = loop
	for phrase, row := range map[string]any{
		`column "Done": a chan int cannot be a cell`:   struct{ Done chan int }{},
		`column "a.0": a complex128 cannot be a cell`:  map[string]any{"a": []complex128{1}},
		`column "a": a map[int]int cannot be a cell`:   map[string]any{"a": map[int]int{}},
		`column "a.b": the row has two of this name`:   map[string]any{"a": map[string]int{"b": 1}, "a.b": 2},
		`column "a": a struct { x int } cannot be a c`: map[string]any{"a": struct{ x int }{}},
		"holds itself":           loop,
		"it is nil":              (*Home)(nil),
		"is a []table_test.Home": []Home{},
		"is a table already":     table.New("a"),
		"no exported fields":     struct{ x int }{},
	} {
		_, err := table.Of[any](Home{}, row)
		rig.WantError(t, err, "row 2: ", phrase)
	}
}

func BenchmarkOneRow(b *testing.B) {
	row := struct {
		Plan, Region    string
		Age, Calls      int
		Monthly, Tenure float64
		Joined          time.Time
		Churned         *bool
	}{"pro", "north", 41, 3, 29.5, 1.5, time.Unix(1e9, 0), new(true)}
	b.Run("Of", func(b *testing.B) {
		for b.Loop() {
			_, err := table.Of(&row)
			rig.Must(b, err)
		}
	})
	b.Run("JSON", func(b *testing.B) {
		for b.Loop() {
			text, _ := json.Marshal(&row)
			_, _, err := tableio.Parse(text, "", tableio.Options{})
			rig.Must(b, err)
		}
	})
}
