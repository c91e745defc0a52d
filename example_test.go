package accrete_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"example.com/accrete"
	"example.com/accrete/forest"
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
