package gp_test

import (
	"os"
	"runtime/debug"
	"testing"

	"example.com/accrete"
	"example.com/accrete/gp"
	"example.com/accrete/learnertest"
)

// The tests' heap is so small that the collector would otherwise run all the time.
func TestMain(m *testing.M) {
	debug.SetGCPercent(800)
	os.Exit(m.Run())
}

// The sizes are small for speed, and so that rows are evicted early.
func TestConformance(t *testing.T) {
	kind := gp.Kind()
	if testing.Short() {
		kind.Goals = []accrete.Goal{accrete.Regress}
	}
	learnertest.Run(t, kind, learnertest.Options{Params: accrete.Params{"inducing": 16, "replay": 16}})
}
