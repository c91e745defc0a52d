package accrete

import "math"

func (m *Model) componentIDs() []int {
	if learner, ok := m.learner.(ClusterLearner); ok {
		return learner.ComponentIDs()
	}
	return nil
}

func (p *Prediction) resetComponents(rows int) {
	// Neither slice is ever nil, even for no rows.
	*p = Prediction{Components: resize(p.Components, rows+1)[:rows], Anomaly: fillNaN(resize(p.Anomaly, rows+1)[:rows])}
	for i := range p.Components {
		p.Components[i] = -1
	}
}

func (p *Prediction) componentColumn() Column {
	c := numberColumn("prediction", p.Len(), func(i int) float64 {
		if p.Components[i] < 0 {
			return math.NaN()
		}
		return float64(p.Components[i])
	})
	c.Categorical = true
	return c
}
