package accrete

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/accrete/internal/array"
	"example.com/accrete/internal/cell"
)

// A union is the spec and schema of a merged model, with each site's place in them.
type union struct {
	spec   Spec
	schema *Schema
	sites  []Site
	notes  []string

	columns []*unitedColumn // in order of first appearance
	byName  map[string]*unitedColumn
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

func unite(models []namedModel) (*union, error) {
	u := &union{spec: models[0].spec.clone(), byName: map[string]*unitedColumn{}}
	for i, m := range models {
		u.spec.MaxMemory = max(u.spec.MaxMemory, m.spec.MaxMemory)
		u.sites = append(u.sites, Site{
			Name: m.name, Schema: m.schema, Inputs: make([]int, len(m.schema.inputs)), Categories: make([][]int, len(m.schema.inputs)),
		})
		u.collect(i, m.Model)
	}
	u.nameRoles()
	u.schema = newSchema(&u.spec)
	u.schema.goal = models[0].schema.goal
	for _, c := range u.columns {
		u.addColumn(c)
	}
	for i := range u.sites {
		u.place(&u.sites[i], i)
	}
	return u, u.checkLimits()
}

// collect files a site's columns by name: exactly if possible, else ignoring case.
func (u *union) collect(site int, m *Model) {
	named := len(newSchema(&m.spec).columns)
	claimed := map[*unitedColumn]bool{}
	for _, c := range m.schema.columns {
		claimed[u.byName[c.name]] = true
	}
	for _, c := range m.schema.columns {
		folded := "\x00" + cell.FoldName(c.name) // no exact name begins so
		united := u.byName[c.name]
		if twin := u.byName[folded]; united == nil && !claimed[twin] {
			united = twin
		}
		if united == nil {
			united = &unitedColumn{name: c.name}
			u.columns, u.byName[c.name] = append(u.columns, united), united
			u.byName[folded] = cmp.Or(u.byName[folded], united)
		}
		claimed[united] = true
		united.members = append(united.members, columnAt{c, site, m.rows, c.index < named})
	}
}

// leader returns the site's column whose role the merged model takes: a target or
// task, else one that gives inputs, else any, and then that with the most rows.
func (c *unitedColumn) leader() columnAt {
	rank := func(m columnAt) int {
		return 4*count(m.role == roleTarget || m.role == roleTask) + 2*count(m.role.width() > 0) + count(m.role != roleEmpty)
	}
	return slices.MaxFunc(c.members, func(a, b columnAt) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.rows, b.rows)) })
}

// nameRoles lists in the spec each role that was given at the column's leader.
func (u *union) nameRoles() {
	s := &u.spec
	s.Ignore, s.Categorical, s.Numeric, s.Text, s.Sequence = nil, nil, nil, nil, ""
	lists := map[role]*[]string{roleIgnored: &s.Ignore, roleCategory: &s.Categorical, roleNumber: &s.Numeric, roleText: &s.Text}
	for _, c := range u.columns {
		switch leader := c.leader(); {
		case !leader.named:
		case leader.role == roleTarget:
			s.Target = c.name
		case leader.role == roleTask:
			s.Task = c.name
		case leader.role != roleSequence:
			*lists[leader.role] = append(*lists[leader.role], c.name)
		case s.Sequence == "":
			s.Sequence = c.name
		default:
			s.Ignore = append(s.Ignore, c.name)
		}
	}
}

func (u *union) addColumn(c *unitedColumn) {
	leader := c.leader()
	united := u.schema.byName[c.name]
	if united == nil {
		united = &column{name: c.name, role: leader.role, profile: leader.profile}
		u.schema.add(united)
	}
	united.decimal, united.dateOrder = leader.decimal, leader.dateOrder
	united.seen = slices.ContainsFunc(c.members, func(m columnAt) bool { return m.seen })
	at := slices.IndexFunc(c.members, func(m columnAt) bool { return m.role != united.role && m.role.width() > 0 })
	if at >= 0 && len(u.notes) < maxExamples {
		other := c.members[at]
		u.notes = append(u.notes, fmt.Sprintf(
			"column %s is read as %s at site %s but as %s at site %s, whose knowledge of it goes unused; learn with the same `categorical`, `numeric` or `text` at every site",
			quote(c.name), united.role, quote(u.sites[leader.site].Name), other.role, quote(u.sites[other.site].Name)))
	}
}

// place adds a site's inputs, categories, classes and tasks, in its own order.
func (u *union) place(site *Site, index int) {
	type use struct {
		from, to *column
		role     role
	}
	var uses []use
	for _, c := range u.columns {
		at, found := slices.BinarySearchFunc(c.members, index, func(m columnAt, site int) int { return m.site - site })
		for r := range roleCount {
			if found && c.members[at].inputAt[r] > 0 {
				uses = append(uses, use{c.members[at].column, u.schema.byName[c.name], r})
			}
		}
	}
	slices.SortFunc(uses, func(a, b use) int { return a.from.inputAt[a.role] - b.from.inputAt[b.role] })
	for _, use := range uses {
		first := use.from.inputAt[use.role] - 1
		if use.to.inputAt[use.role] == 0 {
			u.schema.addInputs(use.to, use.role, site.Schema.inputs[first].Sparse)
		}
		for i := range use.role.width() {
			site.Inputs[first+i] = use.to.inputAt[use.role] - 1 + i
		}
		if use.role == roleCategory {
			site.Categories[first] = u.addCategories(use.to, use.from.categories.names)
		}
	}
	site.Classes, site.Tasks = internAll(&u.schema.classes, site.Schema.Classes()), internAll(&u.schema.tasks, site.Schema.Tasks())
	site.united = u.schema
}

func internAll(v *vocabulary, names []string) []int {
	return array.Tabulate(len(names), func(i int) int { return v.internName(names[i]) })
}

func (u *union) addCategories(c *column, names []string) []int {
	set := &c.categories
	return array.Tabulate(len(names), func(i int) int {
		t := term{text: names[i], key: appendKey(nil, names[i])}
		if known, ok := set.find(&t); ok {
			return known
		}
		if len(set.names) >= maxCategories || u.schema.categoryBytes >= u.spec.categoryBudget() {
			return -1
		}
		set.nameBytes += sizeOfName(names[i])
		u.schema.categoryBytes += sizeOfName(names[i])
		return set.intern(&t)
	})
}

func (u *union) checkLimits() error {
	s := u.schema
	for _, l := range []struct {
		what     string
		n, limit int
	}{
		{"columns", len(s.columns), maxColumns}, {"inputs", len(s.inputs), maxColumns},
		{"classes", len(s.Classes()), maxClasses}, {"tasks", len(s.Tasks()), maxTasks},
	} {
		if l.n > l.limit {
			return fmt.Errorf("the sites have %d %s between them, and a model at most %d; merge fewer sites, or check that they spell these alike", l.n, l.what, l.limit)
		}
	}
	return nil
}

// parts lists the classes, the tasks and the columns that give inputs.
func (u *union) parts() []Part {
	parts := slices.Concat(
		u.namedParts("class", u.schema.Classes(), func(s *Site) []int { return s.Classes }),
		u.namedParts("task", u.schema.Tasks(), func(s *Site) []int { return s.Tasks }))
	for _, c := range u.columns {
		p := Part{Type: "column", Name: c.name}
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

func (u *union) namedParts(kind string, names []string, held func(*Site) []int) []Part {
	parts := array.Tabulate(len(names), func(i int) Part { return Part{Type: kind, Name: names[i]} })
	for i := range u.sites {
		for _, at := range held(&u.sites[i]) {
			parts[at].Sites = append(parts[at].Sites, i)
		}
	}
	return parts
}
