package spread

import (
	"math"
	"unsafe"

	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/linalg"
)

// A model is a graph over which labels have spread.
type model struct {
	metric
	graph
	mass linalg.Matrix // by output, then anchor
}

type scratch struct{ point, products, answer []float64 }

func (m *model) locate(s *scratch, x []float32) links {
	s.point, s.products = num.Sized(s.point, m.width()), num.Sized(s.products, m.anchors.Rows)
	m.place(s.point, x)
	linalg.MulVec(s.products, 1, m.anchors, linalg.Plain, s.point, 0)
	return m.link(s.point, s.products)
}

// answer returns the probabilities of a row's classes, in the memory of s.
func (m *model) answer(s *scratch, x []float32) []float64 {
	l := m.locate(s, x)
	s.answer = num.Sized(s.answer, m.mass.Rows)
	return m.classify(s.answer, &l)
}

// classify gives each class its share of the mass at some links. If no label has reached them,
// the shares are equal.
func (m *model) classify(answer []float64, l *links) []float64 {
	for class := range answer {
		answer[class] = num.Tiny
		for _, link := range l {
			answer[class] += link.weight * m.mass.At(class, int(link.anchor))
		}
	}
	num.Scale(answer, 1/num.Sum(answer))
	return answer
}

// add spreads one more label. Spreading is linear, so the others need not be spread again.
func (m *model) add(x []float32, label *vote.Label) {
	if label.Output >= m.mass.Rows {
		m.mass = m.mass.Resized(label.Output+1, m.mass.Cols)
	}
	l, mass := m.locate(new(scratch), x), make([]float64, m.mass.Cols)
	l.addTo(mass, label.Weight)
	m.diffuse(mass)
	linalg.Axpy(m.mass.Row(label.Output), 1, mass)
}

func (m *model) size() int64 {
	if m == nil {
		return 0
	}
	numbers := len(m.directions.Data) + len(m.anchors.Data) + len(m.halves) + len(m.mass.Data)
	return int64(8*numbers + len(m.axes)*int(unsafe.Sizeof(axis{})) + len(m.edges)*int(unsafe.Sizeof(edge{})))
}

func (m *model) code(c *codec.Coder, memory *rows.Memory) {
	codec.Slice(c, &m.axes, func(a *axis) {
		c.Index(&a.feature, 0, len(memory.Features()))
		c.Index(&a.category, number, feature.MaxCategories)
		c.Finite(&a.centre, &a.scale)
		c.Between(0, num.Largest, &a.weight)
	})
	directions, anchors, outputs := m.directions.Rows, m.anchors.Rows, m.mass.Rows
	c.Index(&outputs, 1, memory.Outputs()+1)
	c.Index(&directions, 0, mostDirections+1)
	c.Index(&anchors, 1, mostAnchors+1)
	if c.Check(len(m.axes) <= mostAxes, "number of axes"); c.Failed() {
		return
	}
	bounded := func(v float64) bool { return math.Abs(v) < num.Largest }
	m.directions.Code(c, directions, len(m.axes), bounded)
	m.anchors.Code(c, anchors, m.width(), bounded)
	m.mass.Code(c, outputs, anchors, func(v float64) bool { return v >= 0 && bounded(v) })
	codec.Slice(c, &m.edges, func(e *edge) {
		c.Index32(&e.from, 0, anchors)
		c.Index32(&e.to, 0, anchors)
		c.Between(0, 1, &e.weight)
	})
	if c.Decoded() {
		m.measure()
	}
}
