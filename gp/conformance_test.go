package gp_test

import (
	"testing"

	"example.com/accrete"
	"example.com/accrete/gp"
	"example.com/accrete/internal/modeltest"
	"example.com/accrete/learnertest"
)

func TestMain(m *testing.M) { modeltest.Main(m) }

// The sizes are small for speed, and so that rows are evicted early.
func TestConformance(t *testing.T) {
	kind := gp.Kind()
	if testing.Short() {
		kind.Goals = []accrete.Goal{accrete.Regress}
	}
	learnertest.Run(t, kind, learnertest.Options{Params: accrete.Params{"inducing": 16, "replay": 16}})
}
