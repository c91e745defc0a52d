package gp_test

import (
	"testing"

	"example.com/accrete"
	"example.com/accrete/gp"
	"example.com/accrete/learnertest"
)

// The sizes are small for speed. TestQualityOfConformance uses the defaults.
func TestConformance(t *testing.T) {
	learnertest.Run(t, gp.Kind(), accrete.Params{"inducing": 24, "replay": 60})
}
