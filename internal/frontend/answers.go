package frontend

import (
	"fmt"

	"example.com/accrete"
	"example.com/accrete/internal/phrase"
)

// CheckKept refuses a table that lacks a column which is to be copied beside its answers.
func CheckKept(t *accrete.Table, names []string) error {
	for _, name := range names {
		if !t.Sparse && len(t.Columns) > 0 && t.Column(name) == nil {
			return fmt.Errorf("%s: no column is named %q; give `keep` some of %s",
				t.Source, name, phrase.Listed(ColumnNames(t)))
		}
	}
	return nil
}

// KeptColumn returns such a column, which is empty or zero if the table lacks it.
func KeptColumn(t *accrete.Table, name string) accrete.Column {
	t = t.Expand(func(entry string) bool { return entry == name })
	switch c := t.Column(name); {
	case c != nil:
		kept := *c
		kept.Name = name
		return kept
	case t.Sparse:
		return accrete.Column{Name: name, Numbers: make([]float64, t.Len())}
	}
	return accrete.Column{Name: name, Text: make([]string, t.Len())}
}

// AddFindings adds the dirty cells and unlike columns of one table to a total.
func AddFindings(total, found *accrete.Findings) {
	const mostExamples = 5
	if total.Unlike == nil {
		total.Unlike = found.Unlike
	}
	total.DirtyCells += found.DirtyCells
	total.Examples = append(total.Examples, found.Examples...)
	total.Examples = total.Examples[:min(len(total.Examples), mostExamples)]
}
