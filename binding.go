package accrete

import (
	"fmt"
	"slices"

	"example.com/accrete/internal/array"
	"example.com/accrete/internal/cell"
)

// A binding pairs the columns of one table with those of a schema, so that names
// are resolved once. Making one changes nothing in the schema.
type binding struct {
	schema *Schema
	spec   *Spec
	table  *Table
	goal   Goal

	wantsText bool // the learner reads [Batch.Text]

	fields       []field // in the table's order
	target, task *field  // nil if absent
	sequence     *field
	present      []bool // by the schema's columns
	term         term
	sequenceName string // the latest, which its rows share
}

// A field is a column of the table with what is known of it.
type field struct {
	cells              *Column
	column             *column // nil if the schema lacks it
	decimal, dateOrder spelling

	// role and profile are the column's, or what they become if the table is learned.
	role    role
	profile *profile
}

// match resolves the table's names: exactly if possible, else ignoring case.
func (b *binding) match(m *Model, t *Table) error {
	if err := t.check(); err != nil {
		return err
	}
	s := m.schema
	*b = binding{
		schema: s, spec: &m.spec, table: t, goal: s.goal, term: b.term, wantsText: m.kind.Text,
		fields: resize(b.fields, len(t.Columns)), present: resize(b.present, len(s.columns)),
	}
	clear(b.present)
	for i := range t.Columns {
		b.fields[i] = field{cells: &t.Columns[i]}
		if c := s.byName[cell.Trim(t.Columns[i].Name)]; c != nil && !b.claim(&b.fields[i], c) {
			return b.repeated(c.name)
		}
	}
	for i := range b.fields {
		if f := &b.fields[i]; f.column == nil {
			if c := s.byFoldedName[cell.FoldName(f.cells.Name)]; c != nil && !b.claim(f, c) && b.hasTwin(f) {
				return b.repeated(cell.Trim(f.cells.Name))
			}
		}
	}
	return nil
}

func (b *binding) hasTwin(f *field) bool {
	return slices.ContainsFunc(b.fields, func(other field) bool {
		return other.cells != f.cells && cell.Trim(other.cells.Name) == cell.Trim(f.cells.Name)
	})
}

// claim pairs f with c, unless another field has it.
func (b *binding) claim(f *field, c *column) bool {
	if b.present[c.index] {
		return false
	}
	b.present[c.index] = true
	f.column, f.role, f.profile, f.decimal, f.dateOrder = c, c.role, c.profile, c.decimal, c.dateOrder
	switch c.role {
	case roleTarget:
		b.target = f
	case roleTask:
		b.task = f
	case roleSequence:
		b.sequence = f
	}
	return true
}

func (b *binding) repeated(name string) error {
	return fmt.Errorf("%stwo columns are named %s; rename one", b.table.prefix(), quote(name))
}

// lacks reports that the table has no column of this name.
func (b *binding) lacks(name, remedy string) error {
	names := array.Tabulate(len(b.fields), func(i int) string { return b.fields[i].cells.Name })
	return fmt.Errorf("%sno column is named %s; %s. The columns are %s", b.table.prefix(), quote(name), remedy, list(names))
}

// numeric reports whether f's cells are read as numbers.
func (b *binding) numeric(f *field) bool {
	return f.role == roleNumber || f.role == roleTarget && b.goal.numeric()
}

// spell settles how this table writes its numbers and dates.
func (b *binding) spell() {
	commas, dayFirsts := 0, 0
	for i := range b.fields {
		switch f := &b.fields[i]; {
		case b.numeric(f):
			f.decimal = f.decimal.given(decimalEvidence(f.decimal.sample(f.cells.Text)))
			commas += f.decimal.vote()
		case f.role == roleTime:
			f.dateOrder = f.dateOrder.given(dateEvidence(f.dateOrder.sample(f.cells.Text)))
			dayFirsts += f.dateOrder.vote()
		}
	}
	for i := range b.fields {
		f := &b.fields[i]
		f.decimal, f.dateOrder = f.decimal.among(commas), f.dateOrder.among(dayFirsts)
		if b.spec.Decimal != "" {
			f.decimal = spelling{b.spec.Decimal == "comma", byProof}
		}
		if b.spec.DateOrder != "" {
			f.dateOrder = spelling{b.spec.DateOrder == "dmy", byProof}
		}
	}
}

// absent names the schema's input columns that the table lacks.
func (b *binding) absent() []string {
	var names []string
	for i, c := range b.schema.columns[:len(b.present)] {
		if !b.present[i] && c.inputAt[c.role] > 0 && !b.table.Sparse {
			names = append(names, c.name)
		}
	}
	return slices.Clip(names)
}

// release drops the binding's references to its table.
func (b *binding) release() {
	clear(b.fields)
	b.table, b.term.text = nil, ""
}
