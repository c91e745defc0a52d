package hmm_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"example.com/accrete"
	"example.com/accrete/hmm"
)

func Example() {
	// A pump idles, runs and idles again.
	noise, power := rand.New(rand.NewPCG(1, 1)), accrete.Column{Name: "power"}
	for _, level := range []float64{5, 40, 5} {
		for range 100 {
			power.Numbers = append(power.Numbers, level+noise.NormFloat64())
		}
	}
	model, err := accrete.New(hmm.Kind(), accrete.Spec{})
	if err != nil {
		log.Fatal(err)
	}
	if err := model.Learn(&accrete.Table{Columns: []accrete.Column{power}}); err != nil {
		log.Fatal(err)
	}
	timeline := model.Tables()["timeline"]
	for i := range timeline.Len() {
		fmt.Printf("rows %s to %s: state %s\n",
			timeline.Column("from_row").Cell(i), timeline.Column("to_row").Cell(i), timeline.Column("component").Cell(i))
	}
	// Output:
	// rows 1 to 100: state 0
	// rows 101 to 200: state 1
	// rows 201 to 300: state 0
}
