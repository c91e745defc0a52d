package schema

import (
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

// Pruned returns a copy of s that knows the columns, with their types and spellings, and of all
// cells only those of the rows. It also returns the rows as the copy numbers their names.
func (s *Schema) Pruned(rows []Row) (*Schema, []Row, error) {
	p := New(s.Declared)
	if len(rows) == 0 {
		return p, nil, nil
	}
	if err := codec.Copy(s.Code, p.Code); err != nil {
		return nil, nil, err
	}
	p.DropCells()
	rows = p.keepNames(rows)
	p.dropClassHistories(s.Classes(), rows)
	p.emptyUnused(rows)
	p.recount(nil)
	if s.tally != nil {
		p.tally = new(tally)
		for i := range rows {
			p.tallyLabel(rows[i].Label, 1)
		}
	}
	if !s.early.closed {
		p.early = earlyRows{rows: rows}
		p.early.measure()
	}
	for _, c := range p.dates.dated {
		c.order.Last, c.order.Count, c.order.Falls = 0, 0, 0
	}
	return p, rows, nil
}

// keepNames leaves in each vocabulary the names that the rows use, in their order there.
func (s *Schema) keepNames(rows []Row) []Row {
	classes, tasks, categories := renumbering{&s.classes, s.classes.emptied()}, renumbering{&s.tasks, s.tasks.emptied()},
		map[int]renumbering{}
	for _, c := range s.columns {
		if at := c.inputAt[role.Category] - 1; at >= 0 {
			categories[at] = renumbering{&c.categories.vocabulary, c.categories.emptied()}
		}
	}
	rows = slices.Clone(rows)
	for i := range rows {
		r := &rows[i]
		if !s.Goal.Numeric() {
			r.Label = classes.of(r.Label)
		}
		if s.Declared.Task != "" {
			r.Task = int(tasks.of(float64(r.Task)))
		}
		r.inputs = slices.Clone(r.inputs)
		for k, in := range r.inputs {
			if names, ok := categories[in.input]; ok {
				r.inputs[k].value = names.of(in.value)
			}
		}
	}
	s.categoryBytes = 0
	for _, c := range s.columns {
		s.categoryBytes += c.categories.size()
	}
	return rows
}

// A renumbering moves names, as they are asked for, from a former list to a vocabulary.
type renumbering struct {
	to   *vocabulary
	from []string
}

func (n renumbering) of(index float64) float64 {
	if math.IsNaN(index) {
		return index
	}
	return float64(n.to.internVerbatim(n.from[int(index):][:1])[0])
}

// emptied removes v's names, and returns them.
func (v *vocabulary) emptied() []string {
	names := v.names
	*v = vocabulary{traits: traits{codes: v.codes, alphabet: v.alphabet, regions: v.regions}}
	return names
}

// classHistory returns how the names of the inputs for a class in an entity's history begin.
func (s *Schema) classHistory(class string) string {
	return cell.Trim(s.Declared.Target) + ".history." + class + "."
}

// dropClassHistories empties and renames the inputs that are named after former classes.
func (s *Schema) dropClassHistories(former []string, rows []Row) {
	for j := range s.inputs {
		in := &s.inputs[j]
		namesIt := func(class string) bool { return strings.HasPrefix(in.Name, s.classHistory(class)) }
		if !in.History || !slices.ContainsFunc(former, namesIt) || slices.ContainsFunc(s.Classes(), namesIt) {
			continue
		}
		in.Name = s.classHistory("(forgotten)") + strconv.Itoa(j)
		for i := range rows {
			rows[i].inputs = slices.DeleteFunc(rows[i].inputs, func(k keptInput) bool { return k.input == j })
		}
	}
}

// emptyUnused withdraws the verdict on each column that none of the rows has filled, so that
// later tables are not expected to have it.
func (s *Schema) emptyUnused(rows []Row) {
	used := make([]bool, len(s.inputs))
	for i := range rows {
		for _, in := range rows[i].inputs {
			used[in.input] = true
		}
	}
	for _, c := range s.columns {
		at := c.inputAt[c.role] - 1
		if c.profile != nil && at >= 0 && !s.inputs[at].Sparse && !slices.Contains(used[at:][:width(c.role)], true) {
			c.role, c.profile = role.Empty, profile.New(c.name)
		}
	}
}

// Recall is [Schema.Observe] for rows that were encoded by the schema that s was pruned from.
func (s *Schema) Recall(block *learner.Batch, labels []float64) {
	s.Observe(block, labels)
	for _, d := range s.dates.inputs {
		for row := 0; d.measure == measureElapsed && d.of.role == role.Time && row < block.Len(); row++ {
			s.observeDate(d.of, block.Row(row)[d.at])
		}
	}
}
