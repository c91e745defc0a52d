package features

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

// merge matches the sites' features, and averages those that are the same.
func merge(m *accrete.Merger) (accrete.Learner, []accrete.Part, error) {
	if err := checkAlike(m.Sites); err != nil {
		return nil, nil, err
	}
	l, err := newLearner(m.Config)
	if err != nil {
		return nil, nil, err
	}
	l.uniteLayouts(m)
	var reports []*report
	var featureless []row
	var donors []donor
	for i := range m.Sites {
		site := &m.Sites[i]
		from := site.Learner.(*learner)
		l.rows, l.learned, l.totalWeight = l.rows+from.rows, l.learned+from.learned, l.totalWeight+from.totalWeight
		origins := onehot.Origins(l.layout.Dimensions, onehot.United(from.layout.Dimensions, site), m.Schema.Inputs())
		donors = append(donors, donor{from, origins})
		if w, ok := from.method.(*windowed); ok && w.featureless() {
			featureless = append(featureless, w.rowsAt(origins)...)
		} else if from.learned > 0 {
			reports = append(reports, from.report(i, origins))
		}
	}
	p := pool(reports, &l.layout)
	if err := p.matchFeatures(reports, l.seed, l.featureCap(len(l.layout.Dimensions))); err != nil {
		return nil, nil, err
	}
	l.method.widen(slices.Repeat([]float64{blank}, len(l.layout.Dimensions)))
	l.method.inherit(p)
	for _, r := range featureless {
		l.method.learn(r.x, r.weight)
	}
	for _, r := range slices.Backward(reports) {
		if r.otherUnits {
			donors = slices.Delete(donors, r.site, r.site+1)
		}
	}
	l.poolSamples(donors)
	if l.method.capped() {
		l.cappedAt = l.rows
	}
	var parts []accrete.Part
	for _, id := range l.method.ids() {
		if id <= len(p.features) {
			parts = append(parts, accrete.Part{Type: "feature", Name: strconv.Itoa(id), Sites: p.features[id-1].sites})
		}
	}
	return l, parts, nil
}

// checkAlike refuses sites whose features mean different things.
func checkAlike(sites []accrete.Site) error {
	first := &sites[0]
	for _, site := range sites[1:] {
		bothSigned := first.Learner.(*learner).family.signed() && site.Learner.(*learner).family.signed()
		for _, name := range []string{"method", "family"} {
			if a, b := first.Config.Params[name], site.Config.Params[name]; a != b && (name != "family" || !bothSigned) {
				return fmt.Errorf("the %s is %s at site %q but %s at site %q; learn with the same `%[1]s` at every site",
					name, a, first.Name, b, site.Name)
			}
		}
	}
	return nil
}

func (l *learner) uniteLayouts(m *accrete.Merger) {
	for i := range m.Sites {
		for _, own := range m.Sites[i].Learner.(*learner).layout.Dimensions {
			d, ok := own.United(&m.Sites[i])
			switch _, known := l.layout.Find(d); {
			case !ok || known:
			case len(l.layout.Dimensions) >= l.widthLimit(0):
				l.crowdedAt = 1
			default:
				l.layout.Add(d)
			}
		}
	}
}

// featureless reports whether the window holds every row and has shown no feature. Such
// rows say more if they are learned again, with the other sites'.
func (m *windowed) featureless() bool {
	return len(m.fit.features) == 0 && int64(len(m.window.rows)) == m.window.seen
}

// rowsAt returns the window's rows in another layout.
func (m *windowed) rowsAt(origins []onehot.Origin) []row {
	m.window.pad()
	return linalg.Map(m.window.rows, func(r row) row {
		return row{x: linalg.Map(origins, func(o onehot.Origin) float64 { return o.Read(r.x) }), weight: r.weight}
	})
}
