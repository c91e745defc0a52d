package accrete

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/history"
	"example.com/accrete/internal/phrase"
	"example.com/accrete/internal/schema"
	"example.com/accrete/internal/train"
	"example.com/accrete/learner"
)

// maxSites is the most models in one merge.
const maxSites = 4096

// MergeOptions adjusts [Merge]. The zero value is the usual way.
type MergeOptions struct {
	// Names says what each model's site is called. The default is 1, 2 and so on.
	Names []string

	// Params holds the settings that the kind lists in [learner.Kind.MergeParams].
	Params Params

	// Force merges models that have part of their history in common, although
	// those rows then count twice. Without it they give [ErrOverlap].
	Force bool

	// Disjoint vouches that no row was given to two of the models, so that their
	// histories are not compared: rows that merely look alike all count.
	Disjoint bool

	// Consume lets Merge take the models apart rather than copy them, which saves
	// time and half the memory. They must be distinct, and not be used again.
	Consume bool
}

// Merge returns a model that knows what all the models know, and goes on learning
// like any other. The models must be of one kind with one target and goal; their
// columns and classes are united by name. Unless opts.Consume is set, it does not
// change them.
//
// A model that has learned nothing, or nothing that another has not, is left out.
// The notes say so, and tell of anything else that the user should check. The
// result's scores start afresh, and its table sharing says what came from where.
func Merge(models []*Model, opts MergeOptions) (merged *Model, notes []string, err error) {
	g := mergeCall{opts: opts}
	if err := g.collect(models); err != nil {
		return nil, nil, err
	}
	first := g.sites[0]
	if err := cmp.Or(g.reviseGoals(), g.checkAlike(), g.resolveParams()); err != nil {
		return nil, nil, err
	}
	g.dropUntrained()
	if err := g.dropAncestors(); err != nil {
		return nil, nil, err
	}
	switch len(g.sites) {
	case 0:
		return first.Model, g.notes, nil
	case 1:
		return g.sites[0].Model, g.notes, nil
	}
	merged, err = g.merge()
	return merged, g.notes, err
}

// A mergeCall is one call of Merge.
type mergeCall struct {
	opts  MergeOptions
	sites []namedModel
	notes []string
}

type namedModel struct {
	*Model // which nobody else uses
	name   string
}

func (g *mergeCall) note(format string, args ...any) {
	g.notes = append(g.notes, fmt.Sprintf(format, args...))
}

func (g *mergeCall) collect(models []*Model) error {
	switch {
	case len(models) == 0:
		return fault.Spec("there is nothing to merge; name at least one model")
	case len(models) > maxSites:
		return fault.Spec("there are %d models to merge; merge at most %d at once, and then the results",
			len(models), maxSites)
	case g.opts.Names != nil && len(g.opts.Names) != len(models):
		return fault.Spec("%d models have %d names; give one each or none", len(models), len(g.opts.Names))
	}
	taken := map[string]bool{}
	for i, m := range models {
		name := fmt.Sprint(i + 1)
		if g.opts.Names != nil {
			name = g.opts.Names[i]
		}
		for taken[name] {
			name += fmt.Sprintf(" (%d)", i+1)
		}
		taken[name] = true
		if !g.opts.Consume {
			var err error
			if m, err = m.Clone(); err != nil {
				return fmt.Errorf("site %s: %w", fault.Quote(name), err)
			}
		}
		g.sites = append(g.sites, namedModel{m, name})
	}
	return nil
}

// reviseGoals brings round the sites that took the first few of their numbers for classes.
func (g *mergeCall) reviseGoals() error {
	var schemas []*schema.Schema
	for _, s := range g.sites {
		schemas = append(schemas, s.schema)
	}
	goal, ok := schema.CommonGoal(schemas)
	for _, s := range g.sites {
		if ok && s.schema.Goal == Classify && slices.Contains(s.kind.Goals, goal) {
			if err := s.reviseGoal(goal); err != nil {
				return fmt.Errorf("site %s: %w", fault.Quote(s.name), err)
			}
			g.note("the goal of site %s was inferred from few labels, and was revised to %s", fault.Quote(s.name), goal)
		}
	}
	return nil
}

func (g *mergeCall) checkAlike() error {
	for _, trait := range []struct {
		what     string
		of       func(*Model) string
		optional bool // a model may not know it yet
	}{
		{"learner", func(m *Model) string { return m.kind.Name }, false},
		{"target", func(m *Model) string { return m.spec.Target }, false},
		{"goal", func(m *Model) string { return string(m.schema.Goal) }, true},
		{"task column", func(m *Model) string { return m.spec.Task }, false},
		{"time column", func(m *Model) string { return m.spec.Time }, false},
		{"column of entities", (*Model).entityColumn, false},
		{"form of times", (*Model).timeForm, true},
	} {
		var first *namedModel
		for i := range g.sites {
			switch s := &g.sites[i]; {
			case trait.optional && trait.of(s.Model) == "":
			case first == nil:
				first = s
			case !cell.SameName(trait.of(first.Model), trait.of(s.Model)):
				return fmt.Errorf("the %s is %s at site %s but %s at site %s; merge only models that agree on it",
					trait.what, orNone(trait.of(first.Model)), fault.Quote(first.name), orNone(trait.of(s.Model)), fault.Quote(s.name))
			}
		}
	}
	if kind := g.sites[0].kind; kind.Merge == nil {
		return fault.Spec("the %s learner cannot merge models; learn the rows with one model", kind.Name)
	}
	return nil
}

func orNone(name string) string {
	if name == "" {
		return "none"
	}
	return fault.Quote(name)
}

func (g *mergeCall) resolveParams() (err error) {
	kind := g.sites[0].kind
	g.opts.Params, err = learner.ResolveParams("merging "+kind.Name+" models", kind.MergeParams, g.opts.Params)
	return err
}

func (g *mergeCall) dropUntrained() {
	g.sites = slices.DeleteFunc(g.sites, func(s namedModel) bool {
		switch {
		case s.trainer.Rows == 0 && !s.history.Lineage.Imported:
			g.note("site %s has learned nothing, and was left out", fault.Quote(s.name))
		case s.schema.Goal == "":
			g.note("site %s has learned no labels, and was left out", fault.Quote(s.name))
		default:
			return false
		}
		return true
	})
}

// dropAncestors leaves out each site whose history another has too, and refuses
// those that have only some in common.
func (g *mergeCall) dropAncestors() error {
	if g.opts.Disjoint {
		return nil
	}
	for i, s := range slices.Backward(g.sites) { // backwards, so that the first of two equals stays
		for j, other := range g.sites {
			k := s.history.Lineage.Compare(&other.history.Lineage)
			if i == j || !k.Within {
				continue
			}
			g.note("site %s has learned all that site %s has, which was left out", fault.Quote(other.name), fault.Quote(s.name))
			if k.Unsure > 0 {
				g.note("of site %s, the last %d rows could not be checked; if site %s has not learned them, learn them again",
					fault.Quote(s.name), k.Unsure, fault.Quote(other.name))
			}
			g.sites = slices.Delete(slices.Clone(g.sites), i, i+1)
			break
		}
	}
	for i, s := range g.sites {
		for _, other := range g.sites[:i] {
			shared := s.history.Lineage.Compare(&other.history.Lineage).Shared
			if shared == 0 {
				continue
			}
			overlap := fmt.Sprintf("sites %s and %s have at least %d rows of history in common",
				fault.Quote(other.name), fault.Quote(s.name), shared)
			if !g.opts.Force {
				return fault.Of(ErrOverlap, "%s, which would count twice; merge models that were started apart", overlap)
			}
			g.note("%s, which now count twice", overlap)
			break
		}
	}
	return nil
}

func (g *mergeCall) merge() (*Model, error) {
	spec, rows, rowFree := g.sites[0].spec.clone(), int64(0), true
	var sites []Site
	var schemas []*schema.Schema
	var histories []*history.History
	var units []train.WeightUnit
	for _, s := range g.sites {
		t := &s.trainer
		if err := t.LearnPending(); err != nil {
			return nil, fmt.Errorf("site %s: %w", fault.Quote(s.name), err)
		}
		if held := len(t.Quarantine.Rows()); held > 0 {
			g.note("site %s was holding back %s with wild targets, which are left out",
				fault.Quote(s.name), phrase.Counted(held, "row"))
		}
		sites = append(sites, Site{Name: s.name, Learner: t.Learner, Config: s.config(t.Goal), Rows: t.Rows})
		units = append(units, t.Unit)
		schemas, histories = append(schemas, s.schema), append(histories, &s.history)
		spec.MaxMemory, rows, rowFree = max(spec.MaxMemory, s.spec.MaxMemory), rows+t.Rows, rowFree && s.rowFree
	}
	union, err := schema.Unite(sites, schemas, spec.categoryBudget())
	if err != nil {
		return nil, err
	}
	g.notes = append(g.notes, union.Notes...)
	d := &union.Schema.Declared
	spec.Target, spec.Task, spec.Sequence, spec.RowWeight = d.Target, d.Task, d.Sequence, d.RowWeight
	spec.Time, spec.LabelTime = d.Time, d.LabelTime
	spec.Ignore, spec.Categorical, spec.Numeric, spec.Text = d.Ignore, d.Categorical, d.Numeric, d.Text

	m := assemble(g.sites[0].kind, spec, union.Schema)
	m.trainer.Rows = rows
	m.mergeEntities(g.sites, sites)
	merger := Merger{Config: m.config(m.trainer.Goal), Schema: &m.schema.View, Params: g.opts.Params, Sites: sites}
	var parts []Part
	if m.trainer.Learner, parts, err = m.kind.Merge(&merger); err != nil {
		return nil, err
	}
	m.trainer.Unit, m.rowFree = train.PoolUnits(units), rowFree
	m.trainer.Quarantine.Seed(m.trainer.Learner)
	m.history.Inherit(histories)
	m.history.Forgotten.Unnumbered = rows
	for _, s := range g.sites {
		m.trainer.Clock.Inherit(s.trainer.Clock)
		m.trainer.Watch.Inherit(s.trainer.Watch, s.name)
	}
	m.sharing = history.NewSharing(sites, slices.Concat(parts, union.Parts()))
	return m, nil
}
