package inherit

import (
	"testing"

	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/tree"
)

// Rows of a past concept must not take the classes of the present one.
func TestStandInsKeepClassesThatRefuteTheTeacher(t *testing.T) {
	const n = 200
	budget, random := rows.Full, num.Random(1)
	m := &rows.Memory{
		Store:  &rows.Store{Features: &feature.Set{List: []feature.Feature{{}}}},
		Budget: &budget, Random: &random, Plan: rows.Counts{Recent: n, Sample: n},
	}
	for i := range n {
		class := float64(i % 2)
		m.Add([]float32{float32(2*class + random.Float64())}, nil, class, 1, m.Admit(class, 1).Output)
	}
	classOf := func(x []float32) int32 { return num.Bit(x[0] > 1.5) }
	contrary := func(e *rows.Example) []float64 { return [][]float64{{0.1, 0.9}, {0.9, 0.1}}[classOf(e.X)] }
	ReplaceRows(Source{Rows: m, Record: &tree.Record{}, Teacher: contrary}, 1)
	if len(m.Sample.Slots) != n {
		t.Fatalf("%d stand-ins, want %d", len(m.Sample.Slots), n)
	}
	for _, at := range m.Sample.Slots {
		if e := m.Example(at); e.Output != classOf(e.X) {
			t.Fatalf("the stand-in at %v has class %d", e.X, e.Output)
		}
	}
}
