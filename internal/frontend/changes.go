package frontend

import (
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/drift"
)

// ChangesAfter returns the changes that a model noticed after the given number of rows, largest first.
func ChangesAfter(m *accrete.Model, rows int64) []accrete.Change {
	changes := slices.DeleteFunc(m.Changes(), func(c accrete.Change) bool { return c.Row <= rows })
	slices.SortStableFunc(changes, drift.Compare)
	return changes
}

// Faults returns a note for each change that looks like a fault in the data. It leaves out the
// absent columns, which have a note of their own.
func Faults(changes []accrete.Change, absent []string) (notes []string) {
	for _, c := range changes {
		if c.Kind.IsFault() && !slices.Contains(absent, c.Column) {
			notes = append(notes, c.Detail)
		}
	}
	return notes
}
