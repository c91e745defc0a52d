package stored

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/history"
)

// UsualID is the column in which requests have their ids, unless they say otherwise.
const UsualID = "id"

// A Sieve finds the cases that a selection names. The model may not know their columns, so their
// cells are compared as they are written.
type Sieve struct {
	*Selection
	model  *accrete.Model
	ledger *ledger.State

	byID   bool             // the list has ids that the model does not keep, and those must agree too
	wanted map[identity]int // of the listed rows, how many have yet to be found
}

type identity struct {
	inputs uint64
	id     string
}

// Sieve returns one for the cases of a ledger.
func (q *Selection) Sieve(model *accrete.Model, l *ledger.State) *Sieve {
	s := &Sieve{Selection: q, model: model, ledger: l, wanted: map[identity]int{}}
	if q.Trace != nil {
		for _, fingerprint := range q.Trace.Prints {
			s.wanted[identity{inputs: fingerprint}]++
		}
	}
	if q.Rows == nil {
		return s
	}
	list := SpelledOut(model, q.Rows)
	ids := list.Column(UsualID)
	s.byID = ids != nil && !HasColumn(model, UsualID)
	for row, inputs := range inputPrints(list, model) {
		key := identity{inputs: inputs}
		if s.byID {
			key.id = Hash(cell.Trim(ids.Cell(row)))
		}
		s.wanted[key]++
	}
	return s
}

// Named returns those of some cases that are.
func (s *Sieve) Named(cases []*ledger.Case) (chosen []*ledger.Case, err error) {
	cases = slices.DeleteFunc(slices.Clone(cases), func(k *ledger.Case) bool { return k.Closed || !s.hasNumberOf(k) })
	if len(cases) == 0 {
		return nil, nil
	}
	t, err := JoinLabels(cases, func(row int) *ledger.Label { return cmp.Or(cases[row].Latest(), cases[row].Early) })
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(cases))
	for row, k := range cases {
		ids[row] = k.ID
	}
	mark := s.meeting
	if s.Rows != nil {
		mark = s.listed
	} else if s.Trace != nil {
		mark = s.traced
	}
	for row, named := range mark(t, ids, s.model) {
		if named {
			chosen = append(chosen, cases[row])
		}
	}
	return chosen, nil
}

// hasNumberOf is true if the selection is not by number. A row has one only once it is learned.
func (s *Sieve) hasNumberOf(k *ledger.Case) bool {
	l := s.ledger.Learned(k)
	if s.Trace != nil {
		return l != nil
	}
	return !s.ByNumber() || l != nil && l.Number >= s.From && (s.To == 0 || l.Number <= s.To)
}

// listed marks the rows that equal listed ones, but for the label.
func (s *Sieve) listed(t *accrete.Table, ids []string, model *accrete.Model) []bool {
	named := make([]bool, len(ids))
	for row, inputs := range inputPrints(t, model) {
		key := identity{inputs: inputs}
		if s.byID {
			key.id = ids[row]
		}
		if named[row] = s.wanted[key] > 0; named[row] {
			s.wanted[key]--
		}
	}
	return named
}

// traced marks the rows that were learned with the fingerprints of a trace.
func (s *Sieve) traced(t *accrete.Table, ids []string, _ *accrete.Model) []bool {
	var prints history.Prints
	prints.Read(t, func(int) (comma, dayFirst bool) { return false, false })
	named := make([]bool, len(ids))
	for row, fingerprint := range prints.Rows {
		key := identity{inputs: fingerprint}
		if named[row] = s.wanted[key] > 0; named[row] {
			s.wanted[key]--
		}
	}
	return named
}

// inputPrints returns fingerprints of the rows' cells in the model's columns, but for those of the label.
func inputPrints(t *accrete.Table, model *accrete.Model) []uint64 {
	inputs, labelTime := accrete.Table{Lines: make([]int, t.Len())}, model.Spec().LabelTime
	for _, known := range model.Columns() {
		if c := t.Column(known.Name); c != nil && known.Type != "target" && known.Name != labelTime {
			inputs.Columns = append(inputs.Columns, *c)
		}
	}
	var prints history.Prints
	prints.Read(&inputs, func(int) (comma, dayFirst bool) { return false, false })
	return prints.Rows
}

// HasColumn reports whether a model knows a column, however it is spelled.
func HasColumn(model *accrete.Model, name string) bool {
	return slices.ContainsFunc(model.Columns(), func(c accrete.ColumnInfo) bool { return cell.SameName(c.Name, name) })
}

// meeting marks the waiting rows that meet all the conditions.
func (q *Selection) meeting(t *accrete.Table, ids []string, model *accrete.Model) []bool {
	named := slices.Repeat([]bool{true}, len(ids))
	for name, values := range q.Where {
		holds := make([]bool, len(ids))
		if c := t.Column(name); c != nil {
			markOneOf(holds, c, values, model)
		}
		for row, id := range ids {
			isID := func(value string) bool { return Hash(cell.Trim(value)) == id }
			named[row] = named[row] && (holds[row] || cell.SameName(name, UsualID) && slices.ContainsFunc(values, isID))
		}
	}
	if q.Since != "" || q.Until != "" {
		times := timeColumn(t, model)
		for row := range named {
			named[row] = named[row] && times != nil && isBetween(times.Cell(row), q.Since, q.Until)
		}
	}
	return named
}

// markOneOf compares hashes, as the cells may be masked.
func markOneOf(holds []bool, c *accrete.Column, values []string, model *accrete.Model) {
	name := c.Name
	if at := slices.IndexFunc(model.Spec().Ignore, func(n string) bool { return cell.SameName(n, name) }); at >= 0 {
		name = model.Spec().Ignore[at]
	}
	keys, prints := map[uint32]bool{}, map[uint64]bool{}
	eachMask(name, &accrete.Column{Name: c.Name, Text: values}, false, func(_ int, value cell.Mask) {
		keys[value.Key], prints[value.Print] = true, true
	})
	days := slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		moment, ok := cell.Time(cell.Trim(value), false)
		return !ok || !moment.HasDate
	})
	eachMask(name, c, false, func(row int, has cell.Mask) {
		holds[row] = keys[has.Key] || prints[has.Print] ||
			slices.ContainsFunc(days, func(day string) bool { return isBetween(c.Cell(row), day, day) })
	})
}

func timeColumn(t *accrete.Table, model *accrete.Model) *accrete.Column {
	if name := model.Spec().Time; name != "" {
		return t.Column(name)
	}
	for _, known := range model.Columns() {
		if c := t.Column(known.Name); c != nil && known.Type == "time" {
			return c
		}
	}
	return nil
}

// isBetween reports whether a time is within the ends, of which either may be empty, with the
// day or else the month first.
func isBetween(text, since, until string) bool {
	return slices.ContainsFunc([]bool{false, true}, func(dayFirst bool) bool {
		at, _, ok := span(text, dayFirst)
		first, _, hasFirst := span(since, dayFirst)
		_, last, hasLast := span(until, dayFirst)
		return ok && (since == "" || hasFirst && at >= first) && (until == "" || hasLast && at <= last)
	})
}

// span returns the first and last seconds that a time stands for, or else a number twice.
func span(text string, dayFirst bool) (first, last float64, ok bool) {
	moment, ok := cell.Time(cell.Trim(text), dayFirst)
	if !ok {
		v, _, ok := cell.Number(cell.Trim(text), false)
		return v, v, ok
	}
	if first = float64(moment.Time.Unix()); strings.Contains(text, ":") {
		return first, first, true
	}
	return first, first + (24*time.Hour - time.Second).Seconds(), true
}
