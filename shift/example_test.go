package shift_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"example.com/accrete/shift"
)

func Example() {
	names := []string{"temperature", "pressure"}
	random := rand.New(rand.NewPCG(1, 2))
	var before, after [][]float64
	for range 100 {
		before = append(before, []float64{20 + random.NormFloat64(), 1000 + 5*random.NormFloat64()})
		after = append(after, []float64{20 + random.NormFloat64(), 1005 + 5*random.NormFloat64()})
	}

	result, err := shift.Test(before, after, shift.Options{})
	if err != nil {
		log.Fatal(err)
	}
	most := result.Columns[0]
	fmt.Println("p =", result.PValue)
	fmt.Printf("%s moved from %.0f to %.0f\n", names[most.Index], most.MedianA, most.MedianB)
	// Output:
	// p = 0.005
	// pressure moved from 1000 to 1005
}
