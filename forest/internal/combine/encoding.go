package combine

import (
	"math"
	"slices"

	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/codec"
)

const mostVotes = 256 // in a file that is not damaged

// Code writes or reads the combiner, with its weights under the names of their votes.
func (c *Combiner) Code(coder *codec.Coder) {
	var names []string
	for _, s := range c.Specs {
		names = append(names, s.Name)
	}
	codec.Slice(coder, &names, coder.String)
	if coder.Check(len(names) > 0 && len(names) <= mostVotes, "number of votes"); coder.Failed() {
		return
	}
	c.quick.code(coder, names)
	c.marginals.code(coder)
	c.inherited.code(coder)
	coder.Between(0, math.MaxFloat64, &c.hidden)
	if c.steady != nil {
		c.steady.code(coder, names)
		c.runs.code(coder)
		coder.Finite(&c.runs.before.each, &c.runs.before.summed, &c.runs.deficit)
	}
}

// code codes a stack of the named votes. Reading gives their weights to those of s.
func (s *stack) code(c *codec.Coder, names []string) {
	if slices.EqualFunc(s.specs, names, func(spec vote.Spec, name string) bool { return spec.Name == name }) {
		s.codeWeights(c)
	} else {
		saved := newStack(make([]vote.Spec, len(names)), s.pace, s.numeric, 0)
		saved.codeWeights(c)
		s.adopt(saved, names)
	}
	c.Finite(&s.variance, &s.shrinkage.product, &s.shrinkage.squared)
	if c.Count(&s.rows); c.Decoded() {
		s.deriveShares()
	}
}

func (s *stack) codeWeights(c *codec.Coder) {
	for _, values := range [][]float64{s.losses, s.weights, s.covariance} {
		for i := range values {
			c.Finite(&values[i])
		}
	}
}

// adopt gives a new stack what another has learned of the named votes. A vote that is
// new starts without weight, and with the worst loss. The weight of one that has gone
// passes to the slow average, so that the answers stay as sure as they were.
func (s *stack) adopt(saved *stack, names []string) {
	n, m := len(s.weights), len(saved.weights)
	from := make([]int, n) // by weight: its place in saved, or -1
	for i := range from {
		if from[i] = i - n + m; i < len(s.specs) {
			from[i] = slices.Index(names, s.specs[i].Name)
		}
	}
	for i, k := range from {
		for j, l := range from {
			if k >= 0 && l >= 0 {
				s.covariance[i*n+j] = saved.covariance[k*m+l]
			}
		}
		if k >= 0 {
			s.weights[i] = saved.weights[k]
		}
	}
	for k := range names {
		if !slices.Contains(from, k) {
			s.weights[len(s.specs)+slow] += saved.weights[k]
		}
	}
	for a := range averages {
		losses, old := s.losses[a*len(s.specs):], saved.losses[a*len(names):][:len(names)]
		for v, k := range from[:len(s.specs)] {
			if losses[v] = slices.Max(old); k >= 0 {
				losses[v] = old[k]
			}
		}
	}
}
