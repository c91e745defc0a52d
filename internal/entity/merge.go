package entity

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"example.com/accrete/internal/cell"
)

// A Site is one of the stores in a merge.
type Site struct {
	*Store
	Classes []int // the merged model's index for each of its own, or -1
	Behind  int64 // how many fewer rows it has had than the merged model
}

// Merge fills an empty store, which has been fitted, with the sites' histories. Those of an entity
// that several sites know are interleaved by time or, if rows have none, as if all sites had ended together.
func (s *Store) Merge(sites []Site, timed bool) {
	all := map[uint64]*entity{}
	for _, site := range sites {
		places := make([]int, len(site.layout.columns))
		for j, c := range site.layout.columns {
			places[j] = slices.IndexFunc(s.layout.columns, func(own tracked) bool { return cell.SameName(own.name, c.name) })
		}
		shift := float64(site.Behind) * bit(!timed)
		for e := site.oldest; e != nil; e = e.newer {
			if all[e.key] == nil {
				all[e.key] = &entity{key: e.key, width: 1 + len(s.layout.columns)}
			}
			all[e.key].takeRows(e, places, shift)
			all[e.key].takeLabels(e, site, shift, !s.goal.Numeric())
		}
		s.Dropped += site.Dropped
	}
	for _, e := range slices.SortedFunc(maps.Values(all), func(a, b *entity) int {
		return cmp.Or(cmp.Compare(a.times[len(a.times)-1], b.times[len(b.times)-1]), cmp.Compare(a.key, b.key))
	}) {
		s.insert(e)
	}
}

func (e *entity) takeRows(from *entity, places []int, shift float64) {
	e.earlier += from.earlier
	for _, t := range from.times {
		e.earlier += int64(e.times.add([]float64{t + shift}, keptTimes))
	}
	for old := range slices.Chunk(from.values, max(1, from.width)) {
		record := slices.Repeat([]float64{math.NaN()}, e.width)
		record[0] = old[0] + shift
		for j, v := range old[1:] {
			if places[j] >= 0 {
				record[1+places[j]] = v
			}
		}
		e.values.add(record, keptValues)
	}
}

func (e *entity) takeLabels(from *entity, site Site, shift float64, classes bool) {
	for _, l := range from.labels {
		if classes {
			if l.value = float64(site.Classes[int(l.value)]); l.value < 0 {
				continue
			}
		}
		l.wall, l.due, l.row = l.wall+shift, l.due+shift, l.row+site.Behind
		if len(e.labels) == mostLabels {
			e.fold(keptLabels, classes)
		}
		e.addLabel(l)
	}
	if from.folded > 0 && (e.folded == 0 || from.foldedDue+shift > e.foldedDue) {
		e.foldedDue = from.foldedDue + shift
	}
	e.folded += from.folded
	for at, sum := range from.sums {
		if classes {
			at = site.Classes[at]
		}
		e.addToSum(at, sum)
	}
}
