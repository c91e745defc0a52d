package mixture

import (
	"io"
	"math"

	"example.com/accrete"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/onehot"
)

const stateVersion = 2

// Bounds on what is stored, far above anything that rows can give.
const (
	largestMean   = 100 * largestCell
	largestSquare = largestMean * largestMean
	largestWeight = 1e200
	mostRows      = 1e18
)

func (l *learner) Encode(w io.Writer) error {
	return codec.Encode(w, func(c *codec.Coder) { l.code(c, nil) })
}

func decode(config accrete.Config, s *accrete.Schema, r io.Reader, size int64) (accrete.Learner, error) {
	l := newLearner(config)
	if err := codec.Decode(r, size, func(c *codec.Coder) { l.code(c, s) }); err != nil {
		return nil, err
	}
	for _, c := range l.clusters {
		c.refresh(l.dimensions)
	}
	return l, nil
}

// code needs the schema only for decoding.
func (l *learner) code(c *codec.Coder, s *accrete.Schema) {
	version := c.Version(stateVersion)
	stored := onehot.Layout[dimension]{Dimensions: l.dimensions}
	if stored.Code(c, func(d *dimension) { d.code(c, s, version) }); c.Decoded() {
		l.dimensions = stored.Dimensions
	}
	width := len(l.dimensions)
	c.Index(&l.nextID, 0, math.MaxInt32)
	last := none
	codec.Slice(c, &l.clusters, func(p **cluster) {
		codec.Pointer(c, p, func(k *cluster) {
			c.Index(&k.id, last+1, l.nextID)
			last = k.id
			k.code(c, width, l.block())
		})
	})
	c.Check(len(l.clusters) <= l.clusterCap(width) && (width > 0 || len(l.clusters) == 0), "number of clusters")

	l.pool.code(c, width, largestCell)
	for _, n := range []*int{&l.settled, &l.outliers, &l.freshOutliers} {
		c.Index(n, 0, l.pool.len()+1)
	}
	c.Count(&l.rows)
	c.Count(&l.discarded)
	codec.Slice(c, &l.events, func(e *event) {
		c.Count(&e.row)
		c.String(&e.name)
		c.String(&e.detail)
	})
	if version >= 2 {
		l.tally.Code(c, s)
		codec.Optional(c, &l.sketch, func(s *sketch) {
			s.groups.code(c, width, largestMean)
			s.within.code(c, width, l.block())
		})
	}
}

func (s *sample) code(c *codec.Coder, width int, largest float64) {
	codec.Slice(c, &s.weights, func(w *float64) { c.Between(math.SmallestNonzeroFloat64, largestWeight, w) })
	s.x.Code(c, s.len(), width, func(v float64) bool { return !(math.Abs(v) > largest) })
}

func (d *dimension) code(c *codec.Coder, s *accrete.Schema, version int) {
	d.Code(c, s)
	c.Between(-largestMean, largestMean, &d.centre)
	c.Between(0, largestMean, &d.scale, &d.step)
	if c.Between(0, 1, &d.ties); version >= 2 {
		c.Bool(&d.exact)
	}
}

func (k *cluster) code(c *codec.Coder, width, block int) {
	k.archive.code(c, width, block)
	k.total.code(c, width, block)
	c.Check(k.total.weight > 0 && k.total.rows > 0, "cluster's weight")
	c.Index(&k.shrinkage, 0, mostShrinkage+1)
	c.Between(0, mostRows, &k.examined, &k.cusum)
}

func (m *moments) code(c *codec.Coder, width, block int) {
	c.Between(0, mostRows, &m.rows)
	c.Between(0, largestWeight, &m.weight)
	c.Vector(&m.seen, width, 0, largestWeight)
	c.Vector(&m.mean, width, -largestMean, largestMean)
	m.cov.Code(c, width, block, func(v float64) bool { return math.Abs(v) <= largestSquare })
	for j := 0; j < width && c.Decoded(); j++ {
		c.Check(m.variance(j) >= 0, "variance")
	}
}
