package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema/internal/profile"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// Plan works out what the table's columns are, and checks that they can be learned.
// After [ErrAmbiguous] alone, the table can still be committed.
func (b *Binding) Plan(goals []learner.Goal) error {
	if err := b.admitFeatures(); err != nil {
		return err
	}
	if err := b.leaveOutStrays(); err != nil {
		return err
	}
	if b.target == nil && b.Goal.HasTarget() {
		return b.lacks(b.schema.Declared.Target, "name the column to predict (`target`), "+
			"or add it with empty cells if these rows have no labels")
	}
	if b.task == nil && b.schema.Declared.Task != "" {
		return b.lacks(b.schema.Declared.Task, "add it, as the model takes each row's task from it")
	}
	if b.sequence == nil && b.schema.Declared.Sequence != "" {
		return b.lacks(b.schema.Declared.Sequence, "add it, as the model takes each row's sequence from it")
	}
	if b.time == nil && b.schema.Declared.Time != "" {
		return b.lacks(b.schema.Declared.Time, "add it, as the model takes each row's time from it")
	}
	if b.weight == nil && b.schema.Declared.RowWeight != "" {
		return b.lacks(b.schema.Declared.RowWeight, "add it, as the model takes each row's weight from it")
	}
	if err := cmp.Or(b.checkNewColumns(), b.planAxis()); err != nil {
		return err
	}
	b.inferRoles()
	b.inferGoal(goals)
	spelled := b.Spell()
	return cmp.Or(b.checkNames(), b.checkWidth(), spelled, b.CheckWeights())
}

func (b *Binding) checkNewColumns() error {
	var names map[string]bool
	for i := range b.fields {
		if b.fields[i].column != nil {
			continue
		}
		name := cell.Trim(b.fields[i].cells.Name)
		if len(name) > maxNameBytes {
			return b.table.Errorf("the column name %s is longer than %d bytes; check that the file has a header",
				fault.Quote(name), maxNameBytes)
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
		return b.table.Errorf("the model would have more than %d columns; drop some", maxColumns)
	}
	return nil
}

func (b *Binding) inferRoles() {
	candidates := 0
	for i := range b.fields {
		candidates += count(b.fields[i].role < role.Ignored)
	}
	if n := len(b.fields); len(b.drafts.profiles) < n {
		b.drafts.profiles = append(b.drafts.profiles, make([]profile.Profile, n-len(b.drafts.profiles))...)
	}
	for i := range b.fields {
		if f := &b.fields[i]; f.column == nil || f.profile != nil {
			in := profile.Circumstances{Alone: candidates == 1, WantsText: b.schema.Declared.WholeText}
			b.inferRole(f, &b.drafts.profiles[i], in)
		}
	}
}

// inferRole judges f by all its cells so far, which it counts in draft.
func (b *Binding) inferRole(f *field, draft *profile.Profile, in profile.Circumstances) {
	if r := declaredRole(f.cells, b.table.Sparse); r != role.Empty && (f.role == role.Empty || f.role == r) &&
		firstValue(f.cells) < f.cells.Len() {
		f.role, f.profile = r, nil
		return
	}
	if f.column == nil {
		f.profile = profile.New(cell.Trim(f.cells.Name))
	}
	draft.Set(f.profile)
	f.profile = draft
	for row := range f.cells.Len() {
		draft.Read(f.cells, row, f.role == role.ID, b.rowHash)
		if f.role == role.Empty && draft.Cells() == profile.SampleCells {
			f.role = draft.Verdict(f.role, in) // as it would be if the table ended here
		}
	}
	f.role = draft.Verdict(f.role, in)
	f.noteTruths()
}

// rowHash returns a short hash of one of the table's rows.
func (b *Binding) rowHash(row int) int32 {
	if len(b.drafts.hashes) == 0 {
		b.drafts.hashes = append(b.drafts.hashes, make([]uint64, b.Len())...)
		for i := range b.fields {
			addHashes(b.drafts.hashes, b.fields[i].cells, 0, b.table.Sparse)
		}
	}
	return int32(b.drafts.hashes[row])
}

// declaredRole returns the role that c's type leaves no doubt of, if there is one.
func declaredRole(c *table.Column, sparse bool) role.Role {
	switch {
	case c.Categorical:
		return role.Category
	case len(c.Times) > 0:
		return role.Time
	case len(c.Numbers) > 0 && sparse:
		if sure, likely := profile.NamedAsID(cell.Trim(c.Name)); !sure && !likely {
			return role.Number
		}
	}
	return role.Empty
}

// firstValue returns the first row in which c is not blank, or its length.
func firstValue(c *table.Column) int {
	for i := range c.Len() {
		if _, ok := hashCell(c, i); ok {
			return i
		}
	}
	return c.Len()
}

func (b *Binding) checkNames() error {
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
	if b.target == nil || b.Goal.Numeric() {
		return nil
	}
	const advice = "classes; if the target is a quantity, start again with `goal=regress`"
	return b.checkRoom(b.target, &b.schema.classes, maxClasses, advice)
}

// checkRoom checks that the names in f would fit in known.
func (b *Binding) checkRoom(f *field, known *vocabulary, limit int, advice string) error {
	if known.hasAll(f.cells) {
		return nil
	}
	trial := known.clone()
	trial.survey(f.cells)
	for i := range f.cells.Len() {
		if !trial.read(&b.term, f.cells, i) {
			continue
		}
		if len(b.term.key) > maxNameBytes {
			return b.tooLong(f, i, b.term.text)
		}
		if trial.intern(&b.term) >= max(limit, len(known.names)) {
			return fmt.Errorf("%s: %s makes more than %d %s", b.place(f, i), fault.Quote(b.term.name()), limit, advice)
		}
	}
	return nil
}

func (b *Binding) tooLong(f *field, row int, name string) error {
	return fmt.Errorf("%s: %s is longer than %d bytes; use a shorter name",
		b.place(f, row), fault.Quote(name), maxNameBytes)
}

// needsInputs reports whether learning the table gives f's column new inputs.
func (f *field) needsInputs() bool {
	return width(f.role) > 0 && (f.column == nil || f.column.inputAt[f.role] == 0) &&
		firstValue(f.cells) < f.cells.Len()
}

func (b *Binding) checkWidth() error {
	for i := range b.fields {
		f := &b.fields[i]
		if f.role == role.Time {
			f.learnClock()
		}
		b.Width += count(f.needsInputs())*width(f.role) + count(f.lacksMeasures())*mostMeasures
	}
	if b.Width > maxColumns {
		return b.table.Errorf("the columns would give more than %d inputs, with %d for each text; ignore some (`ignore`)",
			maxColumns, wordBuckets)
	}
	return nil
}

// Commit records the planned columns in the schema. The goal is the caller's to set.
func (b *Binding) Commit() {
	s := b.schema
	s.wide = b.wide
	b.commitBursts()
	type arrival struct {
		row int
		*field
	}
	var arrivals []arrival
	// A sparse table lacks no column: those that it leaves out are zero.
	begun := !b.table.Sparse && slices.ContainsFunc(s.columns, func(c *column) bool { return c.seen })
	for i := range b.fields {
		f := &b.fields[i]
		if f.column == nil {
			f.column = &column{name: strings.Clone(cell.Trim(f.cells.Name))}
			s.add(f.column)
		}
		c := f.column
		c.late = c.late || begun && !c.seen
		c.seen, c.role, c.decimal, c.dateOrder = true, f.role, f.decimal, f.dateOrder
		c.profile, c.unit = c.profile.Updated(f.profile), f.unit
		if c.index >= s.sampled() {
			c.profile.Thin()
		}
		if f.role == role.Time {
			c.clock = f.clock
		}
		if f.unlike && c.sample != nil {
			c.sample.open = true
		}
		if f.needsInputs() || f.lacksMeasures() {
			arrivals = append(arrivals, arrival{b.firstGiven(f.cells), f})
		}
	}
	b.commitGoal()
	b.survey()
	// In order of their first values, inputs get the same numbers wherever the
	// stream is cut into tables.
	slices.SortStableFunc(arrivals, func(a, b arrival) int { return a.row - b.row })
	for _, a := range arrivals {
		if a.needsInputs() {
			s.addInputs(a.column, a.role, b.table.Sparse)
		}
		if a.lacksMeasures() {
			s.addMeasures(a.column)
		}
	}
}

// firstGiven returns the first row that could not have left c out.
func (b *Binding) firstGiven(c *table.Column) int {
	if row := slices.IndexFunc(c.Numbers, func(v float64) bool { return v != 0 }); b.table.Sparse && row >= 0 {
		return row
	}
	return firstValue(c)
}

// CheckNamed reports a column that the spec names but no table has had.
func (b *Binding) CheckNamed() error {
	for i, c := range b.schema.columns {
		if !c.seen && !b.present[i] && !b.table.Sparse && c.role != role.Target {
			return b.lacks(c.name, "correct its spelling in the options")
		}
	}
	return nil
}
