package learnertest

import (
	"fmt"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
)

// A learner without a target meets y as one more column, and shows its skill by
// imputing it.

func (t *trial) encodes() bool { return t.spec.Goal == accrete.Encode }

// signs returns columns that each mark one group, so that the groups are parts
// from which rows can be made.
func (t *trial) signs(group []int, perGroup int) []accrete.Column {
	columns := make([]accrete.Column, perGroup*groups)
	for j := range columns {
		marked := linalg.Map(group, func(g int) int {
			if g == j%groups {
				return 1
			}
			return 0
		})
		columns[j] = t.numbers(fmt.Sprint("sign", j), marked, 3, 0.5)
	}
	return columns
}

// imputeTarget returns a prediction whose Mean is the model's estimate of y.
func (t *trial) imputeTarget(m *accrete.Model, table *accrete.Table) *accrete.Prediction {
	t.Helper()
	y := t.predict(m, without(table, target), accrete.Far).Imputed.Column(target)
	if y == nil {
		t.Fatalf("imputing did not add column %s", target)
		return nil
	}
	return &accrete.Prediction{Mean: y.Numbers}
}

func encodesUntrained(t *trial) {
	m, blanks := t.trained(), t.blankRows(40)
	t.must(m.Learn(blanks.Slice(0, 0)))
	m = t.decode(t.encode(m))
	t.must(checkTables(m))
	t.wantAnswers(t.answersByHorizon(m, t.rows(3)), make([]answer, 6), "having no rows")

	t.predictThenLearn(m, blanks)
	m = t.decode(t.encode(m))
	t.must(checkTables(m))
	t.answersByHorizon(m, t.rows(3))
}

// encodesAtOnce lets a learner wait for a few rows, as one says nothing of how
// columns go together.
func encodesAtOnce(t *trial) {
	const many = 300
	few := 20
	if t.kind.Sequences || t.readsOnlyText() {
		few = 200 // states need several runs, and words several sightings
	}
	m, row := t.trained(t.rows(few)), t.rows(1)
	before := t.answersByHorizon(m, row)
	if len(before[0]) == 0 {
		t.Fatalf("there is no answer after %d rows", few)
	}
	t.must(m.Learn(t.rows(many)))
	if slices.EqualFunc(before, t.answersByHorizon(m, row), answer.equal) {
		t.Fatalf("learning %d more rows did not move a prediction", many)
	}
}

// scoresAnomalies shuffles each column, which leaves every cell ordinary and most
// rows impossible.
func scoresAnomalies(t *trial) {
	const rows, least = 100, 0.9
	m, usual, odd := t.trained(t.rows(600)), t.rows(rows), t.rows(rows)
	for _, c := range odd.Columns {
		t.random.Shuffle(len(c.Numbers), func(i, j int) { c.Numbers[i], c.Numbers[j] = c.Numbers[j], c.Numbers[i] })
	}
	scores, below := slices.Sorted(slices.Values(t.predict(m, usual, accrete.Far).Anomaly)), 0
	for _, score := range t.predict(m, odd, accrete.Far).Anomaly {
		rank, _ := slices.BinarySearch(scores, score)
		below += rank
	}
	if auc := float64(below) / (rows * rows); auc < least {
		t.Fatalf("the anomaly score tells shuffled rows from usual ones with an AUC of %.3f; want at least %v", auc, least)
	}
}

func imputingChangesNoAnswer(t *trial) {
	m, table := t.trained(t.roughRows(400)), t.roughRows(50)
	imputing := t.predict(m, table, accrete.Far)
	imputing.Inputs = nil
	plain, err := m.Predict(table)
	t.must(err)
	t.wantAnswers(answers(imputing), answers(plain), "imputing")
}

func keepsFeatureIDs(t *trial) {
	m, met := t.trained(), idHistory{}
	for _, table := range t.cut(t.roughRows(effort(1500)), 100) {
		t.must(m.Learn(table))
		met.add(t, "feature", t.predict(m, table.Slice(0, 0), accrete.Far).FeatureIDs)
	}
}

// An idHistory holds every id met so far, as true while its owner lasts.
type idHistory map[int]bool

// add notes the ids that are present now.
func (met idHistory) add(t *trial, owner string, ids []int) {
	for id := range met {
		if !met[id] && slices.Contains(ids, id) {
			t.Fatalf("%s %d vanished, and its id was used again", owner, id)
		}
		met[id] = false
	}
	for _, id := range ids {
		if met[id] {
			t.Fatalf("two of the %ss %v share an id", owner, ids)
		}
		met[id] = true
	}
}
