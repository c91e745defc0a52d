package features

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/accrete"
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
	var unread []row
	for i := range m.Sites {
		site := &m.Sites[i]
		from := site.Learner.(*learner)
		l.rows, l.learned, l.totalWeight = l.rows+from.rows, l.learned+from.learned, l.totalWeight+from.totalWeight
		places := l.layout.placesOf(&from.layout, site, m.Schema)
		if w, ok := from.method.(*windowed); ok && w.unread() {
			unread = append(unread, w.rowsAt(places)...)
		} else if from.learned > 0 {
			reports = append(reports, from.report(i, places))
		}
	}
	p := pool(reports, &l.layout)
	if err := p.matchFeatures(reports, l.seed, l.featureCap(len(l.layout.dimensions))); err != nil {
		return nil, nil, err
	}
	l.method.widen(slices.Repeat([]float64{blank}, len(l.layout.dimensions)))
	l.method.inherit(p)
	for _, r := range unread {
		l.method.learn(r.x, r.weight)
	}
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
				return fmt.Errorf("the %s is %s at site %q but %s at site %q; learn with the same `%[1]s` at every site", name, a, first.Name, b, site.Name)
			}
		}
	}
	return nil
}

// united returns what one of a site's dimensions is in the united schema, if anything.
func united(own dimension, site *accrete.Site) (dimension, bool) {
	d, ok := own.United(site)
	return d, ok && d.Category < categoryLimit
}

func (l *learner) uniteLayouts(m *accrete.Merger) {
	l.layout.present = make([]uint32, len(m.Schema.Inputs()))
	for i := range m.Sites {
		for _, own := range m.Sites[i].Learner.(*learner).layout.dimensions {
			switch d, ok := united(own, &m.Sites[i]); {
			case !ok || l.layout.present[d.Input]&bit(d) != 0:
			case len(l.layout.dimensions) >= l.widthLimit(0):
				l.crowdedAt = 1
			default:
				l.layout.add(d)
			}
		}
	}
}

// The places of dimensions that a site does not have.
const (
	alwaysBlank = -1
	alwaysZero  = -2
)

// placesOf returns the place of each dimension in a site's layout.
func (l *layout) placesOf(own *layout, site *accrete.Site, s *accrete.Schema) []int {
	known, inputs := map[dimension]int{}, map[int]bool{}
	for place, d := range own.dimensions {
		d, _ = united(d, site)
		known[d], inputs[d.Input] = place, true
	}
	places := make([]int, len(l.dimensions))
	for j, d := range l.dimensions {
		place, ok := known[d]
		switch {
		case ok:
			places[j] = place
		case inputs[d.Input] || s.Inputs()[d.Input].Sparse:
			places[j] = alwaysZero
		default:
			places[j] = alwaysBlank
		}
	}
	return places
}

// unread reports whether the window holds every row and has shown no feature. Such
// rows say more if they are learned again, with the other sites'.
func (m *windowed) unread() bool {
	return len(m.fit.features) == 0 && int64(len(m.window.rows)) == m.window.seen
}

// rowsAt returns the window's rows in another layout.
func (m *windowed) rowsAt(places []int) (rows []row) {
	m.window.pad()
	for _, r := range m.window.rows {
		x := make([]float64, len(places))
		for d, place := range places {
			if place >= 0 {
				x[d] = r.x[place]
			} else if place == alwaysBlank {
				x[d] = blank
			}
		}
		rows = append(rows, row{x: x, weight: r.weight})
	}
	return rows
}
