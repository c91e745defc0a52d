package forest

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/forest/internal/event"
	"example.com/accrete/forest/internal/tree"
)

func (f *forest) Describe(s *accrete.Schema) map[string]*accrete.Table {
	tables := map[string]*accrete.Table{
		"events": f.describeEvents(s),
		"bytes":  f.describeBytes(),
		"experts": f.byTask(s, (*task).describeExperts,
			"horizon", "expert", "weight", "quick_share", "middle_share", "slow_share"),
		"splits":     f.byTask(s, (*task).describeSplits, "shape", "tries", "wins"),
		"settings":   f.byTask(s, (*task).describeConcepts, "setting", "state", "rows", "pooled_share"),
		"importance": f.describeImportance(s),
		"transfer": f.byTask(s, f.describeTransfer,
			"rows", "borrowed_share", "forward", "backward", "total", "joint_share"),
	}
	if len(f.features.Groups) > 0 {
		tables["groups"] = f.describeGroups()
	}
	if f.options.adapt {
		describe := func(t *task, table *accrete.Table) { t.describeAlignment(table, s) }
		tables["alignment"] = f.byTask(s, describe, "column", "offset", "gain")
	}
	return tables
}

// byTask returns a table with rows for each task that has learned. If tasks are
// named, a first column says whose each row is.
func (f *forest) byTask(s *accrete.Schema, describe func(*task, *accrete.Table), columns ...string) *accrete.Table {
	table, owners := accrete.NewTable(columns...), accrete.Column{Name: "task"}
	for _, t := range f.tasks {
		if t.ready() {
			describe(t, table)
			for len(owners.Text) < table.Len() {
				owners.Text = append(owners.Text, nameAt(s.Tasks(), t.index))
			}
		}
	}
	if len(s.Tasks()) > 0 {
		table.Columns = slices.Insert(table.Columns, 0, owners)
	}
	return table
}

func nameAt(names []string, i int) string {
	if i < 0 || i >= len(names) {
		return ""
	}
	return names[i]
}

func (f *forest) describeEvents(s *accrete.Schema) *accrete.Table {
	table, byRow := accrete.NewEvents(), func(a, b event.Event) int { return cmp.Compare(a.Row, b.Row) }
	for _, e := range slices.SortedStableFunc(slices.Values(f.events.Events), byRow) {
		table.AddRow(e.Row, e.Kind.String(), detail(e, s))
	}
	inputs := f.features.InputsByGroup()
	for i, g := range f.features.Groups {
		if f.rowsSeen > 0 && inputs[i+1] == 0 {
			table.AddRow(f.rowsSeen, "empty group", g.Name+" matches no column so far; check its spelling")
		}
	}
	return table
}

func detail(e event.Event, s *accrete.Schema) (text string) {
	var column string
	if inputs := s.Inputs(); e.Subject >= 0 && e.Subject < len(inputs) {
		column = inputs[e.Subject].Column
	}
	switch e.Kind {
	case event.NewClass:
		text = nameAt(s.Classes(), e.Subject)
	case event.NewTask:
		text = nameAt(s.Tasks(), e.Subject)
	case event.NewColumn:
		text = column
	case event.Shift:
		text = "most in " + column
	default:
		text = fmt.Sprint("concept ", e.Subject)
	}
	if task := nameAt(s.Tasks(), e.Task); task != "" && e.Kind != event.NewTask && e.Kind != event.NewColumn {
		text += " (task " + task + ")"
	}
	if e.Repeats > 0 {
		text += fmt.Sprintf(", and %d more by row %d", e.Repeats, e.LastRow)
	}
	return text
}

func (t *task) describeExperts(table *accrete.Table) {
	for _, horizon := range []accrete.Horizon{accrete.Next, accrete.Far} {
		c := t.combiner(horizon)
		for v, spec := range c.Specs {
			table.AddRow(string(horizon), spec.Name, c.Weight(v), c.Shares(0)[v], c.Shares(1)[v], c.Shares(2)[v])
		}
		if none := math.NaN(); t.spread.Fitted() {
			table.AddRow(string(horizon), t.spread.Name(), t.spread.Share(), none, none, none)
		}
	}
}

func (t *task) describeSplits(table *accrete.Table) {
	r := &t.lifetime.Record
	for shape, tries := range r.Tries {
		if tries > 0 {
			table.AddRow(tree.ShapeName(shape), tries, r.Wins[shape])
		}
	}
}

func (t *task) describeConcepts(table *accrete.Table) {
	for _, c := range t.concepts.Summaries() {
		state := "dormant"
		if c.Active {
			state = "active"
		}
		table.AddRow(c.ID, state, c.Sample.Offered, c.PooledShare)
	}
}

func (f *forest) describeTransfer(t *task, table *accrete.Table) {
	share, forward, backward := t.borrowed.Gains()
	table.AddRow(t.rows.Count, share, forward, backward, forward*backward, f.jointShare(t, accrete.Far))
}

func (t *task) describeAlignment(table *accrete.Table, s *accrete.Schema) {
	for j, a := range t.monitor.Alignments {
		if f := &t.rows.Features()[j]; a.Active {
			table.AddRow(s.Inputs()[f.Input].Name, math.Ldexp(a.Offset, f.Exponent)+f.Origin*(1-a.Gain), a.Gain)
		}
	}
}

func (f *forest) describeBytes() *accrete.Table {
	parts, sizes := []string{"rows"}, map[string]int64{"rows": f.store.Size()}
	if f.joint != nil {
		sizes["rows"] += f.joint.size()
	}
	for t := range f.all() {
		t.sizes(func(part string, bytes int64) {
			if !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
			sizes[part] += bytes
		})
	}
	table := accrete.NewTable("part", "bytes")
	for _, part := range parts {
		table.AddRow(part, sizes[part])
	}
	table.AddRow("total", f.Size())
	return table
}

func (f *forest) describeGroups() *accrete.Table {
	table, inputs := accrete.NewTable("group", "inputs"), f.features.InputsByGroup()
	for i, g := range f.features.Groups {
		table.AddRow(g.Name, inputs[i+1])
	}
	table.AddRow("(no group)", inputs[0])
	return table
}
