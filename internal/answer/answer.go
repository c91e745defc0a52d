// Package answer lays out a prediction for a learner to fill in, and finishes it for the user.
package answer

import (
	"math"
	"slices"

	"example.com/accrete/internal/metrics"
	"example.com/accrete/learner"
)

// A Buffer is a prediction whose memory is reused.
type Buffer struct {
	learner.Prediction
	cells []float64
}

// Reset readies the buffer for l to fill in, as [learner.Learner.Predict] expects.
func (b *Buffer) Reset(l learner.Learner, goal learner.Goal, classes []string, rows int) *learner.Prediction {
	old, p := b.Prediction, &b.Prediction
	*p = learner.Prediction{}
	switch {
	case goal == learner.Encode:
		p.FeatureIDs = append(old.FeatureIDs[:0], FeatureIDs(l)...)
		b.cells = filled(b.cells, rows*len(p.FeatureIDs), 0)
		p.Features, p.Anomaly = divide(old.Features, rows, b.cells), filled(old.Anomaly, rows, math.NaN())
	case goal == learner.Cluster:
		p.Components, p.Anomaly = filled(old.Components, rows, -1), filled(old.Anomaly, rows, math.NaN())
	case goal.Numeric():
		b.cells = filled(b.cells, 4*rows, math.NaN())
		for i, series := range []*[]float64{&p.Mean, &p.SD, &p.Lower, &p.Upper} {
			*series = part(b.cells, i*rows, (i+1)*rows)
		}
	default:
		p.Labels, p.Classes = filled(old.Labels, rows, ""), append(old.Classes[:0], classes...)
		b.cells = filled(b.cells, rows*len(classes), 0)
		p.Probabilities = divide(old.Probabilities, rows, b.cells)
	}
	return p
}

// FeatureIDs returns those of l, if it has features.
func FeatureIDs(l learner.Learner) []int {
	if l, ok := l.(learner.FeatureLearner); ok {
		return l.FeatureIDs()
	}
	return nil
}

// ComponentIDs returns those of l, if it has components.
func ComponentIDs(l learner.Learner) []int {
	if l, ok := l.(learner.ClusterLearner); ok {
		return l.ComponentIDs()
	}
	return nil
}

// Unknown returns rows of NaN, for [learner.Prediction.Inputs] or [learner.Prediction.Quantiles].
func Unknown(rows, width int) [][]float64 {
	return divide(nil, rows, filled(nil, rows*width, math.NaN()))
}

// Zeros returns rows of 0, for [learner.Prediction.Memberships].
func Zeros(rows, width int) [][]float64 { return divide(nil, rows, filled(nil, rows*width, 0.0)) }

// filled returns n of value, in s if it has room. The result is never nil, as a nil
// field of a prediction means another goal.
func filled[T any](s []T, n int, value T) []T {
	s = slices.Grow(s[:0], max(n, 1))[:n]
	for i := range s {
		s[i] = value
	}
	return s
}

// divide gives each of n rows an equal part of cells, reusing rows.
func divide(rows [][]float64, n int, cells []float64) [][]float64 {
	rows = filled(rows, n, nil)
	for i := range rows {
		width := len(cells) / n
		rows[i] = part(cells, i*width, (i+1)*width)
	}
	return rows
}

// part slices s unless it is unused.
func part[T any](s []T, from, to int) []T {
	if len(s) == 0 {
		return s
	}
	return s[from:to:to]
}

// Slice returns some rows of p for a learner to fill in.
func Slice(p *learner.Prediction, from, to int) learner.Prediction {
	return learner.Prediction{
		Labels: part(p.Labels, from, to), Classes: p.Classes, Probabilities: part(p.Probabilities, from, to),
		Mean: part(p.Mean, from, to), SD: part(p.SD, from, to),
		Lower: part(p.Lower, from, to), Upper: part(p.Upper, from, to),
		Shares: p.Shares, Quantiles: part(p.Quantiles, from, to),
		FeatureIDs: p.FeatureIDs, Features: part(p.Features, from, to), Components: part(p.Components, from, to),
		Anomaly: part(p.Anomaly, from, to), Inputs: part(p.Inputs, from, to),
		ComponentIDs: p.ComponentIDs, Memberships: part(p.Memberships, from, to),
	}
}

// Insert copies some rows into p from row at on. Features that p lacks go after its
// own, which leaves its other rows short until [Finish].
func Insert(p *learner.Prediction, at int, some *learner.Prediction) {
	copy(p.Anomaly[at:], some.Anomaly)
	if p.Components != nil {
		copy(p.Components[at:], some.Components)
		return
	}
	rows := p.Features[at : at+some.Len()]
	for j, id := range some.FeatureIDs {
		place := slices.Index(p.FeatureIDs, id)
		if place < 0 {
			place, p.FeatureIDs = len(p.FeatureIDs), append(p.FeatureIDs, id)
		}
		for i := range rows {
			rows[i] = pad(rows[i], len(p.FeatureIDs))
			rows[i][place] = some.Features[i][j]
		}
	}
}

// pad extends x with zeros to length n.
func pad(x []float64, n int) []float64 { return append(x, make([]float64, n-len(x))...) }

// Finish readies p for the user: each row gets its label, and every feature.
func Finish(p *learner.Prediction) {
	for i, probabilities := range p.Probabilities {
		if class := metrics.Likeliest(probabilities); class >= 0 {
			p.Labels[i] = p.Classes[class]
		}
	}
	for i, row := range p.Features {
		p.Features[i] = pad(row, len(p.FeatureIDs))
	}
}

// Outcome pairs row i of p with its label and weight.
func Outcome(p *learner.Prediction, i int, label, weight float64) metrics.Outcome {
	if p.Mean != nil {
		covered := p.Lower[i] <= label && label <= p.Upper[i]
		return metrics.Outcome{Label: label, Weight: weight, Mean: p.Mean[i], Covered: covered}
	}
	return metrics.Outcome{Label: label, Weight: weight, Probabilities: p.Probabilities[i]}
}

// Covers reports whether p, which comes from a user, answers for exactly so many rows.
func Covers(p *learner.Prediction, rows int) bool {
	if p.Baselines != nil && len(p.Baselines) != rows {
		return false
	}
	if p.Mean != nil {
		return len(p.Mean) == rows && len(p.Lower) == rows && len(p.Upper) == rows
	}
	improbable := func(v float64) bool { return !(v >= 0 && v <= 1+1e-9) }
	unsound := func(row []float64) bool {
		return len(row) != len(p.Classes) || slices.ContainsFunc(row, improbable)
	}
	return len(p.Probabilities) == rows && !slices.ContainsFunc(p.Probabilities, unsound)
}

// Restate fills the blank p with the listed rows of an earlier prediction, or with all if
// rows is nil, numbering its classes anew by find. Rows get no answer if it was made for
// another goal, as an untrained model's may be.
func Restate(p, earlier *learner.Prediction, rows []int, find func(class string) (int, bool)) {
	source := func(i int) int {
		if rows == nil {
			return i
		}
		return rows[i]
	}
	for i := 0; earlier.Mean != nil && i < len(p.Mean); i++ {
		p.Mean[i], p.Lower[i], p.Upper[i] = earlier.Mean[source(i)], earlier.Lower[source(i)], earlier.Upper[source(i)]
	}
	for from, name := range earlier.Classes {
		to, known := find(name)
		for i := 0; known && earlier.Mean == nil && i < len(p.Probabilities); i++ {
			p.Probabilities[i][to] = min(1, earlier.Probabilities[source(i)][from])
		}
	}
	renumber := func(guess float64) float64 {
		if p.Mean != nil && earlier.Mean != nil {
			return guess
		}
		if p.Mean == nil && guess >= 0 && guess < float64(len(earlier.Classes)) {
			if class, known := find(earlier.Classes[int(guess)]); known {
				return float64(class)
			}
		}
		return math.NaN()
	}
	for i := 0; earlier.Baselines != nil && i < p.Len(); i++ {
		b := earlier.Baselines[source(i)]
		p.Baselines = append(p.Baselines, learner.Baseline{Usual: renumber(b.Usual), Previous: renumber(b.Previous)})
	}
}
