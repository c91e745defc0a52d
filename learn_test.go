package accrete_test

import (
	"bytes"
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/rig"
)

func TestWeightsKeepTheirRatiosOnceTheUnitIsSet(t *testing.T) {
	first, later := rig.WithX(rig.Formatted("%d.5", 100, 100)...), rig.WithX("1", "2")
	first.Weights, later.Weights = slices.Repeat([]float64{1, 79}, 50), []float64{4000, 10}
	r := rig.New(t, accrete.Spec{}, first).Reloaded()
	rig.Must(t, r.Learn(later))
	weights := rig.Each(r.Got.Learned, func(row rig.LearnedRow) float64 { return row.Weight })
	rig.Want(t, "weights", weights[98:], []float64{float64(float32(0.025)), float64(float32(1.975)), 100, 0.25})
}

func TestLearningSomeRows(t *testing.T) {
	table := rig.Parse("x|y", "1|a", "2|b", "3|c", "4|b")
	table.Weights = []float64{1, 12, 3, 4}
	r := rig.New(t, accrete.Spec{})
	rig.Must(t, r.LearnWith(table, accrete.TableOptions{Rows: []int{3, 1}}))
	rig.Must(t, r.LearnWith(table, accrete.TableOptions{Rows: []int{}}))
	rig.Want(t, "rows", r.Got.Learned, []rig.LearnedRow{
		{X: []float64{4}, Label: 1, Weight: 1, Memo: []float32{0}},
		{X: []float64{2}, Label: 1, Weight: 3, Memo: []float32{1}},
	})
	rig.Want(t, "count and classes", []any{r.Summary().Rows, r.Summary().Classes}, []any{2, []string{"a", "b", "c"}})
	rig.WantError(t, r.LearnWith(table, accrete.TableOptions{Rows: []int{4}}), "no row 4")
}

func TestScoringAnEarlierPrediction(t *testing.T) {
	r := rig.New(t, accrete.Spec{}, rig.Labelled("a", "b")) // it now predicts b, and has scored two misses
	earlier := &accrete.Prediction{Classes: []string{"gone", "a"}, Probabilities: [][]float64{{1, 0}, {0, 1}, {0.2, 0.8}}}
	rig.Must(t, r.LearnWith(rig.Labelled("b", "b", "a"), accrete.TableOptions{Rows: []int{2, 0}, Predicted: earlier}))
	rig.Want(t, "accuracy", r.Summary().Metrics["accuracy"], 0.25)
	r.MustLearn(rig.Labelled("b"))
	rig.Want(t, "accuracy once predictions are fresh again", r.Summary().Metrics["accuracy"], 0.4)
	rig.WantError(t, r.LearnWith(rig.Labelled("a"), accrete.TableOptions{Predicted: earlier}), "each of the 1 rows")

	r = rig.New(t, accrete.Spec{Goal: accrete.Regress})
	numbers := &accrete.Prediction{Mean: []float64{3, 8}, Lower: []float64{0, 7}, Upper: []float64{4, 9}}
	rig.Must(t, r.LearnWith(rig.Counting(1, 3), accrete.TableOptions{Predicted: numbers}))
	rig.Want(t, "error and coverage", []float64{r.Summary().Metrics["mae"], r.Summary().Metrics["coverage"]},
		[]float64{4, 0.5})
}

func TestCheckChangesNothing(t *testing.T) {
	r := rig.New(t, accrete.Spec{}, rig.Counting(0, 100))
	before := r.Bytes()
	found, err := r.Check(rig.Parse("x|new|y", "oops|1|2", "3|4|5"))
	rig.Must(t, err)
	rig.Want(t, "findings", found.Examples, []string{`row 1, column "x": "oops" is not a usable number`})
	_, err = r.Check(rig.Parse("x", "1"))
	rig.WantError(t, err, `no column is named "y"`)
	rig.Want(t, "unchanged", bytes.Equal(r.Bytes(), before), true)
}

func TestCategoriesAreListedByColumn(t *testing.T) {
	r := rig.New(t, accrete.Spec{}, rig.Parse("plan|x|y", "pro|1|a", "basic|2|b", "pro|3|a"))
	rig.Want(t, "categories", r.Categories(), map[string][]string{"plan": {"pro", "basic"}})
}
