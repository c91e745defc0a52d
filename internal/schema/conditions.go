package schema

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// A Condition reports whether it holds for a real row, if what is stored of that can tell.
type Condition func(*Row) (holds, known bool)

// bindCell returns a binding of one cell, and its field.
func (s *Schema) bindCell(column, text string) (*Binding, *field, error) {
	b := new(Binding)
	if err := b.Bind(s, &table.Table{Columns: []table.Column{{Name: column, Text: []string{text}}}}); err != nil {
		return nil, nil, err
	}
	switch f := &b.fields[0]; {
	case f.column == nil:
		names := s.Columns().Columns[0].Text
		return nil, nil, fault.Spec("the model has no column %s; its columns are %s", fault.Quote(column), fault.List(names))
	case cell.Trim(text) == "":
		return nil, nil, fault.Spec("the value for column %s is empty; give the one to look for", fault.Quote(column))
	case b.Spell() != nil:
		example := map[bool]string{true: "2025-04-03", false: "1234.5"}[f.role == role.Time]
		return nil, nil, fault.Spec("%s can be read in two ways; write it like %s", fault.Quote(text), example)
	default:
		return b, f, nil
	}
}

// OneOf returns the condition that a column holds one of the values. A day holds all of its times.
func (s *Schema) OneOf(column string, values []string) (Condition, error) {
	if len(values) == 0 {
		values = []string{""}
	}
	conditions := make([]Condition, len(values))
	for i, value := range values {
		var err error
		if conditions[i], err = s.equals(column, value); err != nil {
			return nil, err
		}
	}
	return func(r *Row) (holds, known bool) {
		for i := 0; i < len(conditions) && !holds; i++ {
			holds, known = conditions[i](r)
		}
		return holds, known
	}, nil
}

func (s *Schema) equals(column, value string) (Condition, error) {
	b, f, err := s.bindCell(column, value)
	if err != nil {
		return nil, err
	}
	c, v := f.column, []float64{math.NaN()}
	switch {
	case c.role == role.Time:
		return s.between(c, value, value)
	case !b.readValue(v, f, 0):
		return nil, fault.Spec("%s is not %s, as column %s needs", fault.Quote(value), b.wanted(f), fault.Quote(c.name))
	case c.role == role.Target && s.Goal.Numeric():
		return func(r *Row) (bool, bool) { return r.Label == v[0], true }, nil
	case c.role == role.Target:
		class, ok := s.Class(cell.Trim(value))
		return func(r *Row) (bool, bool) { return ok && r.Label == float64(class), true }, nil
	case c.role == role.Task:
		task, ok := s.tasks.find(termOf(cell.Trim(value)))
		return func(r *Row) (bool, bool) { return ok && r.Task == task, true }, nil
	case c.role == role.Ignored && !s.hasKeys(c, c.role):
		return nil, fault.Spec("rows can be found only by the first %d ignored columns, and %s is a later one; "+
			"give the rows themselves, or use another column", keyedIgnored, fault.Quote(c.name))
	case c.role == role.Weight, c.role == role.LabelTime:
		return nil, fault.Spec("the model keeps nothing by which to find a value of column %s; "+
			"give the rows themselves, or use another column", fault.Quote(c.name))
	}
	return b.equals(f), nil
}

// equals looks at the inputs of every role, as older rows may have been read in another.
func (b *Binding) equals(f *field) Condition {
	s, c := b.schema, f.column
	wanted := map[int]float64{}
	wanted[c.inputAt[role.Number]-1], _ = f.number(0)
	wanted[c.inputAt[role.Boolean]-1], _ = f.boolean(0)
	if c.categories.read(&b.term, f.cells, 0) {
		wanted[c.inputAt[role.Category]-1] = c.categories.index(&b.term, 0)
	}
	key, _ := f.key(0)
	number, _ := f.number(0)
	typed := key
	if math.Abs(number) >= leastInexact { // it may have come as a number, not as text
		typed, _ = (&field{column: c, cells: &table.Column{Numbers: []float64{number}}}).key(0)
	}
	inexact := math.Abs(number) >= leastInexact && number == math.Trunc(number) && c.role == role.Number
	return func(r *Row) (holds, known bool) {
		if has, ok := r.key(c); ok {
			return has == key || has == typed, true
		}
		for input, v := range wanted {
			if has := s.Input(r, input); !math.IsNaN(has) {
				holds, known = holds || float32(has) == float32(v), true
			}
		}
		if holds && inexact { // its neighbours were stored alike
			return false, false
		}
		return holds, known || r.Traced() || width(c.role) == 1
	}
}

// Between returns the condition that a row's time is from since until until, of which either
// may be empty. The time is that of the model's axis or, if it has none, its only column of dates.
func (s *Schema) Between(since, until string) (Condition, error) {
	var dated []*column
	var names []string
	for _, c := range s.columns {
		if c.axis {
			return s.between(c, since, until)
		}
		if c.role == role.Time && c.dated {
			dated, names = append(dated, c), append(names, c.name)
		}
	}
	switch len(dated) {
	case 0:
		return nil, fault.Spec("the model has stored no dates; forget by the rows themselves, or by their numbers (`rows`)")
	case 1:
		return s.between(dated[0], since, until)
	}
	return nil, fault.Spec("the model has no `time`, and %s all hold dates; name a day in one of them (`where`)",
		fault.List(names))
}

func (s *Schema) between(c *column, since, until string) (Condition, error) {
	from, _, errSince := s.span(c, since, math.Inf(-1))
	_, to, errUntil := s.span(c, until, math.Inf(1))
	if err := cmp.Or(errSince, errUntil); err != nil {
		return nil, err
	}
	if from > to {
		return nil, fault.Spec("`since` is %s, which is after `until`; swap them", since)
	}
	if c.axis {
		return func(r *Row) (bool, bool) {
			return !r.Time.IsZero() && from <= r.Time.Value && r.Time.Value <= to, r.Traced()
		}, nil
	}
	at := slices.IndexFunc(s.dates.inputs, func(d dateInput) bool { return d.of == c && d.measure == measureElapsed })
	if at < 0 || s.Declared.Smooth {
		return nil, fault.Spec("the model has not stored the dates of column %s; "+
			"forget by the rows themselves, or by their numbers (`rows`)", fault.Quote(c.name))
	}
	// The input is in whole minutes, and may have been through single precision.
	days := func(seconds float64) float32 {
		return float32(math.Floor((seconds-float64(epoch.Unix()))/60) / (24 * 60))
	}
	return func(r *Row) (bool, bool) {
		day := float32(s.Input(r, s.dates.inputs[at].at))
		return days(from) <= day && day <= days(to), r.Traced()
	}, nil
}

// span returns the first and last values, as a [learner.Time] has them, that a time stands for.
func (s *Schema) span(c *column, text string, ifEmpty float64) (first, last float64, err error) {
	if text == "" {
		return ifEmpty, ifEmpty, nil
	}
	b, f, err := s.bindCell(c.name, text)
	if err != nil {
		return 0, 0, err
	}
	b.time = f
	at := b.Time(0)
	if at.IsZero() {
		return 0, 0, fault.Spec("%s is not %s, as column %s needs", fault.Quote(text), b.wanted(f), fault.Quote(c.name))
	}
	if at.Form == learner.PlainTime || strings.Contains(text, ":") {
		return at.Value, at.Value, nil
	}
	return at.Value, at.Value + (24*time.Hour - time.Millisecond).Seconds(), nil
}

// KnownColumns returns t without the columns that s has never met.
func (s *Schema) KnownColumns(t *table.Table) *table.Table {
	var b Binding
	if s.wide || b.Bind(s, t) != nil || b.table != t {
		return t
	}
	known := *t
	known.Columns = nil
	for _, f := range b.fields {
		if f.column != nil {
			known.Columns = append(known.Columns, *f.cells)
		}
	}
	return &known
}

// Signatures returns hashes of what the first release stored of a row, in which equal rows are
// equal. The second leaves out the categories that are named only when they come again.
func (s *Schema) Signatures(r *Row) (exact, loose uint64) {
	// Rounding to far fewer bits than single precision has hides what the store's did.
	const dropped = 36
	rounded := func(v float64) uint64 { return (math.Float64bits(float64(float32(v+0))) + 1<<(dropped-1)) >> dropped }
	loose = uint64(r.Task)
	if !math.IsNaN(r.Label) {
		loose += cell.Mix(rounded(r.Label) + 1)
	}
	for _, in := range r.inputs {
		c := s.named(s.inputs[in.input].Column)
		if c == nil || in.input < c.inputAt[c.role]-1 || in.input >= c.inputAt[c.role]-1+width(c.role) {
			continue
		}
		hash := cell.Mix(cell.Mix(uint64(in.input)+1) + rounded(in.value))
		if c.role == role.Category && in.value >= freeCategories {
			exact += hash
		} else {
			loose += hash
		}
	}
	return exact + loose, loose
}
