package forest_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"example.com/accrete"
)

// waves returns rows of the named tasks, in turn, that all follow one rule or its opposite.
func waves(rows int, seed uint64, opposite bool, names ...string) *accrete.Table {
	random := rand.New(rand.NewPCG(seed, 0))
	var tasks []string
	var a, b, y []float64
	for i := range rows {
		u, v := random.Float64(), random.Float64()
		value := 10*u*u + 5*v + random.NormFloat64()/10
		if opposite {
			value = -value
		}
		tasks, a, b, y = append(tasks, names[i%len(names)]), append(a, u), append(b, v), append(y, value)
	}
	return &accrete.Table{Columns: []accrete.Column{
		{Name: "task", Text: tasks}, {Name: "a", Numbers: a}, {Name: "b", Numbers: b}, {Name: "y", Numbers: y},
	}}
}

func quickTasks(transfer bool) accrete.Spec {
	params := accrete.Params{"preset": "fast", "transfer": transfer}
	return accrete.Spec{Task: "task", Goal: accrete.Regress, Params: params}
}

func taskNames(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint("t", i))
	}
	return names
}

func rmse(m *accrete.Model, t *accrete.Table) float64 { return evaluate(m, t)["rmse"] }

func TestSmallTasksShareTheirRows(t *testing.T) {
	t.Parallel()
	names := taskNames(12)
	train, test := waves(150, 1, false, names...), waves(100, 2, false, names...)
	apart, m := rmse(learn(quickTasks(false), train), test), learn(quickTasks(true), train)
	atMost(t, "error against separate models'", rmse(m, test)/apart, 0.55)
	atMost(t, "the same, saved", rmse(reload(m), test)/apart, 0.55)

	other := learn(quickTasks(true), waves(150, 3, false, names...))
	atMost(t, "the same, merged", rmse(merged(m, rowFree(other)), test)/apart, 0.55)

	fresh := waves(100, 4, false, "new")
	atMost(t, "a new task's with no row", rmse(m, fresh)/apart, 0.5)
	atMost(t, "with one", rmse(teach(m, waves(1, 5, false, "new")), fresh)/apart, 0.5)
}

func TestTasksInTurnGainFromLaterOnes(t *testing.T) {
	t.Parallel()
	m, test := learn(quickTasks(true), waves(20, 1, false, "first")), waves(100, 2, false, "first")
	alone := rmse(m, test)
	for i, name := range taskNames(10) {
		teach(m, waves(30, uint64(3+i), false, name))
	}
	atMost(t, "error against before", rmse(m, test)/alone, 0.6)
}

func TestNewTaskIsGivenTheOthersClasses(t *testing.T) {
	t.Parallel()
	spec, rows := quickTasks(true), generate("sensor", 1200, 1)
	spec.Goal = accrete.Classify
	m := learn(spec, inTask("old", rows.Slice(0, 300)), inTask("new", rows.Slice(300, 301)))
	atLeast(t, "accuracy after one row", accuracy(m, inTask("new", rows.Slice(301, 500))), 80)
}

func TestOppositeTasksDoNoHarm(t *testing.T) {
	t.Parallel()
	names := taskNames(10)
	train, test := waves(150, 1, false, names...), waves(100, 2, false, names...)
	for _, later := range [][]string{{"x"}, {"x", "y", "z"}} {
		m := learn(quickTasks(true), train)
		before := rmse(m, test)
		teach(m, waves(150, 3, true, later...))
		atMost(t, fmt.Sprint("error after ", later, " against before"), rmse(m, test)/before, 1.25)
		atMost(t, "their own error", rmse(m, waves(100, 4, true, later...)), 1.2)
	}
}

// The first task is too small to be protected, and only its probes show what the others have done.
func TestEarlyTaskNoticesThatTheOthersOpposeIt(t *testing.T) {
	t.Parallel()
	m, test := learn(quickTasks(true), waves(50, 1, true, "first")), waves(100, 2, true, "first")
	alone := rmse(m, test)
	teach(m, waves(400, 3, false, taskNames(10)...))
	atMost(t, "error against before", rmse(m, test)/alone, 1.1)
}
