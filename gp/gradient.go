package gp

import (
	"gonum.org/v1/gonum/floats"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
)

// A gradient holds derivatives by the logarithms of the hyperparameters.
type gradient struct {
	signal, noise float64
	lengthscales  []float64 // by axis
}

// gradient differentiates the evidence bound F = Σ wᵢeᵢ − Σ KL(q(u) ‖ p(u)), in which
// w is an example's mass, while holding q(u) fixed. With Φ the features by row:
//
//	U = Σ_c [(w⊙α_c)·m̃_cᵀ + diag(w⊙β_c)·Φ·(I − V_c)]     ω = w ⊙ Σ_c β_c
//	H = sym((½·diag(ω)·Φ − U)ᵀ·Φ) + ½·Σ_c (V_c + m̃_c·m̃_cᵀ − I)
//
// Here α and β are scaled to a signal of variance 1. The derivative of F by κ(X, Z)
// is then U·L⁻¹, and by κ(Z, Z) it is L⁻ᵀ·H·L⁻¹.
func (f *fit) gradient() gradient {
	u, h, omega := f.sensitivities()
	for i, curvature := range omega {
		floats.ScaleTo(f.scratch.Row(i), curvature/2, f.features.Row(i))
	}
	floats.Sub(f.scratch.Data, u.Data)
	linalg.Mul(h, 1, f.scratch, linalg.Transposed, f.features, linalg.Plain, 1)
	symmetrise(h)

	g := gradient{
		signal:       linalg.Dot(u.Data, f.features.Data) - floats.Sum(omega)/2,
		noise:        f.noiseSlope(),
		lengthscales: make([]float64, len(f.basis.metric)),
	}
	for j := range h.Rows {
		g.signal += h.At(j, j)
	}
	linalg.SolveRight(f.basis.factor, linalg.Plain, u)
	linalg.SolveRight(f.basis.factor, linalg.Plain, h)
	linalg.SolveLeft(f.basis.factor, linalg.Transposed, h)
	f.basis.addLengthscaleSlopes(g.lengthscales, u, f.placed)
	f.basis.addLengthscaleSlopes(g.lengthscales, h, f.basis.points)
	return g
}

// sensitivities returns U, the last term of H, and ω.
func (f *fit) sensitivities() (u, h linalg.Matrix, omega []float64) {
	size, latents := f.basis.len(), f.latents()
	u, h, omega = linalg.New(len(f.examples), size), linalg.New(size, size), make([]float64, len(f.examples))
	all := make([]slope, 0, len(f.marginals))
	f.eachSlope(func(_ int, slopes []slope) { all = append(all, slopes...) })
	for c, q := range f.posteriors {
		excess := q.covariance()
		linalg.AddDiagonal(excess, -1)
		linalg.Mul(f.scratch, -1, f.features, linalg.Plain, excess, linalg.Plain, 0)
		for i, e := range f.examples {
			g := all[i*latents+c]
			curvature := e.mass() * (f.signal * g.curvature)
			linalg.Axpy(u.Row(i), e.mass()*q.amplitude*g.pull, q.mean)
			linalg.Axpy(u.Row(i), curvature, f.scratch.Row(i))
			omega[i] += curvature
		}
		linalg.Axpy(h.Data, 0.5, excess.Data)
		for j, m := range q.mean {
			linalg.Axpy(h.Row(j), m/2, q.mean)
		}
	}
	return u, h, omega
}

func (f *fit) noiseSlope() float64 {
	if f.goal != accrete.Regress {
		return 0
	}
	sum := 0.0
	for i, e := range f.examples {
		g := f.at(i)[0]
		residual := f.label(e) - f.mean - g.mean
		sum += e.mass() * ((residual*residual+g.variance)/f.noise - 1) / 2
	}
	return sum
}

// addLengthscaleSlopes applies the chain rule to the derivatives by κ(s, Z).
func (b *basis) addLengthscaleSlopes(dst []float64, byCorrelation linalg.Matrix, s *points) {
	weights := s.distances(b.points)
	b.kernel.apply(b.kernel.slope, weights.Data)
	floats.Mul(weights.Data, byCorrelation.Data)
	s.addWeightedDistances(dst, weights, b.points)
}
