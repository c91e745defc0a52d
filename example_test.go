package accrete_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"example.com/accrete"
	"example.com/accrete/forest"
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

	customers, err := tableio.ReadFile("testdata/customers.csv", tableio.Options{})
	check(err)
	model, err := accrete.New(forest.Kind(), accrete.Spec{Target: "churned"})
	check(err)
	check(model.Learn(customers))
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
	fmt.Println(progress.Rows, evaluation.Rows, evaluation.Metrics["accuracy"] > evaluation.Metrics["majority_accuracy"])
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
