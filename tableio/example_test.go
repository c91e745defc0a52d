package tableio_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"example.com/accrete/tableio"
)

// This converts a spreadsheet's export to JSON Lines.
func Example() {
	const export = "Orders in March;;\r\n;;\r\ncity;amount;paid\r\nOslo;12,50;yes\r\nLima;;no\r\n"
	r := tableio.NewReader(strings.NewReader(export), "orders.csv", tableio.Options{})
	w, err := tableio.NewWriter(os.Stdout, "jsonl")
	if err != nil {
		log.Fatal(err)
	}
	for {
		table, err := r.Next(context.Background())
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			log.Fatal(err)
		}
		if err := w.Write(table); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(r.Notes()[0])
	// Output:
	// {"city":"Oslo","amount":"12,50","paid":"yes"}
	// {"city":"Lima","amount":null,"paid":"no"}
	// orders.csv: the header is line 3; skipped 1 title row above it
}

func ExampleReadFile() {
	table, err := tableio.ReadFile("testdata/same/table.parquet", tableio.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Len(), "rows of", len(table.Columns), "columns")
	// Output: 200 rows of 5 columns
}
