package features

import (
	"io"
	"math"

	"example.com/accrete"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/onehot"
)

// The code methods describe the saved state, for both writing and reading. Reading
// checks every shape and range, and rebuilds what is derived.

const stateVersion = 2

// largest bounds every saved number, so that sums of them are finite.
const largest = 1e250

// largestCell bounds a value in the user's units.
const largestCell = 1e100

func (l *learner) Encode(w io.Writer) error {
	return codec.Encode(w, func(c *codec.Coder) { l.code(c, nil) })
}

func decode(config accrete.Config, s *accrete.Schema, r io.Reader, size int64) (accrete.Learner, error) {
	l, err := newLearner(config)
	if err != nil {
		return nil, err
	}
	return l, codec.Decode(r, size, func(c *codec.Coder) { l.code(c, s) })
}

// code needs the schema only to decode.
func (l *learner) code(c *codec.Coder, s *accrete.Schema) {
	version := c.Version(stateVersion)
	for _, count := range []*int64{&l.rows, &l.learned, &l.cappedAt, &l.crowdedAt} {
		c.Count(count)
	}
	c.Between(0, largest, &l.totalWeight)
	l.layout.Code(c, func(d *onehot.Slot) { d.Code(c, s) })
	l.method.code(c, len(l.layout.Dimensions))
	if version > 1 {
		l.layout.tally.Code(c, s)
		l.sample.code(c, len(l.layout.Dimensions))
	} else if c.Decoded() {
		l.sampleWindow()
	}
}

func (s *sample) code(c *codec.Coder, width int) {
	c.Count(&s.offered)
	codec.Slice(c, &s.rows, func(r *sampled) {
		codec.Slice(c, &r.x, func(v *float64) { codeCell(c, v) })
		codec.Slice(c, &r.guess, func(v *float64) { codeCell(c, v) })
		c.Check(len(r.x) == width && (len(r.guess) == 0 || len(r.guess) == width), "width of a sampled row")
	})
	c.Check(len(s.rows) <= 2*sampleRows, "number of sampled rows")
	c.Index(&s.settled, 0, len(s.rows)+1)
	c.Index(&s.width, 0, width+1)
}

func isBounded(v float64) bool { return math.Abs(v) <= largest }

// codeCell codes a value in the user's units, or a blank.
func codeCell(c *codec.Coder, v *float64) {
	c.Float64(v)
	c.Check(!(math.Abs(*v) > largestCell), "cell")
}

func (m *windowed) code(c *codec.Coder, width int) {
	m.window.code(c, width)
	c.Index(&m.fresh, 0, len(m.window.rows)+1)
	c.Index(&m.stable, 0, longestStable)
	c.Index(&m.nextID, 1, math.MaxInt32)
	m.fit.code(c, &m.window)
	c.Check(len(m.fit.features) <= m.maxFeatures, "number of features")
	last := 0
	for _, id := range m.ids() {
		c.Check(id > last && id < m.nextID, "feature id")
		last = id
	}
	if c.Decoded() {
		m.refresh()
	}
}

func (w *window) code(c *codec.Coder, width int) {
	c.Count(&w.seen)
	c.Vector(&w.origin, width, -largest, largest)
	c.Vector(&w.gain, width, 0, largest)
	codec.Slice(c, &w.columns, func(col *column) {
		codeCell(c, &col.earlier)
		c.Count(&col.seen)
		c.Between(-largest, largest, &col.archived.Mean)
		c.Between(0, largest, &col.archived.Weight, &col.archived.Squares)
		c.Between(0, 1, &col.coverage)
	})
	codec.Slice(c, &w.rows, func(r *row) {
		c.Between(1/heaviest, heaviest, &r.weight)
		codec.Slice(c, &r.x, func(v *float64) { codeCell(c, v) })
		c.Check(len(r.x) <= width, "width of a row")
	})
	c.Check(w.width() == width, "number of columns")
	c.Check(int64(len(w.rows)) <= min(w.seen, 2*windowRows), "number of rows")
}

func (f *fit) code(c *codec.Coder, w *window) {
	codec.Slice(c, &f.features, func(feature *feature) {
		c.Int(&feature.id)
		c.Between(math.SmallestNonzeroFloat64, math.Nextafter(1, 0), &feature.usage)
		c.Between(0, largest, &feature.archivedUses, &feature.archivedRows, &feature.provenUses)
	})
	size := 1 + len(f.features)
	f.basis.Code(c, size, w.width(), isBounded)
	f.amounts.Code(c, len(w.rows), size, isBounded)
	f.gram.Code(c, size, size, isBounded)
	f.cross.Code(c, size, w.width(), isBounded)
}

func (f *filter) code(c *codec.Coder, width int) {
	c.Count(&f.rows)
	codec.Slice(c, &f.slots, func(s *slot) {
		c.Between(0, largest, &s.variance, &s.uses)
		c.Between(0, 1, &s.unused)
	})
	c.Check(len(f.slots) <= f.maxFeatures, "number of features")
	f.means.Code(c, len(f.slots), width, isBounded)
}

func (m *means) code(c *codec.Coder, width int) {
	c.Count(&m.rows)
	codec.Slice(c, &m.uses, func(uses *float64) { c.Between(1, largest, uses) })
	c.Check(len(m.uses) <= m.maxFeatures, "number of features")
	m.parts.Code(c, len(m.uses), width, isBounded)
	m.inverse.Code(c, len(m.uses), len(m.uses), isBounded)
}
