package hmm

import (
	"example.com/accrete"
)

// stateLimit bounds the parameter max_states.
const stateLimit = 256

// Kind describes the learner of hidden states.
func Kind() accrete.Kind {
	return accrete.Kind{
		Name:      "hmm",
		Doc:       "hidden states: the regimes that sequences of rows pass through, without a target",
		Goals:     []accrete.Goal{accrete.Cluster},
		Sequences: true,
		Params: []accrete.Param{
			{
				Name: "emission", Default: "auto", Choices: []string{"auto", "autoregressive", "gaussian"},
				Doc: "whether a row depends on the one before (autoregressive) or only on its state (gaussian); " +
					"auto decides for each state",
			},
			{
				Name: "stickiness", Default: "auto",
				Check: func(text string) error {
					_, err := parseStickiness(text)
					return err
				},
				Doc: "pseudo-counts of steps from each state to itself; more gives longer stays; " +
					"auto is 100, or 1 if stays are plainly brief",
			},
			{Name: "max_states", Default: 64, Min: 1, Max: stateLimit, Doc: "the cap on the number of states"},
			{
				Name: "window", Default: 2048, Min: leastWindow, Max: 16384,
				Doc: "how many rows are kept and fitted together before they are summed up",
			},
		},
		New:    func(config accrete.Config) (accrete.Learner, error) { return newLearner(config), nil },
		Decode: decode,
		Merge:  merge,
	}
}

// settings are a model's parameters.
type settings struct {
	stickiness           float64 // or autoStickiness
	maxStates, maxWindow int
	seed                 uint64
	budget               int64 // in bytes
}

func newLearner(config accrete.Config) *learner {
	p := config.Params
	stickiness, _ := parseStickiness(p["stickiness"].(string)) // it has been checked
	return &learner{
		settings: settings{
			stickiness: stickiness, maxStates: p["max_states"].(int), maxWindow: p["window"].(int),
			seed: config.Seed, budget: config.MaxMemory,
		},
		layout: layout{forms: formsOf(p["emission"].(string))},
		tails:  map[string]*tail{},
		cache:  new(cache),
	}
}

func formsOf(emission string) []form {
	var forms []form
	for _, f := range []form{{}, {memory: true}, {joint: true}, {memory: true, joint: true}} {
		if emission == "auto" || f.memory == (emission == "autoregressive") {
			forms = append(forms, f)
		}
	}
	return forms
}
