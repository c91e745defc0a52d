package forecast

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/accrete"
	"example.com/accrete/forecast/internal/global"
	"example.com/accrete/forecast/internal/grid"
	"example.com/accrete/forecast/internal/record"
	"example.com/accrete/forecast/internal/smooth"
)

// A fit is all that the series share, as learned from their values up to one time. It never changes.
type fit struct {
	until  float64
	grid   grid.Grid
	layout smooth.Layout
	inputs []input
	naive  int     // the steps after which the seasonal naive forecast repeats
	span   int     // the most steps that a series had
	astray float64 // the share of values that had no step of their own

	omitsZeros bool // the series look like counts whose zeros have no rows

	model       *global.Model
	calibration *record.Calibration
}

func (f *fit) size() int64 {
	const fixed = 2500
	return fixed + f.model.Size() + 8*int64(len(f.layout.Profile))
}

// refit replaces the fit, and lets predictions go on meanwhile if there is a batch.
func (l *forecaster) refit(b *accrete.Batch) {
	var f *fit
	var t trials
	b.Aside(func() { f, t = l.nextFit() })
	l.fit, l.trials, l.fresh, l.late, l.stored = f, t, 0, 0, l.count(math.Inf(-1), l.latest)
	l.index()
}

// nextFit returns a fit to all the values, and the trials that calibrate it. It changes nothing.
func (l *forecaster) nextFit() (*fit, trials) {
	f := l.fitUntil(l.latest)
	if f == nil {
		return nil, l.trials
	}
	t := l.trials
	if t.fit == nil || 2*l.late > l.fresh {
		t = trials{fit: l.fitUntil(l.timeBefore(heldOut))}
	}
	if t.fit == nil {
		return f, trials{fit: f}
	}
	next := l.try(t)
	if f.calibration = record.Calibrate(next.kept); l.stepsSince(t.fit) >= trialSpans*l.config.Ahead {
		t, t.fit = next, f
	}
	return f, t
}

// stepsSince returns how many steps have passed since a fit.
func (l *forecaster) stepsSince(f *fit) int {
	from, _ := f.grid.Index(accrete.Time{Value: f.until})
	to, _ := f.grid.Index(accrete.Time{Value: l.latest})
	return int(min(to-from, math.MaxInt32))
}

// count returns the number of values after one time, up to another.
func (l *forecaster) count(after, until float64) (n int) {
	for _, s := range l.series {
		n += s.count(after, until)
	}
	return n
}

func (s *series) count(after, until float64) (n int) {
	for _, p := range s.points {
		if p.time.Value > after && p.time.Value <= until && !math.IsNaN(p.value) {
			n++
		}
	}
	return n
}

// timeBefore returns the time after which this share of the values come.
func (l *forecaster) timeBefore(share float64) float64 {
	times := []float64{l.latest}
	for _, s := range someOf(l.series, surveyedSeries) {
		for _, p := range s.points[:s.last(l.latest)+1] {
			times = append(times, p.time.Value)
		}
	}
	slices.Sort(times)
	return times[int((1-share)*float64(len(times)-1))]
}

// fitUntil returns a fit that is not yet calibrated, or nil if the step cannot be told.
func (l *forecaster) fitUntil(until float64) *fit {
	f := &fit{until: until, inputs: slices.Clone(l.inputs[:min(len(l.inputs), mostInputs)])}
	f.naive, f.calibration = 1, record.Calibrate(nil)
	if f.survey(l.series, l.config.Ahead); !f.grid.Known() {
		return nil
	}
	examples := global.Examples{Linear: linearFeatures, Categorical: f.categorical()}
	r := replay{fit: f, after: math.Inf(-1), until: until, hides: true}
	r.perValue, r.most = examplesPerValue, l.affordableExamples(len(examples.Categorical))
	values, _ := l.replay(&r, func(q *question, y float64) {
		examples.Add(q.features, q.step, q.standard(y))
	})
	f.model = global.Fit(&examples, values, l.affordableTrees(), l.config.Seed)
	return f
}

// A replay asks a fit about a sample of the stored values, each from some steps before it.
type replay struct {
	*fit
	after, until   float64 // the origins are not before the first, nor the values after the second
	perValue, most int     // questions
	hides          bool    // some inputs

	random *rand.Rand
	chance float64 // of an origin's being asked from
	asker  asker
}

// replay calls use with each question and its outcome. It returns the number of values that were
// replayed, and the number that there are.
func (l *forecaster) replay(r *replay, use func(q *question, y float64)) (values, all int) {
	r.random = rand.New(rand.NewPCG(l.config.Seed, math.Float64bits(r.until)))
	var places []int
	replayed := 0
	for _, place := range r.random.Perm(len(l.series)) {
		s := l.series[place]
		n := s.count(r.after, r.until)
		if all += n; n > 0 && replayed < mostReplayed {
			places, values, replayed = append(places, place), values+n, replayed+len(s.points)
		}
	}
	r.chance = float64(min(min(r.perValue, r.layout.Ahead)*values, r.most)) / float64(examplesPerOrigin*max(1, values))
	for _, place := range places {
		r.run(l.series[place], place, use)
	}
	return values, all
}

func (r *replay) run(s *series, place int, use func(q *question, y float64)) {
	var indices []int64
	var points []int
	for at, p := range s.points {
		index, open := r.grid.Index(p.time)
		if open && p.time.Value <= r.until && !math.IsNaN(p.value) && (len(indices) == 0 || index > indices[len(indices)-1]) {
			indices, points = append(indices, index), append(points, at)
		}
	}
	state, x, ahead := r.newFollower(place), make([]float64, len(r.inputs)), r.layout.Ahead
	for i, at := range points {
		state.add(s, at, indices[i])
		questions := min(examplesPerOrigin*int(r.chance+r.random.Float64()), ahead)
		if ahead < examplesPerOrigin {
			questions = int(examplesPerOrigin*r.chance + r.random.Float64())
		}
		if questions == 0 || s.points[at].time.Value < r.after {
			continue
		}
		r.asker.look(state)
		first := r.random.IntN(ahead)
		for k := range questions {
			step := 1 + (first+k*ahead/questions)%ahead
			j, found := slices.BinarySearch(indices[i:min(len(indices), i+step+1)], indices[i]+int64(step))
			if !found {
				continue
			}
			target := points[i+j]
			s.row(x, target)
			r.hide(x)
			if q := r.asker.ask(s.points[target].time, x); q.unit > 0 {
				use(q, s.points[target].value)
			}
		}
	}
}

func (r *replay) hide(x []float64) {
	if !r.hides || len(x) == 0 {
		return
	}
	draw := r.random.Float64()
	for j := range x {
		if draw < allHidden || draw < allHidden+someHidden && r.random.IntN(2) == 0 {
			x[j] = math.NaN()
		}
	}
}
