package forest

import (
	"slices"

	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/expert/linear"
	"example.com/accrete/forest/internal/tree"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/codec"
)

// decodeVersion1 is codeExperts for format version 1, which kept its experts and their
// weights in a fixed order, without names. Its frozen copies are passed over: they only
// teach the far combiner, and are made again at the next row.
func (t *task) decodeVersion1(c *codec.Coder) {
	var newcomers []expert.Expert
	named := map[string]expert.Expert{}
	for _, e := range t.panel.Experts {
		named[e.Name()] = e
		if !slices.Contains([]string{"lifetime", "windows", "concepts", "borrowed", "last label", "linear"}, e.Name()) {
			newcomers = append(newcomers, e)
		}
	}
	t.panel.Expect(newcomers...)

	if c.Decoded() {
		t.observeSample()
	}

	c.Int(new(int)) // surprises in this round
	windows := named["windows"].(*cohort.Windows)
	windows.Code(c)
	t.lifetime.Cohort.Code(c)
	t.concepts.CodeVersion1(c)
	t.borrowed.Code(c)
	c.Count(&t.rows.Count)
	c.Int(new(int)) // the last label, which is also the last stored row's
	c.Float64(new(float64))
	t.guard.Code(c)
	named["last label"].Code(c)
	named["linear"].Code(c)

	nextErrors := t.next.DecodeVersion1(c, append(names(windows.Votes()),
		"lifetime leaves", "lifetime cells", "lifetime latest", "concept leaves", "concept cells", "concept latest",
		"pooled leaves", "dormant concept", "last label", "slow linear", "quick linear"))
	farErrors := t.far.combiner.DecodeVersion1(c, slices.Concat(
		[]string{"lifetime leaves", "lifetime cells", "concept leaves", "concept cells"},
		names(windows.FarVotes()), []string{"pooled leaves", "slow linear", "quick linear"}))
	if c.Decoded() {
		t.errors.next.AddSizes(tame(nextErrors))
		t.errors.far.AddSizes(tame(farErrors))
	}

	for range []string{"lifetime", "concept", "window", "borrowed"} {
		new(tree.Ensemble).Code(c, &t.rows)
	}
	var hasLinear bool
	if c.Bool(&hasLinear); hasLinear {
		linear.New(&t.rows).Code(c)
	}
	c.Finite(new(float64), new(float64), new(float64)) // the copies' shares
	t.far.combiner.DecodeRunsVersion1(c, map[string]float64{
		"lifetime leaves": 0.45, "lifetime cells": 0.3, windows.FarVotes()[tree.LeafVote].Name: 0.1, "slow linear": 0.15,
	})
	t.far.codeAges(c)
}

// tame caps the sizes of errors. Version 1 read only their quantiles, so it let a young task's be wild.
func tame(sizes []float64) []float64 {
	const share, times = 0.9, 2
	sorted := slices.Sorted(slices.Values(sizes))
	for i, size := range sizes {
		sizes[i] = min(size, times*sorted[int(share*float64(len(sorted)))])
	}
	return sizes
}

func names(specs []vote.Spec) (names []string) {
	for _, s := range specs {
		names = append(names, s.Name)
	}
	return names
}
