package drift

import (
	"math"
	"slices"

	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/schema"
	"example.com/accrete/learner"
)

// mostCount bounds a decoded bin, well above what a merge of the most sites can give it.
const mostCount = 1 << 28

// Code encodes w, or decodes into a new one.
func (w *Watch) Code(c *codec.Coder) {
	c.Version(1)
	c.Count(&w.row)
	c.Count(&w.blocks)
	c.Index(&w.filled, 0, blockRows)
	codec.Slice(c, &w.stamps, func(s *stamp) { s.code(c) })
	if c.Check(len(w.stamps) == 0 || len(w.stamps) == ringRows, "stamps"); c.Decoded() && len(w.stamps) == 0 {
		w.stamps = nil
	}
	codec.Slice(c, &w.columns, func(col **column) { codeColumn(c, col, input, len(w.schema.Inputs())) })
	codec.Optional(c, &w.outcomes, func(o *outcomes) {
		codeColumn(c, &o.labels, target, 1)
		codeColumn(c, &o.predictions, prediction, 1)
		codeColumn(c, &o.errors, loss, 1)
		o.flips.code(c)
	})
	codec.Slice(c, &w.log.entries, func(e *entry) { e.code(c) })
}

func codeFeature(c *codec.Coder, f *schema.Feature, inputs int) {
	c.String(&f.Name)
	c.Index(&f.Input, 0, inputs)
	c.Index((*int)(&f.Reading), 0, int(schema.Readings))
}

func codeColumn(c *codec.Coder, p **column, r role, inputs int) {
	var f schema.Feature
	if *p != nil {
		f = (*p).Feature
	}
	if codeFeature(c, &f, inputs); *p == nil {
		*p = newColumn(f, r)
	}
	col := *p
	c.Count(&col.rows)
	c.Index(&col.ring.end, 0, ringRows)
	c.Check(col.ring.end%blockRows == 0, "block")
	codeCodes(c, col.ring.cells[:])
	c.Int32((*int32)(&col.past.low))
	c.Int32((*int32)(&col.past.high))
	col.blanks.code(c)
	col.runs.code(c)
	col.novelty.code(c)
	codeCodes(c, col.novelty.met[:])
	col.values.code(c)
}

// codeCodes swaps the codes of no number with those nearest to zero, so that an empty ring takes little room.
func codeCodes(c *codec.Coder, codes []code) {
	swap := func(v code) code {
		if v <= unknown || v < 0 && v >= masked-unknown-1 {
			return math.MaxInt32 - v // which wraps round
		}
		return v
	}
	for i := range codes {
		v := int32(swap(codes[i]))
		if c.Int32(&v); c.Decoded() {
			codes[i] = swap(code(v))
		}
	}
}

func (t *tally) code(c *codec.Coder) {
	for i := range t.blocks {
		n := int(t.blocks[i])
		if c.Index(&n, 0, blockRows+1); c.Decoded() {
			t.blocks[i] = uint8(n)
		}
	}
	var kept counts
	t.sum(&kept, 0, keptBlocks)
	for bin := range t.total {
		c.Index32(&t.total[bin], int(kept[bin]), mostCount)
	}
	c.Index(&t.rows, 0, ringRows+1)
	for w := range windows {
		t.gaps[w].code(c)
		t.dispersion[w].code(c)
	}
}

func (a *average) code(c *codec.Coder) {
	if c.Index(&a.steps, 0, swingMemory+1); a.steps > 0 {
		c.Float64(&a.mean)
	}
	if c.Bool(&a.pending); a.pending {
		c.Float64(&a.latest)
	}
}

func (s *share) code(c *codec.Coder) {
	c.Between(0, mostCount, &s.hits, &s.cells)
	c.Check(s.hits <= s.cells, "share")
}

func (b *blanks) code(c *codec.Coder) {
	b.tally.code(c)
	b.episode.code(c)
	b.normal.code(c)
	c.Count(&b.run)
	c.Count(&b.longest)
}

func (r *runs) code(c *codec.Coder) {
	r.episode.code(c)
	c.Int32((*int32)(&r.value))
	c.Int32((*int32)(&r.longestOf))
	r.start.code(c)
	for _, n := range []*int64{&r.length, &r.cells, &r.count, &r.rises, &r.longest, &r.second} {
		c.Count(n)
	}
}

func (d *distribution) code(c *codec.Coder) {
	d.tally.code(c)
	d.episode.code(c)
	if c.Index(&d.cutFrom, 0, ringRows+1); d.cutFrom > 0 {
		d.binning.code(c, d.ordered)
	}
	if d.open() {
		d.normal.code(c, d.ordered)
		for bin := range d.normalCounts {
			c.Index32(&d.normalCounts[bin], 0, mostCount)
		}
	}
	for _, l := range []*leap{&d.level, &d.scale} {
		c.Index(&l.known, 0, len(l.latest)+1)
		for i := range l.known {
			c.Float64(&l.latest[i])
		}
		l.squares.code(c)
		c.Finite(&l.record, &l.recent[0], &l.recent[1])
	}
	c.Finite(&d.mean.hits, &d.mean.cells, &d.moves, &d.record)
}

func (b *binning) code(c *codec.Coder, ordered bool) {
	codeCodes(c, b.edges[:])
	c.Check(ordered || slices.Min(b.edges[:]) >= 0 && slices.Max(b.edges[:]) < binnedCategories, "bins")
	if c.Decoded() && !ordered {
		b.index()
	}
}

func (e *episode) code(c *codec.Coder) {
	c.Count(&e.began)
	codec.Optional(c, &e.held, func(held *entry) { held.code(c) })
	c.Count(&e.ended)
	c.Count(&e.longest)
	c.Finite(&e.largest)
}

func (s *stamp) code(c *codec.Coder) {
	c.Count(&s.row)
	learner.CodeTime(c, &s.time)
}

func (e *entry) code(c *codec.Coder) {
	for _, text := range []*string{(*string)(&e.kind), &e.column, &e.what, &e.how, &e.site} {
		c.String(text)
	}
	c.Index((*int)(&e.aspect), 0, int(aspects))
	c.Count(&e.row)
	e.since.code(c)
	c.Between(0, 1, &e.size)
	c.Bool(&e.ongoing)
	c.Count(&e.until)
	c.Count(&e.repeats)
	c.Count(&e.lastRow)
}

func (f *flips) code(c *codec.Coder) {
	codec.Slice(c, &f.witnesses, func(w *witness) {
		codeFeature(c, &w.Feature, math.MaxInt32)
		w.code(c, w.Reading == schema.AsNumber)
		for bin := range w.effects {
			c.Between(-2, 2, &w.effects[bin])
		}
	})
	c.Check(len(f.witnesses) <= mostWitnesses, "witnesses")
	codeCodes(c, f.pair[:])
	c.Index(&f.age, 0, 2*refitBlocks+1)
	for i := range f.latest {
		c.Finite(&f.latest[i])
	}
	f.mean.code(c)
	f.squares.code(c)
}
