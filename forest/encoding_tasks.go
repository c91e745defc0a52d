package forest

import (
	"slices"

	"example.com/accrete/internal/codec"
)

func (t *task) code(c *codec.Coder) {
	w := &t.workshop
	c.Uint64((*uint64)(&t.rng))
	c.Int32s(&t.classes)
	t.fence.code(c)
	if c.Decoded() {
		t.outputs, t.bounds = len(t.classes), t.fence.bounds()
	}
	t.recent.code(c, t.store, t.outputs)
	t.reservoir.code(c, t.store, t.outputs)
	c.Check(len(t.reservoir.classes) <= t.outputs, "reservoir")
	t.unlabelled.code(c, t.store, 1)
	c.Count(&t.drought)
	c.Index(&t.surprises, 0, alarm+1)
	for i := range t.windows {
		t.windows[i].code(c, w)
	}
	t.lifetime.code(c, w)
	t.codeSettings(c)
	t.borrowed.code(c, w)
	t.sequence.code(c, t.outputs)
	t.linear.code(c, w)
	t.near.code(c)
	t.far.code(c)
	t.probe.code(c, w)
	t.watch.code(c, w)
	c.Check(t.ready() == (t.outputs > 0) && t.ready() == (len(t.lifetime.trees) > 0) && t.ready() == (t.probe.linear != nil), "task")

	if t.duty == wholeTask {
		group := 0
		codec.Slice(c, &t.specialists, func(s **task) {
			t.codeTask(c, s, t.index, specialistOf(group))
			group++
		})
		c.Check(len(t.specialists) <= len(t.features.groups)+1, "number of specialists")
	}
	if c.Decoded() {
		t.measure()
	}
}

func (f *fence) code(c *codec.Coder) {
	c.Count(&f.seen)
	finites(c, &f.lowest)
	finites(c, &f.highest)
	c.Check(len(f.lowest) == len(f.highest) && len(f.lowest) <= fenceExtremes, "fence")
}

func (t *task) codeSettings(c *codec.Coder) {
	s := &t.settings
	if s.active == nil {
		return
	}
	codeSetting := func(one *setting) {
		if c.Decoded() {
			one.plan = t.layout.setting
		}
		c.Int(&one.id)
		one.code(c, &t.workshop)
		one.reservoir.code(c, t.store, t.outputs)
		c.Count(&one.woke)
		c.Count(&one.slept)
		one.rivalry.code(c)
		c.Finite(&one.shift)
	}
	codeSetting(s.active)
	codec.Slice(c, &s.dormant, func(d **setting) {
		codec.Pointer(c, d, codeSetting)
		c.Check(!(*d).rebuild.underWay, "dormant setting")
	})
	for i := range s.windows {
		s.windows[i].code(c)
	}
	c.Int(&s.opened)
	c.Index(&s.unlearned, 0, manyRows)
}

func (r *rivalry) code(c *codec.Coder) {
	c.Finite(&r.lead)
	c.Index(&r.rows, 0, manyRows+1)
}

func (b *borrowing) code(c *codec.Coder, w *workshop) {
	b.trees.code(c, w)
	c.Int32s(&b.lenders)
	c.Check(len(b.lenders) == len(b.trees), "lenders")
	codec.Slice(c, &b.trial, func(vote *[]float64) { finites(c, vote) })
	c.Finite(&b.credit, &b.share, &b.own, &b.then, &b.all)
}

func (s *sequence) code(c *codec.Coder, outputs int) {
	c.Count(&s.rows)
	c.Index(&s.previous, 0, max(outputs, 1))
	c.Finite(&s.value)
	codec.Slice(c, &s.visits, func(v *visits) {
		c.Count(&v.last)
		c.Count(&v.longestGap)
	})
	codec.Slice(c, &s.follows, func(counts *[]float32) {
		c.Float32s(counts)
		c.Check(len(*counts) <= outputs, "transitions")
	})
	c.Check(len(s.visits) == outputs && len(s.follows) == outputs, "transitions")
}

func (l *linear) code(c *codec.Coder, w *workshop) {
	c.Finite(&l.target, &l.targets)
	codec.Slice(c, &l.moments, func(m *moments) { c.Finite(&m.rows, &m.mean, &m.variance) })
	if c.Check(len(l.moments) <= len(w.features.list), "moments"); c.Decoded() {
		l.layOut(w.features.list)
	}
	c.Index(&l.outputs, 0, w.outputs+1)
	c.Float32s(&l.weights)
	c.Check(len(l.weights) == l.slots*l.stride(), "linear weights")
}

func (d *demon) code(c *codec.Coder) {
	for _, values := range [][]float64{d.losses, d.weights, d.doubts} {
		for i := range values {
			c.Finite(&values[i])
		}
	}
	c.Finite(&d.variance, &d.faith.product, &d.faith.squared)
	c.Count(&d.rows)
	for i := range d.calibration {
		c.Finite(&d.calibration[i].rows, &d.calibration[i].excess)
	}
	r := &d.residuals
	finites(c, &r.latest)
	c.Index(&r.oldest, 0, keptResiduals)
	if c.Check(len(r.latest) <= keptResiduals, "residuals"); c.Decoded() {
		r.sorted = slices.Sorted(slices.Values(r.latest))
		d.share()
	}
}

func (p *probe) code(c *codec.Coder, w *workshop) {
	for _, g := range []*grove{&p.lifetime, &p.setting, &p.window, &p.borrowed} {
		g.code(c, w)
	}
	codec.Optional(c, &p.linear, func(l *linear) { l.code(c, w) })
	c.Finite(&p.settingShare, &p.borrowedShare, &p.maturity, &p.echo.each, &p.echo.demon, &p.echo.hedged, &p.echo.summed)
	finites(c, &p.echo.errors)
	c.Count(&p.age)
	c.Count(&p.life)
	c.Count(&p.settled)
	c.Check(p.linear == nil || p.life > 0, "probe")
}

func (wa *watch) code(c *codec.Coder, w *workshop) {
	wa.inputs.code(c, w.store, 1)
	c.Index(&wa.rows, 0, manyRows)
	c.Index(&wa.labelled, 0, manyRows)
	c.Bool(&wa.shifted)
	codec.Slice(c, &wa.alignments, func(a *alignment) {
		c.Bool(&a.active)
		c.Finite(&a.offset, &a.gain)
	})
	c.Check(len(wa.alignments) <= len(w.features.list), "alignments")
	for j := 0; j < len(wa.alignments) && c.Decoded(); j++ {
		c.Check(!wa.alignments[j].active || !w.features.list[j].categorical, "alignment")
	}
}
