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
	return &trial{
		reporter: r,
		kind:     kind,
		spec:     accrete.Spec{Target: target, Goal: goal, Params: params, Seed: 1},
		random:   rand.New(rand.NewPCG(1, 2)),
	}
}

// effort returns n, or a third of it under -short.
func effort(n int) int {
	if testing.Short() {
		return n / 3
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

func (t *trial) predict(m *accrete.Model, table *accrete.Table, horizon accrete.Horizon) *accrete.Prediction {
	t.Helper()
	p, err := m.PredictWith(table, accrete.Query{Horizon: horizon})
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
	if got := skill(p, truth); !(got >= least) {
		t.Fatalf("%s, accuracy or R² is %.3f; want at least %v", when, got, least)
	}
}

// withAndWithoutDelay runs check with prompt labels, then with late ones.
func (t *trial) withAndWithoutDelay(check func()) {
	for _, t.spec.Delay = range []int{0, 7} {
		check()
	}
}
