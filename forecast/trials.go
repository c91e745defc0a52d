package forecast

import (
	"math"
	"slices"

	"example.com/accrete/forecast/internal/global"
	"example.com/accrete/forecast/internal/record"
)

// trials is how earlier fits did on the values that came after them.
type trials struct {
	fit    *fit // the one that is on trial now, and is not yet counted below
	kept   []record.Trial
	scores []score // by step ahead
}

// A score sums the forecasts of one step ahead, each weighted by the values that it stands for.
type score struct {
	forecasts, weight       float64
	miss, naiveMiss         float64
	scaledMiss, scaledNaive float64 // in units of each series' usual error
	covered                 float64
}

const scoreBytes = 56

// try returns t with the forecasts that its fit makes of the values after it.
func (l *forecaster) try(t trials) trials {
	f, level := t.fit, l.config.Level
	t.kept, t.scores = slices.Clone(t.kept), slices.Clone(t.scores)
	t.scores = append(t.scores, make([]score, l.config.Ahead-len(t.scores))...)
	before, sums := len(t.kept), make([]score, len(t.scores))
	r := replay{fit: f, after: f.until, until: l.latest}
	r.perValue, r.most = trialsPerValue, min(mostTrials, l.affordableTrials())
	values, all := l.replay(&r, func(q *question, y float64) {
		a := f.answer(q, &r.asker.scratch)
		t.kept = append(t.kept, record.Trial{Correction: a.Correction, Band: global.Band(q.step), Truth: q.standard(y)})
		if math.IsNaN(q.naive) {
			return
		}
		s, miss, naive := &sums[q.step-1], math.Abs(y-a.quantile(0.5)), math.Abs(y-q.naive)
		s.forecasts, s.miss, s.naiveMiss = s.forecasts+1, s.miss+miss, s.naiveMiss+naive
		s.scaledMiss, s.scaledNaive = s.scaledMiss+min(miss/q.unit, widest), s.scaledNaive+min(naive/q.unit, widest)
		if lower, upper := a.interval(level); lower <= y && y <= upper {
			s.covered++
		}
	})
	made := len(t.kept) - before
	if made == 0 {
		return t
	}
	for i := range t.kept {
		if t.kept[i].Weight *= trialFade; i >= before {
			t.kept[i].Weight = min(1, float64(values)/float64(made)) // forecasts of one value err together
		}
	}
	t.kept = slices.Clone(t.kept[max(0, len(t.kept)-l.affordableTrials()):])
	for step, s := range sums {
		t.scores[step].add(&s, float64(all)/float64(made))
	}
	return t
}

func (s *score) add(other *score, weight float64) {
	s.forecasts += other.forecasts
	s.weight, s.covered = s.weight+weight*other.forecasts, s.covered+weight*other.covered
	s.miss, s.naiveMiss = s.miss+weight*other.miss, s.naiveMiss+weight*other.naiveMiss
	s.scaledMiss, s.scaledNaive = s.scaledMiss+weight*other.scaledMiss, s.scaledNaive+weight*other.scaledNaive
}

// allScores returns the scores up to the latest value.
func (l *forecaster) allScores() []score {
	if l.trials.fit == nil {
		return nil
	}
	if cached := l.scores.Load(); cached != nil {
		return *cached
	}
	scores := l.try(l.trials).scores
	l.scores.Store(&scores)
	return scores
}
