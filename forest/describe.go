package forest

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/accrete"
)

func (f *forest) Describe(s *accrete.Schema) map[string]*accrete.Table {
	tables := map[string]*accrete.Table{
		"events": f.describeEvents(s), "experts": f.describeExperts(s), "importance": f.describeImportance(s),
		"splits": f.describeSplits(s), "settings": f.describeSettings(s), "transfer": f.describeTransfer(s),
		"bytes": f.describeBytes(),
	}
	if len(f.features.groups) > 0 {
		tables["groups"] = f.describeGroups()
	}
	if f.adapt {
		tables["alignment"] = f.describeAlignment(s)
	}
	return tables
}

// A sheet builds a table a row at a time.
type sheet struct{ accrete.Table }

func newSheet(names ...string) *sheet {
	var s sheet
	for _, name := range names {
		s.Columns = append(s.Columns, accrete.Column{Name: name})
	}
	return &s
}

// add takes a string or a float64 for each column.
func (s *sheet) add(cells ...any) {
	for i, cell := range cells {
		switch c := &s.Columns[i]; cell := cell.(type) {
		case float64:
			c.Numbers = append(c.Numbers, cell)
		case string:
			c.Text = append(c.Text, cell)
		}
	}
}

// byTask returns a table with rows for each task that has learned. If tasks are
// named, a first column says whose each row is.
func (f *forest) byTask(schema *accrete.Schema, s *sheet, rows func(t *task)) *accrete.Table {
	owners := accrete.Column{Name: "task"}
	for _, t := range f.tasks {
		if t.ready() {
			rows(t)
			for len(owners.Text) < s.Len() {
				owners.Text = append(owners.Text, nameAt(schema.Tasks(), t.index))
			}
		}
	}
	if len(schema.Tasks()) > 0 {
		s.Columns = slices.Insert(s.Columns, 0, owners)
	}
	return &s.Table
}

func nameAt(names []string, i int) string {
	if i < 0 || i >= len(names) {
		return ""
	}
	return names[i]
}

func (f *forest) describeEvents(schema *accrete.Schema) *accrete.Table {
	kinds := [eventKinds]string{"new setting", "setting returned", "new class", "new column", "new task", "shift"}
	s := newSheet("row", "event", "detail")
	events := slices.SortedStableFunc(slices.Values(f.events.events), func(a, b event) int { return cmp.Compare(a.row, b.row) })
	for _, e := range events {
		s.add(float64(e.row), kinds[e.kind], e.detail(schema))
	}
	for i, g := range f.features.groups {
		if f.rowsSeen > 0 && !slices.ContainsFunc(f.features.places, func(p place) bool { return p.group == i+1 }) {
			s.add(float64(f.rowsSeen), "empty group", g.name+" matches no column so far; check its spelling")
		}
	}
	return &s.Table
}

func (e *event) detail(schema *accrete.Schema) string {
	var column string
	if inputs := schema.Inputs(); e.subject >= 0 && e.subject < len(inputs) {
		column = inputs[e.subject].Column
	}
	detail := fmt.Sprintf("setting %d", e.subject)
	switch e.kind {
	case newClass:
		detail = nameAt(schema.Classes(), e.subject)
	case newTask:
		detail = nameAt(schema.Tasks(), e.subject)
	case newColumn:
		detail = column
	case inputShift:
		detail = "most in " + column
	case newSetting, settingReturned, eventKinds:
	}
	if task := nameAt(schema.Tasks(), e.task); task != "" && e.kind != newTask && e.kind != newColumn {
		detail += " (task " + task + ")"
	}
	if e.repeats > 0 {
		detail += fmt.Sprintf(", and %d more by row %d", e.repeats, e.lastRow)
	}
	return detail
}

var voteNames = [cohortVotes]string{"leaves", "cells", "latest"}

// expertNames names the rows of a horizon's ballot, up to the blends.
func (t *task) expertNames(horizon accrete.Horizon) []string {
	var names []string
	cohort := func(name string, votes int) {
		for _, vote := range voteNames[:votes] {
			names = append(names, name+" "+vote)
		}
	}
	window := func(i int) string { return fmt.Sprintf("window %d", t.windows[i].rows) }
	if horizon == accrete.Far {
		for _, name := range []string{"lifetime", "setting", window(len(t.windows) - 1)} {
			cohort(name, 2)
		}
		return append(names, "pooled leaves", "slow linear", "quick linear")
	}
	for i := range t.windows {
		cohort(window(i), cohortVotes)
	}
	cohort("lifetime", cohortVotes)
	cohort("setting", cohortVotes)
	return append(names, "pooled leaves", "dormant setting", "last label", "slow linear", "quick linear")
}

func (t *task) demon(horizon accrete.Horizon) *demon {
	if horizon == accrete.Far {
		return &t.far
	}
	return &t.near
}

// weightOf returns an expert's weight in the answer, with its part of the blends'.
func (d *demon) weightOf(expert int, numeric bool) float64 {
	weight, slow := d.weights[expert], d.shares[(blends-1)*d.experts+expert]
	for i := range blends {
		weight += d.weights[d.experts+i] * d.shares[i*d.experts+expert]
	}
	if numeric {
		// The stack corrects the slowest blend, which has whatever weight is left.
		weight += (1 - sum(d.weights)) * slow
	}
	return slow + d.faith.share()*(weight-slow)
}

func (f *forest) describeExperts(schema *accrete.Schema) *accrete.Table {
	s := newSheet("horizon", "expert", "weight", "quick_share", "middle_share", "slow_share")
	return f.byTask(schema, s, func(t *task) {
		for _, horizon := range []accrete.Horizon{accrete.Next, accrete.Far} {
			d := t.demon(horizon)
			for e, name := range t.expertNames(horizon) {
				s.add(string(horizon), name, d.weightOf(e, t.numeric), d.shares[e], d.shares[d.experts+e], d.shares[2*d.experts+e])
			}
		}
	})
}

// byColumn sums a number for each feature by column, and puts the largest first.
func (f *forest) byColumn(schema *accrete.Schema, values []float64) []accrete.Reason {
	var columns []accrete.Reason
	places := map[string]int{}
	for j, v := range values {
		name := schema.Inputs()[f.features.list[j].input].Column
		if _, ok := places[name]; !ok {
			places[name], columns = len(columns), append(columns, accrete.Reason{Name: name})
		}
		columns[places[name]].Effect += v
	}
	return strongestFirst(columns)
}

func strongestFirst(reasons []accrete.Reason) []accrete.Reason {
	slices.SortStableFunc(reasons, func(a, b accrete.Reason) int { return cmp.Compare(math.Abs(b.Effect), math.Abs(a.Effect)) })
	return reasons
}

func (f *forest) describeImportance(schema *accrete.Schema) *accrete.Table {
	s := newSheet("column", "importance")
	return f.byTask(schema, s, func(t *task) {
		gains := t.lifetime.record.gains
		total := cmp.Or(sum(gains), 1)
		for _, column := range f.byColumn(schema, gains) {
			s.add(column.Name, column.Effect/total)
		}
	})
}

func (f *forest) describeSplits(schema *accrete.Schema) *accrete.Table {
	s := newSheet("shape", "tries", "wins")
	return f.byTask(schema, s, func(t *task) {
		r := &t.lifetime.record
		for shape, tries := range r.tries {
			if tries > 0 {
				s.add(shapeName(shape), tries, r.wins[shape])
			}
		}
	})
}

func shapeName(shape int) string {
	switch {
	case shape == plainShape:
		return "one column"
	case shape < firstAtomShape:
		return fmt.Sprintf("up to %d columns", densities[shape])
	case atoms[shape-firstAtomShape].contrast:
		return fmt.Sprintf("difference of patches up to %d long", atoms[shape-firstAtomShape].longest)
	}
	return fmt.Sprintf("patch up to %d long", atoms[shape-firstAtomShape].longest)
}

func (f *forest) describeSettings(schema *accrete.Schema) *accrete.Table {
	s := newSheet("setting", "state", "rows", "pooled_share")
	return f.byTask(schema, s, func(t *task) {
		if active := t.settings.active; active != nil {
			s.add(float64(active.id), "active", float64(active.reservoir.offered), t.settingShare())
		}
		for _, d := range t.settings.dormant {
			s.add(float64(d.id), "dormant", float64(d.reservoir.offered), 0.0)
		}
	})
}

func (f *forest) describeTransfer(schema *accrete.Schema) *accrete.Table {
	s := newSheet("rows", "borrowed_share", "forward", "backward", "total")
	return f.byTask(schema, s, func(t *task) {
		b := &t.borrowed
		forward, backward := 1.0, 1.0
		if b.then > 0 {
			forward = b.own / b.then
		}
		if b.all > 0 {
			backward = b.own / b.all / forward
		}
		s.add(float64(t.sequence.rows), b.share, forward, backward, forward*backward)
	})
}

func (f *forest) describeBytes() *accrete.Table {
	s := newSheet("part", "bytes")
	s.add("rows", float64(f.store.size(len(f.features.list))))
	var parts [sizedParts]int64
	for t := range f.all() {
		for i, size := range t.sizes() {
			parts[i] += size
		}
	}
	for i, name := range [sizedParts]string{"windows", "lifetime", "settings", "borrowed", "probe", "demons"} {
		s.add(name, float64(parts[i]))
	}
	s.add("total", float64(f.Size()))
	return &s.Table
}

func (f *forest) describeGroups() *accrete.Table {
	s := newSheet("group", "inputs")
	inputs := make([]float64, len(f.features.groups)+1)
	for _, p := range f.features.places {
		inputs[p.group]++
	}
	for i, g := range f.features.groups {
		s.add(g.name, inputs[i+1])
	}
	s.add("(no group)", inputs[0])
	return &s.Table
}

func (f *forest) describeAlignment(schema *accrete.Schema) *accrete.Table {
	s := newSheet("column", "offset", "gain")
	return f.byTask(schema, s, func(t *task) {
		for j, a := range t.watch.alignments {
			if feature := &f.features.list[j]; a.active {
				s.add(schema.Inputs()[feature.input].Name, a.offset+feature.origin*(1-a.gain), a.gain)
			}
		}
	})
}
