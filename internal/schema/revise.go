package schema

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema/internal/profile"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// A Revision is a verdict that later rows overturned.
type Revision struct {
	Row    int64  `json:"row"` // the first that was read the new way
	Column string `json:"column"`

	// From and To are types of column or, for the target, goals.
	From string `json:"from"`
	To   string `json:"to"`

	// Relearned counts the earlier rows that were learned again.
	Relearned int64 `json:"relearned"`
}

// OfGoal reports whether the model's goal changed, which starts its scores afresh.
func (r Revision) OfGoal() bool {
	return r.To == string(learner.Classify) || r.To == string(learner.Regress)
}

func (r Revision) String() string {
	text := fmt.Sprintf("the type of column %s is now %s, not %s", fault.Quote(r.Column), r.To, r.From)
	if r.OfGoal() {
		text = fmt.Sprintf("the goal for column %s is now %s, not %s, and scores start afresh",
			fault.Quote(r.Column), r.To, r.From)
	}
	switch {
	case r.Relearned > 0:
		return fmt.Sprintf("%s; %d of the %d earlier rows were learned again", text, r.Relearned, r.Row-1)
	case r.OfGoal():
		return text + "; no earlier rows were stored to learn again"
	}
	return text + "; the model learns it from here on"
}

// Revisions is the record of a schema's revisions.
type Revisions struct {
	Latest    []Revision
	Relearned int64 // rows, in all
	Lost      int64 // rows that the present learner never saw
}

const maxRevisions = 256

// Add records revisions.
func (l *Revisions) Add(revisions []Revision) {
	l.Latest = append(l.Latest, revisions...)
	l.Latest = slices.Delete(l.Latest, 0, max(0, len(l.Latest)-maxRevisions))
}

func (l *Revisions) code(c *codec.Coder) {
	c.Count(&l.Relearned)
	c.Count(&l.Lost)
	codec.Slice(c, &l.Latest, func(r *Revision) {
		c.Count(&r.Row)
		c.String(&r.Column)
		c.String(&r.From)
		c.String(&r.To)
		c.Count(&r.Relearned)
	})
}

// A Reviser carries rows over from the verdicts that a table overturns to the new ones.
// Call Read before the table is committed, and Recode after its labels are read.
type Reviser struct {
	Revisions []Revision // which lack their rows
	Goal      bool       // it is among them

	binding *Binding
	fields  []*field    // of each revision
	cells   table.Table // of each revision, in the rows
}

// Reviser returns nil unless the planned table overturns a verdict.
func (b *Binding) Reviser() *Reviser {
	var r *Reviser
	for i := range b.fields {
		f := &b.fields[i]
		var revision Revision
		switch {
		case f == b.target && b.schema.Goal != "" && b.Goal != b.schema.Goal:
			revision = Revision{Column: f.column.name, From: string(b.schema.Goal), To: string(b.Goal)}
		case f.column != nil && f.column.role != role.Empty && !f.column.axis && f.role != f.column.role:
			revision = Revision{Column: f.column.name, From: f.column.role.String(), To: f.role.String()}
		default:
			continue
		}
		if r == nil {
			r = &Reviser{binding: b}
		}
		r.Revisions, r.fields, r.Goal = append(r.Revisions, revision), append(r.fields, f), r.Goal || f == b.target
	}
	return r
}

// Read recovers the rows' cells in the revised columns. It returns how many rows have
// any that will be of use.
func (r *Reviser) Read(rows []Row) (useful int) {
	s, has := r.binding.schema, make([]bool, len(rows))
	for _, f := range r.fields {
		c, texts := f.column, make([]string, len(rows))
		// An id is known again only if this table has it too.
		ids := map[string]string{}
		for i := 0; c.role == role.ID && i < f.cells.Len(); i++ {
			ids[disguise(cell.Trim(f.cells.Cell(i)))] = cell.Trim(f.cells.Cell(i))
		}
		for i := range rows {
			at := slices.IndexFunc(rows[i].cells, func(k keptCell) bool { return k.column == c.index })
			switch {
			case at < 0:
				texts[i] = s.spell(&rows[i], c)
			case c.role == role.ID:
				texts[i] = ids[rows[i].cells[at].text]
			default:
				texts[i] = rows[i].cells[at].text
			}
			if !has[i] && texts[i] != "" && f.role != role.ID {
				has[i], useful = true, useful+1
			}
		}
		r.cells.Columns = append(r.cells.Columns, table.Column{Name: c.name, Text: texts})
	}
	return useful
}

// Recode encodes the revised columns of the rows that were read, as they are now understood.
func (r *Reviser) Recode(rows []Row) error {
	s := r.binding.schema
	var b Binding
	if err := b.Bind(s, &r.cells); err != nil {
		return err
	}
	b.partial = true
	b.survey()
	defer r.binding.survey()
	if r.Goal {
		b.relabel(rows)
	}
	revised := make([]bool, len(s.inputs))
	for j, in := range s.inputs {
		c := s.named(in.Column)
		revised[j] = c != nil && b.present[c.index]
	}
	var block, old learner.Batch
	for from := 0; from < len(rows); from += block.Len() {
		to := min(from+s.BlockRows(), len(rows))
		b.Encode(&block, from, to, true, new(table.Findings))
		s.Fill(&old, rows[from:to])
		for i := range block.Len() {
			for j, v := range block.Row(i) {
				if revised[j] {
					old.Row(i)[j] = v
				}
			}
			b.recodeRow(&rows[from+i], from+i, old.Row(i), block.Notes(i))
		}
	}
	s.early.measure()
	return nil
}

func (b *Binding) relabel(rows []Row) {
	classes, cells := &b.schema.classes, b.target.cells
	for i := range rows {
		var label [1]float64
		label[0] = math.NaN()
		if b.Goal.Numeric() {
			b.readValue(label[:], b.target, i)
		} else if classes.read(&b.term, cells, i) && len(b.term.key) <= maxNameBytes {
			if _, known := classes.find(&b.term); known || len(classes.names) < maxClasses {
				label[0] = float64(classes.intern(&b.term))
			}
		}
		rows[i].Label = label[0]
	}
}

// recodeRow gives r, which is the table's row, new inputs, and the text and terms of the revised columns.
func (b *Binding) recodeRow(r *Row, row int, x []float64, revised *learner.Notes) {
	cells := slices.DeleteFunc(r.cells, func(k keptCell) bool { return b.present[k.column] })
	*r = b.schema.NewRow(x, r.Notes)
	r.cells, r.Text = cells, strings.Trim(r.Text+"\n"+revised.Text, "\n")
	for _, f := range b.fields {
		b.schema.keepCell(r, f.column, f.cells.Text[row])
		r.Terms = slices.DeleteFunc(r.Terms, func(t learner.Term) bool { return t.Column == uint32(f.column.hash) })
	}
	r.Terms = append(r.Terms, revised.Terms...)
	for _, key := range revised.Origin.Keys {
		sameColumn := func(k learner.Key) bool { return k.Column == key.Column }
		r.Origin.Keys = append(slices.DeleteFunc(r.Origin.Keys, sameColumn), key)
	}
	slices.SortFunc(r.cells, func(a, b keptCell) int { return a.column - b.column })
}

// CommonGoal returns the goal that the labels of all the schemas suggest, if some have
// another on so little evidence that it may be revised.
func CommonGoal(schemas []*Schema) (goal learner.Goal, ok bool) {
	for _, s := range schemas {
		if s.tally == nil {
			goal = s.Goal
		}
	}
	if t := unitedTally(schemas); t != nil {
		goal = t.goal()
	}
	for _, s := range schemas {
		if s.Goal == "" || s.Goal == goal {
			continue
		}
		// Only a few labels give way, and only if they are numbers.
		if t := s.tally; t == nil || t.varied() >= profile.SettlingCells || t.numbers < t.labels || goal != learner.Regress {
			return "", false
		}
		ok = true
	}
	return goal, ok
}

// DropClasses forgets the classes of a goal that has been overturned.
func (s *Schema) DropClasses() { s.classes = vocabulary{} }
