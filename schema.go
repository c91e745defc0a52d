package accrete

import (
	"math"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
)

// A Schema numbers a model's inputs, classes and tasks. Only learning grows it,
// and an index never changes its meaning. It owns the slices that it returns.
type Schema struct {
	goal    Goal // empty until given, or inferred from the first label
	columns []*column
	inputs  []Input
	classes vocabulary
	tasks   vocabulary

	// Derived from columns.
	byName, byFoldedName map[string]*column
	categoryBytes        int64
}

// An Input is one number in a row of a [Batch]. Most columns give one input; a
// time or a text gives several.
type Input struct {
	Name        string // the column's name, with a suffix if it gives several
	Column      string
	Categorical bool // the number is the index of a category
	Sparse      bool // the input was zero, not missing, in rows before it appeared
}

// Inputs returns the inputs, in order of first appearance.
func (s *Schema) Inputs() []Input { return s.inputs }

// Categories returns the names of an input's categories by index, or nil if it is
// not categorical. Like [Batch.Schema], it may list some from later rows.
func (s *Schema) Categories(input int) []string {
	if c := s.byName[s.inputs[input].Column]; c != nil && s.inputs[input].Categorical {
		return c.categories.names
	}
	return nil
}

// Classes returns the class labels, in order of first appearance.
func (s *Schema) Classes() []string { return s.classes.names }

// Tasks returns the names of the tasks, in order of first appearance.
func (s *Schema) Tasks() []string { return s.tasks.names }

// Absent returns the value that the input had before it appeared.
func (in Input) Absent() float64 {
	if in.Sparse {
		return 0
	}
	return math.NaN()
}

// A role is what a column is to the model.
type role int

// Model files store these numbers, so new roles go at the end.
const (
	roleEmpty role = iota
	roleNumber
	roleBoolean
	roleCategory
	roleTime
	roleText
	roleID
	roleIgnored
	roleTarget
	roleTask
	roleSequence
	roleCount
)

func (r role) String() string {
	return [roleCount]string{"empty", "number", "boolean", "category", "time", "text", "id", "ignored", "target", "task", "sequence"}[r]
}

// wordBuckets is how many inputs the words of a text are hashed into.
const wordBuckets = 512

var timeParts = [...]string{"hour", "weekday", "month"}

// width returns how many inputs a column in this role gives.
func (r role) width() int {
	return [roleCount]int{roleNumber: 1, roleBoolean: 1, roleCategory: 1, roleTime: len(timeParts), roleText: wordBuckets}[r]
}

// A column is what the schema knows of one named column.
type column struct {
	index   int // in Schema.columns
	name    string
	hash    uint64 // of the folded name
	role    role
	profile *profile // the evidence for role; nil once that is settled
	seen    bool     // false if so far only the spec has named it

	// inputAt holds, for each role that the column has had, one more than the
	// index of its first input. Inputs of an outgrown role stay missing.
	inputAt [roleCount]int

	decimal, dateOrder spelling
	categories         categorySet
}

func newSchema(spec *Spec) *Schema {
	s := &Schema{goal: spec.Goal}
	for _, a := range spec.assignments() {
		for _, name := range a.names {
			if name = cell.Trim(name); s.byName[name] == nil {
				s.add(&column{name: name, role: a.role})
			}
		}
	}
	return s
}

func (s *Schema) add(c *column) {
	c.index = len(s.columns)
	s.columns = append(s.columns, c)
	s.register(c)
}

func (s *Schema) register(c *column) {
	if s.byName == nil {
		s.byName, s.byFoldedName = map[string]*column{}, map[string]*column{}
	}
	s.byName[c.name] = c
	folded := cell.FoldName(c.name)
	if c.hash = cell.Hash(folded); s.byFoldedName[folded] == nil {
		s.byFoldedName[folded] = c
	}
}

// addInputs gives c the inputs of a role.
func (s *Schema) addInputs(c *column, r role, sparse bool) {
	c.inputAt[r] = len(s.inputs) + 1
	for i := range r.width() {
		in := Input{Name: c.name, Column: c.name, Categorical: r == roleCategory, Sparse: sparse && r == roleNumber}
		switch r {
		case roleTime:
			in.Name += "." + timeParts[i]
		case roleText:
			in.Name, in.Sparse = in.Name+".word"+cell.FormatNumber(float64(i)), true
		}
		s.inputs = append(s.inputs, in)
	}
}

// cells returns the part of an encoded row that c fills, if any.
func (c *column) cells(row []float64) []float64 {
	at := c.inputAt[c.role] - 1
	if at < 0 {
		return nil
	}
	return row[at : at+c.role.width()]
}

func (s *Schema) size() int64 {
	const perColumn, perInput = 400, 64
	return s.categoryBytes + int64(perColumn*len(s.columns)+perInput*len(s.inputs))
}

func (s *Schema) code(c *codec.Coder, spec *Spec) {
	c.Version(1)
	c.String((*string)(&s.goal))
	codec.Slice(c, &s.inputs, func(in *Input) {
		c.String(&in.Name)
		c.String(&in.Column)
		c.Bool(&in.Categorical)
		c.Bool(&in.Sparse)
	})
	codec.Slice(c, &s.columns, func(col **column) {
		codec.Pointer(c, col, func(col *column) { col.code(c, s.inputs) })
	})
	s.classes.code(c, maxClasses)
	s.tasks.code(c, maxTasks)
	if !c.Decoded() {
		return
	}
	for i, col := range s.columns {
		c.Check(s.byName[col.name] == nil, "column name")
		col.index = i
		s.register(col)
		s.categoryBytes += col.categories.size()
	}
	c.Check(s.follows(spec), "schema for this spec")
}

// follows reports whether s is one that could have grown from spec.
func (s *Schema) follows(spec *Spec) bool {
	named := newSchema(spec).columns
	for i, col := range s.columns {
		if i < len(named) && (col.name != named[i].name || col.role != named[i].role || col.profile != nil) ||
			i >= len(named) && col.role >= roleIgnored {
			return false
		}
	}
	return len(s.columns) >= len(named) && (spec.Goal == "" || spec.Goal == s.goal)
}

func (c *column) code(coder *codec.Coder, inputs []Input) {
	coder.String(&c.name)
	coder.Index((*int)(&c.role), 0, int(roleCount))
	codec.Optional(coder, &c.profile, func(p *profile) { p.code(coder) })
	coder.Bool(&c.seen)
	for r := range roleCount {
		if r.width() > 0 {
			coder.Index(&c.inputAt[r], 0, max(1, len(inputs)-r.width()+2))
			coder.Check(c.inputAt[r] == 0 || inputs[c.inputAt[r]-1].Categorical == (r == roleCategory), "input")
		}
	}
	c.decimal.code(coder)
	c.dateOrder.code(coder)
	c.categories.code(coder)
}
