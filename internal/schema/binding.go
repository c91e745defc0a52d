package schema

import (
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema/internal/profile"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// A Binding pairs the columns of one table with those of a schema, so that names
// are resolved once. Making one changes nothing in the schema.
type Binding struct {
	schema *Schema
	given  *table.Table
	table  *table.Table // the same rows, with the entries that are columns to the schema expanded

	// These are the schema's or, after Plan, what they become if the table is learned.
	Goal  learner.Goal
	Width int // the number of inputs
	wide  bool

	partial bool // the table has only some columns of rows that were learned before

	bursts  []burst // the schema's, and after Plan the table's too
	strays  []stray
	leftOut []int // the columns of strays, rising

	// Far says that the rows are predicted in bulk, and may lie any way past those learned.
	Far bool

	fields            []field // in the table's order
	target, task      *field  // nil if absent
	sequence, time    *field
	weight, labelTime *field
	present           []bool        // by the schema's columns
	moments           []cell.Moment // of the row being encoded, by the schema's columns
	accepted          []string      // the evidence on the columns that Compare has let pass
	term              term
	tally             *tally // the schema's, or what it becomes
	drafts            drafts
	sequenceName      string // the latest, which its rows share
}

// drafts is the memory in which Plan works, so that it changes nothing.
type drafts struct {
	profiles []profile.Profile // by field
	tally    tally
	hashes   []uint64 // of the rows, once they are needed
}

// A field is a column of the table with what is known of it.
type field struct {
	cells              *table.Column
	column             *column // nil if the schema lacks it
	decimal, dateOrder spelling
	clock              clock
	unit               *cell.Unit
	headerUnit         *cell.Unit // of its bare numbers, if its name has one that its column's lacks
	evidence           evidence   // of its spelling
	unlike             bool       // its column's earlier cells

	// role and profile are the column's, or what they become if the table is learned.
	role    role.Role
	profile *profile.Profile

	truths bool // its numbers are 0 and 1, which this table writes as words
}

// Bind resolves the table's names: each by the closest spelling that is free. It reuses b's memory.
func (b *Binding) Bind(s *Schema, t *table.Table) error {
	if err := t.Check(); err != nil {
		return err
	}
	return b.pair(s, t, s.layOut(t))
}

func (b *Binding) pair(s *Schema, given, t *table.Table) error {
	*b = Binding{
		schema: s, given: given, table: t, wide: s.wide,
		Goal: s.Goal, Width: len(s.inputs), term: b.term, moments: b.moments,
		tally: s.tally, drafts: drafts{b.drafts.profiles, b.drafts.tally, b.drafts.hashes[:0]},
		fields:  slices.Grow(b.fields[:0], len(t.Columns))[:len(t.Columns)],
		present: slices.Grow(b.present[:0], len(s.columns))[:len(s.columns)],
	}
	clear(b.present)
	for i := range t.Columns {
		b.fields[i] = field{cells: &t.Columns[i]}
		if c := s.named(cell.Trim(t.Columns[i].Name)); c != nil && !b.claim(&b.fields[i], c) {
			return b.repeated(c.name)
		}
	}
	for form := 1; form < len(cell.NameForms); form++ {
		for i := range b.fields {
			if f := &b.fields[i]; f.column == nil {
				if at, ok := s.names.In(form, f.cells.Name); ok && !b.claim(f, s.columns[at]) && b.hasTwin(f) {
					return b.repeated(cell.Trim(f.cells.Name))
				}
			}
		}
	}
	b.pairByUnits()
	return nil
}

func (b *Binding) hasTwin(f *field) bool {
	return slices.ContainsFunc(b.fields, func(other field) bool {
		return other.cells != f.cells && cell.Trim(other.cells.Name) == cell.Trim(f.cells.Name)
	})
}

// claim pairs f with c, unless another field has it.
func (b *Binding) claim(f *field, c *column) bool {
	if b.present[c.index] {
		return false
	}
	b.present[c.index] = true
	f.column, f.role, f.profile, f.decimal, f.dateOrder = c, c.role, c.profile, c.decimal, c.dateOrder
	f.unit = c.unit
	if f.noteTruths(); c.axis {
		b.time = f
	}
	switch c.role {
	case role.Time:
		f.clock = c.clock
	case role.Target:
		b.target = f
	case role.Task:
		b.task = f
	case role.Sequence:
		b.sequence = f
	case role.Weight:
		b.weight = f
	case role.LabelTime:
		b.labelTime = f
	}
	return true
}

// noteTruths finds whether f is a column of 0 and 1 that has come as the likes of yes and no.
func (f *field) noteTruths() {
	p := f.profile
	f.truths = (f.role == role.Number || f.role == role.Target) && (p == nil || p.OnlyBits())
	for i := 0; f.truths && i < len(f.cells.Text); i++ {
		text := cell.Trim(f.cells.Text[i])
		_, ok := cell.Truth(text)
		// Without a profile, a lone T may be anything, such as a trace of rain.
		f.truths = cell.Blank(text) || ok && (p != nil || len(text) > 1 || len(f.cells.Text) >= profile.LeastIDCells)
	}
}

func (b *Binding) repeated(name string) error {
	return b.table.Errorf("two columns are named %s; rename one", fault.Quote(name))
}

// lacks reports that the table has no column of this name.
func (b *Binding) lacks(name, remedy string) error {
	var names []string
	for _, c := range b.table.Columns {
		names = append(names, c.Name)
	}
	return b.table.Errorf("no column is named %s; %s. The columns are %s", fault.Quote(name), remedy, fault.List(names))
}

// numeric reports whether f's cells are read as numbers.
func (b *Binding) numeric(f *field) bool {
	return f.role == role.Number || f.role == role.Target && b.Goal.Numeric()
}

// Absent names the schema's input columns that the table lacks.
func (b *Binding) Absent() []string {
	var names []string
	for i, c := range b.schema.columns[:len(b.present)] {
		if !b.present[i] && c.inputAt[c.role] > 0 && !b.table.Sparse {
			names = append(names, c.name)
		}
	}
	return slices.Clip(names)
}

// Release drops the binding's references to its table.
func (b *Binding) Release() {
	clear(b.fields)
	b.given, b.table, b.term.text = nil, nil, ""
}

// Rebind turns b to other rows, whose columns are those of its table.
func (b *Binding) Rebind(t *table.Table) {
	b.given, b.table = t, t
	for i := range t.Columns {
		b.fields[i].cells = &t.Columns[i]
	}
}

// Pick turns b to the listed rows of its table.
func (b *Binding) Pick(rows []int) {
	given, laidOut := b.given, b.given != b.table
	if b.Rebind(b.table.Pick(rows)); laidOut {
		b.given = given.Pick(rows)
	}
}

// Len returns the number of rows.
func (b *Binding) Len() int { return b.table.Len() }

// IgnoreTarget keeps the labels, their times and the weights from being checked, as when rows are only predicted.
func (b *Binding) IgnoreTarget() {
	if b.weight = nil; b.labelTime != nil {
		b.labelTime.role, b.labelTime = role.Ignored, nil
	}
	if b.target != nil {
		b.target.role = role.Ignored
	}
}
