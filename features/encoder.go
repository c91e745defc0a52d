package features

import (
	"math"

	"example.com/accrete/internal/linalg"
)

// How many sweeps over the features a row may take.
const (
	revisionSweeps = 5
	arrivalSweeps  = 10
	querySweeps    = 50
)

// leastPrecision keeps the posterior proper for a feature that a row cannot see.
const leastPrecision = 1e-9

// A code is the posterior of one row's use of each feature.
type code struct {
	amount []float64 // s, the mean of zw
	square []float64 // q, the mean of zw²
	held   []float64 // the mean of z
}

func newCode(features int) code {
	return code{make([]float64, features), make([]float64, features), make([]float64, features)}
}

// An encoder finds codes by mean-field coordinate ascent. It works in units of the
// noise, and never changes once made.
type encoder struct {
	family  family
	parts   matrix // a row for each feature
	gram    matrix
	logOdds []float64 // that a row holds each feature
	logNone float64   // the log probability of a row that holds none
}

func newEncoder(f family, parts matrix, usage []float64) *encoder {
	e := &encoder{family: f, parts: parts, gram: gramOf(parts), logOdds: make([]float64, len(usage))}
	for k, share := range usage {
		e.logOdds[k] = logit(share)
		e.logNone += math.Log1p(-share)
	}
	return e
}

// A solver is one goroutine's use of an encoder.
type solver struct {
	*encoder
	gathered, partialGram matrix
}

// gramWithout returns the features' dot products over the dimensions not missing.
func (s *solver) gramWithout(missing []int32) matrix {
	if len(missing) == 0 {
		return s.gram
	}
	features := s.parts.Rows
	s.partialGram.Resize(features, features)
	if len(missing) == s.parts.Cols {
		return s.partialGram
	}
	s.gathered.Resize(features, len(missing))
	for k := range features {
		part, gathered := s.parts.Row(k), s.gathered.Row(k)
		for j, d := range missing {
			gathered[j] = part[d]
		}
	}
	copy(s.partialGram.Data, s.gram.Data)
	linalg.Mul(s.partialGram, -1, s.gathered, plain, s.gathered, transposed, 1)
	return s.partialGram
}

// improve revises c, given the squared norm of the row's residual under c and that
// residual's dot product with each feature, which it overwrites. It returns the
// lower bound on the row's log evidence, without the normal density's constant,
// and the new squared norm.
func (s *solver) improve(c code, overlap []float64, energy float64, missing []int32, sweeps int) (bound, newEnergy float64) {
	const settled = 0.01
	gram := s.gramWithout(missing)
	var cost, likelier float64
	for moved := true; moved && sweeps > 0; sweeps-- {
		// softplus(odds) is max(odds, 0) less the log of the likelier outcome's
		// probability. Multiplying those saves a logarithm for each feature.
		moved, cost, likelier = false, 0, 1
		for k, before := range c.amount {
			p := max(gram.At(k, k), 0) + leastPrecision
			h := overlap[k] + p*before
			evidence, mean, square := s.family.posterior(h, p)
			odds := s.logOdds[k] + evidence
			held := sigmoid(odds)
			amount := held * mean
			c.amount[k], c.square[k], c.held[k] = amount, held*square, held
			cost += amount*(h-p*amount/2) - max(odds, 0)
			likelier *= max(held, 1-held)
			if step := amount - before; step != 0 {
				energy += step * (p*step - 2*overlap[k])
				linalg.Axpy(overlap, -step, gram.Row(k))
				moved = moved || p*step*step >= settled
			}
		}
	}
	energy = max(energy, 0)
	return s.logNone - energy/2 - cost - math.Log(likelier), energy
}

// encode finds the code of y, a row less the offset with zeros where missing. It
// returns the bound.
func (s *solver) encode(c code, y []float64, missing []int32, sweeps int) float64 {
	overlap := make([]float64, s.parts.Rows)
	linalg.MulVec(overlap, 1, s.parts, plain, y, 0)
	clear(c.amount)
	bound, _ := s.improve(c, overlap, squaredNorm(y), missing, sweeps)
	return bound
}
