package accrete_test

import (
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
)

func TestAccentsMatchHoweverEncoded(t *testing.T) {
	table := func(e string) *accrete.Table {
		return &accrete.Table{Columns: []accrete.Column{
			{Name: "caf" + e, Text: []string{"cr" + e + "me", "noir"}},
			{Name: "y", Text: []string{"sucr" + e, "amer"}},
		}}
	}
	m, err := accrete.New(forest.Kind(), accrete.Spec{Target: "y"})
	for _, e := range []string{"\u00e9", "e\u0301"} {
		if err == nil {
			err = m.Learn(table(e))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	summary, categories := m.Summary(), m.Tables()["columns"].Column("categories").Numbers
	if len(summary.Classes) != 2 || len(summary.Columns) != 2 || categories[1] != 2 {
		t.Errorf("got classes %q, columns %v and categories %v; want two of each", summary.Classes, summary.Columns, categories)
	}
}
