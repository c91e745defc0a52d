package monitor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/linalg"
)

// realign chooses the alignments for so many of the latest rows. A change in the population moves
// the features as a faulty sensor does, and undoing it would do harm. So there are none, unless
// the rows are unlike any learned, and aligning either makes them ordinary again or brings back
// classes that the answers had lost.
func (m *Monitor) realign(latest int) {
	t := m.newTrial(latest)
	m.Alignments = nil
	raw := t.try(nil)
	if raw.distance < leastDistance {
		return
	}
	plain := t.try(match(t.now, t.was))
	best := plain
	if !m.Rows.Numeric {
		// Starting from the plain alignments tends to the old mix of classes, so it must do clearly better.
		best = t.rematch(raw)
		if other := t.rematch(plain); other.distance < best.distance-distanceMargin {
			best = other
		}
	}
	if best.restores(raw) {
		m.Alignments = best.alignments
	} else if plain.revives(raw) {
		m.Alignments = plain.alignments
	}
}

// A trial compares ways to align some recent rows with some learned ones.
type trial struct {
	*Monitor
	recent   [][]float32 // as they arrived
	learned  [][]float32
	outputs  []int // of those
	now, was []location
	points   linalg.Matrix // the learned rows, standardised
	usual    float64       // their distance from one another
}

// An outcome is how the recent rows look under some alignments.
type outcome struct {
	alignments []Alignment
	distance   float64 // the mean logarithm of that to the nearest learned row, less the usual

	// These are zero for a number.
	shares      []float64 // of the rows that each class is the answer for
	sureness    float64   // the mean probability of that class
	information float64   // that a row gives about its class, in nats
}

// restores reports whether o has made the rows ordinary again.
func (o outcome) restores(raw outcome) bool {
	return o.distance < restoredShare*raw.distance && o.sureness > raw.sureness-surenessMargin
}

// revives reports whether o has brought back classes, and not merely doubt.
func (o outcome) revives(raw outcome) bool {
	return o.distance < raw.distance && o.variety() > varietyGain*raw.variety() &&
		o.information > raw.information+informationGain
}

// variety returns the effective number of classes among the answers.
func (o outcome) variety() float64 { return math.Exp(stat.Entropy(o.shares)) }

func (m *Monitor) newTrial(latest int) *trial {
	t := &trial{Monitor: m}
	for _, at := range m.Inputs.Latest(latest) {
		t.recent = append(t.recent, m.Rows.Example(at).X)
	}
	for _, at := range m.spaced(m.Rows.Sample.Slots, comparedRows) {
		row := m.Rows.Example(at)
		t.learned, t.outputs = append(t.learned, row.X), append(t.outputs, int(row.Output))
	}
	t.now, t.was = m.locate(t.recent), m.locate(t.learned)
	t.points = t.standardise(t.learned)
	t.usual = t.distance(t.points, true)
	return t
}

// standardise measures rows in the spreads of the learned ones. A blank lies at the centre.
func (t *trial) standardise(rows [][]float32) linalg.Matrix {
	points := linalg.New(len(rows), len(t.was))
	for i, x := range rows {
		for j, at := range t.was {
			if at.spread > 0 && !num.Missing(x[j]) {
				points.Set(i, j, num.Clamp((float64(x[j])-at.centre)/at.spread, -furthestZ, furthestZ))
			}
		}
	}
	return points
}

// distance returns the mean logarithm of that from a point to the nearest learned row, or to the
// nearest other one if the points are those rows.
func (t *trial) distance(points linalg.Matrix, own bool) (mean float64) {
	products := linalg.Product(points, linalg.Plain, t.points, linalg.Transposed)
	squares := linalg.Tabulate(t.points.Rows, func(k int) float64 { return linalg.Dot(t.points.Row(k), t.points.Row(k)) })
	for i := range points.Rows {
		least := math.Inf(1)
		for k, product := range products.Row(i) {
			if d := squares[k] - 2*product; d < least && (!own || k != i) {
				least = d
			}
		}
		mean += math.Log(max(least+linalg.Dot(points.Row(i), points.Row(i)), 0)+leastSquare) / float64(2*points.Rows)
	}
	return mean
}

func (t *trial) try(alignments []Alignment) outcome {
	rows := linalg.Map(t.recent, slices.Clone)
	for _, x := range rows {
		align(x, alignments)
	}
	o := outcome{alignments: alignments, distance: t.distance(t.standardise(rows), false) - t.usual}
	if t.Rows.Numeric {
		return o
	}
	mean, each := make([]float64, t.Rows.Outputs()), 1/float64(len(rows))
	o.shares = make([]float64, len(mean))
	for answer := range t.Answers(rows) {
		o.shares[num.Greatest(answer)] += each
		o.information -= each * stat.Entropy(answer)
		o.sureness += each * slices.Max(answer)
		num.AddScaled(mean, each, answer)
	}
	o.information += stat.Entropy(mean)
	return o
}

// rematch aligns the recent rows with learned ones of the classes that they seem to have.
// A change in the mix of classes moves the features too, and must not be undone.
func (t *trial) rematch(o outcome) outcome {
	counts := make([]float64, len(o.shares))
	for _, output := range t.outputs {
		counts[output]++
	}
	for range rematches {
		weights := linalg.Map(t.outputs, func(output int) float64 { return (o.shares[output] + num.Tiny) / counts[output] })
		o = t.try(match(t.now, t.locate(linalg.Pick(t.learned, num.Systematic(weights, len(weights), 0.5)))))
	}
	return o
}
