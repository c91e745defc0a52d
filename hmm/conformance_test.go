package hmm_test

import (
	"testing"

	"example.com/accrete"
	"example.com/accrete/hmm"
	"example.com/accrete/learnertest"
)

// A short window folds often, even in the rules that use few rows.
func TestConformance(t *testing.T) {
	learnertest.Run(t, hmm.Kind(), learnertest.Options{Params: accrete.Params{"window": 512}})
}
