// Package schema works out what each column holds and how it is spelled, and encodes
// tables as batches.
//
// A table goes through a [Binding]. Bind pairs its columns with the schema's. To learn it,
// Plan finds every reason to refuse it and changes nothing, Commit cannot fail, and
// Labels and Encode read its cells. To predict it, Spell takes the place of Plan and Commit.
package schema

import (
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/schema/internal/leak"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
)

// Input past these limits is refused. docs/input.md lists them.
const (
	maxColumns   = 100_000
	maxClasses   = 1000
	maxTasks     = 256
	maxNameBytes = 4096 // of a column, class or task
)

// A Schema is what a model knows of its columns, classes and tasks. It implements
// [learner.Numbering]. Only [Binding.Commit] and [Binding.Encode] grow it.
type Schema struct {
	Declared Declared
	Goal     learner.Goal   // empty until declared, or inferred from the first label
	View     learner.Schema // what learners are shown

	columns []*column
	inputs  []learner.Input
	classes vocabulary
	tasks   vocabulary
	dates   dateInputs

	// Revisions lists the verdicts that have been overturned.
	Revisions Revisions

	tally         *tally // the evidence for Goal; nil if that is beyond doubt
	early         earlyRows
	bursts        []burst
	wide          bool // it has too many sparse columns to list
	lacksEvidence bool // it comes from a file that kept none

	// Derived from columns.
	names         cell.NameIndex
	categoryBytes int64
}

// New returns a schema that has met no table.
func New(d Declared) *Schema {
	s := &Schema{Declared: d, Goal: d.Goal, names: cell.NewNameIndex()}
	s.View.Numbering = s
	if d.Goal == "" {
		s.tally = new(tally)
	}
	for _, a := range d.assignments() {
		for _, name := range a.names {
			if name = cell.Trim(name); s.named(name) == nil {
				s.add(&column{name: name, role: a.role})
			}
		}
	}
	return s
}

// named returns the column with exactly this name, or nil.
func (s *Schema) named(name string) *column {
	if i, ok := s.names.Exact(name); ok {
		return s.columns[i]
	}
	return nil
}

func (s *Schema) add(c *column) {
	c.index, c.hash = len(s.columns), hashName(c.name)
	c.axis = s.Declared.Time != "" && c.name == cell.Trim(s.Declared.Time)
	s.columns = append(s.columns, c)
	s.names.Add(c.name, c.index)
	s.categoryBytes += c.categories.size()
	if c.profile != nil {
		c.profile.Name(c.name)
	}
}

// Inputs returns the inputs, in order of first appearance.
func (s *Schema) Inputs() []learner.Input { return s.inputs }

// Categories returns the names of an input's categories by index, or nil if it is
// not categorical.
func (s *Schema) Categories(input int) []string {
	if c := s.named(s.inputs[input].Column); c != nil && s.inputs[input].Categorical {
		return c.categories.names
	}
	return nil
}

// Classes returns the class labels, in order of first appearance.
func (s *Schema) Classes() []string { return s.classes.names }

// Tasks returns the names of the tasks, in order of first appearance.
func (s *Schema) Tasks() []string { return s.tasks.names }

// Class returns the index of the class that name spells.
func (s *Schema) Class(name string) (int, bool) { return s.classes.find(termOf(name)) }

// BlockRows returns how many rows to encode at once: few enough that wide rows take little memory.
func (s *Schema) BlockRows() int {
	const mostRows, mostCells = 1024, 1 << 18
	return max(1, min(mostRows, mostCells/(len(s.inputs)+1)))
}

// addInputs gives c the inputs of a role.
func (s *Schema) addInputs(c *column, r role.Role, sparse bool) {
	c.inputAt[r] = len(s.inputs) + 1
	for i := range width(r) {
		in := learner.Input{
			Name: c.name, Column: c.name, Categorical: r == role.Category, Sparse: sparse && r == role.Number, Late: c.late,
		}
		switch r {
		case role.Number:
			in.Calendar = c.axis
		case role.Time:
			in.Name, in.Cyclic = in.Name+"."+timeParts[i], true
		case role.Text:
			in.Name, in.Sparse = in.Name+".word"+cell.FormatNumber(float64(i)), true
		}
		s.inputs = append(s.inputs, in)
	}
}

// Size returns roughly how many bytes the schema holds.
func (s *Schema) Size() int64 {
	const perColumn, perInput = 400, 64
	size := s.categoryBytes + s.early.size + int64(perColumn*len(s.columns)+perInput*len(s.inputs))
	for _, c := range s.columns {
		size += c.profile.Size() + int64(count(c.sample != nil)*bytesPerSample+count(c.leak != nil)*leak.Bytes)
	}
	return size
}

// DropCells forgets the early rows, the sampled values of each column, and the categories that were met only once.
func (s *Schema) DropCells() {
	s.classes.rivals, s.tasks.rivals = nil, nil
	s.early.close()
	s.bursts = nil
	if s.Goal.Numeric() { // its values are no classes, which are kept anyway
		s.tally = nil
	}
	for _, c := range s.columns {
		if p := c.profile; p != nil {
			c.profile = p.WithoutCells(c.name)
		}
		c.sample, c.leak = nil, nil
		s.categoryBytes -= c.categories.size()
		c.categories.candidates, c.categories.rivals = nil, nil
		s.categoryBytes += c.categories.size()
	}
}

// Code encodes s, or decodes into a new one. What it decodes must be able to grow from that.
func (s *Schema) Code(c *codec.Coder) {
	version := c.Version(2)
	c.String((*string)(&s.Goal))
	codec.Slice(c, &s.inputs, func(in *learner.Input) {
		c.String(&in.Name)
		c.String(&in.Column)
		c.Bool(&in.Categorical)
		if c.Bool(&in.Sparse); version >= 2 {
			c.Bool(&in.History)
			c.Bool(&in.Late)
		}
	})
	columns := s.columns
	codec.Slice(c, &columns, func(col **column) {
		codec.Pointer(c, col, func(col *column) { col.code(c, s.inputs, version) })
	})
	s.classes.code(c, maxClasses, version)
	s.tasks.code(c, maxTasks, version)
	if version >= 2 && !c.Failed() {
		for _, col := range columns {
			col.codeHabits(c)
			col.categories.codeSurveys(c)
		}
		s.classes.codeSurveys(c)
		s.tasks.codeSurveys(c)
		codec.Optional(c, &s.tally, func(t *tally) { t.code(c) })
		c.Bool(&s.wide)
		s.Revisions.code(c)
		s.early.code(c, s, len(columns))
		s.codeDates(c, columns)
		s.codeBursts(c)
	}
	if !c.Decoded() {
		return
	}
	declared := s.columns
	c.Check(len(columns) >= len(declared) && (s.Declared.Goal == "" || s.Declared.Goal == s.Goal), "schema for this spec")
	s.columns, s.names = nil, cell.NewNameIndex()
	for i, col := range columns {
		if i < len(declared) {
			sameRole := col.role == declared[i].role || declared[i].axis && col.role == role.Number
			c.Check(col.name == declared[i].name && sameRole && col.profile == nil, "declared column")
		} else {
			c.Check(col.role < role.Ignored && s.named(col.name) == nil, "column")
		}
		for part := 0; col.inputAt[role.Time] > 0 && part < len(timeParts) && c.Decoded(); part++ {
			s.inputs[col.inputAt[role.Time]-1+part].Cyclic = true
		}
		if s.add(col); col.axis && col.inputAt[role.Number] > 0 {
			s.inputs[col.inputAt[role.Number]-1].Calendar = true
		}
	}
	for _, d := range s.dates.inputs { // now that the columns know which is the axis
		s.inputs[d.at].Cyclic = d.described().Cyclic
	}
	s.lacksEvidence = version == 1
	s.checkRows(c, s.early.rows)
	s.early.measure()
}
