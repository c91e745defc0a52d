package forest_test

import (
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/learnertest"
)

func TestConformance(t *testing.T) {
	learnertest.Run(t, forest.Kind(), learnertest.Options{})
}

func TestConformanceOfFastPreset(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the same code as the default preset")
	}
	kind := forest.Kind()
	kind.Goals = []accrete.Goal{accrete.Classify}
	learnertest.Run(t, kind, learnertest.Options{Params: accrete.Params{"preset": "fast"}})
}
