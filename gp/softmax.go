package gp

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
)

// drawCount is how many fixed samples each expectation averages over.
const drawCount = 32

// softmax has a latent function for each class, and then a spare for the classes
// still to come, which is never the label.
type softmax struct {
	classes []int
	draws   linalg.Matrix // by latent function
	shares  linalg.Matrix // working space of the same shape
}

func newSoftmax(classes []int, draws linalg.Matrix) softmax {
	return softmax{classes: classes, draws: draws, shares: linalg.New(draws.Rows, draws.Cols)}
}

// newDraws returns normal samples whose mean is 0 and mean square 1 in every row.
func newDraws(latents int, seed uint64) linalg.Matrix {
	random, draws := rand.New(rand.NewPCG(seed, 0)), linalg.New(latents, drawCount)
	for c := range latents {
		half, mirror := draws.Row(c)[:drawCount/2], draws.Row(c)[drawCount/2:]
		for k := range half {
			half[k] = random.NormFloat64()
		}
		floats.Scale(math.Sqrt(drawCount/2/linalg.Dot(half, half)), half)
		floats.ScaleTo(mirror, -1, half)
	}
	return draws
}

// sample sets the first rows of shares to the softmax of each draw from at.
func (s softmax) sample(at []marginal) {
	var largest, total [drawCount]float64
	for c, g := range at {
		sd, row := math.Sqrt(g.variance), s.shares.Row(c)
		for k, draw := range s.draws.Row(c) {
			if row[k] = g.mean + sd*draw; c == 0 || row[k] > largest[k] {
				largest[k] = row[k]
			}
		}
	}
	for c := range at {
		row := s.shares.Row(c)
		floats.Sub(row, largest[:])
		linalg.Exp(row, row)
		floats.Add(total[:], row)
	}
	for c := range at {
		floats.Div(s.shares.Row(c), total[:])
	}
}

func (s softmax) slopes(dst []slope, y float64, at []marginal) {
	s.sample(at)
	for c := range at {
		row := s.shares.Row(c)
		probability := floats.Sum(row) / drawCount
		dst[c] = slope{pull: -probability, curvature: max(0, probability-linalg.Dot(row, row)/drawCount)}
	}
	dst[int(y)].pull++
}

func (s softmax) predict(out *accrete.Prediction, i int, at []marginal, _ float64) {
	s.sample(at[:len(s.classes)])
	for c, class := range s.classes {
		out.Probabilities[i][class] = floats.Sum(s.shares.Row(c)) / drawCount
	}
}
