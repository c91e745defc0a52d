package learnertest

import (
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
)

func matchesColumnsByName(t *trial) {
	tables := t.cut(t.rows(300), 30)
	want := t.follow(tables, false)
	for _, table := range tables[1:] {
		c := table.Columns
		t.random.Shuffle(len(c), func(i, j int) { c[i], c[j] = c[j], c[i] })
	}
	t.wantCourse(t.follow(tables, false), want, "reordering the columns")
}

// ignoresEmptyColumn has one column that is never filled, and one that is filled
// once, so that the learner meets it.
func ignoresEmptyColumn(t *trial) {
	const rows = 600
	never := accrete.Column{Name: "never", Text: make([]string, rows)}
	once := accrete.Column{Name: "once", Numbers: slices.Repeat([]float64{math.NaN()}, rows)}
	once.Numbers[0] = 1
	m, unseen := t.trained(with(t.rows(rows), never, once)), t.rows(200)
	t.wantSkill(t.guess(m, unseen, accrete.Far), unseen, goodSkill, "beside empty columns")
}

func survivesVanishingColumn(t *trial) {
	m, later := t.trained(t.rows(600), without(t.rows(700), "best")), without(t.rows(300), "best")
	t.wantSkill(t.guessThenLearn(m, later), later, fairSkill, "700 rows after the best column vanished")
}

func learnsNewColumn(t *trial) {
	first := []string{"noise", target}
	if t.kind.Sequences {
		first = append(first, sequenceColumn)
	}
	m, later := t.trained(only(t.rows(300), first...), t.rows(1200)), t.rows(300)
	t.wantSkill(t.guessThenLearn(m, later), later, fairSkill, "1,200 rows after the useful columns came")
}

func answersEmptyRow(t *trial) {
	m, blanks := t.trained(t.rows(300)), t.blankRows(1)
	want := t.answersByHorizon(m, blanks)
	if !t.readsOnlyText() && slices.ContainsFunc(want, func(a answer) bool { return len(a) == 0 }) {
		t.Fatalf("a row of blanks has no answer")
	}
	t.wantAnswers(t.answersByHorizon(m, &accrete.Table{Lines: []int{1}}), want, "leaving out blank columns")
	strange := &accrete.Table{Columns: []accrete.Column{
		{Name: "colour", Text: []string{"mauve"}}, {Name: "unknown", Numbers: []float64{1}},
	}}
	got := t.answersByHorizon(m, strange)
	for _, a := range slices.Concat(got, want) {
		delete(a, "anomaly") // which an unknown category may raise
	}
	t.wantAnswers(got, want, "adding an unknown category and column")
}

func matchesCategoriesByName(t *trial) {
	byColour := func(group []int) *accrete.Table {
		colour := accrete.Column{Name: "colour", Text: linalg.Map(group, func(g int) string { return colours[g] })}
		return with(without(t.rowsOf(group), "best", "second", "colour"), colour)
	}
	m := t.trained(byColour(append([]int{0, 1, 2}, t.draw(600, groups)...)))
	reversed := byColour(slices.Repeat([]int{2, 1, 0}, 30))
	t.wantSkill(t.predict(m, reversed, accrete.Far), reversed, goodSkill, "with the categories in another order")
}
