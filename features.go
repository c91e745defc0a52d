package accrete

import (
	"math"
	"slices"
	"strconv"

	"example.com/accrete/internal/array"
)

func (m *Model) featureIDs() []int {
	if learner, ok := m.learner.(FeatureLearner); ok {
		return learner.FeatureIDs()
	}
	return nil
}

func (p *Prediction) resetFeatures(ids []int, rows int) {
	*p = Prediction{
		FeatureIDs: append(p.FeatureIDs[:0], ids...),
		Features:   resize(p.Features, rows),
		Anomaly:    fillNaN(resize(p.Anomaly, rows+1)[:rows]), // never nil, even for no rows
		cells:      resize(p.cells, rows*len(ids)),
	}
	clear(p.cells)
	divide(p.Features, p.cells)
}

// insert copies in some rows from row at on. Features that p lacks go after its
// own, which leaves its other rows short until padFeatures.
func (p *Prediction) insert(at int, some *Prediction) {
	copy(p.Anomaly[at:], some.Anomaly)
	if p.Components != nil {
		copy(p.Components[at:], some.Components)
		return
	}
	rows := p.Features[at : at+some.Len()]
	for j, id := range some.FeatureIDs {
		place := slices.Index(p.FeatureIDs, id)
		if place < 0 {
			place, p.FeatureIDs = len(p.FeatureIDs), append(p.FeatureIDs, id)
		}
		for i := range rows {
			rows[i] = pad(rows[i], len(p.FeatureIDs))
			rows[i][place] = some.Features[i][j]
		}
	}
}

func (p *Prediction) padFeatures() {
	for i, row := range p.Features {
		p.Features[i] = pad(row, len(p.FeatureIDs))
	}
}

// pad extends x with zeros to length n.
func pad[T any](x []T, n int) []T { return append(x, make([]T, n-len(x))...) }

func (p *Prediction) featureColumns() []Column {
	columns := array.Tabulate(len(p.FeatureIDs), func(j int) Column {
		return numberColumn("f"+strconv.Itoa(p.FeatureIDs[j]), p.Len(), func(i int) float64 {
			if math.IsNaN(p.Anomaly[i]) {
				return math.NaN()
			}
			return p.Features[i][j]
		})
	})
	return append(columns, Column{Name: "anomaly", Numbers: p.Anomaly})
}
