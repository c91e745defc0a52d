package metrics

import (
	"math/rand/v2"
	"testing"
)

// alarms counts the streams, of 20, in which a shortfall is significant at any of ten looks.
func alarms(numeric bool, outcome func(random *rand.Rand, row int) Outcome) (streams int) {
	for seed := range uint64(20) {
		random, t, alarmed := rand.New(rand.NewPCG(seed, 1)), NewTracker(numeric), false
		for row := 1; row <= 3000; row++ {
			o := outcome(random, row)
			t.Score(int64(row), o)
			if t.Reveal(o.Label, o.Weight); row%300 == 0 {
				s := t.Shortfall()
				alarmed = alarmed || s != nil && s.Significant
			}
		}
		if alarmed {
			streams++
		}
	}
	return streams
}

func TestShortfallsAreRealAndNotNoise(t *testing.T) {
	// event has the label 1 with one chance, and predicts it with another.
	event := func(random *rand.Rand, chance, predicted float64) Outcome {
		o := Outcome{Weight: 1, Probabilities: []float64{1 - predicted, predicted}}
		if random.Float64() < chance {
			o.Label = 1
		}
		return o
	}
	for _, c := range []struct {
		name    string
		numeric bool
		want    int
		outcome func(r *rand.Rand, row int) Outcome
	}{
		{"a coin", false, 0, func(r *rand.Rand, _ int) Outcome { return event(r, 0.5, 0.4+0.2*r.Float64()) }},
		{"a rare class, by its share", false, 0, func(r *rand.Rand, _ int) Outcome { return event(r, 0.002, 0.003) }},
		{"a rare class, ranked but never the likeliest", false, 0, func(r *rand.Rand, row int) Outcome {
			p := []float64{0.3, 0.001}[min(1, row%50)]
			return event(r, p, p)
		}},
		{"a rare class, missed at the majority's accuracy", false, 20, func(r *rand.Rand, row int) Outcome {
			return event(r, 0.02, []float64{0.4, 0.0002}[min(1, row%20)])
		}},
		{"flipped labels", false, 20, func(r *rand.Rand, row int) Outcome {
			p := []float64{0.05, 0.95}[r.IntN(2)]
			return event(r, []float64{p, 1 - p}[row/2500], p)
		}},
		{"labels in runs", false, 20, func(r *rand.Rand, row int) Outcome { return event(r, float64(row/50%2), 0.5) }},
		{"a few rows that carry the weight", false, 0, func(r *rand.Rand, row int) Outcome {
			o := event(r, 0.5, 0.4+0.2*r.Float64())
			o.Weight = []float64{1000, 1}[min(1, row%20)]
			return o
		}},
		{"noise", true, 0, func(r *rand.Rand, _ int) Outcome {
			return Outcome{Weight: 1, Label: r.NormFloat64(), Mean: 0.2 * r.NormFloat64()}
		}},
		{"one wild answer", true, 0, func(r *rand.Rand, row int) Outcome {
			return Outcome{Weight: 1, Label: r.NormFloat64(), Mean: []float64{1e6, 0}[min(1, row%2000)]}
		}},
		{"a bias", true, 20, func(r *rand.Rand, _ int) Outcome {
			return Outcome{Weight: 1, Label: r.NormFloat64(), Mean: 1}
		}},
	} {
		if got := alarms(c.numeric, c.outcome); got != c.want {
			t.Errorf("%s: %d of 20 streams have a shortfall, want %d", c.name, got, c.want)
		}
	}
}
