package gp

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
)

// A likelihood links the latent functions to the target. It may hold working
// space, so each goroutine needs its own.
type likelihood interface {
	// slopes differentiates e = E[log p(y | g)] for each latent function.
	slopes(dst []slope, y float64, at []marginal)

	// predict fills in row i of out.
	predict(out *accrete.Prediction, i int, at []marginal, level float64)
}

// A slope holds the derivatives of e by a marginal's mean m and variance v.
type slope struct {
	pull      float64 // α = ∂e/∂m
	curvature float64 // β = −2·∂e/∂v
}

func (s *state) likelihood() likelihood {
	switch {
	case s.goal == accrete.Regress:
		return gaussian{mean: s.mean, noise: s.noise}
	case s.goal == accrete.Count:
		return poisson{mean: s.mean}
	case s.latents() == 1:
		return bernoulli{classes: s.classes}
	}
	return newSoftmax(s.classes, s.draws)
}

type gaussian struct{ mean, noise float64 }

func (g gaussian) slopes(dst []slope, y float64, at []marginal) {
	dst[0] = slope{pull: (y - g.mean - at[0].mean) / g.noise, curvature: 1 / g.noise}
}

func (g gaussian) predict(out *accrete.Prediction, i int, at []marginal, level float64) {
	mean, sd := g.mean+at[0].mean, math.Sqrt(at[0].variance+g.noise)
	reach := -sd * distuv.UnitNormal.Quantile((1-level)/2)
	out.Mean[i], out.SD[i], out.Lower[i], out.Upper[i] = mean, sd, mean-reach, mean+reach
}

// bernoulli has one latent function, the log odds of the second class.
type bernoulli struct{ classes []int }

var hermiteNodes, hermiteWeights = hermiteRule()

func hermiteRule() (nodes, weights [20]float64) {
	quad.Hermite{}.FixedLocations(nodes[:], weights[:], math.Inf(-1), math.Inf(1))
	return nodes, weights
}

// expect returns E[p] and E[p(1−p)] for p = sigmoid(g).
func (bernoulli) expect(g marginal) (probability, curvature float64) {
	var odds [len(hermiteNodes)]float64
	spread := math.Sqrt(2 * g.variance)
	for k, node := range hermiteNodes {
		odds[k] = -g.mean - spread*node
	}
	linalg.Exp(odds[:], odds[:])
	for k, weight := range hermiteWeights {
		p := 1 / (1 + odds[k])
		probability += weight * p
		curvature += weight * p * (1 - p)
	}
	return min(1, probability/math.SqrtPi), curvature / math.SqrtPi
}

func (b bernoulli) slopes(dst []slope, y float64, at []marginal) {
	probability, curvature := b.expect(at[0])
	dst[0] = slope{pull: y - probability, curvature: curvature}
}

func (b bernoulli) predict(out *accrete.Prediction, i int, at []marginal, _ float64) {
	second := 0.0
	if len(b.classes) == 2 {
		second, _ = b.expect(at[0])
		out.Probabilities[i][b.classes[1]] = second
	}
	out.Probabilities[i][b.classes[0]] = 1 - second
}
