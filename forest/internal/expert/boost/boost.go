// Package boost is the expert of gradient-boosted trees. Averaged trees follow drift well,
// but cannot add up many small effects, as these do.
//
// A model is boosted in batch, from histograms, whenever the stream has grown by a share.
// Between fits its leaves learn each row online, and each row first scores the model at
// several lengths. So it trains on all rows, and still stops where unseen rows say.
package boost

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/forest/internal/work"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/histtree"
	"example.com/accrete/learner"
)

// An Expert is the boosted trees of one task.
type Expert struct {
	env      *cohort.Env
	rows     *rows.Memory
	lifetime *cohort.Lifetime
	settled  func() int64

	sample  rows.Reservoir
	changed bool  // a lasting concept has ended,
	change  int32 // at the row with this stamp

	model *model // nil until there are enough rows
	due   int64  // the labelled row at which the next fit starts, or the one under way joins

	// A fit runs on another core. It joins at a fixed row, so that timing never affects results.
	next   *model
	held   []int32 // its rows, and then those that came after
	fitted int     // how many of held are its rows
	done   work.Group

	ahead lookahead
}

// New returns the expert. It must sit after the lifetime trees, whose vote it repeats while
// it has no model. settled gives the labelled rows since a lasting concept last ended.
func New(env *cohort.Env, lifetime *cohort.Lifetime, settled func() int64) *Expert {
	return &Expert{env: env, rows: env.Rows, lifetime: lifetime, settled: settled}
}

// Name implements [expert.Expert].
func (e *Expert) Name() string { return "boosted" }

// Votes implements [expert.Expert].
func (e *Expert) Votes() []vote.Spec {
	return []vote.Spec{{Name: "boosted trees"}}
}

// FarVotes implements [expert.Freezer].
func (e *Expert) FarVotes() []vote.Spec {
	return []vote.Spec{{Name: "boosted trees", Favour: favour}}
}

// Vote implements [expert.Expert].
func (e *Expert) Vote(b *expert.Block, out vote.Block) { e.voteWith(e.model, b, out) }

// VoteFar implements [expert.Freezer].
func (e *Expert) VoteFar(b *expert.Block, out vote.Block) { e.voteWith(e.model, b, out) }

// scratch is the memory for voting on a block. Its path is that of the last row.
type scratch struct {
	path
	routes routes
}

func (e *Expert) voteWith(m *model, b *expert.Block, out vote.Block) {
	s, lifetime := expert.Scratch[scratch](b), b.VotesOf(e.lifetime)
	for i := range b.X {
		if m == nil {
			copy(out.At(i).Cells, lifetime.At(i).Cells)
			continue
		}
		ends := e.known(m, b)
		if ends == nil {
			if i%histtree.BlockRows == 0 {
				m.route(&s.routes, b.X[i:min(i+histtree.BlockRows, len(b.X))], b.Terms[i:])
			}
			ends = s.routes.of(i % histtree.BlockRows)
		}
		m.follow(&s.path, ends)
		m.answer(&s.path, out.At(i).Cells)
		e.complete(out.At(i).Cells, m.outputs(), lifetime.At(i).Cells)
	}
}

// complete finishes the vote of a model that knows so many outputs.
func (e *Expert) complete(answer []float64, known int, lifetime []float64) {
	if e.rows.Numeric { // a rare meeting of leaves can multiply without limit
		b := &e.rows.Bounds
		answer[0] = num.Clamp(answer[0], 2*b.Low-b.High, 2*b.High-b.Low)
	} else if known < len(answer) { // the lifetime trees speak for newer classes
		copy(answer[known:], lifetime[known:])
		num.Scale(answer[:known], max(0, 1-num.Sum(answer[known:])))
	}
}

// Learn implements [expert.Expert].
func (e *Expert) Learn(l *expert.Lesson) {
	m := e.rows
	if e.model != nil {
		row := m.Example(l.Slot)
		e.model.learn(&expert.Scratch[scratch](l.Block).path, &row)
	}
	e.sample.Offer(l.Slot, e.capacity(), m.Store, m.Random)
	if e.model != nil && e.settled() == 0 {
		e.changed, e.change = true, m.Store.At(l.Slot).Stamp
	}
	if e.next != nil {
		e.held = append(e.held, l.Slot)
		m.Store.Retain(l.Slot)
	} else if e.fitIsDue() {
		e.start()
	}
	if e.next != nil && m.Count >= e.due {
		e.env.Workspace.Wait(&e.done)
		e.join()
	}
}

func (e *Expert) capacity() int {
	return e.rows.Budget.Rows(min(sampleRows, sampleBytes/e.rows.Store.RowBytes()))
}

// affordable returns the most trees that the outputs and the budget allow.
func (e *Expert) affordable() int {
	share := min(1, 2*outputsPerTree/float64(outputsPerTree+e.rows.Outputs()))
	return e.rows.Budget.Trees(int(share*mostTrees)) / stages * stages
}

func (e *Expert) fitIsDue() bool {
	m := e.rows
	if len(e.sample.Slots) < leastRows || !m.Numeric && m.Outputs() < 2 || e.affordable() < leastTrees {
		return false
	}
	for at := int64(firstFitAfterChange); e.changed && at <= e.settled() && at < sampleRows; at *= growthAfterChange {
		if at == e.settled() && at >= min(int64(len(e.sample.Slots)/rowsPerNewRow), surestFitAfterChange) {
			return true
		}
	}
	return m.Count >= e.due
}

// start begins a fit.
func (e *Expert) start() {
	m := e.rows
	e.held, e.fitted = append(e.held[:0], e.sample.Slots...), len(e.sample.Slots)
	m.Store.Retain(e.held...)
	age := func(at int32) int32 { return m.Store.Age(m.Store.At(at).Stamp) }
	slices.SortFunc(e.held, func(a, b int32) int { return cmp.Compare(age(b), age(a)) })

	f := &fit{features: m.Features(), rng: m.Random.Fork()}
	for j := range f.features {
		f.gains = append(f.gains, e.lifetime.Record.Gain(j))
	}
	f.rows = make([]rows.Example, len(e.held))
	for i, at := range e.held {
		f.rows[i] = m.Example(at)
		f.rows[i].Weight *= e.sample.Weight(int(f.rows[i].Output))
		f.outdated += int(num.Bit(e.changed && age(at) > m.Store.Age(e.change)))
	}
	length := num.Clamp(math.Sqrt(float64(e.fitted))/rootsPerLength, shortestFirst, longestFirst)
	e.due = m.Count
	if e.model != nil {
		length = max(e.model.length(), shortest)
		e.due += int64(e.fitted / rowsPerLag)
		if f.outdated > 0 { // the rows since the change are what it is for
			e.due = min(e.due, m.Count+max(e.settled(), firstFitAfterChange)/2)
		}
	}
	length *= overshoot
	f.rounds = num.Clamp(int(length/leastRate)/stages*stages, leastTrees, e.affordable())
	fastest := greatestRate * math.Sqrt(float64(mostTrees)/float64(e.affordable()))
	f.model = &model{link: chooseLink(m, f.rows), rate: min(length/float64(f.rounds), fastest)}
	f.model.deriveShares()
	e.next = f.model
	e.done.Start(func() {
		defer e.done.Done()
		f.run()
	})
}

// join teaches the new model the rows that it missed, and puts it in place.
func (e *Expert) join() {
	var s scratch
	missed := e.held[e.fitted:]
	for slots := range slices.Chunk(missed, histtree.BlockRows) {
		x, terms := make([][]float32, len(slots)), make([][]learner.Term, len(slots))
		for i, at := range slots {
			row := e.rows.Example(at)
			x[i], terms[i] = row.X, row.Terms
		}
		e.next.route(&s.routes, x, terms)
		for i, at := range slots {
			row := e.rows.Example(at)
			e.next.follow(&s.path, s.routes.of(i))
			e.next.learn(&s.path, &row)
		}
	}
	e.model, e.due = e.next, e.rows.Count+int64(growth*float64(e.fitted))-int64(len(missed))
	e.abandon()
}

// abandon lets go of any fit.
func (e *Expert) abandon() {
	e.done.Wait()
	e.rows.Store.Release(e.held...)
	e.next, e.held, e.fitted = nil, e.held[:0], 0
}

// Refit starts from the lifetime sample. The fit waits for the next row, so that opening
// a model only to ask it costs nothing.
func (e *Expert) Refit() { e.sample = e.rows.Sample.Clone(e.rows.Store) }

// Size counts the memory of a fit at all times, and the present model again for the next.
func (e *Expert) Size() int64 {
	perRow := fitRowBytes + min(len(e.rows.Features()), mostFeatures) + fitScoreBytes*e.rows.Outputs()
	return e.sample.Size() + int64(perRow*len(e.sample.Slots)) + 2*e.model.size()
}

// Shrink implements [expert.Expert].
func (e *Expert) Shrink(rows.Counts) {
	trimmed := e.sample.Trim(e.capacity(), e.rows.Store, e.rows.Random)
	if e.model != nil && e.model.Trees() > e.affordable() || len(e.sample.Slots) < leastRows {
		e.model, trimmed = nil, true
	}
	if trimmed {
		e.abandon()
		e.due = 0
	}
}

// Code implements [expert.Expert].
func (e *Expert) Code(c *codec.Coder) {
	m := e.rows
	e.sample.Code(c, m.Store, m.Outputs())
	c.Bool(&e.changed)
	c.Int32(&e.change)
	c.Count(&e.due)
	e.done.Wait()
	for _, place := range []**model{&e.model, &e.next} {
		codec.Optional(c, place, func(model *model) { model.code(c, m, true) })
	}
	m.Store.CodeRefs(c, &e.held, m.Outputs())
	c.Index(&e.fitted, 0, len(e.held)+1)
	c.Check((e.next != nil) == (len(e.held) > 0), "fit")
}

// NewCopy implements [expert.Freezer].
func (e *Expert) NewCopy() expert.Copy { return &frozen{of: e} }

// A frozen shares with its model all that does not change.
type frozen struct {
	of    *Expert
	model *model
}

func (f *frozen) Update() {
	var spare []float32
	if f.model != nil {
		spare = f.model.values[:0]
	}
	if f.model = nil; f.of.model != nil {
		copied := *f.of.model
		copied.values, copied.curvatures = append(spare, copied.values...), nil
		f.model = &copied
	}
}

func (f *frozen) VoteFar(b *expert.Block, out vote.Block) { f.of.voteWith(f.model, b, out) }

func (f *frozen) Size() int64 { return f.model.size() }

func (f *frozen) Code(c *codec.Coder) {
	codec.Optional(c, &f.model, func(m *model) { m.code(c, f.of.rows, false) })
}
