package forecast_test

import (
	"fmt"
	"log"

	"example.com/accrete"
	"example.com/accrete/forecast"
)

func Example() {
	rows := accrete.NewTable("quarter", "visitors")
	for i := range 40 {
		rows.AddRow(fmt.Sprintf("%dQ%d", 2015+i/4, 1+i%4), []int{20, 50, 90, 30}[i%4])
	}
	model, err := accrete.New(forecast.Kind(), accrete.Spec{Target: "visitors", Time: "quarter", Ahead: 3})
	if err != nil {
		log.Fatal(err)
	}
	if err := model.Learn(rows); err != nil {
		log.Fatal(err)
	}
	next, err := model.Forecast(nil, accrete.Query{})
	if err != nil {
		log.Fatal(err)
	}
	for i, time := range next.Times {
		fmt.Printf("%s: %.0f\n", time, next.Mean[i])
	}
	// Output:
	// 2025-01-01: 20
	// 2025-04-01: 50
	// 2025-07-01: 90
}
