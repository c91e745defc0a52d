package accrete_test

import (
	"bytes"
	"testing"

	"example.com/accrete"
)

func TestLearningSomeRows(t *testing.T) {
	table := parse("x|y", "1|a", "2|b", "3|c", "4|b")
	table.Weights = []float64{1, 2, 3, 4}
	r := newRig(t, accrete.Spec{})
	must(t, r.LearnWith(table, accrete.TableOptions{Rows: []int{3, 1}}))
	must(t, r.LearnWith(table, accrete.TableOptions{Rows: []int{}}))
	want(t, "rows", r.got.learned, []learnedRow{{[]float64{4}, 1, 4, 0, []float32{0}}, {[]float64{2}, 1, 2, 0, []float32{1}}})
	want(t, "count and classes", []any{r.Summary().Rows, r.Summary().Classes}, []any{2, []string{"a", "b", "c"}})
	wantError(t, r.LearnWith(table, accrete.TableOptions{Rows: []int{4}}), "no row 4")
}

func TestScoringAnEarlierPrediction(t *testing.T) {
	r := newRig(t, accrete.Spec{}, labelled("a", "b")) // it now predicts b, and has scored two misses
	earlier := &accrete.Prediction{Classes: []string{"gone", "a"}, Probabilities: [][]float64{{1, 0}, {0, 1}, {0.2, 0.8}}}
	must(t, r.LearnWith(labelled("b", "b", "a"), accrete.TableOptions{Rows: []int{2, 0}, Predicted: earlier}))
	want(t, "accuracy", r.Summary().Metrics["accuracy"], 0.25)
	r.learn(labelled("b"))
	want(t, "accuracy once predictions are fresh again", r.Summary().Metrics["accuracy"], 0.4)
	wantError(t, r.LearnWith(labelled("a"), accrete.TableOptions{Predicted: earlier}), "each of the 1 rows")

	r = newRig(t, accrete.Spec{Goal: accrete.Regress})
	numbers := &accrete.Prediction{Mean: []float64{3, 8}, Lower: []float64{0, 7}, Upper: []float64{4, 9}}
	must(t, r.LearnWith(counting(1, 3), accrete.TableOptions{Predicted: numbers}))
	want(t, "error and coverage", []float64{r.Summary().Metrics["mae"], r.Summary().Metrics["coverage"]}, []float64{4, 0.5})
}

func TestCheckChangesNothing(t *testing.T) {
	r := newRig(t, accrete.Spec{}, counting(0, 100))
	before := r.bytes()
	found, err := r.Check(parse("x|new|y", "oops|1|2", "3|4|5"))
	must(t, err)
	want(t, "findings", found.Examples, []string{`row 1, column "x": "oops" is not a usable number`})
	_, err = r.Check(parse("x", "1"))
	wantError(t, err, `no column is named "y"`)
	want(t, "unchanged", bytes.Equal(r.bytes(), before), true)
}
