package forest_test

import (
	"fmt"
	"math"
	"strings"

	"example.com/accrete"
	"example.com/accrete/forest"
)

// These examples draw on the generators of package synth, and must stops at an error.

func Example() {
	model := must(accrete.New(forest.Kind(), accrete.Spec{Target: "label"}))
	if err := model.Learn(generate("recurring", 6000, 1)); err != nil {
		panic(err)
	}
	log := model.Tables()["events"]
	for i, row := range log.Column("row").Numbers {
		if event := log.Column("event").Cell(i); strings.Contains(event, "concept") {
			fmt.Printf("near row %v: %s\n", 1000*math.Round(row/1000), event)
		}
	}
	// Output:
	// near row 2000: new concept
	// near row 4000: concept returned
}

// A row with a blank label shows the forest where the inputs cluster.
func Example_unlabelled() {
	rows := unlabel(generate("xor", 3000, 1), func(row int) bool { return row%100 == 0 })
	model := learn(accrete.Spec{Target: "label"}, rows)
	labelsOnly := learn(accrete.Spec{Target: "label", Params: accrete.Params{"unlabelled": false}}, rows)
	test := generate("xor", 1000, 2)
	fmt.Println(model.Summary().Scored, "labels; the rest helped:", accuracy(model, test) > accuracy(labelsOnly, test))
	// Output: 30 labels; the rest helped: true
}

// Half way through this stream some sensors change offset and gain, and the labels stop.
func Example_adapt() {
	stream := generate("sensor", 3000, 1)
	spec := accrete.Spec{Target: "label", Params: accrete.Params{"adapt": true}}
	model := learn(spec, unlabel(stream, func(row int) bool { return row < 1000 }))
	fmt.Println("shifts:", len(events(model, "shift")))
	fmt.Println("over 90% right:", accuracy(model, stream.Slice(2000, 3000)) > 90)
	// Output:
	// shifts: 1
	// over 90% right: true
}

// Two tasks with opposite labels on the same inputs.
func Example_tasks() {
	model := learn(accrete.Spec{Target: "label", Task: "task"},
		inTask("xor", generate("xor", 100, 1)), inTask("xnor", generate("xnor", 100, 2)))
	point := generate("xor", 1, 3)
	point.Columns[0].Numbers[0], point.Columns[1].Numbers[0] = 0.5, -0.5
	for _, task := range model.Summary().Tasks {
		fmt.Println(task, must(model.Predict(inTask(task, point))).Labels)
	}
	// Output:
	// xor [yes]
	// xnor [no]
}

// A group with a shape is split by sums over patches.
func Example_dictionary() {
	spec := accrete.Spec{Target: "label", Params: accrete.Params{"groups": "series=t0..t39:sequence"}}
	shapes := learn(spec, generate("patterns", 200, 1)).Tables()["splits"].Column("shape")
	fmt.Println(shapes.Cell(shapes.Len() - 1))
	// Output: difference of patches up to 8 long
}

// With two groups, either may be absent.
func Example_modalities() {
	rows := generate("sea", 2000, 1).Slice(0, 500)
	spec := accrete.Spec{Target: "label", Params: accrete.Params{"groups": "main=x0,x1;spare=x2"}}
	model := learn(spec, rows)
	p := must(model.Predict(&accrete.Table{Columns: []accrete.Column{
		{Name: "x0", Numbers: []float64{1, 9}}, {Name: "x1", Numbers: []float64{1, 9}},
	}}))
	fmt.Println(p.Findings.Absent, p.Labels[0] != p.Labels[1])
	// Output: [x2] true
}

// Costs choose actions without retraining. Here a doubtful row goes to a person.
func Example_costs() {
	model := learn(accrete.Spec{Target: "label"}, generate("xor", 1000, 1))
	rows := generate("xor", 2, 2)
	rows.Columns[0].Numbers, rows.Columns[1].Numbers = []float64{0.6, 0}, []float64{-0.6, 0}
	decisions := must(must(model.Predict(rows)).Decide(&accrete.Table{Columns: []accrete.Column{
		{Name: "action", Text: []string{"accept", "reject", "refer"}},
		{Name: "yes", Numbers: []float64{0, 20, 1}},
		{Name: "no", Numbers: []float64{20, 0, 1}},
	}}))
	fmt.Println(decisions.Column("action").Text)
	// Output: [accept refer]
}

// The forest keeps fewer rows rather than pass its budget.
func Example_budget() {
	model := learn(accrete.Spec{Target: "label", MaxMemory: 2 << 20}, generate("hyperplane", 3000, 1))
	fmt.Println(model.Summary().Bytes <= 2<<20)
	// Output: true
}

func Example_explain() {
	model := learn(accrete.Spec{Target: "label"}, generate("sea", 4000, 1).Slice(0, 1000))
	p := must(model.PredictWith(&accrete.Table{Columns: []accrete.Column{
		{Name: "x0", Numbers: []float64{0.5}}, {Name: "x1", Numbers: []float64{5}}, {Name: "x2", Numbers: []float64{5}},
	}}, accrete.Query{Explain: true}))
	fmt.Println("mostly", p.Explanations[0].Columns[0].Name)
	// Output: mostly x0
}
