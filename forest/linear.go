package forest

import "math"

// The linear experts learn at a slow and a quick rate.
var linearRates = [...]float64{0.02, 0.5}

// categorySlots is how many indicators stand for a categorical feature. Later
// categories share them.
const categorySlots = 32

// A linear is a pair of linear models on standardised features. They follow a
// smooth boundary, or a moving one, sooner than trees can.
type linear struct {
	moments []moments // by feature
	offsets []int32   // by feature: its first slot. Slot 0 is the bias.
	slots   int
	target  float64                       // a numeric target's running mean, which the models add to
	targets float64                       // how many it is the mean of
	weights [len(linearRates)][][]float32 // by rate, output, then slot
}

// moments follow a feature's mean and variance over its last few thousand values.
type moments struct{ rows, mean, variance float64 }

const (
	momentRows  = 4096
	furthestZ   = 5
	settledRows = 8
)

func (m *moments) add(v float64) {
	d := v - m.mean
	if m.rows >= settledRows && m.variance > 0 {
		reach := 20 * math.Sqrt(m.variance)
		d = clamp(d, -reach, reach)
	}
	m.rows = min(m.rows+1, momentRows)
	m.mean += d / m.rows
	m.variance += (d*d*(1-1/m.rows) - m.variance) / m.rows
}

// An entry is one non-zero input of the linear models.
type entry struct {
	slot  int32
	value float32
}

// standardise returns the inputs for x, in the memory of z.
func (l *linear) standardise(z []entry, x []float32, features []feature) []entry {
	z = append(z[:0], entry{0, 1})
	for j, m := range l.moments {
		switch v := x[j]; {
		case missing(v):
		case features[j].categorical:
			z = append(z, entry{l.offsets[j] + int32(v)%categorySlots, 1})
		case m.variance > 0:
			z = append(z, entry{l.offsets[j], float32(clamp((float64(v)-m.mean)/math.Sqrt(m.variance), -furthestZ, furthestZ))})
		}
	}
	return z
}

// vote writes a row of out for each rate.
func (l *linear) vote(z []entry, numeric bool, out ballot) {
	clear(out.cells)
	for rate, outputs := range l.weights {
		vote := out.row(rate)
		for output, weights := range outputs {
			var score float32
			for _, e := range z {
				score += weights[e.slot] * e.value
			}
			vote[output] = float64(score)
		}
		if numeric {
			vote[0] += l.target
		} else {
			softmax(vote)
		}
	}
}

// learn takes a normalised gradient step from the votes that z received.
func (l *linear) learn(z []entry, votes ballot, j judge) {
	var squared float32
	for _, e := range z {
		squared += e.value * e.value
	}
	for rate, outputs := range l.weights {
		for output, vote := range votes.row(rate)[:len(outputs)] {
			step := linearRates[rate] * clamp(j.value-vote, -largestValue, largestValue) / float64(squared)
			if !j.numeric {
				step = linearRates[rate] * 2 * (float64(bit(output == j.output)) - vote) / math.Sqrt(float64(squared))
				if math.Abs(step) < 1e-6 {
					continue
				}
			}
			weights := outputs[output]
			for _, e := range z {
				weights[e.slot] += float32(step) * e.value
			}
		}
	}
}

// centre follows the mean of a numeric target. If an early one proves absurd, the
// models start again, since they would take thousands of rows to recover.
func (l *linear) centre(ordinary bounds, j judge) {
	if !j.numeric {
		return
	}
	if ordinary.tame(l.target) != l.target {
		l.targets = 0
		for _, outputs := range l.weights {
			clear(outputs[0])
		}
	}
	l.targets = min(l.targets+1, momentRows)
	l.target += (j.value - l.target) / l.targets
}

// observe updates the moments, and makes room for new features and outputs.
func (l *linear) observe(x []float32, features []feature, outputs int) {
	if len(l.moments) < len(features) || len(l.weights[0]) < outputs {
		l.widen(features, outputs)
	}
	for j, v := range x {
		if !missing(v) && !features[j].categorical {
			l.moments[j].add(float64(v))
		}
	}
}

func (l *linear) widen(features []feature, outputs int) {
	l.moments = widened(l.moments, len(features))
	l.layOut(features)
	for rate := range l.weights {
		l.weights[rate] = widened(l.weights[rate], outputs)
		for output, weights := range l.weights[rate] {
			l.weights[rate][output] = widened(weights, l.slots)
		}
	}
}

// layOut gives slots to the features that have moments.
func (l *linear) layOut(features []feature) {
	l.slots = max(l.slots, 1)
	for _, f := range features[len(l.offsets):len(l.moments)] {
		l.offsets = append(l.offsets, int32(l.slots))
		l.slots += 1 + int(bit(f.categorical))*(categorySlots-1)
	}
}

func (l *linear) size() int64 {
	return int64(28*len(l.moments) + len(linearRates)*len(l.weights[0])*(24+4*l.slots))
}

// copyOf returns a copy of from, in the memory of l if that is not nil.
func (l *linear) copyOf(from *linear) *linear {
	if l == nil {
		l = new(linear)
	}
	l.moments, l.offsets = append(l.moments[:0], from.moments...), append(l.offsets[:0], from.offsets...)
	l.slots, l.target, l.targets = from.slots, from.target, from.targets
	for rate, outputs := range from.weights {
		l.weights[rate] = widened(l.weights[rate], len(outputs))
		for output, weights := range outputs {
			l.weights[rate][output] = append(l.weights[rate][output][:0], weights...)
		}
	}
	return l
}
