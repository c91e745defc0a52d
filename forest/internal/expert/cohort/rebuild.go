package cohort

import (
	"slices"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/tree"
	"example.com/accrete/forest/internal/work"
	"example.com/accrete/internal/codec"
)

// A rebuild is a tree being built, often on another core. It joins the cohort at a
// fixed row, however early it is ready, so that timing never affects results.
type rebuild struct {
	underWay bool
	held     []int32 // its source, and then the rows that came after
	built    int     // how many of held are the source

	// These belong to the goroutine until done.
	done    work.Group
	tree    *tree.Tree
	builder tree.Builder
	run     func() // kept, so that starting allocates nothing
}

func (r *rebuild) start() {
	if r.run == nil {
		r.run = func() {
			defer r.done.Done()
			r.builder.Build()
		}
	}
	r.done.Start(r.run)
}

func (r *rebuild) code(c *codec.Coder, m *rows.Memory) {
	if c.Bool(&r.underWay); !r.underWay {
		return
	}
	r.done.Wait()
	m.Store.CodeRefs(c, &r.held, m.Outputs())
	c.Index(&r.built, 0, len(r.held)+1)
	codec.Pointer(c, &r.tree, func(t *tree.Tree) { t.Code(c, m) })
	r.builder.Record.Code(c, len(m.Features()))
}

// Age credits the cohort with a row of some worth, and rebuilds its oldest tree when due.
func (c *Cohort) Age(from rows.Source, worth float64) {
	if len(from.Slots) == 0 {
		return
	}
	r := &c.rebuild
	worth *= 1 - (*c.rest - c.shed())
	c.credit += min(1, worth*float64(c.Wanted())/c.Plan.turnover(from))
	missed := len(r.held) + len(c.backlog.slots) - r.built
	if r.underWay && (c.credit >= 1 || missed >= r.built/rowsBuiltPerRow) {
		c.env.Workspace.Wait(&r.done)
		c.finishRebuild()
	}
	if c.credit < 1 {
		return
	}
	c.credit--
	c.EndRound()
	c.prepareRebuild(from)
	if len(from.Slots) >= leastBackgroundRows && len(c.Trees) >= min(c.Plan.working(GreatestRest), c.Wanted()) {
		r.start()
		return
	}
	r.builder.Build()
	c.finishRebuild()
}

// turnover returns the rows in which every tree is rebuilt.
func (p *Plan) turnover(from rows.Source) float64 {
	held := float64(len(from.Slots))
	if from.Reservoir == nil {
		return p.Period * held
	}
	standsFor := float64(from.Reservoir.Offered) / held
	return p.Period * held * num.Clamp(held/smallSample, fastestPace, 1) * num.Clamp(standsFor, 1, slowestPace)
}

// RebuildAll replaces every tree, one after another.
func (c *Cohort) RebuildAll(from rows.Source) {
	c.finishRebuild()
	for i := 0; i < c.Wanted() && len(from.Slots) > 0; i++ {
		c.prepareRebuild(from)
		c.rebuild.builder.Build()
		c.finishRebuild()
	}
}

// Fill builds the trees that the cohort lacks, a few at once.
func (c *Cohort) Fill(from rows.Source) {
	var helpers [builtAtOnce]Cohort
	for len(c.Trees) < c.Wanted() && len(from.Slots) > 0 {
		busy := helpers[:min(len(helpers), c.Wanted()-len(c.Trees))]
		for i := range busy {
			h := &busy[i]
			h.Plan, h.env, h.rest, h.sheds, h.Record, h.Trees = c.Plan, c.env, c.rest, c.sheds, tree.Record{}, nil
			h.Record.Absorb(&c.Record)
			h.prepareRebuild(from)
			h.rebuild.start()
		}
		for i := range busy {
			h := &busy[i]
			h.finishRebuild()
			c.Record.Absorb(&h.rebuild.builder.Record)
			c.Trees = append(c.Trees, h.Trees...)
		}
	}
	c.updateProposal()
}

func (c *Cohort) prepareRebuild(from rows.Source) {
	r, m := &c.rebuild, c.env.Rows
	if r.tree == nil {
		r.tree = new(tree.Tree)
	}
	r.held = append(append(r.held[:0], from.Slots...), from.Unlabelled...)
	r.underWay, r.built = true, len(r.held)
	m.Store.Retain(r.held...)
	c.updateProposal()
	r.builder.Prepare(r.tree, m, from, c.recipe(), m.Random.Fork())
}

// hold keeps rows that the trees have learned for the one under way.
func (c *Cohort) hold(slots ...int32) {
	if r := &c.rebuild; r.underWay {
		r.held = append(r.held, slots...)
		c.env.Rows.Store.Retain(slots...)
	}
}

// finishRebuild waits for any tree under way, teaches it the rows that it missed,
// and puts it in place of the oldest.
func (c *Cohort) finishRebuild() {
	c.EndRound()
	r := &c.rebuild
	if !r.underWay {
		return
	}
	r.done.Wait()
	r.underWay = false
	c.Record.Absorb(&r.builder.Record)
	c.Record.Cover(len(c.env.Rows.Features()))
	c.deriveProposal()
	c.Trees = append(c.Trees, r.tree)
	for missed := range slices.Chunk(r.held[r.built:], RoundRows) {
		c.newRound(c.Trees.Newest(1), missed, nil).Do(0, 0)
	}
	c.env.Rows.Store.Release(r.held...)
	r.held, r.built, r.tree = r.held[:0], 0, nil
	if surplus := len(c.Trees) - c.Wanted(); surplus > 0 {
		r.tree = c.Trees[surplus-1] // its memory serves the next
		c.Trees = slices.Delete(c.Trees, 0, surplus)
	}
}
