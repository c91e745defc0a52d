package schema

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/schema/internal/profile"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
)

// earlyRows holds every row that a model has taken in, for as long as its verdicts rest
// on few, so that it can learn them again if one is overturned or some are forgotten.
type earlyRows struct {
	rows   []Row
	size   int64
	closed bool // some row was not kept, and so none is
}

// A Row is an encoded row that is kept to be learned again.
type Row struct {
	learner.Notes
	inputs []keptInput // those that are not absent
	cells  []keptCell  // those that the inputs do not spell out, by rising column
}

type keptInput struct {
	input int
	value float64
}

type keptCell struct {
	column int
	text   string // for an id, only its disguise
}

// NewRow returns a copy of an encoded row, which may stop short.
func (s *Schema) NewRow(x []float64, notes learner.Notes) Row {
	r := Row{Notes: notes}
	r.Memo, r.Text, r.Terms = nil, strings.Clone(r.Text), slices.Clone(r.Terms)
	r.Origin.Keys = slices.Clone(r.Origin.Keys)
	for j, v := range x {
		if cmp.Compare(v, s.inputs[j].Absent()) != 0 { // NaN equals NaN here
			r.inputs = append(r.inputs, keptInput{j, v})
		}
	}
	return r
}

// Clone returns a copy of r that can be recoded.
func (r *Row) Clone() Row {
	c := *r
	c.Terms, c.Origin.Keys, c.cells = slices.Clone(r.Terms), slices.Clone(r.Origin.Keys), slices.Clone(r.cells)
	return c
}

// Traced reports whether r has an origin.
func (r *Row) Traced() bool { return r.Origin.Print != 0 }

// Input returns one of r's inputs, or NaN if there is no such input.
func (s *Schema) Input(r *Row, input int) float64 {
	if input < 0 {
		return math.NaN()
	}
	byInput := func(in keptInput, input int) int { return in.input - input }
	if at, found := slices.BinarySearchFunc(r.inputs, input, byInput); found {
		return r.inputs[at].value
	}
	return s.inputs[input].Absent()
}

// Fill makes dst a batch of the rows.
func (s *Schema) Fill(dst *learner.Batch, rows []Row) {
	dst.Reset(&s.View, len(rows))
	for i := range rows {
		x := dst.Row(i)
		for j := range x {
			x[j] = s.inputs[j].Absent()
		}
		for _, in := range rows[i].inputs {
			x[in.input] = in.value
		}
		*dst.Notes(i) = rows[i].Notes
	}
}

// Size returns roughly how many bytes r takes.
func (r *Row) Size() int64 {
	size := 200 + 16*len(r.inputs) + learner.KeyBytes*len(r.Origin.Keys) +
		learner.TermBytes*len(r.Terms) + len(r.Text) + len(r.Sequence)
	for _, c := range r.cells {
		size += 24 + len(c.text)
	}
	return int64(size)
}

// EarlyRows returns all the rows that the model has taken in, if they are still kept.
func (s *Schema) EarlyRows() (rows []Row, kept bool) { return s.early.rows, !s.early.closed }

func (e *earlyRows) close() { *e = earlyRows{closed: true} }

func (e *earlyRows) measure() {
	e.size = 0
	for i := range e.rows {
		e.size += e.rows[i].Size()
	}
}

// EarlyRowCount is how many rows are early, if they fit the budget.
const EarlyRowCount = profile.SampleCells

// isEarly reports whether a row that follows so many is. Labels may stay at zero for long,
// and the goal is then in doubt.
func (s *Schema) isEarly(rows int) bool {
	t := s.tally
	return rows < EarlyRowCount || t != nil && t.varied() < profile.SettlingCells && 2*t.numbers >= t.labels
}

// Keep adds to the early rows a block that has been encoded from row from on. The labels
// are those of the whole table.
func (b *Binding) Keep(block *learner.Batch, from int, labels []float64) {
	s, e := b.schema, &b.schema.early
	for i := 0; i < block.Len() && !e.closed; i++ {
		r := s.NewRow(block.Row(i), *block.Notes(i))
		r.Label = labels[from+i]
		for j := range b.fields {
			if f := &b.fields[j]; f.column.profile != nil || f == b.target && s.tally != nil {
				s.keepCell(&r, f.column, cell.Trim(f.cells.Cell(from+i)))
			}
		}
		slices.SortFunc(r.cells, func(a, b keptCell) int { return a.column - b.column })
		if e.size += r.Size(); e.size > s.Declared.CategoryBudget/2 || !s.isEarly(len(e.rows)) {
			e.close()
		} else {
			e.rows = append(e.rows, r)
		}
	}
}

// keepCell adds a cell's text to r, unless its inputs spell that.
func (s *Schema) keepCell(r *Row, c *column, text string) {
	switch {
	case cell.Blank(text):
	case c.role == role.ID:
		r.cells = append(r.cells, keptCell{c.index, disguise(text)})
	case text != s.spell(r, c):
		r.cells = append(r.cells, keptCell{c.index, strings.Clone(text)})
	}
}

// disguise returns what is kept of an id, which should not lie in a model's file.
func disguise(id string) string { return strconv.FormatUint(cell.Hash(id), 36) }

// spell returns the cell of c that r's inputs or label stand for, if they say.
func (s *Schema) spell(r *Row, c *column) string {
	v, names := r.Label, s.Classes()
	if c.role != role.Target {
		input := c.inputAt[c.role] - 1
		if width(c.role) != 1 || input < 0 {
			return ""
		}
		v, names = s.Input(r, input), c.categories.names
	}
	switch {
	case math.IsNaN(v):
		return ""
	case c.role == role.Category, c.role == role.Target && !s.Goal.Numeric():
		if v < 0 || v >= float64(len(names)) {
			return ""
		}
		return names[int(v)]
	case c.role == role.Boolean:
		return strconv.FormatBool(v != 0)
	case v == float64(float32(v)): // as a learner may have stored it
		return cell.FormatNumber(cell.Widen(float32(v)))
	}
	return cell.FormatNumber(v)
}

func (e *earlyRows) code(c *codec.Coder, s *Schema, columns int) {
	c.Bool(&e.closed)
	s.codeRows(c, &e.rows, columns)
}

// CodeRows encodes or decodes some rows of a schema that is whole.
func (s *Schema) CodeRows(c *codec.Coder, rows *[]Row) {
	if s.codeRows(c, rows, len(s.columns)); c.Decoded() {
		s.checkRows(c, *rows)
	}
}

func (s *Schema) codeRows(c *codec.Coder, rows *[]Row, columns int) {
	codec.Slice(c, rows, func(r *Row) {
		c.Float64(&r.Label)
		c.Between(0, learner.MaxWeight, &r.Weight)
		c.Index(&r.Task, 0, max(1, len(s.Tasks())))
		c.String(&r.Sequence)
		c.String(&r.Text)
		learner.CodeTime(c, &r.Time)
		learner.CodeOrigin(c, &r.Origin)
		learner.CodeTerms(c, &r.Terms)
		codec.Slice(c, &r.inputs, func(in *keptInput) {
			c.Index(&in.input, 0, len(s.inputs))
			c.Float64(&in.value)
		})
		codec.Slice(c, &r.cells, func(k *keptCell) {
			c.Index(&k.column, 0, columns)
			c.String(&k.text)
		})
	})
}

// checkRows vets rows that have been decoded, once s is whole.
func (s *Schema) checkRows(c *codec.Coder, rows []Row) {
	usable := func(v float64) bool { return !(math.Abs(v) > cell.MaxNumber) }
	within := func(v float64, names []string) bool { return math.IsNaN(v) || v >= 0 && v < float64(len(names)) }
	for i := range rows {
		r := &rows[i]
		c.Check(usable(r.Label) && (s.Goal.Numeric() || within(r.Label, s.Classes())), "kept label")
		c.Check(s.Goal != learner.Count || !(r.Label < 0), "kept count")
		for _, in := range r.inputs {
			known := !s.inputs[in.input].Categorical || within(in.value, s.Categories(in.input))
			c.Check(usable(in.value) && known, "kept cell")
		}
	}
}
