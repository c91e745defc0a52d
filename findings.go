package accrete

import (
	"fmt"

	"example.com/accrete/internal/cell"
)

// Findings lists what was amiss in some rows without stopping the work.
type Findings struct {
	// DirtyCells counts the cells that were taken as missing because they did not
	// fit their column, such as a word or an infinity among numbers.
	DirtyCells int64    `json:"dirty_cells"`
	Examples   []string `json:"dirty_examples,omitempty"` // the first few, with their places

	// Absent names the model's columns that the first table lacked.
	Absent []string `json:"absent_columns,omitempty"`
}

const maxExamples = 5

func (found *Findings) addDirty(b *binding, f *field, row int) {
	if found.DirtyCells++; len(found.Examples) < maxExamples {
		found.Examples = append(found.Examples, b.describeDirty(f, row))
	}
}

func (b *binding) place(f *field, row int) string {
	return fmt.Sprintf("%s, column %s", b.table.place(row), quote(cell.Trim(f.cells.Name)))
}

func (b *binding) describeDirty(f *field, row int) string {
	wanted := "a usable number"
	switch {
	case f.role == roleBoolean:
		wanted = "true or false"
	case f.role == roleTime:
		wanted = "a date or time"
	case f.role == roleTarget && b.goal == Count:
		wanted = "a count"
	}
	return fmt.Sprintf("%s: %s is not %s", b.place(f, row), quote(f.cells.Cell(row)), wanted)
}

// checkCells reports the first dirty cell, if strict.
func (b *binding) checkCells(strict bool) error {
	var scratch [len(timeParts)]float64
	for row := 0; strict && row < b.table.Len(); row++ {
		for i := range b.fields {
			if f := &b.fields[i]; !b.readValue(scratch[:], f, row) {
				return fmt.Errorf("%s; correct it, or leave out `strict` to count it as missing", b.describeDirty(f, row))
			}
		}
	}
	return nil
}
