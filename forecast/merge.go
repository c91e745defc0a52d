package forecast

import (
	"cmp"
	"iter"
	"slices"

	"example.com/accrete"
)

// inOrder yields every point of some series, oldest first, as its series and its place there.
func inOrder(all []*series) iter.Seq2[*series, int] {
	return func(yield func(*series, int) bool) {
		var refs [][2]int32
		for place, s := range all {
			for at := range s.points {
				refs = append(refs, [2]int32{int32(place), int32(at)})
			}
		}
		slices.SortStableFunc(refs, func(a, b [2]int32) int {
			return cmp.Compare(all[a[0]].points[a[1]].time.Value, all[b[0]].points[b[1]].time.Value)
		})
		for _, ref := range refs {
			if !yield(all[ref[0]], int(ref[1])) {
				return
			}
		}
	}
}

// merge pools the sites' histories and fits them afresh. Where sites have the same time of a
// series, the later site's value stands.
func merge(m *accrete.Merger) (accrete.Learner, []accrete.Part, error) {
	l := newForecaster(m.Config)
	for i := range m.Sites {
		site := &m.Sites[i]
		for row, notes := range site.Learner.(*forecaster).StoredRows() {
			row = site.Row(row)
			l.admit(m.Schema, row)
			l.row = l.read(l.row, row)
			notes.Origin.Row = 0
			l.store(&notes, l.row)
		}
	}
	l.refit(nil)
	return l, nil, nil
}
