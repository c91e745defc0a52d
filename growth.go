package accrete

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/accrete/internal/cell"
)

// Learning grows the schema in two steps. plan finds every reason to refuse a
// table, and changes nothing; commit cannot fail.

// plan works out what the table's columns are, and checks that they can be learned.
func (b *binding) plan(goals []Goal, strict bool) error {
	if b.target == nil && b.goal.hasTarget() {
		return b.lacks(b.spec.Target, "name the column to predict (`target`), or add it with empty cells if these rows have no labels")
	}
	if b.task == nil && b.spec.Task != "" {
		return b.lacks(b.spec.Task, "add it, as the model takes each row's task from it")
	}
	if b.sequence == nil && b.spec.Sequence != "" {
		return b.lacks(b.spec.Sequence, "add it, as the model takes each row's sequence from it")
	}
	if err := b.checkNewColumns(); err != nil {
		return err
	}
	b.inferRoles()
	if b.goal == "" {
		if b.goal = inferGoal(b.target.cells); b.goal != "" && !slices.Contains(goals, b.goal) {
			b.goal = goals[0]
		}
	}
	b.spell()
	return cmp.Or(b.checkNames(), b.checkWidth(), b.checkCells(strict))
}

func (b *binding) checkNewColumns() error {
	var names map[string]bool
	for i := range b.fields {
		if b.fields[i].column != nil {
			continue
		}
		name := cell.Trim(b.fields[i].cells.Name)
		if len(name) > maxNameBytes {
			return fmt.Errorf("%sthe column name %s is longer than %d bytes; check that the file has a header", b.table.prefix(), quote(name), maxNameBytes)
		}
		if names[name] {
			return b.repeated(name)
		}
		if names == nil {
			names = map[string]bool{}
		}
		names[name] = true
	}
	if len(b.schema.columns)+len(names) > maxColumns {
		return fmt.Errorf("%sthe model would have more than %d columns; drop some", b.table.prefix(), maxColumns)
	}
	return nil
}

func (b *binding) inferRoles() {
	candidates := 0
	for i := range b.fields {
		candidates += count(b.fields[i].role < roleIgnored)
	}
	for i := range b.fields {
		f := &b.fields[i]
		if f.column == nil {
			f.profile = new(profile)
		}
		if f.profile != nil {
			f.inferRole(candidates == 1, b.wantsText)
		}
	}
}

func (f *field) inferRole(alone, wantsText bool) {
	if f.role == roleEmpty && firstValue(f.cells) < f.cells.Len() {
		if f.role = declaredRole(f.cells); f.role != roleEmpty {
			f.profile = nil
			return
		}
	}
	if next := f.profile.with(f.cells); next != f.profile {
		f.role, f.profile = next.role(cell.Trim(f.cells.Name), alone), next
		if wantsText && (f.role == roleCategory || f.role == roleID) && (alone || next.words >= 3*next.cells && 2*next.phrases >= next.cells) {
			f.role = roleText // short or repeated texts are better than none
		}
		if next.settled() {
			f.profile = nil
		}
	}
}

// declaredRole returns the role that c's type leaves no doubt of, if there is one.
func declaredRole(c *Column) role {
	switch {
	case c.Categorical:
		return roleCategory
	case len(c.Times) > 0:
		return roleTime
	case len(c.Numbers) > 0:
		if sure, likely := namedAsID(cell.Trim(c.Name)); !sure && !likely {
			return roleNumber
		}
	}
	return roleEmpty
}

// firstValue returns the first row in which c is not blank, or its length.
func firstValue(c *Column) int {
	for i := range c.Len() {
		if _, ok := hashCell(c, i); ok {
			return i
		}
	}
	return c.Len()
}

func (b *binding) checkNames() error {
	if b.task != nil {
		if err := b.checkRoom(b.task, &b.schema.tasks, maxTasks-1, "tasks; group them into fewer"); err != nil {
			return err
		}
	}
	for i := 0; b.sequence != nil && i < len(b.sequence.cells.Text); i++ {
		if name := cell.Trim(b.sequence.cells.Text[i]); len(name) > maxNameBytes {
			return b.tooLong(b.sequence, i, name)
		}
	}
	if b.target == nil || b.goal.numeric() {
		return nil
	}
	return b.checkRoom(b.target, &b.schema.classes, maxClasses, "classes; if the target is a quantity, start again with `goal=regress`")
}

// checkRoom checks that the names in f would fit in known.
func (b *binding) checkRoom(f *field, known *vocabulary, limit int, advice string) error {
	var added vocabulary
	for i := range f.cells.Len() {
		if !b.term.read(f.cells, i) {
			continue
		}
		if _, ok := known.find(&b.term); ok {
			continue
		}
		if len(b.term.key) > maxNameBytes {
			return b.tooLong(f, i, b.term.text)
		}
		if len(known.names)+added.intern(&b.term) >= limit {
			return fmt.Errorf("%s: %s makes more than %d %s", b.place(f, i), quote(b.term.name()), limit, advice)
		}
	}
	return nil
}

func (b *binding) tooLong(f *field, row int, name string) error {
	return fmt.Errorf("%s: %s is longer than %d bytes; use a shorter name", b.place(f, row), quote(name), maxNameBytes)
}

// needsInputs reports whether learning the table gives f's column new inputs.
func (f *field) needsInputs() bool {
	return f.role.width() > 0 && (f.column == nil || f.column.inputAt[f.role] == 0) && firstValue(f.cells) < f.cells.Len()
}

func (b *binding) checkWidth() error {
	width := len(b.schema.inputs)
	for i := range b.fields {
		if f := &b.fields[i]; f.needsInputs() {
			width += f.role.width()
		}
	}
	if width > maxColumns {
		return fmt.Errorf("%sthe columns would give more than %d inputs, with %d for each text; ignore some (`ignore`)", b.table.prefix(), maxColumns, wordBuckets)
	}
	if need := int64(b.spec.Delay+b.spec.Batch-1) * pendingRowSize(width); need > b.spec.pendingBudget() {
		return fmt.Errorf("%srows that wait for their labels or their batch would take %d bytes, over an eighth of the memory budget; lower `delay` or `batch`, or raise `max_memory`", b.table.prefix(), need)
	}
	return nil
}

// commit records the plan in the schema.
func (b *binding) commit() {
	s := b.schema
	s.goal = b.goal
	type arrival struct {
		row    int
		column *column
	}
	var arrivals []arrival
	for i := range b.fields {
		f := &b.fields[i]
		if f.column == nil {
			f.column = &column{name: strings.Clone(cell.Trim(f.cells.Name))}
			s.add(f.column)
		}
		c := f.column
		c.seen, c.role, c.profile, c.decimal, c.dateOrder = true, f.role, f.profile, f.decimal, f.dateOrder
		if f.needsInputs() {
			arrivals = append(arrivals, arrival{b.firstGiven(f.cells), c})
		}
	}
	// In order of their first values, inputs get the same numbers wherever the
	// stream is cut into tables.
	slices.SortStableFunc(arrivals, func(a, b arrival) int { return a.row - b.row })
	for _, a := range arrivals {
		s.addInputs(a.column, a.column.role, b.table.Sparse)
	}
}

// firstGiven returns the first row that could not have left c out.
func (b *binding) firstGiven(c *Column) int {
	if row := slices.IndexFunc(c.Numbers, func(v float64) bool { return v != 0 }); b.table.Sparse && row >= 0 {
		return row
	}
	return firstValue(c)
}

// checkNamed reports a column that the spec names but no table has had.
func (b *binding) checkNamed() error {
	for i, c := range b.schema.columns {
		if !c.seen && !b.present[i] && !b.table.Sparse && c.role != roleTarget {
			return b.lacks(c.name, "correct its spelling in the options")
		}
	}
	return nil
}
