package mlp_test

import (
	"testing"

	"example.com/accrete/learnertest"
	"example.com/accrete/mlp"
)

func TestConformance(t *testing.T) { learnertest.Run(t, mlp.Kind(), learnertest.Options{}) }
