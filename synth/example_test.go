package synth_test

import (
	"fmt"
	"log"

	"example.com/accrete/synth"
)

func Example() {
	sea, err := synth.Lookup("sea")
	if err != nil {
		log.Fatal(err)
	}
	table := sea.Table(1000, 1)
	for _, column := range table.Columns {
		fmt.Println(column.Name, column.Cell(0))
	}
	fmt.Println("changes at rows", sea.Changes(1000))
	// Output:
	// x0 4.57846
	// x1 0.234427
	// x2 1.40414
	// label no
	// changes at rows [250 500 750]
}
