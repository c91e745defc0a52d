package hmm_test

import (
	"testing"

	"example.com/accrete/hmm"
	"example.com/accrete/learnertest"
)

func TestConformance(t *testing.T) { learnertest.Run(t, hmm.Kind(), nil) }
