package accrete_test

import (
	"fmt"
	"math"
	"testing"

	"example.com/accrete"
)

func labelled(labels ...string) *accrete.Table {
	return &accrete.Table{Columns: []accrete.Column{{Name: "y", Text: labels}}}
}

func TestGoalInference(t *testing.T) {
	for name, test := range map[string]struct {
		labels []string
		want   accrete.Goal
	}{
		"words":             {repeat(20, "up", "down"), accrete.Classify},
		"a first zero":      {[]string{"0"}, accrete.Classify},
		"floats as codes":   {repeat(20, "-1.0", "1.0", "NA"), accrete.Classify},
		"status codes":      {repeat(20, "200", "404", "500"), accrete.Classify},
		"forty even codes":  {formatted("%d", 1000, 40), accrete.Classify},
		"codes and a slip":  {append(repeat(100, "0", "1"), "0.5"), accrete.Classify},
		"fractions":         {formatted("%d.25", 40, 7), accrete.Regress},
		"decimal commas":    {formatted("%d,25", 40, 7), accrete.Regress},
		"a few amounts":     {[]string{"16", "40", "32"}, accrete.Regress},
		"many amounts":      {formatted("%d", 1000, 500), accrete.Regress},
		"amounts and words": {append(formatted("%d.5", 100, 100), "refused"), accrete.Regress},
		"a long tail":       {series(1000, func(i int) string { return fmt.Sprint(int(10 * math.Log(1000/float64(i+1)))) }), accrete.Regress},
		"rare claims":       {append(repeat(990, "0"), formatted("1%d.75", 10, 10)...), accrete.Regress},
		"rare round claims": {append(repeat(990, "0"), formatted("1%d00", 10, 10)...), accrete.Regress},
		"no labels":         {repeat(3, "", "?"), ""},
	} {
		s := newRig(t, accrete.Spec{}, labelled(test.labels...)).Summary()
		want(t, name, []any{s.Goal, s.GoalInferred}, []any{test.want, test.want != ""})
	}
}

func TestGoalWaitsForTheFirstLabel(t *testing.T) {
	r := newRig(t, accrete.Spec{Delay: 1}, parse("x|y", "1|", "2|")).reloaded()
	r.learn(parse("x|y", "3|0.5", "4|1.5"))
	want(t, "goals", []accrete.Goal{r.Spec().Goal, r.got.goal, r.reloaded().got.goal}, []accrete.Goal{"regress", "regress", "regress"})
	want(t, "rows, with no memo from the stand-in", r.got.learned, []learnedRow{
		{x: []float64{2}, label: nan, weight: 1}, {x: []float64{3}, label: 0.5, weight: 1, memo: []float32{0}},
	})
}

func TestKindThatOnlyRegresses(t *testing.T) {
	kind := new(recorder).kind()
	kind.Goals = []accrete.Goal{accrete.Regress}
	m := newModel(t, kind, accrete.Spec{})
	p, err := m.Predict(labelled(""))
	must(t, err)
	want(t, "untrained", p.Mean, []float64{nan})
	must(t, m.Learn(labelled("0", "1")))
	want(t, "goal", m.Spec().Goal, accrete.Regress)
}

func TestSpellingsOfOneClass(t *testing.T) {
	spec := accrete.Spec{Goal: accrete.Classify}
	r := newRig(t, spec, labelled("1.0", " 1 ", "TRUE", "-0", "0.50", "12345678901234567", "12345678901234568", "a", "A")).reloaded()
	r.learn(labelled("+1", "1,0", "true", "0", ".5"), counting(0, 2))
	want(t, "classes", r.Summary().Classes, []string{"1.0", "TRUE", "-0", "0.50", "12345678901234567", "12345678901234568", "a", "A"})
	want(t, "labels", r.labels(), []float64{0, 0, 1, 2, 3, 4, 5, 6, 7, 0, 0, 1, 2, 3, 2, 0})
}

func TestBlankLabelIsNoClass(t *testing.T) {
	r := newRig(t, accrete.Spec{}, labelled("a", "", " ", "NA", "null", "?", "NaN", "None"))
	s := r.Summary()
	want(t, "labels", r.labels(), []float64{0, nan, nan, nan, nan, nan, nan, 1})
	want(t, "summary", []any{s.Classes, s.Rows, s.Scored}, []any{[]string{"a", "None"}, 8, 2})
}
