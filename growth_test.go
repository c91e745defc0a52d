package accrete_test

import (
	"strings"
	"testing"

	"example.com/accrete"
)

func TestFaultyTablesAreRefused(t *testing.T) {
	r := newRig(t, accrete.Spec{}, parse("x|y", "1|a"))
	altered := func(alter func(*accrete.Table)) *accrete.Table {
		table := parse("new|y", "1|b", "2|c")
		alter(table)
		return table
	}
	long := strings.Repeat("n", 4097)
	r.refuses(parse("x|why", "1|a"), `no column is named "y"`, `"x", "why"`)
	r.refuses(parse("x|x |y", "1|2|a"), `two columns are named "x"`)
	r.refuses(parse("new|new|y", "1|2|a"), `two columns are named "new"`)
	r.refuses(parse("Y|Y", "a|a"), `two columns are named "Y"`)
	r.refuses(parse(long+"|y", "1|a"), "longer than 4096 bytes")
	r.refuses(labelled("b", long), "row 2", "longer than 4096 bytes")
	r.refuses(altered(func(t *accrete.Table) { t.Columns[1].Text = nil }), "one cell per row")
	r.refuses(altered(func(t *accrete.Table) { t.Columns[0].Numbers = []float64{1, 2} }), "more than one of")
	r.refuses(altered(func(t *accrete.Table) { t.Lines = []int{1} }), "one per row or none")
	r.refuses(altered(func(t *accrete.Table) { t.Weights = []float64{1, nan} }), "row 2", "weight")
}

func TestClassAndTaskLimits(t *testing.T) {
	classes := newRig(t, accrete.Spec{}, labelled(formatted("c%d", 1000, 1000)...))
	classes.refuses(labelled("c1", "another"), "row 2", "more than 1000 classes", "`goal=regress`")

	tasks := newRig(t, accrete.Spec{Task: "x"}, withX(append(formatted("t%d", 255, 255), "")...)).reloaded()
	tasks.refuses(withX("another"), "more than 255 tasks")
}

func TestWidthLimits(t *testing.T) {
	wide := func(columns int, cell string) *accrete.Table {
		table := labelled("a")
		for _, name := range formatted("c%d", columns, columns) {
			table.Columns = append(table.Columns, accrete.Column{Name: name, Text: []string{cell}})
		}
		return table
	}
	newRig(t, accrete.Spec{}).refuses(wide(100_000, "1"), "more than 100000 columns")
	newRig(t, accrete.Spec{}).refuses(wide(196, "six words are taken for prose"), "more than 100000 inputs")
	newRig(t, accrete.Spec{Delay: 800, MaxMemory: 1 << 20}, wide(5, "1")).refuses(wide(10, "1"), "`delay`")
}

func TestMisspeltColumnInTheSpec(t *testing.T) {
	r := newRig(t, accrete.Spec{Ignore: []string{"secert"}})
	_, err := r.LearnFrom(t.Context(), accrete.LearnOptions{}, accrete.SourceOf(parse("secret|y", "1|a")))
	wantError(t, err, `no column is named "secert"`, `"secret"`)
}
