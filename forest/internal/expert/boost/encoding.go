package boost

import (
	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/internal/codec"
)

// code writes or reads a model of the task with these rows. One that only votes has no curvatures.
func (m *model) code(c *codec.Coder, task *rows.Memory, learns bool) {
	c.Index((*int)(&m.objective), 0, int(objectives))
	c.Index(&m.width, 1, task.Outputs()+1)
	c.Finite(&m.centre, &m.scale, &m.variance, &m.scored)
	c.Between(0, 1, &m.rate)
	c.Check(m.numeric() == task.Numeric && m.outputs() <= task.Outputs(), "link")
	c.Check((m.width == 1) == (m.objective != softmax) && (m.scale > 0 || !task.Numeric), "link")
	c.Vector(&m.base, m.width, -num.Largest, num.Largest)
	for i := range m.losses {
		c.Finite(&m.losses[i])
	}

	features, derived := task.Features(), 0
	codec.Slice(c, &m.statistics, func(s *statistic) {
		s.code(c, features)
		derived += s.outputs
	})
	codec.Slice(c, &m.columns, func(col *column) { col.code(c, features, derived) })
	m.Code(c, len(m.columns))
	c.Float32sBetween(&m.values, -num.Largest, num.Largest)
	if learns {
		c.Float32sBetween(&m.curvatures, 0, num.Largest)
	}
	if c.Decoded() {
		m.check(c, learns)
		m.deriveShares()
	}
}

// check makes sure that every stage has trees, and every leaf its values.
func (m *model) check(c *codec.Coder, learns bool) {
	c.Check(m.Trees() > 0 && m.Trees()%stages == 0, "number of trees")
	c.Check(len(m.values) == m.Nodes()*m.width && (!learns || len(m.curvatures) == len(m.values)), "leaves")
}

func (s *statistic) code(c *codec.Coder, features []feature.Feature) {
	c.Index(&s.feature, ofTerms, len(features))
	c.Uint32(&s.column)
	codec.Slice(c, &s.keys, c.Uint32)
	c.Index(&s.outputs, 1, statisticOutputs+1)
	c.Float32sBetween(&s.means, -num.Largest, num.Largest)
	if !c.Decoded() {
		return
	}
	c.Check(len(s.means)%s.outputs == 0 && len(s.keys)*s.outputs <= len(s.means), "statistic")
	c.Check(s.feature == ofTerms || features[s.feature].Categorical, "statistic")
	s.derivePlaces()
}

func (col *column) code(c *codec.Coder, features []feature.Feature, derived int) {
	c.Index((*int)(&col.source), 0, int(sources))
	c.Index(&col.index, 0, [sources]int{len(features), derived, 1}[col.source])
	if col.Code(c); !c.Decoded() {
		return
	}
	c.Check(!col.Categorical() || col.source == fromFeature && features[col.index].Categorical, "bins")
}
