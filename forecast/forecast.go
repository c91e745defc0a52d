package forecast

import (
	"errors"
	"fmt"
	"math"

	"example.com/accrete"
	"example.com/accrete/forecast/internal/global"
	"example.com/accrete/forecast/internal/record"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/phrase"
)

// mostNumbers bounds a forecast: its rows times their columns.
const mostNumbers = 1 << 26

// An answer is the distribution of one step's value.
type answer struct {
	global.Correction
	median, width, floor float64 // as if no value were more likely than those near it
	zeros                float64 // the share up to which the quantiles are exactly 0 instead
	errors               *record.Calibration
}

func (f *fit) answer(q *question, scratch *global.Scratch) answer {
	a := answer{median: q.base, floor: math.Inf(-1), errors: f.calibration}
	if !q.negative {
		a.floor = 0
	}
	if q.unit > 0 { // or else it has only ever been zero
		step := min(q.step, f.layout.Ahead)
		a.Correction = f.model.Correct(scratch, q.features, step)
		shift, width := f.calibration.Answer(a.Correction, step)
		// Past the steps that were tried, errors are taken to grow as a random walk's do.
		a.median, a.width = q.base+shift*q.unit, width*q.unit*math.Sqrt(float64(q.step)/float64(step))
	}
	// The trials had their inputs, so they say nothing of this part of the error.
	if a.width = max(a.width, q.doubt); q.unfamiliar {
		a.width *= yearEndWidth
	}
	// Where more than that is expected, as in a promotion, the usual zeros say little.
	if a.median = max(a.median, a.floor); !q.negative && a.median < q.nonzero/2 {
		a.zeros = min(q.zeros, 0.5)
	}
	return a
}

func (a *answer) quantile(share float64) float64 {
	switch {
	case share <= a.zeros:
		return 0
	case share == 0.5:
		return a.median
	}
	return max(a.floor, a.median+a.width*a.errors.Quantile(share))
}

func (a *answer) interval(level float64) (lower, upper float64) {
	return a.quantile((1 - level) / 2), a.quantile((1 + level) / 2)
}

func (a *answer) write(out *accrete.Prediction, row int, level float64) {
	out.Mean[row], out.SD[row] = a.quantile(0.5), a.width*a.errors.SD()
	out.Lower[row], out.Upper[row] = a.interval(level)
	for j, share := range out.Shares {
		out.Quantiles[row][j] = a.quantile(share)
	}
}

// Predict forecasts each row's series to its time. There is no answer for a series that has no
// value, or has one at or after that time.
func (l *forecaster) Predict(b *accrete.Batch, q accrete.Query, out *accrete.Prediction) {
	f := l.fit
	if q.Horizon != accrete.Next {
		f = l.fitToAsk()
	}
	var a asker
	var x []float64
	for i := 0; f != nil && i < b.Len(); i++ {
		t := b.Time(i)
		place, ok := l.place(b.Sequence(i))
		if !ok || t.IsZero() {
			continue
		}
		s := l.series[place]
		if last := s.last(l.latest); last < 0 || s.points[last].time.Value >= t.Value {
			continue
		}
		// A row that is about to be learned must cost little, and its answer know nothing later.
		if q.Horizon == accrete.Next && (t.Value <= f.until || place >= l.followed() || s.debt > replayDebt*len(s.points)) {
			continue
		}
		if a.series == nil || a.series.place != place {
			a.look(l.follow(f, place))
		}
		if a.series.Seen > 0 {
			x = l.read(x, b.Row(i))
			answer := f.answer(a.ask(t, x), &a.scratch)
			answer.write(out, i, q.Level)
		}
	}
}

// fitToAsk returns the fit, or a passing one while the series are so short that each step matters.
func (l *forecaster) fitToAsk() *fit {
	if l.fresh == 0 || l.fit != nil && l.fit.span >= youngSteps {
		return l.fit
	}
	f, _ := l.nextFit()
	return f
}

// Forecast implements [accrete.Forecaster].
func (l *forecaster) Forecast(known *accrete.Batch, shared bool, q accrete.Query) (*accrete.Forecast, error) {
	f := l.fitToAsk()
	if f == nil {
		return nil, errors.New("no series has values at two times, so the step is not known; learn more rows first")
	}
	if doubt := l.yearWeekDoubt(); doubt != "" {
		return nil, errors.New(doubt)
	}
	if len(l.series)*q.Steps > mostNumbers/(8+len(q.Quantiles)) {
		return nil, fault.Spec("%s for each of %s series are too many at once; ask for fewer `steps`",
			phrase.Counted(q.Steps, "step"), phrase.Whole(len(l.series)))
	}
	p := l.newPlan(f, known, shared)
	out := &accrete.Forecast{}
	out.Shares = q.Quantiles
	ended := 0
	for place, s := range l.series {
		state := l.follow(f, place)
		if state.Seen == 0 {
			continue
		}
		if p.extend(out, state, s, q); f.grid.After(state.time, 1).Value <= l.latest {
			ended++
		}
	}
	if out.Notes = p.notes(out); ended > 0 {
		out.Notes = append(out.Notes, fmt.Sprintf("%s of the series stopped before the others, "+
			"and each is forecast from its own last time", phrase.Whole(ended)))
	}
	out.Notes = append(out.Notes, l.strayDoubts()...)
	return out, p.check(out, q.Accept)
}

// extend appends the forecast of one series.
func (p *plan) extend(out *accrete.Forecast, state *follower, s *series, q accrete.Query) {
	a := &p.asker
	a.look(state)
	for step := 1; step <= q.Steps; step++ {
		t := p.fit.grid.After(state.time, step)
		x := p.inputs(state, s, t)
		answer := p.fit.answer(a.ask(t, x), &a.scratch)
		p.count(x)
		out.Series, out.Times, out.Steps = append(out.Series, s.name), append(out.Times, t), append(out.Steps, step)
		for _, column := range []*[]float64{&out.Mean, &out.SD, &out.Lower, &out.Upper} {
			*column = append(*column, 0)
		}
		if len(out.Shares) > 0 {
			out.Quantiles = append(out.Quantiles, make([]float64, len(out.Shares)))
		}
		answer.write(&out.Prediction, len(out.Mean)-1, q.Level)
	}
}
