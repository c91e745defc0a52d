package waiting

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/schema"
	"example.com/accrete/learner"
)

func smallQueue() *Queue {
	return &Queue{Budget: 1 << 16, Schema: schema.New(schema.Declared{Goal: learner.Regress})}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAgreesWithASortedListWithinItsBudget(t *testing.T) {
	random, q, want := rand.New(rand.NewPCG(1, 1)), smallQueue(), []Key{}
	for n := int64(1); n <= 4000; n++ {
		row := &Row{Key: Key{float64(n/10 + random.Int64N(200)), n}}
		row.Label = float64(n)
		at, _ := slices.BinarySearchFunc(want, row.Key, Key.Compare)
		want = slices.Insert(want, at, row.Key)
		if must(t, q.Push(row, nil)); q.Size() > q.Budget {
			t.Fatalf("%d rows take %d bytes", q.Len(), q.Size())
		}
		if random.IntN(2) == 0 {
			first, _ := q.First()
			got, err := q.Pop()
			if must(t, err); got.Key != want[0] || first != want[0] || got.Label != float64(got.Number) {
				t.Fatalf("got %v and %v; want %v", first, got, want[0])
			}
			want = want[1:]
		}
		if n%1000 == 0 {
			var rest []Key
			must(t, q.Each(want[len(want)/2], func(r *Row) bool { rest = append(rest, r.Key); return true }))
			if !slices.Equal(rest, want[len(want)/2+1:]) || len(q.blocks) == 0 {
				t.Fatalf("after %d rows, in %d blocks, the later half differs", n, len(q.blocks))
			}
			old := q
			q = smallQueue()
			must(t, codec.Copy(func(c *codec.Coder) { old.Code(c, n) }, func(c *codec.Coder) { q.Code(c, n) }))
		}
	}
}

func TestLosesNoRowIfTheDiskFails(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	t.Setenv("TMPDIR", absent)
	t.Setenv("TMP", absent)
	q, failed, rows := smallQueue(), false, 0
	for n := range int64(1000) {
		failed = q.Push(&Row{Key: Key{math.Pi, n + 1}}, nil) != nil || failed
	}
	if must(t, q.Each(Start, func(*Row) bool { rows++; return true })); !failed || rows != 1000 {
		t.Errorf("%d rows are left, and the fault was reported: %v", rows, failed)
	}
}
