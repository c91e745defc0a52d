package learnertest

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"example.com/accrete"
)

// A reporter is the part of [testing.T] that rules use.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A trial is one rule's check of one goal. Its methods end it at any error.
type trial struct {
	reporter
	kind   accrete.Kind
	spec   accrete.Spec
	random *rand.Rand
}

func newTrial(r reporter, kind accrete.Kind, goal accrete.Goal, params accrete.Params) *trial {
	spec := accrete.Spec{Goal: goal, Params: params, Seed: 1}
	if kind.HasTarget() {
		spec.Target = target
	}
	if goal == accrete.Cluster {
		spec.Ignore = []string{target}
	}
	if kind.Sequences {
		spec.Sequence = sequenceColumn
	}
	if !readsNumbers(kind, goal) {
		spec.Text = []string{textColumn}
	}
	return &trial{reporter: r, kind: kind, spec: spec, random: rand.New(rand.NewPCG(1, 2))}
}

// effort returns n, or a fifth of it under -short.
func effort(n int) int {
	if testing.Short() {
		return n / 5
	}
	return n
}

func (t *trial) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// trained returns a new model that has learned the tables.
func (t *trial) trained(tables ...*accrete.Table) *accrete.Model {
	t.Helper()
	m, err := accrete.New(t.kind, t.spec)
	t.must(err)
	for _, table := range tables {
		t.must(m.Learn(table))
	}
	return m
}

// predict also imputes, if the model can and the horizon is far.
func (t *trial) predict(m *accrete.Model, table *accrete.Table, horizon accrete.Horizon) *accrete.Prediction {
	t.Helper()
	p, err := m.PredictWith(table, accrete.Query{Horizon: horizon, Impute: t.encodes() && horizon == accrete.Far})
	t.must(err)
	t.must(checkSound(p, t.spec.Goal))
	return p
}

func (t *trial) predictThenLearn(m *accrete.Model, table *accrete.Table) *accrete.Prediction {
	t.Helper()
	p, err := m.PredictThenLearn(table)
	t.must(err)
	t.must(checkSound(p, t.spec.Goal))
	return p
}

// guess returns what the model makes of the target of each row.
func (t *trial) guess(m *accrete.Model, table *accrete.Table, horizon accrete.Horizon) *accrete.Prediction {
	t.Helper()
	if t.encodes() {
		return t.imputeTarget(m, table)
	}
	return t.predict(m, table, horizon)
}

// guessThenLearn is guess for rows that the model goes on to learn.
func (t *trial) guessThenLearn(m *accrete.Model, table *accrete.Table) *accrete.Prediction {
	t.Helper()
	if !t.encodes() {
		return t.predictThenLearn(m, table)
	}
	const step = 100
	var all accrete.Prediction
	for from := 0; from < table.Len(); from += step {
		part := table.Slice(from, min(from+step, table.Len()))
		all.Mean = append(all.Mean, t.imputeTarget(m, part).Mean...)
		t.must(m.Learn(part))
	}
	return &all
}

func (t *trial) encode(m *accrete.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	t.must(m.Encode(&file))
	return file.Bytes()
}

func (t *trial) decode(file []byte) *accrete.Model {
	t.Helper()
	m, err := accrete.Decode(bytes.NewReader(file), int64(len(file)), t.kind)
	t.must(err)
	return m
}

func (t *trial) wantBytes(got, want []byte, cause string) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Fatalf("%s changed the model's bytes (%d of them, against %d)", cause, len(got), len(want))
	}
}

func (t *trial) wantAnswers(got, want []answer, cause string) {
	t.Helper()
	for i := range want {
		if !got[i].equal(want[i]) {
			t.Fatalf("%s changed the answer for row %d from %v to %v", cause, i, want[i], got[i])
		}
	}
}

func (t *trial) wantSkill(p *accrete.Prediction, truth *accrete.Table, least float64, when string) {
	t.Helper()
	if got := t.skill(p, truth); !(got >= least) {
		t.Fatalf("%s, accuracy, agreement or R² is %.3f; want at least %v", when, got, least)
	}
}

// withAndWithoutDelay runs check on n rough rows with prompt labels, then, if
// there are labels at all, on a third as many with late ones.
func (t *trial) withAndWithoutDelay(n int, check func(*accrete.Table)) {
	check(t.roughRows(n))
	if t.kind.HasTarget() {
		t.spec.Delay = 7
		check(t.roughRows(n / 3))
		t.spec.Delay = 0
	}
}
