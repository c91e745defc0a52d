package forest_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/accrete"
)

func TestOnlyAColumnThatWasAbsentIsNew(t *testing.T) {
	rows := generate("sea", 400, 1)
	coupon := accrete.Column{Name: "coupon", Numbers: slices.Repeat([]float64{math.NaN()}, rows.Len())}
	for i := 300; i < rows.Len(); i++ {
		coupon.Numbers[i] = float64(i%7) + 0.5
	}
	wider := &accrete.Table{Columns: append([]accrete.Column{coupon}, rows.Columns...)}
	for name, c := range map[string]struct {
		tables []*accrete.Table
		want   []float64
	}{
		"blank in one table":       {[]*accrete.Table{wider}, nil},
		"blank in the first table": {[]*accrete.Table{wider.Slice(0, 200), wider.Slice(200, 400)}, nil},
		"absent from the first":    {[]*accrete.Table{rows.Slice(0, 200), wider.Slice(200, 400)}, []float64{301}},
	} {
		if at := events(learn(with(0, "preset", "fast"), c.tables...), "new column"); !slices.Equal(at, c.want) {
			t.Errorf("%s: the column is new at %v, want %v", name, at, c.want)
		}
	}
}

func TestALargeChangeAmongSmallOnesHasItsOwnEvent(t *testing.T) {
	const rows, flipAt = 4000, 3100
	table, r := accrete.NewTable("a", "b", "label"), rand.New(rand.NewPCG(1, 1))
	for i := range rows {
		a, b := r.Float64(), r.Float64()
		above := a > 0.4+0.2*float64(i/250%2) // so a fifth of the labels change, often
		table.AddRow(a, b, map[bool]string{true: "yes", false: "no"}[above != (i >= flipAt)])
	}
	m := learn(accrete.Spec{}, table)
	at := slices.Concat(events(m, "new concept"), events(m, "concept returned"))
	if len(at) > 4 || !slices.ContainsFunc(at, func(row float64) bool { return math.Abs(row-flipAt) < 30 }) {
		t.Errorf("the concept changed at %v; want few events, and one near %d", at, flipAt)
	}
}
