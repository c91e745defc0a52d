package match_test

import (
	"fmt"
	"log"

	"example.com/accrete/match"
)

func Example() {
	m, err := match.Fit([]match.Site{
		{Name: "north", Atoms: [][]float64{{0.1, 5.0}, {9.9, 1.1}}},
		{Name: "south", Atoms: [][]float64{{10.1, 0.9}, {-0.1, 5.2}}},
	}, match.Options{})
	if err != nil {
		log.Fatal(err)
	}

	// A site that joins later leaves the ids as they were.
	if err := m.Put(match.Site{Name: "east", Atoms: [][]float64{{20, 8}, {0, 5.1}}}); err != nil {
		log.Fatal(err)
	}
	for _, c := range m.Components() {
		fmt.Printf("%d at %.1f:", c.ID, c.Mean)
		for _, member := range c.Members {
			fmt.Printf(" %s[%d]", member.Site, member.Atom)
		}
		fmt.Println()
	}
	// Output:
	// 0 at [0.0 5.1]: north[0] south[1] east[1]
	// 1 at [10.0 1.0]: north[1] south[0]
	// 2 at [20.0 8.0]: east[0]
}
