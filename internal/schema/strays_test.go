package schema_test

import (
	"bytes"
	"fmt"
	"maps"
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/rig"
	"example.com/accrete/table"
	"example.com/accrete/tableio"
)

type record = map[string]any

// records returns rows [from, to) with the columns x and y, and whatever more gives them.
func records(t *testing.T, from, to int, more func(row int) record) *accrete.Table {
	t.Helper()
	rows, err := table.Of(rig.Series(to-from, func(i int) record {
		row := record{"x": float64(from+i) / 7, "y": fmt.Sprint("class ", (from+i)%2)}
		maps.Copy(row, more(from+i))
		return row
	})...)
	rig.Must(t, err)
	return rows
}

func vector(n int) []float64 { return rig.Series(n, func(i int) float64 { return float64(i) + 0.5 }) }

func keys(prefix string, n int) record {
	object := record{}
	for i := range n {
		object[fmt.Sprint(prefix, i)] = 1.5
	}
	return object
}

// learnCut teaches a model 60 rows in tables of a size, and reloads it on the way.
func learnCut(t *testing.T, size int, more func(row int) record) (*rig.Rig, accrete.Findings) {
	t.Helper()
	r := rig.New(t, accrete.Spec{})
	var progress accrete.Progress
	for from := 0; from < 60; from += size {
		rig.Must(t, r.LearnWith(records(t, from, from+size, more), accrete.TableOptions{Progress: &progress}))
		if from == 32 {
			r = r.Reloaded()
		}
	}
	return r, progress.Findings
}

func TestStrayValuesAddNoColumns(t *testing.T) {
	for name, test := range map[string]struct {
		usual, stray   record
		columns, dirty int
	}{
		"an array for a number": {nil, record{"x": vector(600)}, 2, 1},
		"a new array":           {nil, record{"debug": vector(11)}, 2, 1},
		"an array of nulls":     {nil, record{"x": make([]any, 600)}, 2, 0},
		"an object":             {nil, record{"meta": keys("k", 600)}, 2, 1},
		"keys of the row":       {nil, keys("k", 600), 2, 1},
		"a longer vector":       {record{"v": vector(40)}, record{"v": vector(60)}, 42, 1},
		"beside a new column":   {nil, record{"x": vector(600), "fresh": 1}, 3, 1},
	} {
		for _, size := range []int{1, 20, 60} {
			r, found := learnCut(t, size, func(row int) record {
				if row == 30 {
					return test.stray
				}
				return test.usual
			})
			rig.Want(t, fmt.Sprint(name, " in tables of ", size),
				[]int{len(r.Columns()), int(found.DirtyCells), int(r.Rows())}, []int{test.columns, test.dirty, 60})
		}
	}
}

func TestColumnsThatRecurAreAdded(t *testing.T) {
	from := func(first int, more func(row int) record) func(int) record {
		return func(row int) record {
			if row < first {
				return nil
			}
			return more(row)
		}
	}
	embedding := func(int) record { return record{"v": vector(30)} }
	words := func(row int) record { return record{"words": keys(fmt.Sprint(row, "w"), 12)} }
	address := func(int) record { return record{"address": keys("line", 10)} }
	longer := func(row int) record { return record{"v": vector(30 + 100*(row/59))} }
	for name, test := range map[string]struct {
		more          func(row int) record
		whole, singly [2]int // new columns and dirty cells
	}{
		"a vector":              {embedding, [2]int{30, 0}, [2]int{30, 0}},
		"a late vector":         {from(30, embedding), [2]int{30, 0}, [2]int{30, 4}},
		"then a stray":          {from(30, longer), [2]int{30, 1}, [2]int{30, 5}},
		"a bag of words":        {from(50, words), [2]int{120, 0}, [2]int{72, 4}},
		"one row's new columns": {from(59, address), [2]int{10, 0}, [2]int{10, 0}},
	} {
		for size, want := range map[int][2]int{60: test.whole, 1: test.singly} {
			r, found := learnCut(t, size, test.more)
			rig.Want(t, fmt.Sprint(name, " in tables of ", size), [2]int{len(r.Columns()) - 2, int(found.DirtyCells)}, want)
		}
	}
}

func TestStraysThatAreFarApartDoNotRecur(t *testing.T) {
	seldom := func(row int) record {
		if row%300 == 299 {
			return record{"x": vector(20)}
		}
		return nil
	}
	for _, size := range []int{100, 2400} {
		r := rig.New(t, accrete.Spec{})
		for from := 0; from < 2400; from += size {
			r.MustLearn(records(t, from, from+size, seldom))
		}
		rig.Want(t, "columns", len(r.Columns()), 2)
	}
}

func TestAStrayInAFileIsLikeABlank(t *testing.T) {
	file := func(odd string) accrete.Source {
		lines := rig.Series(2100, func(i int) string { return fmt.Sprintf(`{"x": %d.5, "y": "c%d"}`, i, i%2) })
		lines[500] = `{"x": ` + odd + `, "y": "c0"}`
		reader := tableio.NewReader(strings.NewReader(strings.Join(lines, "\n")), "rows.jsonl", tableio.Options{})
		t.Cleanup(func() { rig.Must(t, reader.Close()) })
		return reader
	}
	array := "[" + strings.Repeat("1,", 50) + "]"
	r, clean := rig.New(t, accrete.Spec{}), rig.New(t, accrete.Spec{})
	before := r.Bytes()
	_, err := r.LearnFrom(t.Context(), accrete.LearnOptions{Strict: true}, file(array))
	if rig.WantError(t, err, `rows.jsonl: line 501, column "x": 50 values`); !bytes.Equal(r.Bytes(), before) {
		t.Error("the refusal changed the model")
	}
	r.MustLearnFrom(accrete.LearnOptions{}, file(array))
	clean.MustLearnFrom(accrete.LearnOptions{}, file("null"))
	rig.Want(t, "columns", r.Columns(), clean.Columns())
	rig.Want(t, "inputs", r.Inputs(), clean.Inputs())
	rig.Want(t, "skipped", r.MustLearnFrom(accrete.LearnOptions{}, file(array)).Skipped, 2100)
}
