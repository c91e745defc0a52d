package forecast

import (
	"cmp"
	"slices"

	"example.com/accrete/forecast/internal/record"
)

// The budget is divided into sixteenths: for the history, for the states of the series that are
// followed, and for the examples of a fit. The last is for two fits and the trials.
const historyShare, followedShare, examplesShare, fitsShare = 10, 3, 2, 1

const (
	treeBytes = 1300

	// Histories are cut to no fewer points than this. After that, whole series must go.
	leastKept = 32
)

func (l *forecaster) share(sixteenths int64) int64 { return l.config.MaxMemory / 16 * sixteenths }

func (l *forecaster) affordableTrees() int {
	return int(min(mostTrees, l.share(fitsShare)/4/treeBytes))
}

func (l *forecaster) affordableTrials() int {
	return int(min(keptTrials, l.share(fitsShare)/4/record.TrialBytes))
}

func (l *forecaster) affordableExamples(features int) int {
	const perFeature, perExample = 6, 72
	return int(min(mostExamples, l.share(examplesShare)/int64(perFeature*features+perExample)))
}

// followed returns how many series may keep their states.
func (l *forecaster) followed() int {
	if l.fit == nil {
		return 0
	}
	return int(l.share(followedShare) / l.fit.layout.Size())
}

// makeRoom shortens the longest histories, and if they are all short drops the series that ended
// first. It frees an eighth of the room, so that it is seldom needed.
func (l *forecaster) makeRoom() {
	room := l.share(historyShare)
	if l.bytes <= room {
		return
	}
	room -= room / 8
	longest := 0
	for _, s := range l.series {
		longest = max(longest, len(s.points))
	}
	for l.bytes > room && longest > leastKept {
		longest = max(leastKept, longest*7/8)
		for _, s := range l.series {
			s.keep(longest)
		}
		l.index()
	}
	if l.bytes <= room {
		return
	}
	end := func(s *series) float64 { return s.points[len(s.points)-1].time.Value }
	gone, byEnd := map[*series]bool{}, slices.Clone(l.series)
	slices.SortStableFunc(byEnd, func(a, b *series) int { return cmp.Compare(end(a), end(b)) })
	for _, s := range byEnd {
		if l.bytes > room {
			gone[s], l.bytes, l.dropped = true, l.bytes-s.size(), l.dropped+1
		}
	}
	l.series = slices.DeleteFunc(l.series, func(s *series) bool { return gone[s] })
	l.index()
}

// Size implements [accrete.Learner].
func (l *forecaster) Size() int64 {
	size := l.bytes + record.TrialBytes*int64(len(l.trials.kept)) + scoreBytes*int64(len(l.trials.scores))
	if l.fit != nil {
		size += l.fit.size() + int64(min(l.followed(), len(l.series)))*l.fit.layout.Size()
	}
	if tried := l.trials.fit; tried != nil && tried != l.fit {
		size += tried.size()
	}
	return size
}
