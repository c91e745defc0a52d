package topics_test

import (
	"fmt"
	"log"

	"example.com/accrete"
	"example.com/accrete/topics"
)

func Example() {
	model, err := accrete.New(topics.Kind(), accrete.Spec{})
	if err != nil {
		log.Fatal(err)
	}
	err = model.Learn(&accrete.Table{Columns: []accrete.Column{{Name: "text", Text: []string{
		"The moon and the planet orbit the sun.",
		"Mix the flour with butter and sugar.",
		"A planet is in orbit, with its moon, around a sun.",
		"Rub the butter into the flour, then the sugar.",
		"The sun lights the orbit of each planet and moon.",
		"Sugar, flour and butter make the dough.",
	}}}})
	if err != nil {
		log.Fatal(err)
	}
	p, err := model.Predict(&accrete.Table{Columns: []accrete.Column{{Name: "text", Text: []string{
		"More sugar, please.", "Is that the moon?", "We are out of flour.",
	}}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(model.Summary().ComponentIDs), "topics")
	fmt.Println(p.Components[0] == p.Components[1], p.Components[0] == p.Components[2])
	// Output:
	// 2 topics
	// false true
}
