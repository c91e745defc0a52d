// Package cohort has the experts that are trees: the [Lifetime] and the [Windows].
// A cohort is a few trees built from one source of rows. They learn every row online,
// and are rebuilt in rotation.
package cohort

import (
	"slices"

	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/tree"
	"example.com/accrete/internal/codec"
)

// A Plan fixes the size and habits of a cohort.
type Plan struct {
	Trees   int
	Rows    int     // the most that its trees are built from
	Period  float64 // every tree is rebuilt once in this many times its rows
	Deepens bool

	// Trees that deepen learn in rounds once they have this many rows, unless it is 0.
	LargeRows int

	// Trees from few rows vary most and cost least, so a cohort may start with extra
	// ones, which it sheds as it learns its first rows.
	Extra int
}

// Code writes or reads a plan.
func (p *Plan) Code(c *codec.Coder, leastTrees int) {
	c.Index(&p.Trees, leastTrees, mostTrees)
	c.Index(&p.Rows, min(p.Trees, 1), MostRows)
	c.Finite(&p.Period)
	c.Check(p.Trees == 0 || p.Period >= leastPeriod, "period")
	c.Bool(&p.Deepens)
	c.Index(&p.LargeRows, 0, MostRows)
	c.Index(&p.Extra, 0, mostTrees)
}

// working returns how many trees are left at some rest.
func (p *Plan) working(rest float64) int { return p.Trees - int(rest*float64(p.Trees)) }

// An Env is what the cohorts of one task have in common.
type Env struct {
	Rows       *rows.Memory
	Workspace  *Workspace
	Oblique    tree.Obliqueness
	Posteriors bool
	Group      int // of the features that may be split on, or feature.AllGroups
	Rest       *Rest
}

// Rest is the share of their work that cohorts are spared for now, as the answers hardly depend on them.
type Rest struct{ Samples, Windows float64 }

// Code writes or reads it.
func (r *Rest) Code(c *codec.Coder) { c.Between(0, GreatestRest, &r.Samples, &r.Windows) }

// A Cohort is some trees, and the one being built to replace the oldest.
type Cohort struct {
	Plan   Plan
	Trees  tree.Ensemble
	Record tree.Record

	env     *Env
	rest    *float64 // its share of env.Rest
	sheds   bool     // it rests with fewer and shallower trees, rather than by rebuilding them more slowly
	credit  float64  // towards the next rebuild
	rebuild rebuild
	backlog backlog
	asleep  bool
	clocks  []int32 // the features that are not split on

	proposal tree.Proposal // derived from Record and clocks
	ends     []int32       // by tree: where the row being learned fell
	cache    cache
}

// New returns a cohort without trees. They stay as many and as deep when it rests, as a concept's
// must: changes are found by comparing its votes with the windows'.
func New(env *Env, plan Plan) *Cohort { return &Cohort{Plan: plan, env: env, rest: &env.Rest.Samples} }

// Affordable returns how many of its planned trees the budget allows.
func (c *Cohort) Affordable() int { return c.env.Rows.Budget.Trees(c.Plan.Trees) }

// shed returns the rest that goes to making its trees fewer and shallower.
func (c *Cohort) shed() float64 { return *c.rest * float64(num.Bit(c.sheds)) }

// Wanted returns how many trees the cohort should have. Extra ones are the first thing
// that the budget takes.
func (c *Cohort) Wanted() int {
	m := c.env.Rows
	planned := c.Plan.working(c.shed())
	if *m.Budget < rows.Full {
		return min(planned, c.Affordable())
	}
	return planned + int(int64(c.Plan.Extra)*max(youthRows-m.Count, 0)/youthRows)
}

// Learn teaches every tree the stored row on which they have just voted.
func (c *Cohort) Learn(at int32) {
	if c.large() {
		c.postpone(at)
		return
	}
	row := tree.RowAt(c.env.Rows, at)
	c.updater(0, c.env.Rows.Random.Fork()).AddToEach(c.Trees, c.ends, &row)
	c.hold(at)
}

// Remember notes where the newest labelled row fell, for [Cohort.LearnLate].
func (c *Cohort) Remember() { c.Trees.Remember(c.env.Rows.Count, c.ends) }

// LearnLate teaches every tree a stored row, which was the task's nth.
func (c *Cohort) LearnLate(at int32, n int64) {
	c.ends = c.Trees.Recall(c.ends, n)
	if !c.large() { // or the round will take it further
		c.Trees.Resume(c.env.Rows.Example(at).X, c.ends)
	}
	c.Learn(at)
}

// updater readies a worker to teach the cohort's trees.
func (c *Cohort) updater(worker int, seed num.Random) *tree.Updater {
	u := &c.env.Workspace.workers[worker].updater
	u.Rows, u.Recipe, u.PlannedRows, u.Random = c.env.Rows, c.recipe(), c.Plan.Rows, seed
	return u
}

func (c *Cohort) recipe() tree.Recipe {
	m := c.env.Rows
	return tree.Recipe{
		Classes: m.Outputs() * int(num.Bit(!m.Numeric)), Features: m.Features(), Grids: m.Store.Features.Grids,
		Oblique: c.env.Oblique, Proposal: &c.proposal, Deepens: c.Plan.Deepens, Slack: int(restingSlack * c.shed()),
	}
}

// updateProposal takes account of the record and of any new features.
func (c *Cohort) updateProposal() {
	c.Record.Cover(len(c.env.Rows.Features()))
	c.findClocks()
	c.deriveProposal()
}

func (c *Cohort) deriveProposal() {
	from, features, group := &c.Record, c.env.Rows.Features(), c.env.Group
	if !c.env.Posteriors {
		from = new(tree.Record)
	}
	c.proposal.Set(from, len(c.Record.Gains), func(j int) bool {
		return (group == feature.AllGroups || features[j].Group == group) && !slices.Contains(c.clocks, int32(j))
	})
}

// Sleep finishes any rebuild and frees the memory for more. Until it wakes, the cohort
// must not learn, and only its newest [DormantVoters] trees vote.
func (c *Cohort) Sleep() {
	c.finishRebuild()
	c.rebuild, c.backlog, c.asleep = rebuild{}, backlog{}, true
}

// Wake undoes Sleep.
func (c *Cohort) Wake() {
	c.dropCache()
	c.asleep = false
}

// Shrink drops unwanted trees, and rebuilds the rest if their source has been trimmed.
func (c *Cohort) Shrink(from rows.Source, trimmed bool) {
	c.EndRound()
	c.Trees = slices.Delete(c.Trees, 0, max(0, len(c.Trees)-c.Wanted()))
	if trimmed {
		c.RebuildAll(from)
	}
}

// Size returns roughly how many bytes the cohort holds.
func (c *Cohort) Size() int64 {
	size := int64(2*8*len(c.Record.Gains)+tree.BuildBytes*c.rebuild.built) + c.Trees.Size()
	if len(c.Trees) > 0 {
		size += c.Trees[0].Size() // stands for the tree under way, whose size is not yet known
	}
	return size
}

// Code writes or reads the cohort, apart from its plan and whether it sleeps.
func (c *Cohort) Code(coder *codec.Coder) {
	m := c.env.Rows
	c.Trees.Code(coder, m)
	coder.Check(len(c.Trees) <= c.Plan.Trees+c.Plan.Extra, "number of trees")
	coder.Finite(&c.credit)
	c.codeClocks(coder)
	if c.Record.Code(coder, len(m.Features())); coder.Decoded() {
		c.deriveProposal()
	}
	m.Store.CodeRefs(coder, &c.backlog.slots, m.Outputs())
	coder.Check(len(c.backlog.slots) == 0 || c.large(), "backlog")
	c.rebuild.code(coder, m)
}

// Idle reports whether the cohort has no work in hand, as when it sleeps.
func (c *Cohort) Idle() bool { return !c.rebuild.underWay && len(c.backlog.slots) == 0 }
