package schema

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
)

// A Union is the schema of a merged model, with each site's place in it.
type Union struct {
	Schema *Schema
	Notes  []string // for the user

	sites   []learner.Site
	columns []*unitedColumn // in order of first appearance
	names   cell.NameIndex
}

// A unitedColumn is what the sites know of one name.
type unitedColumn struct {
	name    string
	members []columnAt
}

type columnAt struct {
	*column
	site  int
	rows  int64
	named bool // its role was given, not inferred
}

// Unite unites the sites' schemas by name. It reads each site's Name and Rows, and fills in
// the fields that concern schemas. The first site's declarations hold, but for those of columns.
func Unite(sites []learner.Site, schemas []*Schema, categoryBudget int64) (*Union, error) {
	u := &Union{sites: sites, names: cell.NewNameIndex()}
	for i, s := range schemas {
		u.collect(i, s)
	}
	d := schemas[0].Declared
	d.CategoryBudget = categoryBudget
	u.declareRoles(&d)
	u.Schema = New(d)
	u.Schema.Goal, u.Schema.tally = schemas[0].Goal, unitedTally(schemas)
	u.Schema.early.close()
	for _, c := range u.columns {
		if err := u.checkUnits(c); err != nil {
			return nil, err
		}
		u.addColumn(c)
	}
	for i, s := range schemas {
		u.place(i, s)
		u.Schema.wide = u.Schema.wide || s.wide
	}
	return u, u.checkLimits()
}

// collect files a site's columns by name: exactly if possible, else by another spelling.
func (u *Union) collect(site int, s *Schema) {
	declared := len(New(s.Declared).columns)
	claimed := map[int]bool{}
	for _, c := range s.columns {
		if at, ok := u.names.Exact(c.name); ok {
			claimed[at] = true
		}
	}
	for _, c := range s.columns {
		at, ok := u.names.Find(c.name)
		if !ok || claimed[at] && u.columns[at].name != c.name {
			at = len(u.columns)
			u.columns = append(u.columns, &unitedColumn{name: c.name})
			u.names.Add(c.name, at)
		}
		claimed[at] = true
		u.columns[at].members = append(u.columns[at].members, columnAt{c, site, u.sites[site].Rows, c.index < declared})
	}
}

// leader returns the site's column whose role the merged model takes: a target or
// task, else one that gives inputs, else any, and then that with the most rows.
func (c *unitedColumn) leader() columnAt {
	rank := func(m columnAt) int {
		essential := m.role == role.Target || m.role == role.Task
		return 4*count(essential) + 2*count(width(m.role) > 0) + count(m.role != role.Empty)
	}
	// Numbers can hold booleans.
	numbers := slices.ContainsFunc(c.members, func(m columnAt) bool { return m.role == role.Number })
	return slices.MaxFunc(c.members, func(a, b columnAt) int {
		if numbers && (a.role == role.Boolean) != (b.role == role.Boolean) {
			return count(b.role == role.Boolean) - count(a.role == role.Boolean)
		}
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.rows, b.rows))
	})
}

// declareRoles lists in s each role that was declared at the column's leader.
func (u *Union) declareRoles(s *Declared) {
	s.Ignore, s.Categorical, s.Numeric, s.Text, s.Sequence, s.RowWeight = nil, nil, nil, nil, "", ""
	s.Time, s.LabelTime = "", ""
	lists := map[role.Role]*[]string{
		role.Ignored: &s.Ignore, role.Category: &s.Categorical, role.Number: &s.Numeric, role.Text: &s.Text,
	}
	for _, c := range u.columns {
		switch leader := c.leader(); {
		case !leader.named:
		case leader.axis && s.Time == "":
			s.Time = c.name
		case leader.role == role.LabelTime && s.LabelTime == "":
			s.LabelTime = c.name
		case leader.role == role.Target:
			s.Target = c.name
		case leader.role == role.Task:
			s.Task = c.name
		case lists[leader.role] != nil:
			*lists[leader.role] = append(*lists[leader.role], c.name)
		case leader.role == role.Sequence && s.Sequence == "":
			s.Sequence = c.name
		case leader.role == role.Weight && s.RowWeight == "":
			s.RowWeight = c.name
		default:
			s.Ignore = append(s.Ignore, c.name)
		}
	}
}

// roleIn returns the role of the united column whose inputs stand for those of c's role r.
func (c *column) roleIn(united *column, r role.Role) role.Role {
	if r == role.Boolean && united.role == role.Number && c.inputAt[role.Number] == 0 {
		return role.Number
	}
	return r
}

// checkUnits refuses sites that have learned a column's numbers in different units.
func (u *Union) checkUnits(c *unitedColumn) error {
	leader := c.leader()
	for _, m := range c.members {
		if leader.unit == nil || m.unit == nil {
			continue
		}
		if one, ok := m.unit.Convert(1, leader.unit); !ok || one != 1 {
			return fmt.Errorf("column %s is in %s at site %s but in %s at site %s; learn it in one unit at every site",
				fault.Quote(c.name), leader.unit.Name, fault.Quote(u.sites[leader.site].Name),
				m.unit.Name, fault.Quote(u.sites[m.site].Name))
		}
	}
	return nil
}

// days returns a sample that spans the dates of all the sites, if each has kept its own.
func (c *unitedColumn) days() *sample {
	all := &sample{role: role.Time, span: [2]int{math.MaxInt, math.MinInt}}
	for _, m := range c.members {
		s := m.sampleAs(role.Time)
		if s == nil {
			return nil
		}
		all.cells, all.span = max(all.cells, s.cells), [2]int{min(all.span[0], s.span[0]), max(all.span[1], s.span[1])}
	}
	return all
}

func (u *Union) addColumn(c *unitedColumn) {
	leader := c.leader()
	united := u.Schema.named(c.name)
	if united == nil {
		united = &column{name: c.name, role: leader.role, profile: leader.profile}
		u.Schema.add(united)
	}
	if united.axis {
		united.role = leader.role
	}
	united.decimal, united.dateOrder = leader.decimal, leader.dateOrder
	united.clock, united.unit = leader.clock, leader.unit
	// Categories are numbered anew, and sites may differ, so only a sample of numbers or dates carries over.
	if s := leader.sampleAs(role.Number); s != nil {
		copied := *s
		united.sample = &copied
	} else if leader.role == role.Time {
		united.sample = c.days()
	}
	for _, m := range c.members {
		united.rarity.absorb(m.rarity)
	}
	united.seen = slices.ContainsFunc(c.members, func(m columnAt) bool { return m.seen })
	at := slices.IndexFunc(c.members, func(m columnAt) bool {
		return m.roleIn(united, m.role) != united.role && width(m.role) > 0
	})
	if at >= 0 && len(u.Notes) < maxExamples {
		other := c.members[at]
		u.Notes = append(u.Notes, fmt.Sprintf(
			"column %s is read as %s at site %s but as %s at site %s, whose knowledge of it goes unused; "+
				"learn with the same `categorical`, `numeric` or `text` at every site",
			fault.Quote(c.name), united.role, fault.Quote(u.sites[leader.site].Name),
			other.role, fault.Quote(u.sites[other.site].Name)))
	}
}

// place adds a site's inputs, categories, classes and tasks, in its own order.
func (u *Union) place(index int, s *Schema) {
	site := &u.sites[index]
	site.Schema, site.United = &s.View, &u.Schema.View
	site.Inputs, site.Categories = make([]int, len(s.inputs)), make([][]int, len(s.inputs))
	type use struct {
		from, to *column
		role     role.Role
	}
	var uses []use
	united := map[*column]*column{}
	for _, c := range u.columns {
		at, found := slices.BinarySearchFunc(c.members, index, func(m columnAt, site int) int { return m.site - site })
		if found {
			united[c.members[at].column] = u.Schema.named(c.name)
		}
		for r := range role.Count {
			if found && c.members[at].inputAt[r] > 0 {
				uses = append(uses, use{c.members[at].column, u.Schema.named(c.name), r})
			}
		}
	}
	slices.SortFunc(uses, func(a, b use) int { return a.from.inputAt[a.role] - b.from.inputAt[b.role] })
	for _, use := range uses {
		first := use.from.inputAt[use.role] - 1
		use.role = use.from.roleIn(use.to, use.role)
		if use.to.inputAt[use.role] == 0 {
			u.Schema.addInputs(use.to, use.role, s.inputs[first].Sparse)
		}
		for i := range width(use.role) {
			site.Inputs[first+i] = use.to.inputAt[use.role] - 1 + i
		}
		if use.role == role.Category {
			site.Categories[first] = u.addCategories(&use.to.categories, &use.from.categories)
		}
	}
	u.placeMeasures(site, s, united)
	for j, in := range s.inputs {
		if in.History {
			site.Inputs[j] = u.Schema.HistoryInput(in)
		}
	}
	site.Classes, site.Tasks = u.Schema.classes.unite(&s.classes), u.Schema.tasks.unite(&s.tasks)
}

func (u *Union) addCategories(set, from *categorySet) []int {
	s, indices := u.Schema, set.match(&from.vocabulary)
	for i, name := range from.names {
		if from.rarities[i].withheld {
			indices[i] = -1
		} else if indices[i] < 0 && len(set.names) < maxCategories && s.roomForNames() > 0 {
			indices[i] = set.add(name)
			s.categoryBytes += sizeOfName(name)
		}
		if indices[i] >= 0 {
			set.rarities[indices[i]].absorb(from.rarities[i])
		}
	}
	return indices
}

func (u *Union) checkLimits() error {
	s := u.Schema
	for _, l := range []struct {
		what     string
		n, limit int
	}{
		{"columns", len(s.columns), maxColumns}, {"inputs", len(s.inputs), maxColumns},
		{"classes", len(s.Classes()), maxClasses}, {"tasks", len(s.Tasks()), maxTasks},
	} {
		if l.n > l.limit {
			return fmt.Errorf("the sites have %d %s between them, and a model at most %d; "+
				"merge fewer sites, or check that they spell these alike", l.n, l.what, l.limit)
		}
	}
	return nil
}

// Parts lists the classes, the tasks and the columns that give inputs.
func (u *Union) Parts() []learner.Part {
	parts := slices.Concat(
		u.namedParts("class", u.Schema.Classes(), func(s *learner.Site) []int { return s.Classes }),
		u.namedParts("task", u.Schema.Tasks(), func(s *learner.Site) []int { return s.Tasks }))
	for _, c := range u.columns {
		p := learner.Part{Type: "column", Name: c.name}
		for _, m := range c.members {
			if m.inputAt[m.role] > 0 {
				p.Sites = append(p.Sites, m.site)
			}
		}
		if p.Sites != nil {
			parts = append(parts, p)
		}
	}
	return parts
}

func (u *Union) namedParts(kind string, names []string, held func(*learner.Site) []int) []learner.Part {
	parts := make([]learner.Part, len(names))
	for i, name := range names {
		parts[i] = learner.Part{Type: kind, Name: name}
	}
	for i := range u.sites {
		for _, at := range held(&u.sites[i]) {
			parts[at].Sites = append(parts[at].Sites, i)
		}
	}
	return parts
}
