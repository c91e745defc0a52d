package schema

import (
	"errors"
	"maps"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// ErrAmbiguous means that some cells can be read two ways, and nothing shows which is meant.
var ErrAmbiguous = errors.New("the cells are ambiguous")

// A spelling settles the cells that can be read two ways: 1,234 and 03/04/2025.
type spelling struct {
	alternate bool // the decimal mark is a comma, or the day comes first
	basis     basis
}

// A basis is the reason for a spelling, weakest first.
type basis int

const (
	byDefault basis = iota // no cell has needed it
	byCustom               // numbers like 1.234 have been read as decimals
	byGuess                // in rows that could no longer be refused; the user is told
	byContext              // the rest of the input, the model or the user
	byProof                // cells of the column itself
)

// A verdict is for the alternate spelling if positive, for the usual if negative, and otherwise for neither.
type verdict int

func verdictFor(alternate bool) verdict { return verdict(2*count(alternate) - 1) }

// stated returns the verdict of a setting, given its value for the alternate spelling.
func stated(setting, alternate string) verdict {
	if setting == "" {
		return 0
	}
	return verdictFor(setting == alternate)
}

// verdict returns what earlier tables have left.
func (s spelling) verdict() verdict {
	if s.basis == byDefault {
		return 0
	}
	return verdictFor(s.alternate)
}

// evidence is what the cells of one column show of their spelling.
type evidence struct {
	lead    int    // cells that prove the alternate spelling, less those that prove the usual
	example string // the first cell that could be read both ways, if any
	row     int    // of the example
}

// enoughProof is the lead at which a search for more ends.
const enoughProof = 8

func (e *evidence) enough() bool { return e.lead*e.lead >= enoughProof*enoughProof }

func (e *evidence) doubt(text string, row int) {
	if e.example == "" {
		e.example, e.row = text, row
	}
}

// proof returns what the cells prove. Against a firm belief that takes two, as one may be a slip.
func (e *evidence) proof(firm bool) verdict {
	if e.lead*e.lead > count(firm) {
		return verdictFor(e.lead > 0)
	}
	return 0
}

// A question is one of the two that a column's cells may leave open.
type question struct {
	given      verdict // by the user, or by the input as a whole
	neighbours verdict // the sum of what the table's columns prove
}

// Spell settles how this table writes its numbers and dates. It returns [ErrAmbiguous] if
// that took a guess.
func (b *Binding) Spell() (err error) {
	t, d := b.table, &b.schema.Declared
	if err := CheckSpellings(t.Decimal, t.DateOrder); err != nil {
		return err
	}
	decimal := question{given: first(stated(t.Decimal, "comma"), stated(d.Decimal, "comma"))}
	order := question{given: first(stated(t.DateOrder, "dmy"), stated(d.DateOrder, "dmy"))}
	for i := range b.fields {
		switch f := &b.fields[i]; {
		case b.numeric(f) || f == b.weight:
			f.evidence, f.unit = decimalEvidence(f.cells.Text, f.unit)
			f.takeProof(&f.decimal, &decimal, f.decimal.basis == byProof)
		case b.dated(f):
			f.evidence = dateEvidence(f.cells.Text)
			f.takeProof(&f.dateOrder, &order, f.dateOrder.basis == byProof && f.evidence.example == "")
		}
	}
	for i := range b.fields {
		f := &b.fields[i]
		if f.evidence.example == "" {
			continue
		}
		s, q, infer := &f.decimal, decimal, b.inferDecimal
		if b.dated(f) {
			s, q, infer = &f.dateOrder, order, b.inferDateOrder
		}
		v := first(q.given, q.neighbours)
		if v == 0 {
			v = infer(f)
		}
		switch {
		case v == 0:
			if *s = (spelling{false, byGuess}); err == nil {
				err = b.ambiguous(f)
			}
		case v != s.verdict() || s.basis == byGuess && q.given != 0:
			*s = spelling{v > 0, byContext}
		}
	}
	return err
}

// BindToSpell binds a table, and settles its spellings as learning it would. Any fault
// in the table is left for learning to report.
func (b *Binding) BindToSpell(s *Schema, t *table.Table, goals []learner.Goal) {
	switch {
	case b.Bind(s, t) != nil:
		*b = Binding{schema: s}
	case slices.ContainsFunc(b.fields, func(f field) bool { return f.column == nil || f.role == role.Empty }),
		b.time != nil && s.TimeForm() == learner.NoTime:
		_ = b.Plan(goals) // which is slower, but finds the types of new columns
	default:
		_ = b.Spell()
	}
}

// Spelling returns how one of the table's columns has been settled.
func (b *Binding) Spelling(column int) (comma, dayFirst bool) {
	before, _ := slices.BinarySearch(b.leftOut, column)
	at := column - before
	if at >= len(b.fields) || b.fields[at].cells.Name != b.given.Columns[column].Name { // as in a wide model
		return false, false
	}
	return b.fields[at].decimal.alternate, b.fields[at].dateOrder.alternate
}

// SpellsUnlike reports whether one schema has read a decimal comma, or the day first, in a column
// where the other has not. A row may then have another fingerprint in each.
func (s *Schema) SpellsUnlike(other *Schema) bool {
	alternate := map[string]bool{}
	for _, c := range slices.Concat(s.columns, other.columns) {
		name, is := cell.FoldName(c.name), c.decimal.alternate || c.dateOrder.alternate
		alternate[name] = alternate[name] != is
	}
	return slices.Contains(slices.Collect(maps.Values(alternate)), true)
}

// first returns the first verdict that is for either spelling, as 1 or -1.
func first(verdicts ...verdict) verdict {
	for _, v := range verdicts {
		if v != 0 {
			return verdictFor(v > 0)
		}
	}
	return 0
}

// takeProof sets s to what f's own cells prove, if anything, which leaves none of them in doubt.
func (f *field) takeProof(s *spelling, q *question, firm bool) {
	v := f.evidence.proof(firm || q.given != 0)
	if v == 0 && f.evidence.proof(false) == s.verdict() && q.given == 0 {
		v = f.evidence.proof(false)
	}
	if v != 0 {
		*s, f.evidence.example = spelling{v > 0, byProof}, ""
		q.neighbours += v
	}
}

func (b *Binding) ambiguous(f *field) error {
	text := f.evidence.example
	readings, remedy := [2]string{}, "`decimal=point` or `decimal=comma`"
	for i, alternate := range [2]bool{false, true} {
		if moment, _ := cell.Time(text, alternate); b.dated(f) {
			readings[i], remedy = moment.Time.Format("2 January"), "`date_order=mdy` or `date_order=dmy`"
		} else {
			v, _, _, _ := cell.Amount(text, alternate)
			readings[i] = cell.FormatNumber(v)
		}
	}
	return fault.Of(ErrAmbiguous, "%s: %s may be %s or %s, and nothing shows which; give %s",
		b.place(f, f.evidence.row), fault.Quote(text), readings[0], readings[1], remedy)
}

// CheckSpellings reports a decimal mark or an order of dates that is unknown.
func CheckSpellings(decimal, dateOrder string) error {
	if decimal != "" && decimal != "point" && decimal != "comma" {
		return fault.Spec("the decimal mark is %q; use point or comma", decimal)
	}
	if dateOrder != "" && dateOrder != "dmy" && dateOrder != "mdy" {
		return fault.Spec("the date order is %q; use dmy or mdy", dateOrder)
	}
	return nil
}

func (s *spelling) code(c *codec.Coder) {
	c.Bool(&s.alternate)
	c.Index((*int)(&s.basis), 0, int(byProof)+1)
}
