package metrics

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Shortfall is a recent loss that is above a baseline's on the same rows.
type Shortfall struct {
	Score    string  `json:"score"`    // "log loss", "error rate" or "mean absolute error"
	Baseline string  `json:"baseline"` // what the baseline does, as in "repeating the last label"
	Loss     float64 `json:"loss"`
	Bar      float64 `json:"bar"` // the baseline's loss
	Rows     int     `json:"rows"`

	// Significant says that chance does not explain the gap.
	Significant bool `json:"significant"`
}

const (
	leastCompared = 200 // rows, before which a model is still finding its feet
	leastExcess   = 0.1 // of the baseline's loss; a model with nothing to learn stays within it

	// The gap is tested again after every row, so it must be this many standard errors.
	leastErrors = 4

	// A rare class has too few rows for that. Its evidence is the summed gap in log loss, which is
	// a log likelihood ratio: a calibrated model passes this with a chance under e⁻¹⁰.
	leastNats      = 10
	leastLogErrors = 2
)

// Shortfall returns the first significant one, or else any, or else nil.
func (t *Tracker) Shortfall() (found *Shortfall) {
	for _, c := range t.contests() {
		if s := t.compare(c); s != nil && (found == nil || s.Significant && !found.Significant) {
			found = s
		}
	}
	return found
}

// A contest gives a row's loss for the model and for a baseline, or NaN to leave the row out.
type contest struct {
	score, baseline string
	losses          func(*Outcome) (model, baseline float64)
}

const logLoss = "log loss"

func (t *Tracker) contests() []contest {
	const repeating = "repeating the last label"
	if t.numeric {
		const score = "mean absolute error"
		return []contest{
			{score, "predicting the mean", func(o *Outcome) (_, _ float64) { return o.miss(o.Mean), o.miss(o.usual) }},
			{score, repeating, func(o *Outcome) (_, _ float64) { return o.miss(o.Mean), o.miss(o.previous) }},
		}
	}
	wrong := func(o *Outcome) float64 { return 1 - hit(float64(Likeliest(o.Probabilities)), o.Label) }
	total := floats.Sum(t.classWeights)
	return []contest{
		{logLoss, "predicting each class's share", func(o *Outcome) (_, _ float64) {
			class := int(o.Label)
			if class >= min(len(o.Probabilities), len(t.classWeights)) || t.classWeights[class] == 0 {
				return math.NaN(), 0 // neither had met the class
			}
			return -math.Log(max(o.Probabilities[class], leastProbability)), -math.Log(t.classWeights[class] / total)
		}},
		{"error rate", "predicting the commonest class", func(o *Outcome) (_, _ float64) {
			return wrong(o), 1 - hit(o.usual, o.Label)
		}},
		{"error rate", repeating, func(o *Outcome) (_, _ float64) { return wrong(o), 1 - hit(o.previous, o.Label) }},
	}
}

// compare is a paired test of weighted means.
func (t *Tracker) compare(c contest) *Shortfall {
	s := Shortfall{Score: c.score, Baseline: c.baseline}
	var weights, gaps []float64
	for i := range t.recent {
		o := &t.recent[i]
		if loss, bar := c.losses(o); !math.IsNaN(loss) {
			s.Loss, s.Bar = s.Loss+o.Weight*loss, s.Bar+o.Weight*bar
			weights, gaps = append(weights, o.Weight), append(gaps, loss-bar)
		}
	}
	total := floats.Sum(weights)
	s.Rows, s.Loss, s.Bar = len(gaps), s.Loss/total, s.Bar/total
	// A target that has never varied has a perfect baseline, and nothing to learn.
	if s.Rows < leastCompared || !(s.Loss > s.Bar*(1+leastExcess)) || math.IsInf(s.Loss, 0) || s.Bar == 0 && t.numeric {
		return nil
	}
	gap, variance, squares := s.Loss-s.Bar, 0.0, 0.0
	for i, weight := range weights {
		share := weight / total
		variance += share * share * (gaps[i] - gap) * (gaps[i] - gap)
		squares += share * share // whose inverse is the effective number of rows
	}
	if errors := gap / math.Sqrt(variance); c.score == logLoss {
		s.Significant = errors >= leastLogErrors && gap/squares >= leastNats
	} else {
		s.Significant = errors >= leastErrors
	}
	return &s
}
