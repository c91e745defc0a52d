package features

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"example.com/accrete"
	"example.com/accrete/features/internal/empirical"
	"example.com/accrete/internal/linalg"
)

// So many rows of the sample give anomaly scores their scale.
const leastCalibration, mostCalibration, calibrationCells = 1024, 4096, 1 << 17

// fits are functions of the settled sample alone, so they are not saved, and are worked out
// only when first needed.
type fits struct {
	far, next lazy[empirical.Detector] // by horizon
	imputer   lazy[empirical.Imputer]
}

type lazy[T any] struct {
	once  sync.Once
	value *T
}

func (l *lazy[T]) get(fit func() *T) *T {
	l.once.Do(func() { l.value = fit() })
	return l.value
}

// detector serves the next row with a fit that is renewed less often while the sample grows, as a
// caller who scores each row before it is learned pays for every one.
func (l *learner) detector(j *judge, horizon accrete.Horizon) *empirical.Detector {
	fit, count := &l.fits.far, l.sample.settled
	if horizon == accrete.Next && count < l.sampleCap(l.sample.width) {
		fit, count = &l.fits.next, roundedDown(count)
	}
	return fit.get(func() *empirical.Detector {
		most := min(max(calibrationCells/l.sample.width, leastCalibration), mostCalibration)
		rows := empirical.Spaced(l.sample.rows[:count], most)
		return empirical.NewDetector(linalg.Map(rows, func(r sampled) []float64 { return j.form(r.x) }))
	})
}

func (l *learner) imputer() *empirical.Imputer {
	return l.fits.imputer.get(func() *empirical.Imputer {
		s := &l.sample
		rows, guesses := make([][]float64, s.settled), make([][]float64, s.settled)
		for i, r := range s.rows[:s.settled] {
			if rows[i] = r.x[:s.width]; len(r.guess) > 0 {
				guesses[i] = r.guess[:s.width]
			}
		}
		return empirical.NewImputer(rows, guesses, l.widestCovariance())
	})
}

func (l *learner) Predict(b *accrete.Batch, q accrete.Query, out *accrete.Prediction) {
	if l.learned == 0 {
		return
	}
	d, width := l.method.dictionary(), len(l.layout.Dimensions)
	judge := l.judge(d, b.Schema(), q.Horizon)
	var imputer *empirical.Imputer
	if q.Impute && l.wellSampled() {
		imputer = l.imputer()
	}
	inChunks(b.Len(), func(from, to int) {
		s, c := solver{encoder: d.encoder}, newCode(len(d.usage))
		x, y := make([]float64, width), make([]float64, width)
		for i := from; i < to; i++ {
			out.Anomaly[i] = judge.Score(judge.read(b, i))
			l.layout.spread(x, b.Row(i))
			missing := d.centre(y, x)
			s.encode(c, y, missing, querySweeps)
			copy(out.Features[i], c.amount)
			if q.Impute {
				if d.estimate(y, c.amount); imputer != nil {
					imputer.Improve(y, x)
				}
				l.layout.gather(out.Inputs[i], y)
			}
		}
	})
}

// Explain divides a row's anomaly score among its columns, by their squared deviations.
func (l *learner) Explain(b *accrete.Batch, i int, q accrete.Query) accrete.Explanation {
	if l.learned == 0 {
		return accrete.Explanation{Baseline: math.NaN()}
	}
	judge := l.judge(l.method.dictionary(), b.Schema(), q.Horizon)
	x := judge.read(b, i)
	score, deviations := judge.Score(x), judge.Deviations(x)
	total, effects := squaredNorm(deviations), map[string]float64{}
	if total == 0 || score == 0 {
		return accrete.Explanation{Baseline: score}
	}
	for j, v := range deviations {
		if v != 0 {
			effects[b.Schema().Inputs()[judge.input(j)].Column] += score * v * v / total
		}
	}
	var e accrete.Explanation
	for name, effect := range effects {
		e.Columns = append(e.Columns, accrete.Reason{Name: name, Effect: effect})
	}
	slices.SortFunc(e.Columns, func(a, b accrete.Reason) int {
		return cmp.Or(cmp.Compare(b.Effect, a.Effect), cmp.Compare(a.Name, b.Name))
	})
	return e
}
