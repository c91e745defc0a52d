package mixture_test

import (
	"testing"

	"example.com/accrete/learnertest"
	"example.com/accrete/mixture"
)

func TestConformance(t *testing.T) { learnertest.Run(t, mixture.Kind(), learnertest.Options{}) }
