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
	target  float64 // a numeric target's running mean, which the models add to
	targets float64 // how many it is the mean of
	outputs int
	weights []float32 // by slot, output, then rate
}

// stride returns the weights of a slot, with padding to a whole number of vectors.
func (l *linear) stride() int { return (len(linearRates)*l.outputs + 7) &^ 7 }

func (l *linear) slot(slot int32) []float32 { return l.weights[int(slot)*l.stride():][:l.stride()] }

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

// A linearRow is a row as the linear models see it, and the scratch memory for it.
type linearRow struct {
	entries []entry
	byModel []float32 // a score or a step, in the order of a slot's weights
}

// standardise sets z from x.
func (l *linear) standardise(z *linearRow, x []float32, features []feature) {
	entries := append(z.entries[:0], entry{0, 1})
	for j, m := range l.moments {
		switch v := x[j]; {
		case missing(v):
		case features[j].categorical:
			entries = append(entries, entry{l.offsets[j] + int32(uint32(v)%categorySlots), 1})
		case m.variance > 0:
			entries = append(entries, entry{l.offsets[j], float32(clamp((float64(v)-m.mean)/math.Sqrt(m.variance), -furthestZ, furthestZ))})
		}
	}
	z.entries, z.byModel = entries, sized(z.byModel, l.stride())
}

// vote writes a row of out for each rate.
func (l *linear) vote(z *linearRow, numeric bool, out ballot) {
	clear(out.cells)
	if l.outputs > 0 {
		l.weigh(z)
	}
	for rate := range linearRates {
		vote := out.row(rate)
		for output := range l.outputs {
			vote[output] = float64(z.byModel[output*len(linearRates)+rate])
		}
		if numeric {
			vote[0] += l.target
		}
	}
	if !numeric {
		softmax(out)
	}
}

// weighGo sets each model's score in z.
func (l *linear) weighGo(z *linearRow) {
	scores := z.byModel[:len(linearRates)*l.outputs]
	clear(scores)
	for _, e := range z.entries {
		for model, weight := range l.slot(e.slot)[:len(scores)] {
			scores[model] += weight * e.value
		}
	}
}

// learn takes a normalised gradient step from the votes that z received.
func (l *linear) learn(z *linearRow, votes ballot, j judge) {
	if l.outputs == 0 {
		return
	}
	var squared float32
	for _, e := range z.entries {
		squared += e.value * e.value
	}
	clear(z.byModel)
	reach := 2 / math.Sqrt(float64(squared))
	for rate, pace := range linearRates {
		if j.numeric {
			z.byModel[rate] = float32(pace * clamp(j.value-votes.cells[rate], -largestValue, largestValue) / float64(squared))
			continue
		}
		for output, vote := range votes.row(rate)[:l.outputs] {
			// The offset keeps steps short of the slow, subnormal numbers.
			z.byModel[output*len(linearRates)+rate] = float32(pace*reach*(float64(bit(output == j.output))-vote) - 1e-20)
		}
	}
	l.nudge(z)
}

// nudgeGo takes each model's step in z.
func (l *linear) nudgeGo(z *linearRow) {
	steps := z.byModel[:len(linearRates)*l.outputs]
	for _, e := range z.entries {
		weights := l.slot(e.slot)[:len(steps)]
		for model, step := range steps {
			weights[model] += step * e.value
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
		clear(l.weights)
	}
	l.targets = min(l.targets+1, momentRows)
	l.target += (j.value - l.target) / l.targets
}

// observe updates the moments, and makes room for new features and outputs.
func (l *linear) observe(x []float32, features []feature, outputs int) {
	if len(l.moments) < len(features) || l.outputs < outputs {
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
	old := *l
	if l.outputs = outputs; l.stride() == old.stride() {
		l.weights = widened(l.weights, l.slots*l.stride())
		return
	}
	l.weights = make([]float32, l.slots*l.stride())
	for slot := int32(0); int(slot)*old.stride() < len(old.weights); slot++ {
		copy(l.slot(slot), old.slot(slot))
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
	return int64(28*len(l.moments) + 4*len(l.weights))
}

// copyOf returns a copy of from, in the memory of l if that is not nil.
func (l *linear) copyOf(from *linear) *linear {
	if l == nil {
		l = new(linear)
	}
	l.moments, l.offsets = append(l.moments[:0], from.moments...), append(l.offsets[:0], from.offsets...)
	l.slots, l.outputs, l.weights = from.slots, from.outputs, append(l.weights[:0], from.weights...)
	l.target, l.targets = from.target, from.targets
	return l
}
