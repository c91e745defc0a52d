// Package concept is the expert that divides a stream into concepts: stretches under
// one rule, each with trees of its own. It notices when the concept changes, keeps the
// old one dormant, and wakes it if it returns.
package concept

import (
	"cmp"
	"slices"

	"example.com/accrete/forest/internal/event"
	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/internal/codec"
)

// A concept is one stretch of the stream, or several that were alike.
type concept struct {
	*cohort.Cohort
	id          int
	sample      rows.Reservoir
	woke, slept int64 // the labelled rows at which it last did
	challenge   challenge
	shift       float64 // in the inputs, if they changed as it replaced a stable concept
}

// worth favours concepts that lasted long and slept lately.
func (c *concept) worth(now int64) float64 {
	return float64(c.sample.Offered) / float64(max(now-c.slept, 0)+idleMargin)
}

// A challenge is a CUSUM test of whether a cohort has been beating the active concept.
type challenge struct {
	lead float64
	rows int // since the lead was last zero
}

func (c *challenge) add(advantage float64) {
	c.lead, c.rows = min(c.lead+advantage-switchDrag, num.Largest), min(c.rows+1, cohort.MostRows)
	if !(c.lead > 0) {
		*c = challenge{}
	}
}

func (c challenge) won() bool { return c.lead > switchLead }

// A Host is the task that an [Expert] reports to.
type Host interface {
	// Settled returns the labelled rows since the start, or since the last Unsettle.
	Settled() int64

	// Unsettle says that a concept has ended which had lasted.
	Unsettle()

	// Shift returns how far the latest inputs differ from the lifetime's, or 0.
	Shift() float64

	// Jump returns how far the inputs of so many of the latest labelled rows differ from those
	// just before, or 0.
	Jump(rows int) float64

	// Note logs that something began so many rows before the present one.
	Note(e event.Event, rowsAgo int)
}

// An Expert tracks which concept holds. Under a plan without trees it has none, and
// its pooled vote is the lifetime's.
type Expert struct {
	env      *cohort.Env
	rows     *rows.Memory
	plan     cohort.Plan
	host     Host
	lifetime *cohort.Lifetime
	windows  *cohort.Windows

	active     *concept
	dormant    []*concept
	challenges []challenge // by window
	lateLoss   float64     // the active concept's, over the latest rows; it only sizes events
	surge      surge       // of the lifetime trees' losses
	opened     int

	// The active concept learns a little late, so that it can leave the first rows
	// of the next alone. This many of the latest are still to come.
	unlearned int

	mean []float64 // scratch memory for learning
}

// New returns the expert. It must sit after the two that it is compared with.
func New(env *cohort.Env, plan cohort.Plan, host Host, lifetime *cohort.Lifetime, windows *cohort.Windows) *Expert {
	e := &Expert{env: env, rows: env.Rows, plan: plan, host: host, lifetime: lifetime, windows: windows}
	if plan.Trees > 0 {
		e.active, e.challenges = e.open(), make([]challenge, len(windows.Cohorts))
	}
	return e
}

// Name implements [expert.Expert].
func (e *Expert) Name() string { return "concepts" }

func (e *Expert) open() *concept {
	e.opened++
	fresh := &concept{Cohort: cohort.New(e.env, e.plan), id: e.opened}
	fresh.Record.Absorb(&e.lifetime.Record)
	return fresh
}

// grown reports whether there is an active concept with trees.
func (e *Expert) grown() bool { return e.active != nil && len(e.active.Trees) > 0 }

func (e *Expert) source() rows.Source { return e.rows.Source(&e.active.sample) }

// AppendCohorts appends the cohorts of the active concept and then the dormant ones.
func (e *Expert) AppendCohorts(dst []*cohort.Cohort) []*cohort.Cohort {
	if e.active != nil {
		dst = append(dst, e.active.Cohort)
	}
	for _, d := range e.dormant {
		dst = append(dst, d.Cohort)
	}
	return dst
}

// A Summary describes a concept.
type Summary struct {
	ID          int
	Active      bool
	Sample      *rows.Reservoir
	PooledShare float64
}

// Summaries lists the active concept and then the dormant ones.
func (e *Expert) Summaries() (list []Summary) {
	if e.active != nil {
		list = append(list, Summary{e.active.id, true, &e.active.sample, e.pooledShare()})
	}
	for _, d := range e.dormant {
		list = append(list, Summary{ID: d.id, Sample: &d.sample})
	}
	return list
}

// Age returns the labelled rows since the active concept opened or woke, or 0 if there is none.
func (e *Expert) Age() int64 {
	if e.active == nil {
		return 0
	}
	return e.rows.Count - e.active.woke
}

// Dormant returns the number of dormant concepts.
func (e *Expert) Dormant() int { return len(e.dormant) }

// Evict forgets the least useful of them.
func (e *Expert) Evict() {
	now := e.rows.Count
	least := slices.MinFunc(e.dormant, func(a, b *concept) int { return cmp.Compare(a.worth(now), b.worth(now)) })
	e.forget(slices.Index(e.dormant, least))
}

func (e *Expert) forget(i int) {
	e.rows.Store.Release(e.dormant[i].sample.Slots...)
	e.dormant = slices.Delete(e.dormant, i, i+1)
}

// Refit takes the whole of the lifetime sample for one concept.
func (e *Expert) Refit() {
	if e.active == nil {
		return
	}
	for _, at := range e.rows.Sample.Slots {
		e.active.sample.Offer(at, e.capacity(), e.rows.Store, e.rows.Random)
	}
	e.active.Fill(e.source())
}

func (e *Expert) capacity() int { return e.rows.Budget.Rows(e.plan.Rows) }

// Size implements [expert.Expert].
func (e *Expert) Size() (size int64) {
	if e.active != nil {
		size = e.active.Size() + e.active.sample.Size()
	}
	for _, d := range e.dormant {
		size += d.Size() + d.sample.Size()
	}
	return size
}

// Shrink leaves the dormant concepts alone, since the budget evicts them all first.
func (e *Expert) Shrink(rows.Counts) {
	if e.active != nil {
		trimmed := e.active.sample.Trim(e.capacity(), e.rows.Store, e.rows.Random)
		e.active.Shrink(e.source(), trimmed)
	}
}

// Code implements [expert.Expert].
func (e *Expert) Code(c *codec.Coder) {
	e.CodeVersion1(c)
	e.surge.code(c)
	c.Finite(&e.lateLoss)
}

// CodeVersion1 codes what format version 1 had.
func (e *Expert) CodeVersion1(c *codec.Coder) {
	if e.active == nil {
		return
	}
	e.active.code(c, e.rows)
	codec.Slice(c, &e.dormant, func(d **concept) {
		if *d == nil {
			*d = &concept{Cohort: cohort.New(e.env, e.plan)}
			(*d).Sleep()
		}
		(*d).code(c, e.rows)
		c.Check((*d).Idle(), "dormant concept")
	})
	c.Check(len(e.dormant) <= maxDormant, "number of concepts")
	for i := range e.challenges {
		e.challenges[i].code(c)
	}
	c.Int(&e.opened)
	c.Index(&e.unlearned, 0, cohort.MostRows)
}

func (c *concept) code(coder *codec.Coder, m *rows.Memory) {
	coder.Int(&c.id)
	c.Code(coder)
	c.sample.Code(coder, m.Store, m.Outputs())
	coder.Count(&c.woke)
	coder.Count(&c.slept)
	c.challenge.code(coder)
	coder.Finite(&c.shift)
}

func (c *challenge) code(coder *codec.Coder) {
	coder.Finite(&c.lead)
	coder.Index(&c.rows, 0, cohort.MostRows+1)
}
