package accrete_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/gp"
	"example.com/accrete/mixture"
	"example.com/accrete/synth"
	"example.com/accrete/tableio"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Learn from a file, save the model, load it and predict.
func Example() {
	folder, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { check(os.RemoveAll(folder)) }()
	path := filepath.Join(folder, "churn.acc")

	model, err := accrete.New(forest.Kind(), accrete.Spec{Target: "churned"})
	check(err)
	rows, err := tableio.Open("testdata/customers.csv", tableio.Options{})
	check(err)
	_, err = model.LearnFrom(context.Background(), accrete.LearnOptions{}, rows)
	check(err)
	check(rows.Close())
	check(model.Save(path))

	model, err = accrete.Load(path, forest.Kind())
	check(err)
	prediction, err := model.Predict(&accrete.Table{Columns: []accrete.Column{
		{Name: "plan", Text: []string{"free", "pro"}},
		{Name: "monthly", Numbers: []float64{0, 30}},
		{Name: "age", Numbers: []float64{25, 25}},
	}})
	check(err)
	fmt.Println(prediction.Labels)
	// Output: [yes no]
}

// Learn and predict a row at a time, from structs or maps.
func ExampleModel_LearnRow() {
	type customer struct {
		Plan    string
		Calls   int   `accrete:"support_calls"`
		Churned *bool // nil until it is known
	}
	model, err := accrete.New(forest.Kind(), accrete.Spec{Target: "churned"})
	check(err)
	for i := range 200 {
		check(model.LearnRow(customer{Plan: "basic", Calls: i % 7, Churned: new(i%7 > 3)}))
	}

	answer, err := model.PredictRow(customer{Plan: "basic", Calls: 6})
	check(err)
	fmt.Println(answer.Label, answer.Probabilities["true"] > 0.9)

	answer, err = model.PredictRow(map[string]any{"support_calls": 1})
	check(err)
	fmt.Println(answer.Label, answer.Findings.Absent)
	// Output:
	// true true
	// false [Plan]
}

// Learn a stream of any length a table at a time, and then score rows without learning them.
func ExampleModel_LearnFrom() {
	ctx := context.Background()
	model, err := accrete.New(forest.Kind(), accrete.Spec{Target: "label"})
	check(err)
	sea, err := synth.Lookup("sea")
	check(err)

	// A tableio.Reader is a source too.
	progress, err := model.LearnFrom(ctx, accrete.LearnOptions{}, sea.Stream(400, 1))
	check(err)
	evaluation, err := model.Evaluate(ctx, accrete.Query{}, accrete.SourceOf(sea.Table(100, 2)))
	check(err)
	scores := evaluation.Metrics
	fmt.Println(progress.Rows, evaluation.Rows, scores["accuracy"] > scores["majority_accuracy"])
	// Output: 400 100 true
}

// Merge the models of two sites, which need not pool their rows.
func ExampleMerge() {
	customers, err := tableio.ReadFile("testdata/customers.csv", tableio.Options{})
	check(err)
	var sites []*accrete.Model
	for _, rows := range []*accrete.Table{customers.Slice(0, 120), customers.Slice(120, 200)} {
		model, err := accrete.New(forest.Kind(), accrete.Spec{Target: "churned"})
		check(err)
		check(model.Learn(rows))
		sites = append(sites, model)
	}
	merged, notes, err := accrete.Merge(sites, accrete.MergeOptions{Names: []string{"north", "south"}})
	check(err)
	fmt.Println(merged.Rows(), merged.Tables()["sites"].Column("site").Text, notes)
	// Output: 200 [north south] []
}

// Say what the columns hold, in place of what would be inferred, and see what the model made of them.
func ExampleSpec() {
	model, err := accrete.New(forest.Kind(), accrete.Spec{
		Target: "late", Goal: accrete.Classify,
		Ignore: []string{"courier"}, Categorical: []string{"zip"}, Numeric: []string{"kg"}, Text: []string{"note"},
		Decimal: "comma", DateOrder: "dmy",
		Params: accrete.Params{"preset": "fast"}, Seed: 7, MaxMemory: 16 << 20, Batch: 1, Delay: 1, Level: 0.8,
	})
	check(err)
	parcels := accrete.NewTable("sent", "courier", "zip", "kg", "note", "late")
	parcels.AddRow("03/04/2025", "Ann", "1010", "1,250", "fragile", "no")
	parcels.AddRow("04/04/2025", "Bo", "8020", "0,800", "", "yes")
	check(model.Learn(parcels))

	columns := model.Tables()["columns"]
	fmt.Println(columns.Column("column").Text)
	fmt.Println(columns.Column("type").Text)
	fmt.Println(model.Summary().Pending, "row waits for its label")
	// Output:
	// [late courier zip kg note sent]
	// [target ignored category number text time]
	// 1 row waits for its label
}

// Learn only what has been added to an input since the last time.
func ExampleLearnOptions() {
	customers, err := tableio.ReadFile("testdata/customers.csv", tableio.Options{})
	check(err)
	model, err := accrete.New(forest.Kind(), accrete.Spec{Target: "churned"})
	check(err)
	opts := accrete.LearnOptions{Resume: true, Strict: true}
	for _, rows := range []int{150, 200} {
		progress, err := model.LearnFrom(context.Background(), opts, accrete.SourceOf(customers.Slice(0, rows)))
		check(err)
		fmt.Println("skipped", progress.Skipped, "and learned", progress.Rows)
	}
	// Output:
	// skipped 0 and learned 150
	// skipped 150 and learned 50
}

// A model without a target says how unusual each row is.
func ExampleModel_Predict_anomaly() {
	model, err := accrete.New(mixture.Kind(), accrete.Spec{})
	check(err)
	readings := accrete.NewTable("celsius")
	for i := range 500 {
		readings.AddRow(20 + float64(i%11)/10)
	}
	check(model.Learn(readings))
	prediction, err := model.Predict(&accrete.Table{Columns: []accrete.Column{
		{Name: "celsius", Numbers: []float64{20.5, 90}},
	}})
	check(err)
	fmt.Println(prediction.Anomaly[1] > 10*prediction.Anomaly[0])
	// Output: true
}

// Ask which doses to try for one patient. Package gp shows the whole loop.
func ExampleModel_Suggest() {
	model, err := accrete.New(gp.Kind(), accrete.Spec{Target: "pain", Goal: accrete.Regress})
	check(err)
	points, err := model.Suggest(accrete.Search{
		Bounds:   []accrete.Bound{{Column: "dose", Lower: 1, Upper: 8, Whole: true}},
		Given:    &accrete.Table{Columns: []accrete.Column{{Name: "age", Numbers: []float64{41}}}},
		Minimize: true, Count: 4, Strategy: accrete.ThompsonSampling, Seed: 1,
	})
	check(err)
	fmt.Println(points.Len(), "values of", points.Columns[0].Name)
	// Output: 4 values of dose
}

// Tell apart the ways in which a model file may fail to open.
func ExampleDecode() {
	for _, content := range []string{"plan,age\n", "\x89ACC\r\n"} {
		_, err := accrete.Decode(strings.NewReader(content), int64(len(content)), forest.Kind())
		switch {
		case errors.Is(err, accrete.ErrNotModel):
			fmt.Println("another kind of file")
		case errors.Is(err, accrete.ErrDamaged):
			fmt.Println("cut short or altered")
		case errors.Is(err, accrete.ErrNewer):
			fmt.Println("from a later release")
		}
	}
	// Output:
	// another kind of file
	// cut short or altered
}
