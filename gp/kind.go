package gp

import (
	"example.com/accrete"
	"example.com/accrete/gp/internal/kernel"
)

// The ways to choose the memory.
const (
	byLeverage = "leverage"
	atRandom   = "random"
	noMemory   = "none"
)

// mostClasses bounds the cost, as each class has a latent function of its own.
const mostClasses = 100

// Kind describes the sequential Gaussian process.
func Kind() accrete.Kind {
	return accrete.Kind{
		Name:        "gp",
		Doc:         "sequential Gaussian process: smooth functions, with honest uncertainty",
		Goals:       []accrete.Goal{accrete.Regress, accrete.Classify, accrete.Count},
		Smooth:      true,
		MostClasses: mostClasses,
		Params: []accrete.Param{
			{
				Name: "inducing", Default: 0, Min: 0, Max: 4096,
				Doc: "the most inducing points; more resolve finer detail, and 0 adds to 100 while that helps",
			},
			{Name: "replay", Default: 500, Min: 0, Max: 1e6, Doc: "how many past rows the memory keeps"},
			{
				Name: "sampling", Default: byLeverage, Choices: []string{byLeverage, atRandom, noMemory},
				Doc: "how the rows of the memory are chosen",
			},
			{
				Name: "kernel", Default: "matern52", Choices: []string{"matern32", "matern52", "rbf"},
				Doc: "how smooth the function is, from roughest to smoothest",
			},
			{
				Name: "forgetting", Default: 1.0, Min: 0.9, Max: 1,
				Doc: "multiplies a row's weight for each later row; 0.999 remembers about 1,000 rows",
			},
		},
		New:    func(config accrete.Config) (accrete.Learner, error) { return newProcess(config), nil },
		Decode: decode,
		Merge:  merge,
	}
}

// settings are what the user chose.
type settings struct {
	goal             accrete.Goal
	kernel           kernel.Kernel
	inducing, replay int
	grows            bool // whether inducing may rise
	sampling         string
	forgetting       float64
	seed             uint64
	budget           int64
}

func newSettings(config accrete.Config) settings {
	s := settings{
		goal: config.Goal, seed: config.Seed, budget: config.MaxMemory,
		kernel:     kernel.ByName[config.Params["kernel"].(string)],
		inducing:   config.Params["inducing"].(int),
		replay:     config.Params["replay"].(int),
		sampling:   config.Params["sampling"].(string),
		forgetting: config.Params["forgetting"].(float64),
	}
	if s.inducing == 0 {
		s.inducing, s.grows = firstInducing, true
	}
	if s.sampling == noMemory {
		s.replay = 0
	}
	return s
}
