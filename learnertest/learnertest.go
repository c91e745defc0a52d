// Package learnertest checks that an algorithm keeps the rules on which a
// [accrete.Model] and its users rely. One test is enough:
//
//	func TestConformance(t *testing.T) {
//		learnertest.Run(t, mylearner.Kind(), nil)
//	}
//
// All data is seeded, so a failure repeats. Run the test with -race as well.
package learnertest

import (
	"testing"

	"example.com/accrete"
)

// Run checks kind, with the given parameters, against every rule for each of its
// goals, in subtests named goal/rule. It changes GOMAXPROCS for a while and
// measures the heap, so it must not run in parallel with other tests.
func Run(t *testing.T, kind accrete.Kind, params accrete.Params) {
	t.Helper()
	if len(kind.Goals) == 0 {
		t.Fatalf("the %s learner lists no goals", kind.Name)
	}
	for _, goal := range kind.Goals {
		t.Run(string(goal), func(t *testing.T) {
			for _, r := range rules {
				if r.applies == nil || r.applies(kind, goal) {
					t.Run(r.name, func(t *testing.T) { r.check(newTrial(t, kind, goal, params)) })
				}
			}
		})
	}
}

type rule struct {
	name    string
	check   func(*trial)
	applies func(accrete.Kind, accrete.Goal) bool // nil means always
}

var rules = []rule{
	{name: "untrained", check: worksUntrained},
	{name: "learns", check: learns},
	{name: "learns_at_once", check: learnsAtOnce},
	{name: "learns_late_labels", check: learnsLateLabels},
	{name: "sorted_input", check: learnsSortedInput},
	{name: "new_class", check: learnsNewClass, applies: classifies},
	{name: "sound_answers", check: answersSoundly},

	{name: "refused_table", check: refusalChangesNothing},
	{name: "predicting_changes_nothing", check: predictingChangesNothing},
	{name: "independent_rows", check: answersRowsIndependently},
	{name: "any_threads", check: ignoresThreadCount},
	{name: "any_tables", check: ignoresTableEdges, applies: learnsByRow},
	{name: "save_and_load", check: ignoresSaving},
	{name: "save_every_row", check: ignoresSavingEveryRow},
	{name: "predict_then_learn", check: fusesFaithfully},

	{name: "reordered_columns", check: matchesColumnsByName},
	{name: "empty_column", check: ignoresEmptyColumn},
	{name: "vanishing_column", check: survivesVanishingColumn},
	{name: "new_column", check: learnsNewColumn},
	{name: "empty_row", check: answersEmptyRow},
	{name: "category_order", check: matchesCategoriesByName},

	{name: "absurd_cell", check: survivesAbsurdCell},
	{name: "memory", check: staysWithinBudget},
	{name: "concurrency", check: worksConcurrently},
	{name: "damaged_state", check: survivesDamagedState},
}

func classifies(_ accrete.Kind, goal accrete.Goal) bool { return goal == accrete.Classify }

func learnsByRow(kind accrete.Kind, _ accrete.Goal) bool { return kind.Batch <= 1 }
