package schema

import (
	"context"
	"slices"
	"unicode/utf8"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// Declared is what the user has said of the columns, as in a model's spec, and what
// the learner and the budget ask. Inference never overrides it.
type Declared struct {
	Goal                               learner.Goal
	Target, Task, Sequence, RowWeight  string
	Time, LabelTime                    string
	Ignore, Categorical, Numeric, Text []string
	Decimal, DateOrder                 string

	WholeText         bool  // the learner reads texts as written, not as hashed words
	Terms             bool  // it also reads categories and words as terms
	Smooth            bool  // it is shown no date that only moves on with the stream
	SequenceAsWritten bool  // it compares the names of sequences itself
	CategoryBudget    int64 // in bytes, with the samples; the early rows may take half as much again
}

// An assignment is a role that the spec gives to some columns.
type assignment struct {
	role  role.Role
	names []string
}

func (d *Declared) assignments() []assignment {
	return []assignment{
		{role.Target, ifNamed(d.Target)}, {role.Ignored, d.Ignore},
		{role.Category, d.Categorical}, {role.Number, d.Numeric}, {role.Text, d.Text},
		{role.Task, ifNamed(d.Task)}, {role.Sequence, ifNamed(d.Sequence)}, {role.Weight, ifNamed(d.RowWeight)},
		{role.Time, ifNamed(d.Time)}, {role.LabelTime, ifNamed(d.LabelTime)},
	}
}

func ifNamed(name string) []string {
	if name == "" {
		return nil
	}
	return []string{name}
}

// Check reports a declaration that is unknown, or contradicts another.
func (d *Declared) Check() error {
	if err := CheckSpellings(d.Decimal, d.DateOrder); err != nil {
		return err
	}
	given := map[string]role.Role{}
	for _, a := range d.assignments() {
		for _, name := range a.names {
			if !utf8.ValidString(name) {
				return fault.Spec("the column name %q is not UTF-8; spell it in UTF-8", name)
			}
			if earlier, ok := given[cell.Trim(name)]; ok && earlier != a.role {
				return fault.Spec("column %q is named as both %s and %s; choose one", name, earlier, a.role)
			}
			given[cell.Trim(name)] = a.role
		}
	}
	return nil
}

// Each calls use on every table of source. The input's first must have the target, task,
// sequence and time itself, and atStart says whether that is still to come. Later ones get
// blanks for those they lack, as they may when each row lists only the cells it has.
func (d *Declared) Each(ctx context.Context, source table.Source, atStart bool, use func(*table.Table) error) error {
	return table.Each(ctx, source, func(t *table.Table) error {
		for _, name := range []string{d.Target, d.Task, d.Sequence, d.Time} {
			if !atStart && name != "" && t.Column(name) == nil {
				wider := *t
				wider.Columns = append(slices.Clip(t.Columns), table.Column{Name: name, Text: make([]string, t.Len())})
				t = &wider
			}
		}
		atStart = false
		return use(t)
	})
}
