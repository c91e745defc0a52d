package hmm

import (
	"math"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

// pieceRows is how many rows are decoded at once, which bounds both memory and hindsight.
const pieceRows = 8192

// A cursor is how far a prediction has followed a sequence.
type cursor struct {
	values, scores []float64
}

func (l *learner) Predict(b *accrete.Batch, q accrete.Query, out *accrete.Prediction) {
	v := l.view()
	if v == nil {
		return
	}
	cursors, conditioners := map[string]*cursor{}, v.conditioners()
	for from := 0; from < b.Len(); from += pieceRows {
		rows := linalg.Tabulate(min(pieceRows, b.Len()-from), func(t int) row {
			r := row{sequence: shortName(b.Sequence(from + t)), values: l.values(b.Row(from + t))}
			if cursors[r.sequence] == nil {
				cursors[r.sequence] = l.start(v, r.sequence, q.Horizon)
			}
			r.before, cursors[r.sequence].values = cursors[r.sequence].values, r.values
			return r
		})
		f, labels := newFrames(rows, l.Dimensions[:l.fittedDims()]), make([]int, len(rows))
		logDensities := v.logDensities(f.z)
		for _, s := range f.sequences {
			v.trellis.walk(labels, s.frames, logDensities, cursors[s.sequence].scores, q.Horizon == accrete.Far)
		}
		for t, k := range labels {
			out.Components[from+t] = v.states[k].id
			novelty := onehot.Novelty(b, from+t, l.rows) + v.departures(f.z.Row(t))*float64(l.rows)
			out.Anomaly[from+t] = conditioners[k].anomaly(f.z.Row(t), logDensities[k][t], novelty)
		}
	}
}

// start returns the cursor before a sequence's first row to be predicted.
func (l *learner) start(v *view, sequence string, horizon accrete.Horizon) *cursor {
	if t := l.tails[sequence]; t != nil && horizon == accrete.Next {
		return &cursor{t.values, v.scoresOf(sequence, t)}
	}
	return &cursor{scores: v.trellis.certain(unknown)}
}

// departures counts the cells of a frame that leave a constant, which no state models. Among n
// rows, a lone departure of any size has a squared residual of n.
func (v *view) departures(z []float64) (count float64) {
	for dim := range min(len(z), len(v.pooled.mean)) / lags {
		if m := v.pooled.marginal(dim); m.constant() && math.Abs(z[now(dim)]-m.mean) > 1e-9*math.Abs(m.mean) {
			count++
		}
	}
	return count
}

// anomaly returns the mean square of a frame's standardised residuals, with the cost of what
// was never seen added to their sum.
func (c *conditioner) anomaly(z []float64, logDensity, novelty float64) float64 {
	distance, cells := max(2*(c.logPeak-logDensity), 0), 0
	if hasBlank(z) {
		_, distance, cells = c.measure(z)
	} else {
		for _, part := range c.parts {
			cells += len(part.offset)
		}
	}
	return (distance + novelty) / float64(max(cells, 1))
}
