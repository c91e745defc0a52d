package forest_test

import (
	"testing"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/learnertest"
)

func TestConformance(t *testing.T) {
	learnertest.Run(t, forest.Kind(), nil)
}

func TestConformanceOfFastPreset(t *testing.T) {
	learnertest.Run(t, forest.Kind(), accrete.Params{"preset": "fast"})
}
