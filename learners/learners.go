// Package learners lists every algorithm, for programs that choose one at run
// time. A program that needs only one should import that one instead.
package learners

import (
	"strings"

	"example.com/accrete"
	"example.com/accrete/features"
	"example.com/accrete/forecast"
	"example.com/accrete/forest"
	"example.com/accrete/gp"
	"example.com/accrete/hmm"
	"example.com/accrete/internal/fault"
	"example.com/accrete/mixture"
	"example.com/accrete/mlp"
	"example.com/accrete/topics"
)

// All returns every kind of learner, the defaults first.
func All() []accrete.Kind {
	return []accrete.Kind{
		forest.Kind(), gp.Kind(), features.Kind(), mixture.Kind(), topics.Kind(), hmm.Kind(), mlp.Kind(),
		forecast.Kind(),
	}
}

// Lookup returns the kind with the given name. Its error is an [accrete.ErrSpec].
func Lookup(name string) (accrete.Kind, error) {
	var names []string
	for _, kind := range All() {
		if kind.Name == name {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	choices := strings.Join(names, ", ")
	return accrete.Kind{}, fault.Of(accrete.ErrSpec, "no learner is called %q; choose from %s", name, choices)
}

// Load reads a saved model of any kind.
func Load(path string) (*accrete.Model, error) {
	return accrete.Load(path, All()...)
}
