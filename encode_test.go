package accrete_test

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"testing"

	"example.com/accrete"
)

func TestColumnsMatchByName(t *testing.T) {
	r := newRig(t, accrete.Spec{}, parse(" Size |colour|Y", "1|red|a", "2|blue|b"))
	want(t, "reordered and recased", r.read(parse("COLOUR|unknown|size", "blue|9|3", "red|9|", "pink|9|4")), [][]float64{{3, 1}, {nan, 0}, {4, nan}})
	p, err := r.PredictThenLearn(parse("weight|y|colour", "7|a|pink"))
	must(t, err)
	want(t, "absent and new", r.inputs()[2], []float64{nan, 2, 7})
	want(t, "absent", p.Findings.Absent, []string{"Size"})
	want(t, "absent from a source", r.learnFrom(accrete.LearnOptions{}, cut(labelled("a", "b"), 1)).Findings.Absent, []string{"Size", "colour", "weight"})
}

func TestNamesThatDifferOnlyInCase(t *testing.T) {
	r := newRig(t, accrete.Spec{}, parse("v|V|y", "1|2|a"))
	want(t, "row", r.read(parse("V|v", "3|4")), [][]float64{{4, 3}})
}

func TestSparseTables(t *testing.T) {
	sparse := func(columns ...accrete.Column) *accrete.Table {
		return &accrete.Table{Sparse: true, Columns: append(columns, accrete.Column{Name: "y", Numbers: []float64{0, 1}})}
	}
	late, early := accrete.Column{Name: "late", Numbers: []float64{0, 5}}, accrete.Column{Name: "early", Numbers: []float64{3, 0}}
	r := newRig(t, accrete.Spec{Delay: 1}, sparse(late, early), sparse(accrete.Column{Name: "new", Numbers: []float64{7, 7}}))
	want(t, "rows, with inputs in order of first use", r.inputs(), [][]float64{{3, 0}, {0, 5, 0}, {0, 0, 7}})
	want(t, "a dense row", r.read(parse("late", "1")), [][]float64{{nan, 1, nan}})
}

func TestTasksAndWeights(t *testing.T) {
	table := parse("site|y", "north|a", "|a", "south|a", "north|a")
	table.Weights = []float64{1, 0, 2.5, 1}
	r := newRig(t, accrete.Spec{Task: "site"}, table).reloaded()
	want(t, "tasks", r.Summary().Tasks, []string{"north", "(none)", "south"})
	want(t, "learned", each(r.got.learned, func(row learnedRow) [2]float64 { return [2]float64{float64(row.task), row.weight} }),
		[][2]float64{{0, 1}, {1, 0}, {2, 2.5}, {0, 1}})
	r.read(parse("site|y", "south|", "east|", "|"))
	want(t, "asked", each(r.got.asked, func(row askedRow) int { return row.task }), []int{2, -1, -1})
	r.refuses(labelled("a"), `no column is named "site"`)
}

func TestDirtyCellsCountAsMissing(t *testing.T) {
	r := newRig(t, accrete.Spec{}, withX(formatted("%d.5", 100, 100)...))
	table := withX("oops", "NaN", "inf", "-1e308", "1e9", "", "NA", "#DIV/0!", "1.2.3")
	table.Source, table.Lines = "a.csv", series(9, func(i int) int { return i + 2 })
	table.Column("z").Numbers[4] = math.Inf(1)
	p, err := r.PredictThenLearn(table)
	must(t, err)
	want(t, "x", first(r.inputs()[100:]), []float64{nan, nan, nan, nan, 1e9, nan, nan, nan, nan})
	want(t, "counts", []int{int(p.Findings.DirtyCells), len(p.Findings.Examples)}, []int{7, 5})
	want(t, "first example", p.Findings.Examples[0], `a.csv: line 2, column "x": "oops" is not a usable number`)
}

func TestDirtyTargetsAreUnlabelled(t *testing.T) {
	r := newRig(t, accrete.Spec{Goal: accrete.Count})
	p, err := r.PredictThenLearn(labelled("3", "-1", "many", "1e308", ""))
	must(t, err)
	want(t, "labels", r.labels(), []float64{3, nan, nan, nan, nan})
	want(t, "findings", []any{p.Findings.DirtyCells, p.Findings.Examples[0]}, []any{3, `row 2, column "y": "-1" is not a count`})
}

func TestStrictStopsAtADirtyCell(t *testing.T) {
	const header = "n|b|t|y"
	r := newRig(t, accrete.Spec{}, parse(append([]string{header}, repeat(100, "1|yes|2025-04-03|1.5", "2|no|2025-04-04|2.5")...)...))
	before := r.bytes()
	for row, phrase := range map[string]string{
		"x|no|2025-04-03|1": `row 2, column "n": "x" is not a usable number`,
		"1|2|2025-04-03|1":  `"2" is not true or false`,
		"1|no|someday|1":    `"someday" is not a date or time`,
		"1|no|2025-04-03|x": `column "y"`,
	} {
		table := parse(header, "NA|?||", row)
		_, err := r.LearnFrom(t.Context(), accrete.LearnOptions{Strict: true}, accrete.SourceOf(table))
		wantError(t, err, phrase, "`strict`")
		if _, err = r.PredictWith(table, accrete.Query{Strict: true}); (err == nil) != strings.HasSuffix(row, "x") {
			t.Errorf("predicting %s gave %v; only the target should be passed over", row, err)
		}
	}
	want(t, "unchanged", bytes.Equal(r.bytes(), before), true)
}

func TestRareCategoriesMustRecur(t *testing.T) {
	long := strings.Repeat("é", 500)
	r := newRig(t, accrete.Spec{Categorical: []string{"x"}}, withX(formatted("c%d", 64, 64)...), withX("rare", long+"a")).reloaded()
	r.learn(withX("rare", long+"a", long+"b", long+"b"))
	want(t, "learned", first(r.inputs()[63:]), []float64{63, nan, nan, 64, 65, nan, 66})
	want(t, "predicted", first(r.reloaded().read(withX(long+"b", "rare"))), []float64{66, 64})
}

func TestAMillionDistinctStringsStayWithinBudget(t *testing.T) {
	const budget = 1 << 20
	m := newModel(t, forgetterKind(), accrete.Spec{Categorical: []string{"x"}, MaxMemory: budget})
	for from := 0; from < 1e6; from += 1e4 {
		cells := series(1e4, func(i int) string { return "customer-" + strconv.Itoa(from+i) })
		must(t, m.Learn(withX(append(cells, cells[len(cells)-100:]...)...))) // some recur, and so are kept
	}
	if held, saved := m.Summary().Bytes, len(encode(t, m)); held > budget/4 || saved > budget/4 {
		t.Errorf("the model holds %d bytes and saves %d, over a quarter of its budget", held, saved)
	}
}

func TestFullCategoryColumnIsReported(t *testing.T) {
	r := newRig(t, accrete.Spec{Categorical: []string{"x"}}, withX(series(10_000, func(i int) string { return "c" + strconv.Itoa(i/2) })...))
	want(t, "either side of the limit", first(r.read(withX("c4095", "c4096"))), []float64{4095, nan})
	r.wantDoubt("a full column", "`text`")
}
