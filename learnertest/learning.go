package learnertest

import (
	"slices"

	"example.com/accrete"
)

// The least accuracy or R² that counts as having learned, with the best column
// and without it. Any sound method scores well above these.
const (
	goodSkill = 0.85
	fairSkill = 0.6
)

var horizons = []accrete.Horizon{accrete.Far, accrete.Next}

func worksUntrained(t *trial) {
	m, unlabelled := t.trained(), t.rows(40)
	blank(unlabelled.Column(target), 0, unlabelled.Len())
	for _, table := range []*accrete.Table{unlabelled.Slice(0, 0), unlabelled} {
		t.must(m.Learn(table))
		m = t.decode(t.encode(m))
		t.must(checkTables(m))
		for _, horizon := range horizons {
			t.wantAnswers(answers(t.predict(m, t.rows(3), horizon)), make([]answer, 3), "having no labels")
		}
	}
}

func learns(t *trial) {
	m, unseen := t.trained(t.rows(1000)), t.rows(300)
	for _, horizon := range horizons {
		t.wantSkill(t.guess(m, unseen, horizon), unseen, goodSkill, "with the "+string(horizon)+" horizon")
	}
	t.must(checkTables(m))
}

// learnsAtOnce teaches single rows with the wrong group's target. Each should move
// its own prediction, though a robust learner may discount a few.
func learnsAtOnce(t *trial) {
	const lessons = 12
	if first := t.rows(1); len(answers(t.predict(t.trained(first), first, accrete.Far))[0]) == 0 {
		t.Fatalf("there is no answer after the first row")
	}
	for _, rows := range []int{30, 500} {
		m, ignored := t.trained(t.rows(rows)), 0
		for i := range lessons {
			row := t.rowsOf([]int{i % groups})
			*row.Column(target) = *t.rowsOf([]int{(i + 1) % groups}).Column(target)
			before := t.answersByHorizon(m, row)
			t.must(m.Learn(row))
			if slices.EqualFunc(before, t.answersByHorizon(m, row), answer.equal) {
				ignored++
			}
		}
		if ignored >= lessons/2 {
			t.Fatalf("after %d rows, learning %d of the next %d did not move their predictions", rows, ignored, lessons)
		}
	}
}

func (t *trial) answersByHorizon(m *accrete.Model, table *accrete.Table) []answer {
	t.Helper()
	return append(answers(t.predict(m, table, accrete.Far)), answers(t.predict(m, table, accrete.Next))...)
}

func learnsLateLabels(t *trial) {
	t.spec.Delay = 50
	m, later := t.trained(t.rows(700)), t.rows(300)
	t.wantSkill(t.predictThenLearn(m, later), later, goodSkill, "with labels 50 rows late")
}

// learnsSortedInput gives a column that only rises, which grows some trees as
// deep as the stream is long.
func learnsSortedInput(t *trial) {
	group := t.draw(effort(3000), groups)
	rising := t.numbers("rising", group, 0, 1000)
	slices.Sort(group)
	slices.Sort(rising.Numbers)
	table := with(t.rowsOf(group), rising)
	m, last := t.trained(table), table.Slice(table.Len()-50, table.Len())
	file := t.encode(m)
	loaded := t.decode(file)
	t.wantBytes(t.encode(loaded), file, "loading")
	t.wantAnswers(t.answersByHorizon(loaded, last), t.answersByHorizon(m, last), "loading")
}

func learnsNewClass(t *trial) {
	m := t.trained(t.rows(500), t.rowsOf(t.draw(700, groups+1)))
	for group, name := range classNames {
		members := t.rowsOf(slices.Repeat([]int{group}, 100))
		t.wantSkill(t.predict(m, members, accrete.Far), members, fairSkill, "for class "+name+" after a new class came")
	}
}

// answersSoundly relies on the check that every prediction in a trial gets.
func answersSoundly(t *trial) {
	t.withAndWithoutDelay(effort(600), func(rows *accrete.Table) {
		m := t.trained()
		for _, table := range t.cut(rows, 60) {
			t.predictThenLearn(m, table)
			t.answersByHorizon(m, t.roughRows(10))
		}
	})
	constant := t.rowsOf(make([]int, 200))
	for _, c := range constant.Columns {
		clear(c.Numbers)
	}
	m := t.trained()
	t.predictThenLearn(m, constant)
	t.predictThenLearn(m, t.rows(200))
	if t.spec.Goal == accrete.Regress || t.spec.Goal == accrete.Count {
		t.wantNestedIntervals(m, t.rows(50))
	}
}

func (t *trial) wantNestedIntervals(m *accrete.Model, table *accrete.Table) {
	narrow, err := m.PredictWith(table, accrete.Query{Level: 0.5})
	t.must(err)
	wide := t.predict(m, table, accrete.Far)
	for i := range table.Len() {
		if !(wide.Lower[i] <= narrow.Lower[i] && narrow.Upper[i] <= wide.Upper[i]) {
			t.Fatalf("row %d: the 50%% interval [%v, %v] is not inside the 90%% one [%v, %v]",
				i, narrow.Lower[i], narrow.Upper[i], wide.Lower[i], wide.Upper[i])
		}
	}
}
