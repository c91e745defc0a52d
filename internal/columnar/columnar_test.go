package columnar_test

import (
	"math"
	"testing"
	"time"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/columnar"
	"example.com/accrete/internal/rig"
	"example.com/accrete/table"
)

func specimen() *table.Table {
	return &table.Table{
		Columns: []table.Column{
			{Name: "n", Numbers: []float64{math.NaN(), math.Inf(1)}},
			{Name: "code", Numbers: []float64{1, 2}, Categorical: true},
			{Name: "t", Text: []string{"", "a\n"}},
			{Name: "c", Text: []string{"1", "2"}, Categorical: true},
			{Name: "l", Text: []string{"a", "A"}, Verbatim: true},
			{Name: "k", Text: []string{"1", "1.0"}, Categorical: true, Verbatim: true},
		},
		Weights: []float64{0, 2}, Sparse: true, Entries: [][]table.Entry{nil, {{Name: "7", Value: 0.5}}},
		Decimal: "comma", DateOrder: "dmy", Delimiter: ';', Source: "a.csv", Lines: []int{2, 5},
	}
}

func sent(t *testing.T, rows *table.Table) *table.Table {
	t.Helper()
	data, err := columnar.Append(nil, rows)
	rig.Must(t, err)
	got, _, err := columnar.Decode(data, 100)
	rig.Must(t, err)
	return got
}

func TestNothingIsLost(t *testing.T) {
	rig.Want(t, "table", sent(t, specimen()), specimen())
	rig.Want(t, "no rows", rig.Lines(sent(t, specimen().Slice(0, 0))), []string{"n|code|t|c|l|k"})
	noon := func(zone *time.Location) time.Time { return time.Date(2025, 4, 3, 12, 0, 0, 0, zone) }
	times := &table.Table{Columns: []table.Column{{Times: []time.Time{{}, noon(cell.NoZone), noon(time.UTC)}}}}
	rig.Want(t, "times", sent(t, times).Columns[0].Text, []string{"", "2025-04-03T12:00:00", "2025-04-03T12:00:00Z"})
}

var refusals = map[string]string{
	`[]`:             "cannot be read",
	`{"count": 101}`: "more than 100 cells",
	`{"count": -1}`:  "more than 100 cells",
	`{"count": 1}`:   "do not agree",
	`{"count": 1, "names": ["a"], "types": "n"}`:                                 "do not agree",
	`{"count": 1, "names": ["a"], "types": "?", "text": ["x"]}`:                  "do not agree",
	`{"count": 1, "names": ["a"], "types": "", "text": ["x"]}`:                   "do not agree",
	`{"count": 1, "names": ["a"], "types": "t", "text": ["x", "y"]}`:             "do not agree",
	`{"count": 1, "names": ["a"], "types": "t", "text": ["x"], "lines": [1, 2]}`: "line numbers",
}

func TestRefusals(t *testing.T) {
	for data, phrase := range refusals {
		_, _, err := columnar.Decode([]byte(data), 100)
		rig.WantError(t, err, phrase)
	}
}

func FuzzDecode(f *testing.F) {
	data, err := columnar.Append(nil, specimen())
	rig.Must(f, err)
	f.Add(data)
	f.Add([]byte(`{"count": 2, "names": ["a"], "types": "t", "text": ["1", "Total"], "totals": true}`))
	for data := range refusals {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, _, err := columnar.Decode(data, 100); err == nil {
			rig.Must(t, got.Check())
		}
	})
}
