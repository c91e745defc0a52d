package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema/internal/profile"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/table"
)

// ErrUnlike means that a column is plainly not what it was in the rows learned.
var ErrUnlike = errors.New("a column is unlike the model's")

// AllColumns stands for every column among those that are accepted.
const AllColumns = "*"

// Fewer filled cells than these, in a table or in a model, show nothing plainly.
const leastNewCells, leastKnownCells = 30, 50

// Compare looks for columns that are unlike the model's, once the table is spelled. It
// returns [ErrUnlike] if it finds any that are not accepted.
func (b *Binding) Compare(accept []string, acceptAll bool) error {
	for _, name := range accept {
		_, known := b.schema.names.Find(cell.Trim(name))
		if name != AllColumns && !known && b.table.Column(name) == nil && len(b.fields) > 0 {
			return fault.Spec("no column is named %s; correct its spelling in `accept`", fault.Quote(name))
		}
	}
	var refused, names []string
	for i := range b.fields {
		f := &b.fields[i]
		if f.column == nil || f.column.axis && f.role == role.Number { // time may leap
			continue
		}
		evidence := ""
		if b.numeric(f) {
			evidence = f.newUnit(f.column.sampleAs(role.Number))
		}
		if evidence == "" && b.Len() >= leastNewCells {
			evidence = b.unlike(f)
		}
		if f.unlike = evidence != ""; !f.unlike {
			continue
		}
		evidence = fmt.Sprintf("column %s %s", fault.Quote(f.column.name), evidence)
		if !acceptAll && !b.accepts(accept, f) {
			refused, names = append(refused, evidence), append(names, f.column.name)
		} else if len(b.accepted) < maxExamples {
			b.accepted = append(b.accepted, b.table.Errorf("%s", evidence).Error())
		}
	}
	if refused == nil {
		return nil
	}
	return fault.Of(ErrUnlike, "%s and on: %s; correct the input or, if it is right, give `accept` with %s",
		b.table.Place(0), strings.Join(refused[:min(len(refused), 3)], ", and "), fault.List(names))
}

// NoteAccepted adds the evidence on the columns that Compare has let pass, unless there is some already.
func (b *Binding) NoteAccepted(found *table.Findings) {
	if found.Unlike == nil {
		found.Unlike = b.accepted
	}
}

func (b *Binding) accepts(accept []string, f *field) bool {
	return slices.ContainsFunc(accept, func(name string) bool {
		at, ok := b.schema.names.Find(cell.Trim(name))
		return name == AllColumns || ok && at == f.column.index
	})
}

// unlike says how f differs from its column, if it plainly does.
func (b *Binding) unlike(f *field) string {
	r, revised := f.column.role, f.role != f.column.role
	if f.role == role.Target {
		r, revised = targetRole(b.schema.Goal), b.Goal != b.schema.Goal
	}
	known := f.column.sampleAs(r)
	switch {
	case known == nil || known.cells < leastKnownCells:
		return ""
	case revised && (r == role.Category || known.distinct() == 1),
		revised && r == role.Number && known.distinct() <= profile.MostCodes:
		return ""
	case revised: // only codes or a placeholder give way to a table in which nothing fits
		asBefore := *f
		asBefore.role = r
		return b.unreadable(&asBefore)
	case r == role.Category && f.role == role.Target:
		return b.strangeLabels(f)
	case r == role.Category:
		return b.strangeCategories(f, known)
	}
	if evidence := b.unreadable(f); evidence != "" || r != role.Number {
		return evidence
	}
	return b.rescaled(f, known)
}

// unreadable finds a column of numbers, booleans or times in which no cell is one.
func (b *Binding) unreadable(f *field) string {
	var examples []string
	dirty := 0
	for row := range f.cells.Text {
		text := cell.Trim(f.cells.Text[row])
		if cell.Blank(text) {
			continue
		}
		if b.fits(f, row) {
			return ""
		}
		if dirty++; len(examples) < 3 && !slices.Contains(examples, text) {
			examples = append(examples, text)
		}
	}
	if dirty < leastNewCells || len(examples) < 2 { // one word throughout stands for a blank
		return ""
	}
	return fmt.Sprintf("has no cell that is %s, but %s", b.wanted(f), fault.List(examples))
}
