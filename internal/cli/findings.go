package cli

import (
	"fmt"

	"example.com/accrete"
)

// describeFindings returns a note for each thing that was amiss in the rows.
func describeFindings(found accrete.Findings) []string {
	var notes []string
	if len(found.Absent) > 0 {
		notes = append(notes, describeAbsent("the input", found.Absent))
	}
	if found.DirtyCells > 0 {
		note := counted(found.DirtyCells, "cell") + " did not fit and counted as missing (--strict stops instead):"
		for _, example := range found.Examples {
			note += "\n    " + oneLine(example)
		}
		notes = append(notes, note)
	}
	return notes
}

func describeAbsent(input string, columns []string) string {
	return fmt.Sprintf("%s lacks %s of the model, taken as missing: %s", input, counted(len(columns), "column"), listed(columns))
}

// addDirty adds the dirty cells of one table to a total.
func addDirty(total, found *accrete.Findings) {
	const mostExamples = 5
	total.DirtyCells += found.DirtyCells
	total.Examples = append(total.Examples, found.Examples...)
	total.Examples = total.Examples[:min(len(total.Examples), mostExamples)]
}
